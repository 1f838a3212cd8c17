# Optimised in every build, because their long double loops take most of the time.
solver_problems = static_library('solver-problems', 'matrices.c', 'ratios.c',
  include_directories: '..',
  override_options: ['optimization=2'],
)

foreach v : every_variant
  name = 'solvers-' + v['name']
  exe = executable(name, 'solvers.c', v['name'] == 'cuda' ? 'without_cusolver.c' : [],
    link_with: solver_problems,
    dependencies: [compiled_once[v['name']], v['dependency']],
  )
  if v['name'] == 'cuda'
    # In parts, as most of the time goes to compiling kernels.
    foreach solver : ['lu', 'cholesky', 'solve', 'inverse', 'lstsq', 'triangle']
      foreach letter : ['s', 'd', 'c', 'z']
        test(f'@name@-@solver@-@letter@', exe,
          env: {'TGBLAS_SOLVER': solver, 'TGBLAS_TYPE': letter},
          suite: 'cuda',
          timeout: 300,
        )
      endforeach
    endforeach
  else
    test(name, exe, env: one_thread, suite: v['backend'], depends: v['depends'], timeout: 300)
  endif

  foreach part : ['thresholds', 'info']
    name = 'solver-@0@-@1@'.format(part, v['name'])
    exe = executable(name, part + '.c', dependencies: [compiled_once[v['name']], v['dependency']])
    test(name, exe, env: one_thread, suite: v['backend'], depends: v['depends'], timeout: 300)
  endforeach

  if v['name'] == 'host'
    exe = executable('solver-threads-host', 'host.c',
      link_with: solver_problems,
      dependencies: [compiled_once['host'], v['dependency']],
    )
    # OpenBLAS needs a large stack only where it has threads.
    test('solver-threads-host', exe, env: {'OPENBLAS_NUM_THREADS': '2'}, suite: 'host')
  endif

  if v['name'] == 'cpu'
    exe = executable('solvers-without-nvrtc', 'no_compiler.c',
      link_args: '-Wl,--wrap=tgblas_launch',
      dependencies: [compiled_once['cpu'], v['dependency']],
    )
    test('solvers-without-nvrtc', exe, env: one_thread, suite: 'kernels', depends: v['depends'])

    with_mock = [v['dependency'], declare_dependency(
      compile_args: '-include' + meson.current_source_dir() / 'mock/with_cusolver.h',
      include_directories: 'mock',
    )]
    library = static_library('tgblas-mock-cusolver', '../support/library.c',
      c_args: '-DTGBLAS_IMPLEMENTATION',
      dependencies: with_mock,
    )
    exe = executable('solvers-mock-cusolver', 'solvers.c', 'thresholds.c',
      c_args: '-DTGBLAS_EXTERN',
      link_with: [solver_problems, library],
      dependencies: with_mock,
    )
    test('solvers-mock-cusolver', exe,
      args: 'the_library*',
      env: one_thread,
      suite: 'kernels',
      depends: v['depends'],
      timeout: 300,
    )

    exe = executable('solvers-eager-cpu', 'solvers.c',
      link_with: solver_problems,
      dependencies: [compiled_once['eager-cpu'], v['dependency']],
    )
    test('solvers-eager-cpu', exe,
      args: 'without_*',
      env: one_thread,
      suite: 'kernels',
      depends: v['depends'],
      timeout: 300,
    )
  endif
endforeach
