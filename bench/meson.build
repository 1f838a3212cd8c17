# One program for each back end, bench-cuda and bench-host, with every group of figures in it.
optimised = ['optimization=2']
basics = files('common/device.c', 'common/result.c', 'common/timing.c')

sources = basics + files(
  'common/against_cublas.c',
  'common/job.c',
  'common/main.c',
  'common/problem.c',
  'common/random_matrix.c',
  'ops/decompositions/groups.c',
  'ops/elementwise.c',
  'ops/formula/calls.c',
  'ops/formula/cases.c',
  'ops/formula/sweep.c',
  'ops/gemm/batched.c',
  'ops/gemm/eight_bit.c',
  'ops/graph.c',
  'ops/index_add.c',
  'ops/large_trsv.c',
  'ops/least_squares.c',
  'ops/reduce.c',
  'ops/roofline/check_decomposition.c',
  'ops/roofline/check_product.c',
  'ops/roofline/check_solver.c',
  'ops/roofline/costs.c',
  'ops/roofline/operations.c',
  'ops/roofline/sweep.c',
  'ops/roofline/time_solver.c',
  'ops/symmetric.c',
  'ops/triangular.c',
  'programs/gpt2.c',
  'programs/k_means.c',
  'programs/kalman.c',
  'programs/mvdr.c',
)
only_on = {
  'host': files('ops/decompositions/lapack.c', 'ops/formula/host_loops.c', 'ops/host_loops.c'),
  'cuda': files(
    'ops/decompositions/cusolver.c',
    'ops/gemm/layouts.c',
    'ops/gemm/product.c',
    'ops/gemm/tensor_cores.c',
    'ops/gemm/xt.c',
    'ops/linear.c',
    'ops/transfer.c',
  ) + (cuda.found() and has_cusolver ? files('ops/large_solvers.c') : []),
}
# These measure nanoseconds, so they compile their own copy of the library's calls, as programs do by
# default. All the others share one copy.
header_only = {'host': files('ops/arrays.c'), 'cuda': files('ops/arrays.c', 'ops/overhead.c')}
# ops/transfer.c counts the memory that is pinned.
wrapped = {'host': [], 'cuda': ['-Wl,--wrap=cudaMallocHost,--wrap=cudaHostAlloc,--wrap=cudaHostRegister']}

foreach name, backend : backends
  groups = [
    static_library(f'groups-@name@', sources, only_on[name],
      c_args: '-DTGBLAS_EXTERN',
      dependencies: backend,
      override_options: optimised,
    ),
    static_library(f'header-only-@name@', header_only[name],
      dependencies: backend,
      override_options: optimised,
    ),
  ]
  program = executable(f'bench-@name@', 'common/library.c',
    link_whole: groups,
    link_args: wrapped[name],
    dependencies: backend,
    override_options: optimised,
  )
  if name == 'cuda'
    foreach variant, flag : {'eager': '-DTGBLAS_ROUTE_EAGERLY', 'no-cusolver': '-UTGBLAS_CUSOLVER'}
      executable(f'bench-@variant@', 'common/library.c',
        c_args: flag,
        link_whole: groups,
        link_args: wrapped[name],
        dependencies: backend,
        override_options: optimised,
        build_by_default: false,
      )
    endforeach
  endif
  if name == 'cuda' and name in mp_backends
    executable('bench-mp', 'ops/mp.c', basics,
      objects: program.extract_objects('common/library.c'),
      c_args: '-DTGBLAS_EXTERN',
      dependencies: mp_backends[name],
      override_options: optimised,
    )
  endif
endforeach
