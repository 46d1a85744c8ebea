bench_sources = files(
  'files.c',
  'ops.c',
  'stage.c',
  'table.c',
  'terminals.c',
)
executable('bench', bench_sources,
  dependencies: [execworld_dep, libuv, threads, dependency('gio-2.0', include_type: 'system')])
