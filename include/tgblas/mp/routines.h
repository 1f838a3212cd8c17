/* gemm, trsm, syrk and geadd on distributed matrices. Each call checks its arguments on every
 * process, and then passes a tgblas_mp_desc to the back end. */
#ifndef TGBLAS_MP_ROUTINES_H
#define TGBLAS_MP_ROUTINES_H

#include "../pointer/level1.h"
#include "operands.h"

typedef struct {
    tgblas_collective collective;
    tgblas_mp_desc desc;
    tgblas_mp_layout output;
    const char *output_name;
} tgblas_mp_call;

/* A matrix with a shape and no data. */
static inline tgblas_mp_matrix tgblas_mp_shape(int64_t rows, int64_t cols) {
    tgblas_mp_matrix matrix = TGBLAS_ZEROED;
    matrix.rows = rows, matrix.cols = cols;
    return matrix;
}

static inline tgblas_mp_matrix tgblas_mp_matrix_of(const tgblas_call *call,
                                                   const tgblas_mp_layout *m) {
    tgblas_mp_matrix matrix = tgblas_mp_shape(m->rows, m->cols);
    matrix.data = call->status ? NULL : tgblas_allocation_of(m->memory).data;
    matrix.ld = tgblas_max(tgblas_local_count(m->rows, m->block, m->coords.row, m->coords.rows), 1);
    matrix.local_cols = tgblas_local_count(m->cols, m->block, m->coords.col, m->coords.cols);
    return matrix;
}

static inline void tgblas_start_mp_call(tgblas_mp_call *mp, blas_grid *grid, const char *site,
                                        const char *name, tgblas_mp_routine routine,
                                        tgblas_type type, const void *output) {
    tgblas_start_collective(&mp->collective, grid, site, name, type);
    memset(&mp->desc, 0, sizeof mp->desc);
    mp->output_name = routine == TGBLAS_MP_TRSM ? "B" : "C";
    mp->output = tgblas_mp_operand(&mp->collective, mp->output_name, output);
    mp->desc.routine = routine;
    mp->desc.c = tgblas_mp_matrix_of(&mp->collective.call, &mp->output);
    mp->desc.k = 1;
}

static inline tgblas_mp_matrix tgblas_mp_input(tgblas_mp_call *mp, const char *name,
                                               const void *array) {
    tgblas_call *call = &mp->collective.call;
    const tgblas_mp_layout m = tgblas_mp_operand(&mp->collective, name, array);
    const tgblas_mp_matrix input = tgblas_mp_matrix_of(call, &m);
    if (m.block && mp->output.block && m.block != mp->output.block)
        TGBLAS_REFUSE(call,
                      "%s has .block %" PRId64 ", but %s has %" PRId64 "; they must be the same",
                      name, m.block, mp->output_name, mp->output.block);
    if (input.data && input.data == mp->desc.c.data)
        TGBLAS_REFUSE(call, "the output %s is also %s", mp->output_name, name);
    return input;
}

/* Checks a cuBLAS enum argument, whose values go from 0 to `last`. */
static inline void tgblas_mp_flag(tgblas_mp_call *mp, const char *name, int32_t flag, int32_t last,
                                  const char *choices) {
    if (flag < 0 || flag > last)
        TGBLAS_REFUSE(&mp->collective.call, "%s is %" PRId32 ", but it must be %s", name, flag,
                      choices);
    tgblas_require_same(&mp->collective, name, &flag, sizeof flag);
}

static inline cublasOperation_t tgblas_mp_op(tgblas_mp_call *mp, const char *name,
                                             cublasOperation_t op) {
    tgblas_mp_flag(mp, name, (int32_t)op, CUBLAS_OP_C, "CUBLAS_OP_N, CUBLAS_OP_T or CUBLAS_OP_C");
    return op == CUBLAS_OP_C && !tgblas_is_complex(mp->collective.call.type) ? CUBLAS_OP_T : op;
}

static inline cublasFillMode_t tgblas_mp_uplo(tgblas_mp_call *mp, cublasFillMode_t uplo) {
    tgblas_mp_flag(mp, "uplo", (int32_t)uplo, CUBLAS_FILL_MODE_UPPER,
                   "CUBLAS_FILL_MODE_LOWER or CUBLAS_FILL_MODE_UPPER");
    return uplo;
}

/* Checks a scalar, and brings it to the host, where both back ends take it. */
TGBLAS_NOINLINE cuDoubleComplex tgblas_mp_scalar(tgblas_mp_call *mp, const char *name,
                                                 tgblas_coefficient_ref given) {
    tgblas_call *call = &mp->collective.call;
    tgblas_coefficient c = tgblas_coefficient_of(given);
    cuDoubleComplex bits = {0, 0};
    tgblas_scalar_input(call, name, &c);
    if (!tgblas_is_on_host(&c.view)) {
        tgblas_transfer_bytes(call, false, &bits, c.view.data, (size_t)tgblas_size_of(call->type));
        c.value = tgblas_load(call->type, &bits, 0);
        if (c.view.flags & TGBLAS_CONJUGATED) c.value.im = -c.value.im;
    }
    tgblas_store(call->type, &bits, 0, c.value);
    tgblas_require_same(&mp->collective, name, &bits, sizeof bits);
    return bits;
}

static inline tgblas_mp_matrix tgblas_after_op(tgblas_mp_matrix a, cublasOperation_t op) {
    return op == CUBLAS_OP_N ? a : tgblas_mp_shape(a.cols, a.rows);
}

/* Requires a shape, with a message such as "op(A) is 2x3, so C must be 2x2, but it is 3x3". */
static inline void tgblas_mp_need(tgblas_mp_call *mp, const char *name, tgblas_mp_matrix has,
                                  int64_t rows, int64_t cols, const char *cause,
                                  tgblas_mp_matrix c) {
    if (has.rows != rows || has.cols != cols)
        TGBLAS_REFUSE(&mp->collective.call,
                      "%s is " TGBLAS_SHAPE_FORMAT ", so %s must be " TGBLAS_SHAPE_FORMAT
                      ", but it is " TGBLAS_SHAPE_FORMAT,
                      cause, c.rows, c.cols, name, rows, cols, has.rows, has.cols);
}

/* C = beta C on the local matrix, for when alpha or k is 0. cuBLASMp would read A although alpha is
 * 0, fail on an empty gemm, and ignore beta in a syrk with k = 0. */
static inline void tgblas_scale_local_matrix(tgblas_mp_call *mp) {
    tgblas_call *call = &mp->collective.call;
    const tgblas_mp_desc *desc = &mp->desc;
    const tgblas_grid_coords p = mp->output.coords;
    const int64_t block = mp->output.block;
    const tgblas_view local = tgblas_local_matrix(call->type, &mp->output);
    const tgblas_number beta = tgblas_load(call->type, &desc->beta, 0);
    const bool triangle = desc->routine == TGBLAS_MP_SYRK,
               upper = desc->uplo == CUBLAS_FILL_MODE_UPPER;
    for (int64_t j = 0; !tgblas_is_empty(&local) && j < (triangle ? local.cols : 1); j++) {
        const int64_t edge =
                          tgblas_local_count(tgblas_global_index(j, block, p.col, p.cols) + upper,
                                             block, p.row, p.rows),
                      first = triangle && !upper ? edge : 0,
                      n = !triangle ? local.rows * local.cols
                          : upper   ? edge
                                    : local.rows - edge;
        void *column = tgblas_at(call->type, local.data, first + j * local.rows);
        if (tgblas_is_zero(beta))
            tgblas_zero_bytes(call, column, (size_t)(n * tgblas_size_of(call->type)));
        else
            (void)tgblas_scal(call, n,
                              tgblas_value(beta.im == 0 ? TGBLAS_D : TGBLAS_Z, beta.re, beta.im),
                              column, 1);
    }
}

static inline void tgblas_run_on_mp_backend(tgblas_mp_call *mp) {
    tgblas_call *call = &mp->collective.call;
    tgblas_mp_desc *desc = &mp->desc;
    tgblas_mp_backend *backend = &mp->collective.grid->backend;

    /* A block size larger than the matrices does not change the layout, but the workspace grows
     * with it. */
    desc->block =
        tgblas_min(mp->output.block, tgblas_max(tgblas_max(desc->c.rows, desc->c.cols), desc->k));
    tgblas_mp_workspace workspace = {NULL, NULL, 0, 0};
    tgblas_mp_backend_prepare(call, backend, desc, &workspace);
    workspace.device = tgblas_workspace(call, workspace.device_bytes);
    if (workspace.host_bytes) workspace.host = tgblas_host_buffer(call, workspace.host_bytes);
    if (tgblas_all_succeeded(&mp->collective))
        tgblas_mp_backend_run(call, backend, desc, &workspace);
    free(workspace.host);
}

TGBLAS_NOINLINE cublasStatus_t tgblas_finish_mp_call(tgblas_mp_call *mp) {
    const tgblas_mp_desc *desc = &mp->desc;
    if (tgblas_all_succeeded(&mp->collective) && desc->c.rows && desc->c.cols) {
        if (desc->k && !tgblas_is_zero(tgblas_load(mp->collective.call.type, &desc->alpha, 0)))
            tgblas_run_on_mp_backend(mp);
        else
            tgblas_scale_local_matrix(mp);
        if (mp->collective.call.ctx->debug) tgblas_wait(&mp->collective.call);
        (void)tgblas_all_succeeded(&mp->collective);
    }
    return tgblas_end_collective(&mp->collective);
}

TGBLAS_NOINLINE cublasStatus_t tgblas_mp_gemm(blas_grid *grid, const char *site, tgblas_type type,
                                              const void *C, const void *A, const void *B,
                                              cublasOperation_t transa, cublasOperation_t transb,
                                              tgblas_coefficient_ref alpha,
                                              tgblas_coefficient_ref beta) {
    tgblas_mp_call mp;
    tgblas_mp_desc *desc = &mp.desc;
    tgblas_start_mp_call(&mp, grid, site, "blas_mp_gemm", TGBLAS_MP_GEMM, type, C);
    desc->transa = tgblas_mp_op(&mp, "transa", transa);
    desc->transb = tgblas_mp_op(&mp, "transb", transb);
    desc->a = tgblas_mp_input(&mp, "A", A);
    desc->b = tgblas_mp_input(&mp, "B", B);
    desc->alpha = tgblas_mp_scalar(&mp, "alpha", alpha);
    desc->beta = tgblas_mp_scalar(&mp, "beta", beta);
    const tgblas_mp_matrix a = tgblas_after_op(desc->a, transa),
                           b = tgblas_after_op(desc->b, transb);
    tgblas_mp_need(&mp, "op(B)", b, a.cols, b.cols, "op(A)", a);
    const tgblas_mp_matrix product = tgblas_mp_shape(a.rows, b.cols);
    tgblas_mp_need(&mp, "C", desc->c, a.rows, b.cols, "op(A) op(B)", product);
    desc->k = a.cols;
    return tgblas_finish_mp_call(&mp);
}

TGBLAS_NOINLINE cublasStatus_t tgblas_mp_trsm(blas_grid *grid, const char *site, tgblas_type type,
                                              const void *B, const void *A, cublasSideMode_t side,
                                              cublasFillMode_t uplo, cublasOperation_t trans,
                                              cublasDiagType_t diag, tgblas_coefficient_ref alpha) {
    tgblas_mp_call mp;
    tgblas_mp_desc *desc = &mp.desc;
    tgblas_start_mp_call(&mp, grid, site, "blas_mp_trsm", TGBLAS_MP_TRSM, type, B);
    tgblas_mp_flag(&mp, "side", (int32_t)side, CUBLAS_SIDE_RIGHT,
                   "CUBLAS_SIDE_LEFT or CUBLAS_SIDE_RIGHT");
    tgblas_mp_flag(&mp, "diag", (int32_t)diag, CUBLAS_DIAG_UNIT,
                   "CUBLAS_DIAG_NON_UNIT or CUBLAS_DIAG_UNIT");
    desc->side = side, desc->diag = diag;
    desc->uplo = tgblas_mp_uplo(&mp, uplo);
    desc->transa = tgblas_mp_op(&mp, "trans", trans);
    desc->a = tgblas_mp_input(&mp, "A", A);
    desc->alpha = tgblas_mp_scalar(&mp, "alpha", alpha);
    const int64_t n = side == CUBLAS_SIDE_LEFT ? desc->c.rows : desc->c.cols;
    tgblas_mp_need(&mp, "A", desc->a, n, n, "B", desc->c);
    return tgblas_finish_mp_call(&mp);
}

TGBLAS_NOINLINE cublasStatus_t tgblas_mp_syrk(blas_grid *grid, const char *site, tgblas_type type,
                                              const void *C, const void *A, cublasFillMode_t uplo,
                                              cublasOperation_t trans, tgblas_coefficient_ref alpha,
                                              tgblas_coefficient_ref beta) {
    tgblas_mp_call mp;
    tgblas_mp_desc *desc = &mp.desc;
    tgblas_start_mp_call(&mp, grid, site, "blas_mp_syrk", TGBLAS_MP_SYRK, type, C);
    desc->uplo = tgblas_mp_uplo(&mp, uplo);
    desc->transa = tgblas_mp_op(&mp, "trans", trans);
    if (desc->transa == CUBLAS_OP_C)
        TGBLAS_FAIL(
            &mp.collective.call, CUBLAS_STATUS_NOT_SUPPORTED,
            "a complex syrk cannot take CUBLAS_OP_C, and there is no herk; use blas_mp_gemm");
    desc->a = tgblas_mp_input(&mp, "A", A);
    desc->alpha = tgblas_mp_scalar(&mp, "alpha", alpha);
    desc->beta = tgblas_mp_scalar(&mp, "beta", beta);
    const tgblas_mp_matrix a = tgblas_after_op(desc->a, trans);
    tgblas_mp_need(&mp, "C", desc->c, a.rows, a.rows, "op(A)", a);
    desc->k = a.cols;
    return tgblas_finish_mp_call(&mp);
}

TGBLAS_NOINLINE cublasStatus_t tgblas_mp_geadd(blas_grid *grid, const char *site, tgblas_type type,
                                               const void *C, const void *A,
                                               cublasOperation_t trans,
                                               tgblas_coefficient_ref alpha,
                                               tgblas_coefficient_ref beta) {
    tgblas_mp_call mp;
    tgblas_mp_desc *desc = &mp.desc;
    tgblas_start_mp_call(&mp, grid, site, "blas_mp_geadd", TGBLAS_MP_GEADD, type, C);
    desc->transa = tgblas_mp_op(&mp, "trans", trans);
    desc->a = tgblas_mp_input(&mp, "A", A);
    desc->alpha = tgblas_mp_scalar(&mp, "alpha", alpha);
    desc->beta = tgblas_mp_scalar(&mp, "beta", beta);
    const tgblas_mp_matrix a = tgblas_after_op(desc->a, trans);
    tgblas_mp_need(&mp, "C", desc->c, a.rows, a.cols, "op(A)", a);
    return tgblas_finish_mp_call(&mp);
}

#endif
