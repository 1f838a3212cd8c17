/* The solvers, compiled without cuSOLVER. The tests pass these a context from a file that was
 * compiled with cuSOLVER, as a program that mixes the two would. */
#undef TGBLAS_CUSOLVER
#undef TGBLAS_EXTERN

#include "stages.h"

cublasStatus_t run_stage_without_cusolver(blas_ctx *ctx, const problem *p, char *memory,
                                          int32_t stage) {
    return run_stage(ctx, p, memory, stage);
}
