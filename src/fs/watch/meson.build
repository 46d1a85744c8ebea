library_sources += files('nodes_linux.c', 'queue.c', 'route.c', 'scan_linux.c', 'tree_linux.c', 'watch.c')
