tgblas = backends['cuda']
optimised = ['optimization=2']

# The trials, with the library's thresholds and with every threshold at its least.
trials = {}
foreach routing, flags : {'default': [], 'eager': ['-DTGBLAS_ROUTE_EAGERLY']}
  typed = []
  foreach letter : ['S', 'D', 'C', 'Z']
    typed += static_library(f'routines-@routing@-@letter@', 'routines.c',
      c_args: flags + [f'-DLETTER=@letter@'],
      build_by_default: false,
      dependencies: tgblas,
      override_options: optimised,
    )
  endforeach
  library = static_library(f'trials-@routing@', 'rig.c', 'traffic.c', 'trial.c',
    c_args: flags,
    link_whole: typed,
    build_by_default: false,
    dependencies: tgblas,
    override_options: optimised,
  )
  trials += {routing: declare_dependency(link_with: library, dependencies: tgblas)}
endforeach

speed = executable('speed', 'speed.c', 'pinned.c',
  link_args: '-Wl,--wrap=cudaMallocHost,--wrap=cudaHostAlloc,--wrap=cudaHostRegister',
  dependencies: trials['default'],
  override_options: optimised,
)
foreach group : ['first', 'vectors', 'trmv', 'batched', 'syrk', 'memory', 'graph']
  benchmark(group, if_gpu, args: [speed, group], suite: 'cuda', timeout: 600)
endforeach

random_matrix = {}
foreach name, backend : backends
  random_matrix += {name: static_library(f'random-matrix-@name@', 'random_matrix.c',
    dependencies: backend,
    override_options: optimised,
  )}
endforeach

products = executable('products', 'products.c', 'product.c',
  'float_gemm.c', 'linear.c', 'narrow_gemm.c', 'xt_gemm.c',
  link_with: random_matrix['cuda'],
  dependencies: tgblas,
  override_options: optimised,
)
foreach group : ['tensor', 'xt']
  benchmark(group, if_gpu, args: [products, group], suite: 'cuda', timeout: 600)
endforeach

executable('routes-eager', 'routes.c',
  dependencies: trials['eager'],
  override_options: optimised,
  build_by_default: false,
)

foreach name, needs : {'routes': trials['default'], 'overhead': tgblas, 'layouts': tgblas, 'triangles': tgblas}
  program = executable(name, name + '.c', dependencies: needs, override_options: optimised)
  benchmark(name, if_gpu, args: program, suite: 'cuda', timeout: 600)
endforeach

on_either = {
  'live-arrays': 'live_arrays.c',
  'recording': 'recording.c',
  'formulas': ['formulas.c', 'formula_works.c'],
  'formula-calls': 'formula_calls.c',
  'roofline': ['roofline/choose.c', 'roofline/main.c', 'roofline/print.c'],
}
shared_build = {}
foreach name, backend : backends
  # These programs share one build of the library, which is most of their compile time.
  library = static_library(f'tgblas-@name@', 'library.c', dependencies: backend, override_options: optimised)
  once = declare_dependency(compile_args: '-DTGBLAS_EXTERN', link_with: library, dependencies: backend)
  shared_build += {name: once}
  stations = static_library(f'stations-@name@', 'roofline/calls.c', 'roofline/check.c',
    'roofline/residual.c', 'roofline/station.c', 'roofline/works.c',
    link_with: random_matrix[name],
    dependencies: once,
    override_options: optimised,
  )
  foreach job, source : on_either
    program = executable(f'@job@-@name@', source,
      link_with: job == 'roofline' ? stations : random_matrix[name],
      dependencies: once,
      override_options: optimised,
    )
    benchmark(f'@job@-@name@', name == 'cuda' ? if_gpu : program,
      args: name == 'cuda' ? [program] : [],
      suite: name,
      timeout: 600,
    )
  endforeach
  foreach example : ['gpt2', 'kalman', 'mvdr']
    executable(f'@example@-@name@', example + '.c', dependencies: once, override_options: optimised)
  endforeach
  if name == 'cuda' and has_cusolver
    executable('large-solvers', 'large_solvers.c',
      link_with: stations,
      dependencies: once,
      override_options: optimised,
    )
  endif
endforeach

if 'cuda' in mp_backends
  executable('mp', 'mp.c', dependencies: [mp_backends['cuda'], shared_build['cuda']], override_options: optimised)
endif

if 'host' in backends
  loops = executable('formula-loops', 'formula_loops.c',
    dependencies: backends['host'],
    override_options: optimised,
  )
  benchmark('formula-loops', loops, suite: 'host', timeout: 600)
endif

benchmark('compile-time', find_program('compile_time.py'),
  args: [cc.cmd_array(), '-I' + meson.project_source_root() / 'include', cuda_headers],
  suite: 'cuda',
  timeout: 600,
)
