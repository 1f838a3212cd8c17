/* The seam. Each back end supplies the same names, and nothing above asks which one it has:
 *
 *   TGBLAS_BACKEND             "cuda" or "host"
 *   cuBLAS's types             and its functions on a handle's stream and modes
 *   TGBLAS_ENTRY(prefix, name, ...)  calls an entry point: (cublasS, gemv_64, ...)
 *   tgblas_entry_reason        why an entry point failed
 *   tgblas_device              a device with its handle, stream and memory pool
 *   tgblas_device_...          operations on it, ordered on its stream. They expect it to be the
 *                              current device, and leave a sentence in .reason when they fail. */
#ifndef TGBLAS_BACKEND_BACKEND_H
#define TGBLAS_BACKEND_BACKEND_H

#include "element.h"

#ifdef TGBLAS_HOST
#define TGBLAS_BACKEND "host"
#include "host/device.h"
#include "host/entry.h"
#include "host/work.h"
#else
#define TGBLAS_BACKEND "cuda"
#include "cuda/capture.h"
#include "cuda/device.h"
#include "cuda/entry.h"
#include "cuda/kernels/map.h"
#include "cuda/kernels/reduce.h"
#include "cuda/kernels/small_product.h"
#include "cuda/kernels/split.h"
#include "cuda/kernels/trmv.h"
#include "cuda/linear.h"
#include "cuda/staging.h"
#endif

#endif
