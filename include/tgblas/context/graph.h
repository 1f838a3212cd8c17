/* Graphs: record a sequence of calls once, then run all of it with one launch.
 *
 *     blas_graph *graph;
 *     blas_record(ctx, &graph, steps, user);
 *     blas_replay(ctx, graph);
 *
 * Scalars passed by value, shapes and addresses are fixed at recording. CUDA captures the stream.
 * The host back end replays by running the callback `steps` again, so `user` must outlive the
 * graph; recording.h rejects a replay whose calls differ. */
#ifndef TGBLAS_CONTEXT_GRAPH_H
#define TGBLAS_CONTEXT_GRAPH_H

#include "formulas.h"
#include "workspace.h"

/* A blas_graph * is an encoded allocation handle, not an address: the slot plus 1 in its lower
 * half, and the generation in its upper half. So a freed graph is never mistaken for a later
 * one. */
typedef struct blas_graph blas_graph;

static cublasStatus_t tgblas_record(const char *site, blas_ctx *ctx, blas_graph **graph,
                                    cublasStatus_t (*steps)(blas_ctx *, void *), void *user);
static cublasStatus_t tgblas_replay(const char *site, blas_ctx *ctx, const blas_graph *graph);
TGBLAS_API cublasStatus_t tgblas_graph_free(const char *site, blas_ctx *ctx, blas_graph *graph)
    TGBLAS_EXPORT(tgblas_graph_free);

/* Calls steps(ctx, user), and captures the calls that it makes in *graph without running them.
 * Inside the callback, a call fails if it would wait, resize an array or free memory. On failure
 * *graph is NULL. */
static inline cublasStatus_t blas_record(blas_ctx *ctx, blas_graph **graph,
                                         cublasStatus_t (*steps)(blas_ctx *, void *), void *user) {
    return tgblas_record(NULL, ctx, graph, steps, user);
}
#define blas_record(...) tgblas_record(TGBLAS_SITE, __VA_ARGS__)

/* Queues the recorded calls on the context's stream, and does not wait. It fails if one of their
 * arrays has been resized or freed. */
static inline cublasStatus_t blas_replay(blas_ctx *ctx, const blas_graph *graph) {
    return tgblas_replay(NULL, ctx, graph);
}
#define blas_replay(...) tgblas_replay(TGBLAS_SITE, __VA_ARGS__)

/* Frees a graph, and waits if the graph has workspace. NULL is ignored. blas_destroy frees any
 * graphs that are left. */
static inline cublasStatus_t blas_graph_free(blas_ctx *ctx, blas_graph *graph) {
    return tgblas_graph_free(NULL, ctx, graph);
}
#define blas_graph_free(...) tgblas_graph_free(TGBLAS_SITE, __VA_ARGS__)

enum { TGBLAS_HALF_POINTER_BITS = 4 * sizeof(uintptr_t) };

static inline blas_graph *tgblas_graph_from_handle(tgblas_allocation_handle handle) {
    return (blas_graph *)((uintptr_t)handle.generation << TGBLAS_HALF_POINTER_BITS |
                          ((uintptr_t)handle.slot + 1));
}

/* The graph's allocation. Fails the call and returns NULL if the graph is not live. */
static inline const tgblas_allocation *tgblas_find_graph(tgblas_call *call,
                                                         const blas_graph *graph) {
    if (call->status) return NULL;
    const blas_ctx *ctx = call->ctx;
    const uintptr_t slot = ((uintptr_t)graph & UINTPTR_MAX >> TGBLAS_HALF_POINTER_BITS) - 1;
    const tgblas_allocation *allocation = slot < ctx->slot_count ? &ctx->allocations[slot] : NULL;
    if (allocation && allocation->purpose == TGBLAS_FOR_GRAPH &&
        tgblas_graph_from_handle(tgblas_handle_of(ctx, allocation)) == graph)
        return allocation;
    TGBLAS_REFUSE(call, "the graph %s",
                  graph ? "belongs to another context, or was freed; record it again" : "is NULL");
    return NULL;
}

static inline void tgblas_release_all(blas_ctx *ctx, tgblas_list *handles) {
    for (size_t i = 0; i < handles->count; i++)
        (void)tgblas_release(ctx, &tgblas_handles_in(handles)[i]);
    tgblas_free_list(handles);
}

TGBLAS_NOINLINE void tgblas_destroy_graph(blas_ctx *ctx, tgblas_graph *graph) {
    tgblas_device_destroy_recording(&ctx->device, graph->recording);
    tgblas_release_all(ctx, &graph->workspace.handles);
    tgblas_release_all(ctx, &graph->retired_workspace);
    for (size_t i = 0; i < graph->formula_references.count; i++)
        --*((int64_t **)graph->formula_references.items)[i];
    if (graph->formula_references.count) tgblas_drop_oldest_formulas(ctx);
    tgblas_free_list(&graph->formula_references);
    tgblas_free_list(&graph->operands);
    tgblas_free_list(&graph->hashes);
    free(graph);
}

static inline void tgblas_release_graph(blas_ctx *ctx, const tgblas_allocation *allocation) {
    tgblas_allocation_handle handle = tgblas_handle_of(ctx, allocation);
    tgblas_destroy_graph(ctx, (tgblas_graph *)allocation->data);
    (void)tgblas_release(ctx, &handle);
}

/* A call that runs a graph's callback, and the context's state that is saved meanwhile. */
typedef struct {
    tgblas_call call;
    tgblas_graph *graph;
    tgblas_failure saved_first_failure;
    tgblas_workspace_set workspace;
} tgblas_graph_run;

/* Restores the context after the callback, and ends the capture if this was the recording. */
static inline void tgblas_leave_graph_callback(tgblas_graph_run *run) {
    blas_ctx *ctx = run->call.ctx;
    ctx->recording = NULL;
    run->graph->workspace = ctx->workspace;
    ctx->workspace = run->workspace;
    ctx->first = run->saved_first_failure;
    if (!run->graph->is_recorded)
        tgblas_propagate(&run->call,
                         tgblas_device_end_recording(&ctx->device, &run->graph->recording));
}

#ifdef __cplusplus
/* Ends the call if the callback throws. So that an exception can pass through them, blas_record and
 * blas_replay are compiled with their caller, even under TGBLAS_EXTERN. The anonymous namespace
 * keeps the linker from merging the destructors of the two back ends. */
namespace {
struct tgblas_unwinding {
    tgblas_graph_run *run;
    ~tgblas_unwinding() {
        if (!run->call.ctx->recording) return;
        tgblas_leave_graph_callback(run);
        if (!run->graph->is_recorded) tgblas_destroy_graph(run->call.ctx, run->graph);
        (void)tgblas_end(&run->call);
    }
};
} // namespace
#endif

/* Runs the callback; `argument` is a tgblas_graph_run. If any call inside it fails, so does this
 * one, even if the callback ignores the status. The graph has its own workspace, because the
 * context's may be freed while the graph lives. */
static inline void tgblas_run_graph_callback(void *argument) {
    tgblas_graph_run *run = (tgblas_graph_run *)argument;
    blas_ctx *ctx = run->call.ctx;
    run->saved_first_failure = ctx->first;
    run->workspace = ctx->workspace;
    ctx->first.status = CUBLAS_STATUS_SUCCESS;
    ctx->workspace = run->graph->workspace;
    ctx->recording = run->graph;
    run->graph->compared = 0;
    run->graph->has_diverged = false;
#ifdef __cplusplus
    const tgblas_unwinding unwinding = {run};
#endif
    /* The callback is the user's code, so it runs in the user's floating-point environment. */
    if (TGBLAS_COMPUTES_ON_HOST) tgblas_restore_fp_environment(&run->call.fp_before);
    const cublasStatus_t returned = run->graph->steps(ctx, run->graph->user);
    const tgblas_failure first_failure = ctx->first;
    ctx->first = run->saved_first_failure;
    if (first_failure.status)
        TGBLAS_FAIL(&run->call, first_failure.status, "%s", first_failure.message);
    if (returned)
        TGBLAS_FAIL(&run->call, returned, "steps returned %s", cublasGetStatusName(returned));
    if (run->graph->is_recorded && run->graph->compared < run->graph->hashes.count)
        TGBLAS_REFUSE(&run->call,
                      "steps made fewer calls than in the recording" TGBLAS_REPLAY_ADVICE);
    run->saved_first_failure = ctx->first;
    tgblas_leave_graph_callback(run);
}

TGBLAS_NOINLINE cublasStatus_t tgblas_record(const char *site, blas_ctx *ctx, blas_graph **graph,
                                             cublasStatus_t (*steps)(blas_ctx *, void *),
                                             void *user) {
    tgblas_graph_run run;
    tgblas_call *call = &run.call;
    tgblas_start(call, tgblas_make_caller(ctx, site), "blas_record", 0);
    if (graph) *graph = NULL;
    if (!graph || !steps) TGBLAS_REFUSE(call, "%s is NULL", graph ? "steps" : "graph");
    tgblas_refuse_if_recording(call, "starts a recording");
    tgblas_graph *created = (tgblas_graph *)tgblas_host_buffer(call, sizeof *created);
    if (!created) return tgblas_end(call);
    memset(created, 0, sizeof *created);
    created->steps = steps;
    created->user = user;
    run.graph = created;
    created->arrays_sized = ctx->arrays_sized;
    ctx->recording_count++;
    if (ctx->memory_limit) (void)tgblas_free_idle_memory(ctx);
    tgblas_propagate(call, tgblas_device_begin_recording(&ctx->device));
    if (!call->status) tgblas_run_graph_callback(&run);
    created->is_recorded = true;
    const tgblas_allocation_handle handle =
        tgblas_register_allocation(call, TGBLAS_FOR_GRAPH, created, 0, 0);
    if (call->status)
        tgblas_destroy_graph(ctx, created);
    else
        *graph = tgblas_graph_from_handle(handle);
    return tgblas_end(call);
}

/* Fails the call if an array of the graph has been freed or reshaped since the recording. */
static inline void tgblas_check_graph_operands(tgblas_call *call, const tgblas_graph *graph) {
    if (graph->has_unsized_operand && graph->arrays_sized != call->ctx->arrays_sized)
        TGBLAS_REFUSE(call, "an operand had no size in the recording, and may have one now; size "
                            "it before blas_record, with a size of 0 if it is meant to be empty");
    const tgblas_graph_operand *operands = (const tgblas_graph_operand *)graph->operands.items;
    for (size_t i = 0; i < graph->operands.count && tgblas_ok(call); i++) {
        if (!tgblas_is_live(call->ctx, operands[i].handle))
            TGBLAS_REFUSE(call, "an operand of the graph is stale: its memory has since been "
                                "resized or freed; record the graph again");
        const tgblas_allocation *now = &call->ctx->allocations[operands[i].handle.slot];
        if (now->rows != operands[i].rows || now->cols != operands[i].cols)
            TGBLAS_REFUSE(call,
                          "an operand was %" PRId64 "x%" PRId64
                          " in the recording, but is now %" PRId64 "x%" PRId64
                          "; give it that shape back, or record the graph again",
                          operands[i].rows, operands[i].cols, now->rows, now->cols);
    }
}

TGBLAS_NOINLINE cublasStatus_t tgblas_replay(const char *site, blas_ctx *ctx,
                                             const blas_graph *graph) {
    tgblas_graph_run run;
    tgblas_call *call = &run.call;
    tgblas_start(call, tgblas_make_caller(ctx, site), "blas_replay", 0);
    tgblas_refuse_if_recording(call, "runs a graph");
    const tgblas_allocation *allocation = tgblas_find_graph(call, graph);
    if (!allocation) return tgblas_end(call);
    run.graph = (tgblas_graph *)allocation->data;
    tgblas_check_graph_operands(call, run.graph);
    if (!call->status)
        tgblas_propagate(call, tgblas_device_replay(&ctx->device, run.graph->recording,
                                                    tgblas_run_graph_callback, &run));
    return tgblas_end(call);
}

#if TGBLAS_DEFINES_API
TGBLAS_API cublasStatus_t tgblas_graph_free(const char *site, blas_ctx *ctx, blas_graph *graph) {
    tgblas_call call;
    tgblas_start(&call, tgblas_make_caller(ctx, site), "blas_graph_free", 0);
    tgblas_refuse_if_recording(&call, "frees memory");
    const tgblas_allocation *allocation = graph ? tgblas_find_graph(&call, graph) : NULL;
    if (allocation) tgblas_release_graph(ctx, allocation);
    return tgblas_end(&call);
}
#endif

#endif
