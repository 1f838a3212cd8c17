/* Collective calls, which all processes of a grid make together and which return the same status on
 * all of them.
 *
 * Each process checks its own arguments. Then tgblas_all_succeeded finds, in one MPI_Allreduce,
 * whether any process has failed and whether the arguments that must match do. It is repeated after
 * every step that can fail on one process alone. Nothing is sent before the first such all-reduce,
 * or after one that reports a failure, so no process is left waiting. */
#ifndef TGBLAS_MP_COLLECTIVE_H
#define TGBLAS_MP_COLLECTIVE_H

#include "../context/entry.h"
#include "backend.h"

typedef struct blas_grid {
    blas_ctx *ctx;
    tgblas_failure creation; /* the same on all processes; a failed grid sends nothing */
    MPI_Comm comm;
    int rank, size;
    tgblas_grid_coords coords;
    int64_t resizes;
    tgblas_mp_backend backend;
} blas_grid;

enum { TGBLAS_MAX_MATCHED_ARGUMENTS = 12 };

typedef struct {
    tgblas_call call;
    blas_grid *grid;
    bool has_failed; /* the call has failed, and every process knows */

    /* Saved from the context, so that it stores and logs the common failure, not this process's
     * own. */
    tgblas_failure first;
    FILE *log;

    /* The arguments that must be the same on all processes. */
    int32_t match_count;
    const char *names[TGBLAS_MAX_MATCHED_ARGUMENTS];
    uint64_t hashes[TGBLAS_MAX_MATCHED_ARGUMENTS];
} tgblas_collective;

/* Registers an argument for tgblas_all_succeeded to compare across processes. */
static inline void tgblas_require_same(tgblas_collective *collective, const char *name,
                                       const void *value, size_t bytes) {
    uint64_t hash = 0;
    for (size_t i = 0; i < bytes; i++)
        hash = (hash + ((const uint8_t *)value)[i] + 1) * 0x9e3779b97f4a7c15U;
    collective->names[collective->match_count] = name;
    collective->hashes[collective->match_count++] = hash;
}
#define TGBLAS_REQUIRE_SAME(collective, variable)                                                  \
    tgblas_require_same(collective, #variable, &(variable), sizeof(variable))

static inline bool tgblas_mpi_is_running(void) {
    int started = 0, ended = 0;
    (void)MPI_Initialized(&started);
    (void)MPI_Finalized(&ended);
    return started && !ended;
}

/* Fails the call with a status and a message that every process already has. */
TGBLAS_COLD void tgblas_fail_all(tgblas_collective *collective, cublasStatus_t status,
                                 const char *message) {
    blas_ctx *ctx = collective->call.ctx;
    if (ctx) ctx->first = collective->first, ctx->log = collective->log;
    collective->call.status = CUBLAS_STATUS_SUCCESS;
    TGBLAS_FAIL(&collective->call, status, "%s", message);
    collective->has_failed = true;
}

TGBLAS_NOINLINE void tgblas_start_collective(tgblas_collective *collective, blas_grid *grid,
                                             const char *site, const char *name, tgblas_type type) {
    memset(collective, 0, sizeof *collective);
    collective->grid = grid;
    blas_ctx *ctx = grid ? grid->ctx : NULL;
    if (tgblas_is_usable(ctx)) {
        /* Locked until tgblas_end_collective has restored the context's fields. */
        tgblas_lock(&ctx->mutex);
        collective->first = ctx->first, collective->log = ctx->log, ctx->log = NULL;
    }
    tgblas_start(&collective->call, tgblas_make_caller(ctx, site), name, type);
    tgblas_will_wait(&collective->call);
    tgblas_require_same(collective, "the call", name, strlen(name));
    tgblas_require_same(collective, "the element type", &type, sizeof type);
    if (ctx && !tgblas_is_usable(ctx) && grid->size) /* another build made the grid too */
        collective->has_failed = true;
    else if (grid && grid->creation.status)
        tgblas_fail_all(collective, grid->creation.status, grid->creation.message);
    else if (!grid || !tgblas_mpi_is_running())
        tgblas_fail_all(collective, CUBLAS_STATUS_NOT_INITIALIZED,
                        "MPI is not running: this must come between MPI_Init and MPI_Finalize");
}

/* The message of the call's last failure, without the call's name in front. */
static inline const char *tgblas_failure_text(const tgblas_call *call) {
    return blas_message(call->ctx) + (call->ctx ? strlen(call->name) + 2 : 0);
}

/* Collective. Returns true if no process has failed and the registered arguments match. Otherwise
 * every process gets the same failure: that of the lowest rank that has one, or the mismatch. */
TGBLAS_NOINLINE bool tgblas_all_succeeded(tgblas_collective *collective) {
    if (collective->has_failed) return false;
    const blas_grid *grid = collective->grid;
    tgblas_failure failure = {collective->call.status, ""};

    /* One MPI_MAX over each word and its complement gives the word's maximum and minimum. */
    enum { tgblas_words = TGBLAS_MAX_MATCHED_ARGUMENTS + 1 };
    int64_t maxima[2][tgblas_words];
    memcpy(maxima[0], collective->hashes, sizeof collective->hashes);
    maxima[0][TGBLAS_MAX_MATCHED_ARGUMENTS] = failure.status ? grid->rank : grid->size;
    for (int32_t i = 0; i < tgblas_words; i++) maxima[1][i] = ~maxima[0][i];
    (void)MPI_Allreduce(MPI_IN_PLACE, maxima, 2 * tgblas_words, MPI_INT64_T, MPI_MAX, grid->comm);

    const int failed_rank = (int)~maxima[1][TGBLAS_MAX_MATCHED_ARGUMENTS];
    int32_t mismatch = 0;
    while (mismatch < TGBLAS_MAX_MATCHED_ARGUMENTS && maxima[0][mismatch] == ~maxima[1][mismatch])
        mismatch++;
    if (failed_rank == grid->size && mismatch == TGBLAS_MAX_MATCHED_ARGUMENTS) return true;

    if (failed_rank == grid->size || mismatch == 0) {
        failure.status = CUBLAS_STATUS_INVALID_VALUE;
        (void)snprintf(failure.message, sizeof failure.message,
                       "%s must be the same on all processes, but it is not",
                       collective->names[mismatch]);
    } else {
        char who[32] = "";
        if (maxima[0][TGBLAS_MAX_MATCHED_ARGUMENTS] == grid->size)
            (void)snprintf(who, sizeof who, "on process %d, ", failed_rank);
        if (grid->rank == failed_rank)
            (void)snprintf(failure.message, sizeof failure.message, "%s%.280s", who,
                           tgblas_failure_text(&collective->call));
        (void)MPI_Bcast(&failure, sizeof failure, MPI_BYTE, failed_rank, grid->comm);
    }
    tgblas_fail_all(collective, failure.status, failure.message);
    return false;
}

/* Ends the call. Nothing may fail between the last tgblas_all_succeeded and this. */
static inline cublasStatus_t tgblas_end_collective(tgblas_collective *collective) {
    blas_ctx *ctx = collective->call.ctx;
    if (!ctx) return collective->call.status;
    ctx->log = collective->log;

    /* Under .debug, tgblas_end would wait again, and could fail on this process alone. */
    const bool debug = ctx->debug;
    ctx->debug = false;
    const cublasStatus_t status = tgblas_end(&collective->call);
    ctx->debug = debug;
    tgblas_unlock(&ctx->mutex);
    return status;
}

#endif
