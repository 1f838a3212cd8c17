/* Models of the general, symmetric and Hermitian products and updates. */
#include "models.h"

#include <complex.h>
#include <math.h>

#include "chance.h"
#include "table.h"

static int32_t symmetric(const trial *t) {
    return VIEW_SYMMETRIC | (t->routine->variant ? IS_HERMITIAN : 0);
}
static int32_t real_if_hermitian(const trial *t) { return t->routine->variant ? IS_REAL : 0; }
static table mirrored(const trial *t, table a) {
    return t->routine->variant ? adjoint_of(a) : transpose_of(a);
}

/* An output that beta multiplies, and which beta 0 must overwrite without reading. */
static int32_t output_for(table beta) { return VIEW_OUTPUT | (is_zero(beta) ? IS_UNREAD : 0); }

/* C = alpha A B + beta C, or alpha B A + beta C. `traits` are A's, and `shape` is B's and C's. */
static void expect_product(trial *t, bool left, int64_t inner, int32_t traits, int32_t shape) {
    const table alpha = add_scalar(t, "alpha", 0), beta = add_scalar(t, "beta", 0);
    const operand *A = add_matrix(t, "A", t->m, inner, traits);
    const operand *B = add_matrix(t, "B", left ? inner : t->n, left ? t->n : t->m, shape);
    const operand *C =
        add_matrix(t, "C", left ? t->m : t->n, left ? t->n : inner, shape | output_for(beta));
    run_call(t);
    const table a = scaled_by(alpha, given(A)), b = given(B);
    EXPECT_SUM(t, "C", EACH_ENTRY, result(C), left ? times(a, b) : times(b, a),
               alone(scaled_by(beta, given(C))));
}

void model_gemv(trial *t) {
    draw_sizes(t, "mk");
    t->n = 1;
    expect_product(t, true, t->k, 0, IS_VECTOR);
}

void model_symv(trial *t) {
    draw_sizes(t, "mm");
    t->n = 1;
    expect_product(t, true, t->m, symmetric(t), IS_VECTOR);
}

void model_gemm(trial *t) {
    draw_sizes(t, "mnk");
    expect_product(t, true, t->k, 0, 0);
}

void model_symm(trial *t) {
    draw_sizes(t, "mmn");
    expect_product(t, t->left, t->m, symmetric(t), 0);
}

void model_ger(trial *t) {
    draw_sizes(t, "mn");
    const table alpha = add_scalar(t, "alpha", 0);
    const operand *x = add_vector(t, "A", t->m, 0), *y = add_vector(t, "B", t->n, 0);
    const operand *C = add_matrix(t, "C", t->m, t->n, VIEW_OUTPUT);
    run_call(t);
    EXPECT_SUM(t, "C", EACH_ENTRY, result(C),
               times(scaled_by(alpha, given(x)), mirrored(t, given(y))), alone(given(C)));
}

static bool is_same(long double a, long double b) { return a == b || (isnan(a) && isnan(b)); }

static void expect_both_triangles(const trial *t, const operand *C) {
    const table wanted = result(C);
    FOR_EACH_ENTRY(C, row, col, item) {
        const exact got = get_entry(C, C->after, row, col, item),
                    mirror = *cell(&wanted, row, col, item);
        if (!t->refused &&
            !(is_same(creall(got), creall(mirror)) && is_same(cimagl(got), cimagl(mirror))))
            fail_trial(t, "the upper triangle of C does not mirror the lower one");
    }
}

/* C = alpha A A' + beta C, or with two factors alpha A B' + alpha' B A' + beta C, where ' is the
 * transpose or the adjoint. Vector factors come without a beta. */
static void expect_update(trial *t, bool two, bool vectors) {
    draw_sizes(t, vectors ? "mm" : "mmk");
    const int64_t k = vectors ? 1 : t->k;
    const int32_t shape = vectors ? IS_VECTOR : 0;
    const table alpha = add_scalar(t, "alpha", two ? 0 : real_if_hermitian(t));
    const table beta = vectors ? constant(1) : add_scalar(t, "beta", real_if_hermitian(t));
    const operand *A = add_matrix(t, "A", t->m, k, shape);
    const operand *B = !two         ? A
                       : one_in(10) ? add_alias(t, "B", A)
                                    : add_matrix(t, "B", t->m, k, shape);
    const operand *C = add_matrix(t, "C", t->m, t->m, symmetric(t) | output_for(beta));
    run_call(t);
    const table a = scaled_by(alpha, given(A)), b = given(B);
    EXPECT_SUM(t, "C", EACH_ENTRY, result(C), times(a, mirrored(t, b)),
               times(multiple(two, b), mirrored(t, a)), alone(scaled_by(beta, given(C))));
    if (is_unmarked(C)) expect_both_triangles(t, C);
}

void model_syr(trial *t) { expect_update(t, false, true); }
void model_syr2(trial *t) { expect_update(t, true, true); }
void model_syrk(trial *t) { expect_update(t, false, false); }
void model_syr2k(trial *t) { expect_update(t, true, false); }
