/* The interface of the library that does the distributed arithmetic: cuBLASMp (cublasmp.h), or on
 * the host PBLAS (pblas.h). Layout, transfers, checks and messages are the same code on both. */
#ifndef TGBLAS_MP_BACKEND_H
#define TGBLAS_MP_BACKEND_H

#include <mpi.h>

#include "../context/call.h"

/* A process grid's shape, and one process's coordinates in it. Ranks fill the grid row by row. */
typedef struct {
    int32_t rows, cols, row, col;
} tgblas_grid_coords;

/* A distributed matrix: its global shape, and this process's local matrix, which is
 * column-major. */
typedef struct {
    int64_t rows, cols;
    void *data;
    int64_t ld, local_cols;
} tgblas_mp_matrix;

typedef enum { TGBLAS_MP_GEMM, TGBLAS_MP_TRSM, TGBLAS_MP_SYRK, TGBLAS_MP_GEADD } tgblas_mp_routine;

/* One distributed operation. `c` is the output, also for trsm. No size is 0, and alpha is not 0. */
typedef struct {
    tgblas_mp_routine routine;
    cublasSideMode_t side;
    cublasFillMode_t uplo;
    cublasOperation_t transa, transb;
    cublasDiagType_t diag;
    cuDoubleComplex alpha, beta; /* each holds a value of the call's type in its first bytes */
    tgblas_mp_matrix a, b, c;
    int64_t k, block;
} tgblas_mp_desc;

typedef struct {
    void *device, *host;
    size_t device_bytes, host_bytes;
} tgblas_mp_workspace;

/* A back end's state for one grid, initially all zeros. */
typedef struct tgblas_mp_backend tgblas_mp_backend;

/* Does one phase of setting up a grid; each back end defines TGBLAS_MP_OPEN_PHASES. This function
 * and the next two report failures in `call`, and are entered only if no process has failed yet. */
static void tgblas_mp_backend_open(tgblas_call *call, tgblas_mp_backend *backend, MPI_Comm comm,
                                   tgblas_grid_coords coords, int32_t phase);

/* Checks that the back end supports the operation, and sets the sizes of the workspace it needs. */
static void tgblas_mp_backend_prepare(tgblas_call *call, tgblas_mp_backend *backend,
                                      const tgblas_mp_desc *desc, tgblas_mp_workspace *workspace);

/* Queues the operation on the context's stream. The host workspace may be freed on return. */
static void tgblas_mp_backend_run(tgblas_call *call, tgblas_mp_backend *backend,
                                  const tgblas_mp_desc *desc, tgblas_mp_workspace *workspace);

/* Frees the state, even if it was only partly set up. */
static void tgblas_mp_backend_close(blas_ctx *ctx, tgblas_mp_backend *backend);

#endif
