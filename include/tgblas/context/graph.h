/* Graphs: record a sequence of calls once, then run all of it with one launch.
 *
 *     blas_graph *graph;
 *     blas_record(ctx, &graph, steps, user);
 *     blas_replay(ctx, graph);
 *
 * Values, shapes and addresses are fixed at recording. The host back end replays by calling `steps`
 * again, so `user` must outlive the graph; recording.h refuses a replay whose calls differ. */
#ifndef TGBLAS_CONTEXT_GRAPH_H
#define TGBLAS_CONTEXT_GRAPH_H

#include "formulas.h"
#include "workspace.h"

/* A blas_graph * is a number and no address: the slot of the graph's block in its lower half, and
 * the block's generation in its upper half. So a freed graph is never taken for a later one. */
typedef struct blas_graph blas_graph;
enum { TGBLAS_HALF_POINTER_BITS = 4 * sizeof(uintptr_t) };

static inline blas_graph *tgblas_graph_handle(tgblas_allocation_handle ticket) {
    return (blas_graph *)((uintptr_t)ticket.generation << TGBLAS_HALF_POINTER_BITS |
                          ((uintptr_t)ticket.slot + 1));
}

/* The graph's block, or NULL if the call has failed. */
static inline const tgblas_allocation *tgblas_find_graph(tgblas_call *call,
                                                         const blas_graph *handle) {
    if (call->status) return NULL;
    const blas_ctx *ctx = call->ctx;
    const uintptr_t slot = ((uintptr_t)handle & UINTPTR_MAX >> TGBLAS_HALF_POINTER_BITS) - 1;
    const tgblas_allocation *block = slot < ctx->block_count ? &ctx->allocations[slot] : NULL;
    if (block && block->purpose == TGBLAS_FOR_GRAPH &&
        tgblas_graph_handle(tgblas_ticket_for(ctx, block)) == handle)
        return block;
    TGBLAS_REFUSE(call, "the graph %s",
                  handle ? "belongs to another context, or was freed; record it again" : "is NULL");
    return NULL;
}

static inline void tgblas_release_all(blas_ctx *ctx, tgblas_list *tickets) {
    for (size_t i = 0; i < tickets->count; i++)
        (void)tgblas_release(ctx, &tgblas_tickets_in(tickets)[i]);
    tgblas_drop_list(tickets);
}

TGBLAS_NOINLINE void tgblas_drop_graph(blas_ctx *ctx, tgblas_graph *graph) {
    tgblas_device_forget(&ctx->device, graph->recording);
    tgblas_release_all(ctx, &graph->workspace.tickets);
    tgblas_release_all(ctx, &graph->outgrown);
    for (size_t i = 0; i < graph->holds.count; i++) --*((int64_t **)graph->holds.items)[i];
    if (graph->holds.count) tgblas_drop_oldest_formulas(ctx);
    tgblas_drop_list(&graph->holds);
    tgblas_drop_list(&graph->operands);
    tgblas_drop_list(&graph->digests);
    free(graph);
}

static inline void tgblas_release_graph(blas_ctx *ctx, const tgblas_allocation *block) {
    tgblas_allocation_handle ticket = tgblas_ticket_for(ctx, block);
    tgblas_drop_graph(ctx, (tgblas_graph *)block->data);
    (void)tgblas_release(ctx, &ticket);
}

/* A call that runs a graph's steps, and what it has set aside for them. */
typedef struct {
    tgblas_call call;
    tgblas_graph *graph;
    tgblas_failure earlier;
    tgblas_workspace_set workspace;
} tgblas_run;

static inline void tgblas_leave_steps(tgblas_run *run) {
    blas_ctx *ctx = run->call.ctx;
    ctx->recording = NULL;
    run->graph->workspace = ctx->workspace;
    ctx->workspace = run->workspace;
    ctx->first = run->earlier;
    if (!run->graph->is_recorded)
        tgblas_propagate(&run->call,
                         tgblas_device_end_recording(&ctx->device, &run->graph->recording));
}

#ifdef __cplusplus
/* Ends the call if an exception leaves the steps. So that one can pass, blas_record and blas_replay
 * are compiled with the code that calls them, even under TGBLAS_EXTERN. The namespace keeps
 * the linker from merging the destructors of two back ends. */
namespace {
struct tgblas_unwinding {
    tgblas_run *run;
    ~tgblas_unwinding() {
        if (!run->call.ctx->recording) return;
        tgblas_leave_steps(run);
        if (!run->graph->is_recorded) tgblas_drop_graph(run->call.ctx, run->graph);
        (void)tgblas_end(&run->call);
    }
};
} // namespace
#endif

/* Calls the steps. If any of their calls fails, so does this one, even if they go on. The graph
 * has scratch of its own, because the context's may be released while it lives. */
static inline void tgblas_run_steps(void *argument) {
    tgblas_run *run = (tgblas_run *)argument;
    blas_ctx *ctx = run->call.ctx;
    run->earlier = ctx->first;
    run->workspace = ctx->workspace;
    ctx->first.status = CUBLAS_STATUS_SUCCESS;
    ctx->workspace = run->graph->workspace;
    ctx->recording = run->graph;
    run->graph->compared = 0;
    run->graph->has_diverged = false;
#ifdef __cplusplus
    const tgblas_unwinding unwinding = {run};
#endif
    /* The steps are the user's code. */
    if (TGBLAS_COMPUTES_ON_HOST) tgblas_restore_fp_environment(&run->call.fp_before);
    const cublasStatus_t returned = run->graph->steps(ctx, run->graph->user);
    const tgblas_failure inside = ctx->first;
    ctx->first = run->earlier;
    if (inside.status) TGBLAS_FAIL(&run->call, inside.status, "%s", inside.message);
    if (returned)
        TGBLAS_FAIL(&run->call, returned, "steps returned %s", cublasGetStatusName(returned));
    if (run->graph->is_recorded && run->graph->compared < run->graph->digests.count)
        TGBLAS_REFUSE(&run->call,
                      "steps made fewer calls than in the recording" TGBLAS_REPLAY_ADVICE);
    run->earlier = ctx->first;
    tgblas_leave_steps(run);
}

TGBLAS_NOINLINE cublasStatus_t tgblas_record(const char *site, blas_ctx *ctx, blas_graph **graph,
                                             cublasStatus_t (*steps)(blas_ctx *, void *),
                                             void *user) {
    tgblas_run run;
    tgblas_call *call = &run.call;
    tgblas_start(call, tgblas_from(ctx, site), "blas_record", 0);
    if (graph) *graph = NULL;
    if (!graph || !steps) TGBLAS_REFUSE(call, "%s is NULL", graph ? "steps" : "graph");
    tgblas_refuse_if_recording(call, "starts a recording");
    tgblas_graph *made = (tgblas_graph *)tgblas_host_buffer(call, sizeof *made);
    if (!made) return tgblas_end(call);
    memset(made, 0, sizeof *made);
    made->steps = steps;
    made->user = user;
    run.graph = made;
    made->arrays_sized = ctx->arrays_sized;
    ctx->recording_count++;
    if (ctx->memory_limit) (void)tgblas_free_idle_memory(ctx);
    tgblas_propagate(call, tgblas_device_begin_recording(&ctx->device));
    if (!call->status) tgblas_run_steps(&run);
    made->is_recorded = true;
    const tgblas_allocation_handle ticket = tgblas_issue(call, TGBLAS_FOR_GRAPH, made, 0, 0);
    if (call->status)
        tgblas_drop_graph(ctx, made);
    else
        *graph = tgblas_graph_handle(ticket);
    return tgblas_end(call);
}

/* Captures the calls that `steps` makes, without running them. On failure *graph is NULL. */
static inline cublasStatus_t blas_record(blas_ctx *ctx, blas_graph **graph,
                                         cublasStatus_t (*steps)(blas_ctx *, void *), void *user) {
    return tgblas_record(NULL, ctx, graph, steps, user);
}
#define blas_record(...) tgblas_record(TGBLAS_SITE, __VA_ARGS__)

/* Refuses a graph whose arrays are no longer as they were in the recording. */
static inline void tgblas_check_graph_operands(tgblas_call *call, const tgblas_graph *graph) {
    if (graph->has_unsized_operand && graph->arrays_sized != call->ctx->arrays_sized)
        TGBLAS_REFUSE(call, "an operand had no size in the recording, and may have one now; size "
                            "it before blas_record, with a size of 0 if it is meant to be empty");
    const tgblas_graph_operand *operands = (const tgblas_graph_operand *)graph->operands.items;
    for (size_t i = 0; i < graph->operands.count && tgblas_ok(call); i++) {
        if (!tgblas_is_live(call->ctx, operands[i].ticket))
            TGBLAS_REFUSE(call, "an operand of the graph is stale: its memory has since been "
                                "resized or freed; record the graph again");
        const tgblas_allocation *now = &call->ctx->allocations[operands[i].ticket.slot];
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
    tgblas_run run;
    tgblas_call *call = &run.call;
    tgblas_start(call, tgblas_from(ctx, site), "blas_replay", 0);
    tgblas_refuse_if_recording(call, "runs a graph");
    const tgblas_allocation *block = tgblas_find_graph(call, graph);
    if (!block) return tgblas_end(call);
    run.graph = (tgblas_graph *)block->data;
    tgblas_check_graph_operands(call, run.graph);
    if (!call->status)
        tgblas_propagate(
            call, tgblas_device_replay(&ctx->device, run.graph->recording, tgblas_run_steps, &run));
    return tgblas_end(call);
}

/* Runs the recorded calls, in stream order. It does not wait. */
static inline cublasStatus_t blas_replay(blas_ctx *ctx, const blas_graph *graph) {
    return tgblas_replay(NULL, ctx, graph);
}
#define blas_replay(...) tgblas_replay(TGBLAS_SITE, __VA_ARGS__)

TGBLAS_API cublasStatus_t tgblas_graph_free(const char *site, blas_ctx *ctx, blas_graph *graph)
    TGBLAS_EXPORT(tgblas_graph_free);
#if TGBLAS_DEFINES_API
TGBLAS_API cublasStatus_t tgblas_graph_free(const char *site, blas_ctx *ctx, blas_graph *graph) {
    tgblas_call call;
    tgblas_start(&call, tgblas_from(ctx, site), "blas_graph_free", 0);
    tgblas_refuse_if_recording(&call, "frees memory");
    const tgblas_allocation *block = graph ? tgblas_find_graph(&call, graph) : NULL;
    if (block) tgblas_release_graph(ctx, block);
    return tgblas_end(&call);
}
#endif

/* It waits if the graph has scratch. NULL is harmless. blas_destroy frees the graphs that are left.
 */
static inline cublasStatus_t blas_graph_free(blas_ctx *ctx, blas_graph *graph) {
    return tgblas_graph_free(NULL, ctx, graph);
}
#define blas_graph_free(...) tgblas_graph_free(TGBLAS_SITE, __VA_ARGS__)

#endif
