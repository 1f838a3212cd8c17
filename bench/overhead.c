/* What a small call costs through tgblas, as a ratio to the direct cuBLAS call. */
#include "figure.h"
#include "measure.h"

enum { N = 32, SIZE = N * N };

typedef struct {
    blas_ctx *gpu;
    cublasHandle_t h;
    blas_array(float) A, B, C;
    blas_view(float) x, y; /* A and C as vectors */
    float *a, *b, *c; /* the same sizes from cudaMalloc, which the context has to ask CUDA about */
} work;

static const float half = 0.5f, zero = 0;

static void axpy_direct(void *user) {
    work *w = user;
    cublasSaxpy(w->h, SIZE, &half, w->A.data, 1, w->C.data, 1);
}
static void axpy_direct_64(void *user) {
    work *w = user;
    cublasSaxpy_64(w->h, SIZE, &half, w->A.data, 1, w->C.data, 1);
}
static void axpy_on_handle(void *user) {
    work *w = user;
    blas_axpy(w->h, SIZE, 0.5, w->A.data, 1, w->C.data, 1);
}
static void axpy_on_context(void *user) {
    work *w = user;
    blas_axpy(w->gpu, SIZE, 0.5, w->A.data, 1, w->C.data, 1);
}

static void axpy_checked(void *user) {
    work *w = user;
    blas_vec_axpy(w->gpu, 0.5, w->x, w->y);
}
static void axpy_making_views(void *user) {
    work *w = user;
    blas_vec_axpy(w->gpu, 0.5, blas_flat(w->A), blas_flat(w->C));
}

static void axpy_on_pointers(void *user) {
    work *w = user;
    blas_vec_axpy(w->gpu, 0.5, blas_vector(w->A.data, SIZE, 1), blas_vector(w->C.data, SIZE, 1));
}
static void axpy_on_own_memory(void *user) {
    work *w = user;
    blas_vec_axpy(w->gpu, 0.5, blas_vector(w->a, SIZE, 1), blas_vector(w->c, SIZE, 1));
}

static void gemm_direct(void *user) {
    work *w = user;
    cublasSgemm(w->h, CUBLAS_OP_N, CUBLAS_OP_N, N, N, N, &half, w->A.data, N, w->B.data, N, &zero,
                w->C.data, N);
}
static void gemm_direct_64(void *user) {
    work *w = user;
    cublasSgemm_64(w->h, CUBLAS_OP_N, CUBLAS_OP_N, N, N, N, &half, w->A.data, N, w->B.data, N,
                   &zero, w->C.data, N);
}
static void gemm_on_handle(void *user) {
    work *w = user;
    blas_gemm(w->h, CUBLAS_OP_N, CUBLAS_OP_N, N, N, N, 0.5, w->A.data, N, w->B.data, N, 0,
              w->C.data, N);
}
static void gemm_on_context(void *user) {
    work *w = user;
    blas_gemm(w->gpu, CUBLAS_OP_N, CUBLAS_OP_N, N, N, N, 0.5, w->A.data, N, w->B.data, N, 0,
              w->C.data, N);
}

static void gemm_checked(void *user) {
    work *w = user;
    blas_mat_gemm(w->gpu, 0.5, w->A, w->B, 0, w->C);
}

static void gemm_making_views(void *user) {
    work *w = user;
    blas_mat_gemm(w->gpu, 0.5, blas_block(w->A, 0, 0, N, N), blas_block(w->B, 0, 0, N, N), 0, w->C);
}

static void gemm_on_pointers(void *user) {
    work *w = user;
    blas_mat_gemm(w->gpu, 0.5, blas_col_major(w->A.data, N, N, 0),
                  blas_col_major(w->B.data, N, N, 0), 0, blas_col_major(w->C.data, N, N, 0));
}
static void gemm_on_own_memory(void *user) {
    work *w = user;
    blas_mat_gemm(w->gpu, 0.5, blas_col_major(w->a, N, N, 0), blas_col_major(w->b, N, N, 0), 0,
                  blas_col_major(w->c, N, N, 0));
}

static void compare(const char *name, contender *const *runs, work *w) {
    static const char *const forms[] = {
        "direct",  "direct, _64",  "on a handle",    "on a context",
        "checked", "making views", "views of .data", "views of cudaMalloc"};
    enum { FORMS = sizeof forms / sizeof *forms, DIRECT_FORMS = 2 };
    uint32_t results[FORMS][SIZE];
    for (int32_t i = 0; i < FORMS; i++) {
        float *const output = i == FORMS - 1 ? w->c : w->C.data;
        blas_copy(w->gpu, SIZE, w->B.data, 1, output, 1);
        runs[i](w);
        require(!cudaMemcpy(results[i], output, sizeof results[i], cudaMemcpyDefault), name);
        require(!memcmp(results[i], results[0], sizeof results[0]), "the same bits as cuBLAS");
    }
    double seconds[FORMS];
    race(runs, FORMS, w, MAX_ROUNDS, 1e-3, seconds);
    require_success(w->gpu);
    for (int32_t i = 0; i < FORMS; i++)
        printf("%-12s %-20s %6.2f us  %.3f x\n", name, forms[i], 1e6 * seconds[i],
               seconds[i] / seconds[0]);
    for (int32_t i = DIRECT_FORMS; i < FORMS; i++) {
        char figure[FIGURE_NAME];
        (void)snprintf(figure, sizeof figure, "%s, %s", name, forms[i]);
        keep_figure(figure, seconds[i], seconds[0]);
    }
}

int main(void) {
    work w = {.gpu = blas_create(NULL)};
    w.h = blas_cublas(w.gpu);
    float host[2 * SIZE];
    uint64_t state = 1;
    for (int32_t i = 0; i < 2 * SIZE; i++) host[i] = (float)next_random(&state);
    blas_upload(w.gpu, &w.A, host, N, N);
    blas_upload(w.gpu, &w.B, host + SIZE, N, N);
    blas_resize(w.gpu, &w.C, N, N);
    w.x = blas_flat(w.A);
    w.y = blas_flat(w.C);
    float **const own[] = {&w.a, &w.b, &w.c};
    for (int32_t i = 0; i < 3; i++)
        require(!cudaMalloc((void **)own[i], SIZE * sizeof(float)), "cudaMalloc");
    blas_copy(w.gpu, SIZE, w.A.data, 1, w.a, 1);
    blas_copy(w.gpu, SIZE, w.B.data, 1, w.b, 1);
    require_success(w.gpu);

    compare("axpy 1024",
            (contender *[]){axpy_direct, axpy_direct_64, axpy_on_handle, axpy_on_context,
                            axpy_checked, axpy_making_views, axpy_on_pointers, axpy_on_own_memory},
            &w);
    compare("gemm 32x32",
            (contender *[]){gemm_direct, gemm_direct_64, gemm_on_handle, gemm_on_context,
                            gemm_checked, gemm_making_views, gemm_on_pointers, gemm_on_own_memory},
            &w);
    blas_destroy(w.gpu);
    for (int32_t i = 0; i < 3; i++) (void)cudaFree(*own[i]);
    return 0;
}
