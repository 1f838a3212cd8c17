# What a process that runs for weeks meets: failures, long histories, a full device.
foreach v : untyped_variants
  name = v['name']
  exe = executable(f'trust-@name@', 'failures.c', 'model.c', dependencies: v['dependency'])
  test(f'trust-@name@', exe, suite: v['backend'], timeout: 300)

  if v['backend'] == 'cuda'
    exe = executable(f'limits-@name@', 'cuda_limits.c', dependencies: v['dependency'])
    test(f'limits-@name@', exe, suite: 'cuda', is_parallel: false, priority: last, timeout: 300)
  endif
endforeach

# A program of its own, so that a build for ThreadSanitizer needs nothing else.
foreach v : untyped_variants
  name = v['name']
  exe = executable(f'threads-@name@', '../context/threads.c', dependencies: v['dependency'])
  test(f'threads-@name@', exe, suite: [v['backend'], 'threads'], timeout: 120)
endforeach

if 'cuda' in backends
  test('meson-finds-a-toolkit-laid-out-as-conda-does', find_program('toolkit_elsewhere.sh'),
    args: [meson.project_source_root(), host_machine.cpu_family(), cuda_include, cuda_libdirs],
    suite: 'adopt',
    timeout: 120,
  )
endif
