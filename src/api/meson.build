library_sources += files('uri.c')
