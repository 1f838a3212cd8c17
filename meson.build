project('tgblas', 'c',
  version: '0.3.0',
  license: 'MIT',
  meson_version: '>=1.0',
  default_options: ['c_std=c11', 'cpp_std=c++17', 'warning_level=3'],
)

cc = meson.get_compiler('c')
fs = import('fs')
headers = include_directories('include')
# Meson cannot read the environment, and Windows has no printenv. Without python3 in PATH, Meson uses its own.
build_python = find_program('python3', native: true)
getenv = [build_python, '-c', 'import os, sys; print(os.environ.get(sys.argv[1], ""))']
threads = dependency('threads')
system = [threads, cc.find_library('m')]

# Back end name -> dependency, for each one whose libraries are found.
backends = {}

subdir('scripts/cuda')
if cuda_core.found()
  tgblas_core = declare_dependency(include_directories: headers, dependencies: [cuda_core, threads])
  meson.override_dependency('tgblas-core', tgblas_core)
endif
if cuda.found()
  backends += {'cuda': declare_dependency(
    include_directories: headers,
    dependencies: [cuda, system],
  )}
  meson.override_dependency('tgblas', backends['cuda'])
endif

openblas = dependency('openblas', required: get_option('host'))
if openblas.found()
  backends += {'host': declare_dependency(
    include_directories: headers,
    compile_args: '-DTGBLAS_HOST',
    dependencies: [openblas.partial_dependency(link_args: true, links: true), system],
  )}
  meson.override_dependency('tgblas-host', backends['host'])
endif

# The library compiled once, which happens only if a program links it.
foreach backend, tgblas : backends
  name = backend == 'cuda' ? 'tgblas-static' : 'tgblas-host-static'
  compiled = static_library(name, 'packaging/tgblas.c', dependencies: tgblas, build_by_default: false)
  meson.override_dependency(name,
    declare_dependency(compile_args: '-DTGBLAS_EXTERN', link_with: compiled, dependencies: tgblas),
  )
endforeach

subdir('scripts/mp')

summary(
  {
    'tgblas-core': cuda_core.found(),
    'tgblas, tgblas-static': cuda.found(),
    'tgblas-host, tgblas-host-static': openblas.found(),
    'tgblas-mp': 'cuda' in mp_backends,
    'tgblas-mp-host': 'host' in mp_backends,
  },
  section: 'Dependencies provided',
  bool_yn: true,
)
if cuda.found()
  summary('cuSOLVER', has_cusolver, section: 'Large solves in tgblas', bool_yn: true)
endif

if get_option('install').disable_auto_if(meson.is_subproject()).allowed()
  subdir('packaging')
endif

if meson.is_subproject()
  subdir_done()
endif

if not cuda_core.found() and not openblas.found()
  error('No back end: install OpenBLAS, or CUDA 12.0 or later and name its folder in CUDA_PATH.')
endif

if cuda.found()
  # For the .cu files. Only the nvcc of the toolkit whose headers are in use will do.
  nvcc = find_program(cuda_root / 'bin/nvcc', required: false)
  if_gpu = executable('if-gpu', 'scripts/cuda/if_gpu.c', dependencies: cuda)
endif

# Back end name -> how to start a program, short of the number of processes and the program itself.
mpirun_on = {}
mpirun = find_program('mpirun.openmpi', 'mpirun', required: false)
foreach name, _ : mpirun.found() ? mp_backends : {}
  flags = ['--oversubscribe', '--allow-run-as-root', '--bind-to', 'none', '-n']
  mpirun_on += {name: {
    'program': name == 'cuda' ? if_gpu : mpirun,
    'args': name == 'cuda' ? [mpirun.full_path()] + flags : flags,
  }}
endforeach
# All processes are on this machine, perhaps with fewer cores. Open MPI does not free all it takes.
mpi_environment = {
  'OMPI_MCA_pml': 'ob1',
  'OMPI_MCA_btl': 'self,vader',
  'OMPI_MCA_mpi_yield_when_idle': '1',
  'NCCL_SOCKET_IFNAME': 'lo',
  'OPENBLAS_NUM_THREADS': '1',
  'LSAN_OPTIONS': 'detect_leaks=0',
}

cmocka = dependency('cmocka', required: get_option('tests'))
if cmocka.found()
  subdir('tests')
  # The install suite builds whole projects with git and CMake, so it runs only when it is named.
  add_test_setup('usual', exclude_suites: 'install', is_default: true)
endif
if get_option('examples').allowed()
  subdir('examples')
endif
if get_option('bench').allowed()
  subdir('bench')
endif
