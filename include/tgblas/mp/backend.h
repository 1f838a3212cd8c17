/* The interface of the library that does the distributed arithmetic: cuBLASMp (cublasmp.h), or on
 * the host PBLAS (pblas.h). Layout, transfers, checks and messages are the same code on both. */
#ifndef TGBLAS_MP_BACKEND_H
#define TGBLAS_MP_BACKEND_H

#include "desc.h"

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

#ifdef TGBLAS_HOST
#include "pblas.h"
#else
#include "cublasmp.h"
#endif

#endif
