# Each variant is a dictionary of 'name', 'backend' and 'dependency'. The dependency brings main,
# so a suite is only its sources:
#
#   foreach v : typed_variants
#     exe = executable('example-' + v['name'], sources, dependencies: v['dependency'])
#     test('example-' + v['name'], exe, suite: v['backend'])
#   endforeach
untyped_variants = []  # one for each back end
typed_variants = []  # one for each back end and element type; see element.h

support_math = meson.get_compiler('c').find_library('m', required: false)

foreach backend_name, backend : backends
  support_needs = [backend, cmocka, support_math]
  support_library = static_library(
    'support-' + backend_name,
    files('device.c', 'harness.c', 'layout.c', 'number.c', 'reference.c'),
    dependencies: support_needs,
  )
  support = declare_dependency(
    include_directories: '..',
    link_with: support_library,
    dependencies: support_needs,
  )
  untyped_variants += {'name': backend_name, 'backend': backend_name, 'dependency': support}

  foreach letter : ['s', 'd', 'c', 'z']
    typed_variants += {
      'name': backend_name + '-' + letter,
      'backend': backend_name,
      'dependency': declare_dependency(
        compile_args: '-DELEMENT_' + letter.to_upper(),
        dependencies: support,
      ),
    }
  endforeach
endforeach
