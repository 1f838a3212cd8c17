/* A bfloat16 layer, gelu(x Wᵀ + bias), laid out as torch.nn.Linear holds it. Its baselines are in
 * pytorch/large_calls.py. */
#include <math.h>
#include <threads.h>

#include "../common/groups.h"
#include "gemm/product.h"

enum { TOKENS = 16384, INPUTS = 768, OUTPUTS = 3072 };

typedef struct {
    blas_ctx *gpu;
    blas_bf16 *x, *weights, *bias, *y;
} operands;

static void layer(void *user) {
    const operands *w = user;
    blas_mat_linear(w->gpu, blas_row_major(w->x, TOKENS, INPUTS, 0),
                    blas_transposed(blas_row_major(w->weights, OUTPUTS, INPUTS, 0)),
                    blas_row_major(w->bias, 1, OUTPUTS, 0), BLAS_GELU,
                    blas_row_major(w->y, TOKENS, OUTPUTS, 0));
}

/* The baselines run in another process, so they cannot be interleaved with this call. Clocks drop
 * under load, so every side rests equally long and then runs equally long. The details of the
 * result pass these settings on. */
static void time_after_rest(result *r, timed_call call) {
    enum { MAX_SAMPLES = 4096, REPEATS = 40 };
    const double rest = 0.3, duration = 0.5;
    double samples[MAX_SAMPLES];
    int32_t count = 0;
    wait_for_device();
    (void)thrd_sleep(&(struct timespec){.tv_nsec = (long)(rest * 1e9)}, NULL);
    const double end = now() + duration;
    do samples[count++] = time_calls(call, REPEATS);
    while (now() < end && count < MAX_SAMPLES);
    r->seconds = median(samples, count);
    add_detail(r, "rest", rest);
    add_detail(r, "duration", duration);
    add_detail(r, "repeats", REPEATS);
}

void bench_linear(void) {
    const random_matrix bias = {AS_BF16, 1, OUTPUTS, .scale = 1, .seed = 3};
    const product p = {{AS_BF16, TOKENS, INPUTS, .row_major = true, .scale = 1, .seed = 1},
                       {AS_BF16, INPUTS, OUTPUTS, .scale = 1 / sqrt(INPUTS), .seed = 2},
                       &bias};
    const size_t bytes = bytes_of(AS_BF16, (int64_t)TOKENS * OUTPUTS);
    void *host = host_memory(bytes);
    operands w = {.gpu = blas_create(NULL)};
    require_success(w.gpu);
    w.x = on_device(&p.A, AS_BF16, host);
    w.weights = on_device(&p.B, AS_BF16, host);
    w.bias = on_device(&bias, AS_BF16, host);
    w.y = device_memory(bytes);

    result r = {"linear", "bfloat16", .n = OUTPUTS, .k = INPUTS};
    add_detail(&r, "m", TOKENS);
    const timed_call call = {layer, &w};
    fetch_answer(call, w.y, bytes, host);
    const double error = sampled_error(&p, host);
    time_after_rest(&r, call);
    r.correct = succeeded(w.gpu);
    report_with_errors(&r, error, 0, 0x1p-7);

    blas_destroy(w.gpu);
    void *const allocations[] = {w.x, w.weights, w.bias, w.y};
    for (int32_t i = 0; i < COUNT_OF(allocations); i++) free_device_memory(allocations[i]);
    free(host);
}
