foreach name : ['collection', 'environment', 'launch', 'leftovers', 'lifecycle', 'run', 'stdio']
  conformance_groups += {'processes_' + name: files(name + '.c')}
endforeach
process_test_helpers = files('helpers.c')
conformance_sources += process_test_helpers
conformance_children += {'pattern': files('children/pattern.c'), 'unruly': files('children/unruly.c')}
