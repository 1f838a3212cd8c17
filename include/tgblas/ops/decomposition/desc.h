/* The descriptor of a QR, an eigendecomposition or an SVD. */
#ifndef TGBLAS_OPS_DECOMPOSITION_DESC_H
#define TGBLAS_OPS_DECOMPOSITION_DESC_H

#include "../common/compile_together.h"
#include "../solver/desc.h"

/* A is m x n, and k = min(m, n). It is one matrix, or a batch of `count` like the outputs.
 *
 *              left       values   right
 *     QR       Q, m x k            R, k x n       A = left right
 *     eigh     V, n x n   w                       A = left diag(values) left^H
 *     SVD      U, m x k   s        Vh^T, n x k    A = left diag(values) right^T
 *
 * So transposing A only exchanges an SVD's factors. An output that is not wanted has no data. */
typedef struct {
    tgblas_view A, left, values, right;
    int64_t count;
    int *info;                    /* device memory, with an element for each matrix; or NULL */
    tgblas_error_flag error_flag; /* where a failure is reported if there is no info */
} tgblas_decomposition;

static inline bool tgblas_is_wanted(const tgblas_view *output) { return output->data != NULL; }

/* If an SVD's A is wide, replaces it by the SVD of the transpose, and returns true. */
static inline bool tgblas_make_tall(tgblas_decomposition *d) {
    if (d->A.rows >= d->A.cols) return false;
    tgblas_transpose(&d->A);
    tgblas_swap_views(&d->left, &d->right);
    return true;
}

/* A descriptor that wants no output yet, and reports no failure. */
TGBLAS_COLD tgblas_decomposition tgblas_decomposition_of(const tgblas_view *A, int64_t count) {
    tgblas_decomposition d = TGBLAS_ZEROED;
    d.A = *A;
    d.left.type = d.right.type = A->type;
    d.values.type = tgblas_real_of(A->type);
    d.count = count;
    return d;
}

#endif
