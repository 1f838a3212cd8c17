/* Times a step of the k-means example on normal random points, and checks one point and its centre.
 */
#define main k_means_main
#include "../../examples/k_means.c" /* NOLINT(bugprone-suspicious-include) */
#undef main

#include "../common/groups.h"
#include "../common/timing.h"

#ifdef TGBLAS_HOST
enum { POINTS = 10000 };
#else
enum { POINTS = 1000000 };
#endif
enum { DIMENSIONS = 128, CENTRES = 1024 };

typedef struct {
    blas_ctx *gpu;
    clusters clusters;
} state;

static void run_step(void *user) {
    state *w = user;
    (void)step(w->gpu, &w->clusters);
}

/* The last centre starts as one of the points. After a step that point must have its label, and it
 * must be the mean of all those that do. */
static bool first_step_is_right(state *w) {
    const clusters *c = &w->clusters;
    const int64_t last = CENTRES - 1, point = last * (POINTS / CENTRES);
    int label = -1;
    float error = NAN;
    run_step(w);
    blas_get(w->gpu, blas_row(c->label, point), blas_vector(&label, 1, 1));
    blas_eval(w->gpu,
              "let member = label == last;"
              "error = max(abs(col_sum(member * X) / sum(member) - centre))",
              c->label, last, &error, c->X, blas_as("centre", blas_row(c->C, last)));
    return label == last && error < 1e-5F;
}

void bench_k_means(void) {
    state w = {.gpu = blas_create(NULL)};
    blas_array_float X = blas_new(w.gpu, float, BLAS_ROW_MAJOR, POINTS, DIMENSIONS);
    blas_eval(w.gpu, "X = normal(1)", X);
    w.clusters = start(w.gpu, X, CENTRES);

    result r = {"k-means", "S", .n = DIMENSIONS, .k = CENTRES, .count = POINTS};
    r.correct = first_step_is_right(&w);
    r.seconds =
        time_median((timed_call){run_step, &w}, (schedule){.rounds = 5, .sample_seconds = 0.01});
    r.correct &= succeeded(w.gpu);
    report(&r);
    blas_destroy(w.gpu);
}
