library_sources += files('open.c')
foreach part : ['fs', 'subprocess']
  if import('fs').size(meson.current_source_dir() / '..' / part / 'meson.build') == 0
    library_sources += files('no_' + part + '.c')
  endif
endforeach
