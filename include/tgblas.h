/* tgblas: cuBLAS by type-free names, for C11. SPDX-License-Identifier: MIT
 *
 *     blas_ctx *gpu = blas_create(NULL);
 *     blas_array(float) x = {0};
 *     blas_upload(gpu, &x, host, n);
 *     blas_vec_scal(gpu, 2, x);
 *     blas_download(gpu, &x, host);
 *     if (blas_check(gpu)) puts(blas_message(gpu));
 *     blas_destroy(gpu);
 *
 * Define TGBLAS_HOST to run the same program on OpenBLAS, with no CUDA toolkit. */
#ifndef TGBLAS_TGBLAS_H
#define TGBLAS_TGBLAS_H

#if defined(__cplusplus) ? __cplusplus < 201703L                                                   \
                         : !defined(__STDC_VERSION__) || __STDC_VERSION__ < 201112L
#error "tgblas needs C11 or C++17: compile with -std=c11 or -std=c++17, or a later standard"
#endif

#if !defined(TGBLAS_HOST) && defined(__has_include)
#if !__has_include(<cublas_v2.h>)
#error "tgblas cannot find cublas_v2.h: add -I/usr/local/cuda/include, or -DTGBLAS_HOST for the CPU"
#endif
#endif

#include "tgblas/backend/backend.h"

#include "tgblas/context/array.h"
#include "tgblas/context/graph.h"
#include "tgblas/context/lifetime.h"
#include "tgblas/context/pinned.h"

#include "tgblas/pointer/batched.h"
#include "tgblas/pointer/extensions.h"
#include "tgblas/pointer/lapack.h"
#include "tgblas/pointer/level1.h"
#include "tgblas/pointer/level2.h"
#include "tgblas/pointer/level3.h"

#include "tgblas/checked/calls/linear.h"
#include "tgblas/checked/calls/matrix.h"
#include "tgblas/checked/calls/product.h"
#include "tgblas/checked/calls/reduce.h"
#include "tgblas/checked/calls/solve.h"
#include "tgblas/checked/calls/symmetric.h"
#include "tgblas/checked/calls/transfer.h"
#include "tgblas/checked/calls/triangular.h"
#include "tgblas/checked/calls/update.h"
#include "tgblas/checked/calls/vector.h"

#endif
