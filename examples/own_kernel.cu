/* The sum of the positive parts of A x: a call, a kernel of the program's own, and another call.
 * All three are on the context's stream, so they run in order with no waiting between them.
 *
 *     nvcc -std=c++17 -Iinclude examples/own_kernel.cu -lcublas -lnvrtc */
#include <cstdio>
#include <tgblas.h>

__global__ void clip_negatives(float *y, int64_t n) {
    const int64_t i = int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
    if (i < n) y[i] = fmaxf(y[i], 0);
}

/* Gives the reason for a failure, or nullptr. */
static const char *sum_positive_parts(blas_ctx *gpu, float *sum) {
    const float a[3][2] = {{1, 2}, {-3, -4}, {5, 6}}, ones[2] = {1, 1};
    blas_array(float) A = {}, x = {}, y = {};
    A.order = BLAS_ROW_MAJOR;

    blas_upload(gpu, &A, a[0], 3, 2);
    blas_upload(gpu, &x, ones, 2);
    blas_resize(gpu, &y, 3);
    if (blas_mat_gemv(gpu, 1, A, x, 0, y)) { /* 3 -7 11 */
        blas_check(gpu);                     /* sets blas_message to the first failure */
        return blas_message(gpu);
    }

    const unsigned threads = 256, blocks = unsigned((y.size + threads - 1) / threads);
    clip_negatives<<<blocks, threads, 0, blas_stream(gpu)>>>(y.data, y.size); /* 3 0 11 */
    if (const cudaError_t error = cudaGetLastError()) return cudaGetErrorString(error);

    blas_vec_sum(gpu, y, sum);
    return blas_check(gpu) ? blas_message(gpu) : nullptr;
}

int main() {
    blas_ctx *gpu = blas_create(nullptr);
    float sum = 0;
    const char *failure = sum_positive_parts(gpu, &sum);
    if (failure)
        std::fprintf(stderr, "%s\n", failure);
    else
        std::printf("%g\n", double{sum});
    blas_destroy(gpu); /* frees the arrays */
    return failure || sum != 14;
}
