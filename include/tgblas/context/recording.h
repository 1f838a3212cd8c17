/* What a call inside a graph's callback tells the graph: its arguments, and the allocations that it
 * uses.
 *
 * A GPU replays exactly the launches that it captured, while the host back end runs the callback
 * again. So that a program behaves alike on both, the host stores a hash of each argument during
 * the recording, and rejects a replay whose arguments differ. A call must record its arguments
 * before it writes anything. */
#ifndef TGBLAS_CONTEXT_RECORDING_H
#define TGBLAS_CONTEXT_RECORDING_H

#include "addresses.h"
#include "list.h"

static inline bool tgblas_is_in_graph_callback(const tgblas_call *call) {
    return call->ctx && call->ctx->recording;
}

static inline uint64_t tgblas_hash_of(const void *data, size_t bytes) {
    uint64_t hash = bytes;
    for (size_t done = 0; done < bytes; done += sizeof hash) {
        uint64_t word = 0;
        if (bytes - done >= sizeof word)
            memcpy(&word, (const char *)data + done, sizeof word);
        else
            memcpy(&word, (const char *)data + done, bytes - done);
        hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
        hash ^= hash >> 32;
    }
    return hash;
}

#define TGBLAS_REPLAY_ADVICE                                                                       \
    "; a replay repeats the recorded calls exactly, so keep what varies in device memory, or "     \
    "record a graph for each case"

/* During the recording, appends the argument's hash. During a replay, compares it with the next
 * one. */
TGBLAS_NOINLINE void tgblas_record_or_compare(tgblas_call *call, const char *name, const void *data,
                                              size_t bytes) {
    if (!tgblas_ok(call)) return;
    tgblas_graph *graph = call->ctx->recording;
    const uint64_t hash = tgblas_hash_of(data, bytes);
    if (!graph->is_recorded) {
        uint64_t *kept = (uint64_t *)tgblas_push(call, &graph->hashes, sizeof hash);
        if (kept) *kept = hash;
    } else if (graph->has_diverged) {
        TGBLAS_REFUSE(call, "an earlier call of this replay differed from the recording");
    } else if (graph->compared == graph->hashes.count ||
               ((const uint64_t *)graph->hashes.items)[graph->compared++] != hash) {
        graph->has_diverged = true;
        TGBLAS_REFUSE(call, "%s differs from the recording" TGBLAS_REPLAY_ADVICE, name);
    }
}

/* Records an argument whose value a graph fixes. `data` must have no padding bytes. */
static inline void tgblas_record_argument(tgblas_call *call, const char *name, const void *data,
                                          size_t bytes) {
    if (TGBLAS_REPLAY_RERUNS_CALLBACK && tgblas_is_in_graph_callback(call))
        tgblas_record_or_compare(call, name, data, bytes);
}

/* tgblas_record_argument for a list of integers, flags and addresses. */
#define TGBLAS_RECORD_INTEGERS(call, name, ...)                                                    \
    TGBLAS_RECORD_INTEGERS_IF(tgblas_is_in_graph_callback(call), call, name, __VA_ARGS__)
#define TGBLAS_RECORD_INTEGERS_IF(wanted, call, name, ...)                                         \
    do {                                                                                           \
        if (TGBLAS_REPLAY_RERUNS_CALLBACK && (wanted)) {                                           \
            const int64_t tgblas_integers[] = {__VA_ARGS__};                                       \
            tgblas_record_or_compare(call, name, tgblas_integers, sizeof tgblas_integers);         \
        }                                                                                          \
    } while (0)

static inline int64_t tgblas_as_integer(const void *address) { return (int64_t)(intptr_t)address; }

/* Adds an allocation to the graph's operands, once. blas_replay fails after one of those has been
 * freed or reshaped. */
TGBLAS_COLD void tgblas_add_graph_operand(tgblas_call *call, tgblas_allocation *allocation) {
    blas_ctx *ctx = call->ctx;
    if (!allocation || allocation->last_recording == ctx->recording_count ||
        !tgblas_is_user_allocation(allocation))
        return;
    const tgblas_graph_operand operand = {
        {ctx, (uint32_t)(allocation - ctx->allocations), allocation->generation},
        allocation->rows,
        allocation->cols};
    void *listed = tgblas_push(call, &ctx->recording->operands, sizeof operand);
    if (listed) memcpy(listed, &operand, sizeof operand);
    allocation->last_recording = ctx->recording_count;
}

/* Tells the graph being recorded, if any, that the call uses `allocation`, which may be NULL. */
static inline void tgblas_using_allocation(tgblas_call *call, tgblas_allocation *allocation) {
    if (call->ctx->recording && !call->ctx->recording->is_recorded)
        tgblas_add_graph_operand(call, allocation);
}

static inline void tgblas_using_unsized_array(tgblas_call *call) {
    if (tgblas_is_in_graph_callback(call)) call->ctx->recording->has_unsized_operand = true;
}

#endif
