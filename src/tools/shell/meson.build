library_sources += files(
  'api.c', 'display.c', 'escapes.c', 'evidence.c', 'interrupt.c', 'keys.c', 'lifetime.c',
  'machine.c', 'open.c', 'receive.c', 'requests.c', 'screen.c', 'script.c', 'transcript.c',
  'transmit.c', 'turn.c', 'views.c', libtsm.found() ? 'emulator_tsm.c' : 'emulator_none.c')
