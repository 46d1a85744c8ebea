library_sources += files('launch_linux.c', 'policy.c', 'roots.c', 'temp_linux.c')
