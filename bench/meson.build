benchmarks = ['overhead', 'layouts']

foreach name : benchmarks
  program = executable(name, name + '.c',
    dependencies: backends['cuda'],
    override_options: ['optimization=2'],
  )
  benchmark(name, if_gpu, args: program, suite: 'cuda', timeout: 600)
endforeach

benchmark('compile-time', find_program('compile_time.py'),
  args: [cc.cmd_array(), '-I' + meson.project_source_root() / 'include', cuda_headers],
  suite: 'cuda',
  timeout: 600,
)
