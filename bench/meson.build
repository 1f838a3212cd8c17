benchmarks = ['overhead']

foreach name : benchmarks
  program = executable(name, name + '.c',
    dependencies: backends['cuda'],
    override_options: ['optimization=2'],
  )
  benchmark(name, if_gpu, args: program, suite: 'cuda', timeout: 600)
endforeach
