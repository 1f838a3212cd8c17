/* Matrices of independent random numbers. An entry is a function of its index and a seed, so
 * threads can fill a matrix in parallel, and a check can compute any entry again. */
#ifndef BENCH_RANDOM_MATRIX_H
#define BENCH_RANDOM_MATRIX_H

#include "device.h"

typedef enum { AS_BF16, AS_HALF, AS_FLOAT, AS_DOUBLE } format;
typedef enum {
    NORMAL,
    UNIFORM,       /* in [0, 1) */
    SIGNED_UNIFORM /* in [-1, 1) */
} distribution;

typedef struct {
    format type;
    int64_t rows, cols;
    bool row_major;
    distribution drawn_from;
    double scale;
    uint32_t seed;
} random_matrix;

static inline size_t bytes_of(format type, int64_t count) {
    return (size_t)count * (size_t[]){2, 2, 4, 8}[type];
}

/* Element `index` of host memory in that format. */
double load(format type, const void *host, int64_t index);
void store(format type, void *host, int64_t index, double value);

double entry(const random_matrix *m, int64_t row, int64_t col);

/* Writes m without padding. A `stored` format that is wider than m's holds the same values. */
void fill(const random_matrix *m, format stored, void *host);

/* The same in new memory from device_memory. `host` is the staging buffer. */
void *on_device(const random_matrix *m, format stored, void *host);

/* `count` floats in [-1, 1), for the caller to free. */
float *random_floats(int64_t count);

#endif
