foreach name : ['connecting', 'forwarding', 'listing', 'policy']
  conformance_groups += {'ports_' + name: files(name + '.c')}
endforeach
conformance_sources += files('helpers.c')
conformance_children += {'socket_server': files('children/socket_server.c')}
