/* CUDA's own 16-bit types, whose headers come after tgblas.h here, or before it by -include. */
#include <tgblas.h>

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include "expect.h"

static_assert(std::is_same_v<blas_array(__half), blas_array_half>);
static_assert(std::is_same_v<blas_view(__nv_bfloat16), blas_view_bf16>);

template <class T> static void operands_and_results(blas_ctx *gpu) {
    const T first[2] = {T(1.0f), T(2.0f)};
    T host[2] = {T(10.0f), T(20.0f)}, dot = T(0.0f);
    blas_array(T) x = {}, y = {};
    blas_upload(gpu, &x, first, 2);
    blas_resize(gpu, &y, 2);
    blas_put(gpu, y, blas_vector(host, 2, 1));

    T *const device = reinterpret_cast<T *>(y.data);
    blas_axpy(gpu, 2, 2, x.data, 1, device, 1);
    blas_vec_scal(gpu, 0.5, blas_vector(device, 2, 1));
    blas_download(gpu, &y, host);
    EXPECT(float(host[0]) == 6 && float(host[1]) == 12);

    blas_vec_dot(gpu, x, y, &dot);
    EXPECT(float(dot) == 30);
}

int main() {
    blas_ctx *const gpu = blas_create(nullptr);
    operands_and_results<__half>(gpu);
    operands_and_results<__nv_bfloat16>(gpu);
    return finish(gpu);
}
