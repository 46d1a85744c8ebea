foreach name : ['patterns', 'walker']
  test('walk-' + name, executable(name, name + '.c', dependencies: harness_internal_dep),
    args: ['local', 'attached'], suite: 'walk', timeout: 300)
endforeach

fuzz_targets += {'glob': files('fuzz_glob.c'), 'ignore': files('fuzz_ignore.c')}
