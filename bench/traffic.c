#include "traffic.h"

typedef struct {
    blas_ctx *gpu;
    cudaStream_t stream;
    blas_array(float) x;
    float *source, *landing;
    int64_t n;
    size_t bytes;
} work;

static void upload_tgblas(void *user) {
    work *w = user;
    blas_upload(w->gpu, &w->x, w->source);
}
static void upload_cuda(void *user) {
    const work *w = user;
    require_cuda(cudaMemcpy(w->x.data, w->source, w->bytes, cudaMemcpyHostToDevice));
}
static void download_tgblas(void *user) {
    const work *w = user;
    blas_download(w->gpu, &w->x, w->landing);
}
static void download_cuda(void *user) {
    const work *w = user;
    require_cuda(cudaMemcpy(w->landing, w->x.data, w->bytes, cudaMemcpyDeviceToHost));
}

static void allocate_tgblas(void *user) {
    work *w = user;
    blas_resize_for_overwrite(w->gpu, &w->x, w->n);
    blas_free(w->gpu, &w->x);
}
static void allocate_cuda(void *user) {
    const work *w = user;
    void *p = NULL;
    require_cuda(cudaMallocAsync(&p, w->bytes, w->stream));
    require_cuda(cudaFreeAsync(p, w->stream));
}
static void allocate_naive(void *user) {
    void *p = NULL;
    require_cuda(cudaMalloc(&p, ((const work *)user)->bytes));
    require_cuda(cudaFree(p));
}

static work begin(const rig *r, int64_t bytes) {
    work w = {.gpu = r->gpu, .n = bytes / (int64_t)sizeof(float), .bytes = (size_t)bytes};
    w.stream = blas_stream(w.gpu);
    w.source = malloc(w.bytes);
    w.landing = malloc(w.bytes);
    require(w.source && w.landing, "host memory");
    uint64_t state = 1;
    for (int64_t i = 0; i < w.n; i++) w.source[i] = (float)next_random(&state);
    blas_resize(w.gpu, &w.x, w.n);
    require_success(w.gpu);
    return w;
}

static void end(work *w) {
    blas_free(w->gpu, &w->x);
    free(w->source);
    free(w->landing);
}

/* Whether every byte comes back from a trip to the array. */
static bool round_trip(work *w, contender *upload, contender *download) {
    require_cuda(cudaMemset(w->x.data, 0xff, w->bytes));
    memset(w->landing, 0xff, w->bytes);
    upload(w);
    download(w);
    return !memcmp((const char *)w->source, (const char *)w->landing, w->bytes);
}

static outcome timed(const rig *r, work *w, contender *tgblas, contender *cuda, contender *naive,
                     pace how, bool correct) {
    double seconds[3] = {0};
    race((contender *[]){tgblas, cuda, naive}, naive ? 3 : 2, w, rounds_for(how, tgblas, cuda, w),
         how.turn, seconds);
    return (outcome){seconds[0], seconds[1], .naive = seconds[2], .bytes = (int64_t)w->bytes,
                     .correct = went_well(r->gpu) && correct};
}

void run_transfers(rig *r, int64_t bytes, pace how, outcome *upload, outcome *download) {
    work w = begin(r, bytes);
    *upload = timed(r, &w, upload_tgblas, upload_cuda, NULL, how,
                    round_trip(&w, upload_tgblas, download_cuda));
    *download = timed(r, &w, download_tgblas, download_cuda, NULL, how,
                      round_trip(&w, upload_cuda, download_tgblas));
    end(&w);
}

/* Or the default pool would give its memory back at every synchronisation. */
static void raise_release_threshold(void) {
    int device = 0;
    cudaMemPool_t pool = NULL;
    uint64_t threshold = UINT64_MAX;
    require_cuda(cudaGetDevice(&device));
    require_cuda(cudaDeviceGetDefaultMemPool(&pool, device));
    require_cuda(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &threshold));
}

outcome run_allocation(rig *r, int64_t bytes, pace how) {
    raise_release_threshold();
    work w = begin(r, bytes);
    const bool usable = round_trip(&w, upload_cuda, download_cuda);
    blas_free(w.gpu, &w.x);
    const outcome o = timed(r, &w, allocate_tgblas, allocate_cuda, allocate_naive, how, usable);
    end(&w);
    return o;
}
