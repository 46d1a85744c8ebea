library_sources += files('path.c', 'port.c', 'quiet.c', 'sampler.c', 'stream.c', 'unshared.c',
  'waiter.c')
subdir('linux')
subdir('walk')
