library_sources += files('api.c', 'apply.c', 'calls.c', 'capabilities.c', 'changes.c', 'columns.c',
  'diagnostics.c', 'documents.c', 'ending.c', 'events.c', 'framing.c', 'history.c',
  'languages.c', 'launch.c',
  'published.c', 'texts.c', 'tree.c', 'typescript.c', 'watchers.c',
  'wire.c', 'workspace_edit.c')
