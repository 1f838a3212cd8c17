/* A job is one checked call. Every routine has the same steps:
 *
 *     tgblas_start                      this file
 *     tgblas_output, tgblas_input, ...  checks.h: refuse mistakes before any byte changes
 *     tgblas_as_matrix, ...             layout.h: views to cuBLAS's flags, or to scratch
 *     TGBLAS_RUN                        the pointer layer's plain function
 *     tgblas_done                       layout.h: copy outputs back from scratch
 *
 * After a failure the later steps do nothing. */
#ifndef TGBLAS_CHECKED_STEPS_JOB_H
#define TGBLAS_CHECKED_STEPS_JOB_H

#include "../../pointer/call.h"
#include "../views/overlap.h"
#include "../views/parts.h"

typedef struct {
    tgblas_visit visit;
    tgblas_type type;
    int64_t count; /* matrices in the batch, which the first output decides */
    cublasMath_t math_before, math;

    int32_t outputs;
    struct {
        const char *name;
        const tgblas_view *view;
        tgblas_extent extent;
    } output[3];

    bool redirected; /* cuBLAS writes to `stand_in`, which is to be copied to `home` */
    tgblas_view stand_in, home;
} tgblas_job;

static inline bool tgblas_ok(const tgblas_job *job) { return !job->visit.status; }

#define TGBLAS_REFUSE(job, ...) TGBLAS_INVALID(&(job)->visit, __VA_ARGS__)

/* A call for the pointer layer. It does nothing if the job has failed. */
static inline tgblas_call tgblas_call_for(const tgblas_job *job, tgblas_type type) {
    tgblas_call call = tgblas_on_handle(job->visit.name, type, blas_cublas(job->visit.ctx));
    call.status = job->visit.status;
    return call;
}

TGBLAS_COLD void tgblas_entry_failed(tgblas_job *job, cublasStatus_t status) {
    TGBLAS_FAIL(&job->visit, status, "%s",
                tgblas_entry_reason(blas_cublas(job->visit.ctx), status));
}

static inline void tgblas_took(tgblas_job *job, cublasStatus_t status) {
    if (status) tgblas_entry_failed(job, status);
}

#define TGBLAS_RUN_AS(job, type, routine, ...)                                                     \
    tgblas_took(job, routine(tgblas_call_for(job, type), __VA_ARGS__))
#define TGBLAS_RUN(job, routine, ...) TGBLAS_RUN_AS(job, (job)->type, routine, __VA_ARGS__)

/* The context's precision decides the math mode. Of the handle's own, only pedantic is kept. */
static inline cublasMath_t tgblas_math_for(const tgblas_job *job) {
    /* Without this flag cuBLAS may add up the partial sums of a 16-bit product in 16 bits. */
    const cublasMath_t full_sums = CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION;
    if (tgblas_is_16(job->type)) return full_sums;
    if (job->visit.ctx->precision == BLAS_PRECISION_TF32) return CUBLAS_TF32_TENSOR_OP_MATH;
    const bool pedantic = ((int32_t)job->math_before & ~(int32_t)full_sums) == CUBLAS_PEDANTIC_MATH;
    return pedantic ? CUBLAS_PEDANTIC_MATH : CUBLAS_DEFAULT_MATH;
}

TGBLAS_OUTLINED void tgblas_set_math(tgblas_job *job) {
    if (!tgblas_ok(job)) return;
    cublasHandle_t handle = blas_cublas(job->visit.ctx);
    tgblas_took(job, cublasGetMathMode(handle, &job->math_before));
    job->math = tgblas_math_for(job);
    if (job->math != job->math_before) tgblas_took(job, cublasSetMathMode(handle, job->math));
}

TGBLAS_OUTLINED void tgblas_start(tgblas_job *job, blas_ctx *ctx, const char *name,
                                  tgblas_type type) {
    job->visit = tgblas_enter(ctx, name);
    job->type = type;
    job->count = 1;
    job->math_before = job->math = CUBLAS_DEFAULT_MATH;
    job->outputs = 0;
    job->redirected = false;
}

/* The same, for a routine that multiplies by a matrix. */
static inline void tgblas_start_multiplying(tgblas_job *job, blas_ctx *ctx, const char *name,
                                            tgblas_type type) {
    tgblas_start(job, ctx, name, type);
    tgblas_set_math(job);
}

static inline cublasStatus_t tgblas_stop(tgblas_job *job) {
    blas_ctx *ctx = job->visit.ctx;
    if (job->math != job->math_before) (void)cublasSetMathMode(blas_cublas(ctx), job->math_before);
    if (ctx) ctx->scratch.in_use = 0;
    return tgblas_leave(&job->visit);
}

/* Gives up a route that was declined: all temporaries, and the stand-in. */
static inline void tgblas_back_out(tgblas_job *job) {
    job->visit.ctx->scratch.in_use = 0;
    job->redirected = false;
}

/* Tight column-major matrices in scratch memory, which last until the job stops. */
TGBLAS_COLD tgblas_view tgblas_temporary(tgblas_job *job, tgblas_type type, int64_t rows,
                                         int64_t cols, int64_t count) {
    void *data = tgblas_scratch(&job->visit, (size_t)(rows * cols * count * tgblas_size_of(type)));
    const tgblas_view view = {data,        rows,         cols, count, 1, tgblas_max(rows, 1),
                              rows * cols, {NULL, 0, 0}, NULL, type,  0};
    return view;
}

#endif
