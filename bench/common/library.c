/* The library, compiled once for the benchmarks, which define TGBLAS_EXTERN. */
#define TGBLAS_IMPLEMENTATION
#include <tgblas.h>
