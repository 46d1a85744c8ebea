# Names the twin, of files that use a processor's own vector instructions.
vectors = host_machine.cpu_family() in ['x86_64', 'aarch64'] ? host_machine.cpu_family() : 'plain'

library_sources += files('base64.c', 'buffer.c', 'glob.c', 'json_text.c', 'json_writer.c',
  'percent.c', 'system_linux.c',
  'turns.c', 'utf8.c', 'utf8_valid.c', 'utf8_@0@.c'.format(vectors))
