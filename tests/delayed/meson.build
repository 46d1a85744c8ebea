delayed_tests = executable('delayed', 'faults.c', 'main.c', 'manual.c', 'order.c', 'support.c',
  'timed.c', dependencies: harness_internal_dep)
test('delayed-attached', delayed_tests, args: 'attached', timeout: 300)
test('delayed-threaded', delayed_tests, args: 'threaded', suite: 'threaded', timeout: 300)
