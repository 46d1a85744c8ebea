project('execworld', 'c',
  version: '1.0.0',
  license: 'MIT',
  meson_version: '>=0.61',
  default_options: ['c_std=c11', 'warning_level=3', 'buildtype=debugoptimized'])

cc = meson.get_compiler('c')
if host_machine.system() != 'linux' or cc.sizeof('void *') != 8
  error('libexecworld needs 64-bit Linux')
endif

strict_warnings = cc.get_supported_arguments(
  '-Wconversion', '-Wsign-conversion', '-Wshadow', '-Wstrict-prototypes', '-Wmissing-prototypes',
  '-Wold-style-definition', '-Wcast-qual', '-Wwrite-strings', '-Wpointer-arith', '-Wundef', '-Wvla',
  '-Wformat=2', '-Wdouble-promotion')
add_project_arguments('-D_GNU_SOURCE', strict_warnings, language: 'c')

threads = dependency('threads')
libuv = dependency('libuv', version: '>=1.44', include_type: 'system')
xxhash = dependency('libxxhash', include_type: 'system').partial_dependency(compile_args: true,
  includes: true)
libtsm = dependency('libtsm', required: get_option('libtsm'), include_type: 'system')
jansson = dependency('jansson', required: get_option('jansson'), include_type: 'system')
nghttp2 = dependency('libnghttp2', required: get_option('nghttp2'), include_type: 'system')
cmocka = dependency('cmocka', required: get_option('tests'), include_type: 'system')
have_remote = nghttp2.found() and jansson.found()

public_includes = include_directories('include')
private_includes = include_directories('include', 'src')

subdir('include/execworld')
subdir('src')
subdir('cli')
if not meson.is_subproject()
  if get_option('examples')
    subdir('examples')
  endif
  if cmocka.found()
    subdir('tests')
  endif
  if get_option('bench')
    subdir('bench')
  endif
endif
