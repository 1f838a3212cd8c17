/* Checked calls that reduce a vector to a number. A result is a host pointer, and the call waits,
 * or a device view with one element for each vector of the batch, and it does not. */
#ifndef TGBLAS_CHECKED_CALLS_REDUCE_H
#define TGBLAS_CHECKED_CALLS_REDUCE_H

#include "../../pointer/level1.h"
#include "../steps/steps.h"

/* Afterwards the result r is a batch of 1x1 matrices, and x and y (unless NULL) are n x 1. */
static inline void tgblas_start_reduction(tgblas_call *call, tgblas_caller caller, const char *name,
                                          tgblas_view *x, tgblas_view *y, tgblas_view *r) {
    tgblas_start(call, caller, name, x->type);
    const bool on_host = tgblas_is_on_host(r);
    if (on_host && !r->data) TGBLAS_REFUSE(call, "result is NULL");
    if (on_host) tgblas_refuse_if_recording(call, "waits for a result on the host");
    tgblas_take_one_by_one(r);
    tgblas_output(call, "result", r, on_host ? TGBLAS_HOST_MEMORY : TGBLAS_MATRIX);
    if (r->rows != 1 || r->cols != 1)
        TGBLAS_REFUSE(call,
                      "result needs one element for each vector, but it is %" PRId64
                      " of " TGBLAS_SHAPE_FORMAT,
                      r->count, r->rows, r->cols);
    tgblas_input(call, "x", x, TGBLAS_VECTOR | TGBLAS_UNBATCHED);
    if (y) tgblas_input(call, "y", y, TGBLAS_VECTOR);
    if (y) tgblas_need_same_length(call, "x", x, "y", y);
    const int64_t vectors = y && x->count == 1 ? y->count : x->count;
    if (vectors != call->count)
        TGBLAS_REFUSE(call,
                      "x is a batch of %" PRId64
                      ", so result needs a device view of that many elements, but it has %" PRId64,
                      vectors, call->count);
}

static inline tgblas_scalar tgblas_result_at(const tgblas_view *result, int64_t k) {
    return tgblas_placed(
        result->type, tgblas_at(result->type, result->data, k * result->batch_stride),
        tgblas_is_on_host(result) ? TGBLAS_IN_HOST_MEMORY : TGBLAS_IN_DEVICE_MEMORY);
}

/* sum(x[i] y[i]), or sum(conj(x[i]) y[i]) */
TGBLAS_API cublasStatus_t tgblas_vec_dot(tgblas_caller caller, const char *name, bool conjugate,
                                         tgblas_ref x_ref, tgblas_ref y_ref, tgblas_ref result_ref)
    TGBLAS_EXPORT(tgblas_vec_dot);
#if TGBLAS_DEFINES_API
TGBLAS_API cublasStatus_t tgblas_vec_dot(tgblas_caller caller, const char *name, bool conjugate,
                                         tgblas_ref x_ref, tgblas_ref y_ref,
                                         tgblas_ref result_ref) {
    tgblas_view x = tgblas_view_of(x_ref), y = tgblas_view_of(y_ref);
    tgblas_view result = tgblas_result_of(result_ref);
    tgblas_call call;
    tgblas_start_reduction(&call, caller, name, &x, &y, &result);
    if (!tgblas_has_elements(&call)) return tgblas_end(&call);

    if (tgblas_is_16(call.type)) { /* cuBLAS cannot give a float result */
        tgblas_insist(&call, tgblas_try_reduce(&call, TGBLAS_DOT, &x, &y, &result));
        return tgblas_end(&call);
    }
    if (conjugate) tgblas_conjugate(&x);
    if (call.count > 1 && tgblas_prefers_kernels(&call) &&
        tgblas_try_reduce(&call, TGBLAS_DOT, &x, &y, &result))
        return tgblas_end(&call);
    if (y.flags & TGBLAS_CONJUGATED) tgblas_exchange(&x, &y);
    const bool dotc = x.flags & TGBLAS_CONJUGATED;
    if (dotc) tgblas_conjugate(&x);
    const tgblas_blas_operand u = tgblas_as_vector(&call, &x, TGBLAS_EITHER_WAY),
                              v = tgblas_as_vector(&call, &y, TGBLAS_EITHER_WAY);
    for (int64_t k = 0; k < call.count; k++)
        tgblas_dot(&call, dotc, x.rows, TGBLAS_ITEM(u, k), TGBLAS_ITEM(v, k),
                   tgblas_result_at(&result, k));
    return tgblas_end(&call);
}
#endif
#define TGBLAS_VEC_DOT(name, conjugate, ctx, x, y, result)                                         \
    tgblas_vec_dot(TGBLAS_CTX(name, ctx), name, conjugate, TGBLAS_PRIMARY_IN(name, x, SDCZ_16),    \
                   TGBLAS_VIEW_IN(name, x, y),                                                     \
                   TGBLAS_VIEW_RESULT(name, result,                                                \
                                      TGBLAS_RULE(TGBLAS_RESULTS_FOR, TGBLAS_VIEWED(x)),           \
                                      "the operands' type"))
#define blas_vec_dot(ctx, x, y, result) TGBLAS_VEC_DOT("blas_vec_dot", false, ctx, x, y, result)
#define blas_vec_dotc(ctx, x, y, result) TGBLAS_VEC_DOT("blas_vec_dotc", true, ctx, x, y, result)

/* sum(x[i]) */
TGBLAS_API cublasStatus_t tgblas_vec_sum(tgblas_caller caller, tgblas_ref x_ref,
                                         tgblas_ref result_ref) TGBLAS_EXPORT(tgblas_vec_sum);
#if TGBLAS_DEFINES_API
TGBLAS_API cublasStatus_t tgblas_vec_sum(tgblas_caller caller, tgblas_ref x_ref,
                                         tgblas_ref result_ref) {
    tgblas_view x = tgblas_view_of(x_ref);
    tgblas_view result = tgblas_result_of(result_ref);
    tgblas_call call;
    tgblas_start_reduction(&call, caller, "blas_vec_sum", &x, NULL, &result);
    if (tgblas_has_elements(&call))
        tgblas_insist(&call, tgblas_try_reduce(&call, TGBLAS_SUM, &x, &x, &result));
    return tgblas_end(&call);
}
#endif
#define blas_vec_sum(ctx, x, result)                                                               \
    tgblas_vec_sum(TGBLAS_CTX("blas_vec_sum", ctx), TGBLAS_PRIMARY_IN("blas_vec_sum", x, SDCZ),    \
                   TGBLAS_VIEW_RESULT("blas_vec_sum", result, TGBLAS_VIEWED(x), "x's type"))

/* sqrt(sum(|x[i]|^2)), or sum(|re| + |im|) */
TGBLAS_API cublasStatus_t tgblas_vec_norm(tgblas_caller caller, const char *name, bool euclidean,
                                          tgblas_ref x_ref, tgblas_ref result_ref)
    TGBLAS_EXPORT(tgblas_vec_norm);
#if TGBLAS_DEFINES_API
TGBLAS_API cublasStatus_t tgblas_vec_norm(tgblas_caller caller, const char *name, bool euclidean,
                                          tgblas_ref x_ref, tgblas_ref result_ref) {
    tgblas_view x = tgblas_view_of(x_ref);
    tgblas_view result = tgblas_result_of(result_ref);
    tgblas_call call;
    tgblas_start_reduction(&call, caller, name, &x, NULL, &result);
    if (!tgblas_has_elements(&call)) return tgblas_end(&call);

    x.flags &= ~TGBLAS_CONJUGATED;
    if (x.row_stride < 0) x = tgblas_reversed(x);
    if (tgblas_try_reduce(&call, euclidean ? TGBLAS_NRM2 : TGBLAS_ASUM, &x, &x, &result))
        return tgblas_end(&call);
    if (tgblas_is_16(call.type)) tgblas_insist(&call, false);

    const tgblas_blas_operand v = tgblas_as_vector(&call, &x, TGBLAS_FORWARD);
    for (int64_t k = 0; k < call.count; k++)
        tgblas_norm(&call, euclidean, x.rows, TGBLAS_ITEM(v, k), tgblas_result_at(&result, k));
    return tgblas_end(&call);
}
#endif
#define TGBLAS_VEC_NORM(name, letters, euclidean, ctx, x, result)                                  \
    tgblas_vec_norm(TGBLAS_CTX(name, ctx), name, euclidean,                                        \
                    TGBLAS_PRIMARY_IN_TYPES(name, x, TGBLAS_##letters),                            \
                    TGBLAS_VIEW_RESULT(name, result,                                               \
                                       TGBLAS_RULE(TGBLAS_NORMS_FOR, TGBLAS_VIEWED(x)),            \
                                       "the real type of x's precision"))
#define blas_vec_nrm2(ctx, x, result)                                                              \
    TGBLAS_VEC_NORM("blas_vec_nrm2", SDCZ_16, true, ctx, x, result)
#define blas_vec_asum(ctx, x, result) TGBLAS_VEC_NORM("blas_vec_asum", SDCZ, false, ctx, x, result)

/* The first index, from 0, of the largest or smallest |re| + |im|; -1 if x is empty. */
TGBLAS_API cublasStatus_t tgblas_vec_iamax(tgblas_caller caller, const char *name, bool smallest,
                                           tgblas_ref x_ref, tgblas_ref result_ref)
    TGBLAS_EXPORT(tgblas_vec_iamax);
#if TGBLAS_DEFINES_API
TGBLAS_API cublasStatus_t tgblas_vec_iamax(tgblas_caller caller, const char *name, bool smallest,
                                           tgblas_ref x_ref, tgblas_ref result_ref) {
    tgblas_view x = tgblas_view_of(x_ref);
    tgblas_view result = tgblas_result_of(result_ref);
    tgblas_call call;
    tgblas_start_reduction(&call, caller, name, &x, NULL, &result);
    if (tgblas_has_elements(&call)) /* cuBLAS's would stop at a leading NaN */
        tgblas_insist(&call, tgblas_try_reduce(&call, smallest ? TGBLAS_IAMIN : TGBLAS_IAMAX, &x,
                                               &x, &result));
    return tgblas_end(&call);
}
#endif
#define TGBLAS_VEC_IAMAX(name, smallest, ctx, x, index)                                            \
    tgblas_vec_iamax(TGBLAS_CTX(name, ctx), name, smallest, TGBLAS_PRIMARY_IN(name, x, SDCZ),      \
                     TGBLAS_VIEW_RESULT(name, index, TGBLAS_INT64, "int64_t"))
#define blas_vec_iamax(ctx, x, index) TGBLAS_VEC_IAMAX("blas_vec_iamax", false, ctx, x, index)
#define blas_vec_iamin(ctx, x, index) TGBLAS_VEC_IAMAX("blas_vec_iamin", true, ctx, x, index)

#endif
