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
    for (size_t i = 0; i < graph->use_count; i++)
        if (graph->uses[i].owned) (void)tgblas_release(ctx, &graph->uses[i].ticket);
    free(graph->uses);
    free(graph);
}

/* Calls the steps. A call among them that fails also fails the visit, even if they go on. The graph
 * has scratch of its own, because the context's may be released while it lives. */
static inline void tgblas_run_steps(tgblas_visit *visit, blas_graph *graph) {
    blas_ctx *ctx = visit->ctx;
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
    if (inside.status) TGBLAS_FAIL(visit, inside.status, "%s", inside.message);
    if (returned) TGBLAS_FAIL(visit, returned, "steps returned %s", cublasGetStatusName(returned));
}

static inline void tgblas_capture(tgblas_visit *visit, blas_graph *graph) {
    blas_ctx *ctx = visit->ctx;
    if (ctx->memory_limit) (void)tgblas_release_idle_scratch(ctx);
    tgblas_note(visit, tgblas_device_begin_recording(&ctx->device));
    if (visit->status) return;
    tgblas_run_steps(visit, graph);
    tgblas_note(visit, tgblas_device_end_recording(&ctx->device, &graph->recording));
}

/* Captures the calls that `steps` makes, without running them. On failure *graph is NULL. */
static inline cublasStatus_t blas_record(blas_ctx *ctx, blas_graph **graph,
                                         cublasStatus_t (*steps)(blas_ctx *, void *), void *user) {
    tgblas_visit visit = tgblas_enter(ctx, "blas_record");
    if (graph) *graph = NULL;
    if (!graph || !steps) TGBLAS_INVALID(&visit, "%s is NULL", graph ? "steps" : "graph");
    tgblas_refuse_if_recording(&visit, "starts a recording");
    blas_graph *made = (blas_graph *)tgblas_host_buffer(&visit, sizeof *made);
    if (!made) return tgblas_leave(&visit);
    memset(made, 0, sizeof *made);
    made->steps = steps;
    made->user = user;
    tgblas_capture(&visit, made);
    if (visit.status) {
        tgblas_drop_graph(ctx, made);
    } else {
        made->next = ctx->graphs;
        *graph = ctx->graphs = made;
    }
    return tgblas_leave(&visit);
}

/* The link to a graph in the context's list. The graph is not read, as it may have been freed. */
static inline blas_graph **tgblas_find_graph(tgblas_visit *visit, const blas_graph *graph) {
    if (visit->status) return NULL;
    blas_graph **link = &visit->ctx->graphs;
    while (*link && *link != graph) link = &(*link)->next;
    if (!*link)
        TGBLAS_INVALID(visit, "the graph %s",
                       graph ? "belongs to another context, or was freed" : "is NULL");
    return *link ? link : NULL;
}

typedef struct {
    tgblas_visit visit;
    blas_graph *graph;
} tgblas_replay;

static inline void tgblas_replay_by_steps(void *replay) {
    tgblas_run_steps(&((tgblas_replay *)replay)->visit, ((tgblas_replay *)replay)->graph);
}

/* Runs the recorded calls, in stream order. It does not wait. */
static inline cublasStatus_t blas_replay(blas_ctx *ctx, const blas_graph *graph) {
    tgblas_replay replay = {tgblas_enter(ctx, "blas_replay"), NULL};
    tgblas_visit *visit = &replay.visit;
    tgblas_refuse_if_recording(visit, "runs a graph");
    blas_graph **link = tgblas_find_graph(visit, graph);
    if (!link) return tgblas_leave(visit);
    replay.graph = *link;
    for (size_t i = 0; i < graph->use_count; i++)
        tgblas_check_ticket(visit, "an operand of the graph", graph->uses[i].ticket);
    if (!visit->status)
        tgblas_note(visit, tgblas_device_replay(&ctx->device, graph->recording,
                                                tgblas_replay_by_steps, &replay));
    return tgblas_leave(visit);
}

/* NULL is harmless. blas_destroy frees the graphs that are left. */
static inline cublasStatus_t blas_graph_free(blas_ctx *ctx, blas_graph *graph) {
    tgblas_visit visit = tgblas_enter(ctx, "blas_graph_free");
    tgblas_refuse_if_recording(&visit, "frees memory");
    blas_graph **link = graph ? tgblas_find_graph(&visit, graph) : NULL;
    if (link) {
        *link = graph->next;
        tgblas_drop_graph(ctx, graph);
    }
    return tgblas_leave(&visit);
}

#endif
