# C++17 and .cu files. A machine without a C++ compiler, or without nvcc, goes without.
if not has_cxx
  subdir_done()
endif

as_cxx = ['-std=c++17', '-I' + meson.project_source_root() / 'include']
# Meson picks c++ whatever CC is, so clang is asked for its own opinion of the tables.
cxx = cc.get_id() == 'clang' ? cc : meson.get_compiler('cpp')

python = find_program('python3')
tables = []
foreach table : ['pointer', 'arrays', 'checked', 'precisions', 'xt', 'cxx']
  tables += files(f'../@table@.cases')
endforeach

# Test name -> its suite and mistakes.py's arguments. The sentences are the same on both back ends.
table_runs = {}
in_c = {}
foreach backend, tgblas : backends
  in_c += {backend: static_library('in-c-' + backend, 'in_c.c', dependencies: tgblas)}
  program = executable('cxx-calls-' + backend, 'calls.cpp',
    link_with: in_c[backend],
    dependencies: tgblas,
    override_options: ['cpp_std=c++17'],
  )
  test('cxx-user-macros', python,
    args: [
      files('../user_macros.py'), cxx.cmd_array(), as_cxx,
      backend == 'cuda' ? cuda_headers : '-DTGBLAS_HOST',
    ],
    suite: backend,
  )
  arguments = [tables, '--', cxx.get_id(), cxx.cmd_array(), as_cxx]
  if backend == 'cuda'
    test('cxx-calls', if_gpu, args: program, suite: backend, timeout: 180)
    table_runs += {'cxx-controls': [backend, ['--controls', arguments, cuda_headers]]}
  else
    test('cxx-calls', program, suite: backend)
    table_runs += {'cxx-mistakes': [[backend, 'long'], [arguments, '-DTGBLAS_HOST']]}
  endif
endforeach

if 'cuda' in backends and nvcc.found()
  table_runs += {'nvcc-mistakes': ['cuda', [tables, '--', 'nvcc', nvcc.full_path(), as_cxx]]}

  foreach name, row : {
    'nvcc-calls': ['calls.cpp', ['-x', 'cu']],
    'nvcc-sixteen': ['sixteen.cu', []],
    'nvcc-sixteen-headers-first': ['sixteen.cu', ['-include', 'cuda_fp16.h,cuda_bf16.h']],
  }
    object = custom_target(name + '.o',
      input: row[0],
      output: name + '.o',
      depfile: name + '.d',
      command: [
        nvcc, as_cxx, row[1], '-Xcompiler=-Wall,-Wextra',
        get_option('werror') ? ['-Werror=all-warnings', '-Xcompiler=-Werror'] : [],
        '-MD', '-MF', '@DEPFILE@', '-c', '@INPUT@', '-o', '@OUTPUT@',
      ],
    )
    program = executable(name, object,
      link_with: in_c['cuda'],
      dependencies: backends['cuda'],
      link_language: 'cpp',
    )
    test(name, if_gpu, args: program, suite: 'cuda', timeout: 180)
  endforeach
endif

foreach name, run : table_runs
  test(name, python,
    args: [files('../mistakes.py'), run[1]],
    suite: run[0],
    priority: priority['slow'],
    timeout: 300,
  )
endforeach
