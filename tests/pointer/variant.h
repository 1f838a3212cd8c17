/* Runs a block for a tall and a wide shape, and for every value of the flags that are named:
 *
 *     FOR_EACH_VARIANT(v, UPLO | OP) { ... v.uplo, v.op, v.n ... }
 *
 * A failure prints the variant, and after each pass the inputs are checked for changes. */
#ifndef TESTS_POINTER_VARIANT_H
#define TESTS_POINTER_VARIANT_H

#include "support/device.h"

/* All padded and all different, so that no two can be swapped unnoticed. */
enum { LDA = 13, LDB = 14, LDC = 15 };

enum {
    OP = 1,        /* N, T and C */
    OP_N_OR_T = 2, /* what syrk takes */
    OP_N_OR_C = 4, /* what herk takes */
    OP_B = 8,
    UPLO = 16,
    SIDE = 32,
    DIAG = 64,
    POSITIVE_INCS = 128,
    INCS = 256, /* negative ones too */
};

typedef struct {
    int64_t m, n, k, incx, incy;
    cublasOperation_t op, op_b;
    cublasFillMode_t uplo;
    cublasSideMode_t side;
    cublasDiagType_t diag;
    int passes;
} variant;

#define FOR_EACH_VARIANT(v, varied) for (variant v = {0}; next_variant(HERE, &v, varied);)

bool next_variant(source_line where, variant *v, unsigned varied);

/* The matrix to store so that `op` turns it into `seen`. */
static inline matrix stored_for(cublasOperation_t op, matrix seen) { return apply_op(op, seen); }

/* The order of a square A that multiplies an m×n matrix from the variant's side. */
static inline int64_t order_of(variant v) { return v.side == CUBLAS_SIDE_LEFT ? v.m : v.n; }

#endif
