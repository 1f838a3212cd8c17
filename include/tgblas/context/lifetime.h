/* Creating and destroying a context. */
#ifndef TGBLAS_CONTEXT_LIFETIME_H
#define TGBLAS_CONTEXT_LIFETIME_H

#include <time.h>

#include "../inspect.h"
#include "graph.h"
#include "pinned.h"

/* All zeros gives the defaults. What is borrowed must outlive the context. */
typedef struct blas_options {
    /* Borrowed. By default the context makes a blocking stream. */
    cudaStream_t stream TGBLAS_ZERO_BY_DEFAULT;
    /* Borrowed, with whatever stream it has. */
    cublasHandle_t handle TGBLAS_ZERO_BY_DEFAULT;
    /* Bytes for arrays and scratch; 0 is no limit. */
    size_t memory_limit TGBLAS_ZERO_BY_DEFAULT;
    blas_precision precision TGBLAS_ZERO_BY_DEFAULT;
} blas_options;

static inline cublasStatus_t tgblas_open(blas_ctx *ctx, const int *id,
                                         const blas_options *options) {
    tgblas_device *device = &ctx->device;
    cublasStatus_t status = tgblas_device_choose(device, id);
    if (status) return status;
    if (options->precision != BLAS_PRECISION_DEFAULT && options->precision != BLAS_PRECISION_TF32 &&
        options->precision != BLAS_PRECISION_SPLIT)
        return tgblas_device_refuse(device, CUBLAS_STATUS_INVALID_VALUE,
                                    ".precision is none of the BLAS_PRECISION values");
    cudaStream_t stream = options->stream;
    if (options->handle && stream) (void)cublasGetStream(options->handle, &stream);
    if (stream != options->stream)
        return tgblas_device_refuse(device, CUBLAS_STATUS_INVALID_VALUE,
                                    ".stream is not the stream of .handle, which brings its own");
    const int before = tgblas_device_enter(device);
    status = tgblas_device_open(device, stream, options->handle);
    tgblas_device_leave(device, before);
    return status;
}

static inline blas_ctx *tgblas_create(const int *id, const blas_options *given) {
    blas_ctx *ctx = (blas_ctx *)calloc(1, sizeof *ctx);
    if (!ctx) return NULL;
    blas_options options = {NULL, NULL, 0, BLAS_PRECISION_DEFAULT};
    if (given) options = *given;
    ctx->memory_limit = options.memory_limit;
    ctx->precision = options.precision;

    /* A context may get the address of a destroyed one; that one's tickets must not fit it. */
    struct timespec now = {0, 0};
    (void)timespec_get(&now, TIME_UTC);
    ctx->first_generation = (uint32_t)now.tv_nsec;

    tgblas_failure *creation = &ctx->creation;
    creation->status = tgblas_open(ctx, id, &options);
    if (!creation->status) return ctx;
    (void)snprintf(creation->message, sizeof creation->message, "no context on device %d: %s",
                   id ? *id : ctx->device.id, ctx->device.reason);
    tgblas_record_failure(ctx, creation->status, id ? "blas_create_on" : "blas_create", "%s",
                          creation->message);
    return ctx;
}

/* A context on the current device. If that fails, every call on it fails with the reason. */
TGBLAS_API(blas_ctx *, blas_create, const blas_options *options) {
    return tgblas_create(NULL, options);
}

/* The same on the given device. The current device stays as it is. */
TGBLAS_API(blas_ctx *, blas_create_on, int device, const blas_options *options) {
    return tgblas_create(&device, options);
}

/* Waits, then frees all that the context owns, its arrays too. */
TGBLAS_API(void, blas_destroy, blas_ctx *ctx) {
    if (!ctx) return;
    if (ctx->recording) {
        tgblas_record_failure(ctx, CUBLAS_STATUS_INVALID_VALUE, "blas_destroy",
                              "it cannot be called inside blas_record");
        return;
    }
    const int before = tgblas_device_enter(&ctx->device);
    if (ctx->pinned) (void)tgblas_device_wait(&ctx->device);
    while (ctx->pinned) (void)tgblas_unpin(ctx, &ctx->pinned);
    while (ctx->graphs) {
        blas_graph *graph = ctx->graphs;
        ctx->graphs = graph->next;
        tgblas_drop_graph(ctx, graph);
    }
    for (uint32_t slot = 0; slot < ctx->block_count; slot++)
        if (ctx->blocks[slot].data) (void)tgblas_device_free(&ctx->device, ctx->blocks[slot].data);
    tgblas_device_close(&ctx->device);
    tgblas_device_leave(&ctx->device, before);
    tgblas_drop_lists(ctx);
    free(ctx->blocks);
    free(ctx);
}

#endif
