/* Times a solver with CUDA events, so that restoring its input is left out. See operations.h. */
#include "operations.h"

#ifdef TGBLAS_HOST
typedef double event;

static event record_event(blas_ctx *gpu) { return (void)gpu, now(); }
static double seconds_between(event start, event end) { return end - start; }
#else
typedef cudaEvent_t event;

static event record_event(blas_ctx *gpu) {
    event e;
    require_cuda(cudaEventCreate(&e));
    require_cuda(cudaEventRecord(e, blas_stream(gpu)));
    return e;
}

/* Waits for `end`, and destroys both events. */
static double seconds_between(event start, event end) {
    float milliseconds;
    require_cuda(cudaEventSynchronize(end));
    require_cuda(cudaEventElapsedTime(&milliseconds, start, end));
    require_cuda(cudaEventDestroy(start));
    require_cuda(cudaEventDestroy(end));
    return 1e-3 * milliseconds;
}
#endif

enum { MAX_CALLS = 15 };

/* All the calls are queued before any is waited for, as in a program that keeps the device busy. */
static double median_of(int32_t calls, timed_call call, const job *j) {
    event starts[MAX_CALLS], ends[MAX_CALLS];
    double seconds[MAX_CALLS];
    for (int32_t i = 0; i < calls; i++) {
        if (j->of[C].flags & IN)
            copy_async(j->gpu, j->data[C], j->fixture->scratch, j->of[C].bytes);
        starts[i] = record_event(j->gpu);
        call.run(call.user);
        ends[i] = record_event(j->gpu);
    }
    for (int32_t i = 0; i < calls; i++) seconds[i] = seconds_between(starts[i], ends[i]);
    return median(seconds, calls);
}

double time_solver(timed_call call, const job *j) {
    const double short_call = 5e-4, long_call = 2e-2, once = median_of(1, call, j);
    return once > long_call ? once : median_of(once < short_call ? MAX_CALLS : 3, call, j);
}
