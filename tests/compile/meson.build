python = find_program('python3')

foreach backend, tgblas : backends
  compile = [cc.cmd_array(), '-std=c11', '-I' + meson.project_source_root() / 'include']
  compile += backend == 'cuda' ? cuda_headers : '-DTGBLAS_HOST'

  foreach table : ['pointer', 'arrays', 'checked', 'precisions', 'xt', 'commas']
    test('mistakes-' + table, python,
      args: [files('mistakes.py', table + '.cases'), '--', cc.get_id(), compile],
      suite: backend,
      timeout: 300,
    )
  endforeach

  test('user-macros', python, args: [files('user_macros.py'), compile], suite: backend)

  foreach level : ['0', '2']
    static_library(f'quiet-@backend@-O@level@', 'quiet.c',
      dependencies: tgblas,
      override_options: ['optimization=' + level, 'werror=true'],
    )
  endforeach
  test('names', executable('names-' + backend, 'names.c', dependencies: tgblas), suite: backend)
endforeach

if 'cuda' in backends
  kernels = executable('kernels', 'kernels.c', dependencies: backends['cuda'])
  foreach arch, threads : {'75': '1024', '86': '1536', '90': '2048'}
    test('every-kernel-compiles-sm_' + arch, kernels,
      args: [arch, threads],
      suite: 'cuda',
      priority: priority['slow'],
      timeout: 300,
    )
  endforeach
endif

if 'host' in backends
  test('symbol-prefix', find_program('symbol_prefix.sh'),
    args: [cc.cmd_array(), '-I' + meson.project_source_root() / 'include'],
    suite: 'host',
  )
endif

subdir('cxx')
subdir('extern')
subdir('link_lines')
