/* The back-end interface: everything that both cuda/ and host/ define. The back end is chosen at
 * compile time, by TGBLAS_HOST, and context/, pointer/ and view/ use nothing else of it.
 *
 * Besides the functions below, a back end provides cuBLAS's types, its functions on a handle's
 * stream and modes, and these names:
 *
 *   TGBLAS_ENTRY(prefix, name, ...)  calls a cuBLAS routine: TGBLAS_ENTRY(cublasS, gemv_64, h, ...)
 *   TGBLAS_XT_ENTRY, TGBLAS_XT_SIZE  the same for cuBLASXt, and a size in the type that it takes
 *   TGBLAS_HAS_GROUPED_GEMM          whether cublas?gemmGroupedBatched exists
 *   tgblas_recording                 a recorded graph
 *   TGBLAS_REPLAY_RERUNS_CALLBACK        whether a replay runs the user's callback again
 *
 * The prototypes are `static` without `inline` because some definitions are TGBLAS_NOINLINE. */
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
#include "host/handle.h"
#else
#include "cuda/types.h"
#endif
#include "cuda/jit/compiled.h"
#include "gemm_args.h"

/* A device with its cuBLAS handle, stream and memory. The layers above may use the fields .id,
 * .handle, .reason and .error_flag, which both back ends have.
 *
 * Unless its contract says otherwise, a function on a device must be called between
 * tgblas_device_enter and tgblas_device_leave, works in the order of the handle's current stream,
 * and does not wait. On failure it points .reason to a message. */
typedef struct tgblas_device tgblas_device;

/* ---- Lifetime ---- */

/* The number of devices, or 0 if there is no driver. */
static int tgblas_device_count(void);

/* Binds a zeroed struct to device *id, or to the current device if `id` is NULL. This comes before
 * tgblas_device_enter, and does not change the current device. */
static cublasStatus_t tgblas_device_select(tgblas_device *device, const int *id);

/* Borrows `handle` if it is not NULL. Otherwise creates a handle on `stream`, or on a new stream if
 * that is NULL too. `memory_limit` is the context's, or 0. Close the device even if this fails. */
static cublasStatus_t tgblas_device_open(tgblas_device *device, cudaStream_t stream,
                                         cublasHandle_t handle, size_t memory_limit);

/* Waits, and frees all that the device owns. The caller frees its own allocations first. */
static void tgblas_device_close(tgblas_device *device);

/* Starts a call: makes the device current on this thread, and reads the handle's stream. Returns
 * what was current before, for tgblas_device_leave. */
static void *tgblas_device_enter(tgblas_device *device);
static void tgblas_device_leave(tgblas_device *device, void *previous);

/* Sets .reason, which is not copied, and returns `status`. */
static cublasStatus_t tgblas_device_error(tgblas_device *device, cublasStatus_t status,
                                          const char *reason);

/* ---- Streams ---- */

/* The handle's stream, by the name that means that stream in the user's own CUDA calls. It is NULL
 * for a NULL handle. */
static cudaStream_t tgblas_user_stream(cublasHandle_t handle);

/* Waits for all of the context's work, on any stream. */
static cublasStatus_t tgblas_device_wait(tgblas_device *device);

/* Waits for the work that was queued on other streams before the user moved the handle. */
static cublasStatus_t tgblas_device_wait_for_other_streams(tgblas_device *device);

/* Declares, after a call's last wait, that no work is pending, so that moving the handle to another
 * stream now needs no later wait. */
static void tgblas_device_mark_idle(tgblas_device *device);

/* A stream fence: orders the rest of this call after earlier fenced calls on other streams. Use it
 * before touching memory that all calls share, such as workspace. */
static cublasStatus_t tgblas_device_fence(tgblas_device *device);

/* The fence to use before an array gets new memory. This stream may still be zeroing that memory,
 * or reading it for a freed array. So until the next wait, every change of stream is fenced too. */
static cublasStatus_t tgblas_device_fence_new_memory(tgblas_device *device);

/* ---- Memory ---- */

/* Allocates device memory, from the pool unless `unpooled`. Only unpooled memory may be allocated
 * during a capture. */
static cublasStatus_t tgblas_device_alloc(tgblas_device *device, void **data, size_t bytes,
                                          bool unpooled, bool zeroed);

/* `unpooled` must be as it was for the allocation. Freeing memory that is in no pool waits. */
static cublasStatus_t tgblas_device_free(tgblas_device *device, void *data, bool unpooled);

/* Waits, then frees what is only kept for reuse: the pool's unused memory and staging buffers. */
static cublasStatus_t tgblas_device_trim(tgblas_device *device);

/* If unused memory takes the pool past `limit` bytes, waits and frees that memory. */
static cublasStatus_t tgblas_device_trim_to_limit(tgblas_device *device, size_t limit);

/* Allocate and free pinned host memory, which kernels can access too. */
static cublasStatus_t tgblas_device_pin(tgblas_device *device, void **data, size_t bytes);
static cublasStatus_t tgblas_device_unpin(tgblas_device *device, void *data);

/* Whether all of [begin, end) is mapped on the device at the same addresses, as pinned memory is.
 * The host always answers no. */
static bool tgblas_device_is_mapped(tgblas_device *device, uintptr_t begin, uintptr_t end);

/* Whether a kernel may access the first and the last byte of [begin, end), which is in none of the
 * context's allocations. The host always answers yes. */
static bool tgblas_device_can_access(tgblas_device *device, uintptr_t begin, uintptr_t end);

/* ---- Copies ---- */

static cublasStatus_t tgblas_device_zero(tgblas_device *device, void *data, size_t bytes);

/* An asynchronous copy. Either side may be host or device memory. */
static cublasStatus_t tgblas_device_copy(tgblas_device *device, void *to, const void *from,
                                         size_t bytes);

/* Copies from (`upload`) or to any host memory, which the caller may reuse or read on return. It
 * waits, except for a small upload from pageable memory. */
static cublasStatus_t tgblas_device_transfer(tgblas_device *device, bool upload, void *to,
                                             const void *from, size_t bytes);

/* ---- Graphs and kernels ---- */

/* Whether the stream is being captured, by blas_record or by the user's own CUDA calls. */
static bool tgblas_device_is_captured(tgblas_device *device);

/* Between these two, work is recorded and does not run, and .handle may be another handle. */
static cublasStatus_t tgblas_device_begin_recording(tgblas_device *device);
static cublasStatus_t tgblas_device_end_recording(tgblas_device *device,
                                                  tgblas_recording *recording);

/* Launches a recording. If TGBLAS_REPLAY_RERUNS_CALLBACK, it calls run_callback(argument) instead.
 */
static cublasStatus_t tgblas_device_replay(tgblas_device *device, tgblas_recording recording,
                                           void (*run_callback)(void *), void *argument);

/* Frees a recording, which may be all zeros. A replay that is already queued still finishes. */
static void tgblas_device_destroy_recording(tgblas_device *device, tgblas_recording recording);

/* Waits for the kernels of a list to finish, then unloads them and empties the list. */
static void tgblas_device_unload(tgblas_device *device, tgblas_compiled **list);

/* ---- cuBLAS routines, which need only a handle ---- */

/* Why TGBLAS_ENTRY or one of the functions below returned `status`. */
static const char *tgblas_entry_reason(cublasHandle_t handle, cublasStatus_t status);

/* Level 1 on operands of the 16-bit type t, computed in float. alpha and asum's result are float;
 * c, s and the results of dot and nrm2 have type t. All follow the handle's pointer mode. */
static cublasStatus_t tgblas_entry_axpy_16(tgblas_type t, cublasHandle_t h, int64_t n,
                                           const void *alpha, const void *x, int64_t incx, void *y,
                                           int64_t incy);
static cublasStatus_t tgblas_entry_scal_16(tgblas_type t, cublasHandle_t h, int64_t n,
                                           const void *alpha, void *x, int64_t incx);
static cublasStatus_t tgblas_entry_dot_16(tgblas_type t, cublasHandle_t h, int64_t n, const void *x,
                                          int64_t incx, const void *y, int64_t incy, void *result);
static cublasStatus_t tgblas_entry_nrm2_16(tgblas_type t, cublasHandle_t h, int64_t n,
                                           const void *x, int64_t incx, void *result);
static cublasStatus_t tgblas_entry_asum_16(tgblas_type t, cublasHandle_t h, int64_t n,
                                           const void *x, int64_t incx, void *result);
static cublasStatus_t tgblas_entry_iamax_16(tgblas_type t, cublasHandle_t h, bool smallest,
                                            int64_t n, const void *x, int64_t incx,
                                            tgblas_type index_type, void *result);
static cublasStatus_t tgblas_entry_copy_16(tgblas_type t, cublasHandle_t h, int64_t n,
                                           const void *x, int64_t incx, void *y, int64_t incy);
static cublasStatus_t tgblas_entry_swap_16(tgblas_type t, cublasHandle_t h, int64_t n, void *x,
                                           int64_t incx, void *y, int64_t incy);
static cublasStatus_t tgblas_entry_rot_16(tgblas_type t, cublasHandle_t h, int64_t n, void *x,
                                          int64_t incx, void *y, int64_t incy, const void *c,
                                          const void *s);

/* cublasGemmEx and its batched forms: on 16-bit inputs, and on int8_t. They are two functions so
 * that a host program compiles only the one that it calls. */
static cublasStatus_t tgblas_entry_gemm_ex(cublasHandle_t h, const tgblas_gemm_args *g,
                                           const void *alpha, const void *beta);
static cublasStatus_t tgblas_entry_gemm_int8(cublasHandle_t h, const tgblas_gemm_args *g,
                                             const void *alpha, const void *beta);

/* Grouped gemm on the 16-bit type t. The scalars are float, and the sizes have the type `integers`.
 */
static cublasStatus_t tgblas_entry_gemm_grouped_16(
    tgblas_type t, cublasHandle_t h, tgblas_type integers, const cublasOperation_t *transa,
    const cublasOperation_t *transb, const void *m, const void *n, const void *k, const void *alpha,
    const void *A, const void *lda, const void *B, const void *ldb, const void *beta, const void *C,
    const void *ldc, int64_t groups, const void *sizes);

#ifdef TGBLAS_HOST
#include "host/device.h"
#include "host/entry.h"
#else
#include "cuda/entry.h" /* first, because it reports a toolkit that is too old */

#include "cuda/capture.h"
#include "cuda/lifetime.h"
#endif

#endif
