# Every test is in the suite named after its back end. Without a GPU, a CUDA test exits with 77.
subdir('support')
subdir('pointer')
subdir('context')
subdir('views')
subdir('property')
subdir('netlib')
subdir('compile')
subdir('adopt')
