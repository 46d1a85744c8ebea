library_sources += files('spawn_args.c', 'unattended.c')
foreach tool : ['run', 'shell', 'frame', 'lsp', 'patch']
  subdir(tool)
endforeach
