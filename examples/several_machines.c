/* Multiplies matrices that no process ever holds whole:  mpirun -n 4 several_machines [N]
 *
 * S is the N x N discrete sine transform. It is its own inverse, so S S must be the identity. */
#include <float.h>
#include <stdio.h>
#include <stdlib.h>
#include <tgblas/mp.h>

typedef blas_mp_array(double) matrix;

/* The processes on each machine take its GPUs in turn. The host back end has one device. */
static int own_device(void) {
    int device = 0;
#ifndef TGBLAS_HOST
    MPI_Comm machine;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
    MPI_Comm_rank(machine, &device);
    MPI_Comm_free(&machine);
    int visible = 0;
    if (cudaGetDeviceCount(&visible) == cudaSuccess && visible) device %= visible;
#endif
    return device;
}

/* For formulas: the column i and the row j hold the global indices of A.local's elements. */
static void locate(blas_ctx *gpu, blas_grid *grid, matrix A, blas_array_int64 *i,
                   blas_array_int64 *j) {
    int64_t *index = malloc((size_t)(A.local.rows + A.local.cols + 1) * sizeof *index);
    if (!index) MPI_Abort(MPI_COMM_WORLD, 1);
    for (int64_t row = 0; row < A.local.rows; row++) index[row] = blas_mp_row(grid, A, row);
    blas_upload(gpu, i, index, A.local.rows, 1);
    for (int64_t col = 0; col < A.local.cols; col++) index[col] = blas_mp_col(grid, A, col);
    blas_upload(gpu, j, index, 1, A.local.cols);
    free(index);
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    const int64_t n = argc > 1 ? strtoll(argv[1], NULL, 10) : 3000;
    blas_ctx *gpu = blas_create_on(own_device(), NULL);
    blas_grid *grid = blas_grid_create(gpu, MPI_COMM_WORLD, 0, 0);

    matrix S = {.block = n < 4096 ? 256 : 0}, P = {.block = S.block}; /* 0 is the default */
    blas_mp_resize(grid, &S, n, n);
    blas_mp_resize(grid, &P, n, n);

    blas_array_int64 i = {0}, j = {0};
    locate(gpu, grid, S, &i, &j);
    const double step = 3.14159265358979323846 / (double)(n + 1);
    blas_eval(gpu, "S = sqrt(2.0 / (n + 1)) * sin(step * ((i + 1) * (j + 1) % (2 * n + 2)))",
              blas_as("S", S.local), i, j, n, step);

    blas_mp_gemm(grid, CUBLAS_OP_N, CUBLAS_OP_N, 1, S, S, 0, P);

    /* Each process checks its own part, and its own calls. */
    int64_t wrong = 0;
    const double bound = (double)(n + 16) * DBL_EPSILON;
    blas_eval(gpu, "wrong = sum(!(abs(P - (i == j)) <= bound))", &wrong, blas_as("P", P.local), i,
              j, bound);
    int failed = blas_check(gpu) != CUBLAS_STATUS_SUCCESS, rank = 0;
    if (failed)
        fprintf(stderr, "%s\n", blas_message(gpu));
    else if (wrong)
        fprintf(stderr, "%lld elements of S S are wrong\n", (long long)wrong);
    failed |= wrong != 0;
    MPI_Allreduce(MPI_IN_PLACE, &failed, 1, MPI_INT, MPI_LOR, MPI_COMM_WORLD);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (!failed && !rank) printf("S S is the %lld x %lld identity\n", (long long)n, (long long)n);

    blas_grid_destroy(grid);
    blas_destroy(gpu);
    MPI_Finalize();
    return failed;
}
