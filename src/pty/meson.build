library_sources += files('device_linux.c', 'evidence_linux.c', 'inspect.c', 'kill.c', 'line.c',
  'procfs_linux.c', 'queue.c', 'terminal.c', 'write.c')
