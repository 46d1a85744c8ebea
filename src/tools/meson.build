library_sources += files('spawn_args.c', 'unattended.c')
foreach tool : ['run', 'shell', 'frame', 'forward', 'lsp', 'patch']
  subdir(tool)
endforeach
