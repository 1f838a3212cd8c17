/* Work that cuBLAS has no routine for, or is slow at. A back end offers
 *
 *     tgblas_device_map, _reduce, _trmv, _small_product, _split, _join (device, &work)
 *
 * and may decline any of it with CUBLAS_STATUS_NOT_SUPPORTED, having done nothing. */
#ifndef TGBLAS_BACKEND_WORK_H
#define TGBLAS_BACKEND_WORK_H

#include "element.h"

/* Declares things here, and keeps their text for the kernels' compiler. */
#define TGBLAS_SHARED(text, ...)                                                                   \
    __VA_ARGS__                                                                                    \
    static inline const char *text(void) { return #__VA_ARGS__; }

/* clang-format off */
TGBLAS_SHARED(tgblas_work_source,

/* Element (i, j, k) is data[i * step[0] + j * step[1] + k * step[2]]. */
typedef struct {
    void *data;
    int64_t step[3];
    int32_t type, conjugated;
} tgblas_lattice;

/* Three operands of one shape. */
enum { TGBLAS_TO, TGBLAS_X, TGBLAS_Y, TGBLAS_SWEPT };
typedef struct {
    int64_t size[3];
    tgblas_lattice of[TGBLAS_SWEPT];
} tgblas_sweep;

enum { TGBLAS_EVERYWHERE, TGBLAS_ON_AND_BELOW, TGBLAS_ON_AND_ABOVE };

/* to = x, x y, x / y, the address of x, or an activation of x; in `part` of each matrix. An operand
 * with no data is `value` throughout. */
enum { TGBLAS_MAP_COPY, TGBLAS_MAP_MUL, TGBLAS_MAP_DIV, TGBLAS_MAP_ADDRESS, TGBLAS_MAP_RELU, TGBLAS_MAP_GELU };
typedef struct {
    tgblas_sweep sweep;
    tgblas_number value;
    int32_t op, part;
} tgblas_map_work;

/* to(0, 0, k) = the reduction of x(i, 0, k) over i, with y for a real dot product. An index counts from 0. */
enum { TGBLAS_SUM, TGBLAS_ASUM, TGBLAS_NRM2, TGBLAS_IAMAX, TGBLAS_IAMIN, TGBLAS_DOT };
typedef struct {
    tgblas_lattice to, x;
    int64_t n, count;
    int32_t op, to_host; /* to_host: `to` is one number in host memory, so the call waits */
    tgblas_lattice y;
} tgblas_reduce_work;

/* to = a x, for the triangle `part` of a. */
typedef struct {
    tgblas_lattice to, a, x;
    int64_t n, count;
    int32_t part, unit;
} tgblas_trmv_work;

/* A scalar in device memory, or else its value. */
typedef struct {
    const void *at;
    tgblas_number value;
    int32_t conjugated; /* of the one in memory */
} tgblas_coefficient;

/* c = alpha a b + beta c, where a is m x k and no size is past TGBLAS_SMALL. */
enum { TGBLAS_SMALL = 16 };
typedef struct {
    tgblas_lattice a, b, c;
    tgblas_coefficient alpha, beta;
    int64_t m, n, k, count;
    int32_t few; /* too few to be worth a kernel made for this shape */
} tgblas_product_work;

/* The bfloat16 parts of the floats x(i, l), for each term of a split product. In `to`, each slice of
 * l holds all its terms, one after another, and the last is padded with zeros. */
enum { TGBLAS_TERMS = 6 };
typedef struct {
    tgblas_lattice to, x;
    int32_t *spoiled; /* set if an element cannot be split */
    int32_t outer, k, slice, is_right;
} tgblas_split_work;

/* One float product of any size, where a b is `sums` unless it is spoiled. */
typedef struct {
    tgblas_product_work product;
    tgblas_lattice sums;
    const int32_t *spoiled;
} tgblas_join_work;

)
/* clang-format on */

static inline void *tgblas_element(const tgblas_lattice *l, int64_t i, int64_t j, int64_t k) {
    return tgblas_at(l->type, l->data, i * l->step[0] + j * l->step[1] + k * l->step[2]);
}

#endif
