/* Work that cuBLAS has no routine for, or is slow at. A back end offers
 *
 *     tgblas_run_map, _reduce, _trmv, _triangle, _any_product, _small_product,
 *     _deep_product, _band_product, _split, _join, _linear (device, &work)
 *
 * and may decline any of it with CUBLAS_STATUS_NOT_SUPPORTED, having done nothing.
 * Formulas and solvers have their own headers, formula.h and solver_work.h. */
#ifndef TGBLAS_BACKEND_WORK_H
#define TGBLAS_BACKEND_WORK_H

#include "../types/element.h"
#include "gemm_args.h"

/* An operand. Element (i, j, k) is data[i * step[0] + j * step[1] + k * step[2]], or with no data,
 * `value`. A kernel's plan may set `form`, to say what the kernel can assume of this operand. */
TGBLAS_SHARED(struct, tgblas_operand, {
    void *data;
    int64_t stride[3];
    tgblas_number value;
    int32_t type, conjugated, layout;
})

static inline void *tgblas_element(const tgblas_operand *l, int64_t i, int64_t j, int64_t k) {
    return tgblas_at(l->type, l->data, i * l->stride[0] + j * l->stride[1] + k * l->stride[2]);
}

/* For tests and for placing the thresholds: every route at every size. */
#ifdef TGBLAS_ROUTE_EAGERLY
#define TGBLAS_FROM(threshold) ((int64_t)0 * (threshold))
#else
#define TGBLAS_FROM(threshold) (threshold)
#endif

/* A batch of fewer small operands costs only its launch, however it is done. So it is not worth the
 * wait for a kernel that is made for its shape. */
enum { TGBLAS_LARGE_BATCH = 256 };
static inline bool tgblas_is_large_batch(int64_t count) {
    return count > 1 && count >= TGBLAS_FROM((int64_t)TGBLAS_LARGE_BATCH);
}

/* Any number of operands of one shape: the output, and then the inputs. */
enum { TGBLAS_DST, TGBLAS_SRC };
typedef struct {
    int64_t size[3];
    tgblas_operand *of;
    int32_t operands;
} tgblas_iteration_space;

/* Whether it has one value throughout. */
static inline bool tgblas_is_uniform(const tgblas_iteration_space *s, const tgblas_operand *l) {
    return !l->data || !((s->size[0] > 1 && l->stride[0]) || (s->size[1] > 1 && l->stride[1]) ||
                         (s->size[2] > 1 && l->stride[2]));
}

TGBLAS_SHARED(enum, tgblas_region, {TGBLAS_EVERYWHERE, TGBLAS_ON_AND_BELOW, TGBLAS_ON_AND_ABOVE})

/* In `region` of each matrix, the output becomes x, x y ..., x / y / ..., the address of x, an
 * activation of x, or a x + b y + ... A real factor multiplies each part of a complex one alone.
 * The last two write the input y too: they exchange x and y, or rotate them by the inputs c and s.
 */
TGBLAS_SHARED(enum, tgblas_map_op,
              {TGBLAS_MAP_COPY, TGBLAS_MAP_MUL, TGBLAS_MAP_DIV, TGBLAS_MAP_ADDRESS, TGBLAS_MAP_RELU,
               TGBLAS_MAP_GELU, TGBLAS_MAP_COMBINE, TGBLAS_MAP_SWAP, TGBLAS_MAP_ROT})
typedef struct {
    tgblas_iteration_space space;
    tgblas_map_op op;
    tgblas_region region;
} tgblas_map_desc;

/* to(0, 0, k) = the reduction of x(i, 0, k) over i, with y for a dot product; otherwise y is x.
 * An index counts from 0. */
TGBLAS_SHARED(enum, tgblas_reduce_op,
              {TGBLAS_SUM, TGBLAS_ASUM, TGBLAS_NRM2, TGBLAS_IAMAX, TGBLAS_IAMIN, TGBLAS_DOT})
typedef struct {
    tgblas_operand to, x, y;
    int64_t n, count;
    tgblas_reduce_op op;
    bool to_host; /* `to` is one number in host memory, so the call waits */
} tgblas_reduce_desc;

/* to = a x, for a triangle of a. x is a tight copy, or `to` itself, which is slower when large. */
typedef struct {
    tgblas_operand to, a, x;
    int64_t n, count;
    bool lower, unit;
} tgblas_trmv_desc;

/* to = alpha a b, or alpha a^-1 b, for the lower triangle of the n x n a, as plain loops would do
 * it. b may be `to`. With `mends`, a column of `to` that is finite may be taken to be right
 * already, unless the solve divides by a complex number whose square is out of range. Only `below`
 * diagonals lie under the main one. */
typedef struct {
    tgblas_operand to, a, b, alpha;
    int64_t n, columns, count, below;
    bool unit, solves, is_fix_up;
} tgblas_triangle_desc;

/* How a kernel reports a failure, in two words of pinned memory. It sets word[0] to `source`,
 * unless an earlier call has set it. A solver also lowers word[1] to the first matrix that failed,
 * shifted left by TGBLAS_COLUMN_BITS, plus that matrix's failing column. */
TGBLAS_SHARED(struct, tgblas_error_flag, {
    int64_t *word;
    int64_t source;
})
enum { TGBLAS_COLUMN_BITS = 24 };

/* What a product has beyond c = alpha a b + beta c.
 *   A_LOWER, A_UPPER  only that triangle of a is read, and the other is no part of any sum,
 *   A_MIRRORED        unless it is the mirror image of the lower one
 *   A_UNIT            a has ones on its diagonal
 *   C_LOWER, C_UPPER  only that triangle of c is read and written
 *   C_MIRRORED        the other gets its mirror image (any_product and small_product only)
 *   TWICE             the mirror image of alpha a b is added too
 *   HERMITIAN         a mirror image is conjugated, and the diagonal of such an a or c is real
 *   NO_B              a itself stands for a b */
TGBLAS_SHARED(enum, tgblas_structure,
              {TGBLAS_A_LOWER = 1, TGBLAS_A_UPPER = 2, TGBLAS_A_SYMMETRIC = 4, TGBLAS_A_UNIT = 8,
               TGBLAS_A_FLAGS = 15, TGBLAS_C_LOWER = 16, TGBLAS_C_UPPER = 32,
               TGBLAS_C_TRIANGLE = 48, TGBLAS_RANK_2K = 64, TGBLAS_HERMITIAN = 128,
               TGBLAS_NO_B = 256, TGBLAS_C_BOTH_TRIANGLES = 512})

/* a is m x k. Each of the four offers takes its own shapes:
 *   any_product    all, but quickly only if they are few and small, or have no sum to speak of
 *   small_product  no size is past tgblas_max_tile_size; b may be c
 *   deep_product   m and n are small; c gets the sum a b in `parts`, one after another, without
 *                  alpha or beta
 *   band_product   n is 1, and a has only the diagonals from `below` the main one to `above` it */
enum { TGBLAS_SMALL_SIZE = 32 };
static inline int64_t tgblas_max_tile_size(tgblas_type type) {
    return tgblas_size_of(type) == 16 ? 32 : tgblas_size_of(type) == 8 ? 48 : 64;
}
typedef struct {
    tgblas_operand c, a, b, alpha, beta;
    int64_t m, n, k, count;
    int64_t below, above, parts;
    int32_t structure;
    bool is_tall_skinny; /* from one long product, whose small sizes may well grow from call to call
                          */
} tgblas_gemm_desc;

/* The bfloat16 parts of the floats x(i, l), for each term of a split product. In `to`, each slice
 * of l holds all its terms, one after another, and the last is padded with zeros. */
enum { TGBLAS_SPLIT_TERMS = 6 };
typedef struct {
    tgblas_operand to, x;
    tgblas_operand needs_fp32; /* an int, set if an element cannot be split */
    int32_t outer, k, slice;
    bool is_right;
} tgblas_bf16_split_desc;

/* One float product of any size, where a b is `sums` unless it is spoiled. */
typedef struct {
    tgblas_gemm_desc product;
    tgblas_operand sums, needs_fp32;
} tgblas_bf16_epilogue_desc;

/* C = activation(op(A) op(B) + bias + C), without the bias if it is NULL and without C unless
 * `adds_c`. The bias is tight, has C's type, and is added to every column. */
typedef struct {
    tgblas_gemm_args product;
    tgblas_type type; /* of A and B; float too */
    const void *bias;
    tgblas_map_op activation; /* TGBLAS_MAP_COPY, _RELU or _GELU */
    bool adds_c, tf32;
} tgblas_linear_desc;

#endif
