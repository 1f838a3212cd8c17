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

#include "tgblas/core.h"

#if !defined(TGBLAS_HOST) && defined(__has_include)
#if !__has_include(<nvrtc.h>) || !__has_include(<cublasLt.h>)
#error "tgblas.h needs the headers of NVRTC and cuBLASLt: install them, or include <tgblas/core.h>"
#endif
#endif

#include "tgblas/types/ieee_begin.h"

#include "tgblas/checked/calls/linear.h"
#include "tgblas/checked/calls/matrix.h"
#include "tgblas/checked/calls/print.h"
#include "tgblas/checked/calls/product.h"
#include "tgblas/checked/calls/reduce.h"
#include "tgblas/checked/calls/solve.h"
#include "tgblas/checked/calls/symmetric.h"
#include "tgblas/checked/calls/transfer.h"
#include "tgblas/checked/calls/triangular.h"
#include "tgblas/checked/calls/update.h"
#include "tgblas/checked/calls/vector.h"
#include "tgblas/ops/formula/api.h"

#include "tgblas/types/ieee_end.h"

#endif
