/* The elementwise calls on random views, against plain loops. ops/common/random_calls/calls.h
 * explains the layout of this file. */
#include "ops/common/random_calls/calls.h"

static void model_scal(test_case *t) {
    draw_sizes(t, "m");
    const ref_batch alpha = add_scalar(t, "alpha", one_in(3) ? IS_REAL : 0);
    const operand *x = add_vector(t, "x", t->m, VIEW_OUTPUT);
    run_call(t);
    EXPECT_SUM(t, "x", EACH_ENTRY, result(x), by_entry(alpha, given(x)));
}

static void model_fill(test_case *t) {
    draw_sizes(t, "m");
    const ref_batch value = add_scalar(t, "value", 0);
    const operand *x = add_vector(t, "x", t->m, VIEW_OUTPUT | IS_UNREAD);
    run_call(t);
    EXPECT_SUM(t, "x", EXACTLY, result(x),
               alone(scaled_by(value, transpose_of(row_of_ones(t->m)))));
}

static void model_axpy(test_case *t) {
    draw_sizes(t, "m");
    const ref_batch alpha = add_scalar(t, "alpha", 0);
    const operand *x = add_vector(t, "x", t->m, 0), *y = add_vector(t, "y", t->m, VIEW_OUTPUT);
    run_call(t);
    EXPECT_SUM(t, "y", EACH_ENTRY, result(y), alone(scaled_by(alpha, given(x))), alone(given(y)));
}

static void model_swap(test_case *t) {
    draw_sizes(t, "m");
    const operand *x = add_vector(t, "x", t->m, VIEW_OUTPUT),
                  *y = add_vector(t, "y", t->m, VIEW_OUTPUT);
    run_call(t);
    EXPECT_SUM(t, "x", EXACTLY, result(x), alone(given(y)));
    EXPECT_SUM(t, "y", EXACTLY, result(y), alone(given(x)));
}

static void model_rot(test_case *t) {
    draw_sizes(t, "m");
    const operand *x = add_vector(t, "x", t->m, VIEW_OUTPUT),
                  *y = add_vector(t, "y", t->m, VIEW_OUTPUT);
    const ref_batch c = add_scalar(t, "c", IS_REAL),
                    s = add_scalar(t, "s", one_in(3) ? IS_REAL : 0);
    run_call(t);
    const ref_batch u = given(x), v = given(y);
    EXPECT_SUM(t, "x", EACH_ENTRY, result(x), by_entry(c, u), by_entry(s, v));
    EXPECT_SUM(t, "y", EACH_ENTRY, result(y), by_entry(c, v),
               by_entry(multiple(-1, adjoint_of(s)), u));
}

/* The operands of out = x (operation) y, where y may be real and either may be out. */
typedef struct {
    ref_batch x, y, out;
} binary;

static binary run_binary(test_case *t) {
    draw_sizes(t, "m");
    const bool over_x = one_in(3), over_y = one_in(4);
    const operand *out =
        add_vector(t, "out", t->m, VIEW_OUTPUT | (over_x || over_y ? 0 : IS_UNREAD));
    const operand *x = add_input_for(t, "x", out, over_x, 0);
    const operand *y = add_input_for(t, "y", out, over_y, one_in(2) ? IS_REAL : 0);
    run_call(t);
    return (binary){given(x), given(y), result(out)};
}

static void model_mul(test_case *t) {
    const binary b = run_binary(t);
    EXPECT_SUM(t, "out", EACH_ENTRY, b.out, by_entry(b.x, b.y));
}

static void model_div(test_case *t) {
    const binary b = run_binary(t);
    const ref_batch quotient = zeros(t->m, 1, t->count);
    FOR_EACH_ENTRY(&quotient, row, col, item)
    *cell(&quotient, row, col, item) =
        number_over(t, *cell(&b.x, row, col, item), *cell(&b.y, row, col, item));
    EXPECT_SUM(t, "out", EACH_ENTRY, b.out, alone(quotient));
}

static void model_geam(test_case *t) {
    draw_sizes(t, "mn");
    const ref_batch alpha = add_scalar(t, "alpha", 0), beta = add_scalar(t, "beta", 0);
    const bool over_a = one_in(4), over_b = one_in(4),
               reads_c = over_a || (over_b && !is_zero(beta));
    const operand *C = add_matrix(t, "C", t->m, t->n, VIEW_OUTPUT | (reads_c ? 0 : IS_UNREAD));
    const operand *A = add_input_for(t, "A", C, over_a, 0);
    const operand *B = add_input_for(t, "B", C, over_b, is_zero(beta) ? IS_UNREAD : 0);
    run_call(t);
    EXPECT_SUM(t, "C", EACH_ENTRY, result(C), alone(scaled_by(alpha, given(A))),
               alone(scaled_by(beta, given(B))));
}

static void model_dgmm(test_case *t) {
    draw_sizes(t, "mn");
    const bool in_place = one_in(3);
    const operand *C = add_matrix(t, "C", t->m, t->n, VIEW_OUTPUT | (in_place ? 0 : IS_UNREAD));
    const operand *A = add_input_for(t, "A", C, in_place, 0),
                  *x = add_vector(t, "x", t->left ? t->m : t->n, 0);
    run_call(t);
    const ref_batch factors =
        t->left ? repeated(given(x), t->n) : transpose_of(repeated(given(x), t->m));
    EXPECT_SUM(t, "C", EACH_ENTRY, result(C), by_entry(given(A), factors));
}

static void model_copy(test_case *t) { expect_copy(t, !t->routine->variant, 0, 0); }

KERNEL_PROPERTY(vec_scal, "map", model_scal, false,
                WITH_EITHER(alpha, status = blas_vec_scal(gpu, alpha, VIEW(x))))
KERNEL_PROPERTY(vec_fill, "map", model_fill, false,
                WITH_SCALAR(value, status = blas_vec_fill(gpu, value, VIEW(x))))
KERNEL_PROPERTY(vec_mul, "map", model_mul, false,
                REAL_OR_NOT(LET_VIEW, y, status = blas_vec_mul(gpu, VIEW(x), y, VIEW(out))))
KERNEL_PROPERTY(vec_div, "map", model_div, false,
                REAL_OR_NOT(LET_VIEW, y, status = blas_vec_div(gpu, VIEW(x), y, VIEW(out))))
KERNEL_PROPERTY(vec_copy, "map", model_copy, false,
                status = blas_vec_copy(gpu, VIEW(from), VIEW(to)))
KERNEL_PROPERTY(mat_copy, "map", model_copy, true,
                status = blas_mat_copy(gpu, VIEW(from), VIEW(to)))
PROPERTY(vec_axpy, model_axpy, false,
         WITH_SCALAR(alpha, status = blas_vec_axpy(gpu, alpha, VIEW(x), VIEW(y))))
PROPERTY(vec_swap, model_swap, false, status = blas_vec_swap(gpu, VIEW(x), VIEW(y)))
PROPERTY(vec_rot, model_rot, false,
         WITH_REAL(c, WITH_EITHER(s, status = blas_vec_rot(gpu, VIEW(x), VIEW(y), c, s))))
PROPERTY(mat_geam, model_geam, false,
         WITH_SCALARS(status = blas_mat_geam(gpu, alpha, VIEW(A), beta, VIEW(B), VIEW(C))))
PROPERTY(mat_dgmm, model_dgmm, false, status = blas_mat_dgmm(gpu, SIDE, VIEW(A), VIEW(x), VIEW(C)))
