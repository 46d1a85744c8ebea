harness_example = executable('harness', 'harness.c', dependencies: [execworld_dep, libuv])
if jansson.found()
  agent_loop = executable('agent_loop', 'agent_loop.c', dependencies: [execworld_dep, jansson])
  confined_node = executable('confined_node', 'confined_node.c',
    c_args: '-DNODE_SIDE_PATH="@0@"'.format(meson.current_source_dir() / 'confined_node.js'),
    dependencies: [execworld_dep, jansson])
endif
delayed_test = executable('delayed_test', 'delayed_test.c', dependencies: execworld_dep)
test('example-delayed_test', delayed_test, timeout: 300)
lsp_launcher = executable('lsp_launcher', 'lsp_launcher.c', dependencies: execworld_dep)
