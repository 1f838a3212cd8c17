/* The routines that x?cblat2 calls, less the banded and packed ones, as checked calls. The
 * Hermitian names serve the real symmetric routines too. */
#include "cblas_arguments.h"

void CBLAS(gemv)(cblas_layout layout, cblas_trans trans, int32_t m, int32_t n, scalar alpha,
                 const element *a, int32_t lda, const element *x, int32_t incx, scalar beta,
                 element *y, int32_t incy) {
    const int32_t inner = trans == NO_TRANS ? n : m, outer = trans == NO_TRANS ? m : n;
    const view *v = STAGE_VIEWS(layout, reads(a, dense(m, n, lda)), reads(x, strided(inner, incx)),
                                writes(y, strided(outer, incy)));
    /* With an empty inner size the mathematics, and blas_mat_gemv, give y = beta y. BLAS returns at
     * once and leaves y unscaled, and the tester insists on that. */
    if (inner == 0)
        unstage(CUBLAS_STATUS_SUCCESS);
    else
        unstage(blas_mat_gemv(context(), value(alpha), op(v[0], trans), v[1], value(beta), v[2]));
}

void CBLAS_OR(symv, hemv)(cblas_layout layout, cblas_uplo uplo, int32_t n, scalar alpha,
                          const element *a, int32_t lda, const element *x, int32_t incx,
                          scalar beta, element *y, int32_t incy) {
    const view *v = STAGE_VIEWS(layout, reads(a, dense(n, n, lda)), reads(x, strided(n, incx)),
                                writes(y, strided(n, incy)));
    unstage(blas_mat_hemv(context(), value(alpha), triangle(v[0], uplo), v[1], value(beta), v[2]));
}

/* A triangular product and its solve take the same arguments. */
#define TRIANGULAR(name)                                                                           \
    void CBLAS(name)(cblas_layout layout, cblas_uplo uplo, cblas_trans trans, cblas_diag diag,     \
                     int32_t n, const element *a, int32_t lda, element *x, int32_t incx) {         \
        const view *v =                                                                            \
            STAGE_VIEWS(layout, reads(a, dense(n, n, lda)), writes(x, strided(n, incx)));          \
        unstage(blas_mat_##name(context(), triangular(v[0], uplo, trans, diag), v[1]));            \
    }
TRIANGULAR(trmv)
TRIANGULAR(trsv)

#define RANK_ONE(name, call)                                                                       \
    void CBLAS(name)(cblas_layout layout, int32_t m, int32_t n, scalar alpha, const element *x,    \
                     int32_t incx, const element *y, int32_t incy, element *a, int32_t lda) {      \
        const view *v = STAGE_VIEWS(layout, reads(x, strided(m, incx)),                            \
                                    reads(y, strided(n, incy)), writes(a, dense(m, n, lda)));      \
        unstage(call(context(), value(alpha), v[0], v[1], v[2]));                                  \
    }
#ifdef IS_COMPLEX
RANK_ONE(geru, blas_mat_ger)
RANK_ONE(gerc, blas_mat_gerc)
#else
RANK_ONE(ger, blas_mat_ger)
#endif

void CBLAS_OR(syr, her)(cblas_layout layout, cblas_uplo uplo, int32_t n, real alpha,
                        const element *x, int32_t incx, element *a, int32_t lda) {
    const view *v = STAGE_VIEWS(layout, reads(x, strided(n, incx)), writes(a, dense(n, n, lda)));
    unstage(blas_mat_her(context(), alpha, v[0], triangle(v[1], uplo)));
}

void CBLAS_OR(syr2, her2)(cblas_layout layout, cblas_uplo uplo, int32_t n, scalar alpha,
                          const element *x, int32_t incx, const element *y, int32_t incy,
                          element *a, int32_t lda) {
    const view *v = STAGE_VIEWS(layout, reads(x, strided(n, incx)), reads(y, strided(n, incy)),
                                writes(a, dense(n, n, lda)));
    unstage(blas_mat_her2(context(), value(alpha), v[0], v[1], triangle(v[2], uplo)));
}
