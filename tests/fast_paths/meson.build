# Right answers, not times: kernels at sizes that reach them by default, transfers and graphs.
foreach v : untyped_variants
  name = v['name']
  on_cuda = v['backend'] == 'cuda'
  patterns = static_library(f'patterns-@name@', 'pattern.c', dependencies: v['dependency'])

  # The host back end's plain loops are too slow for these sizes unless they are optimised.
  # For CUDA this is where the whole library meets -O2's warnings, whatever the build's flags.
  optimised = static_library(f'optimised-@name@', '../support/library.c',
    c_args: ['-DTGBLAS_IMPLEMENTATION', '-g1', on_cuda or get_option('optimization') != '0' ? '-O2' : '-O1'],
    dependencies: v['dependency'].partial_dependency(compile_args: true, includes: true),
  )

  programs = {
    'routes': {
      'sources': ['matrices.c', 'vectors.c'],
      'library': declare_dependency(compile_args: '-DTGBLAS_EXTERN', link_with: optimised),
    },
    'transfers': {
      'sources': ['pinned.c', 'staging.c'],
      'link_args': ['-Wl,--wrap=pthread_create', on_cuda ? '-Wl,--wrap=cudaHostAlloc' : []],
    },
    'graphs': {'sources': ['graphs.c']},
  }
  if on_cuda
    programs += {'huge': {'sources': ['cuda_huge.c'], 'parallel': false}}
  endif

  foreach job, program : programs
    exe = executable(
      f'@job@-@name@',
      program['sources'],
      link_args: program.get('link_args', []),
      link_with: patterns,
      dependencies: [program.get('library', []), v['dependency']],
    )
    test(f'@job@-@name@', exe,
      suite: v['backend'],
      is_parallel: program.get('parallel', true),
      priority: program.get('parallel', true) ? 0 : last,
      timeout: 300,
    )
  endforeach
endforeach
