cli_sources = files(
  'commands.c',
  'help.c',
  'io.c',
  'json.c',
  'options.c',
  'report.c',
  'sandbox.c',
  'shared_options.c',
  'signals.c',
  'world.c',
)
subdir('commands')
subdir('rpc')
subdir('mcp')

# Static, so that the one file can be copied to a far machine.
execworld_cli = executable('execworld', 'main.c', cli_sources,
  c_args: fuzz_coverage,
  include_directories: private_includes,
  dependencies: [execworld_static_dep, musl_speedups],
  install: true)

# The command prints its own man page and completions. A cross build that cannot run it has neither.
if meson.can_run_host_binaries()
  share = get_option('datadir')
  foreach file, how : {
    'execworld.1': [['manual'], get_option('mandir') / 'man1'],
    'execworld.bash': [['completions', 'bash'], share / 'bash-completion/completions'],
    '_execworld': [['completions', 'zsh'], share / 'zsh/site-functions'],
    'execworld.fish': [['completions', 'fish'], share / 'fish/vendor_completions.d'],
  }
    custom_target(file, output: file, command: [execworld_cli, how[0]], capture: true,
      install: true, install_dir: how[1])
  endforeach
endif
install_data('../data/apparmor/execworld', install_dir: get_option('datadir') / 'execworld/apparmor')
