# Sets `cuda_core` to the toolkit's headers, cuBLAS and the runtime, and `cuda` to those with NVRTC
# and cuBLASLt. Each is a dependency that is not found if the toolkit lacks a part of it.
# Meson's own dependency('cuda') misses conda's layout in 1.0, and links cudart statically.
cuda_core = dependency('', required: false)
cuda = cuda_core
cuda_include = ''
if get_option('cuda').disabled()
  subdir_done()
endif

roots = []
foreach variable : ['CUDA_PATH', 'CUDA_HOME', 'CONDA_PREFIX']
  root = run_command('printenv', variable, check: false).stdout().strip()
  if root != ''
    roots += root
  endif
endforeach
roots += ['/usr/local/cuda', '/usr']

cpu = host_machine.cpu_family()
foreach root : roots
  foreach prefix : [root, root / 'targets' / cpu + '-linux', root / 'targets/sbsa-linux']
    if cuda_include == '' and fs.is_file(prefix / 'include/cublas_v2.h')
      cuda_root = root
      cuda_include = prefix / 'include'
      cuda_libdirs = [prefix / 'lib64', prefix / 'lib', prefix / 'lib' / cpu + '-linux-gnu']
    endif
  endforeach
endforeach

wanted = get_option('cuda').require(cuda_include != '',
  error_message: 'no CUDA toolkit in ' + ', '.join(roots) + '; name its folder in CUDA_PATH')
if wanted.disabled()
  subdir_done()
endif

# include_directories() refuses a folder inside the project, where a conda environment may be.
cuda_headers = '-isystem' + cuda_include
recent = cc.has_header_symbol('cublas_v2.h', 'cublasSgemm_v2_64', args: cuda_headers)
wanted = wanted.require(recent,
  error_message: 'the CUDA headers in ' + cuda_include + ' are incomplete or older than 12.0')

cuda_libraries = {}
foreach name : ['cublas', 'cudart']
  library = cc.find_library(name, dirs: cuda_libdirs, static: false, required: wanted)
  if not library.found()
    subdir_done()
  endif
  cuda_libraries += {name: library}
endforeach
cuda_core = declare_dependency(
  compile_args: cuda_headers,
  dependencies: [cuda_libraries['cublas'], cuda_libraries['cudart']],
)

lacking = []
foreach name : ['cublasLt', 'nvrtc']
  library = cc.find_library(name, dirs: cuda_libdirs, static: false, required: false)
  cuda_libraries += {name: library}
  lacking += cc.has_header(name + '.h', args: cuda_headers) ? [] : name + '.h'
  lacking += library.found() ? [] : f'lib@name@.so'
endforeach

if lacking.length() == 0
  cuda = declare_dependency(
    dependencies: [cuda_core, cuda_libraries['cublasLt'], cuda_libraries['nvrtc']],
  )
else
  why = f'tgblas needs NVRTC and cuBLASLt, but the toolkit in @cuda_root@ lacks ' + ', '.join(lacking)
  # A parent project says what it needs by the dependency that it asks for.
  if wanted.enabled() and not meson.is_subproject()
    error(why + '; -Dcuda=auto gives tgblas-core without them')
  endif
  message(why + '; tgblas-core works without them')
endif
