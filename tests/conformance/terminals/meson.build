conformance_groups += {
  'terminals_lifetime': files('lifetime.c'),
  'terminals_input': files('input.c'),
  'terminals_waiting': files('waiting.c'),
}
conformance_children += {'waiter': files('children/waiter.c')}

# Also for tests/terminals.
terminal_helpers = files('helpers.c')
terminal_helpers_includes = include_directories('.')
conformance_sources += terminal_helpers
