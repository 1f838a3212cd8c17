/* gemm, trsm, syrk and geadd on distributed matrices. Each checks, and hands over to the engine. */
#ifndef TGBLAS_MP_ROUTINES_H
#define TGBLAS_MP_ROUTINES_H

#include "../pointer/level1.h"
#include "operands.h"

typedef struct {
    tgblas_collective all;
    tgblas_mp_work work;
    tgblas_layout output;
    const char *output_name;
} tgblas_mp_job;

static inline tgblas_mp_matrix tgblas_matrix_for_engine(const tgblas_call *call,
                                                        const tgblas_layout *m) {
    const tgblas_mp_matrix matrix = {
        m->rows, m->cols, call->status ? NULL : tgblas_allocation_of(m->memory).data,
        tgblas_max(tgblas_dealt(m->rows, m->block, m->seat.row, m->seat.rows), 1),
        tgblas_dealt(m->cols, m->block, m->seat.col, m->seat.cols)};
    return matrix;
}

static inline void tgblas_start_job(tgblas_mp_job *job, blas_grid *grid, const char *site,
                                    const char *name, tgblas_mp_routine routine, tgblas_type type,
                                    const void *output) {
    tgblas_start_collective(&job->all, grid, site, name, type);
    memset(&job->work, 0, sizeof job->work);
    job->output_name = routine == TGBLAS_MP_TRSM ? "B" : "C";
    job->output = tgblas_mp_operand(&job->all, job->output_name, output);
    job->work.routine = routine;
    job->work.c = tgblas_matrix_for_engine(&job->all.call, &job->output);
    job->work.k = 1;
}

static inline tgblas_mp_matrix tgblas_mp_input(tgblas_mp_job *job, const char *name,
                                               const void *array) {
    tgblas_call *call = &job->all.call;
    const tgblas_layout m = tgblas_mp_operand(&job->all, name, array);
    const tgblas_mp_matrix input = tgblas_matrix_for_engine(call, &m);
    if (m.block && job->output.block && m.block != job->output.block)
        TGBLAS_REFUSE(call,
                      "%s has .block %" PRId64 ", but %s has %" PRId64 "; they must be the same",
                      name, m.block, job->output_name, job->output.block);
    if (input.data && input.data == job->work.c.data)
        TGBLAS_REFUSE(call, "the output %s is also %s", job->output_name, name);
    return input;
}

/* The flags of each kind count from 0. */
static inline void tgblas_mp_flag(tgblas_mp_job *job, const char *name, int32_t flag, int32_t last,
                                  const char *choices) {
    if (flag < 0 || flag > last)
        TGBLAS_REFUSE(&job->all.call, "%s is %" PRId32 ", but it must be %s", name, flag, choices);
    tgblas_share(&job->all, name, &flag, sizeof flag);
}

static inline cublasOperation_t tgblas_mp_op(tgblas_mp_job *job, const char *name,
                                             cublasOperation_t op) {
    tgblas_mp_flag(job, name, (int32_t)op, CUBLAS_OP_C, "CUBLAS_OP_N, CUBLAS_OP_T or CUBLAS_OP_C");
    return op == CUBLAS_OP_C && !tgblas_is_complex(job->all.call.type) ? CUBLAS_OP_T : op;
}

static inline cublasFillMode_t tgblas_mp_uplo(tgblas_mp_job *job, cublasFillMode_t uplo) {
    tgblas_mp_flag(job, "uplo", (int32_t)uplo, CUBLAS_FILL_MODE_UPPER,
                   "CUBLAS_FILL_MODE_LOWER or CUBLAS_FILL_MODE_UPPER");
    return uplo;
}

/* The engines take scalars on the host. */
TGBLAS_NOINLINE cuDoubleComplex tgblas_mp_scalar(tgblas_mp_job *job, const char *name,
                                                 tgblas_coefficient_ref given) {
    tgblas_call *call = &job->all.call;
    tgblas_coefficient c = tgblas_coefficient_of(given);
    cuDoubleComplex bits = {0, 0};
    tgblas_scalar_input(call, name, &c);
    if (!tgblas_is_on_host(&c.view)) {
        tgblas_transfer_bytes(call, false, &bits, c.view.data, (size_t)tgblas_size_of(call->type));
        c.value = tgblas_load(call->type, &bits, 0);
        if (c.view.flags & TGBLAS_CONJUGATED) c.value.im = -c.value.im;
    }
    tgblas_store(call->type, &bits, 0, c.value);
    tgblas_share(&job->all, name, &bits, sizeof bits);
    return bits;
}

static inline tgblas_mp_matrix tgblas_after_op(tgblas_mp_matrix a, cublasOperation_t op) {
    const tgblas_mp_matrix turned = {a.cols, a.rows, NULL, 0, 0};
    return op == CUBLAS_OP_N ? a : turned;
}

/* "op(A) is 2x3, so C must be 2x2, but it is 3x3" */
static inline void tgblas_mp_need(tgblas_mp_job *job, const char *name, tgblas_mp_matrix has,
                                  int64_t rows, int64_t cols, const char *cause,
                                  tgblas_mp_matrix c) {
    if (has.rows != rows || has.cols != cols)
        TGBLAS_REFUSE(&job->all.call,
                      "%s is " TGBLAS_SHAPE_FORMAT ", so %s must be " TGBLAS_SHAPE_FORMAT
                      ", but it is " TGBLAS_SHAPE_FORMAT,
                      cause, c.rows, c.cols, name, rows, cols, has.rows, has.cols);
}

/* The output times beta, where there is nothing to add to it. cuBLASMp would read A though alpha is
 * 0, fail on an empty gemm, and leave out beta in a syrk with k = 0. */
static inline void tgblas_scale_own_part(tgblas_mp_job *job) {
    tgblas_call *call = &job->all.call;
    const tgblas_mp_work *w = &job->work;
    const tgblas_seat p = job->output.seat;
    const int64_t block = job->output.block;
    const tgblas_view part = tgblas_own_part(call->type, &job->output);
    const tgblas_number beta = tgblas_load(call->type, &w->beta, 0);
    const bool triangle = w->routine == TGBLAS_MP_SYRK, upper = w->uplo == CUBLAS_FILL_MODE_UPPER;
    for (int64_t j = 0; !tgblas_is_empty(&part) && j < (triangle ? part.cols : 1); j++) {
        const int64_t edge = tgblas_dealt(tgblas_global(j, block, p.col, p.cols) + upper, block,
                                          p.row, p.rows),
                      first = triangle && !upper ? edge : 0,
                      n = !triangle ? part.rows * part.cols
                          : upper   ? edge
                                    : part.rows - edge;
        void *run = tgblas_at(call->type, part.data, first + j * part.rows);
        if (tgblas_is_zero(beta))
            tgblas_zero_bytes(call, run, (size_t)(n * tgblas_size_of(call->type)));
        else
            (void)tgblas_scal(call, n,
                              tgblas_value(beta.im == 0 ? TGBLAS_D : TGBLAS_Z, beta.re, beta.im),
                              run, 1);
    }
}

static inline void tgblas_hand_to_engine(tgblas_mp_job *job) {
    tgblas_call *call = &job->all.call;
    tgblas_mp_work *w = &job->work;
    tgblas_engine *engine = &job->all.grid->engine;

    /* A block larger than the matrices changes no layout, but the workspace grows with it. */
    w->block = tgblas_min(job->output.block, tgblas_max(tgblas_max(w->c.rows, w->c.cols), w->k));
    tgblas_mp_room room = {NULL, NULL, 0, 0};
    tgblas_engine_prepare(call, engine, w, &room);
    room.device = tgblas_workspace(call, room.device_bytes);
    if (room.host_bytes) room.host = tgblas_host_buffer(call, room.host_bytes);
    if (tgblas_agree(&job->all)) tgblas_engine_run(call, engine, w, &room);
    free(room.host);
}

TGBLAS_NOINLINE cublasStatus_t tgblas_finish_job(tgblas_mp_job *job) {
    const tgblas_mp_work *w = &job->work;
    if (tgblas_agree(&job->all) && w->c.rows && w->c.cols) {
        if (w->k && !tgblas_is_zero(tgblas_load(job->all.call.type, &w->alpha, 0)))
            tgblas_hand_to_engine(job);
        else
            tgblas_scale_own_part(job);
        if (job->all.call.ctx->debug) tgblas_wait(&job->all.call);
        (void)tgblas_agree(&job->all);
    }
    return tgblas_end_collective(&job->all);
}

/* C = alpha op(A) op(B) + beta C */
TGBLAS_NOINLINE cublasStatus_t tgblas_mp_gemm(blas_grid *grid, const char *site, tgblas_type type,
                                              const void *C, const void *A, const void *B,
                                              cublasOperation_t transa, cublasOperation_t transb,
                                              tgblas_coefficient_ref alpha,
                                              tgblas_coefficient_ref beta) {
    tgblas_mp_job job;
    tgblas_mp_work *w = &job.work;
    tgblas_start_job(&job, grid, site, "blas_mp_gemm", TGBLAS_MP_GEMM, type, C);
    w->transa = tgblas_mp_op(&job, "transa", transa);
    w->transb = tgblas_mp_op(&job, "transb", transb);
    w->a = tgblas_mp_input(&job, "A", A);
    w->b = tgblas_mp_input(&job, "B", B);
    w->alpha = tgblas_mp_scalar(&job, "alpha", alpha);
    w->beta = tgblas_mp_scalar(&job, "beta", beta);
    const tgblas_mp_matrix a = tgblas_after_op(w->a, transa), b = tgblas_after_op(w->b, transb);
    tgblas_mp_need(&job, "op(B)", b, a.cols, b.cols, "op(A)", a);
    const tgblas_mp_matrix product = {a.rows, b.cols, NULL, 0, 0};
    tgblas_mp_need(&job, "C", w->c, a.rows, b.cols, "op(A) op(B)", product);
    w->k = a.cols;
    return tgblas_finish_job(&job);
}
#define blas_mp_gemm(grid, transa, transb, alpha, A, B, beta, C)                                   \
    tgblas_mp_gemm(TGBLAS_GRID("blas_mp_gemm", grid), TGBLAS_MP_OUT("blas_mp_gemm", C),            \
                   TGBLAS_MP_IN("blas_mp_gemm", C, A), TGBLAS_MP_IN("blas_mp_gemm", C, B), transa, \
                   transb, TGBLAS_COEFFICIENT("blas_mp_gemm", (C).local, alpha),                   \
                   TGBLAS_COEFFICIENT("blas_mp_gemm", (C).local, beta))

/* B = alpha op(A)⁻¹ B, or alpha B op(A)⁻¹ */
TGBLAS_NOINLINE cublasStatus_t tgblas_mp_trsm(blas_grid *grid, const char *site, tgblas_type type,
                                              const void *B, const void *A, cublasSideMode_t side,
                                              cublasFillMode_t uplo, cublasOperation_t trans,
                                              cublasDiagType_t diag, tgblas_coefficient_ref alpha) {
    tgblas_mp_job job;
    tgblas_mp_work *w = &job.work;
    tgblas_start_job(&job, grid, site, "blas_mp_trsm", TGBLAS_MP_TRSM, type, B);
    tgblas_mp_flag(&job, "side", (int32_t)side, CUBLAS_SIDE_RIGHT,
                   "CUBLAS_SIDE_LEFT or CUBLAS_SIDE_RIGHT");
    tgblas_mp_flag(&job, "diag", (int32_t)diag, CUBLAS_DIAG_UNIT,
                   "CUBLAS_DIAG_NON_UNIT or CUBLAS_DIAG_UNIT");
    w->side = side, w->diag = diag;
    w->uplo = tgblas_mp_uplo(&job, uplo);
    w->transa = tgblas_mp_op(&job, "trans", trans);
    w->a = tgblas_mp_input(&job, "A", A);
    w->alpha = tgblas_mp_scalar(&job, "alpha", alpha);
    const int64_t n = side == CUBLAS_SIDE_LEFT ? w->c.rows : w->c.cols;
    tgblas_mp_need(&job, "A", w->a, n, n, "B", w->c);
    return tgblas_finish_job(&job);
}
#define blas_mp_trsm(grid, side, uplo, trans, diag, alpha, A, B)                                   \
    tgblas_mp_trsm(TGBLAS_GRID("blas_mp_trsm", grid), TGBLAS_MP_OUT("blas_mp_trsm", B),            \
                   TGBLAS_MP_IN("blas_mp_trsm", B, A), side, uplo, trans, diag,                    \
                   TGBLAS_COEFFICIENT("blas_mp_trsm", (B).local, alpha))

/* C = alpha op(A) op(A)ᵀ + beta C, in one triangle */
TGBLAS_NOINLINE cublasStatus_t tgblas_mp_syrk(blas_grid *grid, const char *site, tgblas_type type,
                                              const void *C, const void *A, cublasFillMode_t uplo,
                                              cublasOperation_t trans, tgblas_coefficient_ref alpha,
                                              tgblas_coefficient_ref beta) {
    tgblas_mp_job job;
    tgblas_mp_work *w = &job.work;
    tgblas_start_job(&job, grid, site, "blas_mp_syrk", TGBLAS_MP_SYRK, type, C);
    w->uplo = tgblas_mp_uplo(&job, uplo);
    w->transa = tgblas_mp_op(&job, "trans", trans);
    if (w->transa == CUBLAS_OP_C)
        TGBLAS_FAIL(
            &job.all.call, CUBLAS_STATUS_NOT_SUPPORTED,
            "a complex syrk cannot take CUBLAS_OP_C, and there is no herk; use blas_mp_gemm");
    w->a = tgblas_mp_input(&job, "A", A);
    w->alpha = tgblas_mp_scalar(&job, "alpha", alpha);
    w->beta = tgblas_mp_scalar(&job, "beta", beta);
    const tgblas_mp_matrix a = tgblas_after_op(w->a, trans);
    tgblas_mp_need(&job, "C", w->c, a.rows, a.rows, "op(A)", a);
    w->k = a.cols;
    return tgblas_finish_job(&job);
}
#define blas_mp_syrk(grid, uplo, trans, alpha, A, beta, C)                                         \
    tgblas_mp_syrk(TGBLAS_GRID("blas_mp_syrk", grid), TGBLAS_MP_OUT("blas_mp_syrk", C),            \
                   TGBLAS_MP_IN("blas_mp_syrk", C, A), uplo, trans,                                \
                   TGBLAS_COEFFICIENT("blas_mp_syrk", (C).local, alpha),                           \
                   TGBLAS_COEFFICIENT("blas_mp_syrk", (C).local, beta))

/* C = alpha op(A) + beta C */
TGBLAS_NOINLINE cublasStatus_t tgblas_mp_geadd(blas_grid *grid, const char *site, tgblas_type type,
                                               const void *C, const void *A,
                                               cublasOperation_t trans,
                                               tgblas_coefficient_ref alpha,
                                               tgblas_coefficient_ref beta) {
    tgblas_mp_job job;
    tgblas_mp_work *w = &job.work;
    tgblas_start_job(&job, grid, site, "blas_mp_geadd", TGBLAS_MP_GEADD, type, C);
    w->transa = tgblas_mp_op(&job, "trans", trans);
    w->a = tgblas_mp_input(&job, "A", A);
    w->alpha = tgblas_mp_scalar(&job, "alpha", alpha);
    w->beta = tgblas_mp_scalar(&job, "beta", beta);
    const tgblas_mp_matrix a = tgblas_after_op(w->a, trans);
    tgblas_mp_need(&job, "C", w->c, a.rows, a.cols, "op(A)", a);
    return tgblas_finish_job(&job);
}
#define blas_mp_geadd(grid, trans, alpha, A, beta, C)                                              \
    tgblas_mp_geadd(TGBLAS_GRID("blas_mp_geadd", grid), TGBLAS_MP_OUT("blas_mp_geadd", C),         \
                    TGBLAS_MP_IN("blas_mp_geadd", C, A), trans,                                    \
                    TGBLAS_COEFFICIENT("blas_mp_geadd", (C).local, alpha),                         \
                    TGBLAS_COEFFICIENT("blas_mp_geadd", (C).local, beta))

#endif
