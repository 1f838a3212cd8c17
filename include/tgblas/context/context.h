/* The context: a device, the memory handed out on it, and what has failed.
 *
 * Each call returns its own status and later calls still run, so one blas_check at the end is
 * enough. A context serves one thread at a time. */
#ifndef TGBLAS_CONTEXT_CONTEXT_H
#define TGBLAS_CONTEXT_CONTEXT_H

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
    bool lasting; /* scratch that a graph works on */
} tgblas_block;

/* Names a block. All zeros: no memory. */
typedef struct {
    const struct blas_ctx *owner;
    uint32_t slot, generation;
} tgblas_ticket;

/* An array on the host that grows; see tgblas_push. */
typedef struct {
    void *items;
    size_t count, room;
} tgblas_list;

/* Temporary memory, kept from call to call: a call's nth request is served by block n. */
typedef struct {
    tgblas_list tickets;
    size_t in_use;
} tgblas_scratch_set;

typedef struct tgblas_pinned {
    struct tgblas_pinned *next;
    void *data;
    size_t bytes;
    tgblas_ticket ticket; /* holds no device memory; it lets a graph see that this was freed */
} tgblas_pinned;

/* A failure that a kernel may report; see alarm.h. */
typedef struct {
    char site[256], name[32], sentence[256];
} tgblas_warning;

typedef struct blas_graph {
    struct blas_graph *next;
    tgblas_recording recording;
    cublasStatus_t (*steps)(struct blas_ctx *, void *);
    void *user;
    tgblas_list addresses; /* that its calls were given, while it is recorded */
    tgblas_list uses;      /* tickets of the user's memory at those, which must stay in place */
    tgblas_list owned;     /* tickets of all its scratch */
    tgblas_list holds;     /* addresses of counters that it has raised, to keep its formulas */
    tgblas_scratch_set scratch;
} blas_graph;

/* How checked calls multiply floats. */
typedef enum {
    BLAS_PRECISION_DEFAULT, /* in float */
    BLAS_PRECISION_TF32,    /* on tensor cores, with inputs rounded to 11 bits */
    BLAS_PRECISION_SPLIT /* large gemms as several tensor-core products, with errors like float's */
} blas_precision;

struct tgblas_call;

typedef struct blas_ctx {
    tgblas_device device;
    tgblas_failure creation, last;
    tgblas_failure first, on_device; /* since the last check: of any kind, and from a kernel */
    blas_precision precision;
    FILE *log;
    bool debug;
    void (*settle)(struct tgblas_call *); /* a pointer, so that cuBLAS alone links a call */
    tgblas_list warnings;
    uint32_t alarm_count;

    tgblas_block *blocks;
    uint32_t block_count, free_block; /* free_block == block_count: the table is full */
    uint32_t first_generation;
    size_t bytes_held, memory_limit;
    tgblas_scratch_set scratch;
    tgblas_list lent;               /* the tickets of scratch for the user's own graphs */
    tgblas_list outputs, stand_ins; /* of the checked call that is under way */

    tgblas_pinned *pinned;
    blas_graph *graphs, *recording;

    struct tgblas_formula *formulas; /* in order of last use */
    void (*drop_formulas)(
        struct blas_ctx *); /* a pointer, so that the core has none of their code */
} blas_ctx;

/* The failure last returned, by a call or by a check; "" until there is one. */
static inline const char *blas_message(const blas_ctx *ctx) {
    return ctx ? ctx->last.message : "the context is NULL";
}

static inline cublasHandle_t blas_cublas(const blas_ctx *ctx) {
    return ctx ? ctx->device.handle : NULL;
}

static inline cudaStream_t blas_stream(const blas_ctx *ctx) {
    return ctx ? tgblas_device_users_stream(&ctx->device) : NULL;
}

#endif
