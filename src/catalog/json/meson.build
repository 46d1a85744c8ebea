library_sources += jansson.found() ? files('decode.c', 'encode.c') : files('absent.c')
