/* The variables that mp.cases uses besides those of tests/compile/operands.h. */
#include <tgblas/mp.h>

extern blas_grid *grid;
extern blas_mp_array(float) mp_s;
extern blas_mp_array(double) mp_d;
extern blas_mp_array(cuComplex) mp_c;
extern blas_mp_array(int) mp_i;
extern const blas_mp_array(float) const_mp_s;
