cli_sources = files(
  'commands.c',
  'help.c',
  'io.c',
  'json.c',
  'main.c',
  'options.c',
  'report.c',
  'signals.c',
  'world.c',
)
subdir('commands')

# Static, so that the one file can be copied to a far machine.
execworld_cli = executable('execworld', cli_sources,
  c_args: '-DCLI_HAS_JSON=@0@'.format(jansson.found().to_int()),
  include_directories: private_includes,
  dependencies: execworld_static_dep,
  install: true)
install_man('execworld.1')
