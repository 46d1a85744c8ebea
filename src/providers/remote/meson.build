library_sources += files('api.c')
if have_remote
  library_sources += files(
    'link.c', 'link_session.c', 'message.c', 'outbox.c', 'parts.c', 'pulse.c', 'wire.c',
    'client/call.c', 'client/carrier.c', 'client/check.c', 'client/exchange.c', 'client/flow.c',
    'client/greeting.c', 'client/open.c', 'client/provider.c', 'client/session.c', 'client/ssh.c',
    'client/checksum.c', 'client/dial.c', 'client/resume.c', 'client/hops_linux.c', 'client/run.c',
    'client/server_file_linux.c', 'client/upload.c')
  library_sources += custom_target('install-script',
    input: ['client/embed.sh', 'client/install.sh'],
    output: 'install_script.c',
    command: [find_program('sh'), '@INPUT@'],
    capture: true)
else
  library_sources += files('absent.c')
endif
