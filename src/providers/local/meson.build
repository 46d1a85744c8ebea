library_sources += files('cwd_linux.c', 'open.c')
