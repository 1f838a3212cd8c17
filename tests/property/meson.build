# The models know neither the element type nor the back end, so they are compiled once. They are
# optimised in every build, because their long double loops take most of the time.
property_models = static_library(
  'property-models',
  files(
    'entrywise.c',
    'operand.c',
    'products.c',
    'random_recipe.c',
    'recipe.c',
    'reductions.c',
    'run_call.c',
    'sizes.c',
    'solvers.c',
    'table.c',
    'trial.c',
  ),
  include_directories: '..',
  override_options: ['optimization=2'],
)

property_outside = {}
foreach v : untyped_variants
  property_outside += {
    v['backend']: static_library('property-' + v['name'], 'outside.c', dependencies: v['dependency']),
  }
endforeach

# An eager build has every routing threshold at its least, so the kernels run at all sizes. It is
# the one to run under compute-sanitizer.
foreach v : typed_variants
  builds = {'property-' + v['name']: []}
  if v['backend'] == 'cuda'
    builds += {'property-eager-' + v['name']: ['-DTGBLAS_ROUTE_EAGERLY']}
  endif
  foreach name, defines : builds
    exe = executable(
      name,
      'calls.c',
      c_args: defines,
      link_with: [property_models, property_outside[v['backend']]],
      dependencies: v['dependency'],
    )
    test(name, exe, suite: v['backend'], timeout: 300)
  endforeach
endforeach
