library_sources += files('api.c', 'calls.c', 'columns.c', 'documents.c', 'ending.c', 'events.c',
  'framing.c', 'languages.c', 'launch.c', 'wire.c')
