library_sources += files(
  'directory.c', 'filter.c', 'git.c', 'ignore.c', 'names_linux.c', 'parallel.c',
  'patterns.c', 'trail.c', 'walk.c', 'walker.c')
