/* The context's data: its device, the memory that it has allocated, and its failures.
 *
 * Each call returns its own status, and later calls still run. The context keeps the first failure,
 * so one blas_check at the end is enough. Each call takes the context's lock, so threads may share
 * a context. */
#ifndef TGBLAS_CONTEXT_CONTEXT_H
#define TGBLAS_CONTEXT_CONTEXT_H

#include <stdio.h>

#include "../backend/device.h"
#include "lock.h"

typedef struct {
    cublasStatus_t status;
    char message[320];
} tgblas_failure;

/* What an allocation is used for. Pinned memory and graphs are on the host, the rest on the
 * device. */
typedef enum {
    TGBLAS_UNUSED,
    TGBLAS_FOR_ARRAY,
    TGBLAS_FOR_WORKSPACE,
    TGBLAS_FOR_GRAPH_WORKSPACE,
    TGBLAS_FOR_PINNED,
    TGBLAS_FOR_GRAPH, /* its data is a tgblas_graph */
    TGBLAS_FOR_REUSE  /* freed, and kept in the allocation cache */
} tgblas_purpose;

/* An allocation's entry in the address index; see addresses.h. */
typedef struct {
    uintptr_t begin, end;
    uint32_t slot;
} tgblas_address_range;

/* A cached lookup in the address index: the range that was asked for, and the slot that was
 * found. */
typedef struct {
    tgblas_address_range range;
    uint64_t index_version;
} tgblas_cached_lookup;

/* A slot in the context's allocation table. Free slots are linked through next_free. */
typedef struct {
    void *data;
    size_t bytes;
    uint32_t generation; /* incremented on resize and release, which makes old handles stale */
    uint32_t next_free;
    size_t capacity;    /* bytes allocated; more than .bytes in an array that has grown */
    int64_t rows, cols; /* of an array */
    /* If the array was last written by a Cholesky factorisation: the address of L, and its row
     * stride. */
    const void *factor;
    int64_t factor_row_stride;
    tgblas_address_range *range;
    uint32_t last_recording; /* the last recording that listed it as an operand */
    tgblas_purpose purpose;
} tgblas_allocation;

/* A reference to an allocation that can be checked for staleness. A null handle has no owner; a
 * view of a plain pointer reuses its other two fields (see tgblas_handle_from_end). */
typedef struct {
    const struct blas_ctx *owner;
    uint32_t slot, generation;
} tgblas_allocation_handle;

/* The most recently freed arrays and workspace. A new allocation of the same size reuses one
 * without calling the driver. Until then, a pointer into one is known to be dangling. */
enum { TGBLAS_CACHED_ALLOCATIONS = 32, TGBLAS_CACHED_BYTES = 64 << 20 };
typedef struct {
    uint32_t slots[TGBLAS_CACHED_ALLOCATIONS]; /* the oldest first */
    int32_t count;
    size_t bytes;
} tgblas_allocation_cache;

/* A growable array on the host; see list.h. */
typedef struct {
    void *items;
    size_t count, capacity;
} tgblas_list;

/* Workspace buffers, kept from call to call. A call's nth request is served by the nth buffer. */
typedef struct {
    tgblas_list handles;
    size_t in_use;
} tgblas_workspace_set;

/* The text of an error that a kernel may report; see error_flag.h. */
typedef struct {
    char site[256], name[32], text[256];
} tgblas_device_message;

/* An allocation of the user's that a graph works on, with the shape that it had when recorded. */
typedef struct {
    tgblas_allocation_handle handle;
    int64_t rows, cols;
} tgblas_graph_operand;

/* What a blas_graph refers to; see graph.h. */
typedef struct {
    tgblas_recording recording;
    cublasStatus_t (*steps)(struct blas_ctx *, void *); /* the user's callback */
    void *user;
    tgblas_list operands; /* of tgblas_graph_operand */
    tgblas_list
        retired_workspace; /* handles of replaced workspace, still used by recorded launches */
    tgblas_list
        formula_references; /* of int64_t *: reference counts of the formulas that it uses */
    tgblas_workspace_set workspace;

    /* An array with no size has no allocation handle. Only a change in the context's arrays_sized
     * shows that such an operand may have been given a size since the recording. */
    bool has_unsized_operand;
    uint64_t arrays_sized;

    /* For comparing a replay's arguments with the recording's; see recording.h. */
    tgblas_list hashes;
    size_t compared;
    bool is_recorded, has_diverged;
} tgblas_graph;

/* How checked calls multiply floats. */
typedef enum {
    BLAS_PRECISION_DEFAULT, /* in float */
    BLAS_PRECISION_TF32,    /* on tensor cores, with inputs rounded to 11 bits */
    BLAS_PRECISION_SPLIT /* large gemms as several tensor-core products, with errors like float's */
} blas_precision;

/* The first bytes of a context, whose layout is the same in every version and on both back ends. */
typedef struct {
    uint64_t build;              /* tgblas_this_build() of the file that made the context */
    char guard[1600];            /* see version_check.h */
    int32_t refused_other_build; /* set atomically by a file that cannot use the context */
} tgblas_context_header;

/* A context stores no pointer to tgblas's code, which may be in a library that is later
 * unloaded. */
typedef struct blas_ctx {
    tgblas_context_header header;
    tgblas_mutex mutex;
    bool debug;
    blas_precision precision;
    tgblas_graph *recording; /* the graph whose callback is running, or NULL */
    tgblas_workspace_set workspace;
    tgblas_list outputs, staged_outputs; /* of the checked call in progress */

    tgblas_allocation *allocations;
    uint32_t slot_count, first_free_slot; /* equal when the table is full */
    uint32_t first_generation, recording_count;
    void *address_index;
    uint64_t index_version; /* incremented on every change of address_index */
    tgblas_cached_lookup lookup_cache[16];
    size_t bytes_in_use, memory_limit; /* the cache is not counted */
    tgblas_allocation_cache cache;
    uint64_t arrays_sized;         /* how many times an array has been given its first size */
    tgblas_list capture_workspace; /* handles of the workspace for the user's own captures */

    tgblas_device device;
    tgblas_failure creation;  /* why blas_create failed; every call then fails with it */
    tgblas_failure last;      /* what blas_message gives */
    tgblas_failure first;     /* the first since the last blas_check */
    tgblas_failure on_device; /* the first since then that a kernel reported */
    FILE *log;
    tgblas_list device_messages; /* of tgblas_device_message */
    uint32_t error_flag_count;   /* how many calls have used the device error flag */

    struct tgblas_formula_entry *formulas; /* the cache of compiled formulas; see formulas.h */
    int64_t most_formulas;

    int64_t grid_count;    /* live grids of <tgblas/mp.h>, which keep this struct allocated */
    void *shared_by_grids; /* see mp/cublasmp.h */
    bool is_destroyed;
} blas_ctx;

#endif
