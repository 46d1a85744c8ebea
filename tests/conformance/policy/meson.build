conformance_groups += {
  'policy_ceiling': files('ceiling.c'),
  'policy_changes': files('changes.c'),
  'policy_network': files('network.c'),
  'policy_programs': files('programs.c'),
}
conformance_sources += files('helpers.c')
conformance_children += {
  'change_all': files('children/change_all.c'),
  'socket_probe': files('children/socket_probe.c'),
  'swap_names': files('children/swap_names.c'),
}
