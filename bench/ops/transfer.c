/* Uploads and downloads between memory from malloc and an array, against cudaMemcpy. A figure's n
 * is in bytes. */
#include <stdatomic.h>

#include "../common/against_cublas.h"
#include "../common/groups.h"

/* The sum of all requests to pin host memory, which bounds what was pinned at any one time. The
 * linker's --wrap sends the library's calls here. The driver's own staging buffers are not seen. */
static _Atomic int64_t pinned_bytes;

#define COUNTED(name, parameters, arguments)                                                       \
    cudaError_t __real_##name parameters;                                                          \
    cudaError_t __wrap_##name parameters {                                                         \
        atomic_fetch_add(&pinned_bytes, (int64_t)bytes);                                           \
        return __real_##name arguments;                                                            \
    }

COUNTED(cudaMallocHost, (void **p, size_t bytes), (p, bytes))
COUNTED(cudaHostAlloc, (void **p, size_t bytes, unsigned flags), (p, bytes, flags))
COUNTED(cudaHostRegister, (void *p, size_t bytes, unsigned flags), (p, bytes, flags))

typedef struct {
    blas_ctx *gpu;
    blas_array(float) x;
    float *sent, *received;
    size_t bytes;
} transfer;

static void upload_tgblas(void *user) {
    transfer *t = user;
    blas_upload(t->gpu, &t->x, t->sent);
}
static void upload_cuda(void *user) {
    const transfer *t = user;
    require_cuda(cudaMemcpy(t->x.data, t->sent, t->bytes, cudaMemcpyHostToDevice));
}
static void download_tgblas(void *user) {
    const transfer *t = user;
    blas_download(t->gpu, &t->x, t->received);
}
static void download_cuda(void *user) {
    const transfer *t = user;
    require_cuda(cudaMemcpy(t->received, t->x.data, t->bytes, cudaMemcpyDeviceToHost));
}

/* Whether every byte comes back from the array. */
static bool round_trip(transfer *t, call_function *upload, call_function *download) {
    require_cuda(cudaMemset(t->x.data, 0xff, t->bytes));
    memset(t->received, 0xff, t->bytes);
    upload(t);
    download(t);
    return !memcmp((const char *)t->sent, (const char *)t->received, t->bytes);
}

static void measure_transfer(blas_ctx *gpu, bool upload, int64_t bytes, schedule how) {
    result r = {upload ? "upload" : "download", .n = bytes, .baseline = "cudaMemcpy"};
    if (!is_selected(&r)) return;
    const int64_t n = bytes / (int64_t)sizeof(float);
    transfer t = {.gpu = gpu, .sent = random_floats(n), .bytes = (size_t)bytes};
    t.received = host_memory(t.bytes);
    blas_resize(gpu, &t.x, n);
    require_success(gpu);

    r.correct = upload ? round_trip(&t, upload_tgblas, download_cuda)
                       : round_trip(&t, upload_cuda, download_tgblas);
    const comparison c = {.tgblas = {upload ? upload_tgblas : download_tgblas, &t},
                          .baseline = {upload ? upload_cuda : download_cuda, &t}};
    time_against_baseline(&r, c, how);
    r.correct &= succeeded(gpu);
    add_detail(&r, "pinned_bytes", (double)atomic_load(&pinned_bytes));
    report(&r);

    blas_free(gpu, &t.x);
    free(t.sent);
    free(t.received);
}

void bench_transfer(void) {
    const schedule how = {.rounds = 7, .sample_seconds = 3e-3};
    measure_transfer(fixture_for(FLOAT)->gpu, true, 512 * MIB, how);
    measure_transfer(fixture_for(FLOAT)->gpu, false, 512 * MIB, how);
}

void sweep_transfer(void) {
    const int64_t last = *sizes_or((const int64_t[]){256 * MIB, 0}) / 4 * 4;
    for (int32_t upload = 1; upload >= 0; upload--)
        for (int64_t bytes = sizeof(float); bytes <= last; bytes = next_size(bytes, last))
            measure_transfer(fixture_for(FLOAT)->gpu, upload, bytes, size_sweep_schedule(7));
}
