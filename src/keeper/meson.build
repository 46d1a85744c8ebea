keeper_shared_sources = files('canonical_linux.c', 'lookup.c', 'names.c', 'protocol.c', 'rights.c',
  'temp_linux.c', 'tree_linux.c')
keeper_directory = get_option('libexecdir') / 'execworld'
keeper_installed = get_option('prefix') / keeper_directory / 'ew-keeper'

# Never instrumented: a sanitizer's runtime would need the environment, descriptors and signals that
# a keeper gives up, and its memory would count towards every child's peak.
keeper = executable('ew-keeper', keeper_shared_sources,
  'caps_linux.c', 'child_linux.c', 'confine_linux.c', 'filters_linux.c', 'forker_linux.c',
  'isolate_linux.c', 'leftover_linux.c', 'link.c', 'main_linux.c', 'members_linux.c',
  'mounts_linux.c', 'range.c',
  include_directories: private_includes,
  override_options: ['b_sanitize=none', 'b_coverage=false'],
  c_args: '-fno-sanitize=all',
  # Symbols are bound at the start, or each forked keeper would look them up again.
  link_args: ['-fno-sanitize=all', '-Wl,-z,now'],
  install: true,
  install_dir: keeper_directory)

keeper_image = custom_target('keeper-image',
  input: ['embed.sh', keeper],
  output: 'image.c',
  command: [find_program('sh'), '@INPUT@', keeper_installed],
  capture: true)

library_sources += [keeper_shared_sources, keeper_image]
