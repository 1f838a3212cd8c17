/* The descriptors of the two kernels of BLAS_PRECISION_SPLIT; see cuda_bf16_split.h. */
#ifndef TGBLAS_OPS_GEMM_DESC_BF16_SPLIT_H
#define TGBLAS_OPS_GEMM_DESC_BF16_SPLIT_H

#include "desc.h"

/* The bfloat16 products that make one float product. */
enum { TGBLAS_SPLIT_TERMS = 6 };

/* Splits the floats x(i, l), for i < outer and l < k, into bfloat16 parts. For each chunk of l,
 * `to` gets this operand's part of each of the six products in turn. The last chunk is padded with
 * zeros. */
typedef struct {
    tgblas_operand to, x;
    tgblas_operand needs_fp32; /* an int, which is set if an element cannot be split */
    int32_t outer, k, chunk;
    bool is_right; /* x is B^T, and not A */
} tgblas_bf16_split_desc;

/* Completes one float product, given a b in `sums`. If needs_fp32 is set, it computes a b itself.
 */
typedef struct {
    tgblas_gemm_desc product;
    tgblas_operand sums, needs_fp32;
} tgblas_bf16_epilogue_desc;

#endif
