run_tester = find_program('run_tester.py')
dl = cc.find_library('dl', required: false)

# A sanitizer's runtime belongs in the program, and the testers come ready-built.
unsanitized = ['-fno-sanitize=all']

foreach backend, backend_dep : backends
  library = static_library(f'tgblas-@backend@', '../support/library.c',
    c_args: ['-DTGBLAS_IMPLEMENTATION', unsanitized],
    dependencies: backend_dep,
    build_by_default: false,
  )
  # Tester -> run_tester.py's arguments for it.
  runs = {}
  foreach letter : ['s', 'd', 'c', 'z']
    adapter = shared_module(
      f'adapter_@backend@_@letter@',
      'cblas_arguments.c',
      'cblas_level2.c',
      'cblas_level3.c',
      'level1.c',
      'level2.c',
      'level3.c',
      'redirect.c',
      'staging.c',
      'tally.c',
      c_args: [f'-DLETTER_@letter@', '-DTGBLAS_EXTERN', unsanitized],
      link_with: library,
      link_args: unsanitized,
      dependencies: [backend_dep, dl],
    )
    runs += {f'xblat1@letter@': ['--run', adapter, f'xblat1@letter@']}
    foreach level : ['2', '3']
      foreach tester, deck : {
        f'xblat@level@@letter@': f'@letter@blat@level@.in',
        f'x@letter@cblat@level@': f'@letter@in@level@',
      }
        runs += {tester: ['--run', adapter, tester, deck]}
      endforeach
    endforeach
  endforeach

  # A tester waits for the GPU after every small call, and processes that share a GPU wait for each
  # other's time slices. So on CUDA one test runs the testers in turn.
  every_run = []
  foreach tester, args : runs
    every_run += args
    if backend == 'host'
      test('netlib_' + tester, run_tester, args: args, suite: backend, timeout: 300)
    endif
  endforeach
  if backend == 'cuda'
    test('netlib_all', run_tester, args: every_run, suite: backend, priority: priority['slowest'], timeout: 1200)
  endif
endforeach
