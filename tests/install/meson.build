# Each way of taking tgblas in, from outside the checkout: meson test --no-rebuild --suite install
foreach backend, _ : backends
  ways = ['subproject', 'wrap_git', 'archive', 'install', 'copy', 'cmake_source']
  env = {'CC': ' '.join(cc.cmd_array())}
  env += {'HAS_MP': (backend in mp_backends).to_string()}
  ways += backend in mp_backends ? ['mp'] : []
  ways += 'host' in backends ? ['mixed'] : []
  if backend == 'cuda'
    ways += ['core', 'layouts', 'one_toolkit', 'pkg_config']
    env += {'CUDA_INCLUDE': cuda_include, 'CUDA_LIBDIRS': ':'.join(cuda_libdirs)}
    env += {'CUDA_ROOT': cuda_root}
    env += {'HAS_CUSOLVER': has_cusolver.to_string()}
    ways += has_cusolver ? ['cusolver'] : []
  endif
  foreach way : ways
    test(f'install-@way@-@backend@', find_program(way + '.sh'),
      args: backend,
      env: env,
      suite: 'install',
      timeout: 180,
    )
  endforeach
endforeach

foreach backend, tgblas : backends
  program = executable('version-' + backend, 'version.c', dependencies: tgblas)
  test('version-macros-match-the-project', program, args: meson.project_version(), suite: backend)
endforeach

if 'cuda' in backends
  test('meson-finds-a-toolkit-laid-out-as-conda-does', find_program('toolkit_elsewhere.sh'),
    args: [meson.project_source_root(), host_machine.cpu_family(), cuda_include, cuda_libdirs],
    suite: 'install',
    timeout: 120,
  )
endif
