library_sources += files('system.c')

# For the static file and what measures it. The library itself must not replace its host's functions.
# musl copies memory before a stack protector can work, and a compiler would turn these loops into
# calls of themselves.
musl_speedups = []
if not glibc and '-static-pie' in get_option('c_link_args')
  musl_speedups = declare_dependency(
    link_whole: static_library('musl-speedups', 'musl_malloc.c', 'musl_string.c',
      c_args: ['-fno-builtin', '-fno-stack-protector', '-fno-tree-loop-distribute-patterns']),
    link_args: '-Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=free')
endif
