library_sources += files('spawn_args.c')
foreach tool : ['run', 'shell', 'frame', 'lsp']
  subdir(tool)
endforeach
