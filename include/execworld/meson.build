public_headers = files(
  'base.h', 'call.h',
  'cancel.h', 'change_set.h', 'delayed.h', 'execworld.h', 'frame.h', 'fs.h',
  'fs_change.h', 'fs_search.h',
  'local.h', 'lsp.h', 'op.h', 'patch.h', 'policy.h', 'port.h', 'process.h', 'provider.h',
  'remote.h', 'run.h', 'runtime.h', 'sandbox.h', 'schema.h', 'shell.h', 'stream.h', 'terminal.h',
  'world.h')
install_headers(public_headers, subdir: 'execworld')
