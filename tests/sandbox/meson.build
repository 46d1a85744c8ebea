sandbox_tests = executable('test-sandbox-local', 'local.c', dependencies: harness_internal_dep)
foreach kind : ['attached', 'threaded']
  test('sandbox-local-' + kind, sandbox_tests,
    args: ['local', kind],
    suite: kind == 'threaded' ? ['sandbox', 'threaded'] : ['sandbox'],
    timeout: 300)
endforeach

test('sandbox-kernels',
  executable('test-sandbox-kernels', 'kernels.c', '../../src/keeper/confine_linux.c',
    '../../src/keeper/filters_linux.c',
    link_args: '-Wl,--wrap=ewi_kernel_probe',
    dependencies: harness_internal_dep),
  args: ['local', 'threaded'], suite: 'sandbox', timeout: 300)

test('sandbox-races',
  executable('test-sandbox-races', 'races.c', '../conformance/policy/helpers.c',
    link_args: '-Wl,--wrap=ewi_rules_enter',
    dependencies: harness_internal_dep),
  args: ['local', 'threaded'], suite: 'sandbox', timeout: 300)

test('sandbox-hosts', executable('test-sandbox-hosts', 'hosts.c', dependencies: harness_internal_dep),
  args: ['local', 'attached'], suite: 'sandbox')
fuzz_targets += {'proxy': files('fuzz_proxy.c')}

test('sandbox-proxy',
  executable('test-sandbox-proxy', 'proxy.c', '../conformance/policy/helpers.c',
    dependencies: harness_dep),
  args: ['local', 'threaded'], suite: ['sandbox', 'threaded'], timeout: 300)

if jansson.found()
  without_syscall = executable('without-syscall', 'without_syscall.c',
    override_options: ['b_sanitize=none'])
  foreach name, sources : {
    'command': ['command.c'],
    'namespaces': ['namespaces.c', '../conformance/policy/helpers.c', '../remote/sshd.c'],
  }
    test('sandbox-' + name,
      executable('test-sandbox-' + name, sources, dependencies: harness_internal_dep),
      args: ['local', 'threaded'],
      env: {'EXECWORLD': execworld_cli.full_path(), 'WITHOUT_SYSCALL': without_syscall.full_path()},
      depends: [execworld_cli, without_syscall],
      suite: 'sandbox', timeout: 300)
  endforeach
endif

if get_option('examples') and jansson.found()
  confined_node_tests = executable('test-confined-node', 'confined_node.c',
    dependencies: harness_dep)
  foreach world, carrier : {'local': '', 'remote': execworld_cli.full_path()}
    if world == 'local' or have_remote
      test('example-confined-node-' + world, confined_node_tests,
        args: ['local', 'threaded'],
        env: {'CONFINED_NODE': confined_node.full_path(), 'CARRIER': carrier},
        depends: [confined_node, execworld_cli],
        suite: 'sandbox', timeout: 300)
    endif
  endforeach

  if libtsm.found()
    test('example-agent-loop',
      executable('test-agent-loop', 'agent_loop.c', dependencies: harness_dep),
      args: ['local', 'threaded'],
      env: {'AGENT_LOOP': agent_loop.full_path()},
      depends: agent_loop,
      suite: 'sandbox', timeout: 300)
  endif
endif
