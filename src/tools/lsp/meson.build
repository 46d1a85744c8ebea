library_sources += files('api.c', 'calls.c', 'capabilities.c', 'changes.c', 'columns.c',
  'diagnostics.c', 'documents.c', 'ending.c', 'events.c', 'framing.c', 'languages.c', 'launch.c',
  'published.c', 'texts.c', 'typescript.c', 'wire.c')
