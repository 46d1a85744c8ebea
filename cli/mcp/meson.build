cli_sources += files('arguments.c', 'bash.c', 'calls.c', 'change.c', 'effects.c', 'jobs.c', 'lsp.c',
  'mcp.c', 'protocol.c',
  'read.c', 'search.c', 'seen.c', 'turns.c')
