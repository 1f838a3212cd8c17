# Examples and link_*.c, built with exactly the compiler lines that the manual gives. Custom targets
# keep this build's standard, optimisation and warnings off those lines.
example_names = [
  'conjugate_gradients', 'control_loop', 'first', 'host_matrices', 'least_squares', 'network',
  'ported', 'quantised', 'small_systems',
]
readme_lines = {
  'cuda': '-lcublas -lcublasLt -lcudart -lnvrtc -lm -pthread',
  'host': '-DTGBLAS_HOST -lopenblas -lm -pthread',
}
# The table in docs/install.md. On the host, each tier has the README's line.
tier_lines = {
  'link_handle': '-lcublas',
  'link_context': '-lcublas -lcudart -pthread',
  'link_checked': '-lcublas -lcudart -pthread -lnvrtc',
  'link_linear': '-lcublas -lcudart -pthread -lnvrtc -lcublasLt',
}
include_flag = '-I' + meson.project_source_root() / 'include'

foreach backend, _ : backends
  paths = [include_flag]
  if backend == 'cuda'
    folders = cuda_libdirs
    foreach folder : cuda_includes
      paths += '-I' + folder
    endforeach
    # The lines say -lcublas, which pip's wheels have no file for.
    linkable = false
    foreach folder : folders
      linkable = linkable or fs.is_file(folder / 'libcublas.so')
    endforeach
  else
    folders = [openblas.get_variable(pkgconfig: 'libdir', default_value: '/usr/lib')]
    linkable = true
  endif
  loader = environment()
  foreach folder : folders
    paths += '-L' + folder
    loader.append('LD_LIBRARY_PATH', folder)
  endforeach

  # Source -> the command that builds it.
  commands = {}
  foreach name : example_names + tier_lines.keys()
    line = backend == 'cuda' and name in tier_lines ? tier_lines[name] : readme_lines[backend]
    commands += {name + '.c': [cc.cmd_array(), '@INPUT@', paths, line.split()]}
  endforeach
  if backend == 'cuda' and nvcc.found() and has_cxx
    commands += {
      'own_kernel.cu': [nvcc, '-std=c++17', include_flag, '@INPUT@', '-lcublas', '-lnvrtc'],
    }
  endif

  foreach source, command : commands
    name = 'link-line-' + fs.stem(source.replace('link_', ''))
    if not linkable
      skip = 'echo "the toolkit has no plain libcublas.so"; exit 77'
      test(name, find_program('sh'), args: ['-c', skip], suite: backend)
      continue
    endif
    program = custom_target(
      input: fs.stem(source) in tier_lines ? source : meson.project_source_root() / 'examples' / source,
      output: f'@name@-@backend@',
      depfile: f'@name@-@backend@.d',
      command: [command, '-MD', '-MF', '@DEPFILE@', '-o', '@OUTPUT@'],
    )
    # Before Meson 1.4, a custom target can be a test's argument but not its program.
    runner = backend == 'cuda' ? if_gpu : find_program('env')
    test(name, runner, args: program, env: loader, suite: backend, timeout: 120)
  endforeach
endforeach
