/* Matrices of random numbers. See random_matrix.h. */
#include "random_matrix.h"

#include <math.h>

enum { THREADS = 16 };

double load(format type, const void *host, int64_t index) {
    switch (type) {
    case AS_BF16: return blas_bf16_to_float(((const blas_bf16 *)host)[index]);
    case AS_HALF: return blas_half_to_float(((const blas_half *)host)[index]);
    case AS_FLOAT: return ((const float *)host)[index];
    default: return ((const double *)host)[index];
    }
}

void store(format type, void *host, int64_t index, double value) {
    switch (type) {
    case AS_BF16: ((blas_bf16 *)host)[index] = blas_bf16_from_float((float)value); break;
    case AS_HALF: ((blas_half *)host)[index] = blas_half_from_float((float)value); break;
    case AS_FLOAT: ((float *)host)[index] = (float)value; break;
    default: ((double *)host)[index] = value;
    }
}

static double rounded(format type, double value) {
    switch (type) {
    case AS_BF16: return blas_bf16_to_float(blas_bf16_from_float((float)value));
    case AS_HALF: return blas_half_to_float(blas_half_from_float((float)value));
    case AS_FLOAT: return (float)value;
    default: return value;
    }
}

/* Output number `counter` of the SplitMix64 generator, as a fraction in [0, 1). */
static double fraction(uint64_t counter) {
    uint64_t z = counter * 0x9e3779b97f4a7c15u;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9u;
    z = (z ^ z >> 27) * 0x94d049bb133111ebu;
    return (double)((z ^ z >> 31) >> 11) * 0x1p-53;
}

static double element(const random_matrix *m, int64_t index) {
    const uint64_t counter = ((uint64_t)m->seed << 40) + 2 * (uint64_t)index;
    const double u = fraction(counter), two_pi = 6.283185307179586;
    double drawn = fmin(u, 1 - 0x1p-24); /* so that it does not round up to 1 in float */
    if (m->drawn_from == SIGNED_UNIFORM) drawn = 2 * drawn - 1;
    if (m->drawn_from == NORMAL)
        drawn = sqrt(-2 * log(1 - u)) * cos(two_pi * fraction(counter + 1));
    return rounded(m->type, m->scale * drawn);
}

double entry(const random_matrix *m, int64_t row, int64_t col) {
    return element(m, m->row_major ? row * m->cols + col : col * m->rows + row);
}

typedef struct {
    const random_matrix *m;
    format stored;
    void *host;
} fill_request;

static void fill_part(void *user, int32_t part, int32_t thread) {
    (void)thread;
    const fill_request *r = user;
    const int64_t size = r->m->rows * r->m->cols;
    for (int64_t i = size * part / THREADS; i < size * (part + 1) / THREADS; i++)
        store(r->stored, r->host, i, element(r->m, i));
}

void fill(const random_matrix *m, format stored, void *host) {
    parallel_for(THREADS, THREADS, fill_part, &(fill_request){m, stored, host});
}

#ifndef TGBLAS_HOST
void *on_device(const random_matrix *m, format stored, void *host) {
    const size_t bytes = bytes_of(stored, m->rows * m->cols);
    void *device = device_memory(bytes);
    fill(m, stored, host);
    require_cuda(cudaMemcpy(device, host, bytes, cudaMemcpyHostToDevice));
    return device;
}
#endif

float *random_floats(int64_t count) {
    float *host = host_memory(bytes_of(AS_FLOAT, count));
    fill(&(random_matrix){AS_FLOAT, count, 1, false, SIGNED_UNIFORM, 1, 1}, AS_FLOAT, host);
    return host;
}
