/* Chooses a palette of eight colours for a picture, by k-means: give each pixel its nearest colour,
 * move each colour to the mean of its pixels, and repeat until no pixel changes. */
#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <tgblas.h>

enum { SIDE = 128, PIXELS = SIDE * SIDE, CHANNELS = 3, COLOURS = 8, MAX_STEPS = 500 };

static uint8_t picture[PIXELS][CHANNELS], indexed[PIXELS];
static float palette[COLOURS][CHANNELS];

/* X and C have a point and a centre in each row. Improves C, and gives each point the number of its
 * centre. Returns the number of steps, or -1 if it did not settle. A failed call is left for the
 * caller's blas_check. */
static int32_t k_means(blas_ctx *gpu, blas_array_float X, blas_array_float C,
                       blas_array_uint8 label) {
    blas_array_float dots = {0}, member = {0}, sums = {0}, squares = {0}, count = {0};
    blas_resize(gpu, &dots, X.rows, C.rows);
    blas_resize(gpu, &member, X.rows, C.rows);
    blas_resize(gpu, &sums, C.rows, C.cols);
    blas_resize(gpu, &squares, 1, C.rows); /* a row */
    blas_resize(gpu, &count, C.rows, 1);   /* a column */
    blas_zero(gpu, &label);

    int32_t steps = 0;
    int64_t changed = 1;
    for (; changed && steps < MAX_STEPS; steps++) {
        /* |x - c|^2 is |x|^2 - 2 x.c + |c|^2, and |x|^2 is the same for every centre. */
        blas_mat_gemm(gpu, 1, X, blas_transposed(C), 0, dots);
        blas_eval(gpu, "squares = row_sum(C * C)", squares, C);
        if (blas_eval(gpu,
                      "let nearest = row_argmin(squares - 2 * dots);"
                      "changed = sum(nearest != label); label = nearest; member = col() == nearest",
                      squares, dots, &changed, label, member) != CUBLAS_STATUS_SUCCESS)
            break;

        /* Each row of member is all 0 but for one 1, so this adds up each centre's points. */
        blas_mat_gemm(gpu, 1, blas_transposed(member), X, 0, sums);
        blas_eval(gpu, "count = col_sum(member)", count, member);
        blas_eval(gpu, "C = count > 0 ? sums / count : C", C, count, sums);
    }
    blas_free(gpu, &dots);
    blas_free(gpu, &member);
    blas_free(gpu, &sums);
    blas_free(gpu, &squares);
    blas_free(gpu, &count);
    return changed ? -1 : steps;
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
        if (indexed[i] >= COLOURS) return false;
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
    blas_array_uint8 bytes = {.order = BLAS_ROW_MAJOR}, label = {0};
    blas_array_float X = {0}, C = {.order = BLAS_ROW_MAJOR};
    blas_upload(gpu, &bytes, picture[0], PIXELS, CHANNELS);
    blas_resize(gpu, &X, PIXELS, CHANNELS);
    blas_resize(gpu, &C, COLOURS, CHANNELS);
    blas_resize(gpu, &label, PIXELS);

    /* The first palette is a sample of the picture. */
    blas_eval(gpu, "X = bytes; C = bytes[row() * gap, col()]", X, C, bytes,
              blas_as("gap", PIXELS / COLOURS));
    const int32_t steps = k_means(gpu, X, C, label);
    blas_download(gpu, &C, palette[0]);
    blas_download(gpu, &label, indexed);

    const bool failed = blas_check(gpu) != CUBLAS_STATUS_SUCCESS;
    if (failed) fprintf(stderr, "%s\n", blas_message(gpu));
    blas_destroy(gpu);
    if (failed) return 1;
    if (steps < 0 || !is_settled()) {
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
