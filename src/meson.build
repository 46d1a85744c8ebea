library_sources = []
foreach part : ['util', 'cancel', 'core', 'catalog', 'machine', 'keeper', 'sandbox', 'fs',
                'subprocess', 'pty', 'providers', 'tools', 'call', 'serve']
  subdir(part)
endforeach

library_dependencies = [threads, libuv, xxhash, libtsm, jansson, pcre2, have_remote ? nghttp2 : []]
fuzz_coverage = get_option('fuzz') ? ['-fsanitize=fuzzer-no-link'] : []
version_script = files('execworld.map')

libraries = both_libraries('execworld', library_sources,
  c_args: ['-DEWI_VERSION="@0@"'.format(meson.project_version()),
           get_option('assertions') ? ['-DEWI_ASSERTIONS'] : [],
           fuzz_coverage],
  include_directories: private_includes,
  dependencies: library_dependencies,
  gnu_symbol_visibility: 'hidden',
  link_args: '-Wl,--version-script=' + meson.current_source_dir() / 'execworld.map',
  link_depends: version_script,
  version: meson.project_version(),
  install: true)

execworld_dep = declare_dependency(
  include_directories: public_includes,
  link_with: (get_option('default_library') == 'static' ? libraries.get_static_lib()
                                                        : libraries.get_shared_lib()))
meson.override_dependency('execworld', execworld_dep)

execworld_static_dep = declare_dependency(
  include_directories: public_includes,
  link_with: libraries.get_static_lib(),
  dependencies: library_dependencies)

# For tests of parts that are not exported.
execworld_internal_dep = declare_dependency(
  include_directories: private_includes,
  dependencies: execworld_static_dep)

import('pkgconfig').generate(libraries,
  description: 'Paired file and subprocess interfaces over one path namespace')
