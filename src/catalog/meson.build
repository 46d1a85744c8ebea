library_sources += files('change_set.c', 'fs.c', 'fs_change.c', 'fs_search.c', 'methods.c', 'order.c',
  'port.c', 'process.c', 'sandbox.c', 'stream.c',
  'terminal.c', 'uri.c')
subdir('json')
