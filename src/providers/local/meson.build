library_sources += files('open.c')
