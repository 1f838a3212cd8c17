# Defines `emulator`, a dependency that runs the CUDA kernels on the CPU (see emulator.h), and
# `kernel_cache`, the folder where it keeps the kernels that it has compiled.
compiler = cc.cmd_array() + [
  '-xc++', '-std=c++17', '-shared', '-fPIC', '-nostdlib', '-fvisibility=hidden', '-fno-exceptions',
  '-Wall', '-Wextra', '-Wshadow', '-Werror', '-Wno-unknown-pragmas', '-Wno-unused-const-variable',
  '-Wno-constant-logical-operand',  # a kernel's flags are ints
  '-Wno-tautological-compare',  # a formula may compare a value with itself
  '-fno-rtti', '-I"@0@"'.format(meson.current_source_dir()),
]
if get_option('b_sanitize') != 'none'
  compiler += ['-fsanitize=' + get_option('b_sanitize'), '-fno-sanitize-recover=all']
  compiler += cc.get_id() == 'clang' ? '-fno-sanitize=function' : []  # it needs libstdc++
endif

# Emptied when a header that the kernels include changes.
kernel_cache = custom_target('compiled',
  output: 'compiled',
  depend_files: ['cuda.hpp', 'grid.h'],
  command: ['sh', '-c', 'rm -rf "$0" && mkdir "$0"', '@OUTPUT@'],
)
settings = configuration_data()
settings.set_quoted('KERNEL_COMPILER', ' '.join(compiler))
settings.set_quoted('KERNEL_FOLDER', kernel_cache.full_path())
configure_file(output: 'settings.h', configuration: settings)

emulator_args = ['-DTGBLAS_EMULATOR', '-DTGBLAS_CUSOLVER', '-include' + meson.current_source_dir() / 'emulator.h']
emulator = declare_dependency(
  compile_args: emulator_args,
  include_directories: 'cusolver',
  link_args: '-rdynamic',
  link_whole: static_library('emulator', 'emulator.c', dependencies: backends['host']),
  link_with: static_library('grid', 'grid.c', c_args: ['-fno-sanitize=all', '-O2']),
  dependencies: cc.find_library('dl', required: false),
)
