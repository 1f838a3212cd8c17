/* Views derived from an array or from another view: submatrices, slices, transposes, batches and
 * triangles. None copies elements or changes its argument. Each applies to every matrix of a batch,
 * and indices start at 0.
 *
 * Arguments out of range give an invalid view, which fails the call that receives it; deriving from
 * an invalid view keeps the first reason. Take a submatrix before blas_lower, blas_upper, blas_unit
 * or blas_banded, not after. */
#ifndef TGBLAS_VIEW_SLICE_H
#define TGBLAS_VIEW_SLICE_H

#include "ref.h"

/* All of an array as a blas_view(T), for example to pass to a function of your own. */
#define blas_view_of(x) TGBLAS_DERIVE(x, TGBLAS_ADD_FLAGS, 0, 0, 0, 0)
/* A, as a view that every call rejects as an output. */
#define blas_readonly(A) TGBLAS_DERIVE(A, TGBLAS_ADD_FLAGS, TGBLAS_READ_ONLY, 0, 0, 0)

/* A batch of `count` matrices shaped like the single matrix A, `stride` elements apart. A stride of
 * 0 repeats A. */
#define blas_batch(A, count, stride) TGBLAS_DERIVE(A, TGBLAS_BATCH_OF, count, stride, 0, 0)
/* Matrix k of a batch. */
#define blas_item(A, k) TGBLAS_DERIVE(A, TGBLAS_ITEM_OF, k, 0, 0, 0)

/* The rows x cols submatrix whose first element is A(row, col). */
#define blas_block(A, row, col, rows, cols) TGBLAS_DERIVE(A, TGBLAS_BLOCK, row, col, rows, cols)
/* Row i, as a 1 x cols matrix; column j, as rows x 1; the main diagonal, as a column. */
#define blas_row(A, i) TGBLAS_DERIVE(A, TGBLAS_ROW, i, 0, 0, 0)
#define blas_col(A, j) TGBLAS_DERIVE(A, TGBLAS_COL, j, 0, 0, 0)
#define blas_diag(A) TGBLAS_DERIVE(A, TGBLAS_DIAG, 0, 0, 0, 0)

/* The rows, or the columns, as a batch of vectors. If A is a batch, they must be evenly spaced
 * across its matrices. */
#define blas_rows(A) TGBLAS_DERIVE(A, TGBLAS_EACH_ROW, 0, 0, 0, 0)
#define blas_cols(A) TGBLAS_DERIVE(A, TGBLAS_EACH_COL, 0, 0, 0, 0)
/* Rows 0, row_stride, 2 row_stride, ... and likewise the columns. Both steps must be positive. */
#define blas_every(A, row_stride, col_stride)                                                      \
    TGBLAS_DERIVE(A, TGBLAS_EVERY, row_stride, col_stride, 0, 0)

/* The rows x S.cols band matrix with kl subdiagonals and ku superdiagonals, in LAPACK's band
 * storage: element (i, j) is S(ku + i - j, j). S must have kl + ku + 1 rows. */
#define blas_banded(S, rows, kl, ku) TGBLAS_DERIVE(S, TGBLAS_BAND, rows, kl, ku, 0)

/* The real or the imaginary parts of a complex operand, as a real view. */
#define blas_real(A) TGBLAS_COMPONENT("blas_real", A, 0)
#define blas_imag(A) TGBLAS_COMPONENT("blas_imag", A, 1)

/* The n elements x[first], x[first + step], ... of a vector. `step` may be 0 or negative. */
#define blas_slice(x, first, n, step) TGBLAS_DERIVE(x, TGBLAS_SLICE, first, n, step, 0)
/* A vector, last element first. */
#define blas_reversed(x) TGBLAS_DERIVE(x, TGBLAS_REVERSE, 0, 0, 0, 0)
/* A contiguous matrix as one column vector, in memory order. */
#define blas_flat(A) TGBLAS_DERIVE(A, TGBLAS_FLATTEN, 0, 0, 0, 0)
/* blas_reshape(A, order, shape...): the elements of a contiguous matrix or batch, in memory order,
 * read as an array of that order and shape would read them. */
#define blas_reshape(A, order, ...)                                                                \
    (TGBLAS_REQUIRE_NESTED(TGBLAS_ELEMENT_TYPE(A) != 0, "blas_reshape: needs an array or a view"), \
     TGBLAS_VIEW_AT((A).data)(tgblas_reshaped(TGBLAS_TO_REF(A), order, TGBLAS_SHAPE(__VA_ARGS__)), \
                              SIZE_MAX))

/* The transpose, and the conjugate transpose. A conjugated view cannot be an output. */
#define blas_transposed(A) TGBLAS_DERIVE(A, TGBLAS_TRANSPOSE, 0, 0, 0, 0)
#define blas_adjoint(A) TGBLAS_DERIVE(A, TGBLAS_ADJOINT_OF, 0, 0, 0, 0)

/* Only the lower, or upper, triangle of A is read or written. Transposing the result moves the
 * triangle too. */
#define blas_lower(A) TGBLAS_DERIVE(A, TGBLAS_ADD_FLAGS, TGBLAS_LOWER, 0, 0, 0)
#define blas_upper(A) TGBLAS_DERIVE(A, TGBLAS_ADD_FLAGS, TGBLAS_UPPER, 0, 0, 0)
/* The diagonal of a triangular A is taken to be all ones, and is not read. */
#define blas_unit(A) TGBLAS_DERIVE(A, TGBLAS_ADD_FLAGS, TGBLAS_UNIT, 0, 0, 0)

/* An invalid view with this reason, unless v is invalid already. */
static inline tgblas_view tgblas_invalidated(const tgblas_view *v, const char *error, int64_t a,
                                             int64_t b, int64_t c) {
    return v->error ? *v : tgblas_bad_view(v->type, error, a, b, c);
}

/* v, if a part of it can be taken. A submatrix of a triangular or band matrix does not have that
 * structure, and dropping the flag would change which elements count. */
static inline tgblas_view tgblas_sliceable(tgblas_view v) {
    if (v.flags & TGBLAS_BANDED)
        return tgblas_invalidated(&v,
                                  "it is a part of a #x# band matrix; take the part of its storage",
                                  v.rows, v.cols, 0);
    if (!(v.flags & (TGBLAS_TRIANGLE | TGBLAS_UNIT))) return v;
    return tgblas_invalidated(
        &v, "it is a part of a #x# matrix marked as a triangle; take the part first", v.rows,
        v.cols, 0);
}

static inline tgblas_view tgblas_transposed(tgblas_view v) {
    if (v.error) return v;
    tgblas_view flipped = v;
    flipped.rows = v.cols;
    flipped.cols = v.rows;
    flipped.row_stride = v.col_stride;
    flipped.col_stride = v.row_stride;
    if (v.flags & TGBLAS_TRIANGLE) flipped.flags ^= TGBLAS_TRIANGLE;
    if (v.flags & TGBLAS_BANDED) flipped.flags ^= TGBLAS_BAND_TRANSPOSED;
    flipped.tgblas_below = v.tgblas_above;
    flipped.tgblas_above = v.tgblas_below;
    return flipped;
}

static inline tgblas_view tgblas_conjugated(tgblas_view v) {
    if (tgblas_is_complex(v.type)) v.flags ^= TGBLAS_CONJUGATED;
    return v;
}

static inline tgblas_view tgblas_adjoint(tgblas_view v) {
    return tgblas_conjugated(tgblas_transposed(v));
}

static inline tgblas_view tgblas_with_flags(tgblas_view v, int32_t flag) {
    v.flags |= flag;
    if ((v.flags & TGBLAS_TRIANGLE) != TGBLAS_TRIANGLE) return v;
    return tgblas_invalidated(&v, "it is marked as both the lower and the upper triangle", 0, 0, 0);
}

static inline bool tgblas_is_within(int64_t first, int64_t n, int64_t size) {
    return first >= 0 && n >= 0 && first <= size && n <= size - first;
}

TGBLAS_NOINLINE tgblas_view tgblas_submatrix(tgblas_view v, int64_t row, int64_t col, int64_t rows,
                                             int64_t cols) {
    v = tgblas_sliceable(v);
    if (v.error || !tgblas_is_within(row, rows, v.rows))
        return tgblas_invalidated(&v, "it asks for # row(s) from row # of a matrix with #", rows,
                                  row, v.rows);
    if (!tgblas_is_within(col, cols, v.cols))
        return tgblas_invalidated(&v, "it asks for # column(s) from column # of a matrix with #",
                                  cols, col, v.cols);
    v.rows = rows;
    v.cols = cols;
    if (!tgblas_is_empty(&v))
        v.data = tgblas_at(v.type, v.data, row * v.row_stride + col * v.col_stride);
    return v;
}

static inline tgblas_view tgblas_diag(tgblas_view v) {
    v = tgblas_sliceable(v);
    if (v.error) return v;
    v.rows = tgblas_min(v.rows, v.cols);
    v.cols = 1;
    v.row_stride = v.rows > 1 ? v.row_stride + v.col_stride : 1;
    return v;
}

/* A row or column vector as n x 1. */
static inline tgblas_view tgblas_as_column(tgblas_view v) {
    if (v.rows == 1 && v.cols != 1) v = tgblas_transposed(v);
    v.cols = 1;
    return v;
}

/* blas_slice. A row vector gives a row vector. */
TGBLAS_NOINLINE tgblas_view tgblas_slice(tgblas_view v, int64_t first, int64_t n, int64_t step) {
    v = tgblas_sliceable(v);
    if (v.error || !tgblas_is_vector(&v))
        return tgblas_invalidated(&v, "it slices or reverses a #x# matrix, which is no vector",
                                  v.rows, v.cols, 0);
    tgblas_view x = tgblas_as_column(v);
    const bool starts = tgblas_is_within(first, n > 0, x.rows) || (n == 0 && first == -1);
    if (n < 0 || !starts)
        return tgblas_invalidated(&v, "it asks for # element(s) from element # of a vector of #", n,
                                  first, x.rows);
    if (n > 1 && (!tgblas_is_addressable(n, 1) || !tgblas_is_addressable(n - 1, step) ||
                  !tgblas_is_within(first + (n - 1) * step, 1, x.rows)))
        return tgblas_invalidated(&v, "its # elements in steps of # run out of a vector of #", n,
                                  step, x.rows);
    x.rows = n;
    if (!tgblas_is_empty(&x)) x.data = tgblas_at(x.type, x.data, first * x.row_stride);
    if (n > 1) x.row_stride *= step;
    return v.rows == 1 && v.cols != 1 ? tgblas_transposed(x) : x;
}

static inline tgblas_view tgblas_reversed(tgblas_view v) {
    return tgblas_slice(v, v.rows * v.cols - 1, v.rows * v.cols, -1);
}

static inline bool tgblas_is_contiguous_col_major(const tgblas_view *v) {
    return (v->rows <= 1 || v->row_stride == 1) && (v->cols <= 1 || v->col_stride == v->rows);
}

/* Whether each matrix has no gaps, in column-major or in row-major order. */
static inline bool tgblas_is_contiguous(const tgblas_view *v) {
    const tgblas_view flipped = tgblas_transposed(*v);
    return !v->rows || !v->cols || tgblas_is_contiguous_col_major(v) ||
           tgblas_is_contiguous_col_major(&flipped);
}

static inline tgblas_view tgblas_flat(tgblas_view v) {
    v = tgblas_sliceable(v);
    if (v.error || !tgblas_is_contiguous(&v))
        return tgblas_invalidated(
            &v, "blas_flat needs a contiguous matrix, but this #x# one has other strides", v.rows,
            v.cols, 0);
    if (v.rows > 1 && v.cols > 1)
        v.flags |= v.row_stride == 1 ? TGBLAS_FLATTENED_BY_COLUMNS : TGBLAS_FLATTENED_BY_ROWS;
    v.rows *= v.cols;
    v.cols = v.row_stride = 1;
    return v;
}

static inline tgblas_view tgblas_reshaped(tgblas_ref from, blas_order order,
                                          tgblas_array_shape shape) {
    const tgblas_view v = tgblas_sliceable(tgblas_view_of(from));
    if (order != BLAS_COL_MAJOR && order != BLAS_ROW_MAJOR)
        return tgblas_invalidated(
            &v,
            "blas_reshape got the order #: put BLAS_COL_MAJOR or BLAS_ROW_MAJOR before the shape",
            order, 0, 0);
    if (v.error || !tgblas_is_contiguous(&v) ||
        (!tgblas_is_empty(&v) && v.count > 1 && v.batch_stride != v.rows * v.cols))
        return tgblas_invalidated(
            &v, "blas_reshape needs contiguous elements, but this #x#x# view is strided or padded",
            v.rows, v.cols, v.count);
    if (shape.rows < 0 || shape.cols < 0 || shape.count < 0 ||
        !tgblas_is_addressable(shape.rows, shape.cols) ||
        !tgblas_is_addressable(shape.cols, shape.rows) ||
        !tgblas_is_addressable(shape.count, tgblas_max(shape.rows * shape.cols, 1)))
        return tgblas_invalidated(&v, "the shape #x#x# is negative, or larger than any memory",
                                  shape.rows, shape.cols, shape.count);
    const int64_t size = v.rows * v.cols * v.count,
                  new_size = shape.rows * shape.cols * shape.count;
    if (new_size != size)
        return tgblas_invalidated(&v, "blas_reshape got a shape of # elements for an operand of #",
                                  new_size, size, 0);

    /* Where whole matrices end up in one row or column, they are flattened, as by blas_flat. */
    const int64_t line = shape.rows == 1 || shape.cols == 1 ? shape.rows * shape.cols
                         : order == BLAS_ROW_MAJOR          ? shape.cols
                                                            : shape.rows;
    tgblas_view reshaped = v;
    reshaped.flags =
        size && line % (v.rows * v.cols) == 0 ? tgblas_flat(v).flags : v.flags & ~TGBLAS_FLATTENED;
    reshaped.flags = (reshaped.flags & ~TGBLAS_IS_1D) | (shape.ndim == 1 ? TGBLAS_IS_1D : 0);
    reshaped.rows = shape.rows;
    reshaped.cols = shape.cols;
    reshaped.count = shape.count;
    reshaped.row_stride = order == BLAS_ROW_MAJOR ? shape.cols : 1;
    reshaped.col_stride = order == BLAS_ROW_MAJOR ? 1 : shape.rows;
    reshaped.batch_stride = shape.rows * shape.cols;
    return reshaped;
}

static inline tgblas_view tgblas_batch(tgblas_view v, int64_t count, int64_t stride) {
    if (v.error || v.count != 1)
        return tgblas_invalidated(&v, "blas_batch needs one matrix, but got #", v.count, 0, 0);
    if (count < 0) return tgblas_invalidated(&v, "its count # is negative", count, 0, 0);
    if (!tgblas_is_addressable(count, stride) ||
        !tgblas_is_addressable(count, tgblas_max(v.rows * v.cols, 1)))
        return tgblas_invalidated(&v, "no memory holds a batch of # with stride #", count, stride,
                                  0);
    v.count = count;
    v.batch_stride = stride;
    return v;
}

static inline tgblas_view tgblas_item(tgblas_view v, int64_t k) {
    if (v.error || !tgblas_is_within(k, 1, v.count))
        return tgblas_invalidated(&v, "it asks for item # of a batch of #", k, v.count, 0);
    if (!tgblas_is_empty(&v)) v.data = tgblas_at(v.type, v.data, k * v.batch_stride);
    v.count = 1;
    return v;
}

/* blas_rows: a batch with each row as a 1 x cols matrix. */
static inline tgblas_view tgblas_each_row(tgblas_view v) {
    v = tgblas_sliceable(v);
    if (v.error) return v;
    if (v.count > 1 && v.rows > 1 && v.batch_stride != v.rows * v.row_stride)
        return tgblas_invalidated(
            &v,
            "its rows or columns are not evenly spaced: # of them, # apart, in matrices # apart",
            v.rows, v.row_stride, v.batch_stride);
    if (!tgblas_is_addressable(v.count, v.rows))
        return tgblas_invalidated(&v, "no memory holds # matrices of # rows or columns", v.count,
                                  v.rows, 0);
    if (v.rows != 1) v.batch_stride = v.row_stride;
    v.count *= v.rows;
    v.rows = 1;
    return v;
}

static inline tgblas_view tgblas_every(tgblas_view v, int64_t row_stride, int64_t col_stride) {
    v = tgblas_sliceable(v);
    if (v.error || row_stride < 1 || col_stride < 1)
        return tgblas_invalidated(&v, "blas_every needs positive steps, but got # and #",
                                  row_stride, col_stride, 0);
    if (v.rows) v.rows = (v.rows - 1) / row_stride + 1;
    if (v.cols) v.cols = (v.cols - 1) / col_stride + 1;
    if (v.rows > 1) v.row_stride *= row_stride;
    if (v.cols > 1) v.col_stride *= col_stride;
    return v;
}

/* blas_banded. Element (i, j) is element (above + i - j, j) of the storage. That address is linear
 * in i and j, so the band is an ordinary strided view. */
TGBLAS_COLD tgblas_view tgblas_banded(tgblas_view v, int64_t rows, int64_t below, int64_t above) {
    v = tgblas_sliceable(v);
    if (v.error || below < 0 || above < 0 || below >= v.rows || above != v.rows - 1 - below)
        return tgblas_invalidated(
            &v,
            "blas_banded got kl # and ku #, but needs them to be 0 or more and "
            "add up to one less than its # rows of storage",
            below, above, v.rows);
    if (rows < 0) return tgblas_invalidated(&v, "its shape #x# is negative", rows, v.cols, 0);
    int64_t span = 0;
    if (!tgblas_is_addressable(rows, 1) || v.rows > 1 << 30 ||
        TGBLAS_MUL_OVERFLOWS(2 * (v.cols + v.rows), v.row_stride, &span))
        return tgblas_invalidated(&v, "no memory holds a #x# band matrix of # diagonals", rows,
                                  v.cols, v.rows);
    if (!tgblas_is_empty(&v)) v.data = tgblas_at(v.type, v.data, above * v.row_stride);
    v.rows = rows;
    v.col_stride -= v.row_stride;
    v.flags |= TGBLAS_BANDED;
    v.tgblas_below = (int32_t)below;
    v.tgblas_above = (int32_t)above;
    return v;
}

/* The inverse of tgblas_banded: the band's storage, which is what bounds and overlap checks
 * need. */
TGBLAS_COLD tgblas_view tgblas_storage_of(tgblas_view v) {
    if (v.flags & TGBLAS_BAND_TRANSPOSED) v = tgblas_transposed(v);
    v.rows = (int64_t)v.tgblas_below + v.tgblas_above + 1;
    v.col_stride += v.row_stride;
    v.flags = 0;
    if (!tgblas_is_empty(&v)) v.data = tgblas_at(v.type, v.data, -v.tgblas_above * v.row_stride);
    return v;
}

/* The real (0) or imaginary (1) part of each element. The imaginary part of a conjugated or unit
 * matrix is invalid, as no flag means "negated" or "zero diagonal". */
static inline tgblas_view tgblas_component(tgblas_view v, int64_t part) {
    if (part && v.flags & (TGBLAS_CONJUGATED | TGBLAS_UNIT))
        v = tgblas_invalidated(
            &v, "it is the imaginary part of a conjugated or unit matrix; take the part first", 0,
            0, 0);
    v.type = tgblas_real_of(v.type);
    if (v.error) return v;
    if (!tgblas_is_empty(&v)) v.data = tgblas_at(v.type, v.data, part);
    v.row_stride *= 2;
    v.col_stride *= 2;
    v.batch_stride *= 2;
    v.flags &= ~TGBLAS_CONJUGATED;
    return v;
}

/* The operation that tgblas_derive applies. The macros above show each one's arguments. */
typedef enum {
    TGBLAS_ADD_FLAGS,
    TGBLAS_BATCH_OF,
    TGBLAS_ITEM_OF,
    TGBLAS_BLOCK,
    TGBLAS_ROW,
    TGBLAS_COL,
    TGBLAS_EACH_ROW,
    TGBLAS_EACH_COL,
    TGBLAS_EVERY,
    TGBLAS_BAND,
    TGBLAS_DIAG,
    TGBLAS_SLICE,
    TGBLAS_REVERSE,
    TGBLAS_FLATTEN,
    TGBLAS_TRANSPOSE,
    TGBLAS_ADJOINT_OF
} tgblas_derivation;

/* Whether a view derived from a 1-D array still has all of its elements, untransposed, and so keeps
 * TGBLAS_IS_1D. */
static inline bool tgblas_keeps_every_element(const tgblas_view *v, tgblas_derivation derivation,
                                              int64_t a, int64_t b, int64_t c) {
    return derivation == TGBLAS_ADD_FLAGS || derivation == TGBLAS_BATCH_OF ||
           derivation == TGBLAS_ITEM_OF || derivation == TGBLAS_REVERSE ||
           derivation == TGBLAS_FLATTEN || derivation == TGBLAS_COL ||
           derivation == TGBLAS_EACH_COL || (derivation == TGBLAS_EVERY && a == 1) ||
           (derivation == TGBLAS_SLICE && b == v->rows) ||
           (derivation == TGBLAS_BLOCK && c == v->rows);
}

TGBLAS_NOINLINE tgblas_view tgblas_derive(tgblas_ref from, tgblas_derivation derivation, int64_t a,
                                          int64_t b, int64_t c, int64_t d) {
    tgblas_view v = tgblas_view_of(from);
    if (!tgblas_keeps_every_element(&v, derivation, a, b, c)) v.flags &= ~TGBLAS_IS_1D;
    switch (derivation) {
    case TGBLAS_ADD_FLAGS: return tgblas_with_flags(v, (int32_t)a);
    case TGBLAS_BATCH_OF: return tgblas_batch(v, a, b);
    case TGBLAS_ITEM_OF: return tgblas_item(v, a);
    case TGBLAS_BLOCK: return tgblas_submatrix(v, a, b, c, d);
    case TGBLAS_ROW: return tgblas_submatrix(v, a, 0, 1, v.cols);
    case TGBLAS_COL: return tgblas_submatrix(v, 0, a, v.rows, 1);
    case TGBLAS_EACH_ROW: return tgblas_each_row(v);
    case TGBLAS_EACH_COL: return tgblas_transposed(tgblas_each_row(tgblas_transposed(v)));
    case TGBLAS_EVERY: return tgblas_every(v, a, b);
    case TGBLAS_BAND: return tgblas_banded(v, a, b, c);
    case TGBLAS_DIAG: return tgblas_diag(v);
    case TGBLAS_SLICE: return tgblas_slice(v, a, b, c);
    case TGBLAS_REVERSE: return tgblas_reversed(v);
    case TGBLAS_FLATTEN: return tgblas_flat(v);
    case TGBLAS_TRANSPOSE: return tgblas_transposed(v);
    default: return tgblas_adjoint(v);
    }
}

/* Defines tgblas_derive_float and so on: tgblas_derive with a typed result. Each public macro is
 * one call of one of these, so that nested views stay cheap to compile. */
#define TGBLAS_DERIVE_SIGNATURE(suffix)                                                            \
    TGBLAS_API blas_view_##suffix tgblas_derive_##suffix(                                          \
        int32_t operand_flags, const void *anchor, tgblas_derivation derivation, int64_t a,        \
        int64_t b, int64_t c, int64_t d)
#define TGBLAS_DECLARE_DERIVE(_, code, T, suffix, ...)                                             \
    TGBLAS_DERIVE_SIGNATURE(suffix) TGBLAS_EXPORT(tgblas_derive_##suffix);                         \
    TGBLAS_DEFINE_DERIVER(suffix)
#define TGBLAS_DEFINE_DERIVE(_, code, T, suffix, ...)                                              \
    TGBLAS_DERIVE_SIGNATURE(suffix) {                                                              \
        return tgblas_typed_##suffix(                                                              \
            tgblas_derive(tgblas_ref_to(operand_flags | (code), anchor), derivation, a, b, c, d),  \
            SIZE_MAX);                                                                             \
    }
TGBLAS_ELEMENTS(TGBLAS_DECLARE_DERIVE, )
#if TGBLAS_DEFINES_API
TGBLAS_ELEMENTS(TGBLAS_DEFINE_DERIVE, )
#endif

/* Each expansion of A multiplies the compiler's work at every level of nesting. So there is no
 * separate assertion: TGBLAS_DERIVE_FROM rejects anything but an array or a view. */
#define TGBLAS_DERIVE(A, ...)                                                                      \
    TGBLAS_DERIVE_FROM(A)(TGBLAS_OPERAND_FLAGS(A), (A).tgblas_anchor, __VA_ARGS__)

#define TGBLAS_COMPONENT(name, A, part)                                                            \
    (TGBLAS_REQUIRE_NESTED(TGBLAS_ELEMENT_TYPE(A) & TGBLAS_CZ,                                     \
                           name ": needs a complex array or view"),                                \
     TGBLAS_VIEW_AT(&(A).data->x)(tgblas_component(tgblas_view_of(TGBLAS_TO_REF(A)), part),        \
                                  SIZE_MAX))

#endif
