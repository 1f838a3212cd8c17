# A whole project that uses tgblas. Copy this folder, put the address of tgblas in
# subprojects/tgblas.wrap (or a copy of it in subprojects/tgblas), and then:
#
#   meson setup build              # add -Dblas=host to run on the CPU
#   meson test -C build
#   build/app
project('app', 'c', meson_version: '>=1.0', default_options: ['c_std=c11', 'warning_level=3'])

backend = get_option('blas')
# A static dependency compiles tgblas once, so that your own files compile quickly. With the back
# end enabled, a failure names the library that is missing.
tgblas = dependency(backend == 'cuda' ? 'tgblas-static' : 'tgblas-host-static',
  default_options: [backend + '=enabled'],
)

app = executable('app', 'main.c', 'distance.c', dependencies: tgblas, install: true)
test('distance', app)
