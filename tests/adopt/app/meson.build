project('app', 'c', default_options: ['c_std=c11', 'warning_level=3', 'werror=true'])

tgblas = dependency(get_option('dependency'), fallback: 'tgblas')
executable('app', 'first.c', dependencies: tgblas)
