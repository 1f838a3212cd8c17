/* Fortran passes everything by address, and flags as letters. */
#ifndef NETLIB_FORTRAN_H
#define NETLIB_FORTRAN_H

#include <ctype.h>
#include <stdbool.h>
#include <stdint.h>
#include <tgblas.h>

typedef const int32_t *integer;
typedef const char *flag;

static inline bool is(flag f, char letter) { return toupper((unsigned char)*f) == letter; }

static inline cublasOperation_t to_op(flag trans) {
    if (is(trans, 'N')) return CUBLAS_OP_N;
    return is(trans, 'T') ? CUBLAS_OP_T : CUBLAS_OP_C;
}

static inline cublasFillMode_t to_fill(flag uplo) {
    return is(uplo, 'U') ? CUBLAS_FILL_MODE_UPPER : CUBLAS_FILL_MODE_LOWER;
}

static inline cublasDiagType_t to_diag(flag diag) {
    return is(diag, 'U') ? CUBLAS_DIAG_UNIT : CUBLAS_DIAG_NON_UNIT;
}

static inline cublasSideMode_t to_side(flag side) {
    return is(side, 'L') ? CUBLAS_SIDE_LEFT : CUBLAS_SIDE_RIGHT;
}

/* The stored columns of A, when op(A) is rows x cols. */
static inline int64_t stored_cols(flag trans, integer rows, integer cols) {
    return is(trans, 'N') ? *cols : *rows;
}

/* The stored rows of A, when op(A) is rows x cols. */
static inline int64_t stored_rows(flag trans, integer rows, integer cols) {
    return is(trans, 'N') ? *rows : *cols;
}

#endif
