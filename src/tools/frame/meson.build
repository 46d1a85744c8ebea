library_sources += files('frames.c', 'read.c', 'write.c')
