# Program name -> its source and compiler arguments.
examples = {}
names = [
  'conjugate_gradients', 'control_loop', 'first', 'first_checked', 'gpt2', 'host_matrices',
  'k_means', 'kabsch', 'kalman', 'least_squares', 'mvdr', 'network', 'ported', 'quantised',
  'reconstructor', 'small_systems',
]
foreach name : names
  examples += {name: [name + '.c', []]}
endforeach
# conjugate_gradients.c is in double unless it is given another type.
numbers = {'s': 'float', 'c': 'float _Complex', 'z': 'double _Complex'}
foreach letter, number : numbers
  examples += {f'conjugate_gradients_@letter@': ['conjugate_gradients.c', [f'-DNUMBER=@number@']]}
endforeach
# The host runs these at a smaller size than their own.
host_arguments = {'kabsch': '1000', 'kalman': '300', 'mvdr': '16'}

# Each example checks its own answer, so each is a test too. gpt2 has no weights here and is
# skipped, so a script runs it again on a tiny model.
python = find_program('python3', required: false)
foreach name, recipe : examples
  foreach backend, tgblas : backends
    program = executable(name + '-' + backend, recipe[0], c_args: recipe[1], dependencies: tgblas)
    if backend == 'cuda'
      test('example-' + name, if_gpu, args: program, suite: backend)
    else
      test('example-' + name, program, args: host_arguments.get(name, []), suite: backend)
    endif
    if name == 'gpt2' and python.found()
      command = backend == 'cuda' ? [if_gpu, program] : [program]
      # -B keeps Python's caches out of the source tree.
      test('example-gpt2_tiny', python, args: ['-B', files('gpt2_test.py'), command], suite: backend)
    endif
  endforeach
endforeach

foreach backend, run : mpirun_on
  program = executable('several_machines-' + backend, 'several_machines.c',
    dependencies: mp_backends[backend],
  )
  test('example-several_machines', run['program'],
    args: [run['args'], backend == 'cuda' ? ['1', program] : ['6', program, '400']],
    env: mpi_environment,
    suite: [backend, 'mp'],
    timeout: 120,
  )
endforeach

if 'cuda' in backends and add_languages('cpp', native: false, required: false)
  if nvcc.found()
    object = custom_target('own_kernel.o',
      input: 'own_kernel.cu',
      output: 'own_kernel.o',
      depfile: 'own_kernel.d',
      command: [
        nvcc, '-std=c++17', '-I' + meson.project_source_root() / 'include',
        '-arch=compute_75', '-code=compute_75,sm_75,sm_80,sm_90',
        '-MD', '-MF', '@DEPFILE@', '-c', '@INPUT@', '-o', '@OUTPUT@',
      ],
    )
    program = executable('own_kernel-cuda', object,
      dependencies: backends['cuda'],
      link_language: 'cpp',
    )
    test('example-own_kernel', if_gpu, args: program, suite: 'cuda')
  endif
endif
