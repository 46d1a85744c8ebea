library_sources += files('content_linux.c', 'entry.c', 'methods.c', 'tree.c')
