# Installs the headers, and a pkg-config file and a CMake target for each dependency that was
# found. Both name the CUDA and OpenBLAS folders that this configuration found.
install_subdir('../include', install_dir: get_option('includedir'), strip_directory: true)

# Short name -> what its users are told.
packages = {}
if cuda_core.found()
  packages += {'core': {
    'name': 'tgblas-core',
    'target': 'tgblas::core',
    'description': 'Type-generic cuBLAS for C11 and C++17: the pointer layer, contexts and arrays',
    'includes': cuda_includes,
    'defines': [],
    'folder': '',
    'link': cuda_links['core'],
  }}
endif
if cuda.found()
  packages += {'cuda': packages['core'] + {
    'name': 'tgblas',
    'target': 'tgblas::tgblas',
    'description': 'Type-generic cuBLAS for C11 and C++17',
    'defines': has_cusolver ? ['TGBLAS_CUSOLVER'] : [],
    'link': cuda_links[has_cusolver ? 'cusolver' : 'cuda'] + ['-lm'],
  }}
endif
if openblas.found()
  packages += {'host': {
    'name': 'tgblas-host',
    'target': 'tgblas::host',
    'description': 'Type-generic cuBLAS for C11 and C++17, run on OpenBLAS',
    'includes': [],
    'defines': ['TGBLAS_HOST'],
    'folder': openblas.get_variable(pkgconfig: 'libdir', default_value: ''),
    'link': ['-lopenblas', '-lm'],
  }}
endif
foreach backend, parts : mp_parts
  base = packages[backend]
  name = backend == 'host' ? 'mp-host' : 'mp'
  packages += {name: base + {
    'name': 'tgblas-' + name,
    'target': 'tgblas::' + name,
    'description': base['description'] + ', with matrices spread over MPI processes',
    'includes': base['includes'] + parts['includes'],
    'defines': base['defines'] + ['OMPI_SKIP_MPICXX'],
    'link': parts['folders'] + base['link'] + parts['link'],
  }}
endforeach

cmake_dir = get_option('libdir') / 'cmake/tgblas'
foreach name, package : packages
  cflags = ['-pthread']
  foreach folder : package['includes']
    cflags += '-I' + folder
  endforeach
  foreach define : package['defines']
    cflags += '-D' + define
  endforeach
  libs = package['folder'] == '' ? [] : ['-L' + package['folder']]
  # CMake's pkg_check_modules takes only -l for a library, so each path becomes a name.
  foreach argument : package['link'] + ['-pthread']
    if argument.startswith('-L')
      # pkgconf drops a folder that is spelled as in LIBRARY_PATH, where another may come first.
      libs += argument / '.'
    elif not fs.is_absolute(argument)
      libs += argument
    else
      folder = fs.parent(argument)
      stem = fs.name(argument).split('.')[0]
      if '-L' + folder not in package['link']
        # In /usr, only the version tells the library from one in LIBRARY_PATH.
        libs += '-l:' + fs.name(argument)
      elif fs.is_samepath(argument, folder / stem + '.so')
        libs += '-l' + stem.substring(3)
      else
        # CMake cannot look this name up, and passes -L to the linker only in its long spelling.
        search = '--library-directory=' + folder
        libs += search in libs ? [] : search
        libs += '-l:' + fs.name(argument)
      endif
    endif
  endforeach

  import('pkgconfig').generate(
    name: package['name'],
    description: package['description'],
    extra_cflags: cflags,
    libraries: libs,
  )
  configure_file(
    input: 'target.cmake.in',
    output: f'target-@name@.cmake',
    configuration: {
      'target': package['target'],
      'includes': ';'.join([get_option('prefix') / get_option('includedir')] + package['includes']),
      'defines': ';'.join(package['defines']),
      'folder': package['folder'],
      'libraries': ';'.join(package['link'] + ['-pthread']),
    },
    install_dir: cmake_dir,
  )
endforeach

install_data('static.cmake', 'tgblas.c', install_dir: cmake_dir)
configure_file(
  input: 'tgblas-config.cmake.in',
  output: 'tgblas-config.cmake',
  configuration: {'packages': ' '.join(packages.keys())},
  install_dir: cmake_dir,
)
configure_file(
  input: 'tgblas-config-version.cmake.in',
  output: 'tgblas-config-version.cmake',
  configuration: {'version': meson.project_version()},
  install_dir: cmake_dir,
)
