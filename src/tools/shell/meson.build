library_sources += files(
  'aftermath.c', 'api.c', 'cursor.c', 'display.c', 'escapes.c', 'evidence.c', 'interrupt.c',
  'keys.c', 'kill.c', 'lifetime.c', 'machine.c', 'open.c', 'plain.c', 'prelude.c', 'receive.c',
  'records.c', 'render.c', 'requests.c', 'responder.c', 'restart.c', 'screen.c', 'script.c',
  'spawn.c', 'spill.c', 'transcript.c', 'transmit.c', 'turn.c', 'variables.c', 'views.c',
  libtsm.found() ? 'emulator_tsm.c' : 'emulator_none.c')
