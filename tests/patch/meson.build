wrapped = []
foreach call : ['renameat', 'renameat2', 'mkdirat', 'fchmodat', 'symlinkat', 'fsync']
  wrapped += '-Wl,--wrap=' + call
endforeach

foreach name, kind : {'commit': 'attached', 'forms': 'threaded', 'git': 'attached'}
  test('patch-' + name,
    executable(name, name + '.c',
      link_args: name == 'commit' ? wrapped : [],
      include_directories: include_directories('../conformance/files', '../files'),
      dependencies: harness_internal_dep),
    args: ['local', kind],
    suite: kind == 'threaded' ? ['patch', 'threaded'] : ['patch'],
    timeout: 300)
endforeach

fuzz_targets += {'patch': files('fuzz_patch.c')}
