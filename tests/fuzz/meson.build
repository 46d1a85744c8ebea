# With -Dfuzz=true each target is a libFuzzer program. Otherwise it is a test that replays its corpus.
foreach name, sources : fuzz_targets
  needs = [fuzz_needs.get(name, []), execworld_internal_dep]
  if get_option('fuzz')
    executable('fuzz-' + name, sources,
      c_args: '-fsanitize=fuzzer', link_args: '-fsanitize=fuzzer',
      include_directories: '../../cli', dependencies: needs)
  else
    test('replay-' + name,
      executable('replay-' + name, sources, 'replay.c', include_directories: '../../cli', dependencies: needs),
      args: meson.current_source_dir() / 'corpus' / name,
      suite: 'fuzz', timeout: 300)
  endif
endforeach
