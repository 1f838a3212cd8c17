/* FP8 and int8_t gemm in each layout, and quantising by a formula.
 *
 * On a GPU the baseline is always cuBLASLt in its own layout, on sizes that are rounded up to
 * multiples of 16, so a ratio shows what tgblas's copies cost. On the host it is sgemm on floats.
 */
#include <math.h>

#include "../../common/groups.h"
#include "../../common/timing.h"

#ifdef TGBLAS_HOST
static const int64_t default_sizes[] = {100, 1023, 1024, 0};
#define BASELINE "sgemm"
#else
#include <cublasLt.h>
static const int64_t default_sizes[] = {256, 1000, 3001, 8191, 8192, 0};
#define BASELINE "cuBLASLt"
enum { LT_WORKSPACE = 32 << 20 };
#endif

/* C = A B on n x n matrices: E4M3 to bfloat16, or int8_t to int. */
typedef struct {
    blas_ctx *gpu;
    bool is_int;
    int64_t n, padded;
    uint32_t row_major; /* bits 0, 1 and 2 are for A, B and C */
    void *a, *b, *c;    /* with room for the baseline's operands too */
#ifndef TGBLAS_HOST
    cublasLtMatmulDesc_t operation;
    cublasLtMatrixLayout_t in, out;
    cublasLtMatmulHeuristicResult_t heuristic;
    void *workspace;
#endif
} operands;

#define MATRIX(T, w, data, bit)                                                                    \
    ((w)->row_major >> (bit)&1 ? blas_row_major((T *)(data), (w)->n, (w)->n, 0)                    \
                               : blas_col_major((T *)(data), (w)->n, (w)->n, 0))

static void checked(void *user) {
    const operands *w = user;
    if (w->is_int)
        blas_mat_gemm(w->gpu, 1, MATRIX(int8_t, w, w->a, 0), MATRIX(int8_t, w, w->b, 1), 0,
                      MATRIX(int, w, w->c, 2));
    else
        blas_mat_gemm(w->gpu, 1, MATRIX(blas_fp8_e4m3, w, w->a, 0),
                      MATRIX(blas_fp8_e4m3, w, w->b, 1), 0, MATRIX(blas_bf16, w, w->c, 2));
}

#ifdef TGBLAS_HOST
/* Its time does not depend on the values, so it runs on zeros. */
static void baseline(void *user) {
    const operands *w = user;
    const float *const zeros = (const float *)w->a + w->n * w->n;
    blas_gemm(w->gpu, CUBLAS_OP_T, CUBLAS_OP_N, w->n, w->n, w->n, 1, zeros, w->n, zeros, w->n, 0,
              (float *)w->c, w->n);
}
static void set_up_baseline(operands *w) {
    memset((float *)w->a + w->n * w->n, 0, (size_t)(w->n * w->n) * sizeof(float));
}
static void free_baseline(const operands *w) { (void)w; }
#else
static void baseline(void *user) {
    const operands *w = user;
    const float one = 1;
    const int int_one = 1, zero = 0; /* its bits are also a float's 0 */
    note_cublas(cublasLtMatmul((cublasLtHandle_t)blas_cublas(w->gpu), w->operation,
                               w->is_int ? (const void *)&int_one : &one, w->a, w->in, w->b, w->in,
                               &zero, w->c, w->out, w->c, w->out, &w->heuristic.algo, w->workspace,
                               LT_WORKSPACE, blas_stream(w->gpu)));
}

static void set_up_baseline(operands *w) {
    const int32_t transposed = CUBLAS_OP_T;
    const uint64_t n = (uint64_t)w->padded, workspace_bytes = LT_WORKSPACE;
    cublasLtMatmulPreference_t preference = NULL;
    int found = 0;
    note_cublas(cublasLtMatmulDescCreate(&w->operation,
                                         w->is_int ? CUBLAS_COMPUTE_32I : CUBLAS_COMPUTE_32F,
                                         w->is_int ? CUDA_R_32I : CUDA_R_32F));
    note_cublas(cublasLtMatmulDescSetAttribute(w->operation, CUBLASLT_MATMUL_DESC_TRANSA,
                                               &transposed, sizeof transposed));
    note_cublas(cublasLtMatrixLayoutCreate(&w->in, w->is_int ? CUDA_R_8I : CUDA_R_8F_E4M3, n, n,
                                           w->padded));
    note_cublas(
        cublasLtMatrixLayoutCreate(&w->out, w->is_int ? CUDA_R_32I : CUDA_R_16BF, n, n, w->padded));
    note_cublas(cublasLtMatmulPreferenceCreate(&preference));
    note_cublas(cublasLtMatmulPreferenceSetAttribute(preference,
                                                     CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES,
                                                     &workspace_bytes, sizeof workspace_bytes));
    note_cublas(cublasLtMatmulAlgoGetHeuristic((cublasLtHandle_t)blas_cublas(w->gpu), w->operation,
                                               w->in, w->in, w->out, w->out, preference, 1,
                                               &w->heuristic, &found));
    cublasLtMatmulPreferenceDestroy(preference);
    require(found, "cuBLASLt has an algorithm");
    w->workspace = device_memory(LT_WORKSPACE);
}

static void free_baseline(const operands *w) {
    cublasLtMatmulDescDestroy(w->operation);
    cublasLtMatrixLayoutDestroy(w->in);
    cublasLtMatrixLayoutDestroy(w->out);
    free_device_memory(w->workspace);
}
#endif

static void fill_randomly(const operands *w, void *data, int64_t seed) {
    const int64_t size = w->padded * w->padded;
    if (w->is_int)
        blas_eval(w->gpu, "x = floor(256 * uniform(seed)) - 128",
                  blas_as("x", blas_vector((int8_t *)data, size, 1)), seed);
    else
        blas_eval(w->gpu, "x = normal(seed)",
                  blas_as("x", blas_vector((blas_fp8_e4m3 *)data, size, 1)), seed);
}

static int64_t position(const operands *w, uint32_t operand, int64_t i, int64_t j) {
    return w->row_major >> operand & 1 ? i * w->n + j : i + j * w->n;
}

static double input_at(const operands *w, const uint8_t *host, int64_t at) {
    return w->is_int ? (double)(int8_t)host[at]
                     : (double)blas_fp8_e4m3_to_float((blas_fp8_e4m3){host[at]});
}

/* The relative error over a grid of entries that includes all four corners, against plain loops. */
static double sampled_error(const operands *w, const uint8_t *a, const uint8_t *b) {
    enum { GRID = 12 };
    double error = 0, norm = 0;
    for (int64_t e = 0; e < (int64_t)GRID * GRID; e++) {
        const int64_t i = (w->n - 1) * (e % GRID) / (GRID - 1),
                      j = (w->n - 1) * (e / GRID) / (GRID - 1), at = position(w, 2, i, j);
        double wanted = 0;
        for (int64_t l = 0; l < w->n; l++)
            wanted += input_at(w, a, position(w, 0, i, l)) * input_at(w, b, position(w, 1, l, j));
        int integer = 0;
        blas_bf16 real = {0};
        if (w->is_int)
            copy_and_wait(w->gpu, &integer, (const int *)w->c + at, sizeof integer);
        else
            copy_and_wait(w->gpu, &real, (const blas_bf16 *)w->c + at, sizeof real);
        error =
            hypot(error, (w->is_int ? (double)integer : (double)blas_bf16_to_float(real)) - wanted);
        norm = hypot(norm, wanted);
    }
    return error / norm;
}

static void measure_products(blas_ctx *gpu, bool is_int, int64_t n) {
    /* The orders of A, B and C. The first is cuBLAS's own, and the second its transpose. */
    static const struct {
        const char *name;
        uint32_t row_major;
    } layouts[] = {{"RCC", 1}, {"RCR", 5}, {"CCC", 0}, {"RRR", 7}, {"CRC", 2}};
    operands w = {.gpu = gpu, .is_int = is_int, .n = n, .padded = (n + 15) / 16 * 16};
    const size_t size = (size_t)(w.padded * w.padded);
    w.a = device_memory(2 * size * sizeof(float));
    w.b = device_memory(size);
    w.c = device_memory(size * sizeof(float));
    uint8_t *const a = host_memory(2 * size), *const b = a + size;
    fill_randomly(&w, w.a, 1);
    fill_randomly(&w, w.b, 2);
    copy_and_wait(gpu, a, w.a, (int64_t)size);
    copy_and_wait(gpu, b, w.b, (int64_t)size);
    set_up_baseline(&w);

    for (int32_t i = 0; i < COUNT_OF(layouts); i++) {
        result r = {"gemm", is_int ? "int8" : "fp8", layouts[i].name, n, .baseline = BASELINE};
        if (!is_selected(&r)) continue;
        w.row_major = layouts[i].row_major;
        const double first_call = time_calls((timed_call){checked, &w}, 1),
                     error = sampled_error(&w, a, b);
        /* This load makes the GPU throttle. Many short rounds give both sides the same clocks. */
        time_against_baseline(&r, (comparison){.tgblas = {checked, &w}, .baseline = {baseline, &w}},
                              (schedule){.rounds = 21, .sample_seconds = 3e-3});
        r.correct = succeeded(gpu) && error <= (is_int ? 0 : 0x1p-7);
        add_detail(&r, "error", error);
        add_detail(&r, "first_call_seconds", first_call);
        report(&r);
    }
    free_baseline(&w);
    free_device_memory(w.a);
    free_device_memory(w.b);
    free_device_memory(w.c);
    free(a);
}

typedef struct {
    blas_ctx *gpu;
    blas_array_bf16 x;
    blas_array_fp8_e4m3 q;
    blas_array_float scale;
} quantising;

static void multiply_by_scale(void *user) {
    quantising *w = user;
    blas_eval(w->gpu, "q = x * scale", blas_as("q", w->q), blas_as("x", w->x),
              blas_as("scale", w->scale));
}

static void divide_by_scale(void *user) {
    quantising *w = user;
    blas_eval(w->gpu, "q = x / scale", blas_as("q", w->q), blas_as("x", w->x),
              blas_as("scale", w->scale));
}

/* The scale is on the device. The check covers the last row. */
static void measure_quantising(blas_ctx *gpu, bool divides, int64_t n) {
    result r = {"quantise", "fp8", divides ? "divide" : "multiply", .n = n};
    if (!is_selected(&r)) return;
    const float scale = divides ? 0.0123F : 81.3F;
    quantising w = {gpu,
                    blas_new(gpu, blas_bf16, BLAS_ROW_MAJOR, n, n),
                    blas_new(gpu, blas_fp8_e4m3, BLAS_ROW_MAJOR, n, n),
                    {0}};
    blas_upload(gpu, &w.scale, &scale, 1);
    blas_eval(gpu, "x = normal(1)", blas_as("x", w.x));
    const timed_call call = {divides ? divide_by_scale : multiply_by_scale, &w};
    r.seconds = time_median(call, (schedule){.rounds = 11, .sample_seconds = 3e-3});

    blas_bf16 *const x = host_memory((size_t)n * sizeof *x);
    blas_fp8_e4m3 *const q = host_memory((size_t)n);
    blas_get(gpu, blas_row(w.x, n - 1), blas_row_major(x, 1, n, 0));
    blas_get(gpu, blas_row(w.q, n - 1), blas_row_major(q, 1, n, 0));
    r.correct = succeeded(gpu);
    for (int64_t j = 0; r.correct && j < n; j++) {
        const float value = blas_bf16_to_float(x[j]);
        r.correct =
            q[j].bits == blas_fp8_e4m3_from_float(divides ? value / scale : value * scale).bits;
    }
    const int64_t copied = 256 * MIB;
    blas_array_uint8 memory = blas_new(gpu, uint8_t, BLAS_COL_MAJOR, 2 * copied);
    blas_eval(gpu, "memory = row() % 251", memory);
    require_success(gpu);
    r.roofline_seconds =
        3 * (double)(n * n) /
        copy_bandwidth((device_copy){gpu, memory.data, memory.data + copied, copied});
    report(&r);
    blas_free(gpu, &memory);
    free(x);
    free(q);
    blas_free(gpu, &w.x);
    blas_free(gpu, &w.q);
    blas_free(gpu, &w.scale);
}

void bench_eight_bit(void) {
    blas_ctx *const gpu = blas_create(NULL);
    require_success(gpu);
    for (const int64_t *n = sizes_or(default_sizes); *n; n++) {
        require(*n <= 32768, "a size is at most 32768");
        for (int32_t is_int = 0; is_int < 2; is_int++) measure_products(gpu, is_int, *n);
        for (int32_t divides = 0; divides < 2; divides++) measure_quantising(gpu, divides, *n);
    }
    blas_destroy(gpu);
}
