/* Elementwise operations on the host. OpenBLAS takes the level 1 routines that it has, because it
 * uses wider instructions than a portable build. The loops of backend/host/ do the rest. */
#ifndef TGBLAS_OPS_ELEMENTWISE_HOST_H
#define TGBLAS_OPS_ELEMENTWISE_HOST_H

#include "../../backend/host/device.h"
#include "../../backend/host/map_loops.h"
#include "desc.h"

/* A copy goes to BLAS if it is of a single vector or of contiguous memory, needs no conjugation,
 * and has fewer than 2^31 elements. */
static inline tgblas_path tgblas_select_copy(const tgblas_view *from, const tgblas_view *to) {
    if ((from->flags ^ to->flags) & TGBLAS_CONJUGATED ||
        to->rows * to->cols * to->count > INT32_MAX)
        return TGBLAS_PREFER_KERNEL;
    if (to->count == 1 && tgblas_is_vector(to)) return TGBLAS_USE_BLAS;
    tgblas_operand pair[] = {tgblas_operand_of(to), tgblas_operand_of(from)};
    const tgblas_map_desc desc = tgblas_map_desc_of(TGBLAS_MAP_COPY, to, TGBLAS_LIST(pair));
    return tgblas_prefer_kernel_if(desc.region != TGBLAS_EVERYWHERE ||
                                   !tgblas_is_contiguous_space(&desc.space));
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

static inline tgblas_path tgblas_select_mul(void) { return TGBLAS_PREFER_KERNEL; }

/* x, y = c x + s y, c y - conj(s) x. The new x is the output, and the new y replaces its input. */
TGBLAS_ALWAYS_INLINE void tgblas_rotate_each(tgblas_type type, tgblas_loop_args args) {
    const bool has_real_s = !tgblas_is_complex(type) || args.is_real[4];
    for (int64_t j = 0; j < args.n; j++) {
        const tgblas_number x = tgblas_host_get(type, args.of[1], j),
                            y = tgblas_host_get(type, args.of[2], j),
                            s = tgblas_argument_at(type, &args, 4, j), minus_conj_s = {-s.re, s.im},
                            to_x = tgblas_times_factor(s, has_real_s, y),
                            to_y = tgblas_times_factor(minus_conj_s, has_real_s, x);
        const double c = tgblas_argument_at(type, &args, 3, j).re;
        tgblas_host_set(type, args.of[0], j,
                        tgblas_number_of(c * x.re + to_x.re, c * x.im + to_x.im));
        tgblas_host_set(type, args.of[2], j,
                        tgblas_number_of(c * y.re + to_y.re, c * y.im + to_y.im));
    }
}

TGBLAS_HOT void tgblas_rotate_vectors(const tgblas_loop_args *args) {
    TGBLAS_SPECIALISE(tgblas_rotate_each, args->type, *args);
}

/* An activation's argument: its one input, or the sum of its two in `buffer`. */
TGBLAS_HOT const void *tgblas_sum_of_inputs(const tgblas_loop_args *args,
                                            tgblas_tile_buffer *buffer) {
    if (args->operands == 2) return args->of[TGBLAS_SRC];
    const int64_t n = args->n;
    TGBLAS_IN_PRECISION_OF(args->type, {
        const tgblas_real *const x = (const tgblas_real *)args->of[1];
        const tgblas_real *const y = (const tgblas_real *)args->of[2];
        TGBLAS_SIMD_ASSIGN(tgblas_real, buffer, n, x[j] + y[j]);
    });
    return buffer;
}

/* NaN and -0 stay as they are. */
TGBLAS_HOT void tgblas_relu_vectors(const tgblas_loop_args *args) {
    tgblas_tile_buffer buffer;
    const void *const sum = tgblas_sum_of_inputs(args, &buffer);
    const float *const x = (const float *)sum;
    const double *const wide = (const double *)sum;
    void *const to = args->of[TGBLAS_DST];
    const int64_t n = args->n;
    if (args->type == TGBLAS_D)
        TGBLAS_SIMD_ASSIGN(double, to, n, wide[j] < 0 ? 0 : wide[j]);
    else
        TGBLAS_SIMD_ASSIGN(float, to, n,
                           tgblas_float_with_bits((uint32_t)tgblas_select_bits(
                               x[j] < 0, 0, tgblas_bits_of_float(x[j]))));
}

/* GELU in double, as x / (1 + e^u). Past |u| = 708, exp would soon set errno, and the quotient is x
 * or under 1e-306. */
TGBLAS_HOT void tgblas_gelu_vectors(const tgblas_loop_args *args) {
    tgblas_tile_buffer sum, exponent;
    const double *const x = (const double *)tgblas_sum_of_inputs(args, &sum);
    double *const u = exponent.doubles;
    const int64_t n = args->n;
    TGBLAS_SIMD_ASSIGN(double, u, n, -1.5957691216057308 * (x[j] + 0.044715 * x[j] * x[j] * x[j]));
    for (int64_t j = 0; j < n; j++) u[j] = fabs(u[j]) <= 708 ? exp(u[j]) : u[j] > 0 ? HUGE_VAL : 0;
    TGBLAS_SIMD_ASSIGN(double, args->of[TGBLAS_DST], n, x[j] / (1 + u[j]));
}

/* TGBLAS_MAP_COMBINE on int, in unsigned arithmetic, which wraps. */
static inline void tgblas_host_combine_ints(const tgblas_iteration_space *s) {
    for (int64_t k = 0; k < s->size[2]; k++)
        for (int64_t j = 0; j < s->size[1]; j++) {
            /* The output, and two pairs of a scalar and a term. A missing pair is 0 times 0. */
            uint32_t values[TGBLAS_HOST_MAP_OPERANDS] = {0}, *at[TGBLAS_HOST_MAP_OPERANDS];
            int64_t stride[TGBLAS_HOST_MAP_OPERANDS] = {0};
            for (int32_t o = 0; o < TGBLAS_HOST_MAP_OPERANDS; o++) {
                at[o] = &values[o];
                if (o >= s->operands) continue;
                if (s->of[o].data)
                    at[o] = (uint32_t *)tgblas_element(&s->of[o], 0, j, k),
                    stride[o] = s->of[o].stride[0];
                else
                    values[o] = (uint32_t)(int32_t)s->of[o].value.re;
            }
            for (int64_t i = 0; i < s->size[0]; i++)
                at[0][i * stride[0]] = at[1][i * stride[1]] * at[2][i * stride[2]] +
                                       at[3][i * stride[3]] * at[4][i * stride[4]];
        }
}

/* The output is one vector of pointers. */
static inline void tgblas_host_addresses(const tgblas_iteration_space *s) {
    for (int64_t i = 0; i < s->size[0]; i++)
        *(void **)tgblas_element(&s->of[TGBLAS_DST], i, 0, 0) =
            tgblas_element(&s->of[TGBLAS_SRC], i, 0, 0);
}

static inline bool tgblas_map_has_work(const tgblas_device *device,
                                       const tgblas_iteration_space *s) {
    return !device->handle->recording && s->size[0] && s->size[1] && s->size[2];
}

static inline cublasStatus_t tgblas_run_copy(tgblas_device *device, const tgblas_map_desc *desc) {
    if (tgblas_map_has_work(device, &desc->space)) tgblas_host_copy(&desc->space, desc->region);
    return CUBLAS_STATUS_SUCCESS;
}

/* Only a copy is ever limited to a triangle, so this ignores the region. */
static inline cublasStatus_t tgblas_run_map(tgblas_device *device, const tgblas_map_desc *desc) {
    const tgblas_iteration_space *s = &desc->space;
    if (!tgblas_map_has_work(device, s)) return CUBLAS_STATUS_SUCCESS;
    const tgblas_type type = tgblas_working_type(s->of[TGBLAS_DST].type);
    const tgblas_host_loop rotate = {tgblas_rotate_vectors, 1 | 1 << 2, 1 << 3 | 1 << 4},
                           relu = {tgblas_relu_vectors, 1, 0}, gelu = {tgblas_gelu_vectors, 1, 0};
    switch (desc->op) {
    case TGBLAS_MAP_COPY: return tgblas_run_copy(device, desc);
    case TGBLAS_MAP_MUL: tgblas_host_map(s, type, tgblas_multiply_loop()); break;
    case TGBLAS_MAP_DIV: tgblas_host_map(s, type, tgblas_divide_loop()); break;
    case TGBLAS_MAP_COMBINE:
        if (type == TGBLAS_INT)
            tgblas_host_combine_ints(s);
        else
            tgblas_host_map(s, type, tgblas_combine_loop());
        break;
    case TGBLAS_MAP_ROT: tgblas_host_map(s, type, rotate); break;
    case TGBLAS_MAP_RELU: tgblas_host_map(s, s->of[TGBLAS_SRC].type, relu); break;
    case TGBLAS_MAP_GELU: tgblas_host_map(s, TGBLAS_D, gelu); break;
    case TGBLAS_MAP_ADDRESS: tgblas_host_addresses(s); break;
    case TGBLAS_MAP_SWAP: break; /* BLAS does every swap */
    }
    return CUBLAS_STATUS_SUCCESS;
}

#endif
