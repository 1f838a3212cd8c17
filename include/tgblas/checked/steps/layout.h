/* From views to cuBLAS's arguments. A routine first picks, among equivalent forms of its equation,
 * the one that suits its operands: it may transpose all of it or conjugate all of it, for free.
 * Then these functions describe each operand with flags, or where they cannot, put
 * it in scratch. */
#ifndef TGBLAS_CHECKED_STEPS_LAYOUT_H
#define TGBLAS_CHECKED_STEPS_LAYOUT_H

#include "stand_in.h"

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

/* With a huge step, cuBLAS's gemv, trsv, syr2k and others overflow the 32 bits that they count in
 * within a block. A view that is mostly gaps is cheap to copy, so it is. */
TGBLAS_COLD bool tgblas_is_mostly_gaps(const tgblas_view *v) {
    const int64_t span =
        (v->rows - 1) * tgblas_abs(v->row_stride) + (v->cols - 1) * tgblas_abs(v->col_stride);
    return !tgblas_is_empty(v) && span > INT32_MAX / tgblas_size_of(v->type) &&
           span / 16 > v->rows * v->cols;
}

static inline bool tgblas_has_huge_stride(const tgblas_view *v) {
    return (tgblas_abs(v->row_stride) | tgblas_abs(v->col_stride)) >> 20 &&
           tgblas_is_mostly_gaps(v);
}

/* The operations that turn a column-major matrix in v's memory into v. */
TGBLAS_NOINLINE int32_t tgblas_ops_for(const tgblas_view *v) {
    if ((v->count > 1 && v->batch_stride < 0) || tgblas_has_huge_stride(v)) return 0;
    if (v->flags & TGBLAS_CONJUGATED) return tgblas_is_row_major(v) ? TGBLAS_OP_C : 0;
    const int32_t across = tgblas_is_complex(v->type) ? TGBLAS_OP_T : TGBLAS_OP_T | TGBLAS_OP_C;
    return (tgblas_is_col_major(v) ? TGBLAS_OP_N : 0) | (tgblas_is_row_major(v) ? across : 0);
}

/* Whether to transpose an equation whose output and `other` operand cuBLAS takes without a flag. */
static inline bool tgblas_prefers_rows(const tgblas_view *output, const tgblas_view *other) {
    return tgblas_is_row_major(output) &&
           !(tgblas_is_col_major(output) && tgblas_is_col_major(other));
}

TGBLAS_NOINLINE void tgblas_transpose(tgblas_view *v) { *v = tgblas_transposed(*v); }
static inline void tgblas_conjugate(tgblas_view *v) { *v = tgblas_conjugated(*v); }

TGBLAS_NOINLINE void tgblas_exchange(tgblas_view *a, tgblas_view *b) {
    const tgblas_view was = *a;
    *a = *b;
    *b = was;
}

static inline cublasSideMode_t tgblas_other_side(cublasSideMode_t side) {
    return side == CUBLAS_SIDE_LEFT ? CUBLAS_SIDE_RIGHT : CUBLAS_SIDE_LEFT;
}

/* A symmetric matrix is its transpose and a Hermitian one its adjoint: take the
 * column-major one. */
TGBLAS_NOINLINE void tgblas_mirror_to_columns(tgblas_view *A, bool hermitian) {
    const bool unconjugates = hermitian && A->flags & TGBLAS_CONJUGATED;
    if (tgblas_is_row_major(A) && (unconjugates || !tgblas_is_col_major(A)))
        *A = hermitian ? tgblas_adjoint(*A) : tgblas_transposed(*A);
}

/* No flag says "conjugated but not transposed". In level 2 it is cheaper to conjugate the vectors
 * and scalars, and so the whole equation, than to copy such a matrix. */
static inline bool tgblas_prefers_conjugate(const tgblas_view *A, int32_t allowed) {
    return A->flags & TGBLAS_CONJUGATED && tgblas_is_col_major(A) && !(tgblas_ops_for(A) & allowed);
}

/* An operand as cuBLAS takes it. */
typedef struct {
    void *data;
    int64_t ld;         /* or a vector's increment */
    int64_t stride;     /* to the next matrix; 0 if all share one */
    int64_t rows, cols; /* before op */
    tgblas_type type;
    cublasOperation_t op;
    cublasFillMode_t uplo;
    cublasDiagType_t diag;
} tgblas_blas_operand;

/* Matrix k as two BLAS arguments, and the whole batch as three. */
#define TGBLAS_ITEM(stored, k)                                                                     \
    tgblas_at((stored).type, (stored).data, (k) * (stored).stride), (stored).ld
#define TGBLAS_BATCH(stored) (stored).data, (stored).ld, (stored).stride

/* The one place where a view becomes flags. `op` is among tgblas_ops_for(v). */
TGBLAS_NOINLINE tgblas_blas_operand tgblas_described(const tgblas_view *v, cublasOperation_t op) {
    const bool plain = op == CUBLAS_OP_N, lower = v->flags & (plain ? TGBLAS_LOWER : TGBLAS_UPPER);
    const int64_t rows = plain ? v->rows : v->cols, cols = plain ? v->cols : v->rows;
    const int64_t ld =
        rows && cols > 1 ? (plain ? v->col_stride : v->row_stride) : tgblas_max(rows, 1);
    const tgblas_blas_operand stored = {v->data,
                                        ld,
                                        v->count > 1 ? v->batch_stride : 0,
                                        rows,
                                        cols,
                                        v->type,
                                        op,
                                        lower ? CUBLAS_FILL_MODE_LOWER : CUBLAS_FILL_MODE_UPPER,
                                        v->flags & TGBLAS_UNIT ? CUBLAS_DIAG_UNIT
                                                               : CUBLAS_DIAG_NON_UNIT};
    return stored;
}

/* An input under one of the `allowed` operations, or else a copy of it under CUBLAS_OP_N. */
TGBLAS_NOINLINE tgblas_blas_operand tgblas_as_matrix(tgblas_call *call, const tgblas_view *v,
                                                     int32_t allowed) {
    const int32_t ops = tgblas_ops_for(v) & allowed;
    if (ops) return tgblas_described(v, (cublasOperation_t)__builtin_ctz((uint32_t)ops));
    const tgblas_view copy = tgblas_contiguous_copy(call, v, v->count);
    return tgblas_described(&copy, CUBLAS_OP_N);
}

/* The output if cuBLAS can write it, or else its stand-in. `keep`: cuBLAS reads it too. */
TGBLAS_NOINLINE tgblas_blas_operand tgblas_as_output(tgblas_call *call, const tgblas_view *v,
                                                     bool keep) {
    if (tgblas_ops_for(v) & TGBLAS_OP_N) return tgblas_described(v, CUBLAS_OP_N);
    const tgblas_view stand_in = tgblas_stand_in_for(call, v, keep);
    return tgblas_described(&stand_in, CUBLAS_OP_N);
}

/* Which increments a routine takes. None takes 0. */
typedef enum { TGBLAS_FORWARD, TGBLAS_EITHER_WAY } tgblas_direction;

static inline bool tgblas_runs(const tgblas_view *x, tgblas_direction direction) {
    if (x->flags & TGBLAS_CONJUGATED || tgblas_has_huge_stride(x)) return false;
    if (direction == TGBLAS_EITHER_WAY) return x->rows <= 1 || x->row_stride != 0;
    return (x->rows <= 1 || x->row_stride > 0) && (x->count <= 1 || x->batch_stride >= 0);
}

TGBLAS_NOINLINE tgblas_blas_operand tgblas_described_vector(const tgblas_view *x) {
    tgblas_blas_operand stored = tgblas_described(x, CUBLAS_OP_N);
    stored.ld = x->rows > 1 ? x->row_stride : 1;
    stored.data = tgblas_lowest(x->type, x->data, x->rows, stored.ld);
    return stored;
}

TGBLAS_NOINLINE tgblas_blas_operand tgblas_as_vector(tgblas_call *call, const tgblas_view *x,
                                                     tgblas_direction direction) {
    if (tgblas_runs(x, direction)) return tgblas_described_vector(x);
    const tgblas_view copy = tgblas_contiguous_copy(call, x, x->count);
    return tgblas_described_vector(&copy);
}

TGBLAS_NOINLINE tgblas_blas_operand tgblas_as_output_vector(tgblas_call *call, const tgblas_view *y,
                                                            tgblas_direction direction, bool keep) {
    if (tgblas_runs(y, direction)) return tgblas_described_vector(y);
    const tgblas_view stand_in = tgblas_stand_in_for(call, y, keep);
    return tgblas_described_vector(&stand_in);
}

#endif
