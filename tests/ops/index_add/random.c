/* Index-add on random views, against plain loops. ops/common/random_calls/calls.h explains the
 * layout of this file. */
#include "ops/common/random_calls/calls.h"

/* m indices below k, which are often few, so that the sums are long. */
static const operand *add_index(test_case *t) {
    const operand *index = add_vector(t, "index", t->m, one_in(2) ? IS_INT : IS_INT64);
    const int64_t first = one_in(3) ? larger(t->k - 2, 0) : 0;
    FOR_EACH_ENTRY(index, i, j, item) {
        const int64_t at = position_of(index, i, j, item), row = between(first, t->k - 1);
        void *const memory = index->before;
        if (index->traits & IS_INT)
            ((int *)memory)[at] = (int)row;
        else
            ((int64_t *)memory)[at] = row;
    }
    return index;
}

/* A holds small integers, so that its sums are exact in any order, and a lost row shows. shapes.c
 * tests the rounding. Whether a sum near the largest number overflows depends on its order. */
static void model_index_add(test_case *t) {
    if (t->numbers == NUMBERS_HUGE) t->numbers = NUMBERS_ORDINARY;
    draw_sizes(t, "mn");
    t->k = t->sizes == SIZES_LARGE ? between(1, 600) : larger(t->k, t->m > 0);
    const ref_batch alpha = add_scalar(t, "alpha", 0);
    const operand *A = add_matrix(t, "A", t->m, t->n, IS_INTEGRAL), *index = add_index(t);
    const operand *B = add_matrix(t, "B", t->k, t->n, VIEW_OUTPUT);
    run_call(t);
    const ref_batch a = given(A), rows = given(index), sums = zeros(t->k, t->n, t->count);
    for (int64_t item = 0; item < t->count; item++)
        for (int64_t i = 0; i < t->m; i++)
            for (int64_t j = 0; j < t->n; j++)
                *cell(&sums, (int64_t)creall(*cell(&rows, i, 0, item)), j, item) +=
                    *cell(&a, i, j, item);
    t->precision = IN_FULL;
    EXPECT_SUM(t, "B", EACH_ENTRY, result(B), alone(given(B)), alone(scaled_by(alpha, sums)));
}

#define INDEX_ADD(T)                                                                               \
    status = blas_mat_index_add(gpu, alpha, VIEW(A), T##_view(t, "index"), VIEW(B));

KERNEL_PROPERTY(mat_index_add, "index-add sum", model_index_add, false,
                WITH_SCALAR(alpha, CHOOSE(HAS(index, IS_INT), INDEX_ADD(int), INDEX_ADD(int64_t))))
