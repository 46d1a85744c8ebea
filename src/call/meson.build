library_sources += files('methods.c')
