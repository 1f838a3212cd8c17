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

/* Arrays of all types have this layout, so the implementation works on a copy as a tgblas_array.
 * Users may read the first six fields, and assign only .order. tgblas_ref, in view/ref.h, explains
 * the anchor. */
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

/* blas_new(ctx, T, order, shape...) returns a blas_array(T) of zeros. On failure the array has no
 * size, and the next blas_check returns the reason. */
#define blas_new(ctx, T, order, ...)                                                               \
    TGBLAS_NEW_ARRAY_OF(T)(TGBLAS_CTX("blas_new", ctx), order, TGBLAS_SHAPE(__VA_ARGS__))

/* blas_resize(ctx, &x, shape...) gives x the shape. The leading elements, in memory order, are
 * kept, and added ones are 0. If the number of elements changes, earlier views and copies of x
 * become stale. On failure x is unchanged. Like blas_free, it fails while a graph is being
 * recorded. */
#define blas_resize(ctx, x, ...)                                                                   \
    TGBLAS_RESIZE("blas_resize", true, ctx, x, TGBLAS_SHAPE(__VA_ARGS__))

/* Like blas_resize, but leaves the elements unspecified: for an array that will be overwritten. */
#define blas_resize_for_overwrite(ctx, x, ...)                                                     \
    TGBLAS_RESIZE("blas_resize_for_overwrite", false, ctx, x, TGBLAS_SHAPE(__VA_ARGS__))

/* blas_upload(ctx, &x, host) copies x.size elements from host to x, in memory order.
 * blas_upload(ctx, &x, host, shape...) first gives x that shape. `host` may be reused on return. */
#define blas_upload(ctx, x, ...)                                                                   \
    TGBLAS_FIFTH(__VA_ARGS__, TGBLAS_UPLOAD_AS, TGBLAS_UPLOAD_AS, TGBLAS_UPLOAD_AS, TGBLAS_UPLOAD, \
                 ~)                                                                                \
    (ctx, x, __VA_ARGS__)
#define TGBLAS_UPLOAD(ctx, x, host)                                                                \
    tgblas_upload(TGBLAS_MUTABLE("blas_upload", ctx, x), TGBLAS_SOURCE_FOR(x, host))
#define TGBLAS_UPLOAD_AS(ctx, x, host, ...)                                                        \
    tgblas_upload_as(TGBLAS_MUTABLE("blas_upload", ctx, x), TGBLAS_SOURCE_FOR(x, host),            \
                     TGBLAS_SHAPE(__VA_ARGS__))

/* blas_download(ctx, &x, host) copies x.size elements from x to host, in memory order, and waits
 * for them. It fails if a kernel has reported an error since the last blas_check. */
#define blas_download(ctx, x, host)                                                                \
    (TGBLAS_REQUIRE(TGBLAS_ARRAY_POINTEE(x) != 0, "blas_download: needs the address of an array"), \
     TGBLAS_REQUIRE(TGBLAS_POINTEE(host) == (TGBLAS_ARRAY_POINTEE(x) & TGBLAS_TYPES),              \
                    "blas_download: host must point to the array's element type, not const"),      \
     tgblas_download(TGBLAS_CTX("blas_download", ctx), TGBLAS_ARRAY_POINTEE(x) & TGBLAS_TYPES, x,  \
                     host, TGBLAS_KNOWN_BYTES(host)))

/* blas_zero(ctx, &x) sets every element to 0, in stream order. */
#define blas_zero(ctx, x) tgblas_zero(TGBLAS_MUTABLE("blas_zero", ctx, x))

/* blas_free(ctx, &x) frees x's memory, in stream order. x keeps its .order, has no size, and can be
 * used again. */
#define blas_free(ctx, x) TGBLAS_RESIZE("blas_free", false, ctx, x, tgblas_shape_from(0, 0, 0, 0))

typedef struct {
    int64_t rows, cols, count;
    int8_t ndim;
} tgblas_array_shape;

static inline tgblas_array_shape tgblas_shape_from(int8_t ndim, int64_t rows, int64_t cols,
                                                   int64_t count) {
    const tgblas_array_shape shape = {rows, cols, count, ndim};
    return shape;
}

/* Asserts that `ctx` is a context, and expands to a tgblas_caller with this source line. */
#define TGBLAS_CTX(name, ctx)                                                                      \
    (TGBLAS_REQUIRE(TGBLAS_IS_CONTEXT(ctx), name ": the first argument must be a blas_ctx *"),     \
     tgblas_make_caller((blas_ctx *)(ctx), TGBLAS_SITE))

/* Expands to three arguments: the caller, and the element type and address of a writable array. */
#define TGBLAS_MUTABLE(name, ctx, x)                                                               \
    TGBLAS_CTX(name, ctx),                                                                         \
        (TGBLAS_REQUIRE(TGBLAS_ARRAY_POINTEE(x) && !(TGBLAS_ARRAY_POINTEE(x) & TGBLAS_CONST),      \
                        name ": needs the address of an array that is not const"),                 \
         TGBLAS_ARRAY_POINTEE(x)),                                                                 \
        x
/* Expands to two arguments: a host pointer of x's element type, and the known size of its
 * buffer. */
#define TGBLAS_SOURCE_FOR(x, host)                                                                 \
    (TGBLAS_REQUIRE((TGBLAS_POINTEE(host) | TGBLAS_CONST) ==                                       \
                        (TGBLAS_ARRAY_POINTEE(x) | TGBLAS_CONST),                                  \
                    "blas_upload: host must point to the array's element type"),                   \
     host),                                                                                        \
        TGBLAS_KNOWN_BYTES(host)

/* TGBLAS_SHAPE makes a tgblas_array_shape from one, two or three sizes. */
#define TGBLAS_FIFTH(a, b, c, d, fifth, ...) fifth
#define TGBLAS_SHAPE_1(n) tgblas_shape_from(1, n, 1, 1)
#define TGBLAS_SHAPE_2(rows, cols) tgblas_shape_from(2, rows, cols, 1)
#define TGBLAS_SHAPE_3(rows, cols, count) tgblas_shape_from(3, rows, cols, count)
#define TGBLAS_SHAPE(...)                                                                          \
    TGBLAS_FIFTH(~, __VA_ARGS__, TGBLAS_SHAPE_3, TGBLAS_SHAPE_2, TGBLAS_SHAPE_1, ~)(__VA_ARGS__)

#define TGBLAS_RESIZE(name, preserve, ctx, x, shape)                                               \
    tgblas_resize(TGBLAS_MUTABLE(name, ctx, x), name, preserve, shape)

/* The functions behind the macros. `array` is the address of a blas_array with elements of `type`.
 */
TGBLAS_API cublasStatus_t tgblas_resize(tgblas_caller caller, tgblas_type type, void *array,
                                        const char *name, bool preserve, tgblas_array_shape shape)
    TGBLAS_EXPORT(tgblas_resize);

/* `order` is the user's argument, which this checks. The array has no size yet. */
TGBLAS_API void tgblas_new(tgblas_caller caller, tgblas_type type, void *array, int32_t order,
                           tgblas_array_shape shape) TGBLAS_EXPORT(tgblas_new);

/* Defines tgblas_new_float and so on. */
#define TGBLAS_DEFINE_NEW(_, type, T, suffix, ...)                                                 \
    static inline blas_array_##suffix tgblas_new_##suffix(tgblas_caller caller, blas_order order,  \
                                                          tgblas_array_shape shape) {              \
        blas_array_##suffix x = TGBLAS_ZEROED;                                                     \
        if (order == BLAS_ROW_MAJOR) x.order = order;                                              \
        tgblas_new(caller, type, &x, (int32_t)order, shape);                                       \
        return x;                                                                                  \
    }
TGBLAS_ELEMENTS(TGBLAS_DEFINE_NEW, )

TGBLAS_API cublasStatus_t tgblas_upload(tgblas_caller caller, tgblas_type type, const void *array,
                                        const void *host, size_t known_bytes)
    TGBLAS_EXPORT(tgblas_upload);

TGBLAS_API cublasStatus_t tgblas_upload_as(tgblas_caller caller, tgblas_type type, void *array,
                                           const void *host, size_t known_bytes,
                                           tgblas_array_shape shape)
    TGBLAS_EXPORT(tgblas_upload_as);

TGBLAS_API cublasStatus_t tgblas_download(tgblas_caller caller, tgblas_type type, const void *array,
                                          void *host, size_t known_bytes)
    TGBLAS_EXPORT(tgblas_download);

TGBLAS_API cublasStatus_t tgblas_zero(tgblas_caller caller, tgblas_type type, const void *array)
    TGBLAS_EXPORT(tgblas_zero);

#if TGBLAS_DEFINES_API

/* A call on one array. It works on the copy `x`, and tgblas_commit_array stores the result. */
typedef struct {
    tgblas_call call;
    tgblas_array x;
} tgblas_array_call;

static inline size_t tgblas_bytes_in(const tgblas_array_call *op) {
    return (size_t)(op->x.size * tgblas_size_of(op->call.type));
}

static inline void tgblas_start_on_array(tgblas_array_call *op, tgblas_caller caller,
                                         const char *name, tgblas_type type, const void *array) {
    tgblas_start(&op->call, caller, name, type);
    memset(&op->x, 0, sizeof op->x);
    if (array) memcpy(&op->x, array, sizeof op->x);
    if (!array) TGBLAS_REFUSE(&op->call, "the pointer to the array is NULL");
    /* An array without elements has no memory, so it may move to another context or outlive its
     * own. */
    if (!op->x.data && !op->x.size && !tgblas_is_live(op->call.ctx, op->x.tgblas_memory))
        op->x.tgblas_memory = tgblas_null_handle();
    tgblas_check_allocation_handle(&op->call, "the array", op->x.tgblas_memory);
    if (op->call.status) return;
    const tgblas_allocation allocation = tgblas_allocation_of(op->x.tgblas_memory);
    if (op->x.data != allocation.data ||
        op->x.size != (int64_t)allocation.bytes / tgblas_size_of(type))
        TGBLAS_REFUSE(&op->call, "the array's .data or .size was assigned; only .order may be");
}

/* Checks that an array may be given this shape now, and returns the number of elements. */
static inline int64_t tgblas_check_new_shape(tgblas_call *call, tgblas_array_shape shape) {
    tgblas_refuse_if_recording(call, "resizes or frees an array");
    int64_t size = 0, bytes = 0;
    const bool negative = shape.rows < 0 || shape.cols < 0 || shape.count < 0;
    if (negative || TGBLAS_MUL_OVERFLOWS(shape.rows, shape.cols, &size) ||
        TGBLAS_MUL_OVERFLOWS(size, shape.count, &size) ||
        TGBLAS_MUL_OVERFLOWS(size, tgblas_size_of(call->type), &bytes))
        TGBLAS_REFUSE(call, "the shape %" PRId64 "x%" PRId64 "x%" PRId64 " %s", shape.rows,
                      shape.cols, shape.count,
                      negative ? "has a negative size" : "has more bytes than 63 bits can count");
    return call->status ? 0 : size;
}

/* Grows op->x into its spare capacity. Its views still become stale, as after any resize. */
static inline void tgblas_grow_in_place(tgblas_array_call *op, size_t bytes) {
    tgblas_call *call = &op->call;
    tgblas_allocation *allocation = &call->ctx->allocations[op->x.tgblas_memory.slot];
    tgblas_propagate(call, tgblas_device_fence_new_memory(&call->ctx->device));
    tgblas_zero_bytes(call, (char *)allocation->data + allocation->bytes,
                      bytes - allocation->bytes);
    if (call->status) return;
    allocation->bytes = bytes;
    op->x.tgblas_memory.generation = ++allocation->generation;
}

/* Gives op->x memory for `bytes`; tgblas_commit_array frees the old memory. With `preserve`, the
 * leading elements are kept and added ones are 0. The capacity then grows by at least a quarter, so
 * that repeated growth takes amortised constant time for each element. */
static inline void tgblas_reallocate(tgblas_array_call *op, size_t bytes, bool preserve) {
    tgblas_call *call = &op->call;
    const tgblas_allocation old = tgblas_allocation_of(op->x.tgblas_memory);
    const bool grows = preserve && bytes > old.bytes;
    if (grows && bytes <= old.capacity) {
        tgblas_grow_in_place(op, bytes);
        return;
    }
    const size_t grown_capacity = old.capacity + old.capacity / 4;
    tgblas_memory_request request = tgblas_request_for(TGBLAS_FOR_ARRAY, bytes);
    request.spare = grows && grown_capacity > bytes ? grown_capacity - bytes : 0;
    request.replaced = old.capacity;
    request.zeroed = grows && !old.bytes;
    op->x.tgblas_memory = tgblas_allocate(call, request);
    op->x.data = tgblas_allocation_of(op->x.tgblas_memory).data;
    if (!preserve || !old.bytes || call->status) return;
    tgblas_copy_bytes(call, op->x.data, old.data, grows ? old.bytes : bytes);
    if (grows) tgblas_zero_bytes(call, (char *)op->x.data + old.bytes, bytes - old.bytes);
}

/* Gives op->x the shape. An empty array gets an allocation handle too, so that a graph can detect a
 * later resize. */
TGBLAS_NOINLINE void tgblas_set_shape(tgblas_array_call *op, tgblas_array_shape shape,
                                      bool preserve) {
    const int64_t size = tgblas_check_new_shape(&op->call, shape);
    if (op->call.status) return;
    if (!shape.ndim) {
        op->x.tgblas_memory = tgblas_null_handle();
        op->x.data = NULL;
    } else if (size != op->x.size || !op->x.tgblas_memory.owner) {
        tgblas_reallocate(op, (size_t)(size * tgblas_size_of(op->call.type)), preserve);
    }
    op->x.size = size;
    op->x.rows = shape.rows;
    op->x.cols = shape.cols;
    op->x.count = shape.count;
    op->x.tgblas_ndim = shape.ndim;
}

/* Ends the call. On success, stores op->x in the user's array and frees the old memory. On failure,
 * leaves the array as it was and frees the new memory. */
TGBLAS_NOINLINE cublasStatus_t tgblas_commit_array(tgblas_array_call *op, void *array) {
    if (!array) return tgblas_end(&op->call);
    blas_ctx *ctx = op->call.ctx;
    tgblas_array before;
    memcpy(&before, array, sizeof before);
    tgblas_allocation_handle old = before.tgblas_memory, now = op->x.tgblas_memory;
    if (!before.data && !before.size && !tgblas_is_live(ctx, old)) old = tgblas_null_handle();
    if (!op->call.status) memcpy(array, &op->x, sizeof op->x);
    if (!op->call.status && now.owner) {
        ctx->allocations[now.slot].rows = op->x.rows;
        ctx->allocations[now.slot].cols = op->x.cols;
        tgblas_forget_factor(ctx, now);
        ctx->arrays_sized += !old.owner;
    }
    if (old.owner != now.owner || old.slot != now.slot)
        (void)tgblas_release(ctx, op->call.status ? &now : &old);
    return tgblas_end(&op->call);
}

/* Fails the call unless `host` can hold `elements`. `known_bytes` is the buffer's size if the
 * compiler knows it, or else SIZE_MAX. The size of the context's own pinned memory is looked up. */
TGBLAS_NOINLINE void tgblas_check_host_buffer(tgblas_call *call, const void *host,
                                              size_t known_bytes, int64_t elements) {
    if (call->status) return;
    const tgblas_allocation *allocation = tgblas_allocation_at(call->ctx, (uintptr_t)host);
    if (allocation && tgblas_is_user_allocation(allocation)) {
        const size_t offset = (uintptr_t)host - (uintptr_t)allocation->data;
        known_bytes = offset < allocation->bytes ? allocation->bytes - offset : 0;
    } else if (allocation) {
        TGBLAS_REFUSE(call, "host points into an array that has been freed; pass host memory");
    }
    const size_t max_elements = known_bytes / (size_t)tgblas_size_of(call->type);
    if (elements && !host)
        TGBLAS_REFUSE(call, "host is NULL, but the array has %" PRId64 " elements", elements);
    if ((uint64_t)elements > max_elements)
        TGBLAS_REFUSE(call,
                      "the array has %" PRId64
                      " elements, but host has room for %zu; pass a larger "
                      "buffer, or move a part with blas_put or blas_get",
                      elements, max_elements);
}

static inline void tgblas_need_sized_array(tgblas_array_call *op) {
    if (!op->x.tgblas_ndim)
        TGBLAS_REFUSE(
            &op->call,
            "the array has no size: give it one with blas_resize, or pass a shape to blas_upload");
}

TGBLAS_API cublasStatus_t tgblas_resize(tgblas_caller caller, tgblas_type type, void *array,
                                        const char *name, bool preserve, tgblas_array_shape shape) {
    tgblas_array_call op;
    tgblas_start_on_array(&op, caller, name, type, array);
    tgblas_set_shape(&op, shape, preserve);
    return tgblas_commit_array(&op, array);
}

TGBLAS_API void tgblas_new(tgblas_caller caller, tgblas_type type, void *array, int32_t order,
                           tgblas_array_shape shape) {
    tgblas_array_call op;
    tgblas_start_on_array(&op, caller, "blas_new", type, array);
    if (order != BLAS_COL_MAJOR && order != BLAS_ROW_MAJOR)
        TGBLAS_REFUSE(&op.call,
                      "order is %" PRId32 ": put BLAS_COL_MAJOR or BLAS_ROW_MAJOR before the shape",
                      order);
    tgblas_set_shape(&op, shape, true);
    (void)tgblas_commit_array(&op, array);
}

TGBLAS_API cublasStatus_t tgblas_upload(tgblas_caller caller, tgblas_type type, const void *array,
                                        const void *host, size_t known_bytes) {
    tgblas_array_call op;
    tgblas_start_on_array(&op, caller, "blas_upload", type, array);
    tgblas_need_sized_array(&op);
    tgblas_check_host_buffer(&op.call, host, known_bytes, op.x.size);
    if (!op.call.status) tgblas_forget_factor(op.call.ctx, op.x.tgblas_memory);
    tgblas_transfer_bytes(&op.call, true, op.x.data, host, tgblas_bytes_in(&op));
    return tgblas_end(&op.call);
}

TGBLAS_API cublasStatus_t tgblas_upload_as(tgblas_caller caller, tgblas_type type, void *array,
                                           const void *host, size_t known_bytes,
                                           tgblas_array_shape shape) {
    tgblas_array_call op;
    tgblas_start_on_array(&op, caller, "blas_upload", type, array);
    tgblas_check_host_buffer(&op.call, host, known_bytes, tgblas_check_new_shape(&op.call, shape));
    tgblas_set_shape(&op, shape, false);
    tgblas_transfer_bytes(&op.call, true, op.x.data, host, tgblas_bytes_in(&op));
    return tgblas_commit_array(&op, array);
}

TGBLAS_API cublasStatus_t tgblas_download(tgblas_caller caller, tgblas_type type, const void *array,
                                          void *host, size_t known_bytes) {
    tgblas_array_call op;
    tgblas_start_on_array(&op, caller, "blas_download", type, array);
    tgblas_will_return_result(&op.call);
    tgblas_need_sized_array(&op);
    tgblas_check_host_buffer(&op.call, host, known_bytes, op.x.size);
    tgblas_transfer_bytes(&op.call, false, host, op.x.data, tgblas_bytes_in(&op));
    return tgblas_end(&op.call);
}

TGBLAS_API cublasStatus_t tgblas_zero(tgblas_caller caller, tgblas_type type, const void *array) {
    tgblas_array_call op;
    tgblas_start_on_array(&op, caller, "blas_zero", type, array);
    TGBLAS_RECORD_INTEGERS(&op.call, "the array", tgblas_as_integer(op.x.data), op.x.size);
    if (!op.x.tgblas_ndim) tgblas_using_unsized_array(&op.call);
    tgblas_zero_bytes(&op.call, op.x.data, tgblas_bytes_in(&op));
    return tgblas_end(&op.call);
}

#endif /* TGBLAS_DEFINES_API */

#endif
