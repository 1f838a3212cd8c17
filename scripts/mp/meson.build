# Sets `mp_backends` to a dependency for each back end that has Open MPI and its library (cuBLASMp or PBLAS), and
# `mp_parts` to what those two add, for packaging/. Their `folders` go before the toolkit's, which may
# hold an older NCCL. Their `link` goes after its libraries, or cuBLASMp would load a wheel's cuBLASLt
# under the toolkit's cuBLAS.
mp_backends = {}
mp_parts = {}
mp_flags = {} # for the compiler
mpi = dependency('ompi-c', method: 'pkg-config', required: false)
if not mpi.found()
  subdir_done()
endif
mpi_includes = [mpi.get_variable('includedir')]
mpi_link = ['-L' + mpi.get_variable('libdir'), '-lmpi']

if 'host' in backends
  scalapack = dependency('scalapack-openmpi', 'scalapack', method: 'pkg-config', required: false)
  if scalapack.found()
    mp_parts += {'host': {
      'includes': mpi_includes,
      'folders': [],
      'link': ['-L' + scalapack.get_variable('libdir'), '-l' + scalapack.name()] + mpi_link,
    }}
  endif
endif

if 'cuda' in backends
  includes = []
  folders = []
  link = []
  foreach name, file : {'cublasmp': 'libcublasmp.so.0', 'nccl': 'libnccl.so.2'}
    named = run_command(getenv, name.to_upper() + '_HOME', check: true).stdout().strip()
    home = ''
    foreach prefix : named != '' ? [named] : prefixes + ['/usr']
      foreach folder : [prefix / 'lib64', prefix / 'lib', prefix / 'lib' / cpu + '-linux-gnu']
        if home == '' and fs.is_file(prefix / 'include' / name + '.h') and fs.is_file(folder / file)
          home = folder
          includes += prefix == '/usr' ? [] : prefix / 'include'
          folders += prefix == '/usr' ? [] : ['-L' + home, '-Wl,-rpath,' + home]
          link += home / file
        endif
      endforeach
    endforeach
    if home == '' and named != ''
      message(name.to_upper() + f'_HOME is @named@, which lacks include/@name@.h or lib/@file@')
    endif
  endforeach
  if link.length() == 2
    # cuBLASMp needs the driver's library, which a machine that only builds does not have.
    mp_parts += {'cuda': {
      'includes': includes + mpi_includes,
      'folders': folders,
      'link': link + mpi_link + ['-Wl,--allow-shlib-undefined'],
    }}
  endif
endif

foreach name, parts : mp_parts
  flags = ['-DOMPI_SKIP_MPICXX'] # Open MPI's C++ classes, which would need a library of their own
  foreach folder : parts['includes']
    flags += folder == '/usr/include' ? [] : '-isystem' + folder
  endforeach
  mp_flags += {name: flags}
  mp_backends += {name: declare_dependency(
    compile_args: flags,
    link_args: parts['folders'],
    dependencies: [backends[name], declare_dependency(link_args: parts['link'])],
  )}
  meson.override_dependency(name == 'host' ? 'tgblas-mp-host' : 'tgblas-mp', mp_backends[name])
endforeach
