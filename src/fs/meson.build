library_sources += files(
  'account.c', 'bookmarks.c', 'hint.c', 'nearest.c', 'replace.c', 'store.c',
  'codec.c', 'document.c', 'draft.c', 'edit.c', 'entries.c', 'file.c', 'job.c', 'lines.c',
  'list.c', 'lock_linux.c',
  'match.c', 'metadata_linux.c', 'methods.c', 'names.c', 'notifier_linux.c',
  'place.c', 'publish.c', 'read.c', 'read_stream.c', 'reader.c', 'removal.c', 'remove.c', 'stat.c',
  'text.c', 'version.c', 'write.c', 'write_stream.c')
library_sources += files(glibc ? 'converter_glibc.c' : 'converter_musl.c')
if host_machine.cpu_family() == 'x86_64'
  library_sources += files('hash_x86_64.c')
endif
subdir('change')
subdir('watch')
subdir('search')
subdir('copy')
