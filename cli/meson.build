cli_sources = files(
  'change.c',
  'commands.c',
  'doctor.c',
  'help.c',
  'inspect.c',
  'io.c',
  'json.c',
  'lsp.c',
  'lsp_results.c',
  'main.c',
  'move.c',
  'options.c',
  'pump.c',
  'read.c',
  'report.c',
  'run.c',
  'serve.c',
  'shell.c',
  'shell_json.c',
  'signals.c',
  'terminal.c',
  'watch.c',
  'world.c',
  'write.c',
)

# Static, so that the one file can be copied to a far machine.
execworld_cli = executable('execworld', cli_sources,
  c_args: '-DCLI_HAS_JSON=@0@'.format(jansson.found().to_int()),
  include_directories: private_includes,
  dependencies: execworld_static_dep,
  install: true)
install_man('execworld.1')
