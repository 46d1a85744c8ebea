library_sources += files('asking.c', 'connection.c', 'dial.c', 'hosts.c', 'http.c', 'network.c',
  'relay_linux.c', 'upstream.c')
