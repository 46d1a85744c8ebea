library_sources += files('listener.c', 'path.c', 'port.c', 'quiet.c', 'sampler.c', 'stream.c',
  'tcp.c', 'unshared.c', 'waiter.c')
subdir('linux')
subdir('walk')
