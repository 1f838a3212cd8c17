/* Creating and destroying a context. */
#ifndef TGBLAS_CONTEXT_LIFETIME_H
#define TGBLAS_CONTEXT_LIFETIME_H

#include "../types/inspect.h"
#include "check.h"
#include "graph.h"
#include "pinned.h"

/* Options for blas_create. All zeros gives the defaults. Whatever the context borrows must outlive
 * it. */
typedef struct blas_options {
    /* Borrowed. By default the context makes a blocking stream. */
    cudaStream_t stream TGBLAS_ZERO_BY_DEFAULT;
    /* Borrowed, with whatever stream it has. */
    cublasHandle_t handle TGBLAS_ZERO_BY_DEFAULT;
    /* The most bytes that arrays and workspace may take together; 0 is no limit. */
    size_t memory_limit TGBLAS_ZERO_BY_DEFAULT;
    blas_precision precision TGBLAS_ZERO_BY_DEFAULT;
    /* Borrowed. Each failure is written there when it is found, with its file and line. */
    FILE *log TGBLAS_ZERO_BY_DEFAULT;
    /* Makes every call wait, so that a device fault is reported by the call that caused it. */
    bool debug TGBLAS_ZERO_BY_DEFAULT;
} blas_options;

TGBLAS_API blas_ctx *tgblas_create_on_current(const char *site, const blas_options *options)
    TGBLAS_EXPORT(tgblas_create_on_current);

TGBLAS_API blas_ctx *tgblas_create_on(const char *site, int device, const blas_options *options)
    TGBLAS_EXPORT(tgblas_create_on);

TGBLAS_API cublasStatus_t tgblas_destroy(const char *site, blas_ctx *ctx)
    TGBLAS_EXPORT(tgblas_destroy);

/* Creates a context on the current device. `options` may be NULL. The result is NULL only if the
 * host is out of memory. After any other failure, every call on the context fails with the
 * reason. */
static inline blas_ctx *blas_create(const blas_options *options) {
    return tgblas_create_on_current(NULL, options);
}
#define blas_create(...) tgblas_create_on_current(TGBLAS_SITE, __VA_ARGS__)

/* Like blas_create, on the given device. The calling thread's current device does not change. */
static inline blas_ctx *blas_create_on(int device, const blas_options *options) {
    return tgblas_create_on(NULL, device, options);
}
#define blas_create_on(...) tgblas_create_on(TGBLAS_SITE, __VA_ARGS__)

/* Waits, frees everything that the context owns, including its arrays, graphs and pinned memory,
 * and returns what a last blas_check would. */
static inline cublasStatus_t blas_destroy(blas_ctx *ctx) { return tgblas_destroy(NULL, ctx); }
#define blas_destroy(...) tgblas_destroy(TGBLAS_SITE, __VA_ARGS__)

/* Frees the struct of a destroyed context, once no grid points to it. */
static inline void tgblas_free_context(blas_ctx *ctx) {
    tgblas_destroy_mutex(&ctx->mutex);
    free(ctx);
}

/* Checks the options, and opens device *id, or the current device if `id` is NULL. */
static inline cublasStatus_t tgblas_open(blas_ctx *ctx, const int *id,
                                         const blas_options *options) {
    tgblas_device *device = &ctx->device;
    cublasStatus_t status = tgblas_device_select(device, id);
    if (status) return status;
    if (options->precision != BLAS_PRECISION_DEFAULT && options->precision != BLAS_PRECISION_TF32 &&
        options->precision != BLAS_PRECISION_SPLIT)
        return tgblas_device_error(device, CUBLAS_STATUS_INVALID_VALUE,
                                   ".precision is none of the BLAS_PRECISION values");
    cudaStream_t stream = options->stream;
    if (options->handle && stream) (void)cublasGetStream(options->handle, &stream);
    if (stream != options->stream)
        return tgblas_device_error(device, CUBLAS_STATUS_INVALID_VALUE,
                                   ".stream is not the stream of .handle, which brings its own");
    void *before = tgblas_device_enter(device);
    status = tgblas_device_open(device, stream, options->handle, options->memory_limit);
    tgblas_device_leave(device, before);
    tgblas_device_mark_idle(device); /* or the first wait would look for work on another stream */
    return status;
}

static inline blas_ctx *tgblas_create(const char *site, const int *id, const blas_options *given) {
    blas_ctx *ctx = (blas_ctx *)calloc(1, sizeof *ctx);
    if (!ctx) return NULL;
    tgblas_init_header(&ctx->header);
    tgblas_init_mutex(&ctx->mutex);
    blas_options options = TGBLAS_ZEROED;
    if (given) options = *given;
    ctx->memory_limit = options.memory_limit;
    ctx->precision = options.precision;
    ctx->log = options.log;
    ctx->debug = options.debug;

    /* A new context may get the address of a destroyed one, whose allocation handles must not be
     * valid here. So generations start from a hash of the time. */
    ctx->first_generation =
        (uint32_t)((uint64_t)tgblas_subsecond_nanoseconds() * UINT64_C(2654435761));

    tgblas_failure *creation = &ctx->creation;
    creation->status = tgblas_open(ctx, id, &options);
    if (!creation->status) return ctx;
    (void)snprintf(creation->message, sizeof creation->message, "no context on device %d: %s",
                   id ? *id : ctx->device.id, ctx->device.reason);
    tgblas_record_failure(tgblas_make_caller(ctx, site), creation->status,
                          id ? "blas_create_on" : "blas_create", "%s", creation->message);
    return ctx;
}

static inline void tgblas_release_everything(blas_ctx *ctx) {
    for (uint32_t slot = 0; slot < ctx->slot_count; slot++)
        if (ctx->allocations[slot].purpose == TGBLAS_FOR_GRAPH)
            tgblas_release_graph(ctx, &ctx->allocations[slot]);
    while (ctx->formulas) tgblas_drop_formula(ctx, &ctx->formulas);
    for (uint32_t slot = 0; slot < ctx->slot_count; slot++)
        if (ctx->allocations[slot].purpose != TGBLAS_UNUSED)
            (void)tgblas_free_allocation(ctx, slot);
    tgblas_device_close(&ctx->device);
    tgblas_free_call_lists(ctx);
    tgblas_free_list(&ctx->capture_workspace);
    tgblas_free_list(&ctx->device_messages);
    free(ctx->allocations);
    ctx->allocations = NULL;
    ctx->slot_count = 0;
}

#if TGBLAS_DEFINES_API
TGBLAS_API blas_ctx *tgblas_create_on_current(const char *site, const blas_options *options) {
    return tgblas_create(site, NULL, options);
}

TGBLAS_API blas_ctx *tgblas_create_on(const char *site, int device, const blas_options *options) {
    return tgblas_create(site, &device, options);
}

TGBLAS_API cublasStatus_t tgblas_destroy(const char *site, blas_ctx *ctx) {
    tgblas_call call;
    tgblas_start(&call, tgblas_make_caller(ctx, site), "blas_destroy", 0);
    if (!call.ctx) return call.status;
    if (tgblas_is_recording(ctx))
        TGBLAS_REFUSE(&call, "it cannot be called inside blas_record, or during a capture");
    if (tgblas_is_recording(ctx) || ctx->is_destroyed) return tgblas_end(&call);

    call.status = tgblas_take_first_failure(&call);
    tgblas_release_everything(ctx);
    ctx->is_destroyed = true;
    ctx->debug = false;
    ctx->log = NULL;
    ctx->creation.status = CUBLAS_STATUS_NOT_INITIALIZED;
    (void)snprintf(ctx->creation.message, sizeof ctx->creation.message,
                   "the context has been destroyed; destroy it after its last use");
    const bool has_grids = ctx->grid_count > 0;
    const cublasStatus_t status = tgblas_end(&call);
    if (!has_grids) tgblas_free_context(ctx);
    return status;
}
#endif

#endif
