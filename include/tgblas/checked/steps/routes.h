/* Routing: when a checked call leaves cuBLAS's own routine, and why. Each tgblas_try_ function
 * returns true if it did the work or failed, and false to have the caller take the cuBLAS route.
 * The figures are from an H100; bench/routes measures them. */
#ifndef TGBLAS_CHECKED_STEPS_ROUTES_H
#define TGBLAS_CHECKED_STEPS_ROUTES_H

#include "../views/factor.h"
#include "../views/sweep.h"
#include "job.h"

/* For tests and for placing the thresholds: every route at every size. */
#ifdef TGBLAS_ROUTE_EAGERLY
#define TGBLAS_FROM(threshold) (0 * (threshold))
#else
#define TGBLAS_FROM(threshold) (threshold)
#endif

/* scal and copy. cuBLAS moves one element a thread: as quick as a launch up to 1 MiB, then 1.2 to
 * 1.4 times slower on floats, but level on 16-byte elements. A matrix may cost it a launch a line.
 * mul always takes the kernel, which is level with dgmm when small and 2 to 19 times faster after.
 */
static inline bool tgblas_pays_to_map(const tgblas_view *to) {
    const int64_t size = tgblas_size_of(to->type);
    if (to->count > 1 || (to->rows > 1 && to->cols > 1)) return true;
    return to->rows * to->cols * size >= TGBLAS_FROM(size < 16 ? 4 << 20 : INT64_MAX);
}

/* nrm2 and asum always take the kernel: it is one launch to cuBLAS's two, and 1.2 to 4 times faster
 * when small. So does an index on the device, which cuBLAS would count from 1. For an index on the
 * host it is 1.05 times faster below 4096 elements, and 1.2 times or more from there. */
static inline bool tgblas_pays_to_search(const tgblas_view *x) {
    return x->row_step <= 0 || x->rows >= TGBLAS_FROM(4096);
}

/* The kernel needs a second launch, to copy x: 0.7 times cuBLAS's speed at n = 64, 1.9 at 256. */
static inline bool tgblas_pays_for_trmv(int64_t n, int64_t count) {
    return count > 2 || n >= TGBLAS_FROM(192);
}

/* The kernel is 1.7 times faster or more at any count, but each shape takes 0.2 s to compile. */
static inline bool tgblas_pays_for_small_product(int64_t m, int64_t n, int64_t k, int64_t count) {
    return count > 1 && count >= TGBLAS_FROM(256) && k > 0 &&
           tgblas_max(m, tgblas_max(n, k)) <= TGBLAS_SMALL;
}

/* cuBLAS's syrk does not share k out among blocks, so a small C leaves most of the GPU idle. gemm
 * does, at twice the arithmetic and two more launches. The edges below are where it gains 1.1 to
 * 1.4 times; one step of 2 in n or of 4 in k beyond them, it is level or loses. */
static inline bool tgblas_pays_for_syrk_by_gemm(tgblas_type type, int64_t n, int64_t k) {
    const int64_t widest = tgblas_is_double(type) ? 256 : 512,
                  shortest = tgblas_is_double(type) ? 4096 : 1024;
    return k > 0 && k >= TGBLAS_FROM(n <= widest ? shortest : INT64_MAX);
}

/* Splitting gains 1.3 times or more from these sizes, and needs enough tiles to fill the GPU. */
static inline bool tgblas_pays_to_split(int64_t m, int64_t n, int64_t k) {
    return k > 0 && tgblas_min(k, tgblas_min(m, n)) >= TGBLAS_FROM(1024) &&
           m * n >= TGBLAS_FROM(1 << 22);
}

/* The error of a split product is set by its slices: on uniform data, the worst case, 3e-7 for 256
 * and 7e-7 for 512. That of sgemm grows as the root of k, from 4e-7 at 1024 and 8e-7 at 4096. */
static inline int32_t tgblas_slice_for(int64_t k) { return k < 4096 ? 256 : 512; }

/* A faster route is not worth failing for. */
TGBLAS_OUTLINED bool tgblas_has_room_for(const tgblas_job *job, const tgblas_view *v) {
    return tgblas_has_room(job->visit.ctx,
                           (size_t)(v->rows * v->cols * v->count * tgblas_size_of(v->type)));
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

TGBLAS_OUTLINED bool tgblas_try_fill(tgblas_job *job, const tgblas_factor *value,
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
                                      C->count};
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
