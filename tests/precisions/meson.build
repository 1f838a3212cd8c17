# 16-bit types, conversions, blas_mat_linear and the .precision option.
foreach v : every_variant
  name = v['name']
  tensors = static_library(f'tensors-@name@', 'tensor.c', dependencies: v['dependency'])

  sources = ['batches.c', 'conversions.c', 'linear.c', 'options.c', 'products.c', 'vectors.c']
  programs = {'precisions': {'sources': [sources, name == 'cuda' ? 'cuda_split_large.c' : []]}}
  if name != 'host'
    programs += {'split': {'sources': 'split_small.c', 'routing': 'eager-'}}
  endif

  foreach job, program : programs
    exe = executable(
      f'@job@-@name@',
      'problem.c',
      program['sources'],
      link_with: tensors,
      dependencies: [compiled_once[program.get('routing', '') + name], v['dependency']],
    )
    test(f'@job@-@name@', exe, suite: v['backend'], depends: v['depends'], timeout: 300)
  endforeach
endforeach

if 'cuda' in backends
  test('split-gpus', executable('split-gpus', 'split_gpus.c', dependencies: backends['cuda']), suite: 'cuda')
endif
