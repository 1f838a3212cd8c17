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
    testers = {f'xblat1@letter@': []}
    foreach level : ['2', '3']
      testers += {
        f'xblat@level@@letter@': ['--deck', f'@letter@blat@level@.in'],
        f'x@letter@cblat@level@': ['--deck', f'@letter@in@level@'],
      }
    endforeach
    foreach tester, deck : testers
      test(
        f'netlib_@tester@',
        run_tester,
        args: [adapter, tester, deck],
        suite: backend,
        is_parallel: backend != 'cuda',  # processes that share a GPU wait for each other's turns
        priority: backend != 'cuda' ? 0 : -1,
        timeout: 300,
      )
    endforeach
  endforeach
endforeach
