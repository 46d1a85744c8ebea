process_tests_dep = declare_dependency(sources: process_test_helpers,
  include_directories: include_directories('../conformance'),
  dependencies: harness_dep)

awkward_host = executable('host', 'host.c',
  c_args: ['-DKEEPER_PROGRAM="@0@"'.format(keeper.full_path()),
           '-DKEEPER_INSTALLED="@0@"'.format(keeper_installed)],
  dependencies: [execworld_dep, threads])
host_tests = executable('hosts', 'hosts.c',
  c_args: '-DHOST_PROGRAM="@0@"'.format(awkward_host.full_path()),
  dependencies: process_tests_dep)
test('processes-hosts', host_tests,
  args: 'attached', depends: awkward_host, suite: 'processes', timeout: 300)

foreach name : ['local', 'stress']
  program = executable(name, name + '.c', dependencies: process_tests_dep)
  test('processes-@0@-attached'.format(name), program, args: 'attached', suite: 'processes',
    timeout: 300)
  test('processes-@0@-threaded'.format(name), program, args: 'threaded',
    suite: ['processes', 'threaded'], timeout: 300)
endforeach

if have_remote and libtsm.found()
  guest = executable('guest', 'guest.c',
    c_args: '-DEXECWORLD="@0@"'.format(execworld_cli.full_path()),
    dependencies: process_tests_dep)
  test('processes-guest', guest, args: 'threaded', depends: execworld_cli,
    suite: ['processes', 'threaded'], timeout: 300)
endif

loop_wraps = []
foreach name : ['realpath', 'ewi_launch_record_new', 'ewi_path_canonical', 'ewi_temp_open',
                'ewi_temp_remove', 'ewi_write_quietly']
  loop_wraps += '-Wl,--wrap=' + name
endforeach
test('processes-loop',
  executable('loop', 'loop.c', process_test_helpers, link_args: loop_wraps,
    include_directories: include_directories('../conformance'),
    dependencies: harness_internal_dep),
  args: 'attached', suite: ['processes', 'threaded'], timeout: 300)

test('processes-retained',
  executable('retained', 'retained.c', dependencies: harness_internal_dep),
  suite: 'processes', timeout: 300)

if get_option('examples')
  test('processes-example',
    executable('example', 'example.c',
      c_args: '-DEXAMPLE_PROGRAM="@0@"'.format(harness_example.full_path()),
      dependencies: harness_dep),
    args: 'attached', depends: harness_example, suite: 'processes', timeout: 300)
endif
