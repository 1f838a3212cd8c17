/* eigh on CUDA: one kernel up to 64x64, and cuSOLVER beyond. */
#ifndef TGBLAS_OPS_EIGH_CUDA_H
#define TGBLAS_OPS_EIGH_CUDA_H

#include "../../view/bounds.h"
#include "cusolver.h"
#include "kernel.h"

/* For an A that needs cuSOLVER: fails the call if it cannot be used. */
TGBLAS_COLD void tgblas_need_cusolver(tgblas_call *call, const tgblas_view *A) {
#ifdef TGBLAS_CUSOLVER
    (void)A;
    tgblas_refuse_if_recording(call, "waits for cuSOLVER at this size");
#else
    TGBLAS_FAIL(call, CUBLAS_STATUS_NOT_SUPPORTED,
                "A is " TGBLAS_SHAPE_FORMAT ", and with more than %d rows and columns this needs "
                "cuSOLVER: compile with -DTGBLAS_CUSOLVER, and link with -lcusolver",
                A->rows, A->cols, TGBLAS_SMALL_DECOMPOSITION);
#endif
}

TGBLAS_NOINLINE void tgblas_run_eigh(tgblas_call *call, const tgblas_decomposition *d) {
    const tgblas_decomposition_method method = {
        "eigh",
        {TGBLAS_ITERATION_FRAGMENTS},
        {tgblas_tridiagonal_source(), tgblas_eigh_kernel_source()},
        /*extra_columns=*/1,
        /*vectors=*/4,
        /*has_square=*/false};
    if (d->A.rows <= TGBLAS_SMALL_DECOMPOSITION) {
        tgblas_run_small_decomposition(call, d, &method, 0, 0);
        return;
    }
    tgblas_need_cusolver(call, &d->A);
#ifdef TGBLAS_CUSOLVER
    tgblas_run_compiling_together(call, tgblas_eigh_by_cusolver, d);
#endif
}

#endif
