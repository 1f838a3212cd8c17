/* QR on CUDA: one kernel for small matrices, cuSOLVER for the largest if it is linked, and the
 * tiled QR for the rest. impl.h says what a back end defines. */
#ifndef TGBLAS_OPS_QR_CUDA_H
#define TGBLAS_OPS_QR_CUDA_H

#include "cuda_tiled.h"
#include "cusolver.h"
#include "kernel.h"
#include "kernel_registers.h"

/* For an m x n matrix with `extra_cols` right-hand sides. cuSOLVER's sums over a longer column lose
 * accuracy. Its workspace is up to five times the matrix, and it counts both in an int. */
static inline bool tgblas_qr_suits_cusolver(const tgblas_view *A, int64_t extra_cols,
                                            int64_t count) {
    const int64_t m = A->rows, k = tgblas_min(m, A->cols),
                  side = tgblas_cusolver_qr_min_side(A->type);
    return k >= side / 4 && m * k >= side * side * (count > 1 ? 4 : 1) &&
           m <= tgblas_max(65536, 16 * k) && A->cols + extra_cols <= INT32_MAX / 6 / m;
}

/* A tgblas_sequence on a tgblas_decomposition. */
TGBLAS_COLD void tgblas_large_qr(tgblas_call *call, const void *args) {
    const tgblas_decomposition *d = (const tgblas_decomposition *)args;
#if TGBLAS_HAS_CUSOLVER
    const tgblas_workspace_mark mark = tgblas_mark_workspace(call);
    const bool is_done =
        tgblas_qr_suits_cusolver(&d->A, 0, d->count) && tgblas_qr_by_cusolver(call, d);
    tgblas_release_workspace(call, mark);
    if (is_done) return;
#endif
    tgblas_run_tiled_qr(call, d);
}

TGBLAS_NOINLINE void tgblas_run_qr(tgblas_call *call, const tgblas_decomposition *d) {
    const tgblas_decomposition_method method = {"qr",
                                                {NULL},
                                                {tgblas_qr_kernel_source()},
                                                /*extra_columns=*/0,
                                                /*vectors=*/3,
                                                /*has_square=*/false};
    if (tgblas_is_small_decomposition(d, &method))
        tgblas_run_small_decomposition(call, d, &method, 0, 0);
    else
        tgblas_run_compiling_together(call, tgblas_large_qr, d);
}

static inline tgblas_solver_method tgblas_lstsq_method(void) {
    const tgblas_solver_method method = {
        "lstsq",
        "lstsq info",
        tgblas_qr_tests_source(),
        {TGBLAS_HOUSEHOLDER_FRAGMENTS, tgblas_lstsq_method_source()}};
    return method;
}

/* A large batch of medium systems, if their columns fit registers and their tiles shared memory. */
static inline bool tgblas_lstsq_in_registers(tgblas_call *call, const tgblas_system *s) {
    const tgblas_solver_desc desc = tgblas_solver_desc_of(s);
    const int64_t step = TGBLAS_LSTSQ_SIZE_STEP;
    tgblas_solver_config c = TGBLAS_ZEROED;
    c.m = tgblas_round_up(desc.m, step);
    c.n = tgblas_round_up(desc.n, step);
    c.nrhs = desc.nrhs == 1 ? 1 : TGBLAS_SMALL_SIZE;
    const int64_t columns_per_lane = TGBLAS_LSTSQ_BYTES_PER_LANE / tgblas_size_of(s->A.type) / c.m;
    if (!tgblas_is_large_batch(desc.count) || desc.n <= TGBLAS_SMALL_SIZE || desc.nrhs > c.nrhs ||
        !columns_per_lane || tgblas_tile_bytes(&c, s->A.type) > TGBLAS_SOLVER_TILE_BYTES)
        return false;
    c.lanes = 32 * (int32_t)tgblas_ceil_div(c.n - 1 + c.nrhs, 32 * columns_per_lane);

    const tgblas_solver_method method = {"lstsq in registers",
                                         NULL,
                                         tgblas_qr_tests_source(),
                                         {tgblas_reflector_source(),
                                          tgblas_register_columns_source(),
                                          tgblas_lstsq_in_registers_source()}};
    if (tgblas_ok(call))
        tgblas_require_kernel(call, tgblas_launch_solver(&call->ctx->device, &desc, &method, &c));
    return true;
}

static inline bool tgblas_lstsq_by_kernel(tgblas_call *call, const tgblas_system *s) {
    if (tgblas_lstsq_in_registers(call, s)) return true;
    if (!tgblas_fits_fused_path(s)) return false;
    const tgblas_solver_method method = tgblas_lstsq_method();
    const tgblas_solver_desc desc = tgblas_solver_desc_of(s);
    tgblas_run_fused_solver(call, &desc, &method);
    return true;
}

/* Returns false if the system is left to the tiled QR. */
static inline bool tgblas_triangularise_by_cusolver(tgblas_call *call, const tgblas_view *A,
                                                    const tgblas_system *s) {
#if TGBLAS_HAS_CUSOLVER
    if (!tgblas_qr_suits_cusolver(A, s->B.cols, s->B.count)) return false;
    const tgblas_view tau = tgblas_temporary(call, A->type, A->cols, 1, s->B.count);
    tgblas_copy_view(call, A, &s->A);
    return tgblas_geqrf_by_cusolver(call, s, &tau);
#else
    (void)call, (void)A, (void)s;
    return false;
#endif
}

TGBLAS_COLD void tgblas_run_triangularise(tgblas_call *call, const tgblas_view *A,
                                          const tgblas_system *s) {
    if (s->B.cols > TGBLAS_SOLVER_MAX_SIZE)
        TGBLAS_FAIL(call, CUBLAS_STATUS_NOT_SUPPORTED, "B has 2^30 or more columns");
    const tgblas_workspace_mark mark = tgblas_mark_workspace(call);
    if (!tgblas_triangularise_by_cusolver(call, A, s)) {
        tgblas_tiled_qr qr = tgblas_begin_tiled_qr(call, A, s->B.count, /*keeps_reflectors=*/false);
        tgblas_tiled_geqrf(call, &qr, A, &s->A, &s->B);
    }
    tgblas_release_workspace(call, mark);
}

static inline void tgblas_run_qr_info(tgblas_call *call, const tgblas_system *s) {
    const tgblas_solver_method method = tgblas_lstsq_method();
    const tgblas_solver_desc desc = tgblas_solver_desc_of(s);
    tgblas_run_info_kernel(call, &desc, &method, false);
}

#endif
