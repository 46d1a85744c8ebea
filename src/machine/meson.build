library_sources += files('path.c', 'port.c', 'quiet.c', 'sampler.c', 'stream.c', 'unshared.c',
  'waiter.c')
library_sources += files('linux/system.c')
subdir('walk')
