library_sources += files('bases.c', 'channels.c', 'collector.c', 'credentials.c', 'environment.c',
  'failure.c', 'feed.c', 'keeper.c', 'methods.c', 'port.c', 'process.c',
  'program_linux.c', 'quiet.c', 'retained.c', 'rlimits_linux.c', 'spawn.c', 'spill.c', 'stream.c',
  'subprocess.c', 'survey_linux.c', 'waiter.c', 'which.c')
