/* The arithmetic of the host's elementwise operations, as loops for tgblas_host_map. A real result
 * is computed in double and rounded once; for a product or a quotient, float gives the same bits.
 * Complex products are first tried in their own precision, which vectorises. */
#ifndef TGBLAS_BACKEND_HOST_MAP_LOOPS_H
#define TGBLAS_BACKEND_HOST_MAP_LOOPS_H

#include "map.h"
#include "sums.h"

/* The length of the vectors in real numbers. */
static inline int64_t tgblas_real_length(const tgblas_loop_args *args) {
    return tgblas_is_complex(args->type) ? 2 * args->n : args->n;
}

/* Element j of an operand. */
TGBLAS_ALWAYS_INLINE tgblas_number tgblas_argument_at(tgblas_type type,
                                                      const tgblas_loop_args *args, int32_t operand,
                                                      int64_t j) {
    return tgblas_host_get(type, args->of[operand], j * args->stride[operand]);
}

/* a x. A real a multiplies each part of x separately. So, as in tgblas_times, does a complex one if
 * neither number has an imaginary part; that matters only where the usual formula gives NaN. */
TGBLAS_ALWAYS_INLINE tgblas_number tgblas_times_factor(tgblas_number a, bool is_real,
                                                       tgblas_number x) {
    tgblas_number product = {a.re * x.re, a.re * x.im};
    if (is_real) return product;
    product.re -= a.im * x.im;
    product.im += a.im * x.re;
    if (TGBLAS_UNLIKELY(isnan(product.im)) && a.im == 0 && x.im == 0) product.im = 0;
    return product;
}

/* The real and imaginary parts of the product of two complex numbers, which are given by address.
 */
#define TGBLAS_PRODUCT_RE(a, x) ((a)[0] * (x)[0] - (a)[1] * (x)[1])
#define TGBLAS_PRODUCT_IM(a, x) ((a)[0] * (x)[1] + (a)[1] * (x)[0])

/* z = a x + b y for n complex elements, by the schoolbook formula in their own precision. With y,
 * a and b are scalars. Without it, a has a stride of 0 or 1. */
TGBLAS_HOT void tgblas_complex_axpby(tgblas_type type, int64_t n, void *__restrict z_data,
                                     const void *a_data, int64_t a_stride, const void *x_data,
                                     const void *b_data, const void *y_data) {
    TGBLAS_IN_PRECISION_OF(type, {
        const tgblas_real *a = (const tgblas_real *)a_data, *x = (const tgblas_real *)x_data,
                          *b = (const tgblas_real *)b_data, *y = (const tgblas_real *)y_data;
        tgblas_real *const z = (tgblas_real *)z_data;
        if (a_stride)
            TGBLAS_SIMD_FOR(n, (z[2 * j] = TGBLAS_PRODUCT_RE(a + 2 * j, x + 2 * j),
                                z[2 * j + 1] = TGBLAS_PRODUCT_IM(a + 2 * j, x + 2 * j)));
        else if (!y)
            TGBLAS_SIMD_FOR(n, (z[2 * j] = TGBLAS_PRODUCT_RE(a, x + 2 * j),
                                z[2 * j + 1] = TGBLAS_PRODUCT_IM(a, x + 2 * j)));
        else if (b[1] == 0)
            TGBLAS_SIMD_FOR(n,
                            (z[2 * j] = TGBLAS_PRODUCT_RE(a, x + 2 * j) + b[0] * y[2 * j],
                             z[2 * j + 1] = TGBLAS_PRODUCT_IM(a, x + 2 * j) + b[0] * y[2 * j + 1]));
        else
            TGBLAS_SIMD_FOR(
                n,
                (z[2 * j] = TGBLAS_PRODUCT_RE(a, x + 2 * j) + TGBLAS_PRODUCT_RE(b, y + 2 * j),
                 z[2 * j + 1] = TGBLAS_PRODUCT_IM(a, x + 2 * j) + TGBLAS_PRODUCT_IM(b, y + 2 * j)));
    });
}

/* Computes element j of a complex output with care for overflow and infinities. */
typedef tgblas_number tgblas_careful_element(const tgblas_loop_args *args, int64_t j);

/* z is a complex result by a schoolbook formula, in the output or in a buffer. An element that is
 * not finite may come from an overflow in float, or from infinity times 0, so it is computed again.
 * That needs the inputs, so an output that is one of them is written only now. */
static inline void tgblas_finish_complex(const tgblas_loop_args *args, void *z,
                                         tgblas_careful_element *recompute) {
    const tgblas_number sum = tgblas_sum_values(args->type, z, 1, args->n);
    for (int64_t j = 0; !isfinite(sum.re + sum.im) && j < args->n; j++) {
        const tgblas_number result = tgblas_host_get(args->type, z, j);
        if (!isfinite(result.re) || !isfinite(result.im))
            tgblas_host_set(args->type, z, j, recompute(args, j));
    }
    if (z != args->of[0]) memcpy(args->of[0], z, (size_t)(args->n * tgblas_size_of(args->type)));
}

/* Sets the output by tgblas_complex_axpby. */
static inline void tgblas_assign_complex(const tgblas_loop_args *args, const void *a,
                                         int64_t a_stride, const void *x, const void *b,
                                         const void *y, tgblas_careful_element *recompute) {
    tgblas_tile_buffer buffer;
    void *const to = args->of[0], *const z = to == a || to == x || to == y ? &buffer : to;
    tgblas_complex_axpby(args->type, args->n, z, a, a_stride, x, b, y);
    tgblas_finish_complex(args, z, recompute);
}

TGBLAS_COLD tgblas_number tgblas_product_in_double(const tgblas_loop_args *args, int64_t j) {
    return tgblas_times(tgblas_argument_at(args->type, args, 2, j),
                        tgblas_argument_at(args->type, args, 1, j));
}

TGBLAS_HOT void tgblas_multiply_vectors(const tgblas_loop_args *args) {
    if (!args->is_real[2]) {
        tgblas_assign_complex(args, args->of[2], args->stride[2], args->of[1], NULL, NULL,
                              tgblas_product_in_double);
        return;
    }
    const int64_t n = tgblas_real_length(args);
    void *const to = args->of[0];
    TGBLAS_IN_PRECISION_OF(args->type, {
        const tgblas_real *x = (const tgblas_real *)args->of[1],
                          *y = (const tgblas_real *)args->of[2], scalar = *y;
        if (args->stride[2])
            TGBLAS_SIMD_ASSIGN(tgblas_real, to, n, x[j] * y[j]);
        else
            TGBLAS_SIMD_ASSIGN(tgblas_real, to, n, x[j] * scalar);
    });
}

/* The inputs are x and y, and the output is x y. y may be real for a complex x. */
static inline tgblas_host_loop tgblas_multiply_loop(void) {
    const tgblas_host_loop loop = {tgblas_multiply_vectors, 1, 1 << 2};
    return loop;
}

TGBLAS_COLD tgblas_number tgblas_careful_quotient(const tgblas_loop_args *args, int64_t j) {
    return tgblas_divide(tgblas_host_get(args->type, args->of[1], j),
                         tgblas_host_get(args->type, args->of[2], j));
}

/* x conj(y) / |y|^2 */
TGBLAS_ALWAYS_INLINE tgblas_number tgblas_schoolbook_quotient(tgblas_number x, tgblas_number y) {
    const double square = y.re * y.re + y.im * y.im;
    return tgblas_number_of((x.re * y.re + x.im * y.im) / square,
                            (x.im * y.re - x.re * y.im) / square);
}

/* In double, no term of a quotient of floats can overflow or underflow. */
static inline void tgblas_divide_complex_floats(const tgblas_loop_args *args) {
    tgblas_tile_buffer z;
    const void *const x = args->of[1], *const y = args->of[2];
    TGBLAS_SIMD_FOR(args->n,
                    tgblas_host_set(TGBLAS_C, &z, j,
                                    tgblas_schoolbook_quotient(tgblas_host_get(TGBLAS_C, x, j),
                                                               tgblas_host_get(TGBLAS_C, y, j))));
    tgblas_finish_complex(args, &z, tgblas_careful_quotient);
}

/* The schoolbook formula serves where its terms stay far from overflow and underflow. A real y
 * takes the careful path too, which rounds only once. */
static inline void tgblas_divide_complex_doubles(const tgblas_loop_args *args) {
    void *const to = args->of[0], *const x_data = args->of[1], *const y_data = args->of[2];
    for (int64_t j = 0, n = args->n; j < n; j++) {
        const tgblas_number x = tgblas_host_get(TGBLAS_Z, x_data, j),
                            y = tgblas_host_get(TGBLAS_Z, y_data, j);
        const double of_x = fabs(x.re) + fabs(x.im), of_y = y.re * y.re + y.im * y.im;
        const bool is_in_range =
            of_x > 0x1p-400 && of_x < 0x1p400 && fabs(y.im) > 0x1p-400 && of_y < 0x1p800;
        tgblas_host_set(TGBLAS_Z, to, j,
                        is_in_range ? tgblas_schoolbook_quotient(x, y)
                                    : tgblas_careful_quotient(args, j));
    }
}

TGBLAS_HOT void tgblas_divide_vectors(const tgblas_loop_args *args) {
    const int64_t n = tgblas_real_length(args);
    void *const to = args->of[0];
    if (args->is_real[2])
        TGBLAS_IN_PRECISION_OF(args->type, {
            const tgblas_real *x = (const tgblas_real *)args->of[1],
                              *y = (const tgblas_real *)args->of[2];
            TGBLAS_SIMD_ASSIGN(tgblas_real, to, n, x[j] / y[j]);
        });
    else if (args->type == TGBLAS_C)
        tgblas_divide_complex_floats(args);
    else
        tgblas_divide_complex_doubles(args);
}

/* The same for x / y. */
static inline tgblas_host_loop tgblas_divide_loop(void) {
    const tgblas_host_loop loop = {tgblas_divide_vectors, 1, 0};
    return loop;
}

/* Element j of a x, for the operands `first` and first + 1. As in BLAS, 0 times anything is 0. */
TGBLAS_ALWAYS_INLINE tgblas_number tgblas_term_at(tgblas_type type, const tgblas_loop_args *args,
                                                  int32_t first, int64_t j) {
    const tgblas_number a = tgblas_argument_at(type, args, first, j);
    if (tgblas_is_zero(a)) return a;
    return tgblas_times_factor(a, !tgblas_is_complex(type) || args->is_real[first],
                               tgblas_host_get(type, args->of[first + 1], j));
}

TGBLAS_ALWAYS_INLINE tgblas_number tgblas_combination_at(tgblas_type type,
                                                         const tgblas_loop_args *args, int64_t j) {
    const tgblas_number first = tgblas_term_at(type, args, 1, j);
    return args->operands == 3 ? first : tgblas_plus(first, tgblas_term_at(type, args, 3, j));
}

TGBLAS_COLD tgblas_number tgblas_combination_in_double(const tgblas_loop_args *args, int64_t j) {
    return tgblas_combination_at(args->type, args, j);
}

/* For coefficients that may be 0, or differ from one element to the next. */
TGBLAS_ALWAYS_INLINE void tgblas_combine_each(tgblas_type type, tgblas_loop_args args) {
    for (int64_t j = 0; j < args.n; j++)
        tgblas_host_set(type, args.of[0], j, tgblas_combination_at(type, &args, j));
}

/* For two scalars that are not 0. */
static inline void tgblas_combine_two(const tgblas_loop_args *args, tgblas_number a,
                                      tgblas_number b) {
    const int64_t n = tgblas_real_length(args);
    void *const to = args->of[0], *const x = args->of[2], *const y = args->of[4];
    if (args->is_real[1] && args->is_real[3]) {
        TGBLAS_IN_PRECISION_OF(args->type,
                               TGBLAS_SIMD_ASSIGN(tgblas_real, to, n,
                                                  a.re * (double)((const tgblas_real *)x)[j] +
                                                      b.re * (double)((const tgblas_real *)y)[j]));
        return;
    }
    union {
        double doubles[2];
        float floats[2];
    } alpha, beta;
    tgblas_host_set(args->type, &alpha, 0, tgblas_number_of(a.re, args->is_real[1] ? 0 : a.im));
    tgblas_host_set(args->type, &beta, 0, tgblas_number_of(b.re, args->is_real[3] ? 0 : b.im));
    tgblas_assign_complex(args, &alpha, 0, x, &beta, y, tgblas_combination_in_double);
}

TGBLAS_HOT void tgblas_combine_vectors(const tgblas_loop_args *args) {
    const int32_t last = args->operands - 2; /* b, or with one term a again */
    const tgblas_number a = tgblas_host_get(args->type, args->of[1], 0),
                        b = tgblas_host_get(args->type, args->of[last], 0);
    if (args->stride[1] || args->stride[last] || tgblas_is_zero(a) || tgblas_is_zero(b)) {
        TGBLAS_SPECIALISE(tgblas_combine_each, args->type, *args);
    } else if (last == 1) {
        const tgblas_loop_args product = {args->type,
                                          3,
                                          args->n,
                                          {args->of[0], args->of[2], args->of[1]},
                                          {false, false, args->is_real[1]},
                                          {1, 1, 0}};
        tgblas_multiply_vectors(&product);
    } else {
        tgblas_combine_two(args, a, b);
    }
}

/* The inputs are a and x, and perhaps b and y. The output is a x, or a x + b y. */
static inline tgblas_host_loop tgblas_combine_loop(void) {
    const tgblas_host_loop loop = {tgblas_combine_vectors, 1, 1 << 1 | 1 << 3};
    return loop;
}

#endif
