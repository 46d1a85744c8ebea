fake_server = executable('fake-server', 'fake_server.c',
  '../../src/util/buffer.c', '../../src/util/json_text.c', '../../src/util/utf8.c',
  include_directories: private_includes,
  link_args: '-s',
  override_options: ['b_sanitize=none', 'b_coverage=false'])
fake_server_path = '-DFAKE_SERVER="@0@"'.format(fake_server.full_path())

lsp_tests = executable('lsp', 'clangd.c', 'diagnostics.c', 'documents.c', 'edits.c', 'lifecycle.c',
  'main.c', 'messages.c', 'support.c', 'watched.c',
  c_args: fake_server_path,
  dependencies: harness_dep)
lsp_worlds = {'local': 'threaded', 'delayed': 'attached'}
if have_remote
  lsp_worlds += {'remote': 'attached'}
endif
foreach world, kind : lsp_worlds
  test('lsp-' + world, lsp_tests, args: [world, kind], depends: [fake_server, execworld_cli],
    env: {'EWT_EXECWORLD': execworld_cli.full_path()},
    suite: kind == 'threaded' ? ['lsp', 'threaded'] : ['lsp'], timeout: 300)
endforeach

test('lsp-npm',
  executable('npm-servers', 'npm_servers.c', 'support.c',
    c_args: [fake_server_path, '-DEXECWORLD="@0@"'.format(execworld_cli.full_path()),
             '-DSERVERS="@0@/build-language-servers/node_modules/.bin/"'.format(
               meson.project_source_root())],
    dependencies: harness_dep),
  args: ['local', 'attached'], depends: execworld_cli, suite: 'lsp', timeout: 600)

test('lsp-parsing', executable('parsing', 'parsing.c', dependencies: harness_internal_dep),
  suite: 'lsp', timeout: 300)

if get_option('examples')
  test('example-lsp_launcher', find_program('example.sh'), args: lsp_launcher, suite: 'lsp',
    timeout: 300)
endif

fuzz_targets += {'lsp_framing': files('fuzz_framing.c'), 'lsp_edit': files('fuzz_edit.c')}
