/* The library with a macro around each thing that it calls, to count what it holds and to make
 * one chosen call fail. Include this before anything else. It governs one source file, so that
 * file makes its own contexts and leaves the shared one alone. */
#ifndef TESTS_FAULTS_FAULTS_H
#define TESTS_FAULTS_FAULTS_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

typedef enum { HOST_BLOCKS, DEVICE_BLOCKS, OBJECTS, RESOURCES } resource;

/* Atomic, because large transfers call CUDA from several threads. */
static _Atomic int64_t held[RESOURCES], calls_to_go;
static const char *_Atomic failed_call;

/* The nth call from now fails, counting from 1. */
static inline void fail_nth_call(int64_t n) {
    failed_call = NULL;
    calls_to_go = n;
}

/* The name of the call that was made to fail, or NULL if there were too few. */
static inline const char *disarm(void) {
    calls_to_go = 0;
    return failed_call;
}

static inline bool strikes(const char *name) {
    if (atomic_fetch_sub(&calls_to_go, 1) != 1) return false;
    failed_call = name;
    return true;
}

static inline void *counted(void *block) {
    held[HOST_BLOCKS] += block != NULL;
    return block;
}

static inline void *counted_realloc(void *block, size_t bytes) {
    return block ? realloc(block, bytes) : counted(malloc(bytes));
}

static inline void counted_free(void *block) {
    held[HOST_BLOCKS] -= block != NULL;
    free(block);
}

#ifndef TGBLAS_HOST
#include "cuda_faults.h"
#endif

#define malloc(bytes) (strikes("malloc") ? NULL : counted(malloc(bytes)))
#define calloc(n, size) (strikes("calloc") ? NULL : counted(calloc(n, size)))
#define realloc(block, bytes) (strikes("realloc") ? NULL : counted_realloc(block, bytes))
#define free(block) counted_free(block)

#include <tgblas/backend/device.h>

#undef TGBLAS_ENTRY
#ifdef TGBLAS_HOST
#define TGBLAS_ENTRY(prefix, name, ...)                                                            \
    (strikes(#prefix #name) ? CUBLAS_STATUS_EXECUTION_FAILED                                       \
                            : tgblas_host_##name(TGBLAS_HOST_##prefix, __VA_ARGS__))

static inline cublasStatus_t broken(tgblas_device *device) {
    return tgblas_device_error(device, CUBLAS_STATUS_EXECUTION_FAILED, "made to fail");
}
#define BEFORE(f, device, ...) (strikes(#f) ? broken(device) : f(device, __VA_ARGS__))
#define AFTER(f, device, ...) ((void)f(device, __VA_ARGS__), OUTCOME(#f, device))
#define OUTCOME(name, device) (strikes(name) ? broken(device) : CUBLAS_STATUS_SUCCESS)

#define tgblas_device_copy(...) BEFORE(tgblas_device_copy, __VA_ARGS__)
#define tgblas_device_zero(...) BEFORE(tgblas_device_zero, __VA_ARGS__)
#define tgblas_device_transfer(...) BEFORE(tgblas_device_transfer, __VA_ARGS__)
#define tgblas_device_replay(...) BEFORE(tgblas_device_replay, __VA_ARGS__)
#define tgblas_device_free(...) AFTER(tgblas_device_free, __VA_ARGS__)
#define tgblas_device_end_recording(...) AFTER(tgblas_device_end_recording, __VA_ARGS__)
#define tgblas_device_wait(device) OUTCOME("tgblas_device_wait", device)
#define tgblas_device_trim(device) OUTCOME("tgblas_device_trim", device)
#define tgblas_device_begin_recording(device)                                                      \
    (strikes("tgblas_device_begin_recording") ? broken(device)                                     \
                                              : tgblas_device_begin_recording(device))

#include <tgblas/ops/elementwise/host.h>
#include <tgblas/ops/reduce/host.h>

#define tgblas_run_map(...) BEFORE(tgblas_run_map, __VA_ARGS__)
#define tgblas_run_reduce(...) BEFORE(tgblas_run_reduce, __VA_ARGS__)
#else
#define TGBLAS_ENTRY(prefix, name, ...)                                                            \
    (strikes(#prefix #name) ? CUBLAS_STATUS_EXECUTION_FAILED : prefix##name(__VA_ARGS__))
#endif

#include "support/views.h"

/* Each test starts with this, so that it is not blamed for what an earlier, failed test leaked. */
static inline void start_counting(void) {
    fail_nth_call(0);
    for (int32_t i = 0; i < RESOURCES; i++) held[i] = 0;
}

static inline void expect_nothing_held(void) {
    if (held[HOST_BLOCKS] || held[DEVICE_BLOCKS] || held[OBJECTS])
        fail_at(HERE,
                "left after blas_destroy: %" PRId64 " host blocks, %" PRId64
                " device blocks, %" PRId64 " CUDA objects",
                held[HOST_BLOCKS], held[DEVICE_BLOCKS], held[OBJECTS]);
}

#endif
