# The models know neither the element type nor the back end, so they are compiled once. They are
# optimised in every build, because their long double loops take most of the time.
property_models = static_library(
  'property-models',
  files(
    'bands.c',
    'entrywise.c',
    'far.c',
    'numbers.c',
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

# OpenBLAS's idle threads spin, which takes a core from the other tests.
one_thread = {'OPENBLAS_NUM_THREADS': '1'}
far = one_thread + {'TGBLAS_SIZES': 'far', 'TGBLAS_CASES': '60'}

foreach v : typed_variants
  if v['backend'] == 'host'
    exe = executable('property-' + v['name'], 'calls.c',
      link_with: [property_models, property_outside['host']],
      dependencies: [compiled_once['host'], v['dependency']],
    )
    test('property-' + v['name'], exe, env: one_thread, suite: 'host', timeout: 300)
    test('far-' + v['name'], exe, env: far, suite: 'host', timeout: 300)
  endif
endforeach

# An eager build has every routing threshold at its least, so the kernels run at all sizes. It is
# the one to run under compute-sanitizer.
foreach v : kernel_variants
  foreach letter : ['s', 'd', 'c', 'z']
    foreach routing : ['', 'eager-']
      name = 'property-@0@@1@-@2@'.format(routing, v['name'], letter)
      exe = executable(name, 'calls.c',
        c_args: '-DELEMENT_' + letter.to_upper(),
        link_with: [property_models, property_outside[v['name'] == 'cpu' ? 'host' : 'cuda']],
        dependencies: [compiled_once[routing + v['name']], v['dependency']],
      )
      is_long = v['name'] == 'cpu' and (routing == '' or letter in ['d', 'c'])
      suites = [v['backend']] + (is_long ? ['long'] : [])
      test(name, exe, env: one_thread, suite: suites, depends: v['depends'], timeout: 300)
      # On a GPU it takes up to 32 GiB.
      if routing == ''
        test('far-@0@-@1@'.format(v['name'], letter), exe,
          env: far,
          suite: suites,
          depends: v['depends'],
          is_parallel: v['name'] == 'cpu',
          priority: v['name'] == 'cpu' ? 0 : last,
          timeout: 300,
        )
      endif
    endforeach
  endforeach
endforeach
