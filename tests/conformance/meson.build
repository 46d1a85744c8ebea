# Each area adds to these: {'AREA_name': sources} for a file with that EWT_GROUP, further sources
# that groups share, and {'name': sources} for a program that ewt_child puts into the world.
conformance_groups = {}
conformance_sources = []
conformance_children = {}
foreach part : ['world', 'files', 'processes', 'terminals', 'policy', 'ports']
  subdir(part)
endforeach

# A sanitizer's runtime would add threads, descriptors and memory to what the tests observe.
child_programs = []
foreach name, sources : conformance_children
  child_programs += executable('child-' + name, sources,
    dependencies: threads,
    link_args: '-s',
    override_options: ['b_sanitize=none', 'b_coverage=false'])
endforeach
embedded_children = custom_target('children.c',
  output: 'children.c',
  command: [find_program('harness/embed-children'), child_programs],
  capture: true)

harness_includes = include_directories('harness', 'include')
harness_needs = [cmocka, libuv, threads]
harness = static_library('harness',
  'harness/factories.c', 'harness/files.c', 'harness/fixture.c', 'harness/owned.c',
  'harness/processes.c', 'harness/remote.c', 'harness/run.c', 'harness/usage_linux.c', 'harness/wait.c',
  embedded_children,
  include_directories: [public_includes, harness_includes],
  dependencies: harness_needs)

# For test programs in other folders: with the library as a host links it, or with its insides.
harness_only_dep = declare_dependency(include_directories: harness_includes, link_with: harness,
  dependencies: harness_needs)
harness_dep = declare_dependency(dependencies: [harness_only_dep, execworld_dep])
harness_internal_dep = declare_dependency(dependencies: [harness_only_dep, execworld_internal_dep])

conformance_areas = []
group_declarations = ''
group_addresses = ''
foreach name, sources : conformance_groups
  conformance_sources += sources
  group_declarations += 'extern const ewt_group ewt_group_@0@;\n'.format(name)
  group_addresses += '&ewt_group_@0@, '.format(name)
  if name.split('_')[0] not in conformance_areas
    conformance_areas += name.split('_')[0]
  endif
endforeach

conformance_library = static_library('execworld-conformance', conformance_sources,
  configure_file(input: 'suite.c.in', output: 'suite.c',
    configuration: {'DECLARATIONS': group_declarations, 'GROUPS': group_addresses}),
  objects: harness.extract_all_objects(recursive: false),
  include_directories: [public_includes, harness_includes],
  dependencies: harness_needs,
  install: true)
install_headers('include/execworld/conformance.h', subdir: 'execworld')
import('pkgconfig').generate(
  name: 'execworld-conformance',
  description: 'The conformance suite for libexecworld providers',
  libraries: ['-L${libdir}', '-lexecworld-conformance', '-pthread'],
  requires: ['execworld', 'cmocka', 'libuv'])

conformance_dep = declare_dependency(include_directories: harness_includes,
  link_with: conformance_library,
  dependencies: [harness_needs, execworld_dep])

conformance = executable('conformance', 'main.c', dependencies: conformance_dep)
foreach world : ['local', 'delayed', 'delayed-twice']
  foreach kind : ['attached', 'threaded']
    foreach part : conformance_areas
      test('-'.join(['conformance', part, world, kind]), conformance,
        args: [world, kind, part],
        suite: kind == 'threaded' ? ['conformance', 'threaded'] : ['conformance'],
        timeout: 300)
    endforeach
  endforeach
endforeach

# This example is built here because it needs the suite.
logging_provider_source = files('../../examples/logging_provider.c')
logging_provider = executable('logging-provider', logging_provider_source,
  dependencies: conformance_dep)
foreach part : conformance_areas
  test('conformance-@0@-logging'.format(part), logging_provider, args: ['attached', part],
    suite: 'conformance', timeout: 300)
endforeach
subdir('broken')
