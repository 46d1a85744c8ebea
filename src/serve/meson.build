if have_remote
  library_sources += files('dispatch.c', 'flow.c', 'hand_over.c', 'handles.c', 'narrow.c',
    'rendezvous_linux.c', 'reply.c', 'request.c', 'serve.c', 'session.c', 'waiting.c')
endif
