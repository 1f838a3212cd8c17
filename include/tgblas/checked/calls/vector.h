/* Checked calls that work on vectors element by element. */
#ifndef TGBLAS_CHECKED_CALLS_VECTOR_H
#define TGBLAS_CHECKED_CALLS_VECTOR_H

#include "../../pointer/extensions.h"
#include "../../pointer/level1.h"
#include "../steps/steps.h"

/* For real coefficients on complex vectors. y may be NULL. */
static inline void tgblas_work_on_parts(tgblas_call *call, tgblas_view *x, tgblas_view *y) {
    tgblas_view_as_real_pairs(x);
    if (y) tgblas_view_as_real_pairs(y);
    call->type = x->type;
}

/* x *= alpha */
TGBLAS_API cublasStatus_t tgblas_vec_scal(tgblas_caller caller, tgblas_coefficient_ref alpha_ref,
                                          tgblas_ref x_ref) TGBLAS_EXPORT(tgblas_vec_scal);
#if TGBLAS_DEFINES_API
TGBLAS_API cublasStatus_t tgblas_vec_scal(tgblas_caller caller, tgblas_coefficient_ref alpha_ref,
                                          tgblas_ref x_ref) {
    tgblas_view x = tgblas_view_of(x_ref);
    tgblas_coefficient alpha = tgblas_coefficient_of(alpha_ref);
    tgblas_call call;
    tgblas_start(&call, caller, "blas_vec_scal", x.type);
    tgblas_output(&call, "x", &x, TGBLAS_VECTOR);
    tgblas_scalar_input(&call, "alpha", &alpha);
    if (!tgblas_has_elements(&call)) return tgblas_end(&call);

    const bool apart = tgblas_is_real_for(&alpha, &x);
    if (tgblas_is_per_matrix(&alpha) ||
        ((tgblas_pays_to_map(&x) || (apart && tgblas_abs(x.row_stride) > 1)) &&
         tgblas_prefers_kernels(&call))) {
        tgblas_operand operands[] = {tgblas_operand_of(&x), tgblas_operand_of(&x),
                                     tgblas_scalar_operand_among(&alpha, x.type)};
        if (tgblas_settled(&call, tgblas_is_per_matrix(&alpha),
                           tgblas_try_map(&call, TGBLAS_MAP_MUL, &x, TGBLAS_LIST(operands))))
            return tgblas_end(&call);
    }
    if (apart) tgblas_work_on_parts(&call, &x, NULL);
    tgblas_operand pair[2];
    tgblas_iteration_space s;
    tgblas_iterate_over(&s, pair, &x, &x);
    const tgblas_scalar a = tgblas_as_scalar(&call, &alpha);
    for (int64_t line = 0, lines = tgblas_lines_in(&s); line < lines; line++)
        tgblas_scal(&call, s.size[0], a, TGBLAS_LINE(s, TGBLAS_DST, line));
    return tgblas_end(&call);
}
#endif
#define blas_vec_scal(ctx, alpha, x)                                                               \
    tgblas_vec_scal(TGBLAS_CTX("blas_vec_scal", ctx),                                              \
                    TGBLAS_ANY_COEFFICIENT("blas_vec_scal", x, alpha),                             \
                    TGBLAS_PRIMARY_OUT("blas_vec_scal", x, SDCZ_16))

/* x[i] = value */
TGBLAS_API cublasStatus_t tgblas_vec_fill(tgblas_caller caller, tgblas_coefficient_ref value_ref,
                                          tgblas_ref x_ref) TGBLAS_EXPORT(tgblas_vec_fill);
#if TGBLAS_DEFINES_API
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
        tgblas_insist(&call, tgblas_try_fill(&call, &value, &x));
    }
    return tgblas_end(&call);
}
#endif
#define blas_vec_fill(ctx, value, x)                                                               \
    tgblas_vec_fill(TGBLAS_CTX("blas_vec_fill", ctx),                                              \
                    TGBLAS_ANY_COEFFICIENT("blas_vec_fill", x, value),                             \
                    TGBLAS_PRIMARY_OUT("blas_vec_fill", x, SDCZ_16))

/* y += alpha x */
TGBLAS_API cublasStatus_t tgblas_vec_axpy(tgblas_caller caller, tgblas_coefficient_ref alpha_ref,
                                          tgblas_ref x_ref, tgblas_ref y_ref)
    TGBLAS_EXPORT(tgblas_vec_axpy);
#if TGBLAS_DEFINES_API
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

    const bool apart = tgblas_is_real_for(&alpha, &y);
    if (tgblas_is_per_matrix(&alpha) || tgblas_maps_the_batch(&call, &y) ||
        (apart &&
         (x.row_stride != 1 || y.row_stride != 1))) { /* the parts would take a pass each */
        const tgblas_coefficient one = tgblas_by_value(1);
        if (tgblas_settled(&call, tgblas_is_per_matrix(&alpha),
                           tgblas_try_combine(&call, &alpha, &x, &one, &y, &y)))
            return tgblas_end(&call);
    }
    tgblas_resolve(&call, &x);
    if (apart) tgblas_work_on_parts(&call, &x, &y);
    const tgblas_scalar a = tgblas_as_scalar(&call, &alpha);
    tgblas_operand pair[2];
    tgblas_iteration_space s;
    tgblas_iterate_over(&s, pair, &y, &x);
    for (int64_t line = 0, lines = tgblas_lines_in(&s); line < lines; line++)
        tgblas_axpy(&call, s.size[0], a, TGBLAS_LINE(s, TGBLAS_SRC, line),
                    TGBLAS_LINE(s, TGBLAS_DST, line));
    return tgblas_end(&call);
}
#endif
#define blas_vec_axpy(ctx, alpha, x, y)                                                            \
    tgblas_vec_axpy(                                                                               \
        TGBLAS_CTX("blas_vec_axpy", ctx), TGBLAS_COEFFICIENT("blas_vec_axpy", y, alpha),           \
        TGBLAS_VIEW_IN("blas_vec_axpy", y, x), TGBLAS_PRIMARY_OUT("blas_vec_axpy", y, SDCZ_16))

/* y = x */
TGBLAS_API cublasStatus_t tgblas_vec_copy(tgblas_caller caller, tgblas_ref x_ref, tgblas_ref y_ref)
    TGBLAS_EXPORT(tgblas_vec_copy);
#if TGBLAS_DEFINES_API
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
#endif
#define blas_vec_copy(ctx, x, y)                                                                   \
    tgblas_vec_copy(TGBLAS_CTX("blas_vec_copy", ctx), TGBLAS_COPIED("blas_vec_copy", y, x),        \
                    TGBLAS_PRIMARY_OUT("blas_vec_copy", y, TYPES))

static inline void tgblas_start_pair(tgblas_call *call, tgblas_caller caller, const char *name,
                                     tgblas_view *x, tgblas_view *y) {
    tgblas_start(call, caller, name, x->type);
    tgblas_output(call, "x", x, TGBLAS_VECTOR);
    tgblas_output(call, "y", y, TGBLAS_VECTOR);
    tgblas_need_same_length(call, "x", x, "y", y);
}

TGBLAS_API cublasStatus_t tgblas_vec_swap(tgblas_caller caller, tgblas_ref x_ref, tgblas_ref y_ref)
    TGBLAS_EXPORT(tgblas_vec_swap);
#if TGBLAS_DEFINES_API
TGBLAS_API cublasStatus_t tgblas_vec_swap(tgblas_caller caller, tgblas_ref x_ref,
                                          tgblas_ref y_ref) {
    tgblas_view x = tgblas_view_of(x_ref), y = tgblas_view_of(y_ref);
    tgblas_call call;
    tgblas_start_pair(&call, caller, "blas_vec_swap", &x, &y);
    if (!tgblas_has_elements(&call)) return tgblas_end(&call);

    if (tgblas_maps_the_batch(&call, &x)) {
        tgblas_operand operands[] = {tgblas_operand_of(&x), tgblas_operand_of(&x),
                                     tgblas_operand_of(&y)};
        if (tgblas_try_map(&call, TGBLAS_MAP_SWAP, &x, TGBLAS_LIST(operands)))
            return tgblas_end(&call);
    }
    tgblas_operand pair[2];
    tgblas_iteration_space s;
    tgblas_iterate_over(&s, pair, &y, &x);
    for (int64_t line = 0, lines = tgblas_lines_in(&s); line < lines; line++)
        tgblas_swap(&call, s.size[0], TGBLAS_LINE(s, TGBLAS_SRC, line),
                    TGBLAS_LINE(s, TGBLAS_DST, line));
    return tgblas_end(&call);
}
#endif
#define blas_vec_swap(ctx, x, y)                                                                   \
    tgblas_vec_swap(TGBLAS_CTX("blas_vec_swap", ctx),                                              \
                    TGBLAS_PRIMARY_OUT("blas_vec_swap", x, SDCZ),                                  \
                    TGBLAS_VIEW_OUT("blas_vec_swap", x, y))

/* x, y = c x + s y, c y - conj(s) x */
TGBLAS_API cublasStatus_t tgblas_vec_rot(tgblas_caller caller, tgblas_ref x_ref, tgblas_ref y_ref,
                                         tgblas_coefficient_ref c_ref, tgblas_coefficient_ref s_ref)
    TGBLAS_EXPORT(tgblas_vec_rot);
#if TGBLAS_DEFINES_API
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

    const bool varies = tgblas_is_per_matrix(&c) || tgblas_is_per_matrix(&s);
    if (varies || tgblas_maps_the_batch(&call, &x)) {
        tgblas_operand operands[] = {tgblas_operand_of(&x), tgblas_operand_of(&x),
                                     tgblas_operand_of(&y), tgblas_scalar_operand_among(&c, x.type),
                                     tgblas_scalar_operand_among(&s, x.type)};
        if (tgblas_settled(&call, varies,
                           tgblas_try_map(&call, TGBLAS_MAP_ROT, &x, TGBLAS_LIST(operands))))
            return tgblas_end(&call);
    }
    if (tgblas_is_real_for(&s, &x)) tgblas_work_on_parts(&call, &x, &y);
    const tgblas_scalars by = tgblas_as_scalars(&call, &c, &s);
    tgblas_operand pair[2];
    tgblas_iteration_space w;
    tgblas_iterate_over(&w, pair, &y, &x);
    for (int64_t line = 0, lines = tgblas_lines_in(&w); line < lines; line++)
        tgblas_rot(&call, w.size[0], TGBLAS_LINE(w, TGBLAS_SRC, line),
                   TGBLAS_LINE(w, TGBLAS_DST, line), by.alpha, by.beta);
    return tgblas_end(&call);
}
#endif
#define blas_vec_rot(ctx, x, y, c, s)                                                              \
    tgblas_vec_rot(TGBLAS_CTX("blas_vec_rot", ctx), TGBLAS_PRIMARY_OUT("blas_vec_rot", x, SDCZ),   \
                   TGBLAS_VIEW_OUT("blas_vec_rot", x, y),                                          \
                   TGBLAS_REAL_COEFFICIENT("blas_vec_rot", x, c),                                  \
                   TGBLAS_ANY_COEFFICIENT("blas_vec_rot", x, s))

/* out = x, then out *= y with dgmm. To it a line of out is a matrix with a column for each element,
 * which has two rows where out is complex and y real. */
TGBLAS_COLD void tgblas_mul_by_dgmm(tgblas_call *call, tgblas_view x, tgblas_view y,
                                    const tgblas_view *out) {
    if (tgblas_is_identical(&y, out)) tgblas_exchange(&x, &y);
    tgblas_resolve(call, &y);
    if (!tgblas_is_identical(&x, out)) tgblas_copy_view(call, &x, out);
    tgblas_operand pair[2];
    tgblas_iteration_space s;
    tgblas_iterate_over(&s, pair, out, &y);
    call->type = y.type;
    const int64_t lines = tgblas_lines_in(&s), n = s.size[0], parts = y.type == out->type ? 1 : 2;
    const int64_t ld = parts * s.of[TGBLAS_DST].stride[0];
    for (int64_t line = 0; line < lines; line++) {
        void *to = tgblas_line_start(&s, TGBLAS_DST, line);
        if (ld == 1)
            tgblas_dgmm(call, CUBLAS_SIDE_LEFT, n, 1, to, n, TGBLAS_LINE(s, TGBLAS_SRC, line), to,
                        n);
        else
            tgblas_dgmm(call, CUBLAS_SIDE_RIGHT, parts, n, to, ld, TGBLAS_LINE(s, TGBLAS_SRC, line),
                        to, ld);
    }
}

/* out[i] = x[i] y[i], or x[i] / y[i]. y may be real where x is complex, and out may be x or y. */
TGBLAS_API cublasStatus_t tgblas_vec_mul(tgblas_caller caller, const char *name, tgblas_map_op op,
                                         tgblas_ref x_ref, tgblas_ref y_ref, tgblas_ref out_ref)
    TGBLAS_EXPORT(tgblas_vec_mul);
#if TGBLAS_DEFINES_API
TGBLAS_API cublasStatus_t tgblas_vec_mul(tgblas_caller caller, const char *name, tgblas_map_op op,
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
    const bool divides = op == TGBLAS_MAP_DIV;
    if (!tgblas_settled(&call, divides,
                        (divides || tgblas_prefers_kernels(&call)) &&
                            tgblas_try_map(&call, op, &out, TGBLAS_LIST(operands))))
        tgblas_mul_by_dgmm(&call, x, y, &out);
    return tgblas_end(&call);
}
#endif
#define TGBLAS_SAME_OR_REAL(name, key, y)                                                          \
    TGBLAS_OPERAND(y, TGBLAS_VIEWED(y) & TGBLAS_RULE(TGBLAS_ANY_SCALARS_FOR, TGBLAS_VIEWED(key)),  \
                   name                                                                            \
                   ": y must be an array or a view of the element type of x, or of its real part")
#define TGBLAS_VEC_MUL(name, op, ctx, x, y, out)                                                   \
    tgblas_vec_mul(TGBLAS_CTX(name, ctx), name, op, TGBLAS_VIEW_IN(name, out, x),                  \
                   TGBLAS_SAME_OR_REAL(name, out, y), TGBLAS_PRIMARY_OUT(name, out, SDCZ))
#define blas_vec_mul(ctx, x, y, out) TGBLAS_VEC_MUL("blas_vec_mul", TGBLAS_MAP_MUL, ctx, x, y, out)
#define blas_vec_div(ctx, x, y, out) TGBLAS_VEC_MUL("blas_vec_div", TGBLAS_MAP_DIV, ctx, x, y, out)

#endif
