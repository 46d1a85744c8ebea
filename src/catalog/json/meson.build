library_sources += files('encode.c')
if jansson.found()
  library_sources += files('decode.c', 'load.c')
endif
