if not jansson.found()
  subdir_done()
endif

test('call-attached', executable('test-call', 'call.c', dependencies: harness_dep), args: ['local', 'attached'],
  suite: 'rpc')

# Debian's jsonschema is for the system's Python, which need not be the first in PATH.
python = find_program('/usr/bin/python3', 'python3')
foreach module : ['test_catalogue', 'test_methods', 'test_transport']
  test('rpc-' + module.split('_')[1], python, args: ['-B', '-m', 'unittest', '-v', module],
    workdir: meson.current_source_dir(),
    env: {'EWT_EXECWORLD': execworld_cli.full_path(), 'ASAN_OPTIONS': 'quarantine_size_mb=1'},
    depends: execworld_cli, suite: module in ['test_catalogue', 'test_methods'] ? ['rpc', 'threaded'] : ['rpc'],
    timeout: 300)
endforeach

command_parts = static_library('command', objects: execworld_cli.extract_objects(cli_sources))
fuzz_targets += {'rpc': files('fuzz_rpc.c'), 'mcp': files('fuzz_mcp.c')}
fuzz_needs += {
  'rpc': declare_dependency(link_with: command_parts),
  'mcp': declare_dependency(link_with: command_parts,
    link_args: '-Wl,--wrap=cli_transport_serve,--wrap=cli_message_send,--wrap=mcp_start_call'),
}
