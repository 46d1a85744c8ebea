replay_sources = files('confined.c', 'remote.c', 'replay.c', 'scenarios.c')
replayed = ['run', 'terminal', 'edit', 'streams', 'confined', 'delayed']
replayed += libtsm.found() ? ['shell'] : []
replayed += have_remote ? ['remote'] : []

wraps = []
foreach allocator : ['malloc', 'calloc', 'realloc', 'reallocarray', 'strdup', 'strndup', 'asprintf',
                     'vasprintf']
  wraps += '-Wl,--wrap=' + allocator
endforeach
allocation = executable('allocation', 'allocation.c', replay_sources,
  link_args: wraps, dependencies: harness_internal_dep)
exhaustion = executable('exhaustion', 'exhaustion_linux.c', replay_sources,
  dependencies: harness_internal_dep)
foreach name : replayed
  test('faults-memory-' + name, allocation, args: ['attached', 'main', name + '_*'],
    suite: 'faults', timeout: 300)
  if name != 'delayed'
    test('faults-limits-' + name, exhaustion, args: ['attached', '', name + '_*'],
      suite: 'faults', timeout: 300)
  endif
endforeach
test('faults-memory-threaded', allocation, args: ['threaded', 'main', 'terminal_*'],
  suite: ['faults', 'threaded'], timeout: 300)

model = executable('model', 'model.c', 'model_actions.c', dependencies: harness_dep)
model_worlds = {'local': ['local'], 'delayed': ['delayed'], 'delayed-twice': ['delayed-twice']}
if have_remote
  model_worlds += {'remote': ['remote', execworld_cli]}
endif
foreach name, arguments : model_worlds
  test('model-@0@-attached'.format(name), model, args: [arguments, 'attached'],
    suite: 'faults', timeout: 300)
  test('model-@0@-threaded'.format(name), model, args: [arguments, 'threaded'],
    suite: ['faults', 'threaded'], timeout: 300)
endforeach
