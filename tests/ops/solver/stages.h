/* A problem's calls, through the public macros. */
#ifndef TESTS_OPS_SOLVER_STAGES_H
#define TESTS_OPS_SOLVER_STAGES_H

#include <tgblas.h>

#include "problem.h"

/* Stage 0 or 1 of `p`, whose memory is on the device at `memory`. */
typedef cublasStatus_t stage_function(blas_ctx *ctx, const problem *p, char *memory, int32_t stage);

stage_function run_stage_without_cusolver;

static inline blas_view_int integers_at(char *memory, const block *b) {
    return blas_vector((int *)(void *)(memory + b->offset), b->rows, 1);
}

#define DEFINE_STAGES(T)                                                                           \
    static inline blas_view(T) T##_at(char *memory, const block *b) {                              \
        T *const data = (T *)(void *)(memory + b->offset);                                         \
        return blas_batch(b->down == 1 && b->across >= b->rows                                     \
                              ? blas_col_major(data, b->rows, b->cols, b->across)                  \
                              : blas_row_major(data, b->rows, b->cols, b->down),                   \
                          b->count, b->along);                                                     \
    }                                                                                              \
    static inline cublasStatus_t T##_stage(blas_ctx *ctx, const problem *p, char *memory,          \
                                           int32_t stage) {                                        \
        const blas_view(T) A = T##_at(memory, &p->A), B = T##_at(memory, &p->B),                   \
                           marked = p->upper ? blas_upper(A) : blas_lower(A);                      \
        const blas_view_int pivots = integers_at(memory, &p->pivots),                              \
                            info = integers_at(memory, &p->info);                                  \
        switch (p->solver) {                                                                       \
        case LU:                                                                                   \
            return stage ? blas_mat_lu_solve(ctx, A, pivots, B)                                    \
                         : blas_mat_lu(ctx, A, pivots, info);                                      \
        case CHOLESKY:                                                                             \
            return stage ? blas_mat_cholesky_solve(ctx, marked, B)                                 \
                         : blas_mat_cholesky(ctx, writes_zeros_above(p) ? A : marked, info);       \
        case SOLVE: return blas_mat_solve(ctx, A, B, info);                                        \
        case INVERSE: return blas_mat_inverse(ctx, A, B, info);                                    \
        case LSTSQ: return blas_mat_lstsq(ctx, A, B, info);                                        \
        default:                                                                                   \
            return B.cols == 1 ? blas_mat_trsv(ctx, marked, B)                                     \
                               : blas_mat_trsm(ctx, CUBLAS_SIDE_LEFT, 1, marked, B);               \
        }                                                                                          \
    }
DEFINE_STAGES(float)
DEFINE_STAGES(double)
DEFINE_STAGES(cuComplex)
DEFINE_STAGES(cuDoubleComplex)

static inline cublasStatus_t run_stage(blas_ctx *ctx, const problem *p, char *memory,
                                       int32_t stage) {
    static stage_function *const by_type[] = {float_stage, double_stage, cuComplex_stage,
                                              cuDoubleComplex_stage};
    return by_type[p->type](ctx, p, memory, stage);
}

#endif
