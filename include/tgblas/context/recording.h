/* What a call tells the graph whose steps are running: its arguments, and the memory that it uses.
 *
 * A GPU replays the very launches that it recorded, while the host back end calls the steps again.
 * So that a program behaves alike on both, the host keeps a digest of each argument in the
 * recording, and compares the replay's with it. A call declares its arguments before it writes. */
#ifndef TGBLAS_CONTEXT_RECORDING_H
#define TGBLAS_CONTEXT_RECORDING_H

#include "addresses.h"
#include "call.h"

static inline bool tgblas_is_in_steps(const tgblas_call *call) {
    return call->ctx && call->ctx->recording;
}

static inline uint64_t tgblas_digest_of(const void *data, size_t bytes) {
    uint64_t digest = bytes;
    for (size_t done = 0; done < bytes; done += sizeof digest) {
        uint64_t word = 0;
        if (bytes - done >= sizeof word)
            memcpy(&word, (const char *)data + done, sizeof word);
        else
            memcpy(&word, (const char *)data + done, bytes - done);
        digest = (digest ^ word) * UINT64_C(0x9e3779b97f4a7c15);
        digest ^= digest >> 32;
    }
    return digest;
}

#define TGBLAS_REPLAY_ADVICE                                                                       \
    "; a replay repeats the recorded calls exactly, so keep what varies in device memory, or "     \
    "record a graph for each case"

TGBLAS_NOINLINE void tgblas_record_or_compare(tgblas_call *call, const char *name, const void *data,
                                              size_t bytes) {
    if (!tgblas_ok(call)) return;
    tgblas_graph *graph = call->ctx->recording;
    const uint64_t digest = tgblas_digest_of(data, bytes);
    if (!graph->is_recorded) {
        uint64_t *kept = (uint64_t *)tgblas_push(call, &graph->digests, sizeof digest);
        if (kept) *kept = digest;
    } else if (graph->has_diverged) {
        TGBLAS_REFUSE(call, "an earlier call of this replay differed from the recording");
    } else if (graph->compared == graph->digests.count ||
               ((const uint64_t *)graph->digests.items)[graph->compared++] != digest) {
        graph->has_diverged = true;
        TGBLAS_REFUSE(call, "%s differs from the recording" TGBLAS_REPLAY_ADVICE, name);
    }
}

/* Declares an argument that a graph fixes. `data` must have no padding. */
static inline void tgblas_record_argument(tgblas_call *call, const char *name, const void *data,
                                          size_t bytes) {
    if (TGBLAS_REPLAY_CALLS_STEPS && tgblas_is_in_steps(call))
        tgblas_record_or_compare(call, name, data, bytes);
}

/* The same for integers, flags and addresses. */
#define TGBLAS_RECORD_INTEGERS(call, name, ...)                                                    \
    TGBLAS_RECORD_INTEGERS_IF(tgblas_is_in_steps(call), call, name, __VA_ARGS__)
#define TGBLAS_RECORD_INTEGERS_IF(wanted, call, name, ...)                                         \
    do {                                                                                           \
        if (TGBLAS_REPLAY_CALLS_STEPS && (wanted)) {                                               \
            const int64_t tgblas_integers[] = {__VA_ARGS__};                                       \
            tgblas_record_or_compare(call, name, tgblas_integers, sizeof tgblas_integers);         \
        }                                                                                          \
    } while (0)

static inline int64_t tgblas_as_integer(const void *address) { return (int64_t)(intptr_t)address; }

/* A replay is refused once a listed block is freed, or has another shape. */
TGBLAS_COLD void tgblas_list_operand(tgblas_call *call, tgblas_allocation *block) {
    blas_ctx *ctx = call->ctx;
    if (!block || block->last_recording == ctx->recording_count ||
        !tgblas_is_user_allocation(block))
        return;
    const tgblas_graph_operand operand = {
        {ctx, (uint32_t)(block - ctx->allocations), block->generation}, block->rows, block->cols};
    void *listed = tgblas_push(call, &ctx->recording->operands, sizeof operand);
    if (listed) memcpy(listed, &operand, sizeof operand);
    block->last_recording = ctx->recording_count;
}

/* Tells a graph that is being recorded of a block that the call uses. `block` may be NULL. */
static inline void tgblas_using_allocation(tgblas_call *call, tgblas_allocation *block) {
    if (call->ctx->recording && !call->ctx->recording->is_recorded)
        tgblas_list_operand(call, block);
}

static inline void tgblas_using_unsized_array(tgblas_call *call) {
    if (tgblas_is_in_steps(call)) call->ctx->recording->has_unsized_operand = true;
}

#endif
