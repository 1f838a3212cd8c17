/* A call that all processes of a grid make together.
 *
 * Each process checks for itself, and then all agree: on whether anyone has failed, and on the
 * arguments that must be the same everywhere. No other message goes before a call's first
 * agreement, and none after one that fails, so nobody is left waiting. */
#ifndef TGBLAS_MP_COLLECTIVE_H
#define TGBLAS_MP_COLLECTIVE_H

#include "../context/entry.h"
#ifdef TGBLAS_HOST
#include "pblas.h"
#else
#include "cublasmp.h"
#endif

typedef struct blas_grid {
    blas_ctx *ctx;
    tgblas_failure creation; /* the same on all processes, which then send nothing */
    MPI_Comm comm;
    int rank, size;
    tgblas_seat seat;
    int64_t resizes;
    tgblas_engine engine;
} blas_grid;

enum { TGBLAS_MOST_SHARED = 12 };

typedef struct {
    tgblas_call call;
    blas_grid *grid;
    bool is_over; /* it has failed, and all know */

    /* The context's, held back so that it records what was agreed and not its own failure. */
    tgblas_failure first;
    FILE *log;

    int32_t shared;
    const char *names[TGBLAS_MOST_SHARED];
    uint64_t digests[TGBLAS_MOST_SHARED];
} tgblas_collective;

/* Names something that must be the same on all processes. */
static inline void tgblas_share(tgblas_collective *all, const char *name, const void *value,
                                size_t bytes) {
    uint64_t digest = 0;
    for (size_t i = 0; i < bytes; i++)
        digest = (digest + ((const uint8_t *)value)[i] + 1) * 0x9e3779b97f4a7c15U;
    all->names[all->shared] = name;
    all->digests[all->shared++] = digest;
}
#define TGBLAS_SHARE(all, variable) tgblas_share(all, #variable, &(variable), sizeof(variable))

static inline bool tgblas_mpi_is_running(void) {
    int started = 0, ended = 0;
    (void)MPI_Initialized(&started);
    (void)MPI_Finalized(&ended);
    return started && !ended;
}

/* Ends the call with a failure that needs no more agreeing. */
TGBLAS_COLD void tgblas_fail_all(tgblas_collective *all, cublasStatus_t status,
                                 const char *sentence) {
    blas_ctx *ctx = all->call.ctx;
    if (ctx) ctx->first = all->first, ctx->log = all->log;
    all->call.status = CUBLAS_STATUS_SUCCESS;
    TGBLAS_FAIL(&all->call, status, "%s", sentence);
    all->is_over = true;
}

TGBLAS_NOINLINE void tgblas_start_collective(tgblas_collective *all, blas_grid *grid,
                                             const char *site, const char *name, tgblas_type type) {
    memset(all, 0, sizeof *all);
    all->grid = grid;
    blas_ctx *ctx = grid ? grid->ctx : NULL;
    if (tgblas_is_usable(ctx)) {
        tgblas_lock(
            &ctx->mutex); /* until tgblas_end_collective has put the context's fields back */
        all->first = ctx->first, all->log = ctx->log, ctx->log = NULL;
    }
    tgblas_start(&all->call, tgblas_from(ctx, site), name, type);
    tgblas_will_wait(&all->call);
    tgblas_share(all, "the call", name, strlen(name));
    tgblas_share(all, "the element type", &type, sizeof type);
    if (ctx && !tgblas_is_usable(ctx) && grid->size) /* the grid is another build's too */
        all->is_over = true;
    else if (grid && grid->creation.status)
        tgblas_fail_all(all, grid->creation.status, grid->creation.message);
    else if (!grid || !tgblas_mpi_is_running())
        tgblas_fail_all(all, CUBLAS_STATUS_NOT_INITIALIZED,
                        "MPI is not running: this must come between MPI_Init and MPI_Finalize");
}

/* What the call's last failure says after the call's name. */
static inline const char *tgblas_sentence_of(const tgblas_call *call) {
    return blas_message(call->ctx) + (call->ctx ? strlen(call->name) + 2 : 0);
}

/* Whether all may go on. If not, all have the failure of the lowest rank that has one. */
TGBLAS_NOINLINE bool tgblas_agree(tgblas_collective *all) {
    if (all->is_over) return false;
    const blas_grid *grid = all->grid;
    tgblas_failure failure = {all->call.status, ""};

    /* The largest of each word and of its complement give its range. */
    enum { tgblas_words = TGBLAS_MOST_SHARED + 1 };
    int64_t most[2][tgblas_words];
    memcpy(most[0], all->digests, sizeof all->digests);
    most[0][TGBLAS_MOST_SHARED] = failure.status ? grid->rank : grid->size;
    for (int32_t i = 0; i < tgblas_words; i++) most[1][i] = ~most[0][i];
    (void)MPI_Allreduce(MPI_IN_PLACE, most, 2 * tgblas_words, MPI_INT64_T, MPI_MAX, grid->comm);

    const int culprit = (int)~most[1][TGBLAS_MOST_SHARED];
    int32_t odd = 0;
    while (odd < TGBLAS_MOST_SHARED && most[0][odd] == ~most[1][odd]) odd++;
    if (culprit == grid->size && odd == TGBLAS_MOST_SHARED) return true;

    if (culprit == grid->size || odd == 0) {
        failure.status = CUBLAS_STATUS_INVALID_VALUE;
        (void)snprintf(failure.message, sizeof failure.message,
                       "%s must be the same on all processes, but it is not", all->names[odd]);
    } else {
        char who[32] = "";
        if (most[0][TGBLAS_MOST_SHARED] == grid->size)
            (void)snprintf(who, sizeof who, "on process %d, ", culprit);
        if (grid->rank == culprit)
            (void)snprintf(failure.message, sizeof failure.message, "%s%.280s", who,
                           tgblas_sentence_of(&all->call));
        (void)MPI_Bcast(&failure, sizeof failure, MPI_BYTE, culprit, grid->comm);
    }
    tgblas_fail_all(all, failure.status, failure.message);
    return false;
}

/* Comes after the last agreement. */
static inline cublasStatus_t tgblas_end_collective(tgblas_collective *all) {
    blas_ctx *ctx = all->call.ctx;
    if (!ctx) return all->call.status;
    ctx->log = all->log;

    /* Under .debug the end would wait again, and could fail on this process alone. */
    const bool debug = ctx->debug;
    ctx->debug = false;
    const cublasStatus_t status = tgblas_end(&all->call);
    ctx->debug = debug;
    tgblas_unlock(&ctx->mutex);
    return status;
}

#endif
