# A back end without MPI, or without cuBLASMp or PBLAS, has one test here, which is skipped.
foreach name, _ : backends
  if name not in mpirun_on
    test(f'mp-@name@-needs-mpi-and-' + (name == 'host' ? 'scalapack' : 'cublasmp'), find_program('sh'),
      args: ['-c', 'exit 77'],
      suite: [name, 'mp'],
    )
  endif
endforeach

foreach backend, _ : backends
  if backend not in mpirun_on
    continue
  endif
  config = configurations[backend]
  needs = [mp_backends[backend], config['flags'], config['library'], config['support']]
  typed = []
  # Small slices, so that small matrices are cut into columns and pieces of columns.
  foreach letter, slice : {'S': 200, 'D': 0, 'C': 2000, 'Z': 160}
    typed += static_library(f'mp-@backend@-@letter@', 'answers.c',
      c_args: [f'-DELEMENT_@letter@'] + (slice == 0 ? [] : [f'-DTGBLAS_MP_CHUNK_BYTES=@slice@']),
      dependencies: needs,
    )
  endforeach
  exe = executable(f'mp-@backend@', 'world.c', 'failures.c',
    link_whole: typed,
    dependencies: needs,
  )

  # Each process needs a GPU of its own.
  run = mpirun_on[backend]
  foreach count : backend == 'host' ? ['1', '2', '4', '6'] : ['1']
    test(f'mp-@backend@-@count@', run['program'],
      args: [run['args'], count, exe],
      env: mpi_environment + {'CMOCKA_TEST_ABORT': '1'},
      suite: [backend, 'mp'],
      priority: priority['slow'],
      timeout: 240,
    )
  endforeach

  languages = {'c': [cc.cmd_array(), '-std=c11']}
  if has_cxx
    languages += {'cxx': [meson.get_compiler('cpp').cmd_array(), '-std=c++17']}
    exe = executable(f'mp-outside-@backend@', 'outside_mpi.cpp', dependencies: mp_backends[backend])
    test(f'mp-outside-@backend@', run['program'],
      args: [run['args'], '1', exe],
      env: mpi_environment,
      suite: [backend, 'mp'],
      timeout: 120,
    )
  endif

  # The sentences are the same on both back ends.
  python = find_program('python3')
  foreach language, compiler : backend == 'host' ? languages : {}
    command = [compiler, '-DTGBLAS_HOST', '-I' + meson.project_source_root() / 'include']
    command += [mp_flags['host'], '-include', files('operands.h')]
    family = meson.get_compiler(language == 'c' ? 'c' : 'cpp').get_id()
    test(f'mp-@language@-mistakes', python,
      args: [files('../compile/mistakes.py', 'mp.cases'), '--', family, command],
      suite: ['host', 'mp'],
      timeout: 120,
    )
    test(f'mp-@language@-user-macros', python,
      args: [files('../compile/user_macros.py'), command],
      suite: ['host', 'mp'],
    )
  endforeach
endforeach
