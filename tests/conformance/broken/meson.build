broken_provider = executable('broken-provider', 'defects.c', logging_provider_source,
  link_args: ['-Wl,--wrap=ew_world_forward,--wrap=ew_handle_forward,--wrap=ew_op_set_outcome',
              '-Wl,--wrap=ew_op_publish_world'],
  dependencies: conformance_dep)
foreach defect, catcher : {
  'late-write': 'no_byte_of_a_cancelled_write_goes_in_late',
  'leak': 'a_world_leaves_no_memory_behind',
  'false-quiescence': 'quiescence_is_reported_only_once_the_range_is_empty',
}
  test('conformance-catches-' + defect, find_program('expect-failure'),
    args: [broken_provider, defect, catcher], suite: 'conformance', timeout: 300)
endforeach
test('conformance-spares-a-bare-provider', find_program('expect-skips'), args: broken_provider,
  suite: 'conformance', timeout: 300)
