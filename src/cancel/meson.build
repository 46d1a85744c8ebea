library_sources += files('token.c')
