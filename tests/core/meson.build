core_support = static_library('core-support', 'support.c',
  dependencies: [cmocka, execworld_internal_dep])
foreach name : ['ops', 'tokens', 'lifetimes', 'growth', 'extending'] + (jansson.found() ? ['json'] : [])
  test('core-' + name,
    executable('core-' + name, name + '.c', link_with: core_support,
      dependencies: [cmocka, execworld_internal_dep]),
    suite: ['core', 'threaded'], timeout: 300)
endforeach
