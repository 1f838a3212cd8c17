/* The solvers as a file has them that was built without cuSOLVER. It shares its contexts with
 * files that were built with it. */
#undef TGBLAS_CUSOLVER
#undef TGBLAS_EXTERN

#include "stages.h"

cublasStatus_t run_stage_without_cusolver(blas_ctx *ctx, const problem *p, char *memory,
                                          int32_t stage) {
    return run_stage(ctx, p, memory, stage);
}
