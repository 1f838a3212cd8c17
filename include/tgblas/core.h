/* The core of tgblas: cuBLAS's routines without the type letter, contexts and arrays.
 * SPDX-License-Identifier: MIT
 *
 *     blas_ctx *gpu = blas_create(NULL);
 *     blas_array(float) x = {0};
 *     blas_upload(gpu, &x, host, n);
 *     blas_scal(gpu, n, 2, x.data, 1);
 *     blas_download(gpu, &x, host);
 *     if (blas_check(gpu)) puts(blas_message(gpu));
 *     blas_destroy(gpu);
 *
 * Link with -lcublas -lcudart. <tgblas.h> adds views and checked calls. */
#ifndef TGBLAS_CORE_H
#define TGBLAS_CORE_H

#if defined(__cplusplus) ? __cplusplus < 201703L                                                   \
                         : !defined(__STDC_VERSION__) || __STDC_VERSION__ < 201112L
#error "tgblas needs C11 or C++17: compile with -std=c11 or -std=c++17, or a later standard"
#endif

#if !defined(TGBLAS_HOST) && defined(__has_include)
#if !__has_include(<cublas_v2.h>)
#error "tgblas cannot find cublas_v2.h: add -I/usr/local/cuda/include, or -DTGBLAS_HOST for the CPU"
#endif
#endif

#include "types/ieee_begin.h"

#include "context/array.h"
#include "context/check.h"
#include "context/graph.h"
#include "context/lifetime.h"
#include "context/pinned.h"

#include "pointer/batched.h"
#include "pointer/extensions.h"
#include "pointer/lapack.h"
#include "pointer/level1.h"
#include "pointer/level2.h"
#include "pointer/level3.h"

#include "types/ieee_end.h"

#endif
