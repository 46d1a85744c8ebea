library_sources += files('buffer.c', 'json_text.c', 'percent.c', 'turns.c', 'utf8.c')
