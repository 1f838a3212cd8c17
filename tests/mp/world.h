/* The processes that mpirun has started. All run the same tests, on the same random numbers. */
#ifndef TESTS_MP_WORLD_H
#define TESTS_MP_WORLD_H

#include <tgblas/mp.h>

#include "support/views.h"

extern int rank, processes;

/* On the shared context: the squarest grid, then one column, and one row where that is another. */
extern blas_grid *grids[3];
extern int32_t grid_count;

/* `call` gives `status` on all processes, with one message, which has each of the parts. */
#define expect_all_fail(ctx, status, call, ...)                                                    \
    (EXPECT_FAILURE(ctx, status, call, #call, __VA_ARGS__),                                        \
     expect_one_failure_at(HERE, ctx, status))
#define expect_all_refuse(call, ...)                                                               \
    (EXPECT_FAILURE(gpu, CUBLAS_STATUS_INVALID_VALUE, call, #call, __VA_ARGS__),                   \
     expect_one_failure_at(HERE, gpu, CUBLAS_STATUS_INVALID_VALUE))
void expect_one_failure_at(source_line where, blas_ctx *ctx, cublasStatus_t status);

#endif
