/* A large gemm in each of the eight mixes of layouts, as a ratio to the cuBLAS call that an expert
 * would write for it. The memory limit leaves no room for scratch. */
#include "figure.h"
#include "measure.h"

enum { N = 4096, SIZE = N * N };

typedef struct {
    blas_ctx *gpu;
    blas_array(float) A, B, C;
} work;

static void direct(void *user) {
    const work *w = user;
    const float one = 1, zero = 0;
    const bool swap = w->C.order == BLAS_ROW_MAJOR;
    const blas_array(float) *left = swap ? &w->B : &w->A, *right = swap ? &w->A : &w->B;
    cublasSgemm(blas_cublas(w->gpu), left->order == w->C.order ? CUBLAS_OP_N : CUBLAS_OP_T,
                right->order == w->C.order ? CUBLAS_OP_N : CUBLAS_OP_T, N, N, N, &one, left->data,
                N, right->data, N, &zero, w->C.data, N);
}

static void checked(void *user) {
    work *w = user;
    blas_mat_gemm(w->gpu, 1, w->A, w->B, 0, w->C);
}

int main(void) {
    const size_t bytes = SIZE * sizeof(float);
    work w = {.gpu = blas_create(&(blas_options){.memory_limit = 3 * bytes})};
    float *host = malloc(2 * bytes);
    require(host, "host memory");
    uint64_t state = 1;
    for (int32_t i = 0; i < 2 * SIZE; i++) host[i] = (float)next_random(&state);
    blas_upload(w.gpu, &w.A, host, N, N);
    blas_upload(w.gpu, &w.B, host + SIZE, N, N);
    blas_resize(w.gpu, &w.C, N, N);

    for (int32_t mix = 0; mix < 8; mix++) {
        w.A.order = mix & 4 ? BLAS_ROW_MAJOR : BLAS_COL_MAJOR;
        w.B.order = mix & 2 ? BLAS_ROW_MAJOR : BLAS_COL_MAJOR;
        w.C.order = mix & 1 ? BLAS_ROW_MAJOR : BLAS_COL_MAJOR;
        contender *const runs[] = {direct, checked};
        for (int64_t i = 0; i < 2; i++) {
            blas_zero(w.gpu, &w.C);
            require_success(w.gpu);
            runs[i](&w);
            blas_download(w.gpu, &w.C, host + i * SIZE);
        }
        require(!memcmp((const char *)host, (const char *)host + bytes, bytes),
                "the same bits as cuBLAS");
        double seconds[2];
        race(runs, 2, &w, 7, 5e-3, seconds);
        require_success(w.gpu);
        char name[FIGURE_NAME];
        (void)snprintf(name, sizeof name, "gemm 4096 %c%c%c", "cr"[w.A.order], "cr"[w.B.order],
                       "cr"[w.C.order]);
        printf("%s  cuBLAS %5.1f TFLOP/s  tgblas %.3f x\n", name, 2e-12 * SIZE * N / seconds[0],
               seconds[0] / seconds[1]);
        keep_figure(name, seconds[1], seconds[0]);
    }
    free(host);
    blas_destroy(w.gpu);
    return 0;
}
