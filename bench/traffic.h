/* Trials of transfers and allocation. An outcome's `cublas` is the CUDA runtime's time. */
#ifndef BENCH_TRAFFIC_H
#define BENCH_TRAFFIC_H

#include "trial.h"

/* Both directions, between floats from malloc and an array, against cudaMemcpy. */
void run_transfers(rig *r, int64_t bytes, pace how, outcome *upload, outcome *download);

/* blas_resize and blas_free against cudaMallocAsync and cudaFreeAsync, on a pool that keeps its
 * memory. The naive way is cudaMalloc and cudaFree. */
outcome run_allocation(rig *r, int64_t bytes, pace how);

#endif
