if have_remote
  library_sources += files('dispatch.c', 'flow.c', 'handles.c', 'narrow.c', 'reply.c', 'request.c',
    'serve.c', 'session.c')
endif
