/* Arrays: typed device memory with a shape, owned by a context.
 *
 *     blas_array(float) A = {.order = BLAS_ROW_MAJOR};
 *     blas_upload(ctx, &A, host, rows, cols);
 *
 * A shape is n (meaning n x 1), or rows and cols, or rows, cols and a count of matrices. */
#ifndef TGBLAS_CONTEXT_ARRAY_H
#define TGBLAS_CONTEXT_ARRAY_H

#include "../inspect.h"
#include "memory.h"

typedef enum { BLAS_COL_MAJOR, BLAS_ROW_MAJOR } blas_order;

/* All arrays are laid out alike, so the functions below work on a copy as a tgblas_array.
 * The anchor is explained at tgblas_ref. */
#define TGBLAS_ARRAY_STRUCT(name, T, DEFAULT)                                                      \
    typedef struct name {                                                                          \
        T *data DEFAULT;                                                                           \
        int64_t size DEFAULT, rows DEFAULT, cols DEFAULT, count DEFAULT;                           \
        blas_order order DEFAULT;                                                                  \
        char tgblas_anchor[1] DEFAULT;                                                             \
        int8_t tgblas_sizes DEFAULT; /* how many its shape was given with; 0 if it has none */     \
        tgblas_ticket tgblas_memory DEFAULT;                                                       \
    } name;
#define TGBLAS_DEFINE_ARRAY(_, type, T, suffix, ...)                                               \
    TGBLAS_ARRAY_STRUCT(blas_array_##suffix, T, TGBLAS_ZERO_BY_DEFAULT)
TGBLAS_ELEMENTS(TGBLAS_DEFINE_ARRAY, )
TGBLAS_ARRAY_STRUCT(tgblas_array, void, )

typedef struct {
    int64_t rows, cols, count;
    int8_t sizes;
} tgblas_array_shape;

static inline tgblas_array_shape tgblas_shape_from(int8_t sizes, int64_t rows, int64_t cols,
                                                   int64_t count) {
    const tgblas_array_shape shape = {rows, cols, count, sizes};
    return shape;
}

/* A call that works on one array. */
typedef struct {
    tgblas_call call;
    tgblas_array x;
} tgblas_array_call;

static inline size_t tgblas_bytes_in(const tgblas_array_call *on) {
    return (size_t)(on->x.size * tgblas_size_of(on->call.type));
}

static inline void tgblas_start_on_array(tgblas_array_call *on, tgblas_caller caller,
                                         const char *name, tgblas_type type, const void *array) {
    tgblas_start(&on->call, caller, name, type);
    memset(&on->x, 0, sizeof on->x);
    if (array) memcpy(&on->x, array, sizeof on->x);
    if (!array) TGBLAS_REFUSE(&on->call, "the pointer to the array is NULL");
    tgblas_check_ticket(&on->call, "the array", on->x.tgblas_memory);
    if (on->call.status) return;
    const tgblas_block block = tgblas_block_of(on->x.tgblas_memory);
    if (on->x.data != block.data || on->x.size != (int64_t)block.bytes / tgblas_size_of(type))
        TGBLAS_REFUSE(&on->call, "the array's .data or .size was assigned; only .order may be");
}

/* Gives on->x the shape, in new memory if its size changes. The old memory is still held. */
TGBLAS_OUTLINED void tgblas_reshape(tgblas_array_call *on, tgblas_array_shape shape) {
    const int64_t rows = shape.rows, cols = shape.cols, count = shape.count;
    tgblas_refuse_if_recording(&on->call, "resizes or frees an array");
    int64_t size = 0, bytes = 0;
    const bool negative = rows < 0 || cols < 0 || count < 0;
    if (negative || __builtin_mul_overflow(rows, cols, &size) ||
        __builtin_mul_overflow(size, count, &size) ||
        __builtin_mul_overflow(size, tgblas_size_of(on->call.type), &bytes))
        TGBLAS_REFUSE(&on->call, "the shape %" PRId64 "x%" PRId64 "x%" PRId64 " %s", rows, cols,
                      count,
                      negative ? "has a negative size" : "has more bytes than 63 bits can count");
    if (on->call.status) return;
    if (size != on->x.size) {
        on->x.tgblas_memory = tgblas_allocate(&on->call, (size_t)bytes, tgblas_bytes_in(on), false);
        on->x.data = tgblas_block_of(on->x.tgblas_memory).data;
    }
    on->x.size = size;
    on->x.rows = rows;
    on->x.cols = cols;
    on->x.count = count;
    on->x.tgblas_sizes = shape.sizes;
}

/* Stores on->x in the user's array, or on failure leaves that as it was. Either way the memory
 * that is no longer needed is released. */
TGBLAS_OUTLINED cublasStatus_t tgblas_commit_array(tgblas_array_call *on, void *array) {
    if (!array) return tgblas_end(&on->call);
    tgblas_array before;
    memcpy(&before, array, sizeof before);
    if (!on->call.status) memcpy(array, &on->x, sizeof on->x);
    if (before.data != on->x.data) {
        tgblas_ticket unused = on->call.status ? on->x.tgblas_memory : before.tgblas_memory;
        (void)tgblas_release(on->call.ctx, &unused); /* x has its outcome, whatever this says */
    }
    return tgblas_end(&on->call);
}

TGBLAS_API(cublasStatus_t, tgblas_resize, tgblas_caller caller, tgblas_type type, void *array,
           tgblas_array_shape shape) {
    tgblas_array_call on;
    tgblas_start_on_array(&on, caller, "blas_resize", type, array);
    const tgblas_array before = on.x;
    tgblas_reshape(&on, shape);
    if (on.x.data != before.data)
        tgblas_copy_bytes(&on.call, on.x.data, before.data,
                          (size_t)(tgblas_min(on.x.size, before.size) * tgblas_size_of(type)));
    return tgblas_commit_array(&on, array);
}

static inline void tgblas_transfer_array(tgblas_array_call *on, bool upload, void *to,
                                         const void *from) {
    if (on->call.status) return;
    if (on->x.size && (!to || !from))
        TGBLAS_REFUSE(&on->call, "host is NULL, but the array has %" PRId64 " elements",
                      on->x.size);
    tgblas_transfer_bytes(&on->call, upload, to, from, tgblas_bytes_in(on));
}

static inline void tgblas_need_a_size(tgblas_array_call *on) {
    if (!on->x.tgblas_sizes)
        TGBLAS_REFUSE(
            &on->call,
            "the array has no size: give it one with blas_resize, or pass a shape to blas_upload");
}

TGBLAS_API(cublasStatus_t, tgblas_upload, tgblas_caller caller, tgblas_type type, const void *array,
           const void *host) {
    tgblas_array_call on;
    tgblas_start_on_array(&on, caller, "blas_upload", type, array);
    tgblas_need_a_size(&on);
    tgblas_transfer_array(&on, true, on.x.data, host);
    return tgblas_end(&on.call);
}

TGBLAS_API(cublasStatus_t, tgblas_upload_as, tgblas_caller caller, tgblas_type type, void *array,
           const void *host, tgblas_array_shape shape) {
    tgblas_array_call on;
    tgblas_start_on_array(&on, caller, "blas_upload", type, array);
    tgblas_reshape(&on, shape);
    tgblas_transfer_array(&on, true, on.x.data, host);
    return tgblas_commit_array(&on, array);
}

TGBLAS_API(cublasStatus_t, tgblas_download, tgblas_caller caller, tgblas_type type,
           const void *array, void *host) {
    tgblas_array_call on;
    tgblas_start_on_array(&on, caller, "blas_download", type, array);
    tgblas_need_a_size(&on);
    tgblas_will_return_result(&on.call);
    tgblas_transfer_array(&on, false, host, on.x.data);
    return tgblas_end(&on.call);
}

TGBLAS_API(cublasStatus_t, tgblas_zero, tgblas_caller caller, tgblas_type type, const void *array) {
    tgblas_array_call on;
    tgblas_start_on_array(&on, caller, "blas_zero", type, array);
    if (!on.call.status) tgblas_zero_bytes(&on.call, on.x.data, tgblas_bytes_in(&on));
    return tgblas_end(&on.call);
}

TGBLAS_API(cublasStatus_t, tgblas_free, tgblas_caller caller, tgblas_type type, void *array) {
    tgblas_array_call on;
    tgblas_start_on_array(&on, caller, "blas_free", type, array);
    tgblas_reshape(&on, tgblas_shape_from(0, 0, 0, 0));
    return tgblas_commit_array(&on, array);
}

#define TGBLAS_CTX(name, ctx)                                                                      \
    (TGBLAS_REQUIRE(TGBLAS_IS_CONTEXT(ctx), name ": the first argument must be a blas_ctx *"),     \
     tgblas_from((blas_ctx *)(ctx), TGBLAS_SITE))

/* The context, and the type and the address of an array that the call changes. */
#define TGBLAS_MUTABLE(name, ctx, x)                                                               \
    TGBLAS_CTX(name, ctx),                                                                         \
        (TGBLAS_REQUIRE(TGBLAS_HELD(x) && !(TGBLAS_HELD(x) & TGBLAS_CONST),                        \
                        name ": needs the address of an array that is not const"),                 \
         TGBLAS_HELD(x)),                                                                          \
        x
#define TGBLAS_SOURCE_FOR(x, host)                                                                 \
    (TGBLAS_REQUIRE((TGBLAS_KIND(host) | TGBLAS_CONST) == (TGBLAS_HELD(x) | TGBLAS_CONST),         \
                    "blas_upload: host must point to the array's element type"),                   \
     host)

#define TGBLAS_FIFTH(a, b, c, d, fifth, ...) fifth
#define TGBLAS_SHAPE_1(n) tgblas_shape_from(1, n, 1, 1)
#define TGBLAS_SHAPE_2(rows, cols) tgblas_shape_from(2, rows, cols, 1)
#define TGBLAS_SHAPE_3(rows, cols, count) tgblas_shape_from(3, rows, cols, count)
#define TGBLAS_SHAPE(...)                                                                          \
    TGBLAS_FIFTH(~, __VA_ARGS__, TGBLAS_SHAPE_3, TGBLAS_SHAPE_2, TGBLAS_SHAPE_1, ~)(__VA_ARGS__)

/* Like realloc: keeps the leading elements in memory order. On failure x is as it was. */
#define blas_resize(ctx, x, ...)                                                                   \
    tgblas_resize(TGBLAS_MUTABLE("blas_resize", ctx, x), TGBLAS_SHAPE(__VA_ARGS__))

/* (ctx, &x, host) fills x; (ctx, &x, host, shape...) gives it the shape first. Either way
 * host may be reused on return. */
#define blas_upload(ctx, x, ...)                                                                   \
    TGBLAS_FIFTH(__VA_ARGS__, TGBLAS_UPLOAD_AS, TGBLAS_UPLOAD_AS, TGBLAS_UPLOAD_AS, TGBLAS_UPLOAD, \
                 ~)                                                                                \
    (ctx, x, __VA_ARGS__)
#define TGBLAS_UPLOAD(ctx, x, host)                                                                \
    tgblas_upload(TGBLAS_MUTABLE("blas_upload", ctx, x), TGBLAS_SOURCE_FOR(x, host))
#define TGBLAS_UPLOAD_AS(ctx, x, host, ...)                                                        \
    tgblas_upload_as(TGBLAS_MUTABLE("blas_upload", ctx, x), TGBLAS_SOURCE_FOR(x, host),            \
                     TGBLAS_SHAPE(__VA_ARGS__))

/* Waits, so that host holds the elements on return. */
#define blas_download(ctx, x, host)                                                                \
    (TGBLAS_REQUIRE(TGBLAS_HELD(x) != 0, "blas_download: needs the address of an array"),          \
     TGBLAS_REQUIRE(TGBLAS_KIND(host) == (TGBLAS_HELD(x) & TGBLAS_TYPES),                          \
                    "blas_download: host must point to the array's element type, not const"),      \
     tgblas_download(TGBLAS_CTX("blas_download", ctx), TGBLAS_HELD(x) & TGBLAS_TYPES, x, host))

#define blas_zero(ctx, x) tgblas_zero(TGBLAS_MUTABLE("blas_zero", ctx, x))

/* Leaves x empty and usable, with its order. */
#define blas_free(ctx, x) tgblas_free(TGBLAS_MUTABLE("blas_free", ctx, x))

#endif
