/* A problem's call, through the public macros. */
#ifndef TESTS_OPS_DECOMPOSITION_CALLS_H
#define TESTS_OPS_DECOMPOSITION_CALLS_H

#include <tgblas.h>

#include "problem.h"

/* The memory of `p` is on the device at `memory`. `host_info` serves for HOST_INFO. */
typedef cublasStatus_t call_function(blas_ctx *ctx, const problem *p, char *memory, int *host_info);

#define VECTORS_AT(T, memory, b)                                                                   \
    blas_batch(blas_vector((T *)(void *)((memory) + (b).offset), (b).rows, (b).down), (b).count,   \
               (b).along)

/* `call`, with the problem's kind of info after the given arguments. */
#define WITH_INFO(call, ...)                                                                       \
    (p->info_argument == DEVICE_INFO                                                               \
         ? call(__VA_ARGS__, info)                                                                 \
         : call(__VA_ARGS__, p->info_argument == HOST_INFO ? host_info : NULL))

#define DEFINE_CALL(T, R)                                                                          \
    static inline blas_view(T) T##_matrices(char *memory, const block *b) {                        \
        T *const data = (T *)(void *)(memory + b->offset);                                         \
        const blas_view(T) first =                                                                 \
            b->across >= b->rows * b->down                                                         \
                ? blas_every(blas_col_major(data, b->rows * b->down, b->cols, b->across), b->down, \
                             1)                                                                    \
                : blas_every(blas_row_major(data, b->rows, b->cols * b->across, b->down), 1,       \
                             b->across);                                                           \
        return blas_batch(first, b->count, b->along);                                              \
    }                                                                                              \
    static inline cublasStatus_t T##_call(blas_ctx *ctx, const problem *p, char *memory,           \
                                          int *host_info) {                                        \
        const blas_view(T) stored = T##_matrices(memory, &p->A),                                   \
                           A = is_conjugated(p) ? blas_adjoint(blas_transposed(stored)) : stored,  \
                           marked = p->triangle == UNMARKED       ? A                              \
                                    : p->triangle == MARKED_UPPER ? blas_upper(A)                  \
                                                                  : blas_lower(A),                 \
                           left = T##_matrices(memory, &p->left),                                  \
                           right = T##_matrices(memory, &p->right);                                \
        const blas_view(R) column = VECTORS_AT(R, memory, p->values),                              \
                           values = p->arrangement % 2 ? blas_transposed(column) : column;         \
        const blas_view_int info = VECTORS_AT(int, memory, p->info);                               \
        switch (p->call) {                                                                         \
        case QR:                                                                                   \
            return !has_left(p)    ? blas_mat_qr(ctx, A, NULL, right)                              \
                   : !has_right(p) ? blas_mat_qr(ctx, A, left, NULL)                               \
                                   : blas_mat_qr(ctx, A, left, right);                             \
        case EIGH:                                                                                 \
            return has_left(p) ? WITH_INFO(blas_mat_eigh, ctx, marked, values, left)               \
                               : WITH_INFO(blas_mat_eigh, ctx, marked, values, NULL);              \
        case SVD:                                                                                  \
            if (has_left(p))                                                                       \
                return has_right(p) ? WITH_INFO(blas_mat_svd, ctx, A, left, values, right)         \
                                    : WITH_INFO(blas_mat_svd, ctx, A, left, values, NULL);         \
            return has_right(p) ? WITH_INFO(blas_mat_svd, ctx, A, NULL, values, right)             \
                                : WITH_INFO(blas_mat_svd, ctx, A, NULL, values, NULL);             \
        default: return WITH_INFO(blas_mat_pinv, ctx, A, p->default_rtol ? 0 : RTOL, left);        \
        }                                                                                          \
    }
DEFINE_CALL(float, float)
DEFINE_CALL(double, double)
DEFINE_CALL(cuComplex, float)
DEFINE_CALL(cuDoubleComplex, double)

static inline cublasStatus_t make_call(blas_ctx *ctx, const problem *p, char *memory,
                                       int *host_info) {
    static call_function *const by_type[] = {float_call, double_call, cuComplex_call,
                                             cuDoubleComplex_call};
    return by_type[p->type](ctx, p, memory, host_info);
}

#endif
