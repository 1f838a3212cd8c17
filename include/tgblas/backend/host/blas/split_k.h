/* Split-K for accuracy in single precision. OpenBLAS adds a product's terms to one float, and that
 * sum stops growing near 2^24 terms. So a long inner dimension is split into blocks: BLAS computes
 * each block, and the results are added in double.
 *
 *     tgblas_split_k s = tgblas_split_k_of(type, k, TGBLAS_SERIAL_BLOCK, beta, output);
 *     while (tgblas_next_block(&s))
 *         ... the BLAS routine on s.terms terms from s.first, with s.beta, into the output
 *     return tgblas_status_from_errors(h, s.errors);
 *
 * A short sum is one block, with the caller's beta. */
#ifndef TGBLAS_BACKEND_HOST_BLAS_SPLIT_K_H
#define TGBLAS_BACKEND_HOST_BLAS_SPLIT_K_H

#include "../../operand.h"
#include "arguments.h"

/* Element (i, j) is data[i * inc + j * ld]. Only those in `region` are read and written. */
typedef struct {
    void *data;
    int64_t rows, cols, inc, ld;
    tgblas_region region;
} tgblas_split_k_output;

/* All of a column-major matrix. */
static inline tgblas_split_k_output tgblas_split_k_matrix(void *data, int64_t rows, int64_t cols,
                                                          int64_t ld) {
    tgblas_split_k_output c = TGBLAS_ZEROED;
    c.data = data;
    c.rows = rows, c.cols = cols;
    c.inc = 1, c.ld = ld;
    c.region = TGBLAS_EVERYWHERE;
    return c;
}

typedef struct {
    int64_t first, terms; /* of the current block */
    const void *beta;
    tgblas_arg_errors errors;
    tgblas_type type;
    int64_t k, block;
    tgblas_split_k_output c;
    double *totals;
} tgblas_split_k;

/* The number of terms in a block: for routines in which OpenBLAS may use one accumulator, and for
 * those with one in each SIMD lane. Either way, a block of equal terms has a relative error of
 * about 1e-5. */
enum { TGBLAS_SERIAL_BLOCK = 2048, TGBLAS_SIMD_BLOCK = 16384 };

/* A large output gets longer blocks, so that the passes over it cost little. */
static inline tgblas_split_k tgblas_split_k_of(tgblas_type type, int64_t k, int64_t block,
                                               const void *beta, tgblas_split_k_output c) {
    block = tgblas_max(block, tgblas_min(c.rows * c.cols, 32768));
    const bool splits = !tgblas_is_double(type) && k > 2 * block && c.rows && c.cols;
    tgblas_split_k s = TGBLAS_ZEROED;
    s.terms = -1; /* before the first block */
    s.beta = beta;
    s.type = type;
    s.k = k;
    s.block = splits ? block : k;
    s.c = c;
    return s;
}

/* Adds the output to the totals, and after the last block replaces it with them. */
static inline void tgblas_accumulate_block(const tgblas_split_k *s, bool is_last) {
    const tgblas_split_k_output c = s->c;
    const int64_t parts = tgblas_is_complex(s->type) ? 2 : 1;
    double *total = s->totals;
    for (int64_t j = 0; j < c.cols; j++) {
        const int64_t begin = c.region == TGBLAS_ON_AND_BELOW ? j : 0,
                      end = c.region == TGBLAS_ON_AND_ABOVE ? j + 1 : c.rows;
        for (int64_t part = 0; part < parts; part++)
            for (int64_t i = begin; i < end; i++, total++) {
                float *const element = (float *)c.data + (i * c.inc + j * c.ld) * parts + part;
                *total += (double)*element;
                if (is_last) *element = (float)*total;
            }
    }
}

TGBLAS_NOINLINE bool tgblas_advance_split_k(tgblas_split_k *s) {
    static const float zero[2] = {0, 0};
    if (s->terms < 0) {
        s->totals =
            (double *)calloc((size_t)(s->c.rows * s->c.cols), 2 * (size_t)tgblas_size_of(s->type));
        s->errors = tgblas_error_if(!s->totals, TGBLAS_NO_MEMORY);
        s->terms = s->block;
        return !s->errors;
    }
    const bool is_last = s->first + s->terms == s->k;
    tgblas_accumulate_block(s, is_last);
    if (is_last) free(s->totals);
    s->first += s->terms;
    s->terms = tgblas_min(s->block, s->k - s->first);
    s->beta = zero;
    return !is_last;
}

static inline bool tgblas_next_block(tgblas_split_k *s) {
    if (s->block < s->k) return tgblas_advance_split_k(s);
    const bool is_first = s->terms < 0;
    s->terms = s->k;
    return is_first;
}

#endif
