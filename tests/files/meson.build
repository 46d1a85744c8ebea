files_writer = executable('writer', 'writer.c', dependencies: execworld_dep)

# Each program, and the kinds of runtime that it runs on.
foreach name, kinds : {
  'killed': ['attached'],
  'limits': ['attached'],
  'metadata': ['attached'],
  'mounts': ['attached'],
  'passes': ['attached'],
  'permissions': ['attached'],
  'property': ['threaded'],
  'quirks': ['attached'],
  'rivals': ['attached'],
  'tree_watch': ['attached'],
  'turns': ['attached', 'threaded'],
  'uri': ['attached'],
}
  program = executable(name, name + '.c', name == 'property' ? 'model.c' : [],
    c_args: '-DWRITER="@0@"'.format(files_writer.full_path()),
    include_directories: include_directories('../conformance/files'),
    dependencies: harness_internal_dep)
  foreach kind : kinds
    test('-'.join(['files', name, kind]), program,
      args: ['local', kind],
      depends: files_writer,
      suite: kind == 'threaded' ? ['files', 'threaded'] : ['files'],
      timeout: 300)
  endforeach
endforeach

fuzz_targets += {'text': files('fuzz_text.c', 'model.c'), 'uri': files('fuzz_uri.c')}
