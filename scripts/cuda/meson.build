# Sets `cuda` to the toolkit's headers and shared libraries, or to a dependency that is not found.
# Meson's own dependency('cuda') misses conda's layout in 1.0, and links cudart statically.
cuda = dependency('', required: false)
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
cuda_linked = []
foreach name : ['cublas', 'cublasLt', 'cudart', 'nvrtc']
  library = cc.find_library(name, dirs: cuda_libdirs, static: false, required: wanted)
  if not library.found()
    subdir_done()
  endif
  cuda_libraries += {name: library}
  cuda_linked += library
endforeach

cuda = declare_dependency(
  compile_args: cuda_headers,
  dependencies: cuda_linked,
)
