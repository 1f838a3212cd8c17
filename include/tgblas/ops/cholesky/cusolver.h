/* Cholesky's factorisation by cuSOLVER's potrf; see ops/solver/cusolver.h. */
#ifndef TGBLAS_OPS_CHOLESKY_CUSOLVER_H
#define TGBLAS_OPS_CHOLESKY_CUSOLVER_H

#include "../../backend/cuda/jit/launcher.h"
#include "../solver/cusolver.h"

/* Where potrf reports a failure, it may leave a positive diagonal. This kernel of one thread puts a
 * NaN there. */
TGBLAS_SOURCE(tgblas_potrf_guard_source, {
    using T = Operand<0>;

    extern "C" __global__ void kernel(const Operands operands, int n, const int *info) {
        const int j = *info - 1;
        if (j >= 0 && j < n) *operands.at<0>(j, j, 0) = convert<T>(__uint_as_float(0x7fc00000));
    }
})

/* Before potrf it is only compiled, by a grid of no blocks, so that it cannot fail once A is
 * overwritten. */
TGBLAS_COLD cublasStatus_t tgblas_launch_potrf_guard(tgblas_device *device,
                                                     const tgblas_solver_desc *one, int *info,
                                                     bool after) {
    const char *const fragments[] = {tgblas_potrf_guard_source()};
    const tgblas_kernel kernel = {"potrf guard", TGBLAS_LIST(fragments), NULL, 0, &one->a, 1, NULL};
    const tgblas_grid grid = {after ? 1 : 0, 1, 1, 0};
    const int32_t n = (int32_t)one->n;
    const void *arguments[] = {&one->a, &n, (const void *)&info};
    return tgblas_launch(device, &kernel, grid, arguments);
}

#if TGBLAS_HAS_CUSOLVER
#define TGBLAS_POTRF_QUERY(letter, T, ...)                                                         \
    cusolverDn##letter##potrf_bufferSize(x->handle, CUBLAS_FILL_MODE_LOWER, x->n, (T *)x->a,       \
                                         x->lda, &x->lwork)
#define TGBLAS_POTRF(letter, T, ...)                                                               \
    cusolverDn##letter##potrf(x->handle, CUBLAS_FILL_MODE_LOWER, x->n, (T *)x->a, x->lda,          \
                              (T *)x->workspace, x->lwork, x->info)

static inline cusolverStatus_t tgblas_cusolver_cholesky_query(tgblas_cusolver_args *x) {
    return TGBLAS_CUSOLVER_SWITCH(x->type, TGBLAS_POTRF_QUERY);
}

static inline cusolverStatus_t tgblas_cusolver_cholesky(const tgblas_cusolver_args *x) {
    return TGBLAS_CUSOLVER_SWITCH(x->type, TGBLAS_POTRF);
}

static inline bool tgblas_cholesky_by_cusolver(tgblas_call *call, const tgblas_solver_desc *desc) {
    const tgblas_cusolver_method method = {tgblas_cusolver_cholesky_query, tgblas_cusolver_cholesky,
                                           tgblas_launch_potrf_guard};
    return tgblas_factor_by_cusolver(call, desc, &method);
}
#endif

#endif
