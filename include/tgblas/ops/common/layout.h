/* From views to BLAS's arguments: a pointer, a leading dimension, and trans, uplo and diag flags.
 *
 * A call first rewrites its equation to suit its operands: transposing or conjugating the whole
 * equation moves no data. Then the tgblas_as_ functions turn each operand into arguments. They copy
 * an operand to workspace only if no flags can describe it. */
#ifndef TGBLAS_OPS_COMMON_LAYOUT_H
#define TGBLAS_OPS_COMMON_LAYOUT_H

#include "staging.h"

/* Sets of cublasOperation_t. */
enum {
    TGBLAS_OP_N = 1 << CUBLAS_OP_N,
    TGBLAS_OP_T = 1 << CUBLAS_OP_T,
    TGBLAS_OP_C = 1 << CUBLAS_OP_C,
    TGBLAS_ANY_OP = TGBLAS_OP_N | TGBLAS_OP_T | TGBLAS_OP_C
};

static inline bool tgblas_has_col_major_strides(int64_t rows, int64_t cols, int64_t row_stride,
                                                int64_t col_stride) {
    return !rows || !cols || ((rows == 1 || row_stride == 1) && (cols == 1 || col_stride >= rows));
}

static inline bool tgblas_is_col_major(const tgblas_view *v) {
    return tgblas_has_col_major_strides(v->rows, v->cols, v->row_stride, v->col_stride);
}

static inline bool tgblas_is_row_major(const tgblas_view *v) {
    return tgblas_has_col_major_strides(v->cols, v->rows, v->col_stride, v->row_stride);
}

/* Whether v spans over 2 GiB, of which its elements are under a sixteenth. */
TGBLAS_COLD bool tgblas_is_mostly_gaps(const tgblas_view *v) {
    const int64_t span =
        (v->rows - 1) * tgblas_abs(v->row_stride) + (v->cols - 1) * tgblas_abs(v->col_stride);
    return !tgblas_is_empty(v) && span > INT32_MAX / tgblas_size_of(v->type) &&
           span / 16 > v->rows * v->cols;
}

/* cuBLAS's gemv, trsv, syr2k and others index a thread block's tile with 32 bits, which a huge
 * stride overflows. Such a view has few elements for its span, so it is cheap to copy instead. */
static inline bool tgblas_has_huge_stride(const tgblas_view *v) {
    return (tgblas_abs(v->row_stride) | tgblas_abs(v->col_stride)) >> 20 &&
           tgblas_is_mostly_gaps(v);
}

/* The set of trans flags under which BLAS can read v in place. It is empty if v has to be copied.
 */
TGBLAS_NOINLINE int32_t tgblas_blas_ops_for(const tgblas_view *v) {
    if ((v->count > 1 && v->batch_stride < 0) || tgblas_has_huge_stride(v)) return 0;
    if (v->flags & TGBLAS_CONJUGATED) return tgblas_is_row_major(v) ? TGBLAS_OP_C : 0;
    const int32_t if_row_major =
        tgblas_is_complex(v->type) ? TGBLAS_OP_T : TGBLAS_OP_T | TGBLAS_OP_C;
    return (tgblas_is_col_major(v) ? TGBLAS_OP_N : 0) | (tgblas_is_row_major(v) ? if_row_major : 0);
}

/* `rows`, rounded up so that a column fills a multiple of `bytes`. */
static inline int64_t tgblas_aligned_rows(tgblas_type type, int64_t rows, int64_t bytes) {
    return tgblas_round_up(rows, tgblas_ceil_div(bytes, tgblas_size_of(type)));
}

/* Whether BLAS can take v as a column-major matrix, each of whose columns starts and ends at a
 * multiple of `bytes`, which is a power of two. */
static inline bool tgblas_has_aligned_columns(const tgblas_view *v, int64_t bytes) {
    const int64_t strides =
        (v->cols > 1 ? v->col_stride : 0) | (v->count > 1 ? v->batch_stride : 0);
    return tgblas_blas_ops_for(v) & TGBLAS_OP_N && tgblas_is_aligned(v->data, bytes) &&
           (v->rows | strides) * tgblas_size_of(v->type) % bytes == 0;
}

/* Whether to transpose an equation, because its output is row-major. A single row or column may be
 * in both orders; then `other`, an operand for which BLAS has no trans flag, decides. */
static inline bool tgblas_should_transpose(const tgblas_view *output, const tgblas_view *other) {
    return tgblas_is_row_major(output) &&
           !(tgblas_is_col_major(output) && tgblas_is_col_major(other));
}

TGBLAS_NOINLINE void tgblas_transpose(tgblas_view *v) { *v = tgblas_transposed(*v); }

static inline void tgblas_conjugate(tgblas_view *v) { *v = tgblas_conjugated(*v); }

TGBLAS_NOINLINE void tgblas_swap_views(tgblas_view *a, tgblas_view *b) {
    const tgblas_view was = *a;
    *a = *b;
    *b = was;
}

static inline cublasSideMode_t tgblas_other_side(cublasSideMode_t side) {
    return side == CUBLAS_SIDE_LEFT ? CUBLAS_SIDE_RIGHT : CUBLAS_SIDE_LEFT;
}

/* A symmetric matrix equals its transpose, and a Hermitian one its adjoint. This replaces A by
 * whichever of the two is column-major. */
TGBLAS_NOINLINE void tgblas_symmetric_as_col_major(tgblas_view *A, bool hermitian) {
    const bool unconjugates = hermitian && A->flags & TGBLAS_CONJUGATED;
    if (tgblas_is_row_major(A) && (unconjugates || !tgblas_is_col_major(A)))
        *A = hermitian ? tgblas_adjoint(*A) : tgblas_transposed(*A);
}

/* BLAS has no flag for "conjugated but not transposed". In level 2 it is cheaper to conjugate the
 * whole equation, which copies vectors, than to copy such a matrix. */
static inline bool tgblas_should_conjugate(const tgblas_view *A, int32_t allowed) {
    return A->flags & TGBLAS_CONJUGATED && tgblas_is_col_major(A) &&
           !(tgblas_blas_ops_for(A) & allowed);
}

/* An operand as BLAS takes it. */
typedef struct {
    void *data;
    int64_t ld;         /* or a vector's increment */
    int64_t stride;     /* to the next matrix; 0 if all share one */
    int64_t rows, cols; /* as stored, before op is applied */
    tgblas_type type;
    cublasOperation_t op;
    cublasFillMode_t uplo;
    cublasDiagType_t diag;
} tgblas_blas_operand;

/* Matrix k of x as two BLAS arguments, and the whole batch as three. */
#define TGBLAS_ITEM(x, k) tgblas_at((x).type, (x).data, (k) * (x).stride), (x).ld
#define TGBLAS_BATCH(x) (x).data, (x).ld, (x).stride

/* v in place. `op` must be in tgblas_blas_ops_for(v). */
TGBLAS_NOINLINE tgblas_blas_operand tgblas_blas_matrix(const tgblas_view *v, cublasOperation_t op) {
    const bool as_is = op == CUBLAS_OP_N;
    tgblas_blas_operand x;
    x.data = v->data;
    x.rows = as_is ? v->rows : v->cols;
    x.cols = as_is ? v->cols : v->rows;
    x.ld = x.rows && x.cols > 1 ? (as_is ? v->col_stride : v->row_stride) : tgblas_max(x.rows, 1);
    x.stride = v->count > 1 ? v->batch_stride : 0;
    x.type = v->type;
    x.op = op;
    x.uplo = v->flags & (as_is ? TGBLAS_LOWER : TGBLAS_UPPER) ? CUBLAS_FILL_MODE_LOWER
                                                              : CUBLAS_FILL_MODE_UPPER;
    x.diag = v->flags & TGBLAS_UNIT ? CUBLAS_DIAG_UNIT : CUBLAS_DIAG_NON_UNIT;
    return x;
}

/* An input under one of the `allowed` trans flags, or else a copy of it under CUBLAS_OP_N. */
TGBLAS_NOINLINE tgblas_blas_operand tgblas_as_matrix(tgblas_call *call, const tgblas_view *v,
                                                     int32_t allowed) {
    const int32_t ops = tgblas_blas_ops_for(v) & allowed;
    if (ops) return tgblas_blas_matrix(v, (cublasOperation_t)TGBLAS_TRAILING_ZEROS((uint32_t)ops));
    const tgblas_view copy = tgblas_contiguous_copy(call, v, v->count);
    return tgblas_blas_matrix(&copy, CUBLAS_OP_N);
}

/* An output if it is column-major, or else its staging buffer; see staging.h for `is_read`. */
TGBLAS_NOINLINE tgblas_blas_operand tgblas_as_output(tgblas_call *call, const tgblas_view *v,
                                                     bool is_read) {
    if (tgblas_blas_ops_for(v) & TGBLAS_OP_N) return tgblas_blas_matrix(v, CUBLAS_OP_N);
    const tgblas_view buffer = tgblas_stage_output(call, v, is_read);
    return tgblas_blas_matrix(&buffer, CUBLAS_OP_N);
}

/* Which vector increments a routine accepts. */
typedef enum { TGBLAS_POSITIVE_INC, TGBLAS_NONZERO_INC } tgblas_increments;

/* Whether BLAS can take x in place. */
static inline bool tgblas_is_blas_vector(const tgblas_view *x, tgblas_increments accepted) {
    if (x->flags & TGBLAS_CONJUGATED || tgblas_has_huge_stride(x)) return false;
    if (accepted == TGBLAS_NONZERO_INC) return x->rows <= 1 || x->row_stride != 0;
    return (x->rows <= 1 || x->row_stride > 0) && (x->count <= 1 || x->batch_stride >= 0);
}

TGBLAS_NOINLINE tgblas_blas_operand tgblas_blas_vector(const tgblas_view *x) {
    tgblas_blas_operand vector = tgblas_blas_matrix(x, CUBLAS_OP_N);
    vector.ld = x->rows > 1 ? x->row_stride : 1;
    vector.data = tgblas_lowest_address(x->type, x->data, x->rows, vector.ld);
    return vector;
}

TGBLAS_NOINLINE tgblas_blas_operand tgblas_as_vector(tgblas_call *call, const tgblas_view *x,
                                                     tgblas_increments accepted) {
    if (tgblas_is_blas_vector(x, accepted)) return tgblas_blas_vector(x);
    const tgblas_view copy = tgblas_contiguous_copy(call, x, x->count);
    return tgblas_blas_vector(&copy);
}

TGBLAS_NOINLINE tgblas_blas_operand tgblas_as_output_vector(tgblas_call *call, const tgblas_view *y,
                                                            tgblas_increments accepted,
                                                            bool is_read) {
    if (tgblas_is_blas_vector(y, accepted)) return tgblas_blas_vector(y);
    const tgblas_view buffer = tgblas_stage_output(call, y, is_read);
    return tgblas_blas_vector(&buffer);
}

#endif
