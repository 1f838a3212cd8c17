/* For each operation's dispatch.c, which tests which kernels a call launches on each side of each
 * tuning threshold. The answers are for the operation's random.c to check. */
#ifndef TESTS_OPS_COMMON_DISPATCH_H
#define TESTS_OPS_COMMON_DISPATCH_H

#include <inttypes.h>

#include "support/launches.h"
#include "support/views.h"

typedef struct {
    const char *kernel;
    int64_t launches;
} launch_count;

/* The call launches these kernels so many times, and no other. */
#define EXPECT_LAUNCHES(ctx, call, ...)                                                            \
    do {                                                                                           \
        launch_count wanted[] = {__VA_ARGS__, {NULL, 0}};                                          \
        add_launches_so_far(ctx, wanted);                                                          \
        expect_success_on(ctx, call);                                                              \
        expect_launches(HERE, ctx, wanted);                                                        \
    } while (0)
#define EXPECT_CUBLAS(call) EXPECT_LAUNCHES(gpu, call, {"map", 0})
#define EXPECT_KERNEL(name, call) EXPECT_LAUNCHES(gpu, call, {name, 1})

/* Turns each count into the total that is wanted after the call. The last entry, which has no name,
 * counts all kernels. */
static inline void add_launches_so_far(const blas_ctx *ctx, launch_count *wanted) {
    int64_t total = 0;
    for (; wanted->kernel; wanted++) {
        total += wanted->launches;
        wanted->launches += launches_of(ctx, wanted->kernel);
    }
    wanted->launches = total + launches_of(ctx, NULL);
}

static inline void expect_launches(source_line where, blas_ctx *ctx, const launch_count *wanted) {
    if (!tgblas_is_recording(ctx)) expect_success_on_at(where, ctx, blas_check(ctx));
    do {
        const int64_t extra = launches_of(ctx, wanted->kernel) - wanted->launches;
        if (extra)
            fail_at(where, "%+" PRId64 " launch(es) of %s", extra,
                    wanted->kernel ? wanted->kernel : "any kernel");
    } while (wanted++->kernel);
}

static inline blas_view_float zeros(int64_t rows, int64_t cols, int64_t count) {
    const size_t bytes = (size_t)(rows * cols * count) * sizeof(float);
    float *const p = place_bytes(test_memory(bytes), bytes);
    return blas_batch(blas_col_major(p, rows, cols, 0), count, rows * cols);
}

#define FIRST(x, n) blas_slice(x, 0, n, 1)

#endif
