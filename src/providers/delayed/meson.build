library_sources += files('deliver.c', 'handle.c', 'held.c', 'manual.c', 'order.c', 'relay.c',
  'send.c', 'world.c')
