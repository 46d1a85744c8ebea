conformance_groups += {
  'policy_asking': files('asking.c'),
  'policy_ceiling': files('ceiling.c'),
  'policy_changes': files('changes.c'),
  'policy_hidden': files('hidden.c'),
  'policy_loopback': files('loopback.c'),
  'policy_network': files('network.c'),
  'policy_programs': files('programs.c'),
  'policy_protected': files('protected.c'),
  'policy_searching': files('searching.c'),
}
conformance_sources += files('helpers.c')
conformance_children += {
  'change_all': files('children/change_all.c'),
  'socket_probe': files('children/socket_probe.c'),
  'swap_names': files('children/swap_names.c'),
  'web_server': files('children/web_server.c'),
}
