/* The distributed back end (backend.h) on GPUs: cuBLASMp over NCCL. It has its own stream, because
 * the user may change the context's stream between calls. Events order each operation with the
 * context's stream. */
#ifndef TGBLAS_MP_CUBLASMP_H
#define TGBLAS_MP_CUBLASMP_H

#include <cublasmp.h>

#include "desc.h"

/* Shared by all of a context's grids, as older cuBLASMp manuals allow only one handle for each
 * process and GPU. */
typedef struct {
    cudaStream_t stream;
    cudaEvent_t event;
    cublasMpHandle_t handle;
    int64_t grid_count;
} tgblas_mp_handle;

struct tgblas_mp_backend {
    tgblas_mp_handle *shared;
    ncclUniqueId id;
    ncclComm_t comm;
    cublasMpGrid_t grid;
    cublasMpMatrixDescriptor_t descriptors[3]; /* of the last operation's A, B and C */
};

enum { TGBLAS_MP_OPEN_PHASES = 3 };

static inline void tgblas_propagate_cublasmp(tgblas_call *call, cublasMpStatus_t status) {
    if (status == CUBLASMP_STATUS_ALLOCATION_FAILED)
        TGBLAS_FAIL(call, CUBLAS_STATUS_ALLOC_FAILED, "cuBLASMp is out of memory");
    if (status == CUBLASMP_STATUS_NOT_SUPPORTED)
        TGBLAS_FAIL(call, CUBLAS_STATUS_NOT_SUPPORTED,
                    "cuBLASMp cannot do this with these types and flags on this grid");
    if (status)
        TGBLAS_FAIL(call, CUBLAS_STATUS_EXECUTION_FAILED,
                    "cuBLASMp failed with status %d; CUBLASMP_LOG_LEVEL=1 makes it say why",
                    (int)status);
}

static inline void tgblas_propagate_nccl(tgblas_call *call, ncclResult_t result) {
    if (result)
        TGBLAS_FAIL(call, CUBLAS_STATUS_NOT_INITIALIZED, "NCCL failed%s: %s",
                    result == ncclInvalidUsage ? ", and needs a GPU for each process" : "",
                    ncclGetErrorString(result));
}

static inline void tgblas_propagate_cuda(tgblas_call *call, cudaError_t error) {
    tgblas_propagate(call, tgblas_from_cuda(&call->ctx->device, error));
}

/* cuBLASMp's version: 1000 for 0.10.0, or 0 if it is unknown. */
static inline int tgblas_cublasmp_version(void) {
    int version = 0;
    return cublasMpGetVersion(&version) ? 0 : version;
}

/* Takes a reference to the context's tgblas_mp_handle, and creates any member that is still
 * missing. */
static inline void tgblas_share_mp_handle(tgblas_call *call, tgblas_mp_backend *backend) {
    if (call->status) return;
    blas_ctx *ctx = call->ctx;
    if (!ctx->shared_by_grids) ctx->shared_by_grids = calloc(1, sizeof(tgblas_mp_handle));
    tgblas_mp_handle *shared = backend->shared = (tgblas_mp_handle *)ctx->shared_by_grids;
    if (!shared) {
        TGBLAS_FAIL(call, CUBLAS_STATUS_ALLOC_FAILED, "out of host memory");
        return;
    }
    shared->grid_count++;
    if (!shared->stream)
        tgblas_propagate_cuda(call,
                              cudaStreamCreateWithFlags(&shared->stream, cudaStreamNonBlocking));
    if (!shared->event)
        tgblas_propagate_cuda(call,
                              cudaEventCreateWithFlags(&shared->event, cudaEventDisableTiming));
    if (!shared->handle && !call->status)
        tgblas_propagate_cublasmp(call, cublasMpCreate(&shared->handle, shared->stream));
}

static inline void tgblas_mp_backend_open(tgblas_call *call, tgblas_mp_backend *backend,
                                          MPI_Comm comm, tgblas_grid_coords coords, int32_t phase) {
    const int rank = coords.row * coords.cols + coords.col;
    if (phase == 0) {
        /* The release notes up to 0.10 list wrong results from gemm, trsm and geadd. */
        if (coords.rows * coords.cols > 1 && tgblas_cublasmp_version() < 1000)
            TGBLAS_FAIL(call, CUBLAS_STATUS_NOT_SUPPORTED,
                        "a grid of several processes needs cuBLASMp 0.10 or later, as earlier "
                        "versions give wrong results; upgrade it, or use one process");
        if (!rank) tgblas_propagate_nccl(call, ncclGetUniqueId(&backend->id));
        tgblas_share_mp_handle(call, backend);
    } else if (phase == 1) {
        (void)MPI_Bcast(&backend->id, sizeof backend->id, MPI_BYTE, 0, comm);
        tgblas_propagate_nccl(
            call, ncclCommInitRank(&backend->comm, coords.rows * coords.cols, backend->id, rank));
    } else {
        tgblas_propagate_cublasmp(call, cublasMpGridCreate(coords.rows, coords.cols,
                                                           CUBLASMP_GRID_LAYOUT_ROW_MAJOR,
                                                           backend->comm, &backend->grid));
    }
}

static inline void tgblas_drop_descriptors(tgblas_mp_backend *backend) {
    for (int32_t i = 0; i < TGBLAS_COUNT_OF(backend->descriptors); i++) {
        if (backend->descriptors[i]) (void)cublasMpMatrixDescriptorDestroy(backend->descriptors[i]);
        backend->descriptors[i] = NULL;
    }
}

static inline void tgblas_mp_backend_close(blas_ctx *ctx, tgblas_mp_backend *backend) {
    tgblas_mp_handle *shared = backend->shared;
    if (!shared) return;
    if (shared->stream) (void)cudaStreamSynchronize(shared->stream);
    tgblas_drop_descriptors(backend);
    if (backend->grid) (void)cublasMpGridDestroy(backend->grid);
    const bool is_last = !--shared->grid_count;
    if (is_last && shared->handle) (void)cublasMpDestroy(shared->handle);
    if (backend->comm) (void)ncclCommDestroy(backend->comm);
    if (!is_last) return;
    if (shared->event) (void)cudaEventDestroy(shared->event);
    if (shared->stream) (void)cudaStreamDestroy(shared->stream);
    free(shared);
    ctx->shared_by_grids = NULL;
}

/* Runs the operation, or if `runs` is false only queries its workspace sizes. Each cuBLASMp routine
 * has a _bufferSize function with the same leading arguments. */
#define TGBLAS_WHOLE(matrix, i) desc->matrix.data, 1, 1, backend->descriptors[i]
#define TGBLAS_RUN_OR_QUERY(name, ...)                                                             \
    (runs ? name(backend->shared->handle, __VA_ARGS__, workspace->device, workspace->device_bytes, \
                 workspace->host, workspace->host_bytes)                                           \
          : name##_bufferSize(backend->shared->handle, __VA_ARGS__, &workspace->device_bytes,      \
                              &workspace->host_bytes))
static inline cublasMpStatus_t tgblas_cublasmp(tgblas_type type, const tgblas_mp_backend *backend,
                                               const tgblas_mp_desc *desc,
                                               tgblas_mp_workspace *workspace, bool runs) {
    const int64_t m = desc->c.rows, n = desc->c.cols;
    const cublasComputeType_t compute =
        tgblas_is_double(type) ? CUBLAS_COMPUTE_64F : CUBLAS_COMPUTE_32F;
    if (desc->routine == TGBLAS_MP_GEMM)
        return TGBLAS_RUN_OR_QUERY(cublasMpGemm, desc->transa, desc->transb, m, n, desc->k,
                                   &desc->alpha, TGBLAS_WHOLE(a, 0), TGBLAS_WHOLE(b, 1),
                                   &desc->beta, TGBLAS_WHOLE(c, 2), compute);
    if (desc->routine == TGBLAS_MP_TRSM)
        return TGBLAS_RUN_OR_QUERY(cublasMpTrsm, desc->side, desc->uplo, desc->transa, desc->diag,
                                   m, n, &desc->alpha, TGBLAS_WHOLE(a, 0), TGBLAS_WHOLE(c, 2),
                                   compute);
    if (desc->routine == TGBLAS_MP_SYRK)
        return TGBLAS_RUN_OR_QUERY(cublasMpSyrk, desc->uplo, desc->transa, n, desc->k, &desc->alpha,
                                   TGBLAS_WHOLE(a, 0), &desc->beta, TGBLAS_WHOLE(c, 2), compute);
    return TGBLAS_RUN_OR_QUERY(cublasMpGeadd, desc->transa, m, n, &desc->alpha, TGBLAS_WHOLE(a, 0),
                               &desc->beta, TGBLAS_WHOLE(c, 2));
}
#undef TGBLAS_WHOLE
#undef TGBLAS_RUN_OR_QUERY

static inline void tgblas_mp_backend_prepare(tgblas_call *call, tgblas_mp_backend *backend,
                                             const tgblas_mp_desc *desc,
                                             tgblas_mp_workspace *workspace) {
    const tgblas_mp_matrix *const matrices[] = {&desc->a, &desc->b, &desc->c};
    /* Up to 0.8 a complex syrk is in fact a herk, and up to 0.9 it mishandles complex scalars. */
    if (desc->routine == TGBLAS_MP_SYRK && tgblas_is_complex(call->type) &&
        tgblas_cublasmp_version() < 1000)
        TGBLAS_FAIL(call, CUBLAS_STATUS_NOT_SUPPORTED,
                    "a complex syrk needs cuBLASMp 0.10 or later; use blas_mp_gemm");
    tgblas_drop_descriptors(backend);
    for (int32_t i = 0; i < TGBLAS_COUNT_OF(matrices); i++)
        if (matrices[i]->rows)
            tgblas_propagate_cublasmp(
                call, cublasMpMatrixDescriptorCreate(matrices[i]->rows, matrices[i]->cols,
                                                     desc->block, desc->block, 0, 0,
                                                     matrices[i]->ld, tgblas_data_type(call->type),
                                                     backend->grid, &backend->descriptors[i]));
    if (!call->status)
        tgblas_propagate_cublasmp(call,
                                  tgblas_cublasmp(call->type, backend, desc, workspace, false));
}

static inline void tgblas_mp_backend_run(tgblas_call *call, tgblas_mp_backend *backend,
                                         const tgblas_mp_desc *desc,
                                         tgblas_mp_workspace *workspace) {
    const tgblas_mp_handle *shared = backend->shared;
    cudaStream_t stream = tgblas_device_stream(&call->ctx->device);
    tgblas_propagate_cuda(call, cudaEventRecord(shared->event, stream));
    tgblas_propagate_cuda(call, cudaStreamWaitEvent(shared->stream, shared->event, 0));
    tgblas_propagate_cublasmp(call, tgblas_cublasmp(call->type, backend, desc, workspace, true));
    tgblas_propagate_cuda(call, cudaEventRecord(shared->event, shared->stream));
    tgblas_propagate_cuda(call, cudaStreamWaitEvent(stream, shared->event, 0));
    if (workspace->host) tgblas_propagate_cuda(call, cudaStreamSynchronize(shared->stream));
}

#endif
