/* The GPU's engine: cuBLASMp over NCCL. It has a stream of its own, because the user may change the
 * context's between calls; an event puts each piece of work in order with that. */
#ifndef TGBLAS_MP_CUBLASMP_H
#define TGBLAS_MP_CUBLASMP_H

#include <cublasmp.h>

#include "backend.h"

/* One for all of a context's grids, as older cuBLASMp manuals allow one handle for each process
 * and GPU. */
typedef struct {
    cudaStream_t stream;
    cudaEvent_t event;
    cublasMpHandle_t handle;
    int64_t grid_count;
} tgblas_mp_handle;

typedef struct {
    tgblas_mp_handle *shared;
    ncclUniqueId id;
    ncclComm_t comm;
    cublasMpGrid_t grid;
    cublasMpMatrixDescriptor_t descriptors[3]; /* of the last work */
} tgblas_engine;

enum { TGBLAS_ENGINE_STEPS = 3 };

static inline void tgblas_note_cublasmp(tgblas_call *call, cublasMpStatus_t status) {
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

static inline void tgblas_note_nccl(tgblas_call *call, ncclResult_t result) {
    if (result)
        TGBLAS_FAIL(call, CUBLAS_STATUS_NOT_INITIALIZED, "NCCL failed%s: %s",
                    result == ncclInvalidUsage ? ", and needs a GPU for each process" : "",
                    ncclGetErrorString(result));
}

static inline void tgblas_note_runtime(tgblas_call *call, cudaError_t error) {
    tgblas_propagate(call, tgblas_from_cuda(&call->ctx->device, error));
}

/* 1000 for 0.10.0. */
static inline int tgblas_cublasmp_version(void) {
    int version = 0;
    return cublasMpGetVersion(&version) ? 0 : version;
}

/* Makes whatever part of the context's handle is still missing. */
static inline void tgblas_share_mp_handle(tgblas_call *call, tgblas_engine *engine) {
    if (call->status) return;
    blas_ctx *ctx = call->ctx;
    if (!ctx->shared_by_grids) ctx->shared_by_grids = calloc(1, sizeof(tgblas_mp_handle));
    tgblas_mp_handle *shared = engine->shared = (tgblas_mp_handle *)ctx->shared_by_grids;
    if (!shared) {
        TGBLAS_FAIL(call, CUBLAS_STATUS_ALLOC_FAILED, "out of host memory");
        return;
    }
    shared->grid_count++;
    if (!shared->stream)
        tgblas_note_runtime(call,
                            cudaStreamCreateWithFlags(&shared->stream, cudaStreamNonBlocking));
    if (!shared->event)
        tgblas_note_runtime(call, cudaEventCreateWithFlags(&shared->event, cudaEventDisableTiming));
    if (!shared->handle && !call->status)
        tgblas_note_cublasmp(call, cublasMpCreate(&shared->handle, shared->stream));
}

static inline void tgblas_engine_open(tgblas_call *call, tgblas_engine *engine, MPI_Comm comm,
                                      tgblas_seat seat, int32_t step) {
    const int rank = seat.row * seat.cols + seat.col;
    if (step == 0) {
        /* The release notes up to 0.10 list wrong results from gemm, trsm and geadd. */
        if (seat.rows * seat.cols > 1 && tgblas_cublasmp_version() < 1000)
            TGBLAS_FAIL(call, CUBLAS_STATUS_NOT_SUPPORTED,
                        "a grid of several processes needs cuBLASMp 0.10 or later, as earlier "
                        "versions give wrong results; upgrade it, or use one process");
        if (!rank) tgblas_note_nccl(call, ncclGetUniqueId(&engine->id));
        tgblas_share_mp_handle(call, engine);
    } else if (step == 1) {
        (void)MPI_Bcast(&engine->id, sizeof engine->id, MPI_BYTE, 0, comm);
        tgblas_note_nccl(call,
                         ncclCommInitRank(&engine->comm, seat.rows * seat.cols, engine->id, rank));
    } else {
        tgblas_note_cublasmp(call, cublasMpGridCreate(seat.rows, seat.cols,
                                                      CUBLASMP_GRID_LAYOUT_ROW_MAJOR, engine->comm,
                                                      &engine->grid));
    }
}

static inline void tgblas_drop_descriptors(tgblas_engine *engine) {
    for (int32_t i = 0; i < TGBLAS_COUNT_OF(engine->descriptors); i++) {
        if (engine->descriptors[i]) (void)cublasMpMatrixDescriptorDestroy(engine->descriptors[i]);
        engine->descriptors[i] = NULL;
    }
}

static inline void tgblas_engine_close(blas_ctx *ctx, tgblas_engine *engine) {
    tgblas_mp_handle *shared = engine->shared;
    if (!shared) return;
    if (shared->stream) (void)cudaStreamSynchronize(shared->stream);
    tgblas_drop_descriptors(engine);
    if (engine->grid) (void)cublasMpGridDestroy(engine->grid);
    const bool is_last = !--shared->grid_count;
    if (is_last && shared->handle) (void)cublasMpDestroy(shared->handle);
    if (engine->comm) (void)ncclCommDestroy(engine->comm);
    if (!is_last) return;
    if (shared->event) (void)cudaEventDestroy(shared->event);
    if (shared->stream) (void)cudaStreamDestroy(shared->stream);
    free(shared);
    ctx->shared_by_grids = NULL;
}

/* Each routine has a twin that takes the same arguments and gives the sizes of the workspaces. */
#define TGBLAS_WHOLE(matrix, i) w->matrix.data, 1, 1, engine->descriptors[i]
#define TGBLAS_TWINS(name, ...)                                                                    \
    (runs ? name(engine->shared->handle, __VA_ARGS__, room->device, room->device_bytes,            \
                 room->host, room->host_bytes)                                                     \
          : name##_bufferSize(engine->shared->handle, __VA_ARGS__, &room->device_bytes,            \
                              &room->host_bytes))
static inline cublasMpStatus_t tgblas_cublasmp(tgblas_type type, const tgblas_engine *engine,
                                               const tgblas_mp_work *w, tgblas_mp_room *room,
                                               bool runs) {
    const int64_t m = w->c.rows, n = w->c.cols;
    const cublasComputeType_t compute =
        tgblas_is_double(type) ? CUBLAS_COMPUTE_64F : CUBLAS_COMPUTE_32F;
    if (w->routine == TGBLAS_MP_GEMM)
        return TGBLAS_TWINS(cublasMpGemm, w->transa, w->transb, m, n, w->k, &w->alpha,
                            TGBLAS_WHOLE(a, 0), TGBLAS_WHOLE(b, 1), &w->beta, TGBLAS_WHOLE(c, 2),
                            compute);
    if (w->routine == TGBLAS_MP_TRSM)
        return TGBLAS_TWINS(cublasMpTrsm, w->side, w->uplo, w->transa, w->diag, m, n, &w->alpha,
                            TGBLAS_WHOLE(a, 0), TGBLAS_WHOLE(c, 2), compute);
    if (w->routine == TGBLAS_MP_SYRK)
        return TGBLAS_TWINS(cublasMpSyrk, w->uplo, w->transa, n, w->k, &w->alpha,
                            TGBLAS_WHOLE(a, 0), &w->beta, TGBLAS_WHOLE(c, 2), compute);
    return TGBLAS_TWINS(cublasMpGeadd, w->transa, m, n, &w->alpha, TGBLAS_WHOLE(a, 0), &w->beta,
                        TGBLAS_WHOLE(c, 2));
}
#undef TGBLAS_WHOLE
#undef TGBLAS_TWINS

static inline void tgblas_engine_prepare(tgblas_call *call, tgblas_engine *engine,
                                         const tgblas_mp_work *w, tgblas_mp_room *room) {
    const tgblas_mp_matrix *const matrices[] = {&w->a, &w->b, &w->c};
    /* Up to 0.8 a complex syrk is in fact a herk, and up to 0.9 it has faults with complex scalars.
     */
    if (w->routine == TGBLAS_MP_SYRK && tgblas_is_complex(call->type) &&
        tgblas_cublasmp_version() < 1000)
        TGBLAS_FAIL(call, CUBLAS_STATUS_NOT_SUPPORTED,
                    "a complex syrk needs cuBLASMp 0.10 or later; use blas_mp_gemm");
    tgblas_drop_descriptors(engine);
    for (int32_t i = 0; i < TGBLAS_COUNT_OF(matrices); i++)
        if (matrices[i]->rows)
            tgblas_note_cublasmp(call, cublasMpMatrixDescriptorCreate(
                                           matrices[i]->rows, matrices[i]->cols, w->block, w->block,
                                           0, 0, matrices[i]->ld, tgblas_data_type(call->type),
                                           engine->grid, &engine->descriptors[i]));
    if (!call->status)
        tgblas_note_cublasmp(call, tgblas_cublasmp(call->type, engine, w, room, false));
}

static inline void tgblas_engine_run(tgblas_call *call, tgblas_engine *engine,
                                     const tgblas_mp_work *w, tgblas_mp_room *room) {
    const tgblas_mp_handle *shared = engine->shared;
    cudaStream_t stream = tgblas_device_stream(&call->ctx->device);
    tgblas_note_runtime(call, cudaEventRecord(shared->event, stream));
    tgblas_note_runtime(call, cudaStreamWaitEvent(shared->stream, shared->event, 0));
    tgblas_note_cublasmp(call, tgblas_cublasmp(call->type, engine, w, room, true));
    tgblas_note_runtime(call, cudaEventRecord(shared->event, shared->stream));
    tgblas_note_runtime(call, cudaStreamWaitEvent(stream, shared->event, 0));
    if (room->host) tgblas_note_runtime(call, cudaStreamSynchronize(shared->stream));
}

#endif
