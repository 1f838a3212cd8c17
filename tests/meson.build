# Every test is in the suite named after its back end. Without a GPU, a CUDA test exits with 77.
# The priority of tests that need the GPU to themselves. Meson starts one only when all earlier tests
# have ended, so among the others they would leave most processors idle.
last = -1

subdir('support')
subdir('on_cpu')
subdir('kernels')
subdir('pointer')
subdir('context')
subdir('views')
subdir('property')
subdir('solvers')
subdir('formulas')
subdir('fast_paths')
subdir('precisions')
subdir('xt')
subdir('mp')
subdir('netlib')
subdir('compile')
subdir('released')
subdir('adopt')
subdir('cxx')
subdir('once')
subdir('trust')
subdir('edges')
subdir('numerics')
subdir('docs')
