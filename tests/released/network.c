/* The forward pass of a three-layer network in bfloat16, one call a layer, checked against plain
 * loops in float. The weights are outputs x inputs and row-major, as torch.nn.Linear holds them. */
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <tgblas.h>

enum { BATCH = 64, LAYERS = 3, WIDEST = 512, CLASSES = 16 };
static const int64_t widths[LAYERS + 1] = {256, WIDEST, WIDEST, CLASSES};

static float weights[LAYERS][WIDEST * WIDEST], biases[LAYERS][WIDEST];
static float values[LAYERS + 1][BATCH * WIDEST]; /* the input, then each layer's output */
static blas_bf16 scores[BATCH * CLASSES];

static void randomize(float *x, int64_t count, float largest, uint32_t *state) {
    for (int64_t i = 0; i < count; i++) {
        *state = *state * 1664525u + 1013904223u;
        x[i] = largest * ((float)(*state >> 8) * 0x1p-23f - 1);
    }
}

static float gelu(float x) { return x / 2 * (1 + tanhf(0.7978846f * (x + 0.044715f * x * x * x))); }

static void layer_in_float(int32_t layer) {
    const int64_t in = widths[layer], out = widths[layer + 1];
    for (int64_t i = 0; i < BATCH; i++)
        for (int64_t j = 0; j < out; j++) {
            float sum = biases[layer][j];
            for (int64_t k = 0; k < in; k++)
                sum += values[layer][i * in + k] * weights[layer][j * in + k];
            values[layer + 1][i * out + j] = layer < LAYERS - 1 ? gelu(sum) : sum;
        }
}

/* Floats go up as they are, and the device rounds them. */
static blas_array_bf16 upload_rounded(blas_ctx *gpu, const float *host, int64_t rows,
                                      int64_t cols) {
    blas_array_float exact = {.order = BLAS_ROW_MAJOR};
    blas_array_bf16 rounded = {.order = BLAS_ROW_MAJOR};
    blas_upload(gpu, &exact, host, rows, cols);
    blas_resize(gpu, &rounded, rows, cols);
    blas_mat_copy(gpu, exact, rounded);
    blas_free(gpu, &exact);
    return rounded;
}

int main(void) {
    uint32_t state = 1;
    randomize(values[0], BATCH * widths[0], 1, &state);
    for (int32_t layer = 0; layer < LAYERS; layer++) {
        const int64_t in = widths[layer], out = widths[layer + 1];
        randomize(weights[layer], out * in, sqrtf(6 / (float)in), &state);
        randomize(biases[layer], out, 0.5f, &state);
        layer_in_float(layer);
    }

    blas_ctx *gpu = blas_create(NULL);
    blas_array_bf16 x = upload_rounded(gpu, values[0], BATCH, widths[0]);
    for (int32_t layer = 0; layer < LAYERS; layer++) {
        const int64_t in = widths[layer], out = widths[layer + 1];
        const blas_array_bf16 W = upload_rounded(gpu, weights[layer], out, in);
        const blas_array_bf16 bias = upload_rounded(gpu, biases[layer], 1, out);
        blas_array_bf16 y = {.order = BLAS_ROW_MAJOR};
        blas_resize(gpu, &y, BATCH, out);
        blas_mat_linear(gpu, x, blas_transposed(W), bias,
                        layer < LAYERS - 1 ? BLAS_GELU : BLAS_IDENTITY, y);
        blas_free(gpu, &x);
        x = y;
    }
    blas_download(gpu, &x, scores);

    const bool failed = blas_check(gpu) != CUBLAS_STATUS_SUCCESS;
    if (failed) fprintf(stderr, "%s\n", blas_message(gpu));
    blas_destroy(gpu);
    if (failed) return 1;

    float error = 0, norm = 0;
    for (int32_t i = 0; i < BATCH * CLASSES; i++) {
        error = hypotf(error, blas_bf16_to_float(scores[i]) - values[LAYERS][i]);
        norm = hypotf(norm, values[LAYERS][i]);
    }
    /* The input is rounded to 8 bits, and so are each layer's weights and output. */
    const float tolerance = (1 + 2 * LAYERS) * 0x1p-8f;
    printf("%d x %d scores in bfloat16 are within %.2f%% of float's\n", BATCH, CLASSES,
           100 * error / norm);
    return !(error <= tolerance * norm);
}
