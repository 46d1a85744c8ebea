search_programs = {'against_git': 'threaded'}
if pcre2.found()
  search_programs += {'against_rg': 'threaded', 'extremes': 'attached'}
  fuzz_targets += {'finder': files('fuzz_finder.c'), 'outline': files('fuzz_outline.c')}
endif
foreach name, kind : search_programs
  program = executable(name, name + '.c',
    include_directories: include_directories('../conformance/files', '../files'),
    dependencies: harness_internal_dep)
  test('search-' + name, program, args: ['local', kind],
    suite: kind == 'threaded' ? ['search', 'threaded'] : ['search'], timeout: 300)
endforeach
