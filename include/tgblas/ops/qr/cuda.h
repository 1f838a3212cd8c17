/* QR on CUDA: the fused path for small matrices, cuSOLVER for a few large ones, and otherwise one
 * thread block for each matrix, in global memory. impl.h says what a back end defines. */
#ifndef TGBLAS_OPS_QR_CUDA_H
#define TGBLAS_OPS_QR_CUDA_H

#include "../solver/cuda.h"
#include "cusolver.h"
#include "kernel.h"

static inline tgblas_solver_method tgblas_qr_method(void) {
    const tgblas_solver_method method = {
        "qr", "qr info", tgblas_qr_tests_source(), {tgblas_qr_method_source()}};
    return method;
}

/* cuSOLVER's workspace is up to five times the matrix, and it counts the elements of both in an
 * int. */
static inline tgblas_solver_path tgblas_select_unfused_qr(const tgblas_system *s) {
    const int64_t elements = s->A.rows * (s->A.cols + s->B.cols);
    const bool suits_cusolver =
        elements / TGBLAS_CUSOLVER_QR_MIN_ELEMENTS >= s->B.count && elements <= INT32_MAX / 6;
    return TGBLAS_HAS_CUSOLVER && suits_cusolver ? TGBLAS_SOLVER_LIBRARY
                                                 : TGBLAS_SOLVER_OWN_KERNELS;
}

static inline tgblas_solver_path tgblas_select_qr(const tgblas_system *s) {
    return tgblas_fits_fused_path(s) ? TGBLAS_SOLVER_FUSED : tgblas_select_unfused_qr(s);
}

TGBLAS_NOINLINE void tgblas_run_qr(tgblas_call *call, const tgblas_system *s,
                                   tgblas_solver_path path) {
    const tgblas_solver_method method = tgblas_qr_method();
    tgblas_solver_desc desc = tgblas_solver_desc_of(s);
    if (path == TGBLAS_SOLVER_FUSED) {
        tgblas_run_fused_solver(call, &desc, &method);
        return;
    }
    tgblas_compile_info_kernel(call, desc, &method);
#if TGBLAS_HAS_CUSOLVER
    if (path == TGBLAS_SOLVER_LIBRARY && tgblas_qr_by_cusolver(call, &desc)) return;
#endif
    desc.steps = TGBLAS_FACTOR | TGBLAS_STORE_FACTORS;
    tgblas_solver_config in_global_memory = TGBLAS_ZEROED;
    in_global_memory.lanes =
        tgblas_global_qr_threads(desc.m * desc.n * tgblas_size_of(desc.a.type), desc.count);
    if (tgblas_ok(call))
        tgblas_require_kernel(
            call, tgblas_launch_solver(&call->ctx->device, &desc, &method, &in_global_memory));
}

static inline void tgblas_run_qr_info(tgblas_call *call, const tgblas_system *s) {
    const tgblas_solver_method method = tgblas_qr_method();
    const tgblas_solver_desc desc = tgblas_solver_desc_of(s);
    tgblas_run_info_kernel(call, &desc, &method, false);
}

#endif
