/* The reductions on random views, against plain loops. ops/common/random_calls/calls.h
 * explains the layout of this file. */
#include <complex.h>
#include <math.h>

#include "ops/common/random_calls/calls.h"

/* A host pointer, a vector with an element for each of the batch, or a batch of single elements. */
static const operand *add_result(test_case *t, int32_t traits) {
    traits |= VIEW_OUTPUT | IS_UNREAD;
    if (t->count == 1 && one_in(2))
        return add_operand(t, "result", 1, 1, 1, traits | IS_ON_HOST | VIEW_TIGHT);
    if (one_in(3)) return add_operand(t, "result", 1, 1, t->count, traits);
    return add_operand(t, "result", t->count, 1, 1, traits | IS_VECTOR);
}

/* As a batch of 1x1 matrices, whichever it was. */
static ref_batch answers(const test_case *t, const operand *r) {
    ref_batch a = result(r);
    a.count = t->count;
    a.rows = a.along = 1;
    return a;
}

/* The bound on a long sum is wider than any one term, so that a dropped term would pass. Whole
 * numbers add up exactly in any order. */
static int32_t summable(const test_case *t) {
    return t->sizes == SIZES_LARGE || t->sizes == SIZES_EDGE ? IS_INTEGRAL : 0;
}
static accuracy accuracy_of_sum(const test_case *t) {
    return summable(t) && t->numbers != NUMBERS_TINY ? EXACTLY : EACH_ENTRY;
}

static void model_dot(test_case *t) {
    draw_sizes(t, "m");
    const operand *x = add_vector(t, "x", t->m, IS_UNSHARED | summable(t));
    const operand *y = one_in(8) ? add_alias(t, "y", x) : add_vector(t, "y", t->m, summable(t));
    const operand *r = add_result(t, 0);
    run_call(t);
    const ref_batch row = t->routine->variant ? adjoint_of(given(x)) : transpose_of(given(x));
    EXPECT_SUM(t, "result", accuracy_of_sum(t), answers(t, r), times(row, given(y)));
}

static term sum_of(ref_batch x) { return times(row_of_ones(x.rows), x); }

static void model_sum(test_case *t) {
    draw_sizes(t, "m");
    const operand *x = add_vector(t, "x", t->m, IS_UNSHARED | summable(t)), *r = add_result(t, 0);
    run_call(t);
    EXPECT_SUM(t, "result", accuracy_of_sum(t), answers(t, r), sum_of(given(x)));
}

static void model_norm(test_case *t) {
    draw_sizes(t, "m");
    const operand *x = add_vector(t, "x", t->m, IS_UNSHARED | summable(t)),
                  *r = add_result(t, IS_REAL);
    run_call(t);
    const ref_batch v = given(x), got = answers(t, r);
    if (t->routine->variant) {
        FOR_EACH_ENTRY(&v, row, col, item) * cell(&v, row, col, item) =
            abs1(*cell(&v, row, col, item));
        EXPECT_SUM(t, "result", accuracy_of_sum(t), got, sum_of(v));
        return;
    }
    const ref_batch norms = zeros(1, 1, t->count);
    FOR_EACH_ENTRY(&v, row, col, item) {
        const exact x_i = *cell(&v, row, col, item);
        norms.values[item] += creall(x_i) * creall(x_i) + cimagl(x_i) * cimagl(x_i);
    }
    for (int64_t item = 0; item < t->count; item++)
        norms.values[item] = sqrtl(creall(norms.values[item]));
    t->precision = IN_FULL; /* a norm must be accurate under TF32 too */
    EXPECT_SUM(t, "result", EACH_ENTRY, got, rounded(norms, t->m));
}

/* The extreme value is written up to three times into a vector, so that a tie is exact or absent.
 */
static void model_iamax(test_case *t) {
    const bool smallest = t->routine->variant;
    draw_sizes(t, "m");
    const operand *x = add_vector(t, "x", t->m, IS_UNSHARED), *r = add_result(t, IS_INT64);
    for (int64_t item = 0; item < t->count && t->m; item++)
        for (int64_t ties = between(1, 3); ties > 0; ties--) {
            /* These tie in the sum of their parts, but not in modulus. */
            const exact value = !is_complex(x->type) || one_in(2) ? -4 : 2 + 2 * I;
            set_entry(x, between(0, t->m - 1), 0, item, smallest ? value / 32 : value);
        }
    run_call(t);

    const ref_batch v = given(x), wanted = zeros(1, 1, t->count);
    for (int64_t item = 0; item < t->count; item++) {
        int64_t best = t->m ? 0 : -1;
        long double extreme = NAN; /* the first number beats it */
        for (int64_t i = 0; i < t->m; i++) {
            const long double size = creall(round_to(x->type, abs1(*cell(&v, i, 0, item))));
            if (isnan(size) || (smallest ? size >= extreme : size <= extreme)) continue;
            extreme = size;
            best = i;
        }
        wanted.values[item] = (long double)best;
    }
    EXPECT_SUM(t, "result", EXACTLY, answers(t, r), alone(wanted));
}

KERNEL_PROPERTY(vec_sum, "reduce", model_sum, false,
                WITH_RESULT(element, status = blas_vec_sum(gpu, VIEW(x), result)))
KERNEL_PROPERTY(vec_nrm2, "reduce", model_norm, false,
                WITH_RESULT(real, status = blas_vec_nrm2(gpu, VIEW(x), result)))
KERNEL_PROPERTY(vec_asum, "reduce", model_norm, true,
                WITH_RESULT(real, status = blas_vec_asum(gpu, VIEW(x), result)))
KERNEL_PROPERTY(vec_iamax, "reduce", model_iamax, false,
                WITH_RESULT(int64_t, status = blas_vec_iamax(gpu, VIEW(x), result)))
KERNEL_PROPERTY(vec_iamin, "reduce", model_iamax, true,
                WITH_RESULT(int64_t, status = blas_vec_iamin(gpu, VIEW(x), result)))
PROPERTY(vec_dot, model_dot, false,
         WITH_RESULT(element, status = blas_vec_dot(gpu, VIEW(x), VIEW(y), result)))
PROPERTY(vec_dotc, model_dot, true,
         WITH_RESULT(element, status = blas_vec_dotc(gpu, VIEW(x), VIEW(y), result)))
