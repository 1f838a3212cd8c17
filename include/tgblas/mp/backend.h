/* What an engine is asked to do. cublasmp.h and pblas.h each supply:
 *
 *   tgblas_engine          its hold on a grid, which starts as zeros
 *   tgblas_engine_open     one of TGBLAS_ENGINE_STEPS steps
 *   tgblas_engine_prepare  says what workspace the work needs
 *   tgblas_engine_run      queues it on the context's stream, and is done with host workspace
 *   tgblas_engine_close
 *
 * All processes have succeeded so far whenever one of the middle three starts. */
#ifndef TGBLAS_MP_BACKEND_H
#define TGBLAS_MP_BACKEND_H

#include <mpi.h>

#include "../context/call.h"

/* A grid's shape, and a process's seat in it. Ranks fill it row by row. */
typedef struct {
    int32_t rows, cols, row, col;
} tgblas_seat;

/* The whole matrix's shape, and this process's part, which is column-major. */
typedef struct {
    int64_t rows, cols;
    void *data;
    int64_t ld, own_cols;
} tgblas_mp_matrix;

typedef enum { TGBLAS_MP_GEMM, TGBLAS_MP_TRSM, TGBLAS_MP_SYRK, TGBLAS_MP_GEADD } tgblas_mp_routine;

/* `c` is the output, also for trsm. No size is 0, and neither is alpha. */
typedef struct {
    tgblas_mp_routine routine;
    cublasSideMode_t side;
    cublasFillMode_t uplo;
    cublasOperation_t transa, transb;
    cublasDiagType_t diag;
    cuDoubleComplex alpha, beta; /* each starts with a number of the call's type */
    tgblas_mp_matrix a, b, c;
    int64_t k, block;
} tgblas_mp_work;

typedef struct {
    void *device, *host;
    size_t device_bytes, host_bytes;
} tgblas_mp_room;

#endif
