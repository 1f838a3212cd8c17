# TGBLAS_EXTERN: the library is compiled once, in library.c.
foreach backend, tgblas : backends
  programs = {
    'core': executable('extern-core-' + backend, '../../../examples/first.c', 'library.c',
      c_args: ['-DTGBLAS_EXTERN', '-DHEADER=<tgblas/core.h>'],
      dependencies: backend == 'cuda' ? tgblas_core : tgblas,
    ),
  }

  caller = static_library('caller-' + backend, 'product.c',
    c_args: ['-DTGBLAS_EXTERN', '-fno-sanitize=all'],
    dependencies: tgblas,
  )
  test('extern-a-caller-is-small', find_program('is_small.sh'), args: caller, suite: backend)

  if has_cxx
    programs += {
      'checked': executable('extern-checked-' + backend, 'main.cpp', 'library.c',
        c_args: ['-DTGBLAS_EXTERN', '-DHEADER=<tgblas.h>'],
        cpp_args: '-DTGBLAS_EXTERN',
        link_with: caller,
        dependencies: tgblas,
      ),
    }
  endif

  foreach name, program : programs
    test('extern-' + name, backend == 'cuda' ? if_gpu : program,
      args: backend == 'cuda' ? program : [],
      suite: backend,
    )
  endforeach
endforeach
