/* A large sgemm in each of the eight mixes of layouts, against the cuBLAS call that needs no copy
 * for that mix. The memory limit leaves the context no room for workspace. */
#include "../../common/groups.h"
#include "../../common/random_matrix.h"
#include "../../common/timing.h"

enum { N = 4096, SIZE = N * N };

typedef struct {
    blas_ctx *gpu;
    blas_array(float) A, B, C;
} operands;

static void direct(void *user) {
    const operands *w = user;
    const float one = 1, zero = 0;
    const bool swap = w->C.order == BLAS_ROW_MAJOR;
    const blas_array(float) *left = swap ? &w->B : &w->A, *right = swap ? &w->A : &w->B;
    cublasSgemm(blas_cublas(w->gpu), left->order == w->C.order ? CUBLAS_OP_N : CUBLAS_OP_T,
                right->order == w->C.order ? CUBLAS_OP_N : CUBLAS_OP_T, N, N, N, &one, left->data,
                N, right->data, N, &zero, w->C.data, N);
}

static void checked(void *user) {
    operands *w = user;
    blas_mat_gemm(w->gpu, 1, w->A, w->B, 0, w->C);
}

void bench_gemm_layouts(void) {
    const size_t bytes = SIZE * sizeof(float);
    operands w = {.gpu = blas_create(&(blas_options){.memory_limit = 3 * bytes})};
    float *host = random_floats(INT64_C(2) * SIZE);
    blas_upload(w.gpu, &w.A, host, N, N);
    blas_upload(w.gpu, &w.B, host + SIZE, N, N);
    blas_resize(w.gpu, &w.C, N, N);

    for (int32_t mix = 0; mix < 8; mix++) {
        w.A.order = mix & 4 ? BLAS_ROW_MAJOR : BLAS_COL_MAJOR;
        w.B.order = mix & 2 ? BLAS_ROW_MAJOR : BLAS_COL_MAJOR;
        w.C.order = mix & 1 ? BLAS_ROW_MAJOR : BLAS_COL_MAJOR;
        call_function *const runs[] = {direct, checked};
        for (int64_t i = 0; i < 2; i++) {
            blas_zero(w.gpu, &w.C);
            require_success(w.gpu);
            runs[i](&w);
            blas_download(w.gpu, &w.C, host + i * SIZE);
        }
        char layouts[8];
        (void)snprintf(layouts, sizeof layouts, "%c%c%c", "cr"[w.A.order], "cr"[w.B.order],
                       "cr"[w.C.order]);
        result r = {"gemm", "S", layouts, N, .baseline = "cuBLAS"};
        r.correct = !memcmp((const char *)host, (const char *)host + bytes, bytes);
        time_against_baseline(&r, (comparison){.tgblas = {checked, &w}, .baseline = {direct, &w}},
                              (schedule){.rounds = 7, .sample_seconds = 5e-3});
        r.correct &= succeeded(w.gpu);
        report(&r);
    }
    free(host);
    blas_destroy(w.gpu);
}
