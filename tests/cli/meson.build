if not jansson.found() or not libtsm.found() or not pcre2.found()
  subdir_done()
endif

cli_tests = executable('cli', 'files.c', 'forward.c', 'lsp.c', 'main.c', 'patch.c', 'run.c',
  'search.c', 'shell.c', 'signals.c',
  'support.c', 'usage.c',
  c_args: [fake_server_path, '-DEXECWORLD="@0@"'.format(execworld_cli.full_path())],
  dependencies: [harness_dep, jansson])

# Each is the groups to run, and the world options for the program.
cli_runs = {'search': ['world_search', ''], 'forward': ['world_forward', ''],
            'usage': ['usage', ''], 'run': ['world_run', ''], 'files': ['world_files', ''],
            'lsp': ['world_lsp', ''], 'shell': ['world_shell', ''],
            'patch': ['world_patch', ''], 'delayed': ['world', '--delay 1']}
if have_remote
  cli_runs += {'signals': ['signals', ''],
               'remote': ['world', '''--via 'exec "$EXECWORLD" serve' ''']}
endif
foreach name, run : cli_runs
  test('cli-' + name, cli_tests, args: ['local', 'attached', run[0]],
    env: {'WORLD_OPTIONS': run[1]}, depends: [execworld_cli, fake_server],
    suite: name in ['forward', 'run', 'signals'] ? ['cli', 'threaded'] : ['cli'], timeout: 300)
endforeach

test('cli-completions', find_program('completions.py'), args: '-v', suite: 'cli',
  env: {'EWT_EXECWORLD': execworld_cli.full_path()}, depends: execworld_cli, timeout: 120)
