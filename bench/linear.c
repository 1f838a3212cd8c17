/* A bfloat16 layer, gelu(x Wᵀ + bias), laid out as torch.nn.Linear holds it. Its rivals are
 * PyTorch's, which rivals.py times in the way that the row describes. */
#include <math.h>

#include "product.h"

enum { TOKENS = 16384, INPUTS = 768, OUTPUTS = 3072 };

typedef struct {
    blas_ctx *gpu;
    blas_bf16 *x, *weights, *bias, *y;
} work;

static void layer(void *user) {
    const work *w = user;
    blas_mat_linear(w->gpu, blas_row_major(w->x, TOKENS, INPUTS, 0),
                    blas_transposed(blas_row_major(w->weights, OUTPUTS, INPUTS, 0)),
                    blas_row_major(w->bias, 1, OUTPUTS, 0), BLAS_GELU,
                    blas_row_major(w->y, TOKENS, OUTPUTS, 0));
}

int32_t linear(void *host) {
    const random_matrix bias = {AS_BF16, 1, OUTPUTS, .scale = 1, .seed = 3};
    const product p = {{AS_BF16, TOKENS, INPUTS, .row_major = true, .scale = 1, .seed = 1},
                       {AS_BF16, INPUTS, OUTPUTS, .scale = 1 / sqrt(INPUTS), .seed = 2},
                       &bias};
    const size_t bytes = bytes_of(AS_BF16, (int64_t)TOKENS * OUTPUTS);
    work w = {.gpu = blas_create(NULL)};
    require_success(w.gpu);
    w.x = on_device(&p.A, AS_BF16, host);
    w.weights = on_device(&p.B, AS_BF16, host);
    w.bias = on_device(&bias, AS_BF16, host);
    w.y = device_memory(bytes);

    result r = {"linear", "", .bound = 0x1p-7,
                .alone = {.rest = 0.3, .duration = 0.5, .calls = 40}};
    fetch_answer(layer, &w, w.y, bytes, host);
    r.errors[0] = sampled_error(&p, host);
    r.seconds[0] = time_alone(layer, &w, r.alone);
    r.failed = !went_well(w.gpu);

    blas_destroy(w.gpu);
    free_on_device((void *[]){w.x, w.weights, w.bias, w.y}, 4);
    return print_result(&p, &r);
}
