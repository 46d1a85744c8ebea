library_sources += files('buffer.c', 'percent.c', 'utf8.c')
