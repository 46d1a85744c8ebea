if not libtsm.found()
  subdir_done()
endif

fuzz_targets += {'display': files('fuzz_display.c')}

test('shell-text', executable('text', 'text.c', dependencies: harness_internal_dep,
    build_by_default: false),
  args: 'attached', suite: 'shell', timeout: 300)

shell_tests = executable('shell', 'main.c', 'helpers.c', 'commands.c', 'input.c', 'lifetime.c',
  'ordering.c', 'programs.c', 'stress.c',
  dependencies: harness_dep,
  build_by_default: false)
foreach world, kind : {'local': 'attached', 'delayed': 'threaded'}
  foreach group : ['commands', 'lifetime', 'input', 'programs', 'ordering', 'stress']
    test('-'.join(['shell', group, world]), shell_tests,
      args: [world, kind, group],
      suite: kind == 'threaded' ? ['shell', 'threaded'] : ['shell'],
      timeout: 300)
  endforeach
endforeach
