bench_sources = files(
  'changes.c',
  'files.c',
  'growth.c',
  'live.c',
  'ops.c',
  'ports.c',
  'processes.c',
  'processes_peers.c',
  'remote.c',
  'rpc.c',
  'sampling.c',
  'sandbox.c',
  'search.c',
  'shell.c',
  'stage.c',
  'table.c',
  'terminals.c',
  'worlds.c',
)
if not have_remote
  error('the benchmarks need nghttp2 and jansson')
endif
executable('bench', bench_sources, '../tests/remote/relay.c', '../tests/remote/sshd.c',
  c_args: ['-DEXECWORLD="@0@"'.format(execworld_cli.full_path()),
           '-DSLOW_WIRE="@0@"'.format(meson.current_source_dir() / 'slow_wire.py')],
  link_depends: execworld_cli,
  dependencies: [execworld_internal_dep, cc.find_library('m'), musl_speedups,
    dependency('gio-2.0', include_type: 'system', required: glibc)])
