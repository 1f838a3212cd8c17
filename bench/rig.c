#include "rig.h"

/* Large operands repeat a block of noise. Its length is prime, so that an index that is wrong by a
 * power of two finds another number. Each role's block starts SHIFT further on. */
enum { PERIOD = 1000003, SHIFT = 50021, NOISE = PERIOD + BUFFERS * SHIFT };

static char *upload_noise(element_type type) {
    const size_t bytes = (size_t)(NOISE * real_bytes(type));
    void *host = malloc(bytes), *device = NULL;
    require(host, "host memory");
    uint64_t state = 1;
    for (int32_t i = 0; i < NOISE; i++) {
        if (real_bytes(type) == sizeof(float))
            ((float *)host)[i] = (float)next_random(&state);
        else
            ((double *)host)[i] = next_random(&state);
    }
    require_cuda(cudaMalloc(&device, bytes));
    require_cuda(cudaMemcpy(device, host, bytes, cudaMemcpyHostToDevice));
    free(host);
    return device;
}

rig open_rig(element_type type) {
    rig r = {.type = type, .gpu = blas_create(NULL)};
    require_success(r.gpu);
    r.cublas = blas_cublas(r.gpu);
    require(!cublasCreate(&r.cublas_to_device) &&
                !cublasSetStream(r.cublas_to_device, blas_stream(r.gpu)) &&
                !cublasSetPointerMode(r.cublas_to_device, CUBLAS_POINTER_MODE_DEVICE),
            "a second cuBLAS handle");
    r.noise = upload_noise(type);
    return r;
}

void close_rig(rig *r) {
    cublasDestroy(r->cublas_to_device);
    blas_destroy(r->gpu);
    require_cuda(cudaFree(r->noise));
    for (int32_t i = 0; i < BUFFERS; i++) require_cuda(cudaFree(r->buffers[i].data));
}

static void copy_on_device(const rig *r, void *to, const void *from, int64_t bytes) {
    require_cuda(
        cudaMemcpyAsync(to, from, (size_t)bytes, cudaMemcpyDeviceToDevice, blas_stream(r->gpu)));
}

void *randomize(rig *r, buffer_role role, int64_t bytes) {
    buffer *b = &r->buffers[role];
    if (bytes == 0) return b->data;
    if (bytes > b->bytes) {
        void *grown = NULL;
        require_cuda(cudaFree(b->data));
        require_cuda(cudaMalloc(&grown, (size_t)bytes));
        *b = (buffer){grown, bytes};
    }
    const int64_t size = real_bytes(r->type), block = PERIOD * size;
    copy_on_device(r, b->data, r->noise + size * SHIFT * role, least(bytes, block));
    for (int64_t done = block; done < bytes; done *= 2)
        copy_on_device(r, b->data + done, b->data, least(done, bytes - done));
    return b->data;
}
