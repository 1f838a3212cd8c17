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

foreach v : typed_variants
  exe = executable(
    'property-' + v['name'],
    'calls.c',
    link_with: [property_models, property_outside[v['backend']]],
    dependencies: v['dependency'],
  )
  test('property-' + v['name'], exe, suite: v['backend'], timeout: 300)
endforeach
