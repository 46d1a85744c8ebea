library_sources += files(
  'arena.c', 'call.c', 'chore.c', 'code.c', 'dispatch_linux.c', 'errno_linux.c',
  'field.c', 'handle.c', 'link_state.c', 'op.c', 'op_outcome.c',
  'op_query.c', 'op_stop.c', 'runtime.c', 'schema.c', 'stand_in.c', 'task.c', 'threaded.c', 'timer.c',
  'worker.c', 'world.c', 'world_info.c')
