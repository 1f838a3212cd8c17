array_items = {
  'float': 'float',
  'double': 'double',
  'cfloat': 'float _Complex',
  'cdouble': 'double _Complex',
  'int': 'int',
  'int64': 'int64_t',
  'uint16': 'uint16_t',
}

foreach v : untyped_variants
  name = v['name']
  on_cuda = v['backend'] == 'cuda'

  typed_arrays = []
  foreach suffix, item : array_items
    typed_arrays += static_library(
      f'arrays-@name@-@suffix@',
      'arrays.c',
      c_args: [f'-DITEM=@item@', f'-DSUFFIX=@suffix@'],
      dependencies: [compiled_once[name], v['dependency']],
    )
  endforeach

  # Fit for compute-sanitizer: nothing here is large, and no CUDA call is made to fail.
  memory = executable(
    f'memory-@name@',
    'array_arguments.c',
    'growth.c',
    'memory_limit.c',
    'ownership.c',
    link_whole: typed_arrays,
    dependencies: [compiled_once[name], v['dependency']],
  )
  test(f'memory-@name@', memory, suite: v['backend'])

  context = executable(
    f'context-@name@',
    'borrowing.c',
    'create.c',
    'elsewhere.c',
    'failures.c',
    on_cuda ? ['cuda_devices.c', 'cuda_streams.c'] : [],
    dependencies: v['dependency'],
  )
  # On a GPU it measures free memory, which other tests would disturb.
  test(f'context-@name@', context, suite: v['backend'], is_parallel: not on_cuda, priority: last, timeout: 120)

  plugin = shared_module(f'plugin-@name@', 'plugin.c', dependencies: backends[v['backend']])
  unloading = executable(f'unloading-@name@', 'unloading.c',
    c_args: '-DPLUGIN="@0@"'.format(plugin.full_path()),
    dependencies: [v['dependency'], cc.find_library('dl', required: false)],
  )
  test(f'unloading-@name@', unloading, depends: plugin, suite: v['backend'], timeout: 120)

  at_exit = executable(f'at-exit-@name@', 'at_exit.c', dependencies: backends[v['backend']])
  foreach when : ['before', 'after']
    test(
      f'destroy-at-exit-registered-@when@-create-@name@',
      on_cuda ? if_gpu : at_exit,
      args: on_cuda ? [at_exit, when] : [when],
      suite: v['backend'],
    )
  endforeach
endforeach

if 'cuda' in backends
  test(
    'create-without-a-gpu-says-why',
    executable('no-gpu', 'no_gpu.c', dependencies: backends['cuda']),
    env: {'CUDA_VISIBLE_DEVICES': '-1'},
    suite: 'cuda',
  )
endif
