library_sources += files('request.c', 'run.c')
