/* The triangular calls on random views, against plain loops. ops/common/random_calls/calls.h
 * explains the layout of this file. */
#include "ops/common/random_calls/calls.h"

/* a^-1 b, by substitution. It keeps Inf and NaN to the entries that depend on them. */
static ref_batch solved(const test_case *t, ref_batch a, ref_batch b) {
    const ref_batch x = zeros(b.rows, b.cols, t->count);

    FOR_EACH_ENTRY(&x, turn, col, item) {
        if (scale_of(&b, item) == 0) continue;
        const int64_t row = a.lower ? turn : a.rows - 1 - turn;
        exact rest = number_times(t, scale_of(&b, item), *cell(&b, row, col, item));
        for (int64_t i = a.lower ? 0 : row + 1; i < (a.lower ? row : a.rows); i++)
            if (!is_outside(&a, row, i))
                rest -= number_times(t, *cell(&a, row, i, item), *cell(&x, i, col, item));
        *cell(&x, row, col, item) = number_over(t, rest, *cell(&a, row, row, item));
    }
    return x;
}

static void expect_triangular_result(const test_case *t, bool left, ref_batch a, ref_batch b,
                                     ref_batch x) {
    const bool solve = t->routine->variant;
    if (solve && t->numbers != NUMBERS_ORDINARY)
        EXPECT_SUM(t, "B", IN_NORM, x,
                   rounded(left ? solved(t, a, b)
                                : transpose_of(solved(t, transpose_of(a), transpose_of(b))),
                           t->m));
    else if (solve)
        EXPECT_SUM(t, "alpha B against the product of A and the solution", IN_NORM, b,
                   left ? times(a, x) : times(x, a));
    else
        EXPECT_SUM(t, "B", EACH_ENTRY, x, left ? times(a, b) : times(b, a));
}

static void expect_triangular(test_case *t, bool left, ref_batch alpha, int32_t shape) {
    const operand *A =
        add_matrix(t, "A", t->m, t->m, VIEW_TRIANGULAR | (t->routine->variant ? IS_DOMINANT : 0));
    const operand *B =
        add_matrix(t, "B", left ? t->m : t->n, left ? t->n : t->m, VIEW_OUTPUT | shape);
    run_call(t);
    expect_triangular_result(t, left, given(A), scaled_by(alpha, given(B)), result(B));
}

static void model_trmv(test_case *t) {
    draw_sizes(t, "mm");
    t->n = 1;
    expect_triangular(t, true, constant(1), IS_VECTOR);
}

static void model_trmm(test_case *t) {
    draw_sizes(t, "mmn");
    expect_triangular(t, t->left, add_scalar(t, "alpha", 0), 0);
}

static void model_tbmv(test_case *t) {
    draw_sizes(t, "mm");
    const ref_batch a =
        add_band(t, t->m, VIEW_TRIANGULAR | (t->routine->variant ? IS_DOMINANT : 0));
    const operand *x = add_vector(t, "B", t->m, VIEW_OUTPUT);
    run_call(t);
    expect_triangular_result(t, true, a, given(x), result(x));
}

KERNEL_PROPERTY(mat_trmv, "small gemm", model_trmv, false,
                status = blas_mat_trmv(gpu, VIEW(A), VIEW(B)))
KERNEL_PROPERTY(mat_trmm, "small gemm", model_trmm, false,
                WITH_SCALAR(alpha, status = blas_mat_trmm(gpu, SIDE, alpha, VIEW(A), VIEW(B))))
PROPERTY(mat_trsv, model_trmv, true, status = blas_mat_trsv(gpu, VIEW(A), VIEW(B)))
PROPERTY(mat_trsm, model_trmm, true,
         WITH_SCALAR(alpha, status = blas_mat_trsm(gpu, SIDE, alpha, VIEW(A), VIEW(B))))
PROPERTY(band_trmv, model_tbmv, false, status = blas_mat_trmv(gpu, BAND, VIEW(B)))
PROPERTY(band_trsv, model_tbmv, true, status = blas_mat_trsv(gpu, BAND, VIEW(B)))
