/* gemm on tensor cores: 16-bit types against cublasGemmEx, and floats at each opt-in precision
 * against sgemm. */
#include <float.h>
#include <math.h>

#include "../../common/groups.h"
#include "product.h"

typedef struct {
    blas_ctx *gpu;
    cublasHandle_t handle;
    format type;
    void *a, *b, *c;
} operands;

#define SQUARE(T, data) blas_col_major((T *)(data), N, N, 0)
#define GEMM(T, w) blas_mat_gemm(w->gpu, 1, SQUARE(T, w->a), SQUARE(T, w->b), 0, SQUARE(T, w->c))

static void checked(void *user) {
    const operands *w = user;
    switch (w->type) {
    case AS_BF16: GEMM(blas_bf16, w); break;
    case AS_HALF: GEMM(blas_half, w); break;
    default: GEMM(float, w);
    }
}

static void gemm_ex(void *user) {
    const operands *w = user;
    const float one = 1, zero = 0;
    const cudaDataType type = w->type == AS_BF16 ? CUDA_R_16BF : CUDA_R_16F;
    note_cublas(cublasGemmEx(w->handle, CUBLAS_OP_N, CUBLAS_OP_N, N, N, N, &one, w->a, type, N,
                             w->b, type, N, &zero, w->c, type, N, CUBLAS_COMPUTE_32F,
                             CUBLAS_GEMM_DEFAULT));
}

static void sgemm(void *user) {
    const operands *w = user;
    const float one = 1, zero = 0;
    note_cublas(cublasSgemm(w->handle, CUBLAS_OP_N, CUBLAS_OP_N, N, N, N, &one, w->a, N, w->b, N,
                            &zero, w->c, N));
}

/* `host` is a staging buffer for one matrix. */
static operands upload(const product *p, format stored, void *host) {
    operands w = {.type = stored, .c = device_memory(bytes_of(stored, SIZE))};
    w.a = on_device(&p->A, stored, host);
    w.b = on_device(&p->B, stored, host);
    return w;
}

static void free_operands(const operands *w) {
    free_device_memory(w->a);
    free_device_memory(w->b);
    free_device_memory(w->c);
}

/* Both sides use the context's handle. */
static void measure_16_bit(format type, void *host) {
    result r = {"gemm", type == AS_BF16 ? "bfloat16" : "half", .n = N, .baseline = "cublasGemmEx"};
    if (!is_selected(&r)) return;
    const product p = square_product(type, NORMAL);
    operands w = upload(&p, type, host);
    w.gpu = blas_create(NULL);
    require_success(w.gpu);
    w.handle = blas_cublas(w.gpu);

    const comparison c = {.tgblas = {checked, &w}, .baseline = {gemm_ex, &w}};
    double errors[2];
    for (int32_t i = 0; i < 2; i++) {
        fetch_answer(i ? c.baseline : c.tgblas, w.c, bytes_of(type, SIZE), host);
        errors[i] = sampled_error(&p, host);
    }
    /* This load makes the GPU throttle. Many short rounds give both sides the same clocks. */
    time_against_baseline(&r, c, (schedule){.rounds = MAX_ROUNDS, .sample_seconds = 3e-3});
    r.correct = succeeded(w.gpu);
    /* The sums are in float, so the error is that of rounding the answer: under one epsilon. */
    report_with_errors(&r, errors[0], errors[1], type == AS_BF16 ? 0x1p-7 : 0x1p-10);
    blas_destroy(w.gpu);
    free_operands(&w);
}

/* dgemm's answer for the same values. */
static void compute_reference(cublasHandle_t handle, const product *p, double *reference) {
    const double one = 1, zero = 0;
    const operands w = upload(p, AS_DOUBLE, reference);
    note_cublas(cublasDgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, N, N, N, &one, w.a, N, w.b, N, &zero,
                            w.c, N));
    require_cuda(cudaMemcpy(reference, w.c, bytes_of(AS_DOUBLE, SIZE), cudaMemcpyDeviceToHost));
    free_operands(&w);
}

/* The relative error of the whole answer, in the Frobenius norm. */
static double error_of(call_function *run, operands *w, const double *reference, float *answer) {
    fetch_answer((timed_call){run, w}, w->c, bytes_of(AS_FLOAT, SIZE), answer);
    double error = 0, norm = 0;
    for (int64_t i = 0; i < SIZE; i++) {
        const double difference = answer[i] - reference[i];
        error += difference * difference;
        norm += reference[i] * reference[i];
    }
    return sqrt(error / norm);
}

static void measure_floats(distribution drawn_from, double *reference) {
    const char *const variant = drawn_from == NORMAL ? "normal" : "uniform";
    result results[] = {{"split-gemm", "S", variant, N, .baseline = "sgemm"},
                        {"tf32-gemm", "S", variant, N, .baseline = "sgemm"}};
    const bool wanted[] = {is_selected(&results[0]), is_selected(&results[1])};
    if (!wanted[0] && !wanted[1]) return;

    const product p = square_product(AS_FLOAT, drawn_from);
    float *answer = host_memory(bytes_of(AS_FLOAT, SIZE));
    operands w = upload(&p, AS_FLOAT, answer);
    require(!cublasCreate(&w.handle), "creating a cuBLAS handle");
    compute_reference(w.handle, &p, reference);
    const double sgemm_error = error_of(sgemm, &w, reference, answer);

    for (int32_t tf32 = 0; tf32 < 2; tf32++) {
        if (!wanted[tf32]) continue;
        /* The operands are not the context's, so its whole memory limit is for workspace. */
        w.gpu = blas_create(
            &(blas_options){.memory_limit = (size_t)1 << 30,
                            .precision = tf32 ? BLAS_PRECISION_TF32 : BLAS_PRECISION_SPLIT});
        const double error = error_of(checked, &w, reference, answer);
        result *r = &results[tf32];
        time_against_baseline(r, (comparison){.tgblas = {checked, &w}, .baseline = {sgemm, &w}},
                              (schedule){.rounds = tf32 ? 7 : 21, .sample_seconds = 3e-3});
        r->correct = succeeded(w.gpu);
        /* TF32 keeps ten bits of each factor. The error of a float sum grows as the square root of
         * its length. */
        report_with_errors(r, error, sgemm_error, tf32 ? 2 * 0x1p-10 : sqrt(N) * FLT_EPSILON);
        blas_destroy(w.gpu);
    }
    cublasDestroy(w.handle);
    free_operands(&w);
    free(answer);
}

void bench_tensor_cores(void) {
    void *host = host_memory(bytes_of(AS_DOUBLE, SIZE));
    for (format type = AS_BF16; type <= AS_HALF; type++) measure_16_bit(type, host);
    for (distribution each = NORMAL; each <= UNIFORM; each++) measure_floats(each, host);
    free(host);
}
