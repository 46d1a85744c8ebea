library_sources += files('api.c', 'client.c', 'forward.c', 'open.c')
