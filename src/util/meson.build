library_sources += files('buffer.c', 'json_text.c', 'percent.c', 'spawn_args.c', 'utf8.c')
