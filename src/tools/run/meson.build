library_sources += files('api.c', 'pages.c', 'request.c', 'run.c', 'terminal.c')
