replay_sources = files('call.c', 'confined.c', 'lsp.c', 'patch.c', 'ports.c', 'remote.c', 'replay.c', 'scenarios.c', 'search.c')
replayed = ['run', 'terminal', 'edit', 'patch', 'streams', 'confined', 'isolated', 'delayed', 'pipelined', 'lsp']
replayed += ['burst', 'ports', 'forward']
replayed += pcre2.found() ? ['find', 'search'] : ['find']
replayed += libtsm.found() ? ['shell', 'bash_tool'] : []
replayed += jansson.found() ? ['call'] : []
replayed += have_remote ? ['remote', 'upload', 'resume'] : []

wraps = []
foreach allocator : ['malloc', 'calloc', 'realloc', 'reallocarray', 'strdup', 'strndup', 'asprintf',
                     'vasprintf']
  wraps += '-Wl,--wrap=' + allocator
endforeach
allocation = executable('allocation', 'allocation.c', replay_sources, have_remote ? ['resume.c'] : [],
  c_args: [fake_server_path, have_remote ? '-DHAVE_REMOTE' : []], link_args: wraps, dependencies: harness_internal_dep)
exhaustion = executable('exhaustion', 'exhaustion_linux.c', replay_sources,
  c_args: fake_server_path, dependencies: harness_internal_dep)
foreach name : replayed
  test('faults-memory-' + name, allocation, args: ['attached', 'main', name + '_*'], depends: fake_server,
    suite: 'faults', timeout: 600, priority: 1) # among the longest, so they start first
  if name not in ['delayed', 'forward', 'pipelined', 'upload', 'resume']
    test('faults-limits-' + name, exhaustion, args: ['attached', '', name + '_*'], depends: fake_server,
      suite: 'faults', timeout: 300)
  endif
endforeach
test('faults-memory-threaded', allocation, args: ['threaded', 'main', 'terminal_*'],
  suite: ['faults', 'threaded'], timeout: 300)

model = executable('model', 'model.c', 'model_actions.c', 'model_ports.c', 'model_tools.c',
  c_args: fake_server_path, dependencies: harness_dep)
foreach world : ['local', 'delayed', 'delayed-twice'] + (have_remote ? ['remote', 'delayed-remote'] : [])
  foreach kind : ['attached', 'threaded']
    test('-'.join(['model', world, kind]), model,
      args: [world, kind],
      env: {'EWT_EXECWORLD': execworld_cli.full_path()},
      depends: [execworld_cli, fake_server],
      suite: kind == 'threaded' ? ['faults', 'threaded'] : ['faults'],
      timeout: 300)
  endforeach
endforeach
