/* Top-k on random views, against a selection sort. ops/common/random_calls/calls.h explains the
 * layout of this file. */
#include "ops/common/random_calls/calls.h"
#include "order.h"

/* The outputs have a row for each of A's. If A is a vector, it and they are indexed as columns. */
static void expect_best(const test_case *t, const operand *A, const operand *values,
                        const operand *indices) {
    const bool is_vector = A->traits & IS_VECTOR;
    const ref_batch a = is_vector ? transpose_of(given(A)) : given(A),
                    best = zeros(a.rows, t->k, t->count), columns = zeros(a.rows, t->k, t->count);
    double *const row = case_memory(a.cols, sizeof *row);
    for (int64_t item = 0; item < t->count; item++)
        for (int64_t i = 0; i < a.rows; i++) {
            for (int64_t j = 0; j < a.cols; j++) row[j] = (double)*cell(&a, i, j, item);
            for (int64_t j = 0, column = -1; j < t->k; j++) {
                column = next_best(t->left, row, a.cols, column);
                *cell(&best, i, j, item) = row[column];
                *cell(&columns, i, j, item) = (long double)column;
            }
        }
    EXPECT_SUM(t, "indices", EXACTLY, is_vector ? transpose_of(result(indices)) : result(indices),
               alone(columns));
    EXPECT_SUM(t, "values", EXACTLY, is_vector ? transpose_of(result(values)) : result(values),
               alone(best));
}

/* The case's side stands for `which`. Each k and type of index may compile a kernel, so k is small
 * and decides that type. shapes.c has the larger k. */
static void model_topk(test_case *t) {
    draw_sizes(t, "mn");
    if (t->n == 1 || (!t->m && !t->n)) t->n = t->m, t->m = 1;
    const int64_t k = t->k = smaller(t->n, one_in(20) ? 0 : between(1, 6));
    const bool is_vector = t->m == 1;
    const int32_t in = one_in(2) ? IS_INTEGRAL : 0, out = VIEW_OUTPUT | IS_UNREAD,
                  index = out | (k == 3 || k == 4 ? IS_INT64 : IS_INT);
    const operand *A =
        is_vector ? add_vector(t, "A", t->n, in) : add_matrix(t, "A", t->m, t->n, in);
    const operand *values =
        is_vector ? add_vector(t, "values", k, out) : add_matrix(t, "values", t->m, k, out);
    const operand *indices =
        is_vector ? add_vector(t, "indices", k, index) : add_matrix(t, "indices", t->m, k, index);
    run_call(t);
    expect_best(t, A, values, indices);
}

#define TOPK(T)                                                                                    \
    status = blas_mat_topk(gpu, t->left ? BLAS_SMALLEST : BLAS_LARGEST, VIEW(A), VIEW(values),     \
                           T##_view(t, "indices"));

KERNEL_PROPERTY(mat_topk, "topk insertion", model_topk, false,
                CHOOSE(HAS(indices, IS_INT), TOPK(int), TOPK(int64_t)))
