/* Float gemm at each opt-in .precision against sgemm, with errors over the whole of the answer. */
#include <float.h>
#include <math.h>

#include "product.h"

typedef struct {
    blas_ctx *gpu;
    cublasHandle_t cublas;
    float *a, *b, *c;
    cublasStatus_t status;
} work;

static void checked(void *user) {
    const work *w = user;
    blas_mat_gemm(w->gpu, 1, blas_col_major(w->a, N, N, 0), blas_col_major(w->b, N, N, 0), 0,
                  blas_col_major(w->c, N, N, 0));
}

static void sgemm(void *user) {
    work *w = user;
    const float one = 1, zero = 0;
    const cublasStatus_t status = cublasSgemm(w->cublas, CUBLAS_OP_N, CUBLAS_OP_N, N, N, N, &one,
                                              w->a, N, w->b, N, &zero, w->c, N);
    if (status) w->status = status;
}

/* dgemm's answer for the same numbers. */
static void find_reference(work *w, const product *p, double *reference) {
    const size_t bytes = bytes_of(AS_DOUBLE, SIZE);
    const double one = 1, zero = 0;
    double *a = on_device(&p->A, AS_DOUBLE, reference), *b = on_device(&p->B, AS_DOUBLE, reference);
    double *c = device_memory(bytes);
    w->status =
        cublasDgemm(w->cublas, CUBLAS_OP_N, CUBLAS_OP_N, N, N, N, &one, a, N, b, N, &zero, c, N);
    require_cuda(cudaMemcpy(reference, c, bytes, cudaMemcpyDeviceToHost));
    free_on_device((void *[]){a, b, c}, 3);
}

/* Relative, in the Frobenius norm. */
static double error_of(contender *run, work *w, const double *reference, float *answer) {
    fetch_answer(run, w, w->c, bytes_of(AS_FLOAT, SIZE), answer);
    double error = 0, norm = 0;
    for (int64_t i = 0; i < SIZE; i++) {
        const double difference = answer[i] - reference[i];
        error += difference * difference;
        norm += reference[i] * reference[i];
    }
    return sqrt(error / norm);
}

int32_t float_gemm(distribution drawn_from, void *host) {
    const product p = square_product(AS_FLOAT, drawn_from);
    float *answer = host_memory(bytes_of(AS_FLOAT, SIZE));
    work w = {.c = device_memory(bytes_of(AS_FLOAT, SIZE))};
    require(!cublasCreate(&w.cublas), "a cuBLAS handle");
    w.a = on_device(&p.A, AS_FLOAT, answer);
    w.b = on_device(&p.B, AS_FLOAT, answer);
    find_reference(&w, &p, host);
    const double sgemm_error = error_of(sgemm, &w, host, answer);

    int32_t wrong = 0;
    for (int32_t tf32 = 0; tf32 < 2; tf32++) {
        /* The operands are not the context's, so its whole limit is for scratch. */
        w.gpu = blas_create(
            &(blas_options){.memory_limit = (size_t)1 << 30,
                            .precision = tf32 ? BLAS_PRECISION_TF32 : BLAS_PRECISION_SPLIT});
        /* TF32 keeps ten bits of each factor; a float sum's error grows as the root of its length.
         */
        result r = {tf32 ? "TF32 gemm" : "split gemm", drawn_from == NORMAL ? "normal" : "uniform",
                    .errors = {error_of(checked, &w, host, answer), sgemm_error},
                    .bound = tf32 ? 2 * 0x1p-10 : sqrt(N) * FLT_EPSILON};
        race((contender *[]){checked, sgemm}, 2, &w, tf32 ? 7 : 21, 3e-3, r.seconds);
        r.failed = !went_well(w.gpu) || cublas_failed(w.status);
        blas_destroy(w.gpu);
        wrong += print_result(&p, &r);
    }
    cublasDestroy(w.cublas);
    free_on_device((void *[]){w.a, w.b, w.c}, 3);
    free(answer);
    return wrong;
}
