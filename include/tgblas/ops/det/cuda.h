/* Determinants on CUDA: launching the fused path, and the steps around an unfused LU. */
#ifndef TGBLAS_OPS_DET_CUDA_H
#define TGBLAS_OPS_DET_CUDA_H

#include "../lu/cuda.h"
#include "desc.h"
#include "kernel.h"

#define TGBLAS_DET_FRAGMENTS                                                                       \
    tgblas_det_exponent_source(), tgblas_equilibrate_source(), tgblas_pivot_product_source()

/* The results take the places of the solver kernel's operands B and EXTRA. */
static inline bool tgblas_try_fused_det(tgblas_call *call, const tgblas_det_desc *det) {
    if (!tgblas_fits_fused_path(&det->lu.system)) return false;
    const tgblas_solver_method method = {
        "det",
        NULL,
        tgblas_lu_tests_source(),
        {tgblas_lu_factor_source(), TGBLAS_DET_FRAGMENTS, tgblas_det_method_source()}};
    tgblas_solver_desc desc = tgblas_solver_desc_of(&det->lu.system);
    desc.b = det->value;
    desc.extra = det->logabs;
    tgblas_run_fused_solver(call, &desc, &method);
    return true;
}

/* One kernel has both steps, which saves compiling a second one. */
TGBLAS_COLD cublasStatus_t tgblas_launch_det_step(tgblas_device *device,
                                                  const tgblas_det_desc *desc, bool is_factored) {
    const tgblas_view *A = &desc->lu.system.A;
    const int32_t n = (int32_t)A->cols, threads = tgblas_det_step_threads(n);
    const char *const fragments[] = {TGBLAS_GROUP_FRAGMENTS, tgblas_lu_tests_source(),
                                     tgblas_failure_source(), TGBLAS_DET_FRAGMENTS,
                                     tgblas_det_step_source()};
    const tgblas_constant constants[] = {
        tgblas_index_type(false), {"STEPS", 0},         {"IN_SMEM", false},
        {"LANES", threads},       {"COLUMN_LANES", 32},
    };
    const tgblas_operand operands[] = {tgblas_operand_of(A), desc->value,
                                       tgblas_strided_operand(TGBLAS_INT, desc->exponents, 0, 0, 1),
                                       desc->logabs, tgblas_pivots_of(&desc->lu)};
    const tgblas_kernel kernel = {"det step", TGBLAS_LIST(fragments), TGBLAS_LIST(constants),
                                  TGBLAS_LIST(operands), NULL};
    const tgblas_grid grid = {A->count, (uint32_t)threads, 1, 0};
    const void *arguments[] = {operands, &n, &is_factored};
    return tgblas_launch(device, &kernel, grid, arguments);
}

static inline cublasStatus_t tgblas_run_equilibrate(tgblas_device *device,
                                                    const tgblas_det_desc *desc) {
    return tgblas_launch_det_step(device, desc, /*is_factored=*/false);
}

static inline cublasStatus_t tgblas_run_pivot_product(tgblas_device *device,
                                                      const tgblas_det_desc *desc) {
    return tgblas_launch_det_step(device, desc, /*is_factored=*/true);
}

#endif
