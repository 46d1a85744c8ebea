library_sources += files(
  'api.c', 'changes.c', 'envelope.c', 'hunk.c', 'names.c', 'parse.c', 'reverse.c', 'unified.c')
