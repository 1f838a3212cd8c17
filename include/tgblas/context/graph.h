/* Graphs: record a sequence of calls once, then run all of it with one launch.
 *
 *     blas_graph *graph;
 *     blas_record(ctx, &graph, steps, user);
 *     blas_replay(ctx, graph);
 *
 * Values, shapes and addresses are fixed at recording. `steps` must make the same calls every time
 * and `user` must outlive the graph, because the host back end replays by calling it. */
#ifndef TGBLAS_CONTEXT_GRAPH_H
#define TGBLAS_CONTEXT_GRAPH_H

#include "memory.h"

static inline void tgblas_drop_graph(blas_ctx *ctx, blas_graph *graph) {
    tgblas_device_forget(&ctx->device, graph->recording);
    tgblas_use *uses = tgblas_uses_of(graph);
    for (size_t i = 0; i < graph->uses.count; i++)
        if (uses[i].owned) (void)tgblas_release(ctx, &uses[i].ticket);
    tgblas_drop_list(&graph->uses);
    tgblas_drop_list(&graph->scratch.tickets);
    free(graph);
}

/* Calls the steps. If any of their calls fails, so does this one, even if they go on. The graph
 * has scratch of its own, because the context's may be released while it lives. */
static inline void tgblas_run_steps(tgblas_call *call, blas_graph *graph) {
    blas_ctx *ctx = call->ctx;
    const tgblas_failure earlier = ctx->first;
    const tgblas_scratch_set scratch = ctx->scratch;
    ctx->first.status = CUBLAS_STATUS_SUCCESS;
    ctx->scratch = graph->scratch;
    ctx->recording = graph;
    const cublasStatus_t returned = graph->steps(ctx, graph->user);
    const tgblas_failure inside = ctx->first;
    ctx->recording = NULL;
    graph->scratch = ctx->scratch;
    ctx->scratch = scratch;
    ctx->first = earlier;
    if (inside.status) TGBLAS_FAIL(call, inside.status, "%s", inside.message);
    if (returned) TGBLAS_FAIL(call, returned, "steps returned %s", cublasGetStatusName(returned));
}

static inline void tgblas_capture(tgblas_call *call, blas_graph *graph) {
    blas_ctx *ctx = call->ctx;
    if (ctx->memory_limit) (void)tgblas_release_idle_scratch(ctx);
    tgblas_note(call, tgblas_device_begin_recording(&ctx->device));
    if (call->status) return;
    tgblas_run_steps(call, graph);
    tgblas_note(call, tgblas_device_end_recording(&ctx->device, &graph->recording));
}

/* Captures the calls that `steps` makes, without running them. On failure *graph is NULL. */
TGBLAS_API(cublasStatus_t, blas_record, blas_ctx *ctx, blas_graph **graph,
           cublasStatus_t (*steps)(blas_ctx *, void *), void *user) {
    tgblas_call call;
    tgblas_start(&call, ctx, "blas_record", 0);
    if (graph) *graph = NULL;
    if (!graph || !steps) TGBLAS_REFUSE(&call, "%s is NULL", graph ? "steps" : "graph");
    tgblas_refuse_if_recording(&call, "starts a recording");
    blas_graph *made = (blas_graph *)tgblas_host_buffer(&call, sizeof *made);
    if (!made) return tgblas_end(&call);
    memset(made, 0, sizeof *made);
    made->steps = steps;
    made->user = user;
    tgblas_capture(&call, made);
    if (call.status) {
        tgblas_drop_graph(ctx, made);
    } else {
        made->next = ctx->graphs;
        *graph = ctx->graphs = made;
    }
    return tgblas_end(&call);
}

/* The link to a graph in the context's list. The graph is not read, as it may have been freed. */
static inline blas_graph **tgblas_find_graph(tgblas_call *call, const blas_graph *graph) {
    if (call->status) return NULL;
    blas_graph **link = &call->ctx->graphs;
    while (*link && *link != graph) link = &(*link)->next;
    if (!*link)
        TGBLAS_REFUSE(call, "the graph %s",
                      graph ? "belongs to another context, or was freed" : "is NULL");
    return *link ? link : NULL;
}

typedef struct {
    tgblas_call call;
    blas_graph *graph;
} tgblas_replay;

static inline void tgblas_replay_by_steps(void *replay) {
    tgblas_run_steps(&((tgblas_replay *)replay)->call, ((tgblas_replay *)replay)->graph);
}

/* Runs the recorded calls, in stream order. It does not wait. */
TGBLAS_API(cublasStatus_t, blas_replay, blas_ctx *ctx, const blas_graph *graph) {
    tgblas_replay replay;
    tgblas_call *call = &replay.call;
    tgblas_start(call, ctx, "blas_replay", 0);
    tgblas_refuse_if_recording(call, "runs a graph");
    blas_graph **link = tgblas_find_graph(call, graph);
    if (!link) return tgblas_end(call);
    replay.graph = *link;
    for (size_t i = 0; i < graph->uses.count; i++)
        tgblas_check_ticket(call, "an operand of the graph", tgblas_uses_of(graph)[i].ticket);
    if (!call->status)
        tgblas_note(call, tgblas_device_replay(&ctx->device, graph->recording,
                                               tgblas_replay_by_steps, &replay));
    return tgblas_end(call);
}

/* NULL is harmless. blas_destroy frees the graphs that are left. */
TGBLAS_API(cublasStatus_t, blas_graph_free, blas_ctx *ctx, blas_graph *graph) {
    tgblas_call call;
    tgblas_start(&call, ctx, "blas_graph_free", 0);
    tgblas_refuse_if_recording(&call, "frees memory");
    blas_graph **link = graph ? tgblas_find_graph(&call, graph) : NULL;
    if (link) {
        *link = graph->next;
        tgblas_drop_graph(ctx, graph);
    }
    return tgblas_end(&call);
}

#endif
