# Every test is in the suite named after its back end. Without a GPU, a CUDA test exits with 77.
foreach folder : ['support', 'pointer', 'context', 'netlib', 'compile', 'adopt']
  if fs.exists(folder / 'meson.build')
    subdir(folder)
  endif
endforeach
