/* The library, compiled once, for the static dependencies of Meson and CMake. */
#define TGBLAS_IMPLEMENTATION
#include <tgblas.h>
