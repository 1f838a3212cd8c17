/* Times the GPT-2 example's forward pass. It reads gpt2.bin in the current folder, and writes the
 * logits to logits.bin as row-major floats. pytorch/programs.py writes the model and checks the
 * logits. */
#define main gpt2_main
#include "../../examples/gpt2.c" /* NOLINT(bugprone-suspicious-include) */
#undef main

#include "../common/groups.h"
#include "../common/timing.h"

typedef struct {
    blas_ctx *gpu;
    model model;
} state;

static void run_forward(void *user) {
    state *w = user;
    w->model.cached = 0;
    forward(w->gpu, &w->model);
}

void bench_gpt2(void) {
    FILE *in = fopen("gpt2.bin", "rb"), *out = in ? fopen("logits.bin", "wb") : NULL;
    require(in && out, "opening gpt2.bin and logits.bin");
    state w = {.gpu = blas_create(NULL)};
    const bool loaded = load(w.gpu, in, &w.model);
    require_success(w.gpu);
    require(loaded && !fclose(in), "reading the model");

    const double seconds =
        time_median((timed_call){run_forward, &w}, (schedule){.rounds = 5, .sample_seconds = 0.04});

    float *logits = host_memory((size_t)w.model.logits.size * sizeof *logits);
    blas_download(w.gpu, &w.model.logits, logits);
    require_success(w.gpu);
    const size_t count = (size_t)(w.model.length * w.model.vocabulary);
    require(fwrite(logits, sizeof *logits, count, out) == count && !fclose(out), "writing logits");
    report(&(result){"gpt2", "S", .n = w.model.length, .correct = true, .seconds = seconds});
    free(logits);
    free(w.model.blocks);
    blas_destroy(w.gpu);
}
