python = find_program('python3')

foreach backend, tgblas : backends
  compile = [cc.cmd_array(), '-std=c11', '-I' + meson.project_source_root() / 'include']
  link = []
  if backend == 'cuda'
    compile += cuda_headers
  else
    openblas_headers = openblas.get_variable(pkgconfig: 'includedir', default_value: '/usr/include')
    openblas_folder = openblas.get_variable(pkgconfig: 'libdir', default_value: '/usr/lib')
    compile += ['-DTGBLAS_HOST', '-isystem' + openblas_headers]
    link = ['-L' + openblas_folder, '-Wl,-rpath,' + openblas_folder, '-lopenblas', '-lm', '-pthread']
  endif
  if backend in mp_backends
    compile += mp_flags[backend]
    link += ['-Wl,--as-needed', mp_parts[backend]['link']]
  endif

  # -B keeps Python's caches out of the source tree.
  test('docs-programs', python,
    args: ['-B', files('programs.py'), backend, compile, '--', link],
    env: mpi_environment,
    suite: [backend, 'docs'],
    priority: priority['slow'],
    timeout: 300,
  )
  foreach check : ['names', 'links']
    test('docs-' + check, python, args: ['-B', files(check + '.py')], suite: [backend, 'docs'])
  endforeach
endforeach
