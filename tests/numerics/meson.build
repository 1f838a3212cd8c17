# Answers that must not depend on the path, the length of a sum, or how the user compiles.
foreach v : every_variant
  foreach letter : ['s', 'z']
    name = 'symmetric-@0@-@1@'.format(v['name'], letter)
    exe = executable(name, 'symmetric.c',
      c_args: '-DELEMENT_' + letter.to_upper(),
      dependencies: [compiled_once[v['name']], v['dependency']],
    )
    test(name, exe, suite: v['backend'], depends: v['depends'], timeout: 300)
  endforeach
endforeach

foreach v : kernel_variants
  name = 'fallbacks-' + v['name']
  exe = executable(name, 'fallbacks.c',
    link_args: v['name'] == 'cpu' ? '-Wl,--wrap=tgblas_launch' : [],
    dependencies: [compiled_once[v['name']], v['dependency']],
  )
  test(name, exe, suite: v['backend'], timeout: 120)
endforeach

foreach v : untyped_variants
  name = 'extents-' + v['name']
  exe = executable(name, 'empty.c', 'long_sums.c', dependencies: [compiled_once[v['name']], v['dependency']])
  test(name, exe, suite: v['backend'], timeout: 120)
endforeach

foreach v : typed_variants
  if v['backend'] == 'host'
    exe = executable('traps-' + v['name'], 'traps.c', dependencies: [compiled_once['host'], v['dependency']])
    test('traps-' + v['name'], exe, env: {'OPENBLAS_NUM_THREADS': '1'}, suite: 'host')
  endif
endforeach

if 'host' in backends
  test('symbol-prefix', find_program('symbols.sh'),
    args: [cc.cmd_array(), '-I' + meson.project_source_root() / 'include'],
    suite: 'host',
  )
endif

# Name -> a source and its flags, which link it too.
relaxed = {'fast-math': ['flags.c', ['-O2', '-ffast-math']]}
if add_languages('cpp', native: false, required: false)
  relaxed += {'finite-math-cxx': ['flags.cpp', ['-O0', '-ffinite-math-only']]}
endif
foreach backend, tgblas : backends
  foreach job, recipe : relaxed
    exe = executable(f'@job@-@backend@', recipe[0],
      c_args: recipe[1],
      cpp_args: recipe[1],
      link_args: recipe[1],
      dependencies: tgblas,
      override_options: ['b_sanitize=none'],
    )
    test(f'@job@-@backend@', backend == 'cuda' ? if_gpu : exe, args: backend == 'cuda' ? exe : [], suite: backend, timeout: 120)
  endforeach
endforeach
