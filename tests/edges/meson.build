# Odd numbers, and memory and streams that are shared with the user's own code.
foreach v : every_variant
  foreach letter : ['s', 'd', 'c', 'z']
    name = 'numbers-@0@-@1@'.format(v['name'], letter)
    exe = executable(name, 'numbers.c',
      c_args: '-DELEMENT_' + letter.to_upper(),
      dependencies: [compiled_once[v['name']], v['dependency']],
    )
    test(name, exe, suite: v['backend'], depends: v['depends'], timeout: 120)
  endforeach
endforeach

foreach v : untyped_variants
  backend = v['backend']
  # Program -> its sources.
  programs = {'edges': ['histories.c', 'mistakes.c', 'recording.c', 'replays.c']}
  if backend == 'cuda'
    programs += {
      'streams': 'cuda_streams.c',
      'moves': 'cuda_moves.c',
      'odd-driver': 'cuda_odd_driver.c',
      'per-thread': 'cuda_per_thread.c',
      'holding': 'cuda_memory.c',
    }
  endif
  foreach job, sources : programs
    name = f'@job@-@backend@'
    once = job == 'edges' ? compiled_once[v['name']] : []
    test(name, executable(name, sources, dependencies: [once, v['dependency']]),
      suite: backend,
      is_parallel: job != 'holding',  # it measures free memory
      priority: job != 'holding' ? 0 : last,
      timeout: 120,
    )
  endforeach

  if backend == 'host'
    test('wide-openblas', executable('wide-openblas', 'wide_openblas.c', dependencies: backends['host']), suite: 'host')
  else
    exe = executable('other-gpu', 'histories.c', 'numbers.c',
      c_args: ['-DELEMENT_S', '-include' + meson.current_source_dir() / 'other_gpu.h'],
      dependencies: v['dependency'],
    )
    test('other-gpu', exe, suite: 'cuda', timeout: 120)
  endif

  if add_languages('cpp', native: false, required: false)
    exe = executable('throwing-' + backend, 'throwing.cpp',
      include_directories: '..',
      dependencies: backends[backend],
    )
    test('throwing', backend == 'cuda' ? if_gpu : exe, args: backend == 'cuda' ? exe : [], suite: backend)
  endif
endforeach
