/* Grouped gemm on the host: a batched gemm for each group. */
#ifndef TGBLAS_BACKEND_HOST_BLAS_GROUPED_H
#define TGBLAS_BACKEND_HOST_BLAS_GROUPED_H

#include "gemm_ex.h"

static inline int64_t tgblas_integer_at(tgblas_type type, const void *integers, int64_t i) {
    return type == TGBLAS_INT ? ((const int32_t *)integers)[i] : ((const int64_t *)integers)[i];
}

/* The size arrays hold integers of type `it`. Every group is checked before the first one runs. */
static inline cublasStatus_t tgblas_host_gemm_grouped(
    tgblas_type it, tgblas_type t, cublasHandle_t h, const cublasOperation_t *transa,
    const cublasOperation_t *transb, const void *m, const void *n, const void *k, const void *alpha,
    const void *A, const void *lda, const void *B, const void *ldb, const void *beta, const void *C,
    const void *ldc, int64_t groups, const void *sizes) {
    tgblas_arg_errors errors =
        tgblas_check_size(groups) |
        tgblas_error_if(h && h->pointer_mode != CUBLAS_POINTER_MODE_HOST, TGBLAS_NO_SUCH_CASE);
    for (int64_t g = 0; !errors && g < groups; g++) {
        const int64_t rows = tgblas_integer_at(it, m, g), cols = tgblas_integer_at(it, n, g),
                      inner = tgblas_integer_at(it, k, g);
        errors = tgblas_check_operand(transa[g], rows, inner, tgblas_integer_at(it, lda, g)) |
                 tgblas_check_operand(transb[g], inner, cols, tgblas_integer_at(it, ldb, g)) |
                 tgblas_check_output(rows, cols, alpha, beta, tgblas_integer_at(it, ldc, g)) |
                 tgblas_check_size(tgblas_integer_at(it, sizes, g));
    }
    cublasStatus_t status = tgblas_status_from_errors(h, errors);
    for (int64_t g = 0, first = 0; !status && tgblas_may_run(h, 0) && g < groups;
         first += tgblas_integer_at(it, sizes, g++)) {
        const tgblas_gemm_args group = {
            transa[g],
            transb[g],
            tgblas_integer_at(it, m, g),
            tgblas_integer_at(it, n, g),
            tgblas_integer_at(it, k, g),
            {(const void *const *)A + first, tgblas_integer_at(it, lda, g), 0, t},
            {(const void *const *)B + first, tgblas_integer_at(it, ldb, g), 0, t},
            {(const void *const *)C + first, tgblas_integer_at(it, ldc, g), 0, t},
            tgblas_integer_at(it, sizes, g),
            true,
            false};
        const void *const a = tgblas_at(tgblas_compute_type(t), alpha, g), *const b = tgblas_at(
                                                                               tgblas_compute_type(
                                                                                   t),
                                                                               beta, g);
        status =
            tgblas_is_16(t)
                ? tgblas_entry_gemm_ex(h, &group, a, b)
                : tgblas_host_gemmBatched_64(t, h, group.transa, group.transb, group.m, group.n,
                                             group.k, a, group.a.data, group.a.ld, group.b.data,
                                             group.b.ld, b, group.c.data, group.c.ld, group.count);
    }
    return status;
}
#define tgblas_host_gemmGroupedBatched(...) tgblas_host_gemm_grouped(TGBLAS_INT, __VA_ARGS__)
#define tgblas_host_gemmGroupedBatched_64(...) tgblas_host_gemm_grouped(TGBLAS_INT64, __VA_ARGS__)

static inline cublasStatus_t tgblas_entry_gemm_grouped_16(
    tgblas_type t, cublasHandle_t h, tgblas_type integers, const cublasOperation_t *transa,
    const cublasOperation_t *transb, const void *m, const void *n, const void *k, const void *alpha,
    const void *A, const void *lda, const void *B, const void *ldb, const void *beta, const void *C,
    const void *ldc, int64_t groups, const void *sizes) {
    return tgblas_host_gemm_grouped(integers, t, h, transa, transb, m, n, k, alpha, A, lda, B, ldb,
                                    beta, C, ldc, groups, sizes);
}

#endif
