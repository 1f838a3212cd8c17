/* Checked calls that work on vectors element by element. */
#ifndef TGBLAS_CHECKED_CALLS_VECTOR_H
#define TGBLAS_CHECKED_CALLS_VECTOR_H

#include "../../pointer/extensions.h"
#include "../../pointer/level1.h"
#include "../steps/operands.h"
#include "../steps/shortcut.h"

/* x *= alpha */
TGBLAS_OUTLINED cublasStatus_t tgblas_vec_scal(blas_ctx *ctx, tgblas_factor_ref alpha_ref,
                                               tgblas_ref x_ref) {
    tgblas_view x = tgblas_view_of(x_ref);
    if (tgblas_is_number(alpha_ref) && tgblas_is_plain(ctx, &x, 0) && !tgblas_pays_to_map(&x))
        return tgblas_scal(tgblas_on_context("blas_vec_scal", x.type, ctx), x.rows,
                           tgblas_number_in(alpha_ref), x.data, x.row_step);

    tgblas_factor alpha = tgblas_factor_of(alpha_ref);
    tgblas_job job;
    tgblas_start(&job, ctx, "blas_vec_scal", x.type);
    tgblas_output(&job, "x", &x, TGBLAS_VECTOR);
    tgblas_scalar_input(&job, "alpha", &alpha);
    if (!tgblas_has_work(&job)) return tgblas_done(&job);

    tgblas_sweep s = tgblas_sweep_over(&x, &x, &x);
    if (tgblas_pays_to_map(&x)) {
        s.of[TGBLAS_Y] = tgblas_uniform_factor(&alpha, x.type);
        if (tgblas_try_map(&job, TGBLAS_MAP_MUL, &s, alpha.value, TGBLAS_EVERYWHERE))
            return tgblas_done(&job);
    }
    const tgblas_scalar a = tgblas_as_scalar(&job, &alpha, NULL);
    for (int64_t line = 0, lines = tgblas_lines_in(&s); line < lines; line++)
        TGBLAS_RUN(&job, tgblas_scal, s.size[0], a, TGBLAS_LINE(s, TGBLAS_TO, line));
    return tgblas_done(&job);
}
#define blas_vec_scal(ctx, alpha, x)                                                               \
    tgblas_vec_scal(TGBLAS_CTX("blas_vec_scal", ctx),                                              \
                    TGBLAS_ANY_FACTOR("blas_vec_scal", x, alpha),                                  \
                    TGBLAS_KEY_OUT("blas_vec_scal", x, SDCZ_16))

/* x[i] = value */
TGBLAS_OUTLINED cublasStatus_t tgblas_vec_fill(blas_ctx *ctx, tgblas_factor_ref value_ref,
                                               tgblas_ref x_ref) {
    tgblas_view x = tgblas_view_of(x_ref);
    tgblas_factor value = tgblas_factor_of(value_ref);
    tgblas_job job;
    tgblas_start(&job, ctx, "blas_vec_fill", x.type);
    tgblas_output(&job, "x", &x, TGBLAS_VECTOR);
    tgblas_scalar_input(&job, "value", &value);
    if (tgblas_has_work(&job)) tgblas_insist(&job, tgblas_try_fill(&job, &value, &x));
    return tgblas_done(&job);
}
#define blas_vec_fill(ctx, value, x)                                                               \
    tgblas_vec_fill(TGBLAS_CTX("blas_vec_fill", ctx),                                              \
                    TGBLAS_ANY_FACTOR("blas_vec_fill", x, value),                                  \
                    TGBLAS_KEY_OUT("blas_vec_fill", x, SDCZ_16))

/* y += alpha x */
TGBLAS_OUTLINED cublasStatus_t tgblas_vec_axpy(blas_ctx *ctx, tgblas_factor_ref alpha_ref,
                                               tgblas_ref x_ref, tgblas_ref y_ref) {
    tgblas_view x = tgblas_view_of(x_ref), y = tgblas_view_of(y_ref);
    if (tgblas_is_number(alpha_ref) && tgblas_are_plain(ctx, &x, &y))
        return tgblas_axpy(tgblas_on_context("blas_vec_axpy", y.type, ctx), y.rows,
                           tgblas_number_in(alpha_ref), x.data, x.row_step, y.data, y.row_step);

    tgblas_factor alpha = tgblas_factor_of(alpha_ref);
    tgblas_job job;
    tgblas_start(&job, ctx, "blas_vec_axpy", y.type);
    tgblas_output(&job, "y", &y, TGBLAS_VECTOR);
    tgblas_input(&job, "x", &x, TGBLAS_VECTOR);
    tgblas_scalar_input(&job, "alpha", &alpha);
    TGBLAS_NEED_SAME_LENGTH(&job, x, y);
    if (!tgblas_has_work(&job)) return tgblas_done(&job);

    tgblas_resolve(&job, &x);
    const tgblas_scalar a = tgblas_as_scalar(&job, &alpha, NULL);
    tgblas_sweep s = tgblas_sweep_over(&y, &x, &x);
    for (int64_t line = 0, lines = tgblas_lines_in(&s); line < lines; line++)
        TGBLAS_RUN(&job, tgblas_axpy, s.size[0], a, TGBLAS_LINE(s, TGBLAS_X, line),
                   TGBLAS_LINE(s, TGBLAS_TO, line));
    return tgblas_done(&job);
}
#define blas_vec_axpy(ctx, alpha, x, y)                                                            \
    tgblas_vec_axpy(TGBLAS_CTX("blas_vec_axpy", ctx), TGBLAS_FACTOR("blas_vec_axpy", y, alpha),    \
                    TGBLAS_VIEW_IN("blas_vec_axpy", y, x),                                         \
                    TGBLAS_KEY_OUT("blas_vec_axpy", y, SDCZ_16))

/* y = x */
TGBLAS_OUTLINED cublasStatus_t tgblas_vec_copy(blas_ctx *ctx, tgblas_ref x_ref, tgblas_ref y_ref) {
    tgblas_view x = tgblas_view_of(x_ref), y = tgblas_view_of(y_ref);
    if (y.type & TGBLAS_SDCZ && tgblas_are_plain(ctx, &x, &y) && !tgblas_pays_to_map(&y))
        return tgblas_copy(tgblas_on_context("blas_vec_copy", y.type, ctx), y.rows, x.data,
                           x.row_step, y.data, y.row_step);

    tgblas_job job;
    tgblas_start(&job, ctx, "blas_vec_copy", y.type);
    tgblas_output(&job, "y", &y, TGBLAS_VECTOR);
    tgblas_input(&job, "x", &x, TGBLAS_VECTOR);
    TGBLAS_NEED_SAME_LENGTH(&job, x, y);
    tgblas_copy_view(&job, &x, &y);
    return tgblas_done(&job);
}
#define blas_vec_copy(ctx, x, y)                                                                   \
    tgblas_vec_copy(TGBLAS_CTX("blas_vec_copy", ctx), TGBLAS_COPIED("blas_vec_copy", y, x),        \
                    TGBLAS_KEY_OUT("blas_vec_copy", y, TYPES))

static inline void tgblas_start_pair(tgblas_job *job, blas_ctx *ctx, const char *name,
                                     tgblas_view *x, tgblas_view *y) {
    tgblas_start(job, ctx, name, x->type);
    tgblas_output(job, "x", x, TGBLAS_VECTOR);
    tgblas_output(job, "y", y, TGBLAS_VECTOR);
    tgblas_need_same_length(job, "x", x, "y", y);
}

TGBLAS_OUTLINED cublasStatus_t tgblas_vec_swap(blas_ctx *ctx, tgblas_ref x_ref, tgblas_ref y_ref) {
    tgblas_view x = tgblas_view_of(x_ref), y = tgblas_view_of(y_ref);
    tgblas_job job;
    tgblas_start_pair(&job, ctx, "blas_vec_swap", &x, &y);
    if (!tgblas_has_work(&job)) return tgblas_done(&job);

    tgblas_sweep s = tgblas_sweep_over(&y, &x, &x);
    for (int64_t line = 0, lines = tgblas_lines_in(&s); line < lines; line++)
        TGBLAS_RUN(&job, tgblas_swap, s.size[0], TGBLAS_LINE(s, TGBLAS_X, line),
                   TGBLAS_LINE(s, TGBLAS_TO, line));
    return tgblas_done(&job);
}
#define blas_vec_swap(ctx, x, y)                                                                   \
    tgblas_vec_swap(TGBLAS_CTX("blas_vec_swap", ctx), TGBLAS_KEY_OUT("blas_vec_swap", x, SDCZ),    \
                    TGBLAS_VIEW_OUT("blas_vec_swap", x, y))

/* x, y = c x + s y, c y - conj(s) x */
TGBLAS_OUTLINED cublasStatus_t tgblas_vec_rot(blas_ctx *ctx, tgblas_ref x_ref, tgblas_ref y_ref,
                                              tgblas_factor_ref c_ref, tgblas_factor_ref s_ref) {
    tgblas_view x = tgblas_view_of(x_ref), y = tgblas_view_of(y_ref);
    tgblas_factor c = tgblas_factor_of(c_ref), s = tgblas_factor_of(s_ref);
    tgblas_job job;
    tgblas_start_pair(&job, ctx, "blas_vec_rot", &x, &y);
    tgblas_scalar_input(&job, "c", &c);
    tgblas_scalar_input(&job, "s", &s);
    if (!tgblas_has_work(&job)) return tgblas_done(&job);

    const tgblas_scalars by = tgblas_as_scalars(&job, &c, &s);
    tgblas_sweep w = tgblas_sweep_over(&y, &x, &x);
    for (int64_t line = 0, lines = tgblas_lines_in(&w); line < lines; line++)
        TGBLAS_RUN(&job, tgblas_rot, w.size[0], TGBLAS_LINE(w, TGBLAS_X, line),
                   TGBLAS_LINE(w, TGBLAS_TO, line), by.alpha, by.beta);
    return tgblas_done(&job);
}
#define blas_vec_rot(ctx, x, y, c, s)                                                              \
    tgblas_vec_rot(TGBLAS_CTX("blas_vec_rot", ctx), TGBLAS_KEY_OUT("blas_vec_rot", x, SDCZ),       \
                   TGBLAS_VIEW_OUT("blas_vec_rot", x, y),                                          \
                   TGBLAS_REAL_FACTOR("blas_vec_rot", x, c),                                       \
                   TGBLAS_ANY_FACTOR("blas_vec_rot", x, s))

/* out = x, then out *= y with dgmm. To it a line of out is a matrix with a column for each element,
 * which has two rows where out is complex and y real. */
TGBLAS_COLD void tgblas_mul_by_dgmm(tgblas_job *job, tgblas_view x, tgblas_view y,
                                    const tgblas_view *out) {
    if (tgblas_is_identical(&y, out)) tgblas_exchange(&x, &y);
    tgblas_resolve(job, &y);
    if (!tgblas_is_identical(&x, out)) tgblas_copy_view(job, &x, out);
    tgblas_sweep s = tgblas_sweep_over(out, &y, &y);
    const int64_t lines = tgblas_lines_in(&s), n = s.size[0], parts = y.type == out->type ? 1 : 2;
    const int64_t ld = parts * s.of[TGBLAS_TO].step[0];
    for (int64_t line = 0; line < lines; line++) {
        void *to = tgblas_line_start(&s, TGBLAS_TO, line);
        if (ld == 1)
            TGBLAS_RUN_AS(job, y.type, tgblas_dgmm, CUBLAS_SIDE_LEFT, n, 1, to, n,
                          TGBLAS_LINE(s, TGBLAS_X, line), to, n);
        else
            TGBLAS_RUN_AS(job, y.type, tgblas_dgmm, CUBLAS_SIDE_RIGHT, parts, n, to, ld,
                          TGBLAS_LINE(s, TGBLAS_X, line), to, ld);
    }
}

/* out[i] = x[i] y[i], or x[i] / y[i]. y may be real where x is complex, and out may be x or y. */
TGBLAS_OUTLINED cublasStatus_t tgblas_vec_mul(blas_ctx *ctx, const char *name, int32_t op,
                                              tgblas_ref x_ref, tgblas_ref y_ref,
                                              tgblas_ref out_ref) {
    tgblas_view x = tgblas_view_of(x_ref), y = tgblas_view_of(y_ref), out = tgblas_view_of(out_ref);
    tgblas_job job;
    tgblas_start(&job, ctx, name, out.type);
    tgblas_output(&job, "out", &out, TGBLAS_VECTOR);
    tgblas_input(&job, "x", &x, TGBLAS_VECTOR | TGBLAS_IN_PLACE);
    tgblas_input(&job, "y", &y, TGBLAS_VECTOR | TGBLAS_IN_PLACE);
    TGBLAS_NEED_SAME_LENGTH(&job, x, y);
    TGBLAS_NEED_SAME_LENGTH(&job, x, out);
    if (!tgblas_has_work(&job)) return tgblas_done(&job);

    const tgblas_sweep s = tgblas_sweep_over(&out, &x, &y);
    const bool ran = tgblas_try_map(&job, op, &s, tgblas_number_of(0, 0), TGBLAS_EVERYWHERE);
    if (op == TGBLAS_MAP_DIV)
        tgblas_insist(&job, ran);
    else if (!ran)
        tgblas_mul_by_dgmm(&job, x, y, &out);
    return tgblas_done(&job);
}
#define TGBLAS_SAME_OR_REAL(name, key, y)                                                          \
    TGBLAS_OPERAND(                                                                                \
        y, TGBLAS_FACTOR_SERVES(y) & TGBLAS_VIEWED(key) * TGBLAS_AS_EITHER && TGBLAS_VIEWED(y),    \
        name ": y must be an array or a view of the element type of x, or of its real part")
#define TGBLAS_VEC_MUL(name, op, ctx, x, y, out)                                                   \
    tgblas_vec_mul(TGBLAS_CTX(name, ctx), name, op, TGBLAS_VIEW_IN(name, out, x),                  \
                   TGBLAS_SAME_OR_REAL(name, out, y), TGBLAS_KEY_OUT(name, out, SDCZ))
#define blas_vec_mul(ctx, x, y, out) TGBLAS_VEC_MUL("blas_vec_mul", TGBLAS_MAP_MUL, ctx, x, y, out)
#define blas_vec_div(ctx, x, y, out) TGBLAS_VEC_MUL("blas_vec_div", TGBLAS_MAP_DIV, ctx, x, y, out)

#endif
