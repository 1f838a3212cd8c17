/* Whether an array operation slows down as more arrays are alive: the time for one among 100,000
 * over that among 10,000. The same number of arrays is worked on in both, spread evenly among the
 * rest, so that the ratio shows the library's bookkeeping and not the size of the caches. */
#include <stdio.h>
#include <stdlib.h>

#include <tgblas.h>

#include "clock.h"
#include "figure.h"

enum { FEW = 10000, MANY = 100000, WORKED_ON = 1000, SWEEPS = 10, ROUNDS = 15 };

typedef struct {
    blas_ctx *ctx;
    blas_array_float *arrays;
    int64_t count;
    double best; /* nanoseconds an operation */
} crowd;

static double time_operations(const crowd *c) {
    const double start = now();
    for (int64_t i = 0; i < (int64_t)SWEEPS * WORKED_ON; i++) {
        blas_array_float *const x = &c->arrays[i % WORKED_ON * (c->count / WORKED_ON)];
        blas_free(c->ctx, x);
        blas_resize_for_overwrite(c->ctx, x, 16);
        blas_zero(c->ctx, x);
        blas_vec_scal(c->ctx, 2, blas_slice(*x, 0, 8, 2));
    }
    if (blas_check(c->ctx)) return -1;
    return 1e9 * (now() - start) / (4.0 * SWEEPS * WORKED_ON);
}

int main(void) {
    static blas_array_float few[FEW], many[MANY];
    crowd crowds[] = {{blas_create(NULL), few, FEW, 0}, {blas_create(NULL), many, MANY, 0}};
    for (crowd *c = crowds; c < crowds + 2; c++)
        for (int64_t i = 0; i < c->count; i++) blas_resize(c->ctx, &c->arrays[i], 16);

    bool failed = false;
    for (int32_t turn = 0; turn < 2 * ROUNDS && !failed; turn++) {
        crowd *const c = &crowds[turn % 2];
        const double taken = time_operations(c);
        failed = taken < 0;
        if (failed) fprintf(stderr, "%s\n", blas_message(c->ctx));
        if (turn < 2 || taken < c->best) c->best = taken;
    }
    if (!failed) {
        printf("%s: %.0f ns an operation among %d arrays, %.0f among %d: ratio %.2f\n",
               TGBLAS_BACKEND, crowds[0].best, FEW, crowds[1].best, MANY,
               crowds[1].best / crowds[0].best);
        keep_figure("an operation among few arrays", 1e-9 * crowds[0].best, 0);
        keep_figure("an operation among many arrays", 1e-9 * crowds[1].best, 0);
    }
    for (crowd *c = crowds; c < crowds + 2; c++) blas_destroy(c->ctx);
    return failed;
}
