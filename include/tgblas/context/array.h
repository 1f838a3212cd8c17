/* Arrays: typed device memory with a shape, owned by a context.
 *
 *     blas_array(float) A = {.order = BLAS_ROW_MAJOR};
 *     blas_upload(ctx, &A, host, rows, cols);
 *
 * A shape is n (meaning n x 1), or rows and cols, or rows, cols and a count of matrices. */
#ifndef TGBLAS_CONTEXT_ARRAY_H
#define TGBLAS_CONTEXT_ARRAY_H

#include "../types/inspect.h"
#include "workspace.h"

typedef enum { BLAS_COL_MAJOR, BLAS_ROW_MAJOR } blas_order;

/* All arrays are laid out alike, so the functions below work on a copy as a tgblas_array.
 * The anchor is explained at tgblas_ref. */
#define TGBLAS_ARRAY_STRUCT(name, T, DEFAULT)                                                      \
    typedef struct name {                                                                          \
        T *data DEFAULT;                                                                           \
        int64_t size DEFAULT, rows DEFAULT, cols DEFAULT, count DEFAULT;                           \
        blas_order order DEFAULT;                                                                  \
        char tgblas_anchor[1] DEFAULT;                                                             \
        int8_t tgblas_ndim DEFAULT; /* its dimensions, 1 to 3; or 0 until it has a size */         \
        tgblas_allocation_handle tgblas_memory DEFAULT;                                            \
    } name;
#define TGBLAS_DEFINE_ARRAY(_, type, T, suffix, ...)                                               \
    TGBLAS_ARRAY_STRUCT(blas_array_##suffix, T, TGBLAS_ZERO_BY_DEFAULT)
TGBLAS_ELEMENTS(TGBLAS_DEFINE_ARRAY, )
TGBLAS_ARRAY_STRUCT(tgblas_array, void, )

typedef struct {
    int64_t rows, cols, count;
    int8_t ndim;
} tgblas_array_shape;

static inline tgblas_array_shape tgblas_shape_from(int8_t ndim, int64_t rows, int64_t cols,
                                                   int64_t count) {
    const tgblas_array_shape shape = {rows, cols, count, ndim};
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
    /* An empty array holds no memory, so it may move to another context, or outlive its own. */
    if (!on->x.data && !on->x.size && !tgblas_is_live(on->call.ctx, on->x.tgblas_memory))
        on->x.tgblas_memory = tgblas_no_ticket();
    tgblas_check_allocation_handle(&on->call, "the array", on->x.tgblas_memory);
    if (on->call.status) return;
    const tgblas_allocation block = tgblas_allocation_of(on->x.tgblas_memory);
    if (on->x.data != block.data || on->x.size != (int64_t)block.bytes / tgblas_size_of(type))
        TGBLAS_REFUSE(&on->call, "the array's .data or .size was assigned; only .order may be");
}

/* The number of elements. */
static inline int64_t tgblas_check_new_shape(tgblas_call *call, tgblas_array_shape shape) {
    tgblas_refuse_if_recording(call, "resizes or frees an array");
    int64_t size = 0, bytes = 0;
    const bool negative = shape.rows < 0 || shape.cols < 0 || shape.count < 0;
    if (negative || __builtin_mul_overflow(shape.rows, shape.cols, &size) ||
        __builtin_mul_overflow(size, shape.count, &size) ||
        __builtin_mul_overflow(size, tgblas_size_of(call->type), &bytes))
        TGBLAS_REFUSE(call, "the shape %" PRId64 "x%" PRId64 "x%" PRId64 " %s", shape.rows,
                      shape.cols, shape.count,
                      negative ? "has a negative size" : "has more bytes than 63 bits can count");
    return call->status ? 0 : size;
}

/* Grows on->x into its spare capacity. Its views go stale all the same. */
static inline void tgblas_grow_in_place(tgblas_array_call *on, size_t bytes) {
    tgblas_call *call = &on->call;
    tgblas_allocation *block = &call->ctx->allocations[on->x.tgblas_memory.slot];
    tgblas_propagate(call, tgblas_device_order_new_memory(&call->ctx->device));
    tgblas_zero_bytes(call, (char *)block->data + block->bytes, bytes - block->bytes);
    if (call->status) return;
    block->bytes = bytes;
    on->x.tgblas_memory.generation = ++block->generation;
}

/* Gives on->x memory for `bytes`, and still holds the old. With `keeps`, the leading elements
 * survive and the added ones are 0; an array that grows by a little then gets a quarter more than
 * it had, so that repeated growth takes amortised constant time for each element. */
static inline void tgblas_reallocate(tgblas_array_call *on, size_t bytes, bool keeps) {
    tgblas_call *call = &on->call;
    const tgblas_allocation old = tgblas_allocation_of(on->x.tgblas_memory);
    const bool grows = keeps && bytes > old.bytes;
    if (grows && bytes <= old.capacity) {
        tgblas_grow_in_place(on, bytes);
        return;
    }
    const size_t roomy = old.capacity + old.capacity / 4;
    const tgblas_memory_request request = {TGBLAS_FOR_ARRAY, bytes,
                                           grows && roomy > bytes ? roomy - bytes : 0, old.capacity,
                                           grows && !old.bytes};
    on->x.tgblas_memory = tgblas_allocate(call, request);
    on->x.data = tgblas_allocation_of(on->x.tgblas_memory).data;
    if (!keeps || !old.bytes || call->status) return;
    tgblas_copy_bytes(call, on->x.data, old.data, grows ? old.bytes : bytes);
    if (grows) tgblas_zero_bytes(call, (char *)on->x.data + old.bytes, bytes - old.bytes);
}

/* Gives on->x the shape. An empty array gets a ticket too, so that a graph can see it change. */
TGBLAS_NOINLINE void tgblas_reshape(tgblas_array_call *on, tgblas_array_shape shape, bool keeps) {
    const int64_t size = tgblas_check_new_shape(&on->call, shape);
    if (on->call.status) return;
    if (!shape.ndim) {
        on->x.tgblas_memory = tgblas_no_ticket();
        on->x.data = NULL;
    } else if (size != on->x.size || !on->x.tgblas_memory.owner) {
        tgblas_reallocate(on, (size_t)(size * tgblas_size_of(on->call.type)), keeps);
    }
    on->x.size = size;
    on->x.rows = shape.rows;
    on->x.cols = shape.cols;
    on->x.count = shape.count;
    on->x.tgblas_ndim = shape.ndim;
}

/* Stores on->x in the user's array, or on failure leaves that as it was. Either way the memory
 * that is no longer needed is released. */
TGBLAS_NOINLINE cublasStatus_t tgblas_commit_array(tgblas_array_call *on, void *array) {
    if (!array) return tgblas_end(&on->call);
    blas_ctx *ctx = on->call.ctx;
    tgblas_array before;
    memcpy(&before, array, sizeof before);
    tgblas_allocation_handle old = before.tgblas_memory, now = on->x.tgblas_memory;
    if (!before.data && !before.size && !tgblas_is_live(ctx, old)) old = tgblas_no_ticket();
    if (!on->call.status) memcpy(array, &on->x, sizeof on->x);
    if (!on->call.status && now.owner) {
        ctx->allocations[now.slot].rows = on->x.rows;
        ctx->allocations[now.slot].cols = on->x.cols;
        tgblas_forget_factor(ctx, now);
        ctx->arrays_sized += !old.owner;
    }
    if (old.owner != now.owner || old.slot != now.slot)
        (void)tgblas_release(ctx, on->call.status ? &now : &old); /* x has its outcome already */
    return tgblas_end(&on->call);
}

TGBLAS_API cublasStatus_t tgblas_resize(tgblas_caller caller, tgblas_type type, void *array,
                                        const char *name, bool keeps, tgblas_array_shape shape)
    TGBLAS_EXPORT(tgblas_resize);
#if TGBLAS_DEFINES_API
TGBLAS_API cublasStatus_t tgblas_resize(tgblas_caller caller, tgblas_type type, void *array,
                                        const char *name, bool keeps, tgblas_array_shape shape) {
    tgblas_array_call on;
    tgblas_start_on_array(&on, caller, name, type, array);
    tgblas_reshape(&on, shape, keeps);
    return tgblas_commit_array(&on, array);
}
#endif

/* `known_bytes` is what the compiler knows of the host buffer's size, or SIZE_MAX. The context
 * knows the size of its own pinned blocks. */
TGBLAS_NOINLINE void tgblas_check_host_buffer(tgblas_call *call, const void *host,
                                              size_t known_bytes, int64_t elements) {
    if (call->status) return;
    const tgblas_allocation *block = tgblas_allocation_at(call->ctx, (uintptr_t)host);
    if (block && tgblas_is_user_allocation(block)) {
        const size_t offset = (uintptr_t)host - (uintptr_t)block->data;
        known_bytes = offset < block->bytes ? block->bytes - offset : 0;
    } else if (block) {
        TGBLAS_REFUSE(call, "host points into an array that has been freed; pass host memory");
    }
    const size_t room = known_bytes / (size_t)tgblas_size_of(call->type);
    if (elements && !host)
        TGBLAS_REFUSE(call, "host is NULL, but the array has %" PRId64 " elements", elements);
    if ((uint64_t)elements > room)
        TGBLAS_REFUSE(call,
                      "the array has %" PRId64
                      " elements, but host has room for %zu; pass a larger "
                      "buffer, or move a part with blas_put or blas_get",
                      elements, room);
}

static inline void tgblas_need_a_size(tgblas_array_call *on) {
    if (!on->x.tgblas_ndim)
        TGBLAS_REFUSE(
            &on->call,
            "the array has no size: give it one with blas_resize, or pass a shape to blas_upload");
}

TGBLAS_API cublasStatus_t tgblas_upload(tgblas_caller caller, tgblas_type type, const void *array,
                                        const void *host, size_t known_bytes)
    TGBLAS_EXPORT(tgblas_upload);
#if TGBLAS_DEFINES_API
TGBLAS_API cublasStatus_t tgblas_upload(tgblas_caller caller, tgblas_type type, const void *array,
                                        const void *host, size_t known_bytes) {
    tgblas_array_call on;
    tgblas_start_on_array(&on, caller, "blas_upload", type, array);
    tgblas_need_a_size(&on);
    tgblas_check_host_buffer(&on.call, host, known_bytes, on.x.size);
    if (!on.call.status) tgblas_forget_factor(on.call.ctx, on.x.tgblas_memory);
    tgblas_transfer_bytes(&on.call, true, on.x.data, host, tgblas_bytes_in(&on));
    return tgblas_end(&on.call);
}
#endif

TGBLAS_API cublasStatus_t tgblas_upload_as(tgblas_caller caller, tgblas_type type, void *array,
                                           const void *host, size_t known_bytes,
                                           tgblas_array_shape shape)
    TGBLAS_EXPORT(tgblas_upload_as);
#if TGBLAS_DEFINES_API
TGBLAS_API cublasStatus_t tgblas_upload_as(tgblas_caller caller, tgblas_type type, void *array,
                                           const void *host, size_t known_bytes,
                                           tgblas_array_shape shape) {
    tgblas_array_call on;
    tgblas_start_on_array(&on, caller, "blas_upload", type, array);
    tgblas_check_host_buffer(&on.call, host, known_bytes, tgblas_check_new_shape(&on.call, shape));
    tgblas_reshape(&on, shape, false);
    tgblas_transfer_bytes(&on.call, true, on.x.data, host, tgblas_bytes_in(&on));
    return tgblas_commit_array(&on, array);
}
#endif

TGBLAS_API cublasStatus_t tgblas_download(tgblas_caller caller, tgblas_type type, const void *array,
                                          void *host, size_t known_bytes)
    TGBLAS_EXPORT(tgblas_download);
#if TGBLAS_DEFINES_API
TGBLAS_API cublasStatus_t tgblas_download(tgblas_caller caller, tgblas_type type, const void *array,
                                          void *host, size_t known_bytes) {
    tgblas_array_call on;
    tgblas_start_on_array(&on, caller, "blas_download", type, array);
    tgblas_will_return_result(&on.call);
    tgblas_need_a_size(&on);
    tgblas_check_host_buffer(&on.call, host, known_bytes, on.x.size);
    tgblas_transfer_bytes(&on.call, false, host, on.x.data, tgblas_bytes_in(&on));
    return tgblas_end(&on.call);
}
#endif

TGBLAS_API cublasStatus_t tgblas_zero(tgblas_caller caller, tgblas_type type, const void *array)
    TGBLAS_EXPORT(tgblas_zero);
#if TGBLAS_DEFINES_API
TGBLAS_API cublasStatus_t tgblas_zero(tgblas_caller caller, tgblas_type type, const void *array) {
    tgblas_array_call on;
    tgblas_start_on_array(&on, caller, "blas_zero", type, array);
    TGBLAS_RECORD_INTEGERS(&on.call, "the array", tgblas_as_integer(on.x.data), on.x.size);
    if (!on.x.tgblas_ndim) tgblas_using_unsized_array(&on.call);
    tgblas_zero_bytes(&on.call, on.x.data, tgblas_bytes_in(&on));
    return tgblas_end(&on.call);
}
#endif

/* The bytes from p to the end of its object, or SIZE_MAX if the compiler does not know them. It
 * does not evaluate p. */
#define TGBLAS_KNOWN_BYTES(p) __builtin_object_size(p, 0)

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
     host),                                                                                        \
        TGBLAS_KNOWN_BYTES(host)

#define TGBLAS_FIFTH(a, b, c, d, fifth, ...) fifth
#define TGBLAS_SHAPE_1(n) tgblas_shape_from(1, n, 1, 1)
#define TGBLAS_SHAPE_2(rows, cols) tgblas_shape_from(2, rows, cols, 1)
#define TGBLAS_SHAPE_3(rows, cols, count) tgblas_shape_from(3, rows, cols, count)
#define TGBLAS_SHAPE(...)                                                                          \
    TGBLAS_FIFTH(~, __VA_ARGS__, TGBLAS_SHAPE_3, TGBLAS_SHAPE_2, TGBLAS_SHAPE_1, ~)(__VA_ARGS__)

#define TGBLAS_RESIZE(name, keeps, ctx, x, shape)                                                  \
    tgblas_resize(TGBLAS_MUTABLE(name, ctx, x), name, keeps, shape)

/* Keeps the leading elements in memory order, and sets added ones to 0. On failure x is as it was.
 */
#define blas_resize(ctx, x, ...)                                                                   \
    TGBLAS_RESIZE("blas_resize", true, ctx, x, TGBLAS_SHAPE(__VA_ARGS__))

/* The same, but it neither keeps nor clears: for an array that is about to be written whole. */
#define blas_resize_for_overwrite(ctx, x, ...)                                                     \
    TGBLAS_RESIZE("blas_resize_for_overwrite", false, ctx, x, TGBLAS_SHAPE(__VA_ARGS__))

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
     tgblas_download(TGBLAS_CTX("blas_download", ctx), TGBLAS_HELD(x) & TGBLAS_TYPES, x, host,     \
                     TGBLAS_KNOWN_BYTES(host)))

#define blas_zero(ctx, x) tgblas_zero(TGBLAS_MUTABLE("blas_zero", ctx, x))

/* Leaves x as it was declared: with no size, and with its order. */
#define blas_free(ctx, x) TGBLAS_RESIZE("blas_free", false, ctx, x, tgblas_shape_from(0, 0, 0, 0))

#endif
