/* The routines that xblat2 calls. The Hermitian names serve the real symmetric routines too. */
#include "fortran.h"
#include "staging.h"

void ROUTINE(gemv)(flag trans, integer m, integer n, const element *alpha, const element *a,
                   integer lda, const element *x, integer incx, const element *beta, element *y,
                   integer incy) {
    element *const *d =
        STAGE(in(a, matrix(*lda, *n)), in(x, vector(stored_cols(trans, m, n), *incx)),
              out(y, vector(stored_rows(trans, m, n), *incy)));
    unstage(blas_gemv(context(), to_op(trans), *m, *n, *alpha, d[0], *lda, d[1], *incx, *beta, d[2],
                      *incy));
}

void ROUTINE(gbmv)(flag trans, integer m, integer n, integer kl, integer ku, const element *alpha,
                   const element *a, integer lda, const element *x, integer incx,
                   const element *beta, element *y, integer incy) {
    element *const *d =
        STAGE(in(a, matrix(*lda, *n)), in(x, vector(stored_cols(trans, m, n), *incx)),
              out(y, vector(stored_rows(trans, m, n), *incy)));
    unstage(blas_gbmv(context(), to_op(trans), *m, *n, *kl, *ku, *alpha, d[0], *lda, d[1], *incx,
                      *beta, d[2], *incy));
}

void ROUTINE_OR(symv, hemv)(flag uplo, integer n, const element *alpha, const element *a,
                            integer lda, const element *x, integer incx, const element *beta,
                            element *y, integer incy) {
    element *const *d =
        STAGE(in(a, matrix(*lda, *n)), in(x, vector(*n, *incx)), out(y, vector(*n, *incy)));
    unstage(blas_hemv(context(), to_fill(uplo), *n, *alpha, d[0], *lda, d[1], *incx, *beta, d[2],
                      *incy));
}

void ROUTINE_OR(sbmv, hbmv)(flag uplo, integer n, integer k, const element *alpha, const element *a,
                            integer lda, const element *x, integer incx, const element *beta,
                            element *y, integer incy) {
    element *const *d =
        STAGE(in(a, matrix(*lda, *n)), in(x, vector(*n, *incx)), out(y, vector(*n, *incy)));
    unstage(blas_hbmv(context(), to_fill(uplo), *n, *k, *alpha, d[0], *lda, d[1], *incx, *beta,
                      d[2], *incy));
}

void ROUTINE_OR(spmv, hpmv)(flag uplo, integer n, const element *alpha, const element *ap,
                            const element *x, integer incx, const element *beta, element *y,
                            integer incy) {
    element *const *d =
        STAGE(in(ap, packed(*n)), in(x, vector(*n, *incx)), out(y, vector(*n, *incy)));
    unstage(blas_hpmv(context(), to_fill(uplo), *n, *alpha, d[0], d[1], *incx, *beta, d[2], *incy));
}

/* A triangular product and its solve take the same arguments. */
#define TRIANGULAR(name)                                                                           \
    void ROUTINE(name)(flag uplo, flag trans, flag diag, integer n, const element *a, integer lda, \
                       element *x, integer incx) {                                                 \
        element *const *d = STAGE(in(a, matrix(*lda, *n)), out(x, vector(*n, *incx)));             \
        unstage(blas_##name(context(), to_fill(uplo), to_op(trans), to_diag(diag), *n, d[0], *lda, \
                            d[1], *incx));                                                         \
    }
TRIANGULAR(trmv)
TRIANGULAR(trsv)

#define BANDED_TRIANGULAR(name)                                                                    \
    void ROUTINE(name)(flag uplo, flag trans, flag diag, integer n, integer k, const element *a,   \
                       integer lda, element *x, integer incx) {                                    \
        element *const *d = STAGE(in(a, matrix(*lda, *n)), out(x, vector(*n, *incx)));             \
        unstage(blas_##name(context(), to_fill(uplo), to_op(trans), to_diag(diag), *n, *k, d[0],   \
                            *lda, d[1], *incx));                                                   \
    }
BANDED_TRIANGULAR(tbmv)
BANDED_TRIANGULAR(tbsv)

#define PACKED_TRIANGULAR(name)                                                                    \
    void ROUTINE(name)(flag uplo, flag trans, flag diag, integer n, const element *ap, element *x, \
                       integer incx) {                                                             \
        element *const *d = STAGE(in(ap, packed(*n)), out(x, vector(*n, *incx)));                  \
        unstage(blas_##name(context(), to_fill(uplo), to_op(trans), to_diag(diag), *n, d[0], d[1], \
                            *incx));                                                               \
    }
PACKED_TRIANGULAR(tpmv)
PACKED_TRIANGULAR(tpsv)

#define RANK_ONE(name)                                                                             \
    void ROUTINE(name)(integer m, integer n, const element *alpha, const element *x, integer incx, \
                       const element *y, integer incy, element *a, integer lda) {                  \
        element *const *d =                                                                        \
            STAGE(in(x, vector(*m, *incx)), in(y, vector(*n, *incy)), out(a, matrix(*lda, *n)));   \
        unstage(blas_##name(context(), *m, *n, *alpha, d[0], *incx, d[1], *incy, d[2], *lda));     \
    }
#ifdef IS_COMPLEX
RANK_ONE(geru)
RANK_ONE(gerc)
#else
RANK_ONE(ger)
#endif

void ROUTINE_OR(syr, her)(flag uplo, integer n, const real *alpha, const element *x, integer incx,
                          element *a, integer lda) {
    element *const *d = STAGE(in(x, vector(*n, *incx)), out(a, matrix(*lda, *n)));
    unstage(blas_her(context(), to_fill(uplo), *n, *alpha, d[0], *incx, d[1], *lda));
}

void ROUTINE_OR(spr, hpr)(flag uplo, integer n, const real *alpha, const element *x, integer incx,
                          element *ap) {
    element *const *d = STAGE(in(x, vector(*n, *incx)), out(ap, packed(*n)));
    unstage(blas_hpr(context(), to_fill(uplo), *n, *alpha, d[0], *incx, d[1]));
}

void ROUTINE_OR(syr2, her2)(flag uplo, integer n, const element *alpha, const element *x,
                            integer incx, const element *y, integer incy, element *a, integer lda) {
    element *const *d =
        STAGE(in(x, vector(*n, *incx)), in(y, vector(*n, *incy)), out(a, matrix(*lda, *n)));
    unstage(blas_her2(context(), to_fill(uplo), *n, *alpha, d[0], *incx, d[1], *incy, d[2], *lda));
}

void ROUTINE_OR(spr2, hpr2)(flag uplo, integer n, const element *alpha, const element *x,
                            integer incx, const element *y, integer incy, element *ap) {
    element *const *d =
        STAGE(in(x, vector(*n, *incx)), in(y, vector(*n, *incy)), out(ap, packed(*n)));
    unstage(blas_hpr2(context(), to_fill(uplo), *n, *alpha, d[0], *incx, d[1], *incy, d[2]));
}
