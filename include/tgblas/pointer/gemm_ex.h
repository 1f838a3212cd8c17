/* gemm, gemv and their batched forms on 16-bit and int8_t inputs, whose output may have another
 * type. cuBLAS does them all through cublasGemmEx and its batched versions.
 *
 * The call's .type is here the set of its operands' types, such as TGBLAS_H | TGBLAS_S. */
#ifndef TGBLAS_POINTER_GEMM_EX_H
#define TGBLAS_POINTER_GEMM_EX_H

#include "operands.h"

/* ---- The macros' type checks ---- */

enum {
    TGBLAS_GEMV_TYPES = TGBLAS_SDCZ_16,
    TGBLAS_GEMM_TYPES = TGBLAS_SDCZ_16 | TGBLAS_I8 | TGBLAS_INT
};
#define TGBLAS_GEMV_TYPES_IN_WORDS                                                                 \
    "one type among float, double, complex, blas_half and blas_bf16; or the inputs to one 16-bit " \
    "type and the output to float"
#define TGBLAS_GEMM_TYPES_IN_WORDS                                                                 \
    TGBLAS_GEMV_TYPES_IN_WORDS "; or the inputs to int8_t and the output to int. For FP8, use "    \
                               "blas_mat_gemm"

/* An input that is NULL adds no type to the set. */
#define TGBLAS_TYPES_OF(A, B, C)                                                                   \
    ((TGBLAS_POINTEE(A) | TGBLAS_POINTEE(B) | TGBLAS_POINTEE(C)) & TGBLAS_TYPES)

/* Whether p is a valid input: it points to the other input's type, or to pointers to that type if
 * `flags` says so. A plain pointer may also be NULL. */
#define TGBLAS_IS_FACTOR(p, other, flags)                                                          \
    (((TGBLAS_POINTEE(p) & ~TGBLAS_CONST) == (TGBLAS_TYPE(p) | TGBLAS_TYPE(other) | (flags)) &&    \
      TGBLAS_POINTEE(p) != 0) ||                                                                   \
     (!(flags) && TGBLAS_IS_NULL(p)))

/* Starts a call of C = A B on h, and checks the types of A, B and C against each other. `types` is
 * the routine's set, and `flags` is TGBLAS_POINTER_ARRAY or 0. */
#define TGBLAS_FOR_PRODUCT(name, h, types, flags, A, B, C)                                         \
    (TGBLAS_REQUIRE(TGBLAS_IS_FACTOR(A, B, flags) && TGBLAS_IS_FACTOR(B, A, flags) &&              \
                        !(TGBLAS_TYPES_OF(A, B, C) & ~types) &&                                    \
                        TGBLAS_POINTEE(C) & types & ~TGBLAS_I8 &                                   \
                            TGBLAS_RULE(TGBLAS_PRODUCTS_FOR, TGBLAS_TYPE(A) | TGBLAS_TYPE(B)),     \
                    name ": operands must point to " types##_IN_WORDS),                            \
     tgblas_with_site(TGBLAS_SITE, TGBLAS_TO_CALL(name, TGBLAS_TYPES_OF(A, B, C), h)))
#define TGBLAS_ON_PRODUCT(name, h, types, flags, A, B, C)                                          \
    (TGBLAS_REQUIRE(TGBLAS_IS_TARGET(h),                                                           \
                    name ": the first argument must be a cublasHandle_t or a blas_ctx *"),         \
     TGBLAS_FOR_PRODUCT(name, h, types, flags, A, B, C))

/* alpha or beta of a gemm. `other` is the other of the two. */
#define TGBLAS_GEMM_SCALAR(name, C, v, other)                                                      \
    (TGBLAS_REQUIRE(                                                                               \
         TGBLAS_SCALAR_TRAITS(v) & (TGBLAS_RULE(TGBLAS_SCALARS_FOR, TGBLAS_TYPE(C)) |              \
                                    (TGBLAS_SCALAR_TRAITS(other) & TGBLAS_POINTEE(C) & TGBLAS_H)), \
         name                                                                                      \
         ": this scalar must be a number or a pointer to C's type (float for a 16-bit C), and "    \
         "real if C is. To compute in half, A, B, C and both scalars must point to halves"),       \
     TGBLAS_TO_SCALAR(v))

/* Selects tgblas_ROUTINE_ex unless all operands are S, D, C or Z, and else the function
 * `otherwise`. */
#define TGBLAS_OR_EX(A, B, C, routine, otherwise)                                                  \
    (TGBLAS_TYPES_OF(A, B, C) & ~TGBLAS_SDCZ ? tgblas_##routine##_ex : (otherwise))

/* ---- gemm ---- */

typedef cublasStatus_t tgblas_gemm_entry(cublasHandle_t h, const tgblas_gemm_args *g,
                                         const void *alpha, const void *beta);

/* `entry` is tgblas_entry_gemm_ex or tgblas_entry_gemm_int8. */
TGBLAS_ALWAYS_INLINE tgblas_call *tgblas_call_gemm_entry(tgblas_call *call,
                                                         tgblas_gemm_entry *entry,
                                                         const tgblas_gemm_args *g,
                                                         tgblas_scalar alpha, tgblas_scalar beta) {
    const int64_t m = g->m, n = g->n, k = g->k, lda = g->a.ld, ldb = g->b.ld, ldc = g->c.ld;
    TGBLAS_RECORD_SIZES(call, g->transa, g->transb, m, n, k, lda, ldb, ldc, g->a.stride,
                        g->b.stride, g->c.stride, g->count);
    if (tgblas_begin(TGBLAS_RECORD_POINTERS(call, g->a.data, g->b.data, g->c.data), &alpha, &beta))
        call->status = entry(call->handle, g, alpha.at, beta.at);
    return TGBLAS_REPORTED(call, m, n, k, lda, ldb, ldc);
}

static inline tgblas_scalar tgblas_as_int_scalar(tgblas_call *call, tgblas_scalar scalar) {
    if (scalar.passing == TGBLAS_BY_VALUE && !tgblas_is_int(scalar.value.z.x))
        tgblas_fail_with_reason(call, CUBLAS_STATUS_INVALID_VALUE,
                                "for int8_t, alpha and beta must be whole numbers that fit an int");
    else
        tgblas_convert_value(&scalar, TGBLAS_INT);
    return scalar;
}

/* The types of the operands and of the scalars choose the arithmetic. */
static inline tgblas_call *tgblas_gemm_by_types(tgblas_call *call, tgblas_gemm_args *g,
                                                tgblas_scalar alpha, tgblas_scalar beta) {
    if (g->c.type == TGBLAS_INT)
        return tgblas_call_gemm_entry(call, tgblas_entry_gemm_int8, g,
                                      tgblas_as_int_scalar(call, alpha),
                                      tgblas_as_int_scalar(call, beta));
    g->in_half = alpha.type == TGBLAS_H;
    return tgblas_call_gemm_entry(call, tgblas_entry_gemm_ex, g, alpha, beta);
}

/* One gemm on the call's types. The caller may then set the batch fields. */
static inline tgblas_gemm_args tgblas_single_gemm(const tgblas_call *call, cublasOperation_t transa,
                                                  cublasOperation_t transb, int64_t m, int64_t n,
                                                  int64_t k, const void *A, int64_t lda,
                                                  const void *B, int64_t ldb, const void *C,
                                                  int64_t ldc) {
    const tgblas_type wide = call->type & (TGBLAS_S | TGBLAS_INT),
                      in = wide == TGBLAS_INT ? +TGBLAS_I8 : call->type & TGBLAS_16,
                      out = wide ? wide : in;
    const tgblas_gemm_args g = {transa,          transb,           m, n,     k,    {A, lda, 0, in},
                                {B, ldb, 0, in}, {C, ldc, 0, out}, 1, false, false};
    return g;
}

/* These have the signatures of their counterparts in level3.h and batched.h. is_3m is there only
 * for that reason. */
static inline tgblas_call *tgblas_gemm_ex(tgblas_call *call, cublasOperation_t transa,
                                          cublasOperation_t transb, int64_t m, int64_t n, int64_t k,
                                          tgblas_scalar alpha, tgblas_in A, int64_t lda,
                                          tgblas_in B, int64_t ldb, tgblas_scalar beta,
                                          tgblas_out C, int64_t ldc) {
    tgblas_gemm_args g = tgblas_single_gemm(call, transa, transb, m, n, k, A, lda, B, ldb, C, ldc);
    return tgblas_gemm_by_types(call, &g, alpha, beta);
}

static inline tgblas_call *
tgblas_gemm_batched_ex(tgblas_call *call, bool is_3m, cublasOperation_t transa,
                       cublasOperation_t transb, int64_t m, int64_t n, int64_t k,
                       tgblas_scalar alpha, tgblas_in A, int64_t lda, tgblas_in B, int64_t ldb,
                       tgblas_scalar beta, tgblas_in C, int64_t ldc, int64_t count) {
    (void)is_3m;
    tgblas_gemm_args g = tgblas_single_gemm(call, transa, transb, m, n, k, A, lda, B, ldb, C, ldc);
    g.count = count;
    g.listed = true;
    return tgblas_gemm_by_types(call, &g, alpha, beta);
}

static inline tgblas_call *
tgblas_gemm_strided_ex(tgblas_call *call, bool is_3m, cublasOperation_t transa,
                       cublasOperation_t transb, int64_t m, int64_t n, int64_t k,
                       tgblas_scalar alpha, tgblas_in A, int64_t lda, int64_t stride_a, tgblas_in B,
                       int64_t ldb, int64_t stride_b, tgblas_scalar beta, tgblas_out C, int64_t ldc,
                       int64_t stride_c, int64_t count) {
    (void)is_3m;
    tgblas_gemm_args g = tgblas_single_gemm(call, transa, transb, m, n, k, A, lda, B, ldb, C, ldc);
    g.count = count;
    g.a.stride = stride_a, g.b.stride = stride_b, g.c.stride = stride_c;
    return tgblas_gemm_by_types(call, &g, alpha, beta);
}

/* ---- gemv ---- */

/* A batch of gemvs as gemms. x is a 1 x n matrix whose leading dimension is incx. A contiguous y is
 * a column; any other y is a row as well, and the equation is transposed. With `listed`, A, x and y
 * are arrays of pointers. */
static inline tgblas_call *tgblas_gemv_as_gemm(tgblas_call *call, bool listed,
                                               cublasOperation_t trans, int64_t m, int64_t n,
                                               tgblas_scalar alpha, const void *A, int64_t lda,
                                               int64_t stride_a, const void *x, int64_t incx,
                                               int64_t stride_x, tgblas_scalar beta, const void *y,
                                               int64_t incy, int64_t stride_y, int64_t count) {
    TGBLAS_RECORD_SIZES(call, trans, m, n, lda, stride_a, incx, stride_x, incy, stride_y, count);
    if (m < 0 || n < 0 || lda < tgblas_max(m, 1) ||
        (trans != CUBLAS_OP_N && trans != CUBLAS_OP_T && trans != CUBLAS_OP_C))
        tgblas_fail_with_reason(call, CUBLAS_STATUS_INVALID_VALUE,
                                "trans, a size or the leading dimension is out of range");
    if (incx <= 0 || incy <= 0)
        tgblas_fail_with_reason(call, CUBLAS_STATUS_NOT_SUPPORTED,
                                "16-bit operands need positive increments");
    const bool plain = trans == CUBLAS_OP_N, is_column = incy == 1;
    const int64_t inner = plain ? n : m;
    /* As in BLAS, y is not even scaled if the inner dimension is 0. */
    const int64_t length = inner == 0 ? 0 : plain ? m : n;
    tgblas_gemm_args g =
        is_column ? tgblas_single_gemm(call, trans, CUBLAS_OP_T, length, 1, inner, A, lda, x, incx,
                                       y, tgblas_max(length, 1))
                  : tgblas_single_gemm(call, CUBLAS_OP_N, plain ? CUBLAS_OP_T : CUBLAS_OP_N, 1,
                                       length, inner, x, incx, A, lda, y, incy);
    g.a.stride = is_column ? stride_a : stride_x;
    g.b.stride = is_column ? stride_x : stride_a;
    g.c.stride = stride_y;
    g.count = count;
    g.listed = listed;
    if (tgblas_begin(TGBLAS_RECORD_POINTERS(call, A, x, y), &alpha, &beta))
        call->status = tgblas_entry_gemm_ex(call->handle, &g, alpha.at, beta.at);
    return TGBLAS_REPORTED(call, m, n, lda, incx, incy);
}

static inline tgblas_call *tgblas_gemv_ex(tgblas_call *call, cublasOperation_t trans, int64_t m,
                                          int64_t n, tgblas_scalar alpha, tgblas_in A, int64_t lda,
                                          tgblas_in x, int64_t incx, tgblas_scalar beta,
                                          tgblas_out y, int64_t incy) {
    return tgblas_gemv_as_gemm(call, false, trans, m, n, alpha, A, lda, 0, x, incx, 0, beta, y,
                               incy, 0, 1);
}

static inline tgblas_call *tgblas_gemv_batched_ex(tgblas_call *call, cublasOperation_t trans,
                                                  int64_t m, int64_t n, tgblas_scalar alpha,
                                                  tgblas_in A, int64_t lda, tgblas_in x,
                                                  int64_t incx, tgblas_scalar beta, tgblas_in y,
                                                  int64_t incy, int64_t count) {
    return tgblas_gemv_as_gemm(call, true, trans, m, n, alpha, A, lda, 0, x, incx, 0, beta, y, incy,
                               0, count);
}

static inline tgblas_call *tgblas_gemv_strided_ex(tgblas_call *call, cublasOperation_t trans,
                                                  int64_t m, int64_t n, tgblas_scalar alpha,
                                                  tgblas_in A, int64_t lda, int64_t stride_a,
                                                  tgblas_in x, int64_t incx, int64_t stride_x,
                                                  tgblas_scalar beta, tgblas_out y, int64_t incy,
                                                  int64_t stride_y, int64_t count) {
    return tgblas_gemv_as_gemm(call, false, trans, m, n, alpha, A, lda, stride_a, x, incx, stride_x,
                               beta, y, incy, stride_y, count);
}

#endif
