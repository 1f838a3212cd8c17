/* A 16-bit blas_mat_gemm against cublasGemmEx, on the same handle and operands. */
#include "product.h"

typedef struct {
    blas_ctx *gpu;
    format type;
    void *a, *b, *c;
    cublasStatus_t status;
} work;

#define SQUARE(T, data) blas_col_major((T *)(data), N, N, 0)
#define GEMM(T, w) blas_mat_gemm(w->gpu, 1, SQUARE(T, w->a), SQUARE(T, w->b), 0, SQUARE(T, w->c))

static void checked(void *user) {
    const work *w = user;
    (void)(w->type == AS_BF16 ? GEMM(blas_bf16, w) : GEMM(blas_half, w));
}

static void direct(void *user) {
    work *w = user;
    const float one = 1, zero = 0;
    const cudaDataType type = w->type == AS_BF16 ? CUDA_R_16BF : CUDA_R_16F;
    const cublasStatus_t status =
        cublasGemmEx(blas_cublas(w->gpu), CUBLAS_OP_N, CUBLAS_OP_N, N, N, N, &one, w->a, type, N,
                     w->b, type, N, &zero, w->c, type, N, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT);
    if (status) w->status = status;
}

int32_t narrow_gemm(format type, void *host) {
    const product p = square_product(type, NORMAL);
    const size_t bytes = bytes_of(type, SIZE);
    work w = {.gpu = blas_create(NULL), .type = type};
    require_success(w.gpu);
    w.a = on_device(&p.A, type, host);
    w.b = on_device(&p.B, type, host);
    w.c = device_memory(bytes);

    /* The sums are in float, so the error is that of rounding the answer: under one epsilon. */
    result r = {"gemm", format_name(type), .bound = type == AS_BF16 ? 0x1p-7 : 0x1p-10};
    contender *const runs[] = {checked, direct};
    for (int32_t i = 0; i < 2; i++) {
        fetch_answer(runs[i], &w, w.c, bytes, host);
        r.errors[i] = sampled_error(&p, host);
    }
    /* This load makes the GPU throttle. Turns of a few calls give both sides the same clocks. */
    race(runs, 2, &w, MAX_ROUNDS, 3e-3, r.seconds);
    r.failed = !went_well(w.gpu) || cublas_failed(w.status);

    blas_destroy(w.gpu);
    free_on_device((void *[]){w.a, w.b, w.c}, 3);
    return print_result(&p, &r);
}
