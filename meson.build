project('execworld', 'c',
  version: '1.1.0',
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

glibc = cc.get_define('__GLIBC__', prefix: '#include <features.h>') != ''
if not glibc
  # Its integer types differ from glibc's in setrlimit, sendmsg and ioctl.
  add_project_arguments('-D_LARGEFILE64_SOURCE', '-Wno-conversion', '-Wno-sign-conversion',
    '-include', meson.current_source_dir() / 'src/machine/linux/musl.h', language: 'c')
  foreach name, header : {'statx': 'sys/stat.h', 'renameat2': 'stdio.h'}
    if not cc.has_header_symbol(header, name, args: '-D_GNU_SOURCE')
      add_project_arguments('-DEWI_LACKS_' + name.to_upper(), language: 'c')
    endif
  endforeach
endif

threads = dependency('threads')
libuv = dependency('libuv', version: '>=1.42', include_type: 'system')
xxhash = dependency('libxxhash', include_type: 'system').partial_dependency(compile_args: true,
  includes: true)
libtsm = dependency('libtsm', required: get_option('libtsm'), include_type: 'system')
jansson = dependency('jansson', required: get_option('jansson'), include_type: 'system')
nghttp2 = dependency('libnghttp2', required: get_option('nghttp2'), include_type: 'system')
pcre2 = dependency('libpcre2-8', required: get_option('pcre2'), include_type: 'system')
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
