# Every test program, in one table. support/meson.build defines the configurations that its rows name.
has_cxx = add_languages('cpp', native: false, required: false)
tests_root = include_directories('.')
subdir('support')

# Meson starts tests in order of priority. A test that runs alone waits for all earlier ones to end, so
# those go first, when that idles no processor. The slowest of the rest follow.
priority = {'alone': 3, 'slowest': 2, 'slow': 1, 'usual': 0}

back_ends = ['host', 'cuda']
with_kernels = ['emulator', 'cuda']
everywhere = ['host', 'emulator', 'cuda']
eager = ['eager-emulator', 'eager-cuda']
all_types = ['s', 'd', 'c', 'z']

# OpenBLAS's idle threads spin, which takes a core from the other tests.
one_thread = {'OPENBLAS_NUM_THREADS': '1'}

# Reference code that knows no back end is compiled once. It is optimised in every build, because its
# long double loops take most of a test's time.
references = static_library('references',
  'ops/solver/matrices.c',
  'ops/solver/norms.c',
  'ops/solver/ratios.c',
  'ops/decomposition/lapack.c',
  'ops/decomposition/matrices.c',
  'ops/decomposition/memory.c',
  'ops/decomposition/ratios.c',
  'ops/common/random_calls/huge_strides.c',
  'ops/common/random_calls/models.c',
  'ops/common/random_calls/random_values.c',
  'ops/common/random_calls/operand.c',
  'ops/common/random_calls/random_view.c',
  'ops/common/random_calls/view_chain.c',
  'ops/common/random_calls/run_call.c',
  'ops/common/random_calls/sizes.c',
  'ops/common/random_calls/ref_batch.c',
  'ops/common/random_calls/test_case.c',
  'ops/formula/ambiguous.c',
  'ops/formula/elements.c',
  'ops/formula/evaluate.c',
  'ops/formula/formula.c',
  'ops/formula/generate.c',
  'ops/formula/operations.c',
  'ops/formula/text.c',
  include_directories: [tests_root, headers],
  override_options: ['optimization=2'],
)

# Targets that single rows need, as those rows' 'but'.
typed_arrays = {}
plugins = {}
without_cusolver = []
foreach backend, tgblas : backends
  config = configurations[backend]
  libraries = []
  foreach suffix, item : {
    'float': 'float', 'double': 'double', 'cfloat': 'float _Complex', 'cdouble': 'double _Complex',
    'int': 'int', 'int64': 'int64_t', 'uint16': 'uint16_t',
  }
    libraries += static_library(f'arrays-@backend@-@suffix@', 'context/arrays.c',
      c_args: [f'-DITEM=@item@', f'-DSUFFIX=@suffix@'],
      dependencies: [config['flags'], config['library'], cmocka],
    )
  endforeach
  typed_arrays += {backend: {'link_whole': libraries}}

  plugin = shared_module('plugin-' + backend, 'context/plugin.c', dependencies: tgblas)
  plugins += {backend: {'args': ['-DPLUGIN="@0@"'.format(plugin.full_path())], 'depends': plugin}}

  if backend == 'cuda'
    without_cusolver = static_library('without-cusolver', 'ops/solver/without_cusolver.c',
      dependencies: config['flags'],
    )
  endif
endforeach

# A locale with a decimal comma. Where localedef cannot make it, the test that needs it is skipped.
comma = custom_target('comma',
  input: 'ops/formula/comma.locale',
  output: 'comma',
  command: ['sh', '-c', 'mkdir -p "$1"; localedef -c -i "$0" "$1" 2>/dev/null; :', '@INPUT@', '@OUTPUT@'],
)

# The table below maps a folder to its programs. The program NAME is built from NAME.c, and gives the
# tests FOLDER-NAME-CONFIGURATION[-TYPE], which are also in the suite FOLDER. Its settings are:
#
#   on           its configurations; by default, back_ends
#   types        build it once for each of these element types; see support/element.h
#   sources      in place of NAME.c
#   with         further sources
#   header_only  it compiles the library itself, which it changes by macros or needs a second copy of
#   own_main     it is header-only and uses no cmocka; on CUDA it needs a GPU unless needs_gpu is false
#   args         for the compiler; link_args, link_whole, dependencies and options go to Meson too
#   runs         name suffix -> 'args', 'env' and 'suites', to run it more than once or with arguments
#   env, depends, suites  of each of its tests
#   priority     a key of `priority`
#   long         the types whose tests are also in the suite `long`
#   but          configuration -> the settings that differ there
#
# These are the settings of the programs that most operations have.
plain = {}
emulated = {'on': everywhere}
on_gpu = {'on': ['cuda']}
alone_on_gpu = on_gpu + {'priority': 'alone'}  # it measures free memory, or takes much of it
dispatch = {'on': with_kernels}
large = {'on': ['optimised-host', 'optimised-cuda']}
typed = {'on': everywhere, 'types': all_types}
special_values = typed + {'on': everywhere + ['other-gpu'], 'but': {'other-gpu': {'types': ['s']}}}
random = typed + {
  'env': one_thread,
  'priority': 'slow',
  'but': {'emulator': {'long': all_types}, 'eager-emulator': {'long': ['d', 'c']}},
}
random_eager = random + {'on': everywhere + eager}

# On a GPU most of the time goes to compiling kernels, so each type gets a process.
each_type = {}
foreach type : all_types
  each_type += {'-' + type: {'env': {'TGBLAS_TYPE': type}}}
endforeach
systems = {
  'with': ['../solver/accuracy.c'],
  'on': everywhere + ['eager-emulator'],
  'env': one_thread,
  'priority': 'slowest',
  'but': {
    'cuda': {'link_whole': without_cusolver, 'runs': each_type},
    'eager-emulator': {'runs': {'': {'args': 'without_*'}}},
  },
}

# The decompositions are compared with LAPACK's on every back end.
lapack = dependency('openblas', required: false)
if not lapack.found()
  test('decomposition-accuracy-needs-openblas', find_program('sh'), args: ['-c', 'exit 77'], suite: 'cuda')
endif
# In the emulator, all types but one are in the suite `long`.
emulated_types = {}
eager_types = {}
foreach name, run : each_type
  emulated_types += {name: run + {'suites': name == '-s' ? [] : 'long'}}
  eager_types += {name: run + {'suites': name == '-z' ? [] : 'long', 'args': 'shaped_*'}}
endforeach
decomposes = {
  'with': ['../decomposition/accuracy.c', '../decomposition/driver.c'],
  'on': lapack.found() ? everywhere + ['eager-emulator'] : [],
  'dependencies': lapack.partial_dependency(link_args: true, links: true),
  'env': one_thread,
  'priority': 'slowest',
  'but': {
    'cuda': {'runs': each_type},
    'emulator': {'runs': emulated_types},
    'eager-emulator': {'runs': eager_types},
  },
}
rectangular = decomposes + {
  'sources': ['accuracy.c'],
  'with': ['../decomposition/rectangular.c', '../decomposition/driver.c'],
}
all_long = decomposes['but'] + {'emulator': {'runs': each_type, 'suites': 'long'}}
# Fifty cases reach each class of sizes once.
random_decomposes = random + {'env': one_thread + {'TGBLAS_CASES': '50'}}

half_products = emulated + {'with': ['../gemm/problem.c']}
wraps_launch = {'link_args': '-Wl,--wrap=tgblas_launch'}
checks_formulas = {'on': everywhere + eager, 'with': ['arguments.c', 'check.c'], 'priority': 'slow'}
relaxed_math = {'own_main': true, 'options': ['b_sanitize=none']}

programs = {
  'ops/elementwise': {
    'worked': plain, 'random': random_eager, 'dispatch': dispatch, 'large': large,
    'special_values': special_values, 'half': emulated, 'conversions': emulated,
    'tiles': typed + {'on': ['host']}, 'fp8': {'on': everywhere + ['other-gpu']},
    'fp8_against_cuda': {
      'sources': ['fp8_against_cuda.cpp'], 'on': has_cxx ? ['cuda'] : [], 'own_main': true, 'needs_gpu': false,
    },
  },
  'ops/reduce': {
    'worked': plain, 'random': random_eager, 'dispatch': dispatch, 'large': large,
    'special_values': special_values, 'half': half_products, 'long_sums': plain,
    'float_sums': {'on': everywhere + eager},
  },
  'ops/gemm': {
    'worked': plain, 'random': random_eager, 'dispatch': dispatch, 'large': large,
    'half': half_products + {'sources': ['half.c', 'half_batches.c']}, 'precision': half_products,
    'long_sums': plain, 'huge': alone_on_gpu, 'half_blocks': half_products + {'on': ['host']},
    'medium': {'on': eager + ['other-gpu'], 'types': all_types, 'but': {'other-gpu': {'types': ['z']}}},
    'fp8': half_products, 'int8': emulated,
    'split_small': half_products + {'on': eager}, 'split_large': half_products + on_gpu,
    'split_gpus': on_gpu + {'own_main': true, 'needs_gpu': false},
  },
  'ops/symmetric': {
    'worked': plain, 'random': random_eager, 'dispatch': dispatch + {'with': ['memory_limit.c']},
    'large': large, 'special_values': special_values, 'updates': typed + {'types': ['s', 'z']},
  },
  'ops/triangular': {
    'worked': plain, 'random': random_eager, 'dispatch': dispatch + {'with': ['batch_scalars.c']},
    'large': large, 'special_values': special_values, 'systems': systems, 'fixup': emulated,
    'many_rhs': on_gpu, 'large_trsv': typed + {'on': with_kernels},
  },
  'ops/linear': {'layers': half_products, 'huge_strides': alone_on_gpu},
  'ops/lu': {
    'worked': plain, 'random': random, 'dispatch': dispatch, 'special_values': special_values,
    'systems': systems, 'singularity': emulated,
  },
  'ops/det': {'worked': emulated, 'random': random, 'dispatch': dispatch, 'special_values': typed},
  'ops/cholesky': {
    'worked': emulated, 'random': random, 'dispatch': dispatch, 'systems': systems,
    'definiteness': emulated,
  },
  'ops/qr': {
    'worked': plain, 'random': random, 'dispatch': dispatch, 'rank': emulated,
    'large': {'on': ['eager-emulator', 'cuda'], 'types': all_types},
    'systems': systems + {
      'on': everywhere + eager,
      'but': systems['but'] + {
        'eager-emulator': {'runs': {'': {'args': 'eagerly_*'}}},
        'eager-cuda': {'link_whole': without_cusolver, 'runs': {'': {'args': 'eagerly_*'}}},
      },
    },
    'accuracy': decomposes, 'rectangular': rectangular,
    'cusolver': decomposes + {'with': ['../decomposition/driver.c'], 'on': lapack.found() ? eager : [], 'but': {}},
  },
  'ops/eigh': {
    'worked': emulated, 'random': random_decomposes, 'dispatch': dispatch, 'accuracy': decomposes,
    'huge': alone_on_gpu,
  },
  'ops/svd': {
    'worked': emulated, 'random': random_decomposes, 'dispatch': dispatch, 'accuracy': decomposes,
    'rectangular': rectangular,
    'pinv': decomposes, 'pinv_rectangular': rectangular + {'sources': ['pinv.c'], 'but': all_long},
  },
  'ops/decomposition': {'without_cusolver': dispatch + {'header_only': true}},
  'ops/topk': {
    'worked': emulated, 'random': random_eager + {'types': ['s', 'd']}, 'dispatch': dispatch,
    'shapes': emulated,
  },
  'ops/index_add': {'worked': emulated, 'random': random_eager, 'dispatch': dispatch, 'shapes': emulated},
  'ops/transfer': {
    'worked': emulated, 'random': random_eager, 'pinned': plain, 'host_memory': on_gpu,
    'staging': {'link_args': ['-Wl,--wrap=pthread_create', '-Wl,--wrap=cudaHostAlloc']},
  },
  'ops/print': {'worked': plain},
  # Every formula compiles a kernel, so no test has more than about a hundred on a GPU.
  'ops/formula': {
    'random': checks_formulas + {'but': {'cuda': {'runs': {
      '-1': {}, '-2': {'env': {'TGBLAS_SEED': '1001'}}, '-3': {'env': {'TGBLAS_SEED': '2001'}},
    }}}},
    'geometries': checks_formulas + {
      'sources': ['geometries.c', 'long_sum.c', 'passes.c'],
      'runs': {'-softmax': {'args': 'softmax_*'}, '-sums': {'args': 'sums_*'}, '-updates': {'args': 'update_*'}},
    },
    'accuracy': emulated + {'sources': ['powers.c', 'precision.c']},
    'distributions': {'on': everywhere + eager}, 'running_sums': emulated, 'functions': emulated,
    'language': {'env': {'LOCPATH': meson.current_build_dir()}, 'depends': comma},
    'shapes': {'with': ['types.c']},
    'limits': {'sources': ['ambiguity.c', 'refusals.c', 'stack.c']},
    'lifetime': {'header_only': true},
    'traps': {'on': ['host']},
    'fuzz': {
      'sources': ['fuzz/mutate.c', 'fuzz/target.c', 'arguments.c'],
      'on': ['host'],
      'args': ['-DFOLDER="@0@"'.format(meson.current_source_dir() / 'ops/formula/fuzz')],
    },
  },
  'ops/common': {
    'empty': plain, 'workspace': plain, 'special_values': special_values,
    'traps': typed + {'on': ['host'], 'env': one_thread}, 'huge_vectors': alone_on_gpu, 'operands': dispatch,
    'fallbacks': dispatch + {'but': {'emulator': wraps_launch}},
  },
  'ops/solver': {
    'info': emulated, 'kernels': dispatch, 'no_compiler': wraps_launch + {'on': ['emulator']},
    # OpenBLAS needs a large stack only where it has threads.
    'host': {'on': ['host'], 'env': {'OPENBLAS_NUM_THREADS': '2'}},
  },

  'view': {
    'makers': {'with': ['bands.c']},
    'checks': {'sources': ['modes.c', 'overlap.c', 'pointers.c', 'refusals.c']},
  },
  'pointer': {
    'routines': {
      'sources': [
        'arguments.c', 'batched.c', 'corners.c', 'evaluation.c', 'extensions.c', 'lapack.c',
        'level1.c', 'level2.c', 'level3.c', 'scalars.c', 'variant.c', 'worked.c',
      ],
      'types': all_types,
      'but': {'cuda': {'with': ['direct.c']}},
    },
    'handles': {'with': ['sizes.c']},
    'level1_16': plain,
    'direct_ex': on_gpu,
    'xt': plain,
  },
  'context': {
    'create': {
      'sources': ['borrowing.c', 'create.c', 'elsewhere.c', 'failures.c'],
      'header_only': true,
      'but': {'cuda': {'with': ['cuda_devices.c', 'cuda_streams.c'], 'priority': 'alone'}},
    },
    'arrays': {'sources': ['array_arguments.c', 'growth.c', 'memory_limit.c', 'ownership.c'], 'but': typed_arrays},
    'graphs': {'with': ['recording.c', 'replays.c']},
    'histories': {'on': back_ends + ['other-gpu']},
    'logging': plain,
    'threads': {'suites': ['threads']},
    'unloading': {'header_only': true, 'dependencies': cc.find_library('dl', required: false), 'but': plugins},
    'at_exit': {'own_main': true, 'runs': {'-before': {'args': 'before'}, '-after': {'args': 'after'}}},
    'throwing': {'sources': ['throwing.cpp'], 'own_main': true, 'on': has_cxx ? back_ends : []},
    'wide_openblas': {'own_main': true, 'on': ['host']},
    'no_gpu': on_gpu + {'own_main': true, 'needs_gpu': false, 'env': {'CUDA_VISIBLE_DEVICES': '-1'}},
    'cuda_memory': alone_on_gpu,
    'cuda_user_streams': on_gpu,
    'cuda_stream_changes': on_gpu,
    'cuda_odd_driver': on_gpu + {'header_only': true},
    'cuda_per_thread': on_gpu + {'header_only': true},
  },
  'faults': {'failures': {'with': ['model.c'], 'header_only': true}, 'cuda_full_device': alone_on_gpu},
  'compile': {
    'fast_math': relaxed_math + {'args': ['-O2', '-ffast-math'], 'link_args': '-ffast-math'},
    'finite_math': relaxed_math + {
      'sources': ['fast_math.cpp'],
      'on': has_cxx ? back_ends : [],
      'args': ['-O0', '-ffinite-math-only'],
    },
  },
}

# CONFIGURATION-TYPE -> the objects of every operation's random.c.
random_objects = {}

foreach folder, rows : programs
  foreach program, settings : rows
    foreach config_name : settings.get('on', back_ends)
      if config_name not in configurations
        continue
      endif
      config = configurations[config_name]
      row = settings + settings.get('but', {}).get(config_name, {})
      name = fs.name(folder) + '-' + program

      sources = []
      foreach source : row.get('sources', [program + '.c']) + row.get('with', [])
        sources += folder / source
      endforeach
      own_main = row.get('own_main', false)
      dependencies = [config['flags'], row.get('dependencies', [])]
      dependencies += own_main ? [] : config['support']
      dependencies += own_main or row.get('header_only', false) ? [] : config['library']
      # Where there is no GPU, if-gpu skips a program that has no harness to do so.
      wrapped = own_main and config['backend'] == 'cuda' and row.get('needs_gpu', true)

      foreach type : row.get('types', [''])
        suffix = type == '' ? config_name : f'@config_name@-@type@'
        args = row.get('args', []) + (type == '' ? [] : ['-DELEMENT_' + type.to_upper()])
        exe = executable(f'@name@-@suffix@', sources,
          c_args: args,
          cpp_args: args,
          link_args: row.get('link_args', []),
          link_with: own_main ? [] : references,
          link_whole: row.get('link_whole', []),
          dependencies: dependencies,
          override_options: row.get('options', []),
        )
        if program == 'random' and type != ''
          random_objects += {suffix: random_objects.get(suffix, []) + [exe.extract_objects(sources)]}
        endif

        foreach run_name, run : row.get('runs', {'': {}})
          test(f'@name@@run_name@-@suffix@', wrapped ? if_gpu : exe,
            args: [wrapped ? exe : [], run.get('args', [])],
            env: row.get('env', {}) + run.get('env', {}),
            depends: [config['depends'], row.get('depends', [])],
            suite: [
              config['suite'], fs.name(folder), row.get('suites', []), run.get('suites', []),
              type in row.get('long', []) ? 'long' : [],
            ],
            is_parallel: row.get('priority', 'usual') != 'alone',
            priority: priority[row.get('priority', 'usual')],
            timeout: 300,
          )
        endforeach
      endforeach
    endforeach
  endforeach
endforeach

# The random calls of all operations again, with strides that put offsets past 2^31 elements. On a GPU
# each type takes up to 32 GiB, so the types take turns under a file lock, beside the other tests.
foreach config_name : everywhere
  foreach type : config_name in configurations ? all_types : []
    config = configurations[config_name]
    name = f'common-huge_strides-@config_name@-@type@'
    exe = executable(name,
      objects: random_objects[f'@config_name@-@type@'],
      link_with: references,
      dependencies: [config['flags'], config['support'], config['library']],
    )
    test(name, config_name == 'cuda' ? find_program('flock') : exe,
      args: config_name == 'cuda' ? [meson.current_build_dir() / 'gpu-memory.lock', exe] : [],
      env: one_thread + {'TGBLAS_SIZES': 'huge_strides', 'TGBLAS_CASES': '60'},
      depends: config['depends'],
      suite: [config['suite'], 'common', config_name == 'emulator' ? 'long' : []],
      priority: priority['slowest'],
      timeout: 1200,
    )
  endforeach
endforeach

if 'cuda' in backends
  test('families-has-every-cublas-routine', find_program('pointer/entry_points.py'),
    args: [cc.cmd_array(), cuda_headers],
    suite: ['cuda', 'pointer'],
  )
endif

# These run compilers, scripts or mpirun, and have logic of their own.
subdir('compile')
subdir('docs')
subdir('install')
subdir('mp')
subdir('netlib')
