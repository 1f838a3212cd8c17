/* A structured product by one batched gemm. BLAS has no batched symm, syrk or trmm, and takes one
 * alpha and beta for a whole batch. So the generic kernel does what gemm cannot: before the gemm,
 * it expands a triangle of A to a full matrix; after the gemm, it runs again as an epilogue, to
 * apply the scalars and write only C's triangle. */
#ifndef TGBLAS_OPS_GEMM_VIA_GEMM_H
#define TGBLAS_OPS_GEMM_VIA_GEMM_H

#include "blas.h"

#if TGBLAS_HAS_KERNELS
#include "kernel_generic.h"
#else
#include "host_loops.h"
#endif

/* Runs a normalised product in the generic kernel. */
TGBLAS_NOINLINE cublasStatus_t tgblas_generic_product(tgblas_call *call, const tgblas_product *p) {
    const tgblas_gemm_desc desc = tgblas_gemm_desc_of(p);
    return TGBLAS_RUN(call, tgblas_run_generic_gemm, &desc);
}

/* C = alpha A + beta C, with p's structure. B is ignored. */
TGBLAS_COLD cublasStatus_t tgblas_product_without_b(tgblas_call *call, tgblas_product p) {
    p.structure |= TGBLAS_NO_B;
    p.B = p.A;
    tgblas_normalise(&p);
    return tgblas_generic_product(call, &p);
}

/* Completes p, given the full matrix A B. */
static inline cublasStatus_t tgblas_run_epilogue_kernel(tgblas_call *call, const tgblas_product *p,
                                                        const tgblas_view *product) {
    const tgblas_product epilogue = {
        p->structure & ~TGBLAS_A_SYMMETRIC, p->alpha, *product, *product, p->beta, p->C};
    return tgblas_product_without_b(call, epilogue);
}

/* The workspace that gemm needs to copy v, or 0 if it takes v in place. */
static inline size_t tgblas_bytes_to_copy(const tgblas_view *v, int32_t allowed) {
    return tgblas_blas_ops_for(v) & allowed ? 0 : tgblas_bytes_of(v);
}

/* No trans flag conjugates a column-major operand. In the transposed product, CUBLAS_OP_C does. */
static inline bool tgblas_needs_transposed_product(const tgblas_view *v) {
    return (v->flags & (TGBLAS_CONJUGATED | TGBLAS_TRIANGLE)) == TGBLAS_CONJUGATED &&
           !tgblas_blas_ops_for(v) && tgblas_is_col_major(v);
}

/* Whether the gemm of this path would copy neither A nor B. */
TGBLAS_COLD bool tgblas_gemm_needs_no_copy(const tgblas_product *p) {
    tgblas_view A = p->A, B = p->B;
    if (p->C.flags & TGBLAS_TRIANGLE &&
        (tgblas_needs_transposed_product(&A) || tgblas_needs_transposed_product(&B))) {
        tgblas_transpose(&A);
        tgblas_transpose(&B);
    }
    return tgblas_blas_ops_for(&A) && tgblas_blas_ops_for(&B);
}

/* A triangular A is expanded with zeros, and 0 times infinity is NaN. So trmm follows this with its
 * fix-up; see ops/triangular/. */
TGBLAS_COLD cublasStatus_t tgblas_product_via_gemm(tgblas_call *call, const tgblas_product *p) {
    const bool per_matrix = tgblas_has_per_matrix_scalars(p),
               has_epilogue = per_matrix || p->C.flags & TGBLAS_TRIANGLE;
    tgblas_product gemm = {0,    has_epilogue ? tgblas_by_value(1) : p->alpha, p->A,
                           p->B, has_epilogue ? tgblas_by_value(0) : p->beta,  p->C};
    const bool transposes = has_epilogue ? tgblas_needs_transposed_product(&gemm.A) ||
                                               tgblas_needs_transposed_product(&gemm.B)
                                         : tgblas_should_transpose(&gemm.C, &gemm.C);
    if (transposes) tgblas_transpose_product(&gemm.A, &gemm.B, &gemm.C);
    /* Where p's own A and B are now. */
    tgblas_view *const A = transposes ? &gemm.B : &gemm.A, *const B =
                                                               transposes ? &gemm.A : &gemm.B;
    const bool expands_a = A->flags & TGBLAS_TRIANGLE;

    /* If the call could fall back to BLAS, a lack of workspace must not fail it. So reserve all the
     * temporaries first, in the order of their use: A, B, C, and the scalars on the device. */
    const size_t scalar = tgblas_is_on_host(&gemm.alpha.view) && tgblas_is_on_host(&gemm.beta.view)
                              ? 0
                              : sizeof(tgblas_number);
    const size_t bytes[] = {expands_a ? tgblas_bytes_of(A) : tgblas_bytes_to_copy(A, TGBLAS_ANY_OP),
                            tgblas_bytes_to_copy(B, TGBLAS_ANY_OP),
                            has_epilogue ? tgblas_bytes_of(&gemm.C)
                                         : tgblas_bytes_to_copy(&gemm.C, TGBLAS_OP_N),
                            scalar, scalar};
    if (!per_matrix && !tgblas_reserve_workspace(call->ctx, TGBLAS_LIST(bytes)))
        return tgblas_no_workspace(call);

    if (expands_a) {
        const tgblas_product expansion = {
            p->structure,
            tgblas_by_value(1),
            *A,
            *A,
            tgblas_by_value(0),
            tgblas_temporary(call, A->type, A->rows, A->cols, A->count)};
        const cublasStatus_t status = tgblas_product_without_b(call, expansion);
        if (status) return status;
        *A = expansion.C;
    } else if (bytes[0]) {
        *A = tgblas_contiguous_copy(call, A, A->count);
    }
    if (bytes[1]) *B = tgblas_contiguous_copy(call, B, B->count);
    if (has_epilogue)
        gemm.C = tgblas_temporary(call, tgblas_compute_type(A->type), gemm.C.rows, gemm.C.cols,
                                  gemm.C.count);

    const tgblas_view product = transposes ? tgblas_transposed(gemm.C) : gemm.C;
    tgblas_gemm_by_blas(call, &gemm.alpha, &gemm.A, &gemm.B, &gemm.beta, &gemm.C);
    return has_epilogue ? tgblas_run_epilogue_kernel(call, p, &product) : call->status;
}

#endif
