/* Elementwise operations on the host. Plain loops are slower than BLAS, and a BLAS call costs next
 * to nothing, so the loops do only what BLAS cannot. */
#ifndef TGBLAS_OPS_ELEMENTWISE_HOST_H
#define TGBLAS_OPS_ELEMENTWISE_HOST_H

#include "../../backend/host/blas/level1.h"
#include "../../backend/host/elements.h"
#include "desc.h"

/* Whether a size or a stride of x is too large for OpenBLAS's 32-bit integers. */
static inline bool tgblas_is_too_wide(const tgblas_iteration_space *s, const tgblas_operand *x) {
    for (int32_t axis = 0; axis < 3; axis++)
        if (tgblas_check_pair(x->type, s->size[axis], x->stride[axis], 1)) return true;
    return false;
}

static inline bool tgblas_is_transposing_triangle_copy(const tgblas_map_desc *desc) {
    const tgblas_operand *x = &desc->space.of[TGBLAS_SRC];
    return desc->op == TGBLAS_MAP_COPY && desc->region != TGBLAS_EVERYWHERE &&
           x->type == desc->space.of[TGBLAS_DST].type && x->type & TGBLAS_COPIED_BY_BLAS &&
           !tgblas_is_uniform(&desc->space, x) &&
           tgblas_abs(x->stride[1]) < tgblas_abs(x->stride[0]);
}

/* The loops take a matrix filled with one element, a transposed triangle, and what is too large for
 * OpenBLAS. */
static inline tgblas_path tgblas_select_copy(const tgblas_view *from, const tgblas_view *to) {
    if (to->count == 1 && tgblas_is_vector(to) && to->rows * to->cols <= INT32_MAX &&
        !((from->flags ^ to->flags) & TGBLAS_CONJUGATED))
        return TGBLAS_USE_BLAS;
    tgblas_operand pair[] = {tgblas_operand_of(to), tgblas_operand_of(from)};
    const tgblas_map_desc desc = tgblas_map_desc_of(TGBLAS_MAP_COPY, to, TGBLAS_LIST(pair));
    return tgblas_prefer_kernel_if(tgblas_is_uniform(&desc.space, &pair[TGBLAS_SRC]) ||
                                   tgblas_is_transposing_triangle_copy(&desc) ||
                                   tgblas_is_too_wide(&desc.space, &pair[TGBLAS_SRC]) ||
                                   tgblas_is_too_wide(&desc.space, &pair[TGBLAS_DST]));
}

static inline tgblas_path tgblas_select_scal(const tgblas_coefficient *alpha,
                                             const tgblas_view *x) {
    (void)alpha, (void)x;
    return TGBLAS_USE_BLAS;
}

static inline tgblas_path tgblas_select_batched_map(const tgblas_view *to) {
    (void)to;
    return TGBLAS_USE_BLAS;
}

static inline tgblas_path tgblas_select_mul(void) { return TGBLAS_USE_BLAS; }

/* x, y = c x + s y, c y - conj(s) x, for one element. */
static inline void tgblas_host_rotate(const tgblas_operand *of, int64_t i, int64_t j, int64_t k) {
    const tgblas_operand *x_operand = &of[1], *y_operand = &of[2], *c_operand = &of[3],
                         *s_operand = &of[4];
    const tgblas_type type = x_operand->type;
    const tgblas_number x = tgblas_host_read(x_operand, i, j, k),
                        y = tgblas_host_read(y_operand, i, j, k),
                        c = tgblas_host_read(c_operand, i, j, k),
                        s = tgblas_host_read(s_operand, i, j, k),
                        minus_conj_s = tgblas_number_of(-s.re, s.im);
    tgblas_store(type, tgblas_element(x_operand, i, j, k), 0,
                 tgblas_plus(tgblas_host_times(type, x, c_operand->type, c),
                             tgblas_host_times(type, y, s_operand->type, s)));
    tgblas_store(type, tgblas_element(y_operand, i, j, k), 0,
                 tgblas_plus(tgblas_host_times(type, y, c_operand->type, c),
                             tgblas_host_times(type, x, s_operand->type, minus_conj_s)));
}

/* GELU as x / (1 + e^-u). Past |u| = 200 that is x or 0 in float, and exp would overflow. */
static inline double tgblas_host_gelu(double x) {
    const double u = 1.5957691216057308 * (x + 0.044715 * x * x * x);
    return fabs(u) > 200 ? (signbit(x) ? x * 0 : x) : x / (1 + exp(-u));
}

/* One element of the output. SWAP never comes here, because BLAS can always do it. */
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

/* Copies `count` elements down a column from (i, j), bit for bit but for a conjugate's sign. There
 * is a loop for each size so that the compiler inlines memcpy. */
static inline void tgblas_host_copy_column(const tgblas_operand *to, const tgblas_operand *x,
                                           int64_t i, int64_t j, int64_t k, int64_t count) {
    const int64_t size = tgblas_size_of(x->type), to_stride = to->stride[0] * size,
                  x_stride = x->stride[0] * size;
    char *const target = (char *)tgblas_element(to, i, j, k);
    const char *const source = (const char *)tgblas_element(x, i, j, k);
    for (int64_t e = 0; size == 4 && e < count; e++)
        memcpy(target + e * to_stride, source + e * x_stride, 4);
    for (int64_t e = 0; size == 8 && e < count; e++)
        memcpy(target + e * to_stride, source + e * x_stride, 8);
    for (int64_t e = 0; size == 16 && e < count; e++)
        memcpy(target + e * to_stride, source + e * x_stride, 16);
    for (int64_t e = 0; x->conjugated && e < count; e++) {
        void *const z = target + e * to_stride;
        if (size == 8) ((float *)z)[1] = -((float *)z)[1];
        if (size == 16) ((double *)z)[1] = -((double *)z)[1];
    }
}

/* Copies a triangle in strips of rows, so that the transposed source's cache lines are used up
 * before they are evicted. */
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
            tgblas_host_copy_column(&s->of[TGBLAS_DST], &s->of[TGBLAS_SRC], begin, j, k,
                                    end - begin);
        }
    }
}

static inline cublasStatus_t tgblas_run_map(tgblas_device *device, const tgblas_map_desc *desc) {
    const tgblas_iteration_space *s = &desc->space;
    const bool copies_triangle = tgblas_is_transposing_triangle_copy(desc);
    for (int64_t k = 0; k < s->size[2] && !device->handle->recording; k++) {
        if (copies_triangle) {
            tgblas_host_copy_triangle(desc, k);
            continue;
        }
        for (int64_t j = 0; j < s->size[1]; j++)
            for (int64_t i = 0; i < s->size[0]; i++)
                if (i == j || desc->region != (i < j ? TGBLAS_ON_AND_BELOW : TGBLAS_ON_AND_ABOVE))
                    tgblas_host_map_one(desc, i, j, k);
    }
    return CUBLAS_STATUS_SUCCESS;
}

#endif
