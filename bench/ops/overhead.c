/* What a small call costs through each layer of tgblas, against the direct cuBLAS call. This file
 * compiles its own copy of the calls, as a program without TGBLAS_EXTERN does. */
#include "../common/groups.h"
#include "../common/random_matrix.h"
#include "../common/timing.h"

enum { N = 32, SIZE = N * N };

typedef struct {
    blas_ctx *gpu;
    cublasHandle_t h;
    blas_array(float) A, B, C;
    blas_view(float) x, y; /* A and C as vectors */
    float *a, *b, *c;      /* from cudaMalloc, so the context has to query CUDA about them */
} operands;

static const float half = 0.5f, zero = 0;

static void axpy_direct(void *user) {
    operands *w = user;
    cublasSaxpy(w->h, SIZE, &half, w->A.data, 1, w->C.data, 1);
}
static void axpy_direct_64(void *user) {
    operands *w = user;
    cublasSaxpy_64(w->h, SIZE, &half, w->A.data, 1, w->C.data, 1);
}
static void axpy_on_handle(void *user) {
    operands *w = user;
    blas_axpy(w->h, SIZE, 0.5, w->A.data, 1, w->C.data, 1);
}
static void axpy_on_context(void *user) {
    operands *w = user;
    blas_axpy(w->gpu, SIZE, 0.5, w->A.data, 1, w->C.data, 1);
}

static void axpy_checked(void *user) {
    operands *w = user;
    blas_vec_axpy(w->gpu, 0.5, w->x, w->y);
}
static void axpy_making_views(void *user) {
    operands *w = user;
    blas_vec_axpy(w->gpu, 0.5, blas_flat(w->A), blas_flat(w->C));
}

static void axpy_on_pointers(void *user) {
    operands *w = user;
    blas_vec_axpy(w->gpu, 0.5, blas_vector(w->A.data, SIZE, 1), blas_vector(w->C.data, SIZE, 1));
}
static void axpy_on_cuda_malloc(void *user) {
    operands *w = user;
    blas_vec_axpy(w->gpu, 0.5, blas_vector(w->a, SIZE, 1), blas_vector(w->c, SIZE, 1));
}

static void gemm_direct(void *user) {
    operands *w = user;
    cublasSgemm(w->h, CUBLAS_OP_N, CUBLAS_OP_N, N, N, N, &half, w->A.data, N, w->B.data, N, &zero,
                w->C.data, N);
}
static void gemm_direct_64(void *user) {
    operands *w = user;
    cublasSgemm_64(w->h, CUBLAS_OP_N, CUBLAS_OP_N, N, N, N, &half, w->A.data, N, w->B.data, N,
                   &zero, w->C.data, N);
}
static void gemm_on_handle(void *user) {
    operands *w = user;
    blas_gemm(w->h, CUBLAS_OP_N, CUBLAS_OP_N, N, N, N, 0.5, w->A.data, N, w->B.data, N, 0,
              w->C.data, N);
}
static void gemm_on_context(void *user) {
    operands *w = user;
    blas_gemm(w->gpu, CUBLAS_OP_N, CUBLAS_OP_N, N, N, N, 0.5, w->A.data, N, w->B.data, N, 0,
              w->C.data, N);
}

static void gemm_checked(void *user) {
    operands *w = user;
    blas_mat_gemm(w->gpu, 0.5, w->A, w->B, 0, w->C);
}

static void gemm_making_views(void *user) {
    operands *w = user;
    blas_mat_gemm(w->gpu, 0.5, blas_block(w->A, 0, 0, N, N), blas_block(w->B, 0, 0, N, N), 0, w->C);
}

static void gemm_on_pointers(void *user) {
    operands *w = user;
    blas_mat_gemm(w->gpu, 0.5, blas_col_major(w->A.data, N, N, 0),
                  blas_col_major(w->B.data, N, N, 0), 0, blas_col_major(w->C.data, N, N, 0));
}
static void gemm_on_cuda_malloc(void *user) {
    operands *w = user;
    blas_mat_gemm(w->gpu, 0.5, blas_col_major(w->a, N, N, 0), blas_col_major(w->b, N, N, 0), 0,
                  blas_col_major(w->c, N, N, 0));
}

static void measure_forms(const char *name, int64_t n, call_function *const *runs, operands *w) {
    static const char *const forms[] = {
        "direct",  "direct, _64",  "on a handle",    "on a context",
        "checked", "making views", "views of .data", "views of cudaMalloc"};
    enum { FORMS = COUNT_OF(forms), DIRECT_FORMS = 2 };
    timed_call calls[FORMS];
    uint32_t outputs[FORMS][SIZE];
    for (int32_t i = 0; i < FORMS; i++) {
        float *const output = i == FORMS - 1 ? w->c : w->C.data;
        blas_copy(w->gpu, SIZE, w->B.data, 1, output, 1);
        runs[i](w);
        require(!cudaMemcpy(outputs[i], output, sizeof outputs[i], cudaMemcpyDefault), name);
        calls[i] = (timed_call){runs[i], w};
    }
    require(!memcmp(outputs[1], outputs[0], sizeof outputs[0]),
            "the same bits from both direct calls");
    double seconds[FORMS];
    time_interleaved(calls, FORMS, (schedule){.rounds = MAX_ROUNDS, .sample_seconds = 1e-3},
                     seconds);
    require_success(w->gpu);
    for (int32_t i = DIRECT_FORMS; i < FORMS; i++) {
        result r = {name, "S", forms[i], n, .baseline = "cuBLAS"};
        r.seconds = seconds[i], r.baseline_seconds = seconds[0];
        r.correct = !memcmp(outputs[i], outputs[0], sizeof outputs[0]);
        add_detail(&r, "cublas_64_seconds", seconds[1]);
        report(&r);
    }
}

void bench_overhead(void) {
    operands w = {.gpu = blas_create(NULL)};
    w.h = blas_cublas(w.gpu);
    float *host = random_floats(INT64_C(2) * SIZE);
    blas_upload(w.gpu, &w.A, host, N, N);
    blas_upload(w.gpu, &w.B, host + SIZE, N, N);
    blas_resize(w.gpu, &w.C, N, N);
    w.x = blas_flat(w.A);
    w.y = blas_flat(w.C);
    float **const allocations[] = {&w.a, &w.b, &w.c};
    for (int32_t i = 0; i < 3; i++) *allocations[i] = device_memory(SIZE * sizeof(float));
    blas_copy(w.gpu, SIZE, w.A.data, 1, w.a, 1);
    blas_copy(w.gpu, SIZE, w.B.data, 1, w.b, 1);
    require_success(w.gpu);

    measure_forms("axpy", SIZE,
                  (call_function *[]){axpy_direct, axpy_direct_64, axpy_on_handle, axpy_on_context,
                                      axpy_checked, axpy_making_views, axpy_on_pointers,
                                      axpy_on_cuda_malloc},
                  &w);
    measure_forms("gemm", N,
                  (call_function *[]){gemm_direct, gemm_direct_64, gemm_on_handle, gemm_on_context,
                                      gemm_checked, gemm_making_views, gemm_on_pointers,
                                      gemm_on_cuda_malloc},
                  &w);
    blas_destroy(w.gpu);
    for (int32_t i = 0; i < 3; i++) free_device_memory(*allocations[i]);
    free(host);
}
