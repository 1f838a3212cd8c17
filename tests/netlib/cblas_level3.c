/* The routines that x?cblat3 calls, as checked calls. */
#include "cblas_arguments.h"

static cublasSideMode_t to_side(cblas_side side) {
    return side == LEFT ? CUBLAS_SIDE_LEFT : CUBLAS_SIDE_RIGHT;
}

/* The square operand on that side of an m x n matrix. */
static shape beside(cblas_side side, int64_t m, int64_t n, int64_t ld) {
    return side == LEFT ? dense(m, m, ld) : dense(n, n, ld);
}

void CBLAS(gemm)(cblas_layout layout, cblas_trans transa, cblas_trans transb, int32_t m, int32_t n,
                 int32_t k, scalar alpha, const element *a, int32_t lda, const element *b,
                 int32_t ldb, scalar beta, element *c, int32_t ldc) {
    const view *v =
        STAGE_VIEWS(layout, reads(a, before_op(transa, m, k, lda)),
                    reads(b, before_op(transb, k, n, ldb)), writes(c, dense(m, n, ldc)));
    unstage(blas_mat_gemm(context(), value(alpha), op(v[0], transa), op(v[1], transb), value(beta),
                          v[2]));
}

#define TRIANGULAR(name)                                                                           \
    void CBLAS(name)(cblas_layout layout, cblas_side side, cblas_uplo uplo, cblas_trans trans,     \
                     cblas_diag diag, int32_t m, int32_t n, scalar alpha, const element *a,        \
                     int32_t lda, element *b, int32_t ldb) {                                       \
        const view *v =                                                                            \
            STAGE_VIEWS(layout, reads(a, beside(side, m, n, lda)), writes(b, dense(m, n, ldb)));   \
        unstage(blas_mat_##name(context(), to_side(side), value(alpha),                            \
                                triangular(v[0], uplo, trans, diag), v[1]));                       \
    }

#define PRODUCT(name)                                                                              \
    void CBLAS(name)(cblas_layout layout, cblas_side side, cblas_uplo uplo, int32_t m, int32_t n,  \
                     scalar alpha, const element *a, int32_t lda, const element *b, int32_t ldb,   \
                     scalar beta, element *c, int32_t ldc) {                                       \
        const view *v = STAGE_VIEWS(layout, reads(a, beside(side, m, n, lda)),                     \
                                    reads(b, dense(m, n, ldb)), writes(c, dense(m, n, ldc)));      \
        unstage(blas_mat_##name(context(), to_side(side), value(alpha), triangle(v[0], uplo),      \
                                v[1], value(beta), v[2]));                                         \
    }

/* The Hermitian updates take a real where the symmetric ones take a scalar; `get` reads it. */
#define RANK_K(name, factor, get)                                                                  \
    void CBLAS(name)(cblas_layout layout, cblas_uplo uplo, cblas_trans trans, int32_t n,           \
                     int32_t k, factor alpha, const element *a, int32_t lda, factor beta,          \
                     element *c, int32_t ldc) {                                                    \
        const view *v = STAGE_VIEWS(layout, reads(a, before_op(trans, n, k, lda)),                 \
                                    writes(c, dense(n, n, ldc)));                                  \
        unstage(blas_mat_##name(context(), get(alpha), op(v[0], trans), get(beta),                 \
                                triangle(v[1], uplo)));                                            \
    }

#define RANK_2K(name, factor, get)                                                                 \
    void CBLAS(name)(cblas_layout layout, cblas_uplo uplo, cblas_trans trans, int32_t n,           \
                     int32_t k, scalar alpha, const element *a, int32_t lda, const element *b,     \
                     int32_t ldb, factor beta, element *c, int32_t ldc) {                          \
        const view *v =                                                                            \
            STAGE_VIEWS(layout, reads(a, before_op(trans, n, k, lda)),                             \
                        reads(b, before_op(trans, n, k, ldb)), writes(c, dense(n, n, ldc)));       \
        unstage(blas_mat_##name(context(), value(alpha), op(v[0], trans), op(v[1], trans),         \
                                get(beta), triangle(v[2], uplo)));                                 \
    }

TRIANGULAR(trmm)
TRIANGULAR(trsm)
PRODUCT(symm)
RANK_K(syrk, scalar, value)
RANK_2K(syr2k, scalar, value)

#ifdef IS_COMPLEX
static real as_is(real s) { return s; }

PRODUCT(hemm)
RANK_K(herk, real, as_is)
RANK_2K(her2k, real, as_is)
#endif
