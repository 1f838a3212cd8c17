/* Chooses a palette of eight colours for a picture, by k-means: give each pixel its nearest colour,
 * move each colour to the mean of its pixels, and repeat until no pixel changes. */
#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <tgblas.h>

enum { SIDE = 128, PIXELS = SIDE * SIDE, CHANNELS = 3, COLOURS = 8, MAX_STEPS = 500 };

static uint8_t picture[PIXELS][CHANNELS];
static int indexed[PIXELS];
static float palette[COLOURS][CHANNELS];

typedef struct {
    blas_array_float X, C;                             /* a point, and a centre, in each row */
    blas_array_int label;                              /* the number of each point's centre */
    blas_array_float squares, dots, ones, sums, count; /* a step's intermediate results */
} clusters;

/* The first centres are a sample of the points. A failed call is left for the caller's blas_check.
 */
static clusters start(blas_ctx *gpu, blas_array_float X, int64_t k) {
    clusters c = {.X = X,
                  .C = blas_new(gpu, float, BLAS_ROW_MAJOR, k, X.cols),
                  .label = blas_new(gpu, int, BLAS_ROW_MAJOR, X.rows, 1),
                  .squares = blas_new(gpu, float, BLAS_ROW_MAJOR, 1, k),
                  .dots = blas_new(gpu, float, BLAS_ROW_MAJOR, X.rows, k),
                  .ones = blas_new(gpu, float, BLAS_ROW_MAJOR, X.rows, 1),
                  .sums = blas_new(gpu, float, BLAS_ROW_MAJOR, k, X.cols),
                  .count = blas_new(gpu, float, BLAS_ROW_MAJOR, k, 1)};
    blas_eval(gpu, "C = X[row() * gap, col()]", c.C, X, blas_as("gap", X.rows / k));
    blas_vec_fill(gpu, 1, c.ones);
    return c;
}

/* Returns the number of points that went to another centre. */
static int64_t step(blas_ctx *gpu, clusters *c) {
    /* |x - c|^2 is |x|^2 - 2 x.c + |c|^2, and |x|^2 is the same for every centre. */
    int64_t changed = 0;
    blas_mat_gemm(gpu, 1, c->X, blas_transposed(c->C), 0, c->dots);
    blas_eval(gpu, "squares = row_sum(C * C)", c->squares, c->C);
    blas_eval(gpu,
              "let nearest = row_argmin(squares - 2 * dots);"
              "changed = sum(nearest != label); label = nearest",
              c->squares, c->dots, &changed, c->label);

    blas_zero(gpu, &c->sums);
    blas_zero(gpu, &c->count);
    blas_mat_index_add(gpu, 1, c->X, c->label, c->sums);
    blas_mat_index_add(gpu, 1, c->ones, c->label, c->count);
    blas_eval(gpu, "C = count > 0 ? sums / count : C", c->C, c->count, c->sums);
    return changed;
}

static double squared_distance(int32_t pixel, int32_t colour) {
    double sum = 0;
    for (int32_t j = 0; j < CHANNELS; j++)
        sum += pow((double)picture[pixel][j] - palette[colour][j], 2);
    return sum;
}

/* Whether each pixel has its nearest colour, and each colour is the mean of its pixels. */
static bool is_settled(void) {
    /* Each of two distances comes from sums of CHANNELS terms, which total 3 * 255^2 each. */
    const double slack = 2 * CHANNELS * CHANNELS * 3 * 255 * 255 * (double)FLT_EPSILON;
    double sums[COLOURS][CHANNELS] = {{0}}, count[COLOURS] = {0};
    for (int32_t i = 0; i < PIXELS; i++) {
        if (indexed[i] < 0 || indexed[i] >= COLOURS) return false;
        for (int32_t k = 0; k < COLOURS; k++)
            if (!(squared_distance(i, indexed[i]) <= squared_distance(i, k) + slack)) return false;
        for (int32_t j = 0; j < CHANNELS; j++) sums[indexed[i]][j] += picture[i][j];
        count[indexed[i]]++;
    }
    for (int32_t k = 0; k < COLOURS; k++)
        for (int32_t j = 0; j < CHANNELS; j++)
            if (!(fabs(palette[k][j] - sums[k][j] / count[k]) <= 255 * FLT_EPSILON)) return false;
    return true;
}

int main(void) {
    for (int32_t y = 0; y < SIDE; y++)
        for (int32_t x = 0; x < SIDE; x++)
            for (int32_t j = 0; j < CHANNELS; j++)
                picture[y * SIDE + x][j] = (uint8_t)(128 + 127 * sin(hypot(x, y * j) / 20 + j));

    blas_ctx *gpu = blas_create(NULL);
    blas_array_uint8 bytes = {.order = BLAS_ROW_MAJOR};
    blas_upload(gpu, &bytes, picture[0], PIXELS, CHANNELS);
    blas_array_float X = blas_new(gpu, float, BLAS_ROW_MAJOR, PIXELS, CHANNELS);
    blas_eval(gpu, "X = bytes", X, bytes);

    clusters c = start(gpu, X, COLOURS);
    int32_t steps = 1;
    while (step(gpu, &c) && steps < MAX_STEPS) steps++;
    blas_download(gpu, &c.C, palette[0]);
    blas_download(gpu, &c.label, indexed);

    const bool failed = blas_check(gpu) != CUBLAS_STATUS_SUCCESS;
    if (failed) fprintf(stderr, "%s\n", blas_message(gpu));
    blas_destroy(gpu);
    if (failed) return 1;
    if (!is_settled()) {
        fprintf(stderr, "the palette did not settle\n");
        return 1;
    }

    printf("%d colours for %d pixels in %d steps:", COLOURS, PIXELS, (int)steps);
    for (int32_t k = 0; k < COLOURS; k++) {
        printf(" #");
        for (int32_t j = 0; j < CHANNELS; j++) printf("%02x", (unsigned)lroundf(palette[k][j]));
    }
    printf("\n");
    return 0;
}
