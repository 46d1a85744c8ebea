cli_sources = files(
  'commands.c',
  'help.c',
  'io.c',
  'json.c',
  'main.c',
  'options.c',
  'report.c',
  'sandbox.c',
  'signals.c',
  'world.c',
)
subdir('commands')
subdir('rpc')
subdir('mcp')

# Static, so that the one file can be copied to a far machine.
execworld_cli = executable('execworld', cli_sources,
  include_directories: private_includes,
  dependencies: [execworld_static_dep, musl_speedups],
  install: true)
install_man('execworld.1')
install_data('../data/apparmor/execworld', install_dir: get_option('datadir') / 'execworld/apparmor')
