# Right answers, not times: kernels at sizes that reach them by default, transfers and graphs.
foreach v : untyped_variants
  name = v['name']
  on_cuda = v['backend'] == 'cuda'
  patterns = static_library(f'patterns-@name@', 'pattern.c', dependencies: v['dependency'])

  programs = {
    # The host back end's plain loops are too slow for these sizes unless they are optimised.
    'routes': {'sources': ['matrices.c', 'vectors.c'], 'options': on_cuda ? [] : ['optimization=2']},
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
      override_options: program.get('options', []),
      dependencies: v['dependency'],
    )
    test(f'@job@-@name@', exe,
      suite: v['backend'],
      is_parallel: program.get('parallel', true),
      timeout: 300,
    )
  endforeach
endforeach
