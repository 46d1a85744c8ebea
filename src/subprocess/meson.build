library_sources += files('bases.c', 'channels.c', 'collector.c', 'confined.c', 'connect.c',
  'credentials.c', 'environment.c', 'failure.c', 'feed.c', 'keeper.c', 'listening_linux.c',
  'methods.c', 'namespaces.c', 'ports.c', 'process.c', 'program_linux.c', 'retained.c',
  'rlimits_linux.c', 'spawn.c', 'spill.c', 'subprocess.c', 'survey_linux.c', 'which.c')
