#include "layout.h"

static const int64_t all_diagonals = INT64_MAX;

layout as_vector(int64_t inc) {
    return (layout){.inc = inc, .below = all_diagonals, .above = all_diagonals};
}

layout as_matrix(int64_t ld) {
    return (layout){.inc = 1, .ld = ld, .below = all_diagonals, .above = all_diagonals};
}

layout as_row_major(int64_t ld) {
    return (layout){.inc = ld, .ld = 1, .below = all_diagonals, .above = all_diagonals};
}

layout as_triangle(cublasFillMode_t uplo, int64_t ld) {
    layout out = as_matrix(ld);
    if (uplo == CUBLAS_FILL_MODE_LOWER)
        out.above = 0;
    else
        out.below = 0;
    return out;
}

layout as_band(int64_t below, int64_t above, int64_t ld) {
    return (layout){.storage = STORAGE_BAND, .ld = ld, .below = below, .above = above};
}

layout as_half_band(cublasFillMode_t uplo, int64_t k, int64_t ld) {
    return uplo == CUBLAS_FILL_MODE_LOWER ? as_band(k, 0, ld) : as_band(0, k, ld);
}

layout as_packed(cublasFillMode_t uplo) {
    layout out = as_triangle(uplo, 0);
    out.storage = STORAGE_PACKED;
    return out;
}

layout with_diag(layout plain, cublasDiagType_t diag) {
    plain.unit = diag == CUBLAS_DIAG_UNIT;
    return plain;
}

layout as_batch(layout item, int64_t item_cols, int64_t stride) {
    item.item_cols = item_cols;
    item.stride = stride;
    return item;
}

int64_t position_in(layout where, int64_t rows, int64_t row, int64_t col) {
    int64_t start = 0;
    if (where.item_cols) {
        start = col / where.item_cols * where.stride;
        col %= where.item_cols;
    }
    if (row - col > where.below || col - row > where.above || (where.unit && row == col)) return -1;

    if (where.storage == STORAGE_BAND) return start + where.above + row - col + col * where.ld;
    if (where.storage == STORAGE_PACKED)
        return start + row + (where.above ? col * (col + 1) : col * (2 * rows - col - 1)) / 2;
    return start + (where.inc < 0 ? row - (rows - 1) : row) * where.inc + col * where.ld;
}
