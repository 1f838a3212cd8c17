/* The reductions. Each checks its operands, and then runs the kernel or BLAS. */
#ifndef TGBLAS_OPS_REDUCE_IMPL_H
#define TGBLAS_OPS_REDUCE_IMPL_H

#include "../../pointer/level1.h"
#include "../common/impl.h"
#include "api.h"
#include "desc.h"
#if TGBLAS_HAS_KERNELS
#include "cuda.h"
#else
#include "host.h"
#endif

/* Starts the call and checks the operands. y may be NULL. Afterwards x and y are columns, and
 * `result` is a batch of 1x1 matrices. */
static inline void tgblas_start_reduction(tgblas_call *call, tgblas_caller caller, const char *name,
                                          tgblas_view *x, tgblas_view *y, tgblas_view *result) {
    tgblas_start(call, caller, name, x->type);
    const bool on_host = tgblas_is_on_host(result);
    if (on_host && !result->data) TGBLAS_REFUSE(call, "result is NULL");
    if (on_host) tgblas_refuse_if_recording(call, "waits for a result on the host");
    tgblas_view_as_scalar_batch(result);
    tgblas_output(call, "result", result, on_host ? TGBLAS_HOST_MEMORY : TGBLAS_MATRIX);
    if (result->rows != 1 || result->cols != 1)
        TGBLAS_REFUSE(call,
                      "result needs one element for each vector, but it is %" PRId64
                      " of " TGBLAS_SHAPE_FORMAT,
                      result->count, result->rows, result->cols);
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

TGBLAS_NOINLINE cublasStatus_t tgblas_reduce(tgblas_call *call, tgblas_reduce_op op,
                                             const tgblas_view *x, const tgblas_view *y,
                                             const tgblas_view *result) {
    const tgblas_reduce_desc desc = tgblas_reduce_desc_of(op, x, y, result);
    return TGBLAS_RUN(call, tgblas_run_reduce, &desc);
}

/* Where BLAS writes the result of vector k. */
static inline tgblas_scalar tgblas_result_at(const tgblas_view *result, int64_t k) {
    return tgblas_scalar_at(
        result->type, tgblas_at(result->type, result->data, k * result->batch_stride),
        tgblas_is_on_host(result) ? TGBLAS_IN_HOST_MEMORY : TGBLAS_IN_DEVICE_MEMORY);
}

TGBLAS_API cublasStatus_t tgblas_vec_sum(tgblas_caller caller, tgblas_ref x_ref,
                                         tgblas_ref result_ref) {
    tgblas_view x = tgblas_view_of(x_ref);
    tgblas_view result = tgblas_result_of(result_ref);
    tgblas_call call;
    tgblas_start_reduction(&call, caller, "blas_vec_sum", &x, NULL, &result);
    if (tgblas_has_elements(&call))
        tgblas_require_kernel(&call, tgblas_reduce(&call, TGBLAS_SUM, &x, &x, &result));
    return tgblas_end(&call);
}

TGBLAS_API cublasStatus_t tgblas_vec_dot(tgblas_caller caller, const char *name, bool conjugate,
                                         tgblas_ref x_ref, tgblas_ref y_ref,
                                         tgblas_ref result_ref) {
    tgblas_view x = tgblas_view_of(x_ref), y = tgblas_view_of(y_ref);
    tgblas_view result = tgblas_result_of(result_ref);
    tgblas_call call;
    tgblas_start_reduction(&call, caller, name, &x, &y, &result);
    if (!tgblas_has_elements(&call)) return tgblas_end(&call);

    if (conjugate) tgblas_conjugate(&x);
    /* For 16-bit vectors, cuBLAS cannot give a float result. */
    const tgblas_path path =
        tgblas_is_16(x.type) ? TGBLAS_REQUIRE_KERNEL : tgblas_select_reduce(TGBLAS_DOT, call.count);
    if (path != TGBLAS_USE_BLAS &&
        tgblas_is_handled(&call, path, tgblas_reduce(&call, TGBLAS_DOT, &x, &y, &result)))
        return tgblas_end(&call);

    /* dotc conjugates its first operand. */
    if (y.flags & TGBLAS_CONJUGATED) tgblas_swap_views(&x, &y);
    const bool dotc = x.flags & TGBLAS_CONJUGATED;
    if (dotc) tgblas_conjugate(&x);
    const tgblas_blas_operand u = tgblas_as_vector(&call, &x, TGBLAS_NONZERO_INC),
                              v = tgblas_as_vector(&call, &y, TGBLAS_NONZERO_INC);
    for (int64_t k = 0; k < call.count; k++)
        tgblas_dot(&call, dotc, x.rows, TGBLAS_ITEM(u, k), TGBLAS_ITEM(v, k),
                   tgblas_result_at(&result, k));
    return tgblas_end(&call);
}

TGBLAS_API cublasStatus_t tgblas_vec_norm(tgblas_caller caller, const char *name, bool euclidean,
                                          tgblas_ref x_ref, tgblas_ref result_ref) {
    tgblas_view x = tgblas_view_of(x_ref);
    tgblas_view result = tgblas_result_of(result_ref);
    tgblas_call call;
    tgblas_start_reduction(&call, caller, name, &x, NULL, &result);
    if (!tgblas_has_elements(&call)) return tgblas_end(&call);

    /* Neither conjugation nor the order of the elements changes a norm. */
    x.flags &= ~TGBLAS_CONJUGATED;
    if (x.row_stride < 0) x = tgblas_reversed(x);
    const tgblas_reduce_op op = euclidean ? TGBLAS_NRM2 : TGBLAS_ASUM;
    const tgblas_path path =
        tgblas_is_16(x.type) ? TGBLAS_REQUIRE_KERNEL : tgblas_select_reduce(op, call.count);
    if (path != TGBLAS_USE_BLAS &&
        tgblas_is_handled(&call, path, tgblas_reduce(&call, op, &x, &x, &result)))
        return tgblas_end(&call);

    const tgblas_blas_operand v = tgblas_as_vector(&call, &x, TGBLAS_POSITIVE_INC);
    for (int64_t k = 0; k < call.count; k++)
        tgblas_norm(&call, euclidean, x.rows, TGBLAS_ITEM(v, k), tgblas_result_at(&result, k));
    return tgblas_end(&call);
}

/* Always the kernel, because cuBLAS's iamax and iamin return a NaN that comes first. */
TGBLAS_API cublasStatus_t tgblas_vec_iamax(tgblas_caller caller, const char *name, bool smallest,
                                           tgblas_ref x_ref, tgblas_ref result_ref) {
    tgblas_view x = tgblas_view_of(x_ref);
    tgblas_view result = tgblas_result_of(result_ref);
    tgblas_call call;
    tgblas_start_reduction(&call, caller, name, &x, NULL, &result);
    if (tgblas_has_elements(&call))
        tgblas_require_kernel(
            &call, tgblas_reduce(&call, smallest ? TGBLAS_IAMIN : TGBLAS_IAMAX, &x, &x, &result));
    return tgblas_end(&call);
}

#endif
