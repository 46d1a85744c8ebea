test('keeper',
  executable('keeper', 'keeper.c',
    c_args: '-DKEEPER_PROGRAM="@0@"'.format(keeper.full_path()),
    link_args: '-Wl,--wrap=openat64',
    dependencies: harness_internal_dep),
  args: 'attached', suite: 'keeper', timeout: 300)

fuzz_targets += {'keeper': files('fuzz_messages.c', '../../src/keeper/link.c')}
