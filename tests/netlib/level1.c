/* The routines that xblat1 calls. Scalars and results stay on the host. */
#include "fortran.h"
#include "staging.h"

void ROUTINE(axpy)(integer n, const element *alpha, const element *x, integer incx, element *y,
                   integer incy) {
    element *const *d = STAGE(in(x, vector(*n, *incx)), out(y, vector(*n, *incy)));
    unstage(blas_axpy(context(), *n, *alpha, d[0], *incx, d[1], *incy));
}

void ROUTINE(copy)(integer n, const element *x, integer incx, element *y, integer incy) {
    element *const *d = STAGE(in(x, vector(*n, *incx)), out(y, vector(*n, *incy)));
    unstage(blas_copy(context(), *n, d[0], *incx, d[1], *incy));
}

void ROUTINE(swap)(integer n, element *x, integer incx, element *y, integer incy) {
    element *const *d = STAGE(out(x, vector(*n, *incx)), out(y, vector(*n, *incy)));
    unstage(blas_swap(context(), *n, d[0], *incx, d[1], *incy));
}

void ROUTINE(scal)(integer n, const element *alpha, element *x, integer incx) {
    element *const *d = STAGE(out(x, vector(*n, *incx)));
    unstage(blas_scal(context(), *n, *alpha, d[0], *incx));
}

/* A result starts as a wrong answer, so that a call which leaves it alone fails. */
enum { UNSET = -12345 };

element ROUTINE_OR(dot, dotu)(integer n, const element *x, integer incx, const element *y,
                              integer incy) {
    element *const *d = STAGE(in(x, vector(*n, *incx)), in(y, vector(*n, *incy)));
    element result = UNSET;
    unstage(blas_dot(context(), *n, d[0], *incx, d[1], *incy, &result));
    return result + sabotage();
}

real NAMED(, NORM_LETTERS, nrm2)(integer n, const element *x, integer incx) {
    element *const *d = STAGE(in(x, vector(*n, *incx)));
    real result = UNSET;
    unstage(blas_nrm2(context(), *n, d[0], *incx, &result));
    return result + sabotage();
}

real NAMED(, NORM_LETTERS, asum)(integer n, const element *x, integer incx) {
    element *const *d = STAGE(in(x, vector(*n, *incx)));
    real result = UNSET;
    unstage(blas_asum(context(), *n, d[0], *incx, &result));
    return result + sabotage();
}

int32_t NAMED(i, LETTER, amax)(integer n, const element *x, integer incx) {
    element *const *d = STAGE(in(x, vector(*n, *incx)));
    int32_t result = UNSET;
    unstage(blas_iamax(context(), *n, d[0], *incx, &result));
    return result + sabotage();
}

#ifdef IS_COMPLEX

element ROUTINE(dotc)(integer n, const element *x, integer incx, const element *y, integer incy) {
    element *const *d = STAGE(in(x, vector(*n, *incx)), in(y, vector(*n, *incy)));
    element result = UNSET;
    unstage(blas_dotc(context(), *n, d[0], *incx, d[1], *incy, &result));
    return result + sabotage();
}

void NAMED(, REAL_SCALAR_LETTERS, scal)(integer n, const real *alpha, element *x, integer incx) {
    element *const *d = STAGE(out(x, vector(*n, *incx)));
    unstage(blas_scal(context(), *n, *alpha, d[0], *incx));
}

#else

void ROUTINE(rot)(integer n, real *x, integer incx, real *y, integer incy, const real *c,
                  const real *s) {
    real *const *d = STAGE(out(x, vector(*n, *incx)), out(y, vector(*n, *incy)));
    unstage(blas_rot(context(), *n, d[0], *incx, d[1], *incy, *c, *s));
}

void ROUTINE(rotm)(integer n, real *x, integer incx, real *y, integer incy, const real *param) {
    real *const *d = STAGE(out(x, vector(*n, *incx)), out(y, vector(*n, *incy)));
    unstage(blas_rotm(context(), *n, d[0], *incx, d[1], *incy, param));
}

void ROUTINE(rotg)(real *a, real *b, real *c, real *s) {
    count_call(__func__, BY_COLUMNS);
    expect_success(blas_rotg(context(), a, b, c, s));
    *a += sabotage();
}

void ROUTINE(rotmg)(real *d1, real *d2, real *x1, const real *y1, real *param) {
    count_call(__func__, BY_COLUMNS);
    expect_success(blas_rotmg(context(), d1, d2, x1, y1, param));
    *d1 += sabotage();
}

#endif
