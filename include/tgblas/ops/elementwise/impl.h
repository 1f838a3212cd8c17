/* The elementwise calls on vectors. Each checks its operands, and then runs the kernel or BLAS.
 * BLAS takes one scalar for a whole batch, so a coefficient for each matrix requires the kernel. */
#ifndef TGBLAS_OPS_ELEMENTWISE_IMPL_H
#define TGBLAS_OPS_ELEMENTWISE_IMPL_H

#include "../../pointer/extensions.h"
#include "../../pointer/level1.h"
#include "../common/impl.h"
#include "api.h"

/* For a real coefficient on complex vectors: the call goes on in the real type, on both parts. A
 * complex BLAS routine would multiply an infinite part by the coefficient's imaginary 0. y may be
 * NULL. */
static inline void tgblas_treat_as_real_pairs(tgblas_call *call, tgblas_view *x, tgblas_view *y) {
    tgblas_view_as_real_pairs(x);
    if (y) tgblas_view_as_real_pairs(y);
    call->type = x->type;
}

TGBLAS_API cublasStatus_t tgblas_vec_fill(tgblas_caller caller, tgblas_coefficient_ref value_ref,
                                          tgblas_ref x_ref) {
    tgblas_view x = tgblas_view_of(x_ref);
    tgblas_coefficient value = tgblas_coefficient_of(value_ref);
    tgblas_call call;
    tgblas_start(&call, caller, "blas_vec_fill", x.type);
    tgblas_output(&call, "x", &x, TGBLAS_VECTOR);
    if (x.flags & TGBLAS_NO_SIZE)
        TGBLAS_REFUSE(&call, "x is an array with no size: give it one with blas_resize");
    tgblas_scalar_input(&call, "value", &value);
    if (tgblas_is_per_matrix(&value)) {
        value.view.rows = x.rows;
        value.view.row_stride = 0;
        tgblas_copy_view(&call, &value.view, &x);
    } else if (tgblas_has_elements(&call)) {
        tgblas_require_kernel(&call, tgblas_map_fill(&call, &value, &x));
    }
    return tgblas_end(&call);
}

TGBLAS_API cublasStatus_t tgblas_vec_scal(tgblas_caller caller, tgblas_coefficient_ref alpha_ref,
                                          tgblas_ref x_ref) {
    tgblas_view x = tgblas_view_of(x_ref);
    tgblas_coefficient alpha = tgblas_coefficient_of(alpha_ref);
    tgblas_call call;
    tgblas_start(&call, caller, "blas_vec_scal", x.type);
    tgblas_output(&call, "x", &x, TGBLAS_VECTOR);
    tgblas_scalar_input(&call, "alpha", &alpha);
    if (!tgblas_has_elements(&call)) return tgblas_end(&call);

    const tgblas_path path =
        tgblas_is_per_matrix(&alpha) ? TGBLAS_REQUIRE_KERNEL : tgblas_select_scal(&alpha, &x);
    if (path != TGBLAS_USE_BLAS) {
        tgblas_operand operands[] = {tgblas_operand_of(&x), tgblas_operand_of(&x),
                                     tgblas_scalar_operand_among(&alpha, x.type)};
        if (tgblas_is_handled(&call, path,
                              tgblas_map(&call, TGBLAS_MAP_MUL, &x, TGBLAS_LIST(operands))))
            return tgblas_end(&call);
    }

    if (tgblas_is_real_for(&alpha, &x)) tgblas_treat_as_real_pairs(&call, &x, NULL);
    tgblas_operand pair[2];
    tgblas_iteration_space s;
    tgblas_iterate_over(&s, pair, &x, &x);
    const tgblas_scalar a = tgblas_as_scalar(&call, &alpha);
    for (int64_t line = 0, lines = tgblas_split_into_vectors(&s); line < lines; line++)
        tgblas_scal(&call, s.size[0], a, TGBLAS_BLAS_VECTOR(s, TGBLAS_DST, line));
    return tgblas_end(&call);
}

TGBLAS_API cublasStatus_t tgblas_vec_axpy(tgblas_caller caller, tgblas_coefficient_ref alpha_ref,
                                          tgblas_ref x_ref, tgblas_ref y_ref) {
    tgblas_view x = tgblas_view_of(x_ref), y = tgblas_view_of(y_ref);
    tgblas_coefficient alpha = tgblas_coefficient_of(alpha_ref);
    tgblas_call call;
    tgblas_start(&call, caller, "blas_vec_axpy", y.type);
    tgblas_output(&call, "y", &y, TGBLAS_VECTOR);
    tgblas_input(&call, "x", &x, TGBLAS_VECTOR);
    tgblas_scalar_input(&call, "alpha", &alpha);
    TGBLAS_NEED_SAME_LENGTH(&call, x, y);
    if (!tgblas_has_elements(&call) || tgblas_is_known_zero(&alpha)) return tgblas_end(&call);

    /* On strided complex vectors, a real alpha would cost BLAS a pass for each of the two parts. */
    const bool real_alpha = tgblas_is_real_for(&alpha, &y),
               needs_two_passes = real_alpha && (x.row_stride != 1 || y.row_stride != 1);
    const tgblas_path path = tgblas_is_per_matrix(&alpha) ? TGBLAS_REQUIRE_KERNEL
                             : needs_two_passes           ? TGBLAS_PREFER_KERNEL
                                                          : tgblas_select_batched_map(&y);
    if (path != TGBLAS_USE_BLAS) {
        const tgblas_coefficient one = tgblas_by_value(1);
        if (tgblas_is_handled(&call, path, tgblas_map_combine(&call, &alpha, &x, &one, &y, &y)))
            return tgblas_end(&call);
    }

    tgblas_resolve_conjugate(&call, &x);
    if (real_alpha) tgblas_treat_as_real_pairs(&call, &x, &y);
    const tgblas_scalar a = tgblas_as_scalar(&call, &alpha);
    tgblas_operand pair[2];
    tgblas_iteration_space s;
    tgblas_iterate_over(&s, pair, &y, &x);
    for (int64_t line = 0, lines = tgblas_split_into_vectors(&s); line < lines; line++)
        tgblas_axpy(&call, s.size[0], a, TGBLAS_BLAS_VECTOR(s, TGBLAS_SRC, line),
                    TGBLAS_BLAS_VECTOR(s, TGBLAS_DST, line));
    return tgblas_end(&call);
}

TGBLAS_API cublasStatus_t tgblas_vec_copy(tgblas_caller caller, tgblas_ref x_ref,
                                          tgblas_ref y_ref) {
    tgblas_view x = tgblas_view_of(x_ref), y = tgblas_view_of(y_ref);
    tgblas_call call;
    tgblas_start(&call, caller, "blas_vec_copy", y.type);
    tgblas_output(&call, "y", &y, TGBLAS_VECTOR);
    tgblas_input(&call, "x", &x, TGBLAS_VECTOR);
    TGBLAS_NEED_SAME_LENGTH(&call, x, y);
    tgblas_copy_view(&call, &x, &y);
    return tgblas_end(&call);
}

/* Starts a call that reads and writes both x and y. */
static inline void tgblas_start_pair(tgblas_call *call, tgblas_caller caller, const char *name,
                                     tgblas_view *x, tgblas_view *y) {
    tgblas_start(call, caller, name, x->type);
    tgblas_output(call, "x", x, TGBLAS_VECTOR);
    tgblas_output(call, "y", y, TGBLAS_VECTOR);
    tgblas_need_same_length(call, "x", x, "y", y);
}

TGBLAS_API cublasStatus_t tgblas_vec_swap(tgblas_caller caller, tgblas_ref x_ref,
                                          tgblas_ref y_ref) {
    tgblas_view x = tgblas_view_of(x_ref), y = tgblas_view_of(y_ref);
    tgblas_call call;
    tgblas_start_pair(&call, caller, "blas_vec_swap", &x, &y);
    if (!tgblas_has_elements(&call)) return tgblas_end(&call);

    const tgblas_path path = tgblas_select_batched_map(&x);
    if (path != TGBLAS_USE_BLAS) {
        tgblas_operand operands[] = {tgblas_operand_of(&x), tgblas_operand_of(&x),
                                     tgblas_operand_of(&y)};
        if (tgblas_is_handled(&call, path,
                              tgblas_map(&call, TGBLAS_MAP_SWAP, &x, TGBLAS_LIST(operands))))
            return tgblas_end(&call);
    }
    tgblas_operand pair[2];
    tgblas_iteration_space s;
    tgblas_iterate_over(&s, pair, &y, &x);
    for (int64_t line = 0, lines = tgblas_split_into_vectors(&s); line < lines; line++)
        tgblas_swap(&call, s.size[0], TGBLAS_BLAS_VECTOR(s, TGBLAS_SRC, line),
                    TGBLAS_BLAS_VECTOR(s, TGBLAS_DST, line));
    return tgblas_end(&call);
}

TGBLAS_API cublasStatus_t tgblas_vec_rot(tgblas_caller caller, tgblas_ref x_ref, tgblas_ref y_ref,
                                         tgblas_coefficient_ref c_ref,
                                         tgblas_coefficient_ref s_ref) {
    tgblas_view x = tgblas_view_of(x_ref), y = tgblas_view_of(y_ref);
    tgblas_coefficient c = tgblas_coefficient_of(c_ref), s = tgblas_coefficient_of(s_ref);
    tgblas_call call;
    tgblas_start_pair(&call, caller, "blas_vec_rot", &x, &y);
    tgblas_scalar_input(&call, "c", &c);
    tgblas_scalar_input(&call, "s", &s);
    if (!tgblas_has_elements(&call)) return tgblas_end(&call);

    const tgblas_path path = tgblas_is_per_matrix(&c) || tgblas_is_per_matrix(&s)
                                 ? TGBLAS_REQUIRE_KERNEL
                                 : tgblas_select_batched_map(&x);
    if (path != TGBLAS_USE_BLAS) {
        tgblas_operand operands[] = {tgblas_operand_of(&x), tgblas_operand_of(&x),
                                     tgblas_operand_of(&y), tgblas_scalar_operand_among(&c, x.type),
                                     tgblas_scalar_operand_among(&s, x.type)};
        if (tgblas_is_handled(&call, path,
                              tgblas_map(&call, TGBLAS_MAP_ROT, &x, TGBLAS_LIST(operands))))
            return tgblas_end(&call);
    }
    if (tgblas_is_real_for(&s, &x)) tgblas_treat_as_real_pairs(&call, &x, &y);
    const tgblas_scalars scalars = tgblas_as_scalars(&call, &c, &s);
    tgblas_operand pair[2];
    tgblas_iteration_space space;
    tgblas_iterate_over(&space, pair, &y, &x);
    for (int64_t line = 0, lines = tgblas_split_into_vectors(&space); line < lines; line++)
        tgblas_rot(&call, space.size[0], TGBLAS_BLAS_VECTOR(space, TGBLAS_SRC, line),
                   TGBLAS_BLAS_VECTOR(space, TGBLAS_DST, line), scalars.alpha, scalars.beta);
    return tgblas_end(&call);
}

/* Copies x to out, and multiplies out by y in place with dgmm. To dgmm, the vector out is a matrix
 * with a column for each element. It has two rows if out is complex and y is real. */
TGBLAS_COLD void tgblas_mul_by_dgmm(tgblas_call *call, tgblas_view x, tgblas_view y,
                                    const tgblas_view *out) {
    if (tgblas_is_identical(&y, out)) tgblas_swap_views(&x, &y);
    tgblas_resolve_conjugate(call, &y);
    if (!tgblas_is_identical(&x, out)) tgblas_copy_view(call, &x, out);
    tgblas_operand pair[2];
    tgblas_iteration_space s;
    tgblas_iterate_over(&s, pair, out, &y);
    call->type = y.type;
    const int64_t lines = tgblas_split_into_vectors(&s), n = s.size[0],
                  rows = y.type == out->type ? 1 : 2;
    const int64_t ld = rows * s.of[TGBLAS_DST].stride[0];
    for (int64_t line = 0; line < lines; line++) {
        void *to = tgblas_vector_start(&s, TGBLAS_DST, line);
        if (ld == 1)
            tgblas_dgmm(call, CUBLAS_SIDE_LEFT, n, 1, to, n,
                        TGBLAS_BLAS_VECTOR(s, TGBLAS_SRC, line), to, n);
        else
            tgblas_dgmm(call, CUBLAS_SIDE_RIGHT, rows, n, to, ld,
                        TGBLAS_BLAS_VECTOR(s, TGBLAS_SRC, line), to, ld);
    }
}

TGBLAS_API cublasStatus_t tgblas_vec_mul(tgblas_caller caller, const char *name, bool divides,
                                         tgblas_ref x_ref, tgblas_ref y_ref, tgblas_ref out_ref) {
    tgblas_view x = tgblas_view_of(x_ref), y = tgblas_view_of(y_ref), out = tgblas_view_of(out_ref);
    tgblas_call call;
    tgblas_start(&call, caller, name, out.type);
    tgblas_output(&call, "out", &out, TGBLAS_VECTOR);
    tgblas_input(&call, "x", &x, TGBLAS_VECTOR | TGBLAS_IN_PLACE);
    tgblas_input(&call, "y", &y, TGBLAS_VECTOR | TGBLAS_IN_PLACE);
    TGBLAS_NEED_SAME_LENGTH(&call, x, y);
    TGBLAS_NEED_SAME_LENGTH(&call, x, out);
    if (!tgblas_has_elements(&call)) return tgblas_end(&call);

    tgblas_operand operands[] = {tgblas_operand_of(&out), tgblas_operand_of(&x),
                                 tgblas_operand_of(&y)};
    const tgblas_path path = divides ? TGBLAS_REQUIRE_KERNEL : tgblas_select_mul();
    if (path != TGBLAS_USE_BLAS &&
        tgblas_is_handled(&call, path,
                          tgblas_map(&call, divides ? TGBLAS_MAP_DIV : TGBLAS_MAP_MUL, &out,
                                     TGBLAS_LIST(operands))))
        return tgblas_end(&call);
    tgblas_mul_by_dgmm(&call, x, y, &out);
    return tgblas_end(&call);
}

#endif
