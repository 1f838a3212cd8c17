# What runs on Windows and aarch64. .ci/platforms.sh builds it with a cross compiler, with tgblas as a
# subproject, and with the repository linked as checkout/.
project('platforms', 'c', 'cpp',
  default_options: ['c_std=c11', 'cpp_std=c++17', 'warning_level=3', 'werror=true', 'optimization=1', 'debug=false'],
)
subproject('tgblas', default_options: ['host=enabled'])
static = dependency('tgblas-host-static')
header_only = dependency('tgblas-host')
tests = 'checkout/tests'

# Each example checks its own answer. Some take a size, which is small here.
examples = {
  'conjugate_gradients': [], 'control_loop': [], 'first': [], 'first_checked': [], 'host_matrices': [],
  'k_means': [], 'kabsch': ['200'], 'kalman': ['50'], 'least_squares': [], 'mvdr': ['4'], 'network': [],
  'ported': [], 'quantised': [], 'reconstructor': [], 'small_systems': [],
}
foreach name, arguments : examples
  test(name, executable(name, f'checkout/examples/@name@.c', dependencies: static), args: arguments, timeout: 200)
endforeach
# A script makes a tiny model for this one, and so must start the emulator itself.
gpt2 = executable('gpt2', 'checkout/examples/gpt2.c', dependencies: static)
test('gpt2_tiny', find_program('python3'),
  args: ['-B', files('checkout/examples/gpt2_test.py'), host_machine.system() == 'windows' ? 'wine' : 'qemu-aarch64', gpt2],
  timeout: 200,
)

# The tests that need no cmocka: name -> sources, dependency and settings. Those that are header-only
# are not optimised, which is quicker to compile.
self_checking = {
  'system': [['platforms/system.c'], static],
  'handle': [['compile/link_lines/link_handle.c'], header_only],
  'context': [['compile/link_lines/link_context.c'], header_only],
  'checked': [['compile/link_lines/link_checked.c'], header_only],
  'cxx': [['compile/cxx/calls.cpp', 'compile/cxx/in_c.c'], header_only],
  'throwing': [['context/throwing.cpp'], header_only],
}
foreach name, row : self_checking
  sources = []
  foreach source : row[0]
    sources += tests / source
  endforeach
  program = executable(name, sources,
    include_directories: tests,
    dependencies: row[1],
    override_options: ['optimization=0'],
  )
  test(name, program)
endforeach

# Debian has no cmocka for Windows.
if host_machine.system() != 'windows'
  sources = []
  foreach name : [
    'support/device', 'support/guarded', 'support/harness', 'support/layout', 'support/number',
    'support/pattern', 'support/reference', 'support/tensor', 'context/array_arguments', 'context/graphs',
    'context/growth', 'context/memory_limit', 'context/ownership', 'context/recording', 'context/replays',
    'context/threads', 'ops/elementwise/fp8', 'ops/gemm/int8', 'pointer/level1_16',
  ]
    sources += tests / name + '.c'
  endforeach
  core = executable('core', sources,
    include_directories: tests,
    dependencies: [static, dependency('cmocka')],
    override_options: ['optimization=0'],
  )
  test('core', core, timeout: 200)
endif

# There is no GPU, so these are only linked: every call once, and the headers as C++.
cuda = dependency('tgblas-static', required: host_machine.system() == 'windows')
if cuda.found()
  executable('kalman-cuda', 'checkout/examples/kalman.c', dependencies: cuda)
  executable('cxx-cuda', tests / 'compile/cxx/calls.cpp', tests / 'compile/cxx/in_c.c',
    dependencies: dependency('tgblas'),
    override_options: ['optimization=0'],
  )
endif
