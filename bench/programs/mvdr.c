/* Times the MVDR example's weights, and checks them. */
#define main mvdr_main
#include "../../examples/mvdr.c" /* NOLINT(bugprone-suspicious-include) */
#undef main

#include "../common/groups.h"
#include "../common/timing.h"

typedef struct {
    blas_ctx *gpu;
    beamformer beamformer;
} state;

static void run_weights(void *user) {
    state *w = user;
    weights(w->gpu, &w->beamformer);
}

void bench_mvdr(void) {
    recording *samples = host_memory(BINS * sizeof *samples);
    beam *steering = host_memory(BINS * sizeof *steering),
         *found = host_memory(BINS * sizeof *found);
    receive(BINS, samples, steering);
    state w = {.gpu = blas_create(NULL)};
    w.beamformer = start(w.gpu, BINS, samples, steering);

    result r = {"mvdr", "C", .count = BINS, .correct = true};
    r.seconds =
        time_median((timed_call){run_weights, &w}, (schedule){.rounds = 5, .sample_seconds = 0.01});
    blas_download(w.gpu, &w.beamformer.w, found[0]);
    require_success(w.gpu);
    for (int64_t k = BINS - 1; k >= 0; k -= 63)
        r.correct &= is_right(samples[k], steering[k], found[k]);
    report(&r);
    free(samples);
    free(steering);
    free(found);
    blas_destroy(w.gpu);
}
