# Each way of taking tgblas in, from outside the checkout: meson test --no-rebuild --suite adopt
foreach backend, _ : backends
  foreach way : ['subproject', 'wrap_git', 'archive', 'install', 'copy']
    test(f'adopt-@way@-@backend@', find_program(way + '.sh'),
      args: backend,
      env: {
        'CC': ' '.join(cc.cmd_array()),
        'CUDA_INCLUDE': cuda_include,
      },
      suite: 'adopt',
      timeout: 180,
    )
  endforeach
endforeach
