/* Compiling all the kernels of a long sequence of launches at the same time, so that its first run
 * waits only for the slowest.
 *
 * The sequence starts as usual, and so costs nothing extra once its kernels are cached. From the
 * first kernel that is missing it becomes a dry run, which launches nothing and only lists the
 * missing ones. Each of those is then compiled on its own thread, and the sequence runs again from
 * the start. */
#ifndef TGBLAS_OPS_COMMON_COMPILE_TOGETHER_H
#define TGBLAS_OPS_COMMON_COMPILE_TOGETHER_H

#include "dispatch.h"
#if TGBLAS_HAS_KERNELS
#include "../../backend/cuda/jit/launcher.h"
#endif

/* A function that launches kernels, and may be run twice. Its launches up to the first missing
 * kernel really run both times, so they must not overwrite their own inputs. After that kernel the
 * data is undefined, so the function must test tgblas_is_dry_run before a library call that could
 * hang or fail on such data. */
typedef void tgblas_sequence(tgblas_call *call, const void *args);

#if TGBLAS_HAS_KERNELS && !defined(TGBLAS_EMULATOR)
typedef struct {
    tgblas_missing_kernel *kernel;
    char *code;
    tgblas_thread thread;
    bool has_thread;
} tgblas_compile_job;

static inline void *tgblas_run_compile_job(void *argument) {
    tgblas_compile_job *job = (tgblas_compile_job *)argument;
    tgblas_compile(job->kernel->source, &job->code, &job->kernel->entry->log);
    return NULL;
}

TGBLAS_COLD void tgblas_compile_missing_kernels(tgblas_device *device,
                                                tgblas_missing_kernels *missing) {
    tgblas_compile_job jobs[TGBLAS_MAX_COMPILING_THREADS];
    for (int32_t i = 0; i < missing->count; i++) {
        jobs[i].kernel = &missing->of[i];
        jobs[i].has_thread =
            tgblas_start_thread(&jobs[i].thread, tgblas_run_compile_job, &jobs[i], 0);
    }
    for (int32_t i = 0; i < missing->count; i++) {
        if (jobs[i].has_thread)
            tgblas_join_thread(jobs[i].thread);
        else
            (void)tgblas_run_compile_job(&jobs[i]);
        tgblas_load_code(device, missing->of[i].entry, jobs[i].code);
    }
}

/* A graph would record the start of the sequence twice, so a recording compiles one at a time. */
TGBLAS_COLD void tgblas_run_compiling_together(tgblas_call *call, tgblas_sequence *run,
                                               const void *args) {
    if (!tgblas_ok(call)) return;
    tgblas_device *device = &call->ctx->device;
    if (!device->driver.missing && !tgblas_is_recording(call->ctx)) {
        const tgblas_workspace_mark mark = tgblas_mark_workspace(call);
        tgblas_missing_kernels missing;
        missing.count = 0;
        device->driver.missing = &missing;
        run(call, args);
        device->driver.missing = NULL;
        if (!missing.count) return;
        tgblas_compile_missing_kernels(device, &missing);
        tgblas_release_workspace(call, mark);
    }
    if (tgblas_ok(call)) run(call, args);
}
#elif TGBLAS_HAS_KERNELS
/* The emulator starts every sequence with a dry run, which tests that it is harmless. */
static inline void tgblas_run_compiling_together(tgblas_call *call, tgblas_sequence *run,
                                                 const void *args) {
    if (tgblas_ok(call) && !tgblas_is_dry_run(&call->ctx->device) &&
        !tgblas_is_recording(call->ctx)) {
        const tgblas_workspace_mark mark = tgblas_mark_workspace(call);
        tgblas_emulate_dry_run(true);
        run(call, args);
        tgblas_emulate_dry_run(false);
        tgblas_release_workspace(call, mark);
    }
    if (tgblas_ok(call)) run(call, args);
}
#else
static inline bool tgblas_is_dry_run(const tgblas_device *device) {
    (void)device;
    return false;
}

static inline void tgblas_run_compiling_together(tgblas_call *call, tgblas_sequence *run,
                                                 const void *args) {
    if (tgblas_ok(call)) run(call, args);
}
#endif

#endif
