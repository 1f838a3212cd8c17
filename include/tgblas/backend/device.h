/* The seam. Each back end supplies the same names, and nothing above asks which one it has:
 *
 *   cuBLAS's types             and its functions on a handle's stream and modes
 *   TGBLAS_ENTRY(prefix, name, ...)  calls an entry point: (cublasS, gemv_64, ...)
 *   TGBLAS_XT_ENTRY            the same on a cuBLASXt handle
 *   tgblas_entry_..._16        the routines for 16-bit operands
 *   tgblas_entry_reason        why an entry point failed
 *   tgblas_device              a device with its handle, stream and memory pool
 *   tgblas_device_...          operations on it
 *   TGBLAS_REPLAY_CALLS_STEPS  whether a replay calls the graph's steps again
 *
 * Those are memory, transfers and recording, and with kernels.h the work of work.h and formula.h.
 * They are ordered on the device's stream, expect it to be current, and leave a sentence in .reason
 * on failure. */
#ifndef TGBLAS_BACKEND_DEVICE_H
#define TGBLAS_BACKEND_DEVICE_H

#include "../types/element.h"

/* Whether checked calls take the CUDA dispatch and kernels, ops/NAME/cuda.h, or else the host's
 * loops, ops/NAME/host.h. The tests define TGBLAS_EMULATOR beside TGBLAS_HOST to run the kernels on
 * the CPU; see cuda/jit/launcher.h. */
#if !defined(TGBLAS_HOST) || defined(TGBLAS_EMULATOR)
#define TGBLAS_HAS_KERNELS 1
#else
#define TGBLAS_HAS_KERNELS 0
#endif

#ifdef TGBLAS_HOST
#include "host/device.h"
#include "host/entry.h"
#else
#include "cuda/entry.h" /* first: it says if the toolkit is too old */

#include "cuda/capture.h"
#include "cuda/lifetime.h"
#endif

#endif
