library_sources += files('display.c', 'escapes.c', 'keys.c', 'screen.c', 'transcript.c',
                         libtsm.found() ? 'emulator_tsm.c' : 'emulator_none.c')
library_sources += files('api.c', 'inspect.c', 'lifetime.c', 'machine.c', 'open.c', 'receive.c',
                         'requests.c', 'script.c', 'transmit.c', 'turn.c', 'views.c')
