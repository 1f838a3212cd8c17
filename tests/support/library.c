/* Compiled with TGBLAS_IMPLEMENTATION; see meson.build. */
#include <tgblas.h>
