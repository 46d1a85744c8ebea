# The rest of this folder is a stage of its own: see README.md.

# Each feature that gVisor may lack, and the conformance groups that depend on it.
refusing = executable('refusing', 'refusing_linux.c', override_options: ['b_sanitize=none'])
foreach feature, groups : {
  'tmpfile-eisdir': ['files_writing'],
  'tmpfile-enoent': ['files_writing'],
  'tiocgptpeer': ['terminals_lifetime', 'terminals_input'],
  'pidfd': ['processes_lifecycle', 'terminals_lifetime', 'world_cleanup'],
}
  foreach group : groups
    test('-'.join(['without', feature, group]), refusing,
      args: [feature, conformance, 'local', 'attached', group], suite: 'faults', timeout: 300)
  endforeach
endforeach
test('without-pidfd-killed-hosts', refusing,
  args: ['pidfd', host_tests, 'attached', 'main', '*killed*'], depends: awkward_host,
  suite: 'faults', timeout: 300)
test('without-grnd-insecure-doctor', refusing, args: ['grnd-insecure', execworld_cli, 'doctor'],
  suite: 'faults', timeout: 300)

if not glibc
  test('musl-speedups', executable('test-speedups', 'speedups.c', c_args: '-fno-builtin',
    dependencies: [cmocka, musl_speedups, threads]))
endif
