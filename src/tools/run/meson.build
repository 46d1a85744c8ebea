library_sources += files('api.c', 'request.c', 'run.c')
