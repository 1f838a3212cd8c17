/* Fits US employment, 1947-1962, to six nearly collinear series: a classic trap for least squares.
 *
 * The data and the certified coefficients are the Longley set of NIST's Statistical Reference
 * Datasets, from J. W. Longley (1967), Journal of the American Statistical Association 62, 819-841.
 */
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <tgblas.h>

enum { YEARS = 16, TERMS = 7 };

static const char *const names[TERMS] = {"intercept",    "price deflator", "GNP", "unemployed",
                                         "armed forces", "population",     "year"};

/* A column for each term, and then employment. */
static const double longley[YEARS][TERMS + 1] = {
    {1, 83.0, 234289, 2356, 1590, 107608, 1947, 60323},
    {1, 88.5, 259426, 2325, 1456, 108632, 1948, 61122},
    {1, 88.2, 258054, 3682, 1616, 109773, 1949, 60171},
    {1, 89.5, 284599, 3351, 1650, 110929, 1950, 61187},
    {1, 96.2, 328975, 2099, 3099, 112075, 1951, 63221},
    {1, 98.1, 346999, 1932, 3594, 113270, 1952, 63639},
    {1, 99.0, 365385, 1870, 3547, 115094, 1953, 64989},
    {1, 100.0, 363112, 3578, 3350, 116219, 1954, 63761},
    {1, 101.2, 397469, 2904, 3048, 117388, 1955, 66019},
    {1, 104.6, 419180, 2822, 2857, 118734, 1956, 67857},
    {1, 108.4, 442769, 2936, 2798, 120445, 1957, 68169},
    {1, 110.8, 444546, 4681, 2637, 121950, 1958, 66513},
    {1, 112.6, 482704, 3813, 2552, 123366, 1959, 68655},
    {1, 114.2, 502601, 3931, 2514, 125368, 1960, 69564},
    {1, 115.7, 518173, 4806, 2572, 127852, 1961, 69331},
    {1, 116.9, 554894, 4007, 2827, 130081, 1962, 70551},
};

static const double certified[TERMS] = {-3482258.63459582, 15.0618722713733,  -0.0358191792925910,
                                        -2.02022980381683, -1.03322686717359, -0.0511041056535807,
                                        1829.15146461355};

int main(void) {
    double fitted[TERMS] = {0};
    blas_ctx *gpu = blas_create(NULL);
    blas_array(double) table = {.order = BLAS_ROW_MAJOR};

    blas_upload(gpu, &table, longley[0], YEARS, TERMS + 1);
    const blas_view(double) X = blas_block(table, 0, 0, YEARS, TERMS), y = blas_col(table, TERMS);
    blas_mat_lstsq(gpu, X, y, NULL); /* leaves the coefficients at the top of y */
    blas_get(gpu, blas_slice(y, 0, TERMS, 1), blas_vector(fitted, TERMS, 1));

    /* Since info was NULL, this is where dependent columns would be reported. */
    const bool failed = blas_check(gpu) != CUBLAS_STATUS_SUCCESS;
    if (failed) fprintf(stderr, "%s\n", blas_message(gpu));
    blas_destroy(gpu);
    if (failed) return 1;

    bool agree = true;
    printf("%-14s %22s %22s\n", "", "fitted", "certified");
    for (int32_t i = 0; i < TERMS; i++) {
        printf("%-14s %22.14e %22.14e\n", names[i], fitted[i], certified[i]);
        agree = agree && fabs(fitted[i] - certified[i]) <= 1e-8 * fabs(certified[i]);
    }
    puts(agree ? "all agree to 8 digits" : "they differ within 8 digits");
    return !agree;
}
