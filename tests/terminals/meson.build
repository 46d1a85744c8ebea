# {name: the runtimes to try it on}. Programs and the command line do not depend on ours.
terminal_tests = {
  'cancellation': ['attached', 'threaded'],
  'lines': ['attached', 'threaded'],
  'load': ['attached', 'threaded'],
  'sampling': ['threaded'],
  'programs': ['attached'],
  'interactive': ['attached'],
}
foreach name, kinds : terminal_tests
  program = executable('terminals-' + name, name + '.c', terminal_helpers,
    include_directories: terminal_helpers_includes,
    c_args: '-DUNDER_TSAN=@0@'.format((get_option('b_sanitize') == 'thread').to_int()),
    dependencies: harness_dep)
  foreach kind : kinds
    test('-'.join(['terminals', name, kind]), program,
      args: ['local', kind],
      env: {'EXECWORLD': execworld_cli.full_path()},
      depends: execworld_cli,
      suite: kind == 'threaded' or name == 'interactive' ? ['terminals', 'threaded'] : ['terminals'],
      timeout: 300)
  endforeach
endforeach
