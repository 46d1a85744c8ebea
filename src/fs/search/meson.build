library_sources += files('find.c', 'page.c', 'query.c')
if pcre2.found()
  library_sources += files(
    'automaton.c', 'finder.c', 'lines.c', 'matcher.c', 'needles.c', 'outline.c', 'regex.c', 'scan.c',
    'search.c', 'source.c', 'window.c')
  library_sources += files('finder_@0@.c'.format(vectors))
else
  library_sources += files('absent.c')
endif
