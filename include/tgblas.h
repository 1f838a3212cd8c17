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

#include "tgblas/checked/linear.h"
#include "tgblas/checked/matrix.h"
#include "tgblas/checked/product.h"
#include "tgblas/checked/reduce.h"
#include "tgblas/checked/solve.h"
#include "tgblas/checked/symmetric.h"
#include "tgblas/checked/transfer.h"
#include "tgblas/checked/triangular.h"
#include "tgblas/checked/update.h"
#include "tgblas/checked/vector.h"

#endif
