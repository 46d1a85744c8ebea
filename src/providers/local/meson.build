library_sources += files('cwd_linux.c', 'hosts.c', 'open.c')
