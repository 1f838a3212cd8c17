/* The checks of blas_mat_topk. */
#ifndef TGBLAS_OPS_TOPK_IMPL_H
#define TGBLAS_OPS_TOPK_IMPL_H

#include "../common/impl.h"
#include "api.h"
#include "desc.h"
#if TGBLAS_HAS_KERNELS
#include "cuda.h"
#else
#include "host.h"
#endif

/* Checks an output unless the user passed NULL, which tgblas_result_of has made a host view. */
static inline void tgblas_topk_output(tgblas_call *call, const char *name, tgblas_view *v,
                                      int32_t role) {
    if (tgblas_is_on_host(v)) return;
    tgblas_output(call, name, v, role);
    if (v->flags & TGBLAS_NO_SIZE)
        TGBLAS_REFUSE(call,
                      "%s has no size, but its size is what sets k: give it one with blas_resize",
                      name);
}

/* An output as an operand with a row for each of A's. `type` is for one that is not wanted. */
static inline tgblas_operand tgblas_topk_operand(const tgblas_view *v, bool is_vector,
                                                 tgblas_type type) {
    if (tgblas_is_on_host(v)) return tgblas_strided_operand(type, NULL, 0, 0, 0);
    const tgblas_view rows = is_vector ? tgblas_transposed(*v) : *v;
    return tgblas_operand_of(&rows);
}

TGBLAS_API cublasStatus_t tgblas_mat_topk(tgblas_caller caller, blas_extreme which,
                                          tgblas_ref A_ref, tgblas_ref values_ref,
                                          tgblas_ref indices_ref) {
    tgblas_view A = tgblas_view_of(A_ref), values = tgblas_result_of(values_ref),
                indices = tgblas_result_of(indices_ref);
    const bool has_values = !tgblas_is_on_host(&values), has_indices = !tgblas_is_on_host(&indices),
               is_vector = !A.error && tgblas_is_vector(&A);
    const int32_t role = is_vector ? TGBLAS_VECTOR : TGBLAS_MATRIX;
    tgblas_call call;
    tgblas_start(&call, caller, "blas_mat_topk", A.type);
    TGBLAS_RECORD_INTEGERS(&call, "which", which);
    if (which != BLAS_LARGEST && which != BLAS_SMALLEST)
        TGBLAS_REFUSE(&call, "which is %d, but it must be BLAS_LARGEST or BLAS_SMALLEST",
                      (int)which);
    if (!has_values && !has_indices) TGBLAS_REFUSE(&call, "values and indices are both NULL");
    tgblas_topk_output(&call, "values", &values, role);
    tgblas_topk_output(&call, "indices", &indices, role);
    tgblas_input(&call, "A", &A, role);

    const char *name = has_values ? "values" : "indices";
    const tgblas_view *out = has_values ? &values : &indices;
    const int64_t n = is_vector ? A.rows : A.cols, k = is_vector ? out->rows : out->cols;
    if (!is_vector) tgblas_need(&call, name, out, out->rows, A.rows, "row", "A", &A);
    if (has_values && has_indices && is_vector) TGBLAS_NEED_SAME_LENGTH(&call, indices, values);
    if (has_values && has_indices) TGBLAS_NEED_SHAPE(&call, indices, values);
    if (k > tgblas_min(n, TGBLAS_MAX_K))
        TGBLAS_REFUSE(&call, "%s has %" PRId64 " %s, but k can be at most %" PRId64 "%s", name, k,
                      is_vector ? "elements" : "columns", tgblas_min(n, TGBLAS_MAX_K),
                      n > TGBLAS_MAX_K ? ""
                      : is_vector      ? ", the length of A"
                                       : ", the length of A's rows");
    if (has_indices && indices.type == TGBLAS_INT && n - 1 > INT32_MAX)
        TGBLAS_REFUSE(&call, "indices has type int, which cannot hold %" PRId64 ": use int64_t",
                      n - 1);
    if (!tgblas_has_elements(&call)) return tgblas_end(&call);

    const tgblas_topk_desc desc = {tgblas_topk_operand(&A, is_vector, A.type),
                                   tgblas_topk_operand(&values, is_vector, A.type),
                                   tgblas_topk_operand(&indices, is_vector, TGBLAS_INT),
                                   is_vector ? 1 : A.rows,
                                   n,
                                   call.count,
                                   (int32_t)k,
                                   which == BLAS_SMALLEST};
    tgblas_run_topk(&call, &desc);
    return tgblas_end(&call);
}

#endif
