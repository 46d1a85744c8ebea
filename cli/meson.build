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
  'options.c',
  'pump.c',
  'read.c',
  'report.c',
  'run.c',
  'serve.c',
  'signals.c',
  'terminal.c',
  'watch.c',
  'world.c',
  'write.c',
)

# Until every part has landed.
cli_pending = []
foreach file, symbols : {'../src/run/meson.build': ['ew_run', 'ew_op_run'],
                         '../src/remote/meson.build': ['ew_remote_open'],
                         'terminal.c': ['cli_run_on_terminal']}
  if not import('fs').exists(file) or import('fs').size(file) == 0
    foreach symbol : symbols
      cli_pending += '-Wl,--defsym=@0@=0'.format(symbol)
    endforeach
  endif
endforeach

# Static, so that the one file can be copied to a far machine.
execworld_cli = executable('execworld', cli_sources,
  c_args: '-DCLI_HAS_JSON=@0@'.format(jansson.found().to_int()),
  include_directories: private_includes,
  dependencies: execworld_static_dep,
  link_args: cli_pending,
  install: true)
