/* Models of the calls that work entry by entry. */
#include "models.h"

#include <complex.h>

#include "chance.h"
#include "table.h"

/* An input with the output's shape: the output itself, or a new operand. */
static const operand *add_input_for(trial *t, const char *name, const operand *out, bool in_place,
                                    int32_t traits) {
    if (in_place) return add_alias(t, name, out);
    return add_matrix(t, name, out->rows, out->cols, traits | (out->traits & IS_VECTOR));
}

void model_scal(trial *t) {
    draw_sizes(t, "m");
    const table alpha = add_scalar(t, "alpha", one_in(3) ? IS_REAL : 0);
    const operand *x = add_vector(t, "x", t->m, VIEW_OUTPUT);
    run_call(t);
    EXPECT_SUM(t, "x", EACH_ENTRY, result(x), by_entry(alpha, given(x)));
}

void model_fill(trial *t) {
    draw_sizes(t, "m");
    const table value = add_scalar(t, "value", 0);
    const operand *x = add_vector(t, "x", t->m, VIEW_OUTPUT | IS_UNREAD);
    run_call(t);
    EXPECT_SUM(t, "x", EXACTLY, result(x),
               alone(scaled_by(value, transpose_of(row_of_ones(t->m)))));
}

void model_axpy(trial *t) {
    draw_sizes(t, "m");
    const table alpha = add_scalar(t, "alpha", 0);
    const operand *x = add_vector(t, "x", t->m, 0), *y = add_vector(t, "y", t->m, VIEW_OUTPUT);
    run_call(t);
    EXPECT_SUM(t, "y", EACH_ENTRY, result(y), alone(scaled_by(alpha, given(x))), alone(given(y)));
}

void model_swap(trial *t) {
    draw_sizes(t, "m");
    const operand *x = add_vector(t, "x", t->m, VIEW_OUTPUT),
                  *y = add_vector(t, "y", t->m, VIEW_OUTPUT);
    run_call(t);
    EXPECT_SUM(t, "x", EXACTLY, result(x), alone(given(y)));
    EXPECT_SUM(t, "y", EXACTLY, result(y), alone(given(x)));
}

void model_rot(trial *t) {
    draw_sizes(t, "m");
    const operand *x = add_vector(t, "x", t->m, VIEW_OUTPUT),
                  *y = add_vector(t, "y", t->m, VIEW_OUTPUT);
    const table c = add_scalar(t, "c", IS_REAL), s = add_scalar(t, "s", one_in(3) ? IS_REAL : 0);
    run_call(t);
    const table u = given(x), v = given(y);
    EXPECT_SUM(t, "x", EACH_ENTRY, result(x), by_entry(c, u), by_entry(s, v));
    EXPECT_SUM(t, "y", EACH_ENTRY, result(y), by_entry(c, v),
               by_entry(multiple(-1, adjoint_of(s)), u));
}

/* The operands of out = x (operation) y, where y may be real and either may be out. */
typedef struct {
    table x, y, out;
} binary;

static binary run_binary(trial *t) {
    draw_sizes(t, "m");
    const bool over_x = one_in(3), over_y = one_in(4);
    const operand *out =
        add_vector(t, "out", t->m, VIEW_OUTPUT | (over_x || over_y ? 0 : IS_UNREAD));
    const operand *x = add_input_for(t, "x", out, over_x, 0);
    const operand *y = add_input_for(t, "y", out, over_y, one_in(2) ? IS_REAL : 0);
    run_call(t);
    return (binary){given(x), given(y), result(out)};
}

void model_mul(trial *t) {
    const binary b = run_binary(t);
    EXPECT_SUM(t, "out", EACH_ENTRY, b.out, by_entry(b.x, b.y));
}

void model_div(trial *t) {
    const binary b = run_binary(t);
    const table quotient = zeros(t->m, 1, t->count);
    FOR_EACH_ENTRY(&quotient, row, col, item)
    *cell(&quotient, row, col, item) =
        number_over(t, *cell(&b.x, row, col, item), *cell(&b.y, row, col, item));
    EXPECT_SUM(t, "out", EACH_ENTRY, b.out, alone(quotient));
}

void model_geam(trial *t) {
    draw_sizes(t, "mn");
    const table alpha = add_scalar(t, "alpha", 0), beta = add_scalar(t, "beta", 0);
    const bool over_a = one_in(4), over_b = one_in(4),
               reads_c = over_a || (over_b && !is_zero(beta));
    const operand *C = add_matrix(t, "C", t->m, t->n, VIEW_OUTPUT | (reads_c ? 0 : IS_UNREAD));
    const operand *A = add_input_for(t, "A", C, over_a, 0);
    const operand *B = add_input_for(t, "B", C, over_b, is_zero(beta) ? IS_UNREAD : 0);
    run_call(t);
    EXPECT_SUM(t, "C", EACH_ENTRY, result(C), alone(scaled_by(alpha, given(A))),
               alone(scaled_by(beta, given(B))));
}

void model_dgmm(trial *t) {
    draw_sizes(t, "mn");
    const bool in_place = one_in(3);
    const operand *C = add_matrix(t, "C", t->m, t->n, VIEW_OUTPUT | (in_place ? 0 : IS_UNREAD));
    const operand *A = add_input_for(t, "A", C, in_place, 0),
                  *x = add_vector(t, "x", t->left ? t->m : t->n, 0);
    run_call(t);
    const table factors =
        t->left ? repeated(given(x), t->n) : transpose_of(repeated(given(x), t->m));
    EXPECT_SUM(t, "C", EACH_ENTRY, result(C), by_entry(given(A), factors));
}

static void expect_copy(trial *t, bool vectors, int32_t source_traits, int32_t target_traits) {
    draw_sizes(t, vectors ? "m" : "mn");
    const operand *to =
        add_matrix(t, "to", t->m, vectors ? 1 : t->n,
                   VIEW_OUTPUT | IS_UNREAD | target_traits | (vectors ? IS_VECTOR : 0));
    const operand *from = add_input_for(t, "from", to, false, source_traits);
    run_call(t);
    EXPECT_SUM(t, "to", EXACTLY, result(to), alone(given(from)));
}

void model_copy(trial *t) { expect_copy(t, !t->routine->variant, 0, 0); }

void model_transfer(trial *t) {
    const bool get = t->routine->variant;
    expect_copy(t, one_in(3), get ? 0 : IS_ON_HOST, get ? IS_ON_HOST : 0);
}
