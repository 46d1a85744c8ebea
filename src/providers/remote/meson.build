library_sources += files('api.c')
if have_remote
  library_sources += files(
    'link.c', 'message.c', 'pulse.c', 'wire.c',
    'client/call.c', 'client/carrier.c', 'client/check.c', 'client/exchange.c', 'client/flow.c',
    'client/greeting.c', 'client/open.c', 'client/provider.c', 'client/session.c', 'client/ssh.c')
else
  library_sources += files('absent.c')
endif
