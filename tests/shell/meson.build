if not libtsm.found()
  subdir_done()
endif

fuzz_targets += {'display': files('fuzz_display.c'), 'variables': files('fuzz_variables.c')}

foreach name : ['text', 'rendering']
  test('shell-' + name, executable(name, name + '.c', dependencies: [harness_internal_dep, libtsm],
      link_args: name == 'text' ? ['-Wl,--wrap=tsm_screen_resize'] : [],
      build_by_default: false),
    args: 'attached', suite: 'shell', timeout: 300)
endforeach

shell_tests = executable('shell', 'main.c', 'helpers.c', 'commands.c', 'input.c', 'lifetime.c',
  'carried.c', 'kill.c', 'ordering.c', 'output.c', 'programs.c', 'settings.c', 'stress.c',
  dependencies: harness_dep,
  build_by_default: false)

# The ordering tests put a delayed world of their own around whichever is named.
shell_groups = ['commands', 'lifetime', 'input', 'programs', 'stress', 'kill', 'carried', 'output']
shell_runs = [['local', 'attached', shell_groups + ['ordering', 'settings']],
  ['delayed', 'threaded', shell_groups]]
if have_remote
  shell_runs += [['remote', 'threaded', shell_groups]]
endif
foreach run : shell_runs
  foreach group : run[2]
    test('-'.join(['shell', group, run[0]]), shell_tests,
      args: [run[0], run[1], group],
      env: {'EWT_EXECWORLD': execworld_cli.full_path()},
      depends: execworld_cli,
      suite: run[0] == 'delayed' and group != 'stress' ? ['shell', 'threaded'] : ['shell'],
      timeout: 300)
  endforeach
endforeach
