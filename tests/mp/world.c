#include "world.h"

int rank, processes;
blas_grid *grids[3];
int32_t grid_count;

void before_all_tests(void) {
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &processes);
    grids[grid_count++] = blas_grid_create(gpu, MPI_COMM_WORLD, 0, 0);
    if (processes > 1) grids[grid_count++] = blas_grid_create(gpu, MPI_COMM_WORLD, processes, 1);
    if (processes > 3) grids[grid_count++] = blas_grid_create(gpu, MPI_COMM_WORLD, 1, processes);
}

void after_all_tests(void) {
    while (grid_count) blas_grid_destroy(grids[--grid_count]);
    MPI_Finalize();
}

/* It is what blas_check reports, too. */
void expect_one_failure_at(source_line where, blas_ctx *ctx, cublasStatus_t status) {
    char first[400];
    (void)snprintf(first, sizeof first, "%s", blas_message(ctx));
    MPI_Bcast(first, sizeof first, MPI_CHAR, 0, MPI_COMM_WORLD);
    expect_status_at(where, blas_check(ctx), status);
    if (strcmp(first, blas_message(ctx)) != 0)
        fail_at(where, "process 0 says \"%s\", but %d says \"%s\"", first, rank, blas_message(ctx));
}
