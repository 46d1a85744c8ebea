# Each folder adds its libFuzzer targets here, as {name: [sources]}. The inputs that CI replays are in
# fuzz/corpus/<name>/.
fuzz_targets = {}
fuzz_needs = {} # {name: dependency}, where the library is not enough

foreach area : ['conformance', 'core', 'keeper', 'walk', 'search',
                'files', 'patch', 'processes', 'terminals', 'sandbox',
                'delayed', 'remote', 'shell', 'frame', 'lsp', 'cli', 'rpc', 'faults', 'platforms',
                'fuzz']
  subdir(area)
endforeach
