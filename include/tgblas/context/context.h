/* The context: a device, the memory handed out on it, and what has failed.
 *
 * Each call returns its own status and later calls still run, so one blas_check at the end is
 * enough. A context serves one thread at a time. */
#ifndef TGBLAS_CONTEXT_CONTEXT_H
#define TGBLAS_CONTEXT_CONTEXT_H

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "../backend/backend.h"

typedef struct {
    cublasStatus_t status;
    char message[320];
} tgblas_failure;

/* A slot in the context's table of device memory. Free slots form a list. */
typedef struct {
    void *data;
    size_t bytes;
    uint32_t generation; /* changes when the memory is released, which voids its tickets */
    uint32_t next_free;
} tgblas_block;

/* Names a block. All zeros: no memory. */
typedef struct {
    const struct blas_ctx *owner;
    uint32_t slot, generation;
} tgblas_ticket;

/* Temporary memory, kept from call to call: a call's nth request is served by block n. */
enum { TGBLAS_SCRATCH_BLOCKS = 12 };
typedef struct {
    tgblas_ticket block[TGBLAS_SCRATCH_BLOCKS];
    int32_t in_use;
} tgblas_scratch_set;

typedef struct tgblas_pinned {
    struct tgblas_pinned *next;
    void *data;
    size_t bytes;
    tgblas_ticket ticket; /* holds no device memory; it lets a graph see that this was freed */
} tgblas_pinned;

/* Memory that a graph works on: its own scratch, or what the user must leave in place. */
typedef struct {
    tgblas_ticket ticket;
    bool owned;
} tgblas_use;

typedef struct blas_graph {
    struct blas_graph *next;
    tgblas_recording recording;
    cublasStatus_t (*steps)(struct blas_ctx *, void *);
    void *user;
    tgblas_use *uses;
    size_t use_count;
    tgblas_scratch_set scratch;
} blas_graph;

/* How checked calls multiply floats. */
typedef enum {
    BLAS_PRECISION_DEFAULT, /* in float */
    BLAS_PRECISION_TF32,    /* on tensor cores, with inputs rounded to 11 bits */
    BLAS_PRECISION_SPLIT    /* large gemms as several tensor-core products, as accurate as float */
} blas_precision;

typedef struct blas_ctx {
    tgblas_device device;
    tgblas_failure creation, first, last; /* first: since the last check */
    blas_precision precision;

    tgblas_block *blocks;
    uint32_t block_count, free_block; /* free_block == block_count: the table is full */
    uint32_t first_generation;
    size_t bytes_held, memory_limit;
    tgblas_scratch_set scratch;

    tgblas_pinned *pinned;
    blas_graph *graphs, *recording;
} blas_ctx;

/* Records "name: sentence" and returns the status. An attempt with no name leaves no record. */
__attribute__((format(printf, 4, 5), cold)) static inline cublasStatus_t
tgblas_fail(blas_ctx *ctx, cublasStatus_t status, const char *name, const char *format, ...) {
    if (!name) return status;
    char *message = ctx->last.message;
    const size_t used = (size_t)snprintf(message, sizeof ctx->last.message, "%s: ", name);
    va_list values;
    va_start(values, format);
    (void)vsnprintf(message + used, sizeof ctx->last.message - used, format, values);
    va_end(values);
    ctx->last.status = status;
    if (!ctx->first.status) ctx->first = ctx->last;
    return status;
}

/* One public call on a context, from tgblas_enter to tgblas_leave. It keeps its first failure, and
 * the steps after that do nothing, so most code need not test each one. */
typedef struct {
    blas_ctx *ctx;
    const char *name;
    cublasStatus_t status;
    int device_before;
} tgblas_visit;

/* Makes the context's device current, unless the context is NULL or could not be created. */
static inline tgblas_visit tgblas_enter(blas_ctx *ctx, const char *name) {
    tgblas_visit visit = {ctx, name, CUBLAS_STATUS_NOT_INITIALIZED, 0};
    if (!ctx) return visit;
    visit.status = ctx->creation.status;
    if (visit.status) (void)tgblas_fail(ctx, visit.status, name, "%s", ctx->creation.message);
    visit.device_before = tgblas_device_enter(&ctx->device);
    return visit;
}

static inline cublasStatus_t tgblas_leave(const tgblas_visit *visit) {
    if (visit->ctx) tgblas_device_leave(&visit->ctx->device, visit->device_before);
    return visit->status;
}

/* Fails the visit with a sentence, unless it has failed already. A macro, because compilers and
 * analysers do not look into a variadic function, and must see that the status is set. */
#define TGBLAS_FAIL(visit, failure, ...)                                                           \
    ((visit)->status                                                                               \
         ? (void)0                                                                                 \
         : (void)((visit)->status =                                                                \
                      (tgblas_fail((visit)->ctx, failure, (visit)->name, __VA_ARGS__), failure)))
#define TGBLAS_INVALID(visit, ...) TGBLAS_FAIL(visit, CUBLAS_STATUS_INVALID_VALUE, __VA_ARGS__)

/* Takes the outcome of a tgblas_device operation. */
static inline void tgblas_note(tgblas_visit *visit, cublasStatus_t status) {
    if (status) TGBLAS_FAIL(visit, status, "%s", visit->ctx->device.reason);
}

/* "it frees memory, which cannot be done inside blas_record" */
static inline void tgblas_refuse_if_recording(tgblas_visit *visit, const char *deed) {
    if (!visit->status && visit->ctx->recording)
        TGBLAS_INVALID(visit, "it %s, which cannot be done inside blas_record", deed);
}

/* A call that is going to wait says so before it starts any work. */
static inline void tgblas_will_wait(tgblas_visit *visit) {
    tgblas_refuse_if_recording(visit, "waits for the device");
}

static inline void tgblas_wait(tgblas_visit *visit) {
    tgblas_will_wait(visit);
    if (!visit->status) tgblas_note(visit, tgblas_device_wait(&visit->ctx->device));
}

static inline void tgblas_copy_bytes(tgblas_visit *visit, void *to, const void *from,
                                     size_t bytes) {
    if (!visit->status && bytes && to && from)
        tgblas_note(visit, tgblas_device_copy(&visit->ctx->device, to, from, bytes));
}

/* Copies to or from any host memory, and waits until that is done with. */
static inline void tgblas_transfer_bytes(tgblas_visit *visit, bool upload, void *to,
                                         const void *from, size_t bytes) {
    tgblas_will_wait(visit);
    if (!visit->status && bytes && to && from)
        tgblas_note(visit, tgblas_device_transfer(&visit->ctx->device, upload, to, from, bytes));
}

static inline void tgblas_zero_bytes(tgblas_visit *visit, void *data, size_t bytes) {
    if (!visit->status && bytes)
        tgblas_note(visit, tgblas_device_zero(&visit->ctx->device, data, bytes));
}

/* Waits for all work, then returns the first failure since the last check, and forgets it. */
static inline cublasStatus_t blas_check(blas_ctx *ctx) {
    tgblas_visit visit = tgblas_enter(ctx, "blas_check");
    if (!ctx) return visit.status;
    tgblas_wait(&visit);
    (void)tgblas_leave(&visit);
    if (ctx->recording) return visit.status;
    const cublasStatus_t status = ctx->first.status;
    if (status) ctx->last = ctx->first;
    ctx->first.status = CUBLAS_STATUS_SUCCESS;
    return status;
}

/* The failure last returned, by a call or by a check; "" until there is one. */
static inline const char *blas_message(const blas_ctx *ctx) {
    return ctx ? ctx->last.message : "the context is NULL";
}

static inline cublasHandle_t blas_cublas(const blas_ctx *ctx) {
    return ctx ? ctx->device.handle : NULL;
}

static inline cudaStream_t blas_stream(const blas_ctx *ctx) {
    return ctx ? tgblas_device_stream(&ctx->device) : NULL;
}

#endif
