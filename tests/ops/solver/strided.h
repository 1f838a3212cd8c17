/* Batches of strided matrices in one host allocation, whose element type is a run-time value. */
#ifndef TESTS_OPS_SOLVER_STRIDED_H
#define TESTS_OPS_SOLVER_STRIDED_H

#include <stdlib.h>
#include <string.h>

#include "support/number.h"

enum { GAP = 256 }; /* at least so many bytes lie around each block */

typedef struct {
    size_t offset; /* in bytes, into the problem's memory */
    int64_t rows, cols, count;
    int64_t down, across, along;
} block;

/* One matrix of a block, before the call or after it. */
typedef struct {
    void *data;
    number_type type;
    int64_t rows, cols, down, across;
} strided_matrix;

static inline strided_matrix item_of(number_type type, unsigned char *memory, const block *b,
                                     int64_t item) {
    unsigned char *const start = memory + b->offset + item * b->along * (int64_t)size_of(type);
    return (strided_matrix){start, type, b->rows, b->cols, b->down, b->across};
}

static inline exact get(const strided_matrix *a, int64_t i, int64_t j) {
    return load_number(a->type, a->data, i * a->down + j * a->across);
}

static inline void put(const strided_matrix *a, int64_t i, int64_t j, exact value) {
    store_number(a->type, a->data, i * a->down + j * a->across, value);
}

/* In the order of memory. */
#define FOR_EACH(a, i, j)                                                                          \
    for (int64_t i = 0, j = 0, left = (a)->rows * (a)->cols; left > 0; left--, advance(a, &i, &j))

static inline void advance(const strided_matrix *a, int64_t *i, int64_t *j) {
    if (a->down <= a->across) {
        if (++*i == a->rows) *i = 0, ++*j;
    } else if (++*j == a->cols) {
        *j = 0, ++*i;
    }
}

static inline bool is_wide(number_type type) { return type == TYPE_D || type == TYPE_Z; }
static inline long double least_normal(number_type type) {
    return smallest_of(type) / epsilon_of(type);
}

static inline void *zeroed(int64_t count, size_t size) {
    void *const memory = calloc((size_t)count, size);
    if (!memory) abort();
    return memory;
}

/* New memory for blocks, whose padding must be neither read nor written. */
static inline unsigned char *signalling_nans(number_type type, size_t bytes) {
    const uint64_t nans = is_wide(type) ? 0x7ff000007f800001U : 0x7f8000017f800001U;
    unsigned char *const memory = zeroed(1, bytes);
    for (size_t at = 0; at < bytes; at += sizeof nans) memcpy(memory + at, &nans, sizeof nans);
    return memory;
}

/* Copies a block's elements, of `size` bytes each, bit for bit. */
static inline void copy_block(unsigned char *to, const unsigned char *from, const block *b,
                              size_t size) {
    const strided_matrix a = {NULL, TYPE_S, b->rows, b->cols, b->down, b->across};
    for (int64_t item = 0; item < b->count; item++) {
        FOR_EACH(&a, i, j) {
            const int64_t at = (int64_t)b->offset +
                               (i * b->down + j * b->across + item * b->along) * (int64_t)size;
            memcpy(to + at, from + at, size);
        }
    }
}

/* The position of the first byte that differs, or -1. */
static inline int64_t first_difference(const unsigned char *a, const unsigned char *b,
                                       size_t bytes) {
    if (memcmp(a, b, bytes) == 0) return -1;
    int64_t at = 0;
    while (a[at] == b[at]) at++;
    return at;
}

#endif
