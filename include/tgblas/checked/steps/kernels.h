/* Views as work for the back end's kernels. Each tgblas_try_ function returns true if it did the
 * work or failed, and false to have the caller take the cuBLAS route. */
#ifndef TGBLAS_CHECKED_STEPS_KERNELS_H
#define TGBLAS_CHECKED_STEPS_KERNELS_H

#include "../views/factor.h"
#include "../views/sweep.h"
#include "job.h"
#include "routes.h"

/* A faster route is not worth failing for. */
TGBLAS_COLD bool tgblas_has_room_for(const tgblas_job *job, const tgblas_view *v) {
    const size_t bytes = tgblas_bytes_of(v);
    return tgblas_reserve_scratch(job->visit.ctx, &bytes, 1);
}

static inline bool tgblas_ran(tgblas_job *job, cublasStatus_t status) {
    if (status != CUBLAS_STATUS_NOT_SUPPORTED) tgblas_note(&job->visit, status);
    return status != CUBLAS_STATUS_NOT_SUPPORTED;
}
#define TGBLAS_TRY(job, kernel, work)                                                              \
    (!tgblas_ok(job) || tgblas_ran(job, kernel(&(job)->visit.ctx->device, work)))

/* For a call that has no cuBLAS route. */
static inline void tgblas_insist(tgblas_job *job, bool ran) {
    if (!ran)
        TGBLAS_FAIL(&job->visit, CUBLAS_STATUS_NOT_SUPPORTED,
                    "this needs a kernel, which cannot be had: %s", job->visit.ctx->device.reason);
}

/* `value` stands for an operand that has no data. */
TGBLAS_OUTLINED bool tgblas_try_map(tgblas_job *job, int32_t op, const tgblas_sweep *s,
                                    tgblas_number value, int32_t part) {
    const tgblas_map_work work = {*s, value, op, part};
    return TGBLAS_TRY(job, tgblas_device_map, &work);
}

/* A scalar as an operand of a sweep. */
static inline tgblas_lattice tgblas_uniform(tgblas_type type, const void *data, bool conjugated) {
    const tgblas_lattice lattice = {tgblas_at(type, data, 0), {0, 0, 0}, type, conjugated};
    return lattice;
}

static inline tgblas_lattice tgblas_uniform_factor(const tgblas_factor *factor,
                                                   tgblas_type operands) {
    const tgblas_view *v = &factor->view;
    return tgblas_uniform(tgblas_is_complex(v->type) ? operands
                                                     : tgblas_widened(TGBLAS_REAL_OF(operands)),
                          v->data, v->marks & TGBLAS_CONJUGATED);
}

/* For an operation on x alone. */
TGBLAS_OUTLINED bool tgblas_try_unary(tgblas_job *job, int32_t op, tgblas_sweep s,
                                      tgblas_number value, int32_t part) {
    s.of[TGBLAS_Y] = tgblas_uniform(s.of[TGBLAS_X].type, NULL, false);
    return tgblas_try_map(job, op, &s, value, part);
}

TGBLAS_COLD bool tgblas_try_fill(tgblas_job *job, const tgblas_factor *value,
                                 const tgblas_view *to) {
    tgblas_sweep s = tgblas_sweep_over(to, to, to);
    s.of[TGBLAS_X] = tgblas_uniform_factor(value, to->type);
    return tgblas_try_unary(job, TGBLAS_MAP_COPY, s, value->value, TGBLAS_EVERYWHERE);
}

TGBLAS_OUTLINED bool tgblas_try_reduce(tgblas_job *job, int32_t op, const tgblas_view *x,
                                       const tgblas_view *y, const tgblas_factor *result) {
    const tgblas_reduce_work work = {
        tgblas_lattice_of(&result->view), tgblas_lattice_of(x), x->rows, job->count, op,
        tgblas_is_on_host(result),        tgblas_lattice_of(y)};
    return TGBLAS_TRY(job, tgblas_device_reduce, &work);
}

static inline int32_t tgblas_part_of(const tgblas_view *v) {
    return v->marks & TGBLAS_LOWER   ? TGBLAS_ON_AND_BELOW
           : v->marks & TGBLAS_UPPER ? TGBLAS_ON_AND_ABOVE
                                     : TGBLAS_EVERYWHERE;
}

/* x = A copy, where copy is a tight copy of x. */
static inline bool tgblas_try_trmv(tgblas_job *job, const tgblas_view *A, const tgblas_view *copy,
                                   const tgblas_view *x) {
    const tgblas_trmv_work work = {
        tgblas_lattice_of(x), tgblas_lattice_of(A), tgblas_lattice_of(copy),      A->rows,
        job->count,           tgblas_part_of(A),    (A->marks & TGBLAS_UNIT) != 0};
    return TGBLAS_TRY(job, tgblas_device_trmv, &work);
}

static inline tgblas_coefficient tgblas_coefficient_of(const tgblas_factor *factor) {
    const tgblas_coefficient coefficient = {factor->view.data, factor->value,
                                            (factor->view.marks & TGBLAS_CONJUGATED) != 0};
    return coefficient;
}

static inline tgblas_product_work tgblas_product_of(const tgblas_factor *alpha,
                                                    const tgblas_view *A, const tgblas_view *B,
                                                    const tgblas_factor *beta,
                                                    const tgblas_view *C) {
    const tgblas_product_work work = {tgblas_lattice_of(A),
                                      tgblas_lattice_of(B),
                                      tgblas_lattice_of(C),
                                      tgblas_coefficient_of(alpha),
                                      tgblas_coefficient_of(beta),
                                      C->rows,
                                      C->cols,
                                      A->cols,
                                      C->count,
                                      !tgblas_pays_to_specialise(C->count)};
    return work;
}

TGBLAS_OUTLINED bool tgblas_try_small_product(tgblas_job *job, const tgblas_factor *alpha,
                                              const tgblas_view *A, const tgblas_view *B,
                                              const tgblas_factor *beta, const tgblas_view *C) {
    if (!tgblas_pays_for_small_product(C->rows, C->cols, A->cols, job->count) ||
        tgblas_is_16(job->type))
        return false;
    const tgblas_product_work work = tgblas_product_of(alpha, A, B, beta, C);
    return TGBLAS_TRY(job, tgblas_device_small_product, &work);
}

#endif
