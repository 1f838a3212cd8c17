pointer_sources = files(
  'arguments.c',
  'batched.c',
  'corners.c',
  'evaluation.c',
  'extensions.c',
  'lapack.c',
  'level1.c',
  'level2.c',
  'level3.c',
  'scalars.c',
  'variant.c',
  'worked.c',
)

foreach v : typed_variants
  exe = executable(
    'pointer-' + v['name'],
    pointer_sources + (v['backend'] == 'cuda' ? files('direct.c') : []),
    dependencies: v['dependency'],
  )
  test('pointer-' + v['name'], exe, suite: v['backend'], timeout: 120)
endforeach

foreach v : untyped_variants
  exe = executable('pointer-' + v['name'], 'handles.c', 'sizes.c', dependencies: v['dependency'])
  test('pointer-' + v['name'], exe, suite: v['backend'], timeout: 120)
endforeach

if 'cuda' in backends
  test('families-has-every-cublas-routine', find_program('entry_points.py'),
    args: [cc.cmd_array(), cuda_headers],
    suite: 'cuda',
  )
endif
