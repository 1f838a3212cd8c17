/* Creating and destroying a grid of processes. */
#ifndef TGBLAS_MP_GRID_H
#define TGBLAS_MP_GRID_H

#include "../context/lifetime.h"
#include "collective.h"

/* Collective over comm. Arranges its processes as a rows x cols grid, in row-major order; 0, 0
 * picks the shape that is nearest to square. The result is NULL only if the host is out of memory.
 * After any other failure, every call on the grid fails with the reason. */
#define blas_grid_create(ctx, comm, rows, cols)                                                    \
    tgblas_grid_create(TGBLAS_CTX("blas_grid_create", ctx), comm, rows, cols)

/* Collective. Frees the grid; NULL is ignored. The grid's matrices belong to the context, and are
 * not freed. The context may have been destroyed already. */
static inline void blas_grid_destroy(blas_grid *grid);

/* Gives the grid its own communicator, on which an MPI error ends the program: after one, the
 * processes could not reach a common status. */
static inline void tgblas_duplicate_comm(tgblas_collective *collective, MPI_Comm comm) {
    if (collective->has_failed) return;
    blas_grid *grid = collective->grid;
    int has_two_groups = 0;
    if (comm != MPI_COMM_NULL) (void)MPI_Comm_test_inter(comm, &has_two_groups);
    if (comm == MPI_COMM_NULL || has_two_groups) {
        tgblas_fail_all(collective, CUBLAS_STATUS_INVALID_VALUE,
                        "comm is MPI_COMM_NULL or an intercommunicator");
    } else if (MPI_Comm_dup(comm, &grid->comm) != MPI_SUCCESS) {
        grid->comm = MPI_COMM_NULL;
        tgblas_fail_all(collective, CUBLAS_STATUS_NOT_INITIALIZED, "MPI cannot copy comm");
    } else {
        (void)MPI_Comm_set_errhandler(grid->comm, MPI_ERRORS_ARE_FATAL);
        (void)MPI_Comm_rank(grid->comm, &grid->rank);
        (void)MPI_Comm_size(grid->comm, &grid->size);
    }
}

static inline tgblas_grid_coords tgblas_coords_of_rank(tgblas_grid_coords grid, int32_t rank) {
    const tgblas_grid_coords coords = {grid.rows, grid.cols, rank / grid.cols, rank % grid.cols};
    return coords;
}

/* Checks or chooses the grid's shape, and sets this process's coordinates. */
static inline void tgblas_set_grid_shape(tgblas_collective *collective, int64_t rows,
                                         int64_t cols) {
    blas_grid *grid = collective->grid;
    const int64_t size = grid->size;
    if (!rows && !cols)
        for (int64_t n = 1; n * n <= size; n++)
            if (size % n == 0) rows = n, cols = size / n;
    if (rows < 1 || size % rows || cols != size / rows)
        TGBLAS_REFUSE(&collective->call,
                      "comm has %" PRId64 " process%s, which cannot make a %" PRId64 "x%" PRId64
                      " grid; 0, 0 picks a shape",
                      size, size == 1 ? "" : "es", rows, cols);
    tgblas_require_same(collective, "the grid's shape", &rows, sizeof rows);
    if (collective->call.status) return;
    const tgblas_grid_coords shape = {(int32_t)rows, (int32_t)cols, 0, 0};
    grid->coords = tgblas_coords_of_rank(shape, grid->rank);
}

/* Frees the back end's state and the communicator. After MPI_Finalize there is nothing to free. */
static inline void tgblas_close_grid(blas_grid *grid) {
    if (grid->comm == MPI_COMM_NULL || !tgblas_mpi_is_running()) return;
    if (grid->ctx) {
        tgblas_lock(&grid->ctx->mutex);
        void *before = tgblas_device_enter(&grid->ctx->device);
        tgblas_mp_backend_close(grid->ctx, &grid->backend);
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
    tgblas_collective collective;
    tgblas_start_collective(&collective, &grid, caller.site, "blas_grid_create", 0);
    blas_grid *kept = (blas_grid *)malloc(sizeof grid);
    if (!kept) TGBLAS_FAIL(&collective.call, CUBLAS_STATUS_ALLOC_FAILED, "out of host memory");
    tgblas_duplicate_comm(&collective, comm);
    tgblas_set_grid_shape(&collective, rows, cols);
    grid.ctx = collective.call.ctx;
    if (kept && grid.ctx) grid.ctx->grid_count++;

    /* Each phase is collective, so it may start only if no process has failed. */
    for (int32_t phase = 0; tgblas_all_succeeded(&collective) && phase < TGBLAS_MP_OPEN_PHASES;
         phase++)
        tgblas_mp_backend_open(&collective.call, &grid.backend, grid.comm, grid.coords, phase);

    grid.creation.status = tgblas_end_collective(&collective);
    if (grid.creation.status) {
        (void)snprintf(grid.creation.message, sizeof grid.creation.message, "no grid: %.300s",
                       tgblas_failure_text(&collective.call));
        tgblas_close_grid(&grid);
    }
    if (kept) *kept = grid;
    return kept;
}

/* A barrier for blas_grid_destroy. Any other collective call that a process makes meanwhile
 * fails. */
static inline void tgblas_destroy_barrier(blas_grid grid) {
    grid.ctx = NULL;
    tgblas_collective collective;
    do {
        tgblas_start_collective(&collective, &grid, NULL, "blas_grid_destroy", 0);
        collective.call.status = CUBLAS_STATUS_SUCCESS;
    } while (!collective.has_failed && !tgblas_all_succeeded(&collective));
}

static inline void blas_grid_destroy(blas_grid *grid) {
    if (!grid) return;
    if (grid->ctx && !tgblas_is_usable(grid->ctx)) {
        (void)tgblas_refuse_other_build(grid->ctx);
        return;
    }
    tgblas_destroy_barrier(*grid);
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
