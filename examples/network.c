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

/* Random floats between -largest and largest. The host gets them as they are, for the check, and
 * the result has them rounded. */
static blas_array_bf16 random_matrix(blas_ctx *gpu, int64_t rows, int64_t cols, float largest,
                                     float *host) {
    static int64_t seed;
    blas_array_float exact = blas_new(gpu, float, BLAS_ROW_MAJOR, rows, cols);
    blas_array_bf16 rounded = blas_new(gpu, blas_bf16, BLAS_ROW_MAJOR, rows, cols);
    seed++;
    blas_eval(gpu, "exact = largest * (2 * uniform(seed) - 1); rounded = exact", exact, rounded,
              largest, seed);
    blas_download(gpu, &exact, host);
    blas_free(gpu, &exact);
    return rounded;
}

int main(void) {
    blas_ctx *gpu = blas_create(NULL);
    blas_array_bf16 x = random_matrix(gpu, BATCH, widths[0], 1, values[0]);
    for (int32_t layer = 0; layer < LAYERS; layer++) {
        const int64_t in = widths[layer], out = widths[layer + 1];
        const blas_array_bf16 W = random_matrix(gpu, out, in, sqrtf(6 / (float)in), weights[layer]);
        const blas_array_bf16 bias = random_matrix(gpu, 1, out, 0.5f, biases[layer]);
        blas_array_bf16 y = blas_new(gpu, blas_bf16, BLAS_ROW_MAJOR, BATCH, out);
        blas_mat_linear(gpu, x, blas_transposed(W), bias,
                        layer < LAYERS - 1 ? BLAS_GELU : BLAS_IDENTITY, y);
        blas_free(gpu, &x);
        x = y;
        layer_in_float(layer);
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
