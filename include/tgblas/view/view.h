/* Views: a pointer, a shape, strides and marks. A view owns nothing and copies nothing.
 *
 *     blas_view(float) M = blas_row_major(p, rows, cols, 0);
 *     blas_mat_gemv(ctx, 1, blas_transposed(M), x, 0, y);
 *
 * Making a view cannot fail. One that makes no sense carries its reason to the call
 * that gets it. */
#ifndef TGBLAS_VIEW_VIEW_H
#define TGBLAS_VIEW_VIEW_H

#include "../context/array.h"

enum {
    TGBLAS_READ_ONLY = 1,
    TGBLAS_CONJUGATED = 2, /* on complex types only */
    TGBLAS_LOWER = 4,
    TGBLAS_UPPER = 8,
    TGBLAS_UNIT = 16,
    TGBLAS_ON_HOST = 32, /* a scalar by value, or a result by pointer */
    TGBLAS_BANDED = 64,
    TGBLAS_BAND_TRANSPOSED = 128, /* its storage has a column for each row */
    TGBLAS_IS_1D = 256,   /* all of an array whose shape is just n: it may be meant as a row */
    TGBLAS_NO_SIZE = 512, /* all of an array that has no shape yet */
    TGBLAS_FLATTENED_BY_COLUMNS = 1024,
    TGBLAS_FLATTENED_BY_ROWS = 2048,
    TGBLAS_FLATTENED = TGBLAS_FLATTENED_BY_COLUMNS | TGBLAS_FLATTENED_BY_ROWS,
    TGBLAS_TRIANGLE = TGBLAS_LOWER | TGBLAS_UPPER
};

/* Element (i, j) of matrix k is data[i * row_stride + j * col_stride + k * batch_stride]. A bad
 * view is empty; its steps are the numbers that stand for the three # in its fault. */
#define TGBLAS_VIEW_FIELDS(T)                                                                      \
    T *data;                                                                                       \
    int64_t rows, cols, count;                                                                     \
    int64_t row_stride, col_stride, batch_stride;                                                  \
    tgblas_allocation_handle memory; /* of the array that it shows, if any */                      \
    const char *fault;                                                                             \
    tgblas_type type;                                                                              \
    int32_t flags;                                                                                 \
    int32_t tgblas_below, tgblas_above; /* the diagonals of a band */

typedef struct {
    TGBLAS_VIEW_FIELDS(void)
} tgblas_view;

static inline tgblas_view tgblas_bad_view(tgblas_type type, const char *fault, int64_t a, int64_t b,
                                          int64_t c) {
    const tgblas_view view = {NULL, 0, 0, 0, a, b, c, {NULL, 0, 0}, fault, type, 0, 0, 0};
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

/* Whether `size` steps stay so far within 63 bits that sums of such spans, in bytes, do too. */
static inline bool tgblas_is_addressable(int64_t size, int64_t step) {
    const int64_t reach = INT64_C(1) << 54;
    int64_t span = 0;
    return !__builtin_mul_overflow(tgblas_max(size, 1), step, &span) && span >= -reach &&
           span <= reach;
}

/* `kind` is a type, with TGBLAS_CONST for a read-only view. The address is an integer because
 * gcc takes a const pointer to mean that the memory, which may be unset, is read. */
TGBLAS_API tgblas_view tgblas_strided(int32_t kind, uintptr_t p, int64_t rows, int64_t cols,
                                      int64_t row_stride, int64_t col_stride)
    TGBLAS_EXPORT(tgblas_strided);
#if TGBLAS_DEFINES_API
TGBLAS_API tgblas_view tgblas_strided(int32_t kind, uintptr_t p, int64_t rows, int64_t cols,
                                      int64_t row_stride, int64_t col_stride) {
    const tgblas_type type = kind & TGBLAS_TYPES;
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
                              kind & TGBLAS_CONST ? TGBLAS_READ_ONLY : 0,
                              0,
                              0};
    return view;
}
#endif

static inline tgblas_view tgblas_matrix(int32_t kind, uintptr_t p, blas_order order, int64_t rows,
                                        int64_t cols, int64_t ld) {
    const bool by_rows = order == BLAS_ROW_MAJOR;
    const int64_t tight = by_rows ? cols : rows;
    if (ld != 0 && ld < tight)
        return tgblas_bad_view(kind & TGBLAS_TYPES,
                               by_rows ? "blas_row_major got ld # for # columns"
                                       : "blas_col_major got ld # for # rows",
                               ld, tight, 0);
    if (ld == 0) ld = tight;
    return tgblas_strided(kind, p, rows, cols, by_rows ? ld : 1, by_rows ? 1 : ld);
}

/* Built in one step from single fields: copying a struct that was just written stalls a processor
 * for longer than all the checks of a call take. */
static inline tgblas_view tgblas_view_of_array(int32_t kind, const char *array) {
    void *data = NULL;
    int64_t rows = 0, cols = 0, count = 0;
    int32_t order = 0; /* the user assigns it, so it may be anything */
    int8_t ndim = 0;
    tgblas_allocation_handle memory;
    memcpy(&ndim, array + offsetof(tgblas_array, tgblas_ndim), sizeof ndim);
    memcpy(&data, array + offsetof(tgblas_array, data), sizeof data);
    memcpy(&rows, array + offsetof(tgblas_array, rows), sizeof rows);
    memcpy(&cols, array + offsetof(tgblas_array, cols), sizeof cols);
    memcpy(&count, array + offsetof(tgblas_array, count), sizeof count);
    memcpy(&order, array + offsetof(tgblas_array, order), sizeof order);
    memcpy(&memory, array + offsetof(tgblas_array, tgblas_memory), sizeof memory);
    const tgblas_type type = kind & TGBLAS_TYPES;
    if (order != BLAS_COL_MAJOR && order != BLAS_ROW_MAJOR)
        return tgblas_bad_view(type, "its .order is #, which is no order", order, 0, 0);
    if (!data && rows && cols && count)
        return tgblas_bad_view(type, "its shape was assigned; only .order may be", 0, 0, 0);
    const bool by_rows = order == BLAS_ROW_MAJOR;
    const tgblas_view view = {data,
                              rows,
                              cols,
                              rows || cols || count ? count : 1,
                              by_rows ? cols : 1,
                              by_rows ? 1 : rows,
                              rows * cols,
                              memory,
                              NULL,
                              type,
                              !!(kind & TGBLAS_CONST) * TGBLAS_READ_ONLY |
                                  (ndim == 1) * TGBLAS_IS_1D | (ndim == 0) * TGBLAS_NO_SIZE,
                              0,
                              0};
    return view;
}

/* A view of a plain pointer has no block, so its ticket is free to hold the address where the
 * pointer's object ends, if the compiler knows that. Otherwise that address reads as 0. */
static inline tgblas_allocation_handle tgblas_ticket_for_end(uint64_t end) {
    const tgblas_allocation_handle ticket = {NULL, (uint32_t)end, (uint32_t)(end >> 32)};
    return ticket;
}

static inline uint64_t tgblas_known_end(const tgblas_view *v) {
    return (uint64_t)v->memory.generation << 32 | v->memory.slot;
}

#define TGBLAS_VIEW_STRUCT(name, T)                                                                \
    typedef struct name {                                                                          \
        TGBLAS_VIEW_FIELDS(T) int32_t tgblas_anchor[1];                                            \
    } name;
TGBLAS_VIEW_STRUCT(tgblas_anchored_view, void)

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
                                    : tgblas_ticket_for_end((uintptr_t)view.data + known_bytes),   \
            view.fault,                                                                            \
            code,                                                                                  \
            view.flags,                                                                            \
            view.tgblas_below,                                                                     \
            view.tgblas_above,                                                                     \
            {0}};                                                                                  \
        return typed;                                                                              \
    }
TGBLAS_ELEMENTS(TGBLAS_DEFINE_VIEW, )

/* How a macro hands over the user's array or view. Passing them by value takes several times as
 * long to compile, and & does not apply to a function's result. But a member that is an array
 * gives an address even there, good until the statement ends: that is what the anchor is for. */
typedef struct {
    const void *anchor;
    int32_t kind; /* a type, with TGBLAS_ARRAY and TGBLAS_CONST */
} tgblas_ref;

static inline tgblas_ref tgblas_ref_to(int32_t kind, const void *anchor) {
    const tgblas_ref ref = {anchor, kind};
    return ref;
}

/* For a view that is all zeros. Apart, because setting one field stalls the copy of the whole. */
TGBLAS_COLD tgblas_view tgblas_retyped(const void *given, tgblas_type type) {
    tgblas_view view;
    memcpy(&view, given, sizeof view);
    view.type = type;
    return view;
}

TGBLAS_NOINLINE tgblas_view tgblas_view_of(tgblas_ref ref) {
    const uintptr_t anchor = (uintptr_t)ref.anchor;
    if (ref.kind & TGBLAS_ARRAY)
        return tgblas_view_of_array(ref.kind,
                                    (const char *)(anchor - offsetof(tgblas_array, tgblas_anchor)));
    const char *given = (const char *)(anchor - offsetof(tgblas_anchored_view, tgblas_anchor));
    tgblas_view view;
    memcpy(&view, given, sizeof view);
    return view.type == (ref.kind & TGBLAS_TYPES) ? view
                                                  : tgblas_retyped(given, ref.kind & TGBLAS_TYPES);
}

/* A view of the user's memory. A const pointer gives a read-only view. */
#define TGBLAS_OVER(name, p, make, ...)                                                            \
    (TGBLAS_REQUIRE_NESTED(TGBLAS_KIND(p) && !(TGBLAS_KIND(p) & TGBLAS_TABLE),                     \
                           name ": needs a pointer to an element type"),                           \
     TGBLAS_VIEW_AT(p)(make(TGBLAS_KIND(p), (uintptr_t)(p), __VA_ARGS__), TGBLAS_KNOWN_BYTES(p)))

/* p is element 0, also when inc is negative; inc 0 repeats it. */
#define blas_vector(p, n, inc) TGBLAS_OVER("blas_vector", p, tgblas_strided, n, 1, inc, 0)

/* ld 0 means tight. */
#define blas_col_major(p, rows, cols, ld)                                                          \
    TGBLAS_OVER("blas_col_major", p, tgblas_matrix, BLAS_COL_MAJOR, rows, cols, ld)
#define blas_row_major(p, rows, cols, ld)                                                          \
    TGBLAS_OVER("blas_row_major", p, tgblas_matrix, BLAS_ROW_MAJOR, rows, cols, ld)

#endif
