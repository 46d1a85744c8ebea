library_sources += files('buffer.c', 'json_text.c', 'percent.c', 'utf8.c')
