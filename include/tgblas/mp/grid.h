/* Creating and destroying a grid of processes. */
#ifndef TGBLAS_MP_GRID_H
#define TGBLAS_MP_GRID_H

#include "../context/lifetime.h"
#include "collective.h"

/* Gives the grid a communicator of its own, where an error ends the program: after one, the
 * processes could not agree on a status. */
static inline void tgblas_join(tgblas_collective *all, MPI_Comm comm) {
    if (all->is_over) return;
    blas_grid *grid = all->grid;
    int has_two_groups = 0;
    if (comm != MPI_COMM_NULL) (void)MPI_Comm_test_inter(comm, &has_two_groups);
    if (comm == MPI_COMM_NULL || has_two_groups) {
        tgblas_fail_all(all, CUBLAS_STATUS_INVALID_VALUE,
                        "comm is MPI_COMM_NULL or an intercommunicator");
    } else if (MPI_Comm_dup(comm, &grid->comm) != MPI_SUCCESS) {
        grid->comm = MPI_COMM_NULL;
        tgblas_fail_all(all, CUBLAS_STATUS_NOT_INITIALIZED, "MPI cannot copy comm");
    } else {
        (void)MPI_Comm_set_errhandler(grid->comm, MPI_ERRORS_ARE_FATAL);
        (void)MPI_Comm_rank(grid->comm, &grid->rank);
        (void)MPI_Comm_size(grid->comm, &grid->size);
    }
}

static inline tgblas_seat tgblas_seat_of(tgblas_seat grid, int32_t rank) {
    const tgblas_seat seat = {grid.rows, grid.cols, rank / grid.cols, rank % grid.cols};
    return seat;
}

static inline void tgblas_arrange(tgblas_collective *all, int64_t rows, int64_t cols) {
    blas_grid *grid = all->grid;
    const int64_t size = grid->size;
    if (!rows && !cols)
        for (int64_t n = 1; n * n <= size; n++)
            if (size % n == 0) rows = n, cols = size / n;
    if (rows < 1 || size % rows || cols != size / rows)
        TGBLAS_REFUSE(&all->call,
                      "comm has %" PRId64 " process%s, which cannot make a %" PRId64 "x%" PRId64
                      " grid; 0, 0 picks a shape",
                      size, size == 1 ? "" : "es", rows, cols);
    tgblas_share(all, "the grid's shape", &rows, sizeof rows);
    if (all->call.status) return;
    const tgblas_seat shape = {(int32_t)rows, (int32_t)cols, 0, 0};
    grid->seat = tgblas_seat_of(shape, grid->rank);
}

/* The engine and the communicator ended with MPI, if that has. */
static inline void tgblas_close_grid(blas_grid *grid) {
    if (grid->comm == MPI_COMM_NULL || !tgblas_mpi_is_running()) return;
    if (grid->ctx) {
        tgblas_lock(&grid->ctx->mutex);
        void *before = tgblas_device_enter(&grid->ctx->device);
        tgblas_engine_close(grid->ctx, &grid->engine);
        tgblas_device_leave(&grid->ctx->device, before);
        tgblas_unlock(&grid->ctx->mutex);
    }
    (void)MPI_Comm_free(&grid->comm);
}

TGBLAS_NOINLINE blas_grid *tgblas_grid_create(tgblas_caller caller, MPI_Comm comm, int64_t rows,
                                              int64_t cols) {
    blas_grid grid;
    memset(&grid, 0, sizeof grid);
    grid.ctx = caller.ctx;
    grid.comm = MPI_COMM_NULL;
    tgblas_collective all;
    tgblas_start_collective(&all, &grid, caller.site, "blas_grid_create", 0);
    blas_grid *kept = (blas_grid *)malloc(sizeof grid);
    if (!kept) TGBLAS_FAIL(&all.call, CUBLAS_STATUS_ALLOC_FAILED, "out of host memory");
    tgblas_join(&all, comm);
    tgblas_arrange(&all, rows, cols);
    grid.ctx = all.call.ctx;
    if (kept && grid.ctx) grid.ctx->grid_count++;

    /* An engine's steps are collective, so all agree before each that none has failed. */
    for (int32_t step = 0; tgblas_agree(&all) && step < TGBLAS_ENGINE_STEPS; step++)
        tgblas_engine_open(&all.call, &grid.engine, grid.comm, grid.seat, step);

    grid.creation.status = tgblas_end_collective(&all);
    if (grid.creation.status) {
        (void)snprintf(grid.creation.message, sizeof grid.creation.message, "no grid: %.300s",
                       tgblas_sentence_of(&all.call));
        tgblas_close_grid(&grid);
    }
    if (kept) *kept = grid;
    return kept;
}

/* The processes of comm as a rows x cols grid; 0, 0 picks the squarest. If this fails, every call
 * on the grid fails with the reason. */
#define blas_grid_create(ctx, comm, rows, cols)                                                    \
    tgblas_grid_create(TGBLAS_CTX("blas_grid_create", ctx), comm, rows, cols)

/* Waits for the other processes. Any other call that they make meanwhile fails. */
static inline void tgblas_await_the_rest(blas_grid grid) {
    grid.ctx = NULL;
    tgblas_collective all;
    do {
        tgblas_start_collective(&all, &grid, NULL, "blas_grid_destroy", 0);
        all.call.status = CUBLAS_STATUS_SUCCESS;
    } while (!all.is_over && !tgblas_agree(&all));
}

/* Its matrices belong to the context, and stay. The context may have been destroyed already. */
static inline void blas_grid_destroy(blas_grid *grid) {
    if (!grid) return;
    if (grid->ctx && !tgblas_is_usable(grid->ctx)) {
        (void)tgblas_refuse_other_build(grid->ctx);
        return;
    }
    tgblas_await_the_rest(*grid);
    tgblas_close_grid(grid);
    blas_ctx *ctx = grid->ctx;
    free(grid);
    if (!ctx) return;
    tgblas_lock(&ctx->mutex);
    const bool is_last_user = !--ctx->grid_count && ctx->is_destroyed;
    tgblas_unlock(&ctx->mutex);
    if (is_last_user) tgblas_free_context(ctx);
}

#endif
