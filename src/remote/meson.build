if have_remote
  library_sources += files(
    'link.c', 'message.c', 'pulse.c', 'wire.c',
    'client/call.c', 'client/carrier.c', 'client/check.c', 'client/exchange.c', 'client/flow.c',
    'client/greeting.c', 'client/open.c', 'client/provider.c', 'client/session.c', 'client/ssh.c',
    'server/dispatch.c', 'server/flow.c', 'server/handles.c', 'server/narrow.c', 'server/reply.c',
    'server/request.c', 'server/serve.c', 'server/session.c')
else
  library_sources += files('absent.c')
endif
