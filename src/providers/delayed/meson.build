library_sources += files('api.c', 'deliver.c', 'relay.c', 'rules.c', 'world.c')
