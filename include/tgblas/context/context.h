/* The context: a device, the memory handed out on it, and what has failed.
 *
 * Each call returns its own status and later calls still run, so one blas_check at the end is
 * enough. Each call holds the context's lock, so threads that share a context take turns. */
#ifndef TGBLAS_CONTEXT_CONTEXT_H
#define TGBLAS_CONTEXT_CONTEXT_H

#include <stdio.h>

#include "../backend/device.h"
#include "lock.h"

typedef struct {
    cublasStatus_t status;
    char message[320];
} tgblas_failure;

/* What a block is for. Only pinned memory and graphs are on the host. */
typedef enum {
    TGBLAS_UNUSED,
    TGBLAS_FOR_ARRAY,
    TGBLAS_FOR_WORKSPACE,
    TGBLAS_FOR_GRAPH_WORKSPACE,
    TGBLAS_FOR_PINNED,
    TGBLAS_FOR_GRAPH, /* its data is a tgblas_graph */
    TGBLAS_FOR_REUSE  /* it has been freed, and is in the cache */
} tgblas_purpose;

/* A block's entry in the context's index of addresses; see addresses.h. */
typedef struct {
    uintptr_t begin, end;
    uint32_t slot;
} tgblas_address_range;

/* A cached lookup in that index: the range, and the slot that it found. */
typedef struct {
    tgblas_address_range range;
    uint64_t index_version;
} tgblas_cached_lookup;

/* A slot in the context's table of memory. Free slots form a list. */
typedef struct {
    void *data;
    size_t bytes;
    uint32_t generation; /* changes with the block's size and on release, which voids its tickets */
    uint32_t next_free;
    size_t capacity;    /* the bytes that are allocated; an array that has grown has some spare */
    int64_t rows, cols; /* of an array */
    /* If the last call to write the array was a Cholesky: where L starts, and its row stride. */
    const void *factor;
    int64_t factor_row_step;
    tgblas_address_range *range;
    uint32_t last_recording; /* the number of the last recording that used the block */
    tgblas_purpose purpose;
} tgblas_allocation;

/* Names a block. Without an owner it names none, and a view may keep in the two numbers the end
 * address of a plain pointer's buffer. */
typedef struct {
    const struct blas_ctx *owner;
    uint32_t slot, generation;
} tgblas_allocation_handle;

/* The arrays and scratch that were freed last. An allocation of the same size reuses one without
 * calling the driver, and until then a pointer into one is known to be stale. */
enum { TGBLAS_CACHED_BLOCKS = 32, TGBLAS_CACHED_BYTES = 64 << 20 };
typedef struct {
    uint32_t slots[TGBLAS_CACHED_BLOCKS]; /* the oldest first */
    int32_t count;
    size_t bytes;
} tgblas_block_cache;

/* An array on the host that grows; see tgblas_push. */
typedef struct {
    void *items;
    size_t count, room;
} tgblas_list;

/* Temporary memory, kept from call to call: a call's nth request is served by block n. */
typedef struct {
    tgblas_list tickets;
    size_t in_use;
} tgblas_workspace_set;

/* A failure that a kernel may report; see alarm.h. */
typedef struct {
    char site[256], name[32], sentence[256];
} tgblas_warning;

/* The user's memory that a graph works on, with the shape that it had in the recording. */
typedef struct {
    tgblas_allocation_handle ticket;
    int64_t rows, cols;
} tgblas_graph_operand;

typedef struct {
    tgblas_recording recording;
    cublasStatus_t (*steps)(struct blas_ctx *, void *);
    void *user;
    tgblas_list operands; /* of tgblas_graph_operand */
    tgblas_list outgrown; /* tickets of scratch that only its earlier calls use */
    tgblas_list holds;    /* addresses of counters that it has raised, to keep its formulas */
    tgblas_workspace_set workspace;

    /* An array with no size has no ticket, so only the context's count can show that it got one. */
    bool has_unsized_operand;
    uint64_t arrays_sized;

    /* See recording.h. */
    tgblas_list digests;
    size_t compared;
    bool is_recorded, has_diverged;
} tgblas_graph;

/* How checked calls multiply floats. */
typedef enum {
    BLAS_PRECISION_DEFAULT, /* in float */
    BLAS_PRECISION_TF32,    /* on tensor cores, with inputs rounded to 11 bits */
    BLAS_PRECISION_SPLIT /* large gemms as several tensor-core products, with errors like float's */
} blas_precision;

/* The start of a context, which has this layout in every version and on both back ends. */
typedef struct {
    uint64_t build;              /* tgblas_this_build() of the file that made the context */
    char guard[1600];            /* see tgblas_stamp */
    int32_t refused_other_build; /* set atomically by a file that cannot use the context */
} tgblas_context_header;

/* A context holds no pointer to tgblas's code, as that may be in a library that is unloaded. */
typedef struct blas_ctx {
    tgblas_context_header header;
    tgblas_mutex mutex;
    bool debug;
    blas_precision precision;
    tgblas_graph *recording; /* the graph whose steps are running, or NULL */
    tgblas_workspace_set workspace;
    tgblas_list outputs, staged_outputs; /* of the checked call that is under way */

    tgblas_allocation *allocations;
    uint32_t block_count, free_block; /* free_block == block_count: the table is full */
    uint32_t first_generation, recording_count;
    void *address_index;
    uint64_t index_version; /* counts its changes */
    tgblas_cached_lookup searches[16];
    size_t bytes_held, memory_limit; /* the cache is not counted */
    tgblas_block_cache cache;
    uint64_t arrays_sized; /* how often an array with no size has been given one */
    tgblas_list lent;      /* the tickets of scratch for the user's own graphs */

    tgblas_device device;
    tgblas_failure creation, last;
    tgblas_failure first, on_device; /* since the last check: of any kind, and from a kernel */
    FILE *log;
    tgblas_list warnings;
    uint32_t error_flag_count;

    struct tgblas_formula_entry *formulas;
    int64_t most_formulas;

    int64_t grid_count; /* grids of <tgblas/mp.h>, which keep this struct after blas_destroy */
    void *shared_by_grids;
    bool is_destroyed;
} blas_ctx;

enum { TGBLAS_SIGNATURE = 0x7467 }; /* "tg", in the top 16 bits of every build's number */

/* What two source files must share to work on one context: version, back end and layout. */
static inline uint64_t tgblas_this_build(void) {
    return (uint64_t)TGBLAS_SIGNATURE << 48 | (uint64_t)TGBLAS_VERSION_MAJOR << 40 |
           (uint64_t)TGBLAS_VERSION_MINOR << 32 | (uint64_t)TGBLAS_BACKEND[0] << 24 |
           sizeof(blas_ctx);
}

/* Versions 0.1 and 0.2 do not look at `build`, but each call reads creation.status first. The guard
 * is as long as their context, and holds a failure at that field's offsets, so their calls fail. */
static inline void tgblas_stamp(tgblas_context_header *header) {
    const bool on_host = TGBLAS_BACKEND[0] == 'h';
    const size_t offset_in_0_1 = on_host ? 32 : 168, offset_in_0_2 = on_host ? 56 : 320;
    const cublasStatus_t refused = CUBLAS_STATUS_INVALID_VALUE;
    header->build = tgblas_this_build();
    memcpy((char *)header + offset_in_0_1, &refused, sizeof refused);
    memcpy((char *)header + offset_in_0_2, &refused, sizeof refused);
}

static inline bool tgblas_is_usable(const blas_ctx *ctx) {
    return ctx && ctx->header.build == tgblas_this_build();
}

#define TGBLAS_OTHER_BUILD                                                                         \
    "the context and the call come from source files with different back ends or versions of "     \
    "tgblas; compile all with the same headers, and with TGBLAS_HOST in all or none"

/* The failure last returned, by a call or by a check; "" until there is one. */
static inline const char *blas_message(const blas_ctx *ctx) {
    if (tgblas_is_usable(ctx)) return ctx->last.message;
    return ctx ? TGBLAS_OTHER_BUILD : "the context is NULL";
}

/* A recording swaps the handle, so this waits for another thread's to end. */
static inline cublasHandle_t blas_cublas(const blas_ctx *ctx) {
    if (!tgblas_is_usable(ctx)) return NULL;
    tgblas_mutex *mutex = (tgblas_mutex *)(uintptr_t)&ctx->mutex;
    tgblas_lock(mutex);
    cublasHandle_t handle = ctx->device.handle;
    tgblas_unlock(mutex);
    return handle;
}

static inline cudaStream_t blas_stream(const blas_ctx *ctx) {
    return tgblas_users_stream(blas_cublas(ctx));
}

#endif
