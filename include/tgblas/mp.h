/* Matrices distributed over MPI processes, on cuBLASMp or, with TGBLAS_HOST, on ScaLAPACK's PBLAS.
 * SPDX-License-Identifier: MIT
 *
 *     blas_grid *grid = blas_grid_create(gpu, MPI_COMM_WORLD, 0, 0);
 *     blas_mp_array(double) A = {0}, C = {0};
 *     blas_mp_resize(grid, &A, n, k);
 *     blas_mp_resize(grid, &C, n, n);
 *     blas_mp_upload(grid, &A, 0, blas_row_major(host, n, k, 0));
 *     blas_mp_gemm(grid, CUBLAS_OP_N, CUBLAS_OP_T, 1, A, A, 0, C);
 *     blas_grid_destroy(grid);
 *
 * The calls and their contracts are in mp/grid.h and mp/api.h. All but blas_mp_row and blas_mp_col
 * are collective: every process makes the call, and all get the same status. */
#ifndef TGBLAS_MP_H
#define TGBLAS_MP_H

#ifdef __has_include
#if !__has_include(<mpi.h>)
#error "tgblas/mp.h cannot find mpi.h: compile with mpicc"
#elif !defined(TGBLAS_HOST) && !(__has_include(<cublasmp.h>) && __has_include(<nccl.h>))
#error "tgblas/mp.h needs cublasmp.h and nccl.h: add their folders, or -DTGBLAS_HOST for the CPU"
#endif
#endif

#include "../tgblas.h"

/* Before ieee_begin.h, because in C++ they bring inline functions of the standard library. */
#include <mpi.h>
#ifndef TGBLAS_HOST
#include <cublasmp.h>
#endif

#include "types/ieee_begin.h"

#include "mp/api.h"

#include "types/ieee_end.h"

#endif
