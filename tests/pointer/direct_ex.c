/* cuBLAS's Ex and Hgemm entry points give the same bits as their blas_ forms do. entry_points.py
 * checks that this file calls every Ex routine that it does not list as left out. */
#include "support/random.h"
#include "support/tensor.h"

/* cublas_api.h declares these only for C++, but they have C linkage. */
#define HGEMM_HEAD cublasHandle_t, cublasOperation_t, cublasOperation_t, int, int, int, const void *
cublasStatus_t cublasHgemm(HGEMM_HEAD, const void *, int, const void *, int, const void *, void *,
                           int);
cublasStatus_t cublasHgemmBatched(HGEMM_HEAD, const void *, int, const void *, int, const void *,
                                  const void *, int, int);
cublasStatus_t cublasHgemmStridedBatched(HGEMM_HEAD, const void *, int, long long, const void *,
                                         int, long long, const void *, void *, int, long long, int);

enum { M = 24, N = 16, K = 200, COUNT = 2, STRIDE = 8192, WORDS = 6 * STRIDE };

/* Random bits that are a small finite number in every floating type. */
typedef struct {
    void *a, *b, *c;
    void *as, *bs, *cs; /* device arrays of COUNT pointers, STRIDE bytes apart */
    void *result;       /* on the host */
} operands;

static void *pointers_into(char *memory) {
    void *const pointers[COUNT] = {memory, memory + STRIDE};
    return place_bytes((const void *)pointers, sizeof pointers);
}

static operands fresh_operands(void) {
    uint16_t *const words = test_memory(WORDS * sizeof *words);
    seed_random(1);
    for (int32_t i = 0; i < WORDS; i++) words[i] = (uint16_t)(0x3c00U | (random_bits() & 0x83ffU));
    char *const a = place_bytes(words, WORDS * sizeof *words),
                *const b = a + WORDS / 3 * sizeof *words, *const c = b + (b - a);
    return (operands){a,
                      b,
                      c,
                      pointers_into(a),
                      pointers_into(b),
                      pointers_into(c),
                      test_memory(sizeof(int64_t))};
}

static bool have_same_bits(operands x, operands y) {
    return !memcmp(fetch_bytes(x.a), fetch_bytes(y.a), WORDS * sizeof(uint16_t)) &&
           !memcmp(x.result, y.result, sizeof(int64_t));
}

/* Runs each call on operands `x` of its own. */
#define EXPECT_SAME_BITS(ours, theirs)                                                             \
    do {                                                                                           \
        describe_case("%s", #ours);                                                                \
        cublasHandle_t h = blas_cublas(gpu);                                                       \
        operands x = fresh_operands();                                                             \
        const operands first = x;                                                                  \
        expect_success(theirs);                                                                    \
        x = fresh_operands();                                                                      \
        assert_false(have_same_bits(first, x));                                                    \
        expect_success(ours);                                                                      \
        assert_true(have_same_bits(first, x));                                                     \
    } while (0)

#define DEFINE_LEVEL_1(name, T, code)                                                              \
    TEST(name) {                                                                                   \
        const float alpha = 0.7F;                                                                  \
        const T c = T##_from_float(0.6F), s = T##_from_float(0.8F);                                \
        EXPECT_SAME_BITS(                                                                          \
            blas_axpy(h, K, 0.7, (T *)x.a, 1, (T *)x.c, 2),                                        \
            cublasAxpyEx(h, K, &alpha, CUDA_R_32F, x.a, code, 1, x.c, code, 2, CUDA_R_32F));       \
        EXPECT_SAME_BITS(blas_scal(h, K, 0.7, (T *)x.a, 1),                                        \
                         cublasScalEx(h, K, &alpha, CUDA_R_32F, x.a, code, 1, CUDA_R_32F));        \
        EXPECT_SAME_BITS(                                                                          \
            blas_dot(h, K, (T *)x.a, 1, (T *)x.b, 2, (T *)x.result),                               \
            cublasDotEx(h, K, x.a, code, 1, x.b, code, 2, x.result, code, CUDA_R_32F));            \
        EXPECT_SAME_BITS(                                                                          \
            blas_dotc(h, K, (T *)x.a, 1, (T *)x.b, 2, (T *)x.result),                              \
            cublasDotcEx(h, K, x.a, code, 1, x.b, code, 2, x.result, code, CUDA_R_32F));           \
        EXPECT_SAME_BITS(blas_nrm2(h, K, (T *)x.a, 1, (T *)x.result),                              \
                         cublasNrm2Ex(h, K, x.a, code, 1, x.result, code, CUDA_R_32F));            \
        EXPECT_SAME_BITS(blas_asum(h, K, (T *)x.a, 1, (float *)x.result),                          \
                         cublasAsumEx(h, K, x.a, code, 1, x.result, CUDA_R_32F, CUDA_R_32F));      \
        EXPECT_SAME_BITS(blas_iamax(h, K, (T *)x.a, 1, (int *)x.result),                           \
                         cublasIamaxEx(h, K, x.a, code, 1, x.result));                             \
        EXPECT_SAME_BITS(blas_iamin(h, K, (T *)x.a, 1, (int64_t *)x.result),                       \
                         cublasIaminEx_64(h, K, x.a, code, 1, x.result));                          \
        EXPECT_SAME_BITS(blas_copy(h, K, (T *)x.a, 1, (T *)x.c, -2),                               \
                         cublasCopyEx(h, K, x.a, code, 1, x.c, code, -2));                         \
        EXPECT_SAME_BITS(blas_swap(h, K, (T *)x.a, 1, (T *)x.c, 2),                                \
                         cublasSwapEx(h, K, x.a, code, 1, x.c, code, 2));                          \
        EXPECT_SAME_BITS(blas_rot(h, K, (T *)x.a, 1, (T *)x.c, 2, &c, &s),                         \
                         cublasRotEx(h, K, x.a, code, 1, x.c, code, 2, &c, &s, code, CUDA_R_32F)); \
    }
DEFINE_LEVEL_1(level_1_in_half, blas_half, CUDA_R_16F)
DEFINE_LEVEL_1(level_1_in_bf16, blas_bf16, CUDA_R_16BF)

#define T_N CUBLAS_OP_T, CUBLAS_OP_N

/* Strides are in elements here, so the matrices of a strided batch are further apart than the
 * others. */
#define DEFINE_GEMMS(name, In, in, Out, out, Scalar, compute)                                      \
    TEST(name) {                                                                                   \
        const Scalar alpha = 3, beta = 1;                                                          \
        EXPECT_SAME_BITS(blas_gemm(h, CUBLAS_OP_T, CUBLAS_OP_N, M, N, K, &alpha, (In *)x.a, K,     \
                                   (In *)x.b, K, &beta, (Out *)x.c, M),                            \
                         cublasGemmEx(h, T_N, M, N, K, &alpha, x.a, in, K, x.b, in, K, &beta, x.c, \
                                      out, M, compute, CUBLAS_GEMM_DEFAULT));                      \
        EXPECT_SAME_BITS(blas_gemm_batched(h, CUBLAS_OP_T, CUBLAS_OP_N, M, N, K, 3, (In **)x.as,   \
                                           K, (In **)x.bs, K, 1, (Out **)x.cs, M, COUNT),          \
                         cublasGemmBatchedEx(h, T_N, M, N, K, &alpha, x.as, in, K, x.bs, in, K,    \
                                             &beta, x.cs, out, M, COUNT, compute,                  \
                                             CUBLAS_GEMM_DEFAULT));                                \
        EXPECT_SAME_BITS(blas_gemm_strided_batched(h, CUBLAS_OP_T, CUBLAS_OP_N, M, N, K, 3,        \
                                                   (In *)x.a, K, STRIDE, (In *)x.b, K, 0, 1,       \
                                                   (Out *)x.c, M, STRIDE / 2, COUNT),              \
                         cublasGemmStridedBatchedEx(h, T_N, M, N, K, &alpha, x.a, in, K, STRIDE,   \
                                                    x.b, in, K, 0, &beta, x.c, out, M, STRIDE / 2, \
                                                    COUNT, compute, CUBLAS_GEMM_DEFAULT));         \
    }
DEFINE_GEMMS(gemms_in_half, blas_half, CUDA_R_16F, blas_half, CUDA_R_16F, float, CUBLAS_COMPUTE_32F)
DEFINE_GEMMS(gemms_in_bf16, blas_bf16, CUDA_R_16BF, blas_bf16, CUDA_R_16BF, float,
             CUBLAS_COMPUTE_32F)
DEFINE_GEMMS(gemms_from_half_to_float, blas_half, CUDA_R_16F, float, CUDA_R_32F, float,
             CUBLAS_COMPUTE_32F)
DEFINE_GEMMS(gemms_from_bf16_to_float, blas_bf16, CUDA_R_16BF, float, CUDA_R_32F, float,
             CUBLAS_COMPUTE_32F)
DEFINE_GEMMS(gemms_from_int8_to_int, int8_t, CUDA_R_8I, int, CUDA_R_32I, int, CUBLAS_COMPUTE_32I)

TEST(sgemm_ex_is_a_gemm_with_a_float_output) {
    const float alpha = 3, beta = 1;
    EXPECT_SAME_BITS(blas_gemm(h, CUBLAS_OP_T, CUBLAS_OP_N, M, N, K, 3, (blas_half *)x.a, K,
                               (blas_half *)x.b, K, 1, (float *)x.c, M),
                     cublasSgemmEx(h, T_N, M, N, K, &alpha, x.a, CUDA_R_16F, K, x.b, CUDA_R_16F, K,
                                   &beta, x.c, CUDA_R_32F, M));
}

TEST(half_scalars_give_the_bits_of_hgemm) {
    typedef blas_half H;
    const H alpha = blas_half_from_float(0.7F), beta = blas_half_from_float(-1.3F);
    EXPECT_SAME_BITS(blas_gemm(h, CUBLAS_OP_T, CUBLAS_OP_N, M, N, K, &alpha, (H *)x.a, K, (H *)x.b,
                               K, &beta, (H *)x.c, M),
                     cublasHgemm(h, T_N, M, N, K, &alpha, x.a, K, x.b, K, &beta, x.c, M));
    EXPECT_SAME_BITS(
        blas_gemm_batched(h, CUBLAS_OP_T, CUBLAS_OP_N, M, N, K, &alpha, (H **)x.as, K, (H **)x.bs,
                          K, &beta, (H **)x.cs, M, COUNT),
        cublasHgemmBatched(h, T_N, M, N, K, &alpha, x.as, K, x.bs, K, &beta, x.cs, M, COUNT));
    EXPECT_SAME_BITS(blas_gemm_strided_batched(h, CUBLAS_OP_T, CUBLAS_OP_N, M, N, K, &alpha,
                                               (H *)x.a, K, STRIDE, (H *)x.b, K, 0, &beta, (H *)x.c,
                                               M, STRIDE, COUNT),
                     cublasHgemmStridedBatched(h, T_N, M, N, K, &alpha, x.a, K, STRIDE, x.b, K, 0,
                                               &beta, x.c, M, STRIDE, COUNT));
}

#if CUBLAS_VERSION >= 120500
#define DEFINE_GROUPED(name, T, code, Int, function)                                               \
    TEST(name) {                                                                                   \
        const cublasOperation_t ta[] = {CUBLAS_OP_T, CUBLAS_OP_T},                                 \
                                tb[] = {CUBLAS_OP_N, CUBLAS_OP_N};                                 \
        const Int m[] = {M, 8}, n[] = {N, 8}, k[] = {K, 64}, sizes[] = {1, 1};                     \
        const float alpha[] = {0.7F, 2}, beta[] = {0, -1.3F};                                      \
        EXPECT_SAME_BITS(blas_gemm_grouped_batched(h, ta, tb, m, n, k, alpha, (T **)x.as, k,       \
                                                   (T **)x.bs, k, beta, (T **)x.cs, m, 2, sizes),  \
                         function(h, ta, tb, m, n, k, alpha, x.as, code, k, x.bs, code, k, beta,   \
                                  x.cs, code, m, 2, sizes, CUBLAS_COMPUTE_32F));                   \
    }
DEFINE_GROUPED(grouped_gemm_in_half, blas_half, CUDA_R_16F, int, cublasGemmGroupedBatchedEx)
DEFINE_GROUPED(grouped_gemm_in_bf16, blas_bf16, CUDA_R_16BF, int64_t, cublasGemmGroupedBatchedEx_64)
#endif
