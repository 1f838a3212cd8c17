examples = ['first']

# Each example checks its own answer, so each is a test too.
foreach name : examples
  foreach backend, tgblas : backends
    program = executable(name + '-' + backend, name + '.c', dependencies: tgblas)
    if backend == 'cuda'
      test('example-' + name, if_gpu, args: program, suite: backend)
    else
      test('example-' + name, program, suite: backend)
    endif
  endforeach
endforeach
