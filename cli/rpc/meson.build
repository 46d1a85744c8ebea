cli_sources += files('input.c', 'output.c', 'pipe_linux.c', 'rpc.c', 'transport.c')
