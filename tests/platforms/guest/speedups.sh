# The functions that the static file has in place of musl's, some of which differ by processor.
# programs: tests/platforms/test-speedups

check "the static file's own string and memory functions are right" test-speedups
