library_sources += files('check.c', 'denials.c', 'git.c', 'guards.c', 'infer.c', 'kernel_linux.c',
  'launch_linux.c', 'policy.c', 'roots.c', 'ruleset_linux.c', 'strings.c', 'temp_linux.c')
subdir('network')
