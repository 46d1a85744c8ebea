# For any test program: with this environment, `remote` and `delayed-remote` name its world.
remote_environment = {'EWT_EXECWORLD': execworld_cli.full_path()}

if not have_remote
  subdir_done()
endif

remote_tests = executable('test-remote',
  'ceiling.c', 'closure.c', 'coordinates.c', 'gaps.c', 'limits.c', 'loss.c', 'main.c', 'parsing.c',
  'ports.c', 'progress.c', 'publication.c', 'relay.c', 'retention.c', 'rig.c', 'ssh.c', 'sshd.c', 'start.c',
  'untrusted.c', 'bare.c', 'far_systems.c', 'upload.c', 'resume.c', 'resume_limits.c', 'unsteady.c',
  c_args: ['-DSOURCE_DIR="@0@"'.format(meson.current_source_dir()),
           '-DSANITIZED=@0@'.format((get_option('b_sanitize') != 'none').to_int())],
  dependencies: harness_internal_dep)

foreach kind : ['attached', 'threaded']
  foreach group : ['start', 'coordinates', 'ceiling', 'progress', 'closure', 'publication', 'loss',
                   'untrusted', 'limits', 'gaps', 'parsing', 'ports', 'upload',
                   'resuming', 'resume_limits']
    test('-'.join(['remote', group, kind]), remote_tests, args: [kind, group],
      env: remote_environment, depends: execworld_cli,
      suite: kind == 'threaded' ? ['remote', 'threaded'] : ['remote'], timeout: 300)
  endforeach
endforeach

foreach group : ['ssh', 'far_systems']
  test('remote-' + group, remote_tests, args: ['threaded', group],
    env: remote_environment, depends: execworld_cli, suite: 'remote', timeout: 300)
endforeach

test('remote-queue-limit',
  executable('test-queue-limit', 'queue_limit.c', 'relay.c', 'rig.c', 'sshd.c',
    link_args: '-Wl,--wrap=nghttp2_session_mem_recv', dependencies: harness_internal_dep),
  args: 'threaded', env: remote_environment, depends: execworld_cli, suite: 'remote', timeout: 300)

# ASan would otherwise hold on to all freed memory.
test('remote-retention', remote_tests, args: ['attached', 'retention'],
  env: remote_environment + {'ASAN_OPTIONS': 'quarantine_size_mb=1'}, depends: execworld_cli,
  suite: 'remote', timeout: 300)

node = find_program('node', required: false)
if node.found()
  test('remote-wire', node, args: files('wire.test.js'),
    env: remote_environment, depends: execworld_cli, suite: 'remote', timeout: 300)
endif

conformance_ssh = executable('conformance-ssh', 'conformance_ssh.c', 'sshd.c',
  dependencies: conformance_dep)
conformance_dropping = executable('conformance-dropping', 'conformance_dropping.c',
  dependencies: conformance_dep)
dropper = executable('dropper', 'dropper.c', dependencies: dependency('threads'),
  override_options: 'b_sanitize=none')
foreach part : conformance_areas
  test('-'.join(['conformance', part, 'dropping']), conformance_dropping,
    args: [dropper, 'attached', part], env: remote_environment, depends: execworld_cli,
    suite: 'conformance', timeout: 300)
  foreach choice : [['remote', 'attached'], ['remote', 'threaded'], ['delayed-remote', 'attached']]
    test('-'.join(['conformance', part] + choice), conformance, args: choice + part,
      env: remote_environment, depends: execworld_cli,
      suite: 'threaded' in choice ? ['conformance', 'threaded'] : ['conformance'], timeout: 300)
  endforeach
  test('-'.join(['conformance', part, 'ssh']), conformance_ssh,
    args: [execworld_cli.full_path(), 'threaded', part], depends: execworld_cli,
    suite: 'conformance', timeout: 300)
endforeach

fuzz_targets += {
  'wire-client': files('fuzz_client.c', 'fuzz_peer.c'),
  'wire-server': files('fuzz_server.c', 'fuzz_peer.c', 'fuzz_world.c'),
  'resume': files('fuzz_resume.c', 'fuzz_peer.c', 'fuzz_world.c'),
}
