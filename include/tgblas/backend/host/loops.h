/* The back end's share of ../work.h: plain loops for what BLAS cannot do. It declines the rest, so
 * that the cuBLAS route runs. */
#ifndef TGBLAS_BACKEND_HOST_LOOPS_H
#define TGBLAS_BACKEND_HOST_LOOPS_H

#include "../work.h"
#include "blas/level1.h"
#include "device.h"

static inline tgblas_number tgblas_host_read(const tgblas_operand *l, int64_t i, int64_t j,
                                             int64_t k) {
    if (!l->data && l->type & (TGBLAS_S | TGBLAS_C)) /* rounded, as BLAS and the kernels get it */
        return tgblas_number_of((double)(float)l->value.re, (double)(float)l->value.im);
    if (!l->data) return l->value;
    tgblas_number number = tgblas_load(l->type, tgblas_element(l, i, j, k), 0);
    if (l->conjugated) number.im = -number.im;
    return number;
}

/* x has that type. A real factor multiplies each part of a complex x alone. */
static inline tgblas_number tgblas_host_times(tgblas_type type, tgblas_number x,
                                              tgblas_type type_of_a, tgblas_number a) {
    return tgblas_is_complex(type) && !tgblas_is_complex(type_of_a) ? tgblas_scaled(x, a.re)
                                                                    : tgblas_times(a, x);
}

/* A real x has no imaginary part, whose 0 / 0 would raise FE_INVALID. */
static inline tgblas_number tgblas_host_divide(tgblas_type type, tgblas_number x, tgblas_number a) {
    return tgblas_is_complex(type) ? tgblas_divide(x, a) : tgblas_number_of(x.re / a.re, 0);
}

/* x by a factor's element, which may be 0 and then hides x. */
static inline tgblas_number tgblas_host_term(const tgblas_operand *by, int64_t i, int64_t j,
                                             int64_t k, tgblas_type type, tgblas_number x) {
    const tgblas_number a = tgblas_host_read(by, i, j, k);
    if (tgblas_is_zero(a)) return a;
    return tgblas_host_times(type, x, by->type, a);
}

static inline void tgblas_host_rotate(const tgblas_operand *of, int64_t i, int64_t j, int64_t k) {
    const tgblas_type type = of[TGBLAS_DST].type;
    tgblas_number n[5];
    for (int32_t a = TGBLAS_SRC; a < 5; a++) n[a] = tgblas_host_read(&of[a], i, j, k);
    for (int32_t to = 1; to <= 2; to++, n[4].re = -n[4].re)
        tgblas_store(type, tgblas_element(&of[to], i, j, k), 0,
                     tgblas_plus(tgblas_host_times(type, n[to], of[3].type, n[3]),
                                 tgblas_host_times(type, n[3 - to], of[4].type, n[4])));
}

/* x / (1 + e^-u). Past |u| = 200 that is x or 0 in float, and the power would leave the range. */
static inline double tgblas_host_gelu(double x) {
    const double u = 1.5957691216057308 * (x + 0.044715 * x * x * x);
    return fabs(u) > 200 ? (signbit(x) ? x * 0 : x) : x / (1 + exp(-u));
}

static inline void tgblas_host_map_one(const tgblas_map_desc *desc, int64_t i, int64_t j,
                                       int64_t k) {
    const tgblas_operand *of = desc->space.of;
    const tgblas_type type = of[TGBLAS_DST].type;
    void *to = tgblas_element(&of[TGBLAS_DST], i, j, k);
    if (desc->op == TGBLAS_MAP_ADDRESS) {
        *(void **)to = tgblas_element(&of[TGBLAS_SRC], i, j, k);
        return;
    }
    if (desc->op == TGBLAS_MAP_ROT) {
        tgblas_host_rotate(of, i, j, k);
        return;
    }
    if (desc->op == TGBLAS_MAP_COPY && of[TGBLAS_SRC].data && of[TGBLAS_SRC].type == type &&
        !of[TGBLAS_SRC].conjugated) {
        memcpy(to, tgblas_element(&of[TGBLAS_SRC], i, j, k), (size_t)tgblas_size_of(type));
        return;
    }
    tgblas_number x = tgblas_host_read(&of[TGBLAS_SRC], i, j, k);
    for (int32_t next = TGBLAS_SRC + 1; desc->op == TGBLAS_MAP_DIV && next < desc->space.operands;
         next++)
        x = tgblas_host_divide(type, x, tgblas_host_read(&of[next], i, j, k));
    for (int32_t next = TGBLAS_SRC + 1; desc->op == TGBLAS_MAP_MUL && next < desc->space.operands;
         next++)
        x = tgblas_host_times(type, x, of[next].type, tgblas_host_read(&of[next], i, j, k));
    for (int32_t a = TGBLAS_SRC; desc->op == TGBLAS_MAP_COMBINE && a < desc->space.operands;
         a += 2) {
        const tgblas_number term =
            tgblas_host_term(&of[a], i, j, k, type, tgblas_host_read(&of[a + 1], i, j, k));
        x = a == TGBLAS_SRC ? term : tgblas_plus(x, term);
    }
    if (desc->op == TGBLAS_MAP_RELU && signbit(x.re) && x.re != 0 && !isnan(x.re)) x.re = 0;
    if (desc->op == TGBLAS_MAP_GELU && !isnan(x.re)) x.re = tgblas_host_gelu(x.re);
    tgblas_store(type, to, 0, x);
}

/* Copies `count` elements of one BLAS type, bit for bit but for a conjugate's sign. */
static inline void tgblas_host_copy_run(const tgblas_operand *to, const tgblas_operand *x,
                                        int64_t i, int64_t j, int64_t k, int64_t count) {
    const int64_t size = tgblas_size_of(x->type), to_step = to->stride[0] * size,
                  x_step = x->stride[0] * size;
    char *const target = (char *)tgblas_element(to, i, j, k);
    const char *const source = (const char *)tgblas_element(x, i, j, k);
    for (int64_t e = 0; size == 4 && e < count; e++)
        memcpy(target + e * to_step, source + e * x_step, 4);
    for (int64_t e = 0; size == 8 && e < count; e++)
        memcpy(target + e * to_step, source + e * x_step, 8);
    for (int64_t e = 0; size == 16 && e < count; e++)
        memcpy(target + e * to_step, source + e * x_step, 16);
    for (int64_t e = 0; x->conjugated && e < count; e++) {
        void *const z = target + e * to_step;
        if (size == 8) ((float *)z)[1] = -((float *)z)[1];
        if (size == 16) ((double *)z)[1] = -((double *)z)[1];
    }
}

/* Copies a triangle in strips of rows, so that a transposed source's cache lines are used up before
 * they are evicted. */
TGBLAS_NOINLINE void tgblas_host_copy_triangle(const tgblas_map_desc *desc, int64_t k) {
    const tgblas_iteration_space *s = &desc->space;
    const bool lower = desc->region == TGBLAS_ON_AND_BELOW;
    const int64_t strip = 16;
    for (int64_t top = 0; top < s->size[0]; top += strip) {
        const int64_t bottom = tgblas_min(top + strip, s->size[0]);
        for (int64_t j = lower ? 0 : top; j < (lower ? tgblas_min(bottom, s->size[1]) : s->size[1]);
             j++) {
            const int64_t begin = lower ? tgblas_max(top, j) : top,
                          end = lower ? bottom : tgblas_min(bottom, j + 1);
            tgblas_host_copy_run(&s->of[TGBLAS_DST], &s->of[TGBLAS_SRC], begin, j, k, end - begin);
        }
    }
}

/* For OpenBLAS's integers. */
static inline bool tgblas_is_too_wide(const tgblas_iteration_space *s, const tgblas_operand *l) {
    for (int32_t axis = 0; axis < 3; axis++)
        if (tgblas_check_pair(l->type, s->size[axis], l->stride[axis], 1)) return true;
    return false;
}

static inline cublasStatus_t tgblas_run_map(tgblas_device *device, const tgblas_map_desc *desc) {
    const tgblas_iteration_space *s = &desc->space;
    const tgblas_operand *x = &s->of[TGBLAS_SRC];
    const bool is_copy = desc->op == TGBLAS_MAP_COPY && x->type == s->of[TGBLAS_DST].type &&
                         x->type & TGBLAS_COPIED_BY_BLAS && !tgblas_is_uniform(s, x);
    if (is_copy && desc->region != TGBLAS_EVERYWHERE &&
        tgblas_abs(x->stride[1]) < tgblas_abs(x->stride[0])) {
        for (int64_t k = 0; k < s->size[2] && !device->handle->recording; k++)
            tgblas_host_copy_triangle(desc, k);
        return CUBLAS_STATUS_SUCCESS;
    }
    const bool is_blas_copy =
        is_copy && !tgblas_is_too_wide(s, x) && !tgblas_is_too_wide(s, &s->of[TGBLAS_DST]);
    if (desc->op == TGBLAS_MAP_SWAP || is_blas_copy) return tgblas_host_decline(device);
    for (int64_t k = 0; k < s->size[2] && !device->handle->recording; k++)
        for (int64_t j = 0; j < s->size[1]; j++)
            for (int64_t i = 0; i < s->size[0]; i++)
                if (desc->region != (i < j ? TGBLAS_ON_AND_BELOW : TGBLAS_ON_AND_ABOVE) || i == j)
                    tgblas_host_map_one(desc, i, j, k);
    return CUBLAS_STATUS_SUCCESS;
}

static inline cublasStatus_t tgblas_run_reduce(tgblas_device *device,
                                               const tgblas_reduce_desc *desc) {
    const tgblas_reduce_op op = desc->op;
    if (op == TGBLAS_ASUM || (op == TGBLAS_NRM2 && !tgblas_is_16(desc->x.type)))
        return tgblas_host_decline(device);
    for (int64_t k = 0; k < desc->count && !device->handle->recording; k++) {
        void *to = tgblas_element(&desc->to, 0, 0, k);
        if (op != TGBLAS_IAMAX && op != TGBLAS_IAMIN) {
            tgblas_number sum = {0, 0};
            for (int64_t i = 0; i < desc->n; i++) {
                const tgblas_number x = tgblas_host_read(&desc->x, i, 0, k);
                sum = tgblas_plus(
                    sum, op == TGBLAS_SUM
                             ? x
                             : tgblas_times(
                                   x, op == TGBLAS_DOT ? tgblas_host_read(&desc->y, i, 0, k) : x));
            }
            if (op == TGBLAS_NRM2) sum.re = sqrt(sum.re);
            tgblas_store(desc->to.type, to, 0, sum);
        } else {
            *(int64_t *)to =
                tgblas_host_search(desc->op == TGBLAS_IAMAX, desc->x.type, desc->n,
                                   tgblas_element(&desc->x, 0, 0, k), desc->x.stride[0]);
        }
    }
    return CUBLAS_STATUS_SUCCESS;
}

static inline void tgblas_host_triangle_column(const tgblas_triangle_desc *w, int64_t j,
                                               int64_t k) {
    for (int64_t turn = 0; turn < w->n; turn++) {
        const int64_t i = w->solves ? turn : w->n - 1 - turn;
        tgblas_number x = tgblas_host_read(&w->b, i, j, k);
        if (w->solves) x = tgblas_host_term(&w->alpha, 0, 0, k, w->to.type, x);
        if (!w->solves && !w->unit) x = tgblas_times(tgblas_host_read(&w->a, i, i, k), x);
        for (int64_t p = tgblas_max(i - w->below, 0); p < i; p++) {
            const tgblas_number term =
                tgblas_times(tgblas_host_read(&w->a, i, p, k),
                             tgblas_host_read(w->solves ? &w->to : &w->b, p, j, k));
            x = tgblas_plus(x, tgblas_scaled(term, w->solves ? -1 : 1));
        }

        if (w->solves && !w->unit)
            x = tgblas_host_divide(w->to.type, x, tgblas_host_read(&w->a, i, i, k));
        if (!w->solves || tgblas_is_zero(tgblas_host_read(&w->alpha, 0, 0, k)))
            x = tgblas_host_term(&w->alpha, 0, 0, k, w->to.type, x);
        tgblas_store(w->to.type, tgblas_element(&w->to, i, j, k), 0, x);
    }
}

static inline bool tgblas_host_is_finite(const tgblas_operand *l, int64_t n, int64_t j, int64_t k) {
    const void *first = tgblas_element(l, 0, j, k);
    const int64_t parts = tgblas_is_complex(l->type) ? 2 : 1;
    bool finite = true;
    for (int64_t part = 0; part < parts; part++)
        for (int64_t i = 0, at = part; i < n; i++, at += parts * l->stride[0])
            finite &= tgblas_is_double(l->type) ? isfinite(((const double *)first)[at]) != 0
                                                : isfinite(((const float *)first)[at]) != 0;
    return finite;
}

static inline bool tgblas_host_divides_safely(const tgblas_triangle_desc *w, int64_t k) {
    const double limit = tgblas_is_double(w->a.type) ? 0x1p500 : 0x1p60;
    for (int64_t i = 0; i < w->n && w->solves && !w->unit && tgblas_is_complex(w->a.type); i++) {
        const tgblas_number a = tgblas_host_read(&w->a, i, i, k);
        if (isnan(a.re) || isnan(a.im)) continue;
        const double size = fmax(fabs(a.re), fabs(a.im));
        if (size > limit || size < 1 / limit) return false;
    }
    return true;
}

/* If a column of b starts with NaN, as for a matrix that has failed, BLAS's solution is all NaN
 * already, and needs no fix-up. */
static inline bool tgblas_host_solves_to_nan(const tgblas_triangle_desc *w, int64_t j, int64_t k) {
    const tgblas_number top = tgblas_host_read(&w->b, 0, j, k);
    return w->is_fix_up && w->solves && w->below >= w->n - 1 && isnan(top.re) &&
           (!tgblas_is_complex(w->b.type) || isnan(top.im)) &&
           !tgblas_is_zero(tgblas_host_read(&w->alpha, 0, 0, k));
}

static inline cublasStatus_t tgblas_run_triangle(tgblas_device *device,
                                                 const tgblas_triangle_desc *desc) {
    for (int64_t k = 0; k < desc->count && !device->handle->recording; k++) {
        const bool trusted = desc->is_fix_up && tgblas_host_divides_safely(desc, k);
        for (int64_t j = 0; j < desc->columns; j++)
            if (!tgblas_host_solves_to_nan(desc, j, k) &&
                (!trusted || !tgblas_host_is_finite(&desc->to, desc->n, j, k)))
                tgblas_host_triangle_column(desc, j, k);
    }
    return CUBLAS_STATUS_SUCCESS;
}

TGBLAS_HOST_DECLINES(trmv, tgblas_trmv_desc)
TGBLAS_HOST_DECLINES(small_gemm, tgblas_gemm_desc)
TGBLAS_HOST_DECLINES(split_k_gemm, tgblas_gemm_desc)
TGBLAS_HOST_DECLINES(bf16_split, tgblas_bf16_split_desc)
TGBLAS_HOST_DECLINES(bf16_epilogue, tgblas_bf16_epilogue_desc)

/* These loops are slower than BLAS, and a call to that costs next to nothing. */
static inline bool tgblas_device_prefers_kernels(const tgblas_device *device) {
    (void)device;
    return false;
}

/* Saves the caller from preparing work that would be declined. */
static inline bool tgblas_has_fast_bf16(const tgblas_device *device) {
    (void)device;
    return false;
}

#endif
