library_sources += files('find.c', 'page.c', 'query.c')
if pcre2.found()
  library_sources += files(
    'automaton.c', 'finder.c', 'lines.c', 'matcher.c', 'needles.c', 'outline.c', 'regex.c', 'scan.c',
    'search.c', 'source.c', 'window.c')
  family = host_machine.cpu_family()
  library_sources += files('finder_@0@.c'.format(family in ['x86_64', 'aarch64'] ? family : 'plain'))
else
  library_sources += files('absent.c')
endif
