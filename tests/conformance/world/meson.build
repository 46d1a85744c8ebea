conformance_groups += {'world_ops': files('ops.c'), 'world_cleanup': files('cleanup.c')}
