/* The descriptor of a distributed operation, and the other types that the back ends take. */
#ifndef TGBLAS_MP_DESC_H
#define TGBLAS_MP_DESC_H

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

#endif
