library_sources += files('path.c', 'port.c', 'quiet.c', 'stream.c', 'waiter.c')
