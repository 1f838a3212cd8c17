/* Where BLAS's storage schemes keep each entry of a matrix. All but one are column-major. */
#ifndef TESTS_SUPPORT_LAYOUT_H
#define TESTS_SUPPORT_LAYOUT_H

#include <stdbool.h>
#include <stdint.h>

#include <tgblas.h>

typedef struct {
    enum { STORAGE_FULL, STORAGE_BAND, STORAGE_PACKED } storage;
    int64_t inc, ld;      /* from one row to the next, and one column to the next */
    int64_t below, above; /* how many diagonals are stored on each side of the main one */
    bool unit;            /* the main diagonal is not stored */
    int64_t item_cols;    /* in a batch, the matrices stand side by side, each this wide */
    int64_t stride;       /* and start this far apart */
} layout;

/* With a negative `inc` the first entry has the highest address. */
layout as_vector(int64_t inc);
layout as_matrix(int64_t ld);
layout as_row_major(int64_t ld);
layout as_triangle(cublasFillMode_t uplo, int64_t ld);
layout as_band(int64_t below, int64_t above, int64_t ld);
layout as_half_band(cublasFillMode_t uplo, int64_t k, int64_t ld);
layout as_packed(cublasFillMode_t uplo);
layout with_diag(layout plain, cublasDiagType_t diag);
layout as_batch(layout item, int64_t item_cols, int64_t stride);

/* In elements from the pointer that BLAS is given, or -1 for an entry that is not stored. */
int64_t position_in(layout where, int64_t rows, int64_t row, int64_t col);

#endif
