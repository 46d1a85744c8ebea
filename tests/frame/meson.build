frame_tests = executable('test-frames', 'frames.c', dependencies: harness_dep)
foreach kind : ['attached', 'threaded']
  test('frames-' + kind, frame_tests,
    args: ['local', kind],
    suite: kind == 'threaded' ? ['frame', 'threaded'] : ['frame'],
    timeout: 300)
endforeach
if have_remote
  test('frames-remote', frame_tests,
    args: ['remote', 'threaded'],
    env: remote_environment,
    depends: execworld_cli,
    suite: 'frame', timeout: 300)
endif

fuzz_targets += {'frames': files('fuzz_frames.c')}
