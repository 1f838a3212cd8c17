/* QR on CUDA: one kernel for small matrices, and the tiled QR for the rest. impl.h says what a back
 * end defines. */
#ifndef TGBLAS_OPS_QR_CUDA_H
#define TGBLAS_OPS_QR_CUDA_H

#include "cuda_tiled.h"
#include "kernel.h"

static inline void tgblas_tiled_qr_sequence(tgblas_call *call, const void *d) {
    tgblas_run_tiled_qr(call, (const tgblas_decomposition *)d);
}

TGBLAS_NOINLINE void tgblas_run_qr(tgblas_call *call, const tgblas_decomposition *d) {
    const tgblas_decomposition_method method = {"qr", {NULL}, {tgblas_qr_kernel_source()},
                                                0,    3,      false};
    if (tgblas_is_small_decomposition(d, &method))
        tgblas_run_small_decomposition(call, d, &method, 0, 0);
    else
        tgblas_run_compiling_together(call, tgblas_tiled_qr_sequence, d);
}

static inline tgblas_solver_method tgblas_lstsq_method(void) {
    const tgblas_solver_method method = {
        "lstsq",
        "lstsq info",
        tgblas_qr_tests_source(),
        {TGBLAS_HOUSEHOLDER_FRAGMENTS, tgblas_lstsq_method_source()}};
    return method;
}

static inline bool tgblas_lstsq_by_kernel(tgblas_call *call, const tgblas_system *s) {
    if (!tgblas_fits_fused_path(s)) return false;
    const tgblas_solver_method method = tgblas_lstsq_method();
    const tgblas_solver_desc desc = tgblas_solver_desc_of(s);
    tgblas_run_fused_solver(call, &desc, &method);
    return true;
}

typedef struct {
    const tgblas_view *A;
    const tgblas_system *system;
} tgblas_triangularisation;

/* B's launches use the same kernels as A's, so none is missing once B has changed. */
TGBLAS_COLD void tgblas_triangularise_sequence(tgblas_call *call, const void *subject) {
    const tgblas_triangularisation *t = (const tgblas_triangularisation *)subject;
    const tgblas_system *s = t->system;
    const tgblas_solver_method method = tgblas_lstsq_method();
    const tgblas_workspace_mark mark = tgblas_mark_workspace(call);
    tgblas_compile_info_kernel(call, tgblas_solver_desc_of(s), &method);
    tgblas_tiled_qr qr = tgblas_begin_tiled_qr(call, t->A, s->B.count, /*keeps_reflectors=*/false);
    tgblas_tiled_geqrf(call, &qr, t->A, &s->A, &s->B);
    tgblas_release_workspace(call, mark);
}

static inline void tgblas_run_triangularise(tgblas_call *call, const tgblas_view *A,
                                            const tgblas_system *s) {
    const tgblas_triangularisation t = {A, s};
    if (s->B.cols > TGBLAS_SOLVER_MAX_SIZE)
        TGBLAS_FAIL(call, CUBLAS_STATUS_NOT_SUPPORTED, "B has 2^30 or more columns");
    tgblas_run_compiling_together(call, tgblas_triangularise_sequence, &t);
}

static inline void tgblas_run_qr_info(tgblas_call *call, const tgblas_system *s) {
    const tgblas_solver_method method = tgblas_lstsq_method();
    const tgblas_solver_desc desc = tgblas_solver_desc_of(s);
    tgblas_run_info_kernel(call, &desc, &method, false);
}

#endif
