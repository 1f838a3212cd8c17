// The header in C++, and grids before MPI_Init and after MPI_Finalize.
#include <complex>
#include <cstdlib>
#include <cstring>

#include <tgblas/mp.h>

#define EXPECT(ok)                                                                                 \
    ((ok) ? (void)0 : (fprintf(stderr, "line %d: %s\n", __LINE__, blas_message(gpu)), exit(1)))

int main() {
    using number = std::complex<double>;
    blas_ctx *gpu = blas_create(nullptr);
    blas_mp_array(number) A, C;

    blas_grid *grid = blas_grid_create(gpu, MPI_COMM_WORLD, 0, 0);
    EXPECT(blas_check(gpu) == CUBLAS_STATUS_NOT_INITIALIZED &&
           strstr(blas_message(gpu), "MPI_Init"));
    blas_grid_destroy(grid);

    MPI_Init(nullptr, nullptr);
    grid = blas_grid_create(gpu, MPI_COMM_WORLD, 0, 0);
    number x(1, 2);
    blas_mp_resize(grid, &A, 1, 1);
    blas_mp_resize(grid, &C, 1, 1);
    blas_mp_upload(grid, &A, 0, blas_vector(&x, 1, 1));
    blas_mp_gemm(grid, CUBLAS_OP_C, CUBLAS_OP_N, number(0, 1), A, A, 0, C); // 5i
    blas_mp_syrk(grid, CUBLAS_FILL_MODE_LOWER, CUBLAS_OP_N, 0, A, 2, C);    // 10i
    blas_mp_geadd(grid, CUBLAS_OP_C, number(-2, 1), A, 1, C);               // 15i
    blas_mp_trsm(grid, CUBLAS_SIDE_LEFT, CUBLAS_FILL_MODE_LOWER, CUBLAS_OP_N, CUBLAS_DIAG_NON_UNIT,
                 1, A, C);
    blas_mp_download(grid, &C, 0, blas_vector(&x, 1, 1));
    EXPECT(blas_mp_row(grid, A, 0) == 0 && blas_mp_col(grid, A, 0) == 0);
    EXPECT(!blas_check(gpu) && std::abs(x - number(6, 3)) < 1e-14);
    MPI_Finalize();

    EXPECT(blas_mp_free(grid, &A) == CUBLAS_STATUS_NOT_INITIALIZED);
    blas_grid_destroy(grid);
    blas_destroy(gpu);
}
