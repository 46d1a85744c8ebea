library_sources += files('answer.c', 'builtin.c', 'call.c', 'caller.c', 'methods.c', 'schema.c',
  'table.c', jansson.found() ? 'params.c' : 'params_none.c')
