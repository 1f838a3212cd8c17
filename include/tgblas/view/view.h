/* Views: a pointer, a shape, strides and flags. A view owns nothing and copies nothing.
 *
 *     blas_view(float) M = blas_row_major(p, rows, cols, 0);
 *     blas_mat_gemv(ctx, 1, blas_transposed(M), x, 0, y);
 *
 * Making a view returns no status. Bad arguments give an invalid view, which carries the reason and
 * fails the call that receives it. This file makes views of pointers; slice.h derives views from
 * views and arrays. */
#ifndef TGBLAS_VIEW_VIEW_H
#define TGBLAS_VIEW_VIEW_H

#include "../context/array.h"

/* The n x 1 vector p[0], p[inc], ... Unlike in BLAS, p is element 0 even if inc is negative; an inc
 * of 0 repeats it. Here and below, a pointer to const gives a read-only view. */
#define blas_vector(p, n, inc) TGBLAS_VIEW_POINTER("blas_vector", p, tgblas_strided, n, 1, inc, 0)

/* A rows x cols matrix at p, with leading dimension ld. An ld of 0 means contiguous. */
#define blas_col_major(p, rows, cols, ld)                                                          \
    TGBLAS_VIEW_POINTER("blas_col_major", p, tgblas_matrix, BLAS_COL_MAJOR, rows, cols, ld)
#define blas_row_major(p, rows, cols, ld)                                                          \
    TGBLAS_VIEW_POINTER("blas_row_major", p, tgblas_matrix, BLAS_ROW_MAJOR, rows, cols, ld)

/* A view's flags. */
enum {
    TGBLAS_READ_ONLY = 1,
    TGBLAS_CONJUGATED = 2, /* on complex types only */
    TGBLAS_LOWER = 4,      /* only that triangle is read or written */
    TGBLAS_UPPER = 8,
    TGBLAS_UNIT = 16,    /* the diagonal is taken to be ones */
    TGBLAS_ON_HOST = 32, /* a scalar by value, or a result by pointer */
    TGBLAS_BANDED = 64,
    TGBLAS_BAND_TRANSPOSED = 128,       /* its storage has a column for each row */
    TGBLAS_IS_1D = 256,                 /* all of a 1-D array, which the user may mean as a row */
    TGBLAS_NO_SIZE = 512,               /* all of an array that has no shape yet */
    TGBLAS_FLATTENED_BY_COLUMNS = 1024, /* blas_flat of a matrix with that order */
    TGBLAS_FLATTENED_BY_ROWS = 2048,
    TGBLAS_FLATTENED = TGBLAS_FLATTENED_BY_COLUMNS | TGBLAS_FLATTENED_BY_ROWS,
    TGBLAS_TRIANGLE = TGBLAS_LOWER | TGBLAS_UPPER
};

/* Element (i, j) of matrix k is data[i * row_stride + j * col_stride + k * batch_stride].
 *
 * An invalid view is empty, and .error is its error message. The message has up to three '#', which
 * stand for the numbers that are stored in the three strides. */
#define TGBLAS_VIEW_FIELDS(T)                                                                      \
    T *data;                                                                                       \
    int64_t rows, cols, count;                                                                     \
    int64_t row_stride, col_stride, batch_stride;                                                  \
    tgblas_allocation_handle memory; /* of the viewed array, if any */                             \
    const char *error;                                                                             \
    tgblas_type type;                                                                              \
    int32_t flags;                                                                                 \
    int32_t tgblas_below, tgblas_above; /* a band's kl and ku */

/* A view of any element type, which is what the library works with. Views are built with positional
 * initialisers for speed; ref.h explains that at tgblas_view_of_array. */
typedef struct {
    TGBLAS_VIEW_FIELDS(void)
} tgblas_view;

/* An invalid view, with a, b and c for the '#' in its message. */
static inline tgblas_view tgblas_bad_view(tgblas_type type, const char *error, int64_t a, int64_t b,
                                          int64_t c) {
    const tgblas_view view = {NULL, 0, 0, 0, a, b, c, {NULL, 0, 0}, error, type, 0, 0, 0};
    return view;
}

static inline bool tgblas_is_empty(const tgblas_view *v) {
    return !v->rows || !v->cols || !v->count;
}

static inline size_t tgblas_bytes_of(const tgblas_view *v) {
    return (size_t)(v->rows * v->cols * v->count * tgblas_size_of(v->type));
}

/* An array that was never sized is 0x0, and serves as an empty vector. */
static inline bool tgblas_is_vector(const tgblas_view *v) {
    return v->rows == 1 || v->cols == 1 || (!v->rows && !v->cols);
}

/* Whether size * stride is small enough that sums of such spans, in bytes, fit in an int64_t. */
static inline bool tgblas_is_addressable(int64_t size, int64_t stride) {
    const int64_t limit = INT64_C(1) << 54;
    int64_t span = 0;
    return !TGBLAS_MUL_OVERFLOWS(tgblas_max(size, 1), stride, &span) && span >= -limit &&
           span <= limit;
}

/* A view of one matrix at p. `traits` is its element type, with TGBLAS_CONST for a read-only view.
 * The address is an integer because gcc takes a const pointer argument to mean that the memory is
 * read, and would warn if it is uninitialised. */
TGBLAS_API tgblas_view tgblas_strided(int32_t traits, uintptr_t p, int64_t rows, int64_t cols,
                                      int64_t row_stride, int64_t col_stride)
    TGBLAS_EXPORT(tgblas_strided);

/* tgblas_strided, from an order and a leading dimension. */
static inline tgblas_view tgblas_matrix(int32_t traits, uintptr_t p, blas_order order, int64_t rows,
                                        int64_t cols, int64_t ld) {
    const bool by_rows = order == BLAS_ROW_MAJOR;
    const int64_t min_ld = by_rows ? cols : rows;
    if (ld != 0 && ld < min_ld)
        return tgblas_bad_view(traits & TGBLAS_TYPES,
                               by_rows ? "blas_row_major got ld # for # columns"
                                       : "blas_col_major got ld # for # rows",
                               ld, min_ld, 0);
    if (ld == 0) ld = min_ld;
    return tgblas_strided(traits, p, rows, cols, by_rows ? ld : 1, by_rows ? 1 : ld);
}

/* A view of a plain pointer has no allocation, so its handle can store the end address of the
 * pointer's object, when the compiler knows it. Otherwise tgblas_known_end gives 0. */
static inline tgblas_allocation_handle tgblas_handle_from_end(uint64_t end) {
    const tgblas_allocation_handle handle = {NULL, (uint32_t)end, (uint32_t)(end >> 32)};
    return handle;
}

static inline uint64_t tgblas_known_end(const tgblas_view *v) {
    return (uint64_t)v->memory.generation << 32 | v->memory.slot;
}

/* The user's views have a typed pointer, and an anchor, which ref.h explains. */
#define TGBLAS_VIEW_STRUCT(name, T)                                                                \
    typedef struct name {                                                                          \
        TGBLAS_VIEW_FIELDS(T) int32_t tgblas_anchor[1];                                            \
    } name;
TGBLAS_VIEW_STRUCT(tgblas_anchored_view, void)

/* Defines blas_view_float and so on, and tgblas_typed_float, which converts a tgblas_view to
 * one. */
#define TGBLAS_DEFINE_VIEW(_, code, T, suffix, ...)                                                \
    TGBLAS_VIEW_STRUCT(blas_view_##suffix, T)                                                      \
    static inline blas_view_##suffix tgblas_typed_##suffix(tgblas_view view, size_t known_bytes) { \
        const blas_view_##suffix typed = {                                                         \
            (T *)view.data,                                                                        \
            view.rows,                                                                             \
            view.cols,                                                                             \
            view.count,                                                                            \
            view.row_stride,                                                                       \
            view.col_stride,                                                                       \
            view.batch_stride,                                                                     \
            known_bytes == SIZE_MAX ? view.memory                                                  \
                                    : tgblas_handle_from_end((uintptr_t)view.data + known_bytes),  \
            view.error,                                                                            \
            code,                                                                                  \
            view.flags,                                                                            \
            view.tgblas_below,                                                                     \
            view.tgblas_above,                                                                     \
            {0}};                                                                                  \
        return typed;                                                                              \
    }
TGBLAS_ELEMENTS(TGBLAS_DEFINE_VIEW, )

/* Asserts p's type, and returns the view that `make` builds as a blas_view of that type. */
#define TGBLAS_VIEW_POINTER(name, p, make, ...)                                                    \
    (TGBLAS_REQUIRE_NESTED(TGBLAS_POINTEE(p) && !(TGBLAS_POINTEE(p) & TGBLAS_POINTER_ARRAY),       \
                           name ": needs a pointer to an element type"),                           \
     TGBLAS_VIEW_AT(p)(make(TGBLAS_POINTEE(p), (uintptr_t)(p), __VA_ARGS__),                       \
                       TGBLAS_KNOWN_BYTES(p)))

#if TGBLAS_DEFINES_API
TGBLAS_API tgblas_view tgblas_strided(int32_t traits, uintptr_t p, int64_t rows, int64_t cols,
                                      int64_t row_stride, int64_t col_stride) {
    const tgblas_type type = traits & TGBLAS_TYPES;
    if (rows < 0 || cols < 0)
        return tgblas_bad_view(type, "its shape #x# is negative", rows, cols, 0);
    if (!tgblas_is_addressable(rows, row_stride) || !tgblas_is_addressable(cols, col_stride) ||
        !tgblas_is_addressable(rows, cols))
        return tgblas_bad_view(type, "its shape #x# and its strides reach past any memory", rows,
                               cols, 0);
    if (!p && rows && cols)
        return tgblas_bad_view(type, "it is #x#, but its pointer is NULL", rows, cols, 0);
    const tgblas_view view = {(void *)p,
                              rows,
                              cols,
                              1,
                              row_stride,
                              col_stride,
                              0,
                              {NULL, 0, 0},
                              NULL,
                              type,
                              traits & TGBLAS_CONST ? TGBLAS_READ_ONLY : 0,
                              0,
                              0};
    return view;
}
#endif

#endif
