/* 8-bit products on CUDA: FP8 by cuBLASLt, and int8_t by cublasGemmEx. Both use tensor cores only
 * for C = A^T B on column-major matrices, where k is contiguous in both inputs, and only if every
 * column starts and ends at a multiple of 16 bytes. Any other input is packed into that form first,
 * with zeros as padding. */
#ifndef TGBLAS_OPS_GEMM_CUDA_8BIT_H
#define TGBLAS_OPS_GEMM_CUDA_8BIT_H

#include "blas.h"
#include "kernel_pack.h"
#ifndef TGBLAS_EMULATOR
#include "cublaslt.h"
#endif

#define TGBLAS_8BIT_ALIGNMENT 16

/* cuBLAS multiplies FP8 from Ada on, but never E5M2 by E5M2. */
static inline bool tgblas_has_fp8_gemm(const tgblas_call *call, const tgblas_view *A,
                                       const tgblas_view *B) {
    return tgblas_arch_of(&call->ctx->device) >= 89 && (A->type | B->type) & TGBLAS_E4M3;
}

/* v itself if it has `cols` aligned columns; otherwise a copy that is padded with zeros. */
static inline tgblas_view tgblas_as_packed(tgblas_call *call, const tgblas_view *v, int64_t cols) {
    if (v->cols == cols && tgblas_has_aligned_columns(v, TGBLAS_8BIT_ALIGNMENT)) return *v;
    const tgblas_view packed = tgblas_temporary(
        call, v->type, tgblas_aligned_rows(v->type, v->rows, TGBLAS_8BIT_ALIGNMENT), cols,
        v->count);
    const tgblas_pack_desc desc = {*v, packed};
    tgblas_require_kernel(call, TGBLAS_RUN(call, tgblas_run_pack, &desc));
    return packed;
}

/* The arguments of C = A B. C must be column-major, with room to pad each column to 16 bytes. */
TGBLAS_NOINLINE tgblas_gemm_args tgblas_packed_gemm_args(tgblas_call *call, const tgblas_view *A,
                                                         const tgblas_view *B, tgblas_view C) {
    C.rows = tgblas_aligned_rows(C.type, C.rows, TGBLAS_8BIT_ALIGNMENT);
    const tgblas_view transposed = tgblas_transposed(*A),
                      a = tgblas_transposed(tgblas_as_packed(call, &transposed, C.rows)),
                      b = tgblas_as_packed(call, B, C.cols);
    const tgblas_gemm_operands x = {tgblas_blas_matrix(&a, CUBLAS_OP_T),
                                    tgblas_blas_matrix(&b, CUBLAS_OP_N),
                                    tgblas_blas_matrix(&C, CUBLAS_OP_N)};
    return tgblas_gemm_args_of(&x, b.rows, C.count);
}

static inline bool tgblas_run_8bit_gemm(tgblas_call *call, tgblas_product *p) {
    if (tgblas_is_fp8(p->A.type) && !tgblas_has_fp8_gemm(call, &p->A, &p->B)) return false;
    const tgblas_gemm_args args = tgblas_packed_gemm_args(call, &p->A, &p->B, p->C);
    if (p->A.type == TGBLAS_I8) {
        tgblas_call_int8_gemm(call, tgblas_entry_gemm_int8, &args);
        return true;
    }
    const tgblas_scalars scalars = tgblas_as_scalars(call, &p->alpha, &p->beta);
#ifdef TGBLAS_EMULATOR /* it has no cuBLASLt, but the host's gemm takes FP8 */
    tgblas_call_gemm_ex(call, &args, &scalars);
    return true;
#else
    const tgblas_lt_desc desc = {args, scalars, NULL, TGBLAS_MAP_COPY, false};
    return tgblas_is_handled(call, TGBLAS_PREFER_KERNEL,
                             TGBLAS_RUN(call, tgblas_run_lt_matmul, &desc));
#endif
}

#endif
