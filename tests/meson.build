# Every test program, in one table. support/meson.build defines the configurations that the rows name.
has_cxx = add_languages('cpp', native: false, required: false)
tests_root = include_directories('.')
subdir('support')

back_ends = ['host', 'cuda']
with_kernels = ['emulator', 'cuda']
everywhere = ['host', 'emulator', 'cuda']
all_types = ['s', 'd', 'c', 'z']

# OpenBLAS's idle threads spin, which takes a core from the other tests.
one_thread = {'OPENBLAS_NUM_THREADS': '1'}

# Reference code that knows no back end is compiled once. It is optimised in every build, because its
# long double loops take most of a test's time.
reference_sources = {
  'ops/common/random_calls': [
    'bands.c', 'entrywise.c', 'far.c', 'numbers.c', 'operand.c', 'products.c', 'random_recipe.c',
    'recipe.c', 'reductions.c', 'run_call.c', 'sizes.c', 'solvers.c', 'table.c', 'trial.c',
  ],
  'ops/common/linear_systems': ['matrices.c', 'ratios.c'],
  'ops/formula': [
    'ambiguous.c', 'elements.c', 'evaluate.c', 'formula.c', 'generate.c', 'operations.c', 'text.c',
  ],
}
sources = []
foreach folder, names : reference_sources
  foreach name : names
    sources += folder / name
  endforeach
endforeach
references = static_library('references', sources,
  include_directories: [tests_root, headers],
  override_options: ['optimization=2'],
)

# A locale with a decimal comma. Where localedef cannot make it, the test that needs it is skipped.
comma = custom_target('comma',
  input: 'ops/formula/comma.locale',
  output: 'comma',
  command: ['sh', '-c', 'mkdir -p "$1"; localedef -c -i "$0" "$1" 2>/dev/null; :', '@INPUT@', '@OUTPUT@'],
)

array_items = {
  'float': 'float', 'double': 'double', 'cfloat': 'float _Complex', 'cdouble': 'double _Complex',
  'int': 'int', 'int64': 'int64_t', 'uint16': 'uint16_t',
}
typed_arrays = {}
plugins = {}
foreach backend, tgblas : backends
  config = configurations[backend]
  libraries = []
  foreach suffix, item : array_items
    libraries += static_library(f'arrays-@backend@-@suffix@', 'context/arrays.c',
      c_args: [f'-DITEM=@item@', f'-DSUFFIX=@suffix@'],
      dependencies: [config['flags'], config['library'], cmocka],
    )
  endforeach
  typed_arrays += {backend: {'link_whole': libraries}}
  plugin = shared_module('plugin-' + backend, 'context/plugin.c', dependencies: tgblas)
  plugins += {backend: {'args': ['-DPLUGIN="@0@"'.format(plugin.full_path())], 'depends': plugin}}
endforeach

solver_runs = {}
foreach solver : ['lu', 'cholesky', 'solve', 'inverse', 'lstsq', 'triangle']
  foreach letter : all_types
    solver_runs += {f'-@solver@-@letter@': {'env': {'TGBLAS_SOLVER': solver, 'TGBLAS_TYPE': letter}}}
  endforeach
endforeach
far = {'env': {'TGBLAS_SIZES': 'far', 'TGBLAS_CASES': '60'}}

# Folder -> program name -> row. A row makes the test NAME-CONFIGURATION[-TYPE]. Its keys:
#
#   sources      files in the folder
#   on           its configurations; by default, back_ends
#   types        compile it once for each of these element types; see support/element.h
#   header_only  the program compiles the library itself, because it changes it by macros or tests that
#   own_main     it is header-only and does not use support/ or cmocka
#   args         compiler arguments; link_args, link_whole and dependencies are Meson's
#   runs         name suffix -> 'args' and 'env', to run the program more than once or with settings
#   env, depends, suites  for each of its tests
#   alone        no other test may run meanwhile
#   but          configuration -> keys that differ there; 'more' adds sources
programs = {
  'context': {
    'memory': {
      'sources': ['array_arguments.c', 'growth.c', 'memory_limit.c', 'ownership.c'],
      'but': typed_arrays,
    },
    'context': {
      'sources': ['borrowing.c', 'create.c', 'elsewhere.c', 'failures.c'],
      'header_only': true,
      'but': {'cuda': {'more': ['cuda_devices.c', 'cuda_streams.c'], 'alone': true}},
    },
    'graphs': {'sources': ['graphs.c', 'histories.c', 'recording.c', 'replays.c']},
    'logging': {'sources': ['logging.c']},
    'threads': {'sources': ['threads.c'], 'suites': ['threads'], 'env': {}},
    'unloading': {
      'sources': ['unloading.c'],
      'header_only': true,
      'dependencies': cc.find_library('dl', required: false),
      'but': plugins,
    },
    'destroy-at-exit': {
      'sources': ['at_exit.c'],
      'own_main': true,
      'runs': {'-registered-before-create': {'args': 'before'}, '-registered-after-create': {'args': 'after'}},
    },
    'throwing': {'sources': ['throwing.cpp'], 'own_main': true, 'on': has_cxx ? back_ends : []},
    'wide-openblas': {'sources': ['wide_openblas.c'], 'own_main': true, 'on': ['host']},
    'create-without-a-gpu-says-why': {
      'sources': ['no_gpu.c'],
      'own_main': true,
      'on': ['cuda'],
      'needs_gpu': false,
      'env': {'CUDA_VISIBLE_DEVICES': '-1'},
    },
    'user-streams': {'sources': ['cuda_user_streams.c'], 'on': ['cuda']},
    'stream-changes': {'sources': ['cuda_stream_changes.c'], 'on': ['cuda']},
    'device-memory': {'sources': ['cuda_memory.c'], 'on': ['cuda'], 'alone': true},
    'odd-driver': {'sources': ['cuda_odd_driver.c'], 'on': ['cuda'], 'header_only': true},
    'per-thread': {'sources': ['cuda_per_thread.c'], 'on': ['cuda'], 'header_only': true},
    'other-gpu': {
      'sources': ['histories.c', '../ops/common/special_values.c'],
      'on': ['cuda'],
      'header_only': true,
      'args': ['-DELEMENT_S', '-include' + meson.current_source_dir() / 'context/other_gpu.h'],
    },
  },
  'pointer': {
    'pointer': {
      'sources': [
        'arguments.c', 'batched.c', 'corners.c', 'evaluation.c', 'extensions.c', 'lapack.c',
        'level1.c', 'level2.c', 'level3.c', 'scalars.c', 'variant.c', 'worked.c',
      ],
      'types': all_types,
      'but': {'cuda': {'more': ['direct.c']}},
    },
    'pointer-handles': {'sources': ['handles.c', 'sizes.c']},
    'xt': {'sources': ['xt.c']},
  },
  'view': {
    'view': {'sources': ['makers.c', 'modes.c', 'overlap.c', 'pointers.c', 'refusals.c', 'workspace.c']},
  },
  'faults': {
    'faults': {'sources': ['failures.c', 'model.c'], 'header_only': true},
    'device-limits': {'sources': ['cuda_limits.c'], 'on': ['cuda'], 'alone': true},
  },
  'compile': {
    'fast-math': {
      'sources': ['fast_math.c'],
      'own_main': true,
      'args': ['-O2', '-ffast-math'],
      'link_args': ['-O2', '-ffast-math'],
      'options': ['b_sanitize=none'],
    },
    'finite-math-cxx': {
      'sources': ['fast_math.cpp'],
      'on': has_cxx ? back_ends : [],
      'own_main': true,
      'args': ['-O0', '-ffinite-math-only'],
      'link_args': ['-ffinite-math-only'],
      'options': ['b_sanitize=none'],
    },
  },
  'ops/common': {
    'worked': {'sources': ['bands.c', 'large_batches.c', 'worked.c']},
    'extents': {'sources': ['empty.c', 'long_sums.c']},
    'large': {'sources': ['matrices.c', 'vectors.c'], 'on': ['optimised-host', 'optimised-cuda']},
    'huge': {'sources': ['cuda_huge.c'], 'on': ['cuda'], 'alone': true},
    'special-values': {'sources': ['special_values.c'], 'on': everywhere, 'types': all_types},
    'traps': {'sources': ['traps.c'], 'on': ['host'], 'types': all_types, 'env': one_thread},
    'dispatch': {
      'sources': ['operands.c', 'memory_limit.c', 'dispatch.c', 'linear_systems/kernels.c'],
      'on': with_kernels,
      'but': {'emulator': {'more': ['launch_counts.c']}},
    },
    'fallbacks': {
      'sources': ['fallbacks.c'],
      'on': with_kernels,
      'but': {'emulator': {'link_args': '-Wl,--wrap=tgblas_launch'}},
    },
  },
  'ops/common/random_calls': {
    'property': {
      'sources': ['calls.c'],
      'on': everywhere + ['eager-emulator', 'eager-cuda'],
      'types': all_types,
      'env': one_thread,
      'runs': {'': {}, '-far': far},
      'but': {
        'emulator': {'long': all_types},
        'eager-emulator': {'long': ['d', 'c'], 'runs': {'': {}}},
        'eager-cuda': {'runs': {'': {}}},
        'cuda': {'runs': {'': {}, '-far': far + {'alone': true}}},
      },
    },
  },
  'ops/common/linear_systems': {
    'solvers': {
      'sources': ['accuracy.c'],
      'on': everywhere + ['eager-emulator', 'mock-cusolver'],
      'env': one_thread,
      'but': {
        'cuda': {'more': ['without_cusolver.c'], 'runs': solver_runs},
        'eager-emulator': {'runs': {'': {'args': 'without_*'}}},
        'mock-cusolver': {'more': ['thresholds.c'], 'runs': {'': {'args': 'the_library*'}}},
      },
    },
    'solver-thresholds': {'sources': ['thresholds.c'], 'on': everywhere, 'env': one_thread},
    'solver-info': {'sources': ['info.c'], 'on': everywhere, 'env': one_thread},
    # OpenBLAS needs a large stack only where it has threads.
    'solver-threads': {'sources': ['host.c'], 'on': ['host'], 'env': {'OPENBLAS_NUM_THREADS': '2'}},
    'solvers-without-nvrtc': {
      'sources': ['no_compiler.c'],
      'on': ['emulator'],
      'link_args': '-Wl,--wrap=tgblas_launch',
      'env': one_thread,
    },
  },
  'ops/elementwise': {
    'elementwise': {'sources': ['conversions.c', '../common/half_vectors.c', '../gemm/problem.c'], 'on': everywhere},
  },
  'ops/gemm': {
    'gemm': {
      'sources': ['half.c', 'half_batches.c', 'precision.c', 'problem.c'],
      'on': everywhere,
      'but': {'cuda': {'more': ['cuda_split_large.c']}},
    },
    'gemm-split': {'sources': ['split_small.c', 'problem.c'], 'on': ['eager-emulator', 'eager-cuda']},
    'gemm-split-gpus': {'sources': ['split_gpus.c'], 'on': ['cuda'], 'own_main': true, 'needs_gpu': false},
  },
  'ops/symmetric': {'symmetric': {'sources': ['updates.c'], 'on': everywhere, 'types': ['s', 'z']}},
  'ops/linear': {'linear': {'sources': ['linear.c', '../gemm/problem.c'], 'on': everywhere}},
  'ops/print': {'print': {'sources': ['print.c']}},
  'ops/transfer': {
    'transfer': {
      'sources': ['pinned.c', 'staging.c'],
      'link_args': ['-Wl,--wrap=pthread_create', '-Wl,--wrap=cudaHostAlloc'],
    },
  },
  'ops/formula': {
    'formula-random': {
      'sources': ['random.c', 'arguments.c', 'check.c'],
      'on': everywhere,
      'but': {'cuda': {'runs': {
        '-1': {}, '-2': {'env': {'TGBLAS_SEED': '1001'}}, '-3': {'env': {'TGBLAS_SEED': '2001'}},
      }}},
    },
    'formula-accuracy': {'sources': ['powers.c', 'precision.c'], 'on': everywhere},
    'formula-geometries': {
      'sources': ['geometries.c', 'long_sum.c', 'passes.c', 'arguments.c', 'check.c'],
      'on': everywhere,
      'runs': {'-softmax': {'args': 'softmax_*'}, '-sums': {'args': 'sums_*'}, '-updates': {'args': 'update_*'}},
    },
    'formula-language': {'sources': ['language.c'], 'env': {'LOCPATH': meson.current_build_dir()}, 'depends': comma},
    'formula-shapes': {'sources': ['shapes.c', 'types.c']},
    'formula-limits': {'sources': ['ambiguity.c', 'refusals.c', 'stack.c']},
    'formula-lifetime': {'sources': ['lifetime.c'], 'header_only': true},
    'formula-fuzz': {
      'sources': ['fuzz/mutate.c', 'fuzz/target.c', 'arguments.c'],
      'on': ['host'],
      'args': ['-DFOLDER="@0@"'.format(meson.current_source_dir() / 'ops/formula/fuzz')],
    },
    'formula-traps': {'sources': ['traps.c'], 'on': ['host']},
  },
}

foreach folder, rows : programs
  foreach program, common : rows
    foreach config_name : common.get('on', back_ends)
      if config_name not in configurations
        continue
      endif
      config = configurations[config_name]
      row = common + common.get('but', {}).get(config_name, {})

      sources = []
      foreach name : row['sources'] + row.get('more', [])
        sources += folder / name
      endforeach
      own_main = row.get('own_main', false)
      dependencies = [config['flags'], row.get('dependencies', [])]
      dependencies += own_main ? [] : config['support']
      dependencies += own_main or row.get('header_only', false) ? [] : config['library']

      foreach type : row.get('types', [''])
        suffix = type == '' ? config_name : f'@config_name@-@type@'
        args = row.get('args', []) + (type == '' ? [] : ['-DELEMENT_' + type.to_upper()])
        exe = executable(f'@program@-@suffix@', sources,
          c_args: args,
          cpp_args: args,
          link_args: row.get('link_args', []),
          link_with: own_main ? [] : references,
          link_whole: row.get('link_whole', []),
          dependencies: dependencies,
          override_options: row.get('options', []),
        )
        # A program with its own main relies on if-gpu to skip it where there is no GPU.
        wrapped = own_main and config['backend'] == 'cuda' and row.get('needs_gpu', true)
        foreach run_name, run : row.get('runs', {'': {}})
          alone = run.get('alone', row.get('alone', false))
          test(f'@program@@run_name@-@suffix@', wrapped ? if_gpu : exe,
            args: [wrapped ? exe : [], run.get('args', [])],
            env: row.get('env', {}) + run.get('env', {}),
            depends: [config['depends'], row.get('depends', [])],
            suite: [config['suite'], row.get('suites', []), type in row.get('long', []) ? 'long' : []],
            is_parallel: not alone,
            priority: alone ? -1 : 0,
            timeout: 300,
          )
        endforeach
      endforeach
    endforeach
  endforeach
endforeach

if 'cuda' in backends
  test('families-has-every-cublas-routine', find_program('pointer/entry_points.py'),
    args: [cc.cmd_array(), cuda_headers],
    suite: 'cuda',
  )
endif

subdir('compile')
subdir('docs')
subdir('install')
subdir('mp')
subdir('netlib')
