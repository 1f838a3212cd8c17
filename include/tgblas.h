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
 * Define TGBLAS_HOST to run the same program on OpenBLAS, with no CUDA toolkit.
 *
 * This header adds the checked calls to <tgblas/core.h>. Each ops/NAME/api.h below has the
 * contracts of one family of them. All return a cublasStatus_t, and take these kinds of argument:
 *
 *     ctx           a blas_ctx *, from blas_create
 *     input         a blas_array or a view, in any layout; it is never written
 *     output        the same, but not const. It may overlap an input only where the
 *                   contract says so
 *     vector        an input or an output with one row or one column
 *     coefficient   a number, or a device view with one element or one for each matrix
 *
 * The operands of a call have one element type unless its contract says otherwise: S is float, D is
 * double, C and Z are their complex types, H is blas_half, B is blas_bf16, and FP8 is blas_fp8_e4m3
 * or blas_fp8_e5m2. If the output is a batch, each input is a batch of the same count, or one
 * matrix that the whole batch shares. */
#ifndef TGBLAS_TGBLAS_H
#define TGBLAS_TGBLAS_H

#include "tgblas/core.h"

#if !defined(TGBLAS_HOST) && defined(__has_include)
#if !__has_include(<nvrtc.h>) || !__has_include(<cublasLt.h>)
#error "tgblas.h needs the headers of NVRTC and cuBLASLt: install them, or include <tgblas/core.h>"
#endif
#endif

#include "tgblas/types/ieee_begin.h"

#include "tgblas/ops/cholesky/api.h"
#include "tgblas/ops/det/api.h"
#include "tgblas/ops/eigh/api.h"
#include "tgblas/ops/elementwise/api.h"
#include "tgblas/ops/formula/api.h"
#include "tgblas/ops/gemm/api.h"
#include "tgblas/ops/index_add/api.h"
#include "tgblas/ops/linear/api.h"
#include "tgblas/ops/lu/api.h"
#include "tgblas/ops/print/api.h"
#include "tgblas/ops/qr/api.h"
#include "tgblas/ops/reduce/api.h"
#include "tgblas/ops/svd/api.h"
#include "tgblas/ops/symmetric/api.h"
#include "tgblas/ops/topk/api.h"
#include "tgblas/ops/transfer/api.h"
#include "tgblas/ops/triangular/api.h"

#include "tgblas/types/ieee_end.h"

#endif
