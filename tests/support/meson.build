# Defines `configurations`: the builds of the library that a test program can run against.
#
#   host            the OpenBLAS back end
#   cuda            the CUDA back end; without a GPU its tests exit with 77, which means skipped
#   emulator        the CUDA back end's dispatch and kernels, run on the CPU, with a mock of cuSOLVER
#   eager-cuda      cuda and emulator with every dispatch threshold at its minimum, so that small
#   eager-emulator    operands reach the kernels
#   other-gpu       cuda, on a GPU made to look as if it had no memory pools and were newer than NVRTC
#   optimised-host  host and cuda, with the library optimised whatever the build type
#   optimised-cuda
#
# Each is a dictionary:
#
#   backend  the key in `backends`
#   suite    the Meson suite of its tests
#   flags    a dependency for using the library header-only
#   library  a dependency to add to that, for linking against a copy that is compiled only once
#   support  a dependency with main and the fixtures of this folder
#   depends  targets that must be built before a test runs

# Name -> back end, suite, extra dependencies, and targets to build first.
wanted = {}
eagerly = declare_dependency(compile_args: '-DTGBLAS_ROUTE_EAGERLY')
if 'cuda' in backends
  other_gpu = declare_dependency(compile_args: '-include' + meson.current_source_dir() / 'other_gpu.h')
  wanted += {
    'cuda': ['cuda', 'cuda', [], []],
    'eager-cuda': ['cuda', 'cuda', [eagerly], []],
    'other-gpu': ['cuda', 'cuda', [other_gpu], []],
  }
endif
if 'host' in backends
  wanted += {'host': ['host', 'host', [], []]}
endif
if 'host' in backends and has_cxx
  subdir('emulator')
  wanted += {
    'emulator': ['host', 'kernels', [emulator], [kernel_cache]],
    'eager-emulator': ['host', 'kernels', [emulator, eagerly], [kernel_cache]],
  }
endif

support = {}
foreach backend, tgblas : backends
  support += {backend: declare_dependency(
    link_with: static_library('support-' + backend,
      'device.c', 'guarded.c', 'harness.c', 'layout.c', 'number.c', 'pattern.c', 'reference.c', 'tensor.c',
      '../ops/common/random_calls/harness_calls.c',
      include_directories: tests_root,
      dependencies: [tgblas, cmocka],
    ),
    dependencies: cmocka,
  )}
endforeach

configurations = {}
foreach name, row : wanted
  flags = declare_dependency(include_directories: tests_root, dependencies: [backends[row[0]], row[2]])
  library = static_library('tgblas-' + name, 'library.c',
    c_args: '-DTGBLAS_IMPLEMENTATION',
    dependencies: flags.partial_dependency(compile_args: true, includes: true),
    build_by_default: false,
  )
  configurations += {name: {
    'backend': row[0],
    'suite': row[1],
    'flags': flags,
    'library': declare_dependency(compile_args: '-DTGBLAS_EXTERN', link_with: library),
    'support': support[row[0]],
    'depends': row[3],
  }}
endforeach

# An optimised copy for tests with millions of elements, where the host back end's plain loops are
# otherwise too slow. It also puts the whole CUDA back end through the warnings that need -O2.
foreach backend, _ : backends
  level = backend == 'cuda' or get_option('optimization') != '0' ? '-O2' : '-O1'
  library = static_library('tgblas-optimised-' + backend, 'library.c',
    c_args: ['-DTGBLAS_IMPLEMENTATION', '-g1', level],
    dependencies: backends[backend].partial_dependency(compile_args: true, includes: true),
  )
  configurations += {'optimised-' + backend: configurations[backend] + {
    'library': declare_dependency(compile_args: '-DTGBLAS_EXTERN', link_with: library),
  }}
endforeach
