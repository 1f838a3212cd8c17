/* The routines that xblat3 calls. */
#include "fortran.h"
#include "staging.h"

/* The order of the square operand, on that side of an m x n matrix. */
static int64_t order(flag side, integer m, integer n) { return is(side, 'L') ? *m : *n; }

void ROUTINE(gemm)(flag transa, flag transb, integer m, integer n, integer k, const element *alpha,
                   const element *a, integer lda, const element *b, integer ldb,
                   const element *beta, element *c, integer ldc) {
    element *const *d =
        STAGE(in(a, matrix(*lda, stored_cols(transa, m, k))),
              in(b, matrix(*ldb, stored_cols(transb, k, n))), out(c, matrix(*ldc, *n)));
    unstage(blas_gemm(context(), to_op(transa), to_op(transb), *m, *n, *k, *alpha, d[0], *lda, d[1],
                      *ldb, *beta, d[2], *ldc));
}

/* cuBLAS's trmm works in place when its C is B. */
void ROUTINE(trmm)(flag side, flag uplo, flag trans, flag diag, integer m, integer n,
                   const element *alpha, const element *a, integer lda, element *b, integer ldb) {
    element *const *d = STAGE(in(a, matrix(*lda, order(side, m, n))), out(b, matrix(*ldb, *n)));
    unstage(blas_trmm(context(), to_side(side), to_fill(uplo), to_op(trans), to_diag(diag), *m, *n,
                      *alpha, d[0], *lda, d[1], *ldb, d[1], *ldb));
}

void ROUTINE(trsm)(flag side, flag uplo, flag trans, flag diag, integer m, integer n,
                   const element *alpha, const element *a, integer lda, element *b, integer ldb) {
    element *const *d = STAGE(in(a, matrix(*lda, order(side, m, n))), out(b, matrix(*ldb, *n)));
    unstage(blas_trsm(context(), to_side(side), to_fill(uplo), to_op(trans), to_diag(diag), *m, *n,
                      *alpha, d[0], *lda, d[1], *ldb));
}

/* The symmetric and Hermitian forms differ only in the type of a scalar. */
#define PRODUCT(name)                                                                              \
    void ROUTINE(name)(flag side, flag uplo, integer m, integer n, const element *alpha,           \
                       const element *a, integer lda, const element *b, integer ldb,               \
                       const element *beta, element *c, integer ldc) {                             \
        element *const *d = STAGE(in(a, matrix(*lda, order(side, m, n))), in(b, matrix(*ldb, *n)), \
                                  out(c, matrix(*ldc, *n)));                                       \
        unstage(blas_##name(context(), to_side(side), to_fill(uplo), *m, *n, *alpha, d[0], *lda,   \
                            d[1], *ldb, *beta, d[2], *ldc));                                       \
    }

#define RANK_K(name, scalar)                                                                       \
    void ROUTINE(name)(flag uplo, flag trans, integer n, integer k, const scalar *alpha,           \
                       const element *a, integer lda, const scalar *beta, element *c,              \
                       integer ldc) {                                                              \
        element *const *d =                                                                        \
            STAGE(in(a, matrix(*lda, stored_cols(trans, n, k))), out(c, matrix(*ldc, *n)));        \
        unstage(blas_##name(context(), to_fill(uplo), to_op(trans), *n, *k, *alpha, d[0], *lda,    \
                            *beta, d[1], *ldc));                                                   \
    }

#define RANK_2K(name, scalar)                                                                      \
    void ROUTINE(name)(flag uplo, flag trans, integer n, integer k, const element *alpha,          \
                       const element *a, integer lda, const element *b, integer ldb,               \
                       const scalar *beta, element *c, integer ldc) {                              \
        element *const *d =                                                                        \
            STAGE(in(a, matrix(*lda, stored_cols(trans, n, k))),                                   \
                  in(b, matrix(*ldb, stored_cols(trans, n, k))), out(c, matrix(*ldc, *n)));        \
        unstage(blas_##name(context(), to_fill(uplo), to_op(trans), *n, *k, *alpha, d[0], *lda,    \
                            d[1], *ldb, *beta, d[2], *ldc));                                       \
    }

PRODUCT(symm)
RANK_K(syrk, element)
RANK_2K(syr2k, element)

#ifdef IS_COMPLEX
PRODUCT(hemm)
RANK_K(herk, real)
RANK_2K(her2k, real)
#endif
