# Sets `cuda_core` to the toolkit's headers, cuBLAS and the runtime, and `cuda` to those with NVRTC
# and cuBLASLt. Each is a dependency that is not found if the toolkit lacks a part of it. `cuda`
# has cuSOLVER too if `has_cusolver`.
# Meson's own dependency('cuda') misses conda's layout in 1.0, and links cudart statically.
cuda_core = dependency('', required: false)
cuda = cuda_core
cuda_include = ''
has_cusolver = false
wanted = get_option('cuda')
if wanted.disabled()
  subdir_done()
endif

# A toolkit that is named is the only candidate.
named_by = ''
roots = ['/usr/local/cuda', '/usr']
foreach variable : ['CUDA_PATH', 'CUDA_HOME', 'CONDA_PREFIX']
  root = run_command(getenv, variable, check: true).stdout().strip()
  if root == ''
    continue
  elif variable == 'CONDA_PREFIX'
    roots = [root] + roots
  else
    named_by = variable
    roots = [root]
    break
  endif
endforeach

# A toolkit is a list of prefixes. Each of its files comes from the first that has it.
cpu = host_machine.cpu_family()
for_windows = host_machine.system() == 'windows'
realpath = [build_python, '-c', 'import os, sys; print(os.path.realpath(sys.argv[1]))']
foreach root : roots
  prefixes = [root / 'targets' / cpu + '-linux', root / 'targets/sbsa-linux', root]
  prefixes += root / 'Library' # conda on Windows
  # The HPC SDK keeps cuBLAS in math_libs/12.6 for cuda/12.6, and in math_libs for cuda.
  real_root = run_command(realpath, root, check: true).stdout().strip()
  prefixes += fs.parent(fs.parent(real_root)) / 'math_libs' / fs.name(real_root)
  prefixes += fs.parent(real_root) / 'math_libs'
  # The wheels of CUDA 12 have a folder each.
  foreach wheel : ['cublas', 'cuda_runtime', 'cuda_nvrtc', 'cuda_nvcc', 'cuda_cccl', 'cusolver']
    prefixes += root / wheel
  endforeach

  # Header -> its folder. CUDA's own headers include the last two.
  homes = {}
  foreach header : [
    'cublas_v2.h', 'cuda_runtime_api.h', 'cublasLt.h', 'nvrtc.h', 'cusolverDn.h',
    'crt/host_defines.h', 'nv/target',
  ]
    foreach prefix : prefixes
      if header not in homes and fs.is_file(prefix / 'include' / header)
        homes += {header: prefix / 'include'}
      endif
    endforeach
  endforeach
  if 'cublas_v2.h' in homes
    cuda_root = root
    cuda_include = homes['cublas_v2.h']
    break
  endif
endforeach

if cuda_include == '' and named_by != ''
  why = f'@named_by@ is @root@, which holds no CUDA toolkit with cublas_v2.h'
  # A parent project may want only the host back end.
  if wanted.enabled() or not meson.is_subproject()
    error(why + '; correct it, or do without CUDA by -Dcuda=disabled')
  endif
  message(why)
endif
wanted = wanted.require(cuda_include != '',
  error_message: 'no CUDA toolkit in ' + ', '.join(roots) + '; name its folder in CUDA_PATH')
if wanted.disabled()
  subdir_done()
endif

# include_directories() refuses a folder inside the project, where a conda environment may be.
cuda_includes = []
cuda_headers = []
foreach _, folder : homes
  if folder not in cuda_includes
    cuda_includes += folder
    cuda_headers += '-isystem' + folder
  endif
endforeach
recent = cc.has_header_symbol('cublas_v2.h', 'cublasSgemm_v2_64', args: cuda_headers)
wanted = wanted.require(recent and 'cuda_runtime_api.h' in homes,
  error_message: 'the CUDA headers in ' + cuda_include + ' are incomplete or older than 12.0')
if wanted.disabled()
  subdir_done()
endif

# Libraries are linked by their paths, with the headers' version: wheels have no plain .so names,
# and both find_library() and -l would take another toolkit's from LIBRARY_PATH. MinGW links
# straight to a DLL, such as cublas64_13.dll or nvrtc64_130_0.dll.
libdir_names = for_windows ? ['bin/x64', 'bin/x86_64', 'bin'] : ['lib64', 'lib', 'lib' / cpu + '-linux-gnu']
major = cc.get_define('CUBLAS_VER_MAJOR', prefix: '#include <cublas_v2.h>', args: cuda_headers)
tiers = {'core': ['cublas', 'cudart'], 'cuda': ['cublasLt', 'nvrtc']} # each adds to the last
majors = {}
if 'cusolverDn.h' in homes
  tiers += {'cusolver': ['cusolver']}
  majors += {'cusolver':
    cc.get_define('CUSOLVER_VER_MAJOR', prefix: '#include <cusolverDn.h>', args: cuda_headers)}
endif
# The loader knows /usr, which in a run path would hide the user's own libraries.
has_run_paths = real_root != '/usr' and not for_windows
cuda_libdirs = []
cuda_links = {} # tier -> the linker's arguments, which packaging/ uses too
link = []
foreach package, names : tiers
  lacking = []
  foreach name : names
    version = majors.get(name, major)
    file = f'lib@name@.so.@version@'
    if for_windows
      file = name == 'nvrtc' ? f'nvrtc64_@version@0_0.dll' : f'@name@64_@version@.dll'
    endif
    home = ''
    foreach prefix : prefixes
      foreach libdir_name : libdir_names
        folder = prefix / libdir_name
        if home == '' and fs.is_file(folder / file)
          home = folder
        endif
      endforeach
    endforeach
    lacking += package == 'cuda' and name + '.h' not in homes ? name + '.h' : []
    if home == ''
      lacking += file
      continue
    endif
    if home not in cuda_libdirs
      cuda_libdirs += home
      link += real_root == '/usr' ? [] : '-L' + home
      link += has_run_paths ? '-Wl,-rpath,' + home : []
    endif
    link += home / file # after its -L, for pkg_check_modules
  endforeach
  if lacking.length() > 0
    break
  endif
  # NVRTC opens libnvrtc-builtins itself. A program's DT_RPATH serves for that; DT_RUNPATH does not.
  link += package == 'cuda' and has_run_paths ? '-Wl,--disable-new-dtags' : []
  cuda_links += {package: link}
endforeach

lacks = f'the toolkit in @cuda_root@ lacks ' + ', '.join(lacking)
wanted = wanted.require('core' in cuda_links,
  error_message: f'the compiler sees the headers of CUDA @major@, but @lacks@')
if wanted.disabled()
  subdir_done()
endif
cuda_core = declare_dependency(compile_args: cuda_headers, link_args: cuda_links['core'])

has_cusolver = 'cusolver' in cuda_links
if has_cusolver and not for_windows
  # cuSOLVER loads cuSPARSE and nvJitLink by its own run path, so only the loader can tell whether
  # they are there.
  loaded = run_command('env', 'LC_ALL=C', 'ldd', cuda_links['cusolver'][-1], check: false)
  has_cusolver = loaded.returncode() == 0 and not loaded.stdout().contains('not found')
  if not has_cusolver
    message('cuSOLVER is left out, as it does not load:\n' + loaded.stdout() + loaded.stderr())
  endif
endif

if 'cuda' in cuda_links
  cuda = declare_dependency(
    compile_args: cuda_headers + (has_cusolver ? ['-DTGBLAS_CUSOLVER'] : []),
    link_args: cuda_links[has_cusolver ? 'cusolver' : 'cuda'],
  )
else
  why = 'tgblas needs NVRTC and cuBLASLt, but ' + lacks
  # A parent project says what it needs by the dependency that it asks for.
  if wanted.enabled() and not meson.is_subproject()
    error(why + '; -Dcuda=auto gives tgblas-core without them')
  endif
  message(why + '; tgblas-core works without them')
endif
