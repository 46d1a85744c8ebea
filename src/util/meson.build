library_sources += files('base64.c', 'buffer.c', 'glob.c', 'json_text.c', 'json_writer.c',
  'percent.c', 'system_linux.c',
  'turns.c', 'utf8.c')
