/* The GPU's engine: cuBLASMp over NCCL. It has a stream of its own, because the user may change the
 * context's between calls; an event puts each piece of work in order with that. */
#ifndef TGBLAS_MP_CUBLASMP_H
#define TGBLAS_MP_CUBLASMP_H

#include <cublasmp.h>

#include "work.h"

typedef struct {
    cudaStream_t stream;
    cudaEvent_t event;
    cublasMpHandle_t handle;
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
    tgblas_note(call, tgblas_from_cuda(&call->ctx->device, error));
}

static inline void tgblas_engine_open(tgblas_call *call, tgblas_engine *engine, MPI_Comm comm,
                                      tgblas_seat seat, int32_t step) {
    const int rank = seat.row * seat.cols + seat.col;
    if (step == 0) {
        tgblas_note_runtime(call,
                            cudaStreamCreateWithFlags(&engine->stream, cudaStreamNonBlocking));
        tgblas_note_runtime(call, cudaEventCreateWithFlags(&engine->event, cudaEventDisableTiming));
        if (!rank) tgblas_note_nccl(call, ncclGetUniqueId(&engine->id));
        if (!call->status)
            tgblas_note_cublasmp(call, cublasMpCreate(&engine->handle, engine->stream));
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

static inline void tgblas_engine_close(tgblas_engine *engine) {
    if (engine->stream) (void)cudaStreamSynchronize(engine->stream);
    tgblas_drop_descriptors(engine);
    if (engine->grid) (void)cublasMpGridDestroy(engine->grid);
    if (engine->handle) (void)cublasMpDestroy(engine->handle);
    if (engine->comm) (void)ncclCommDestroy(engine->comm);
    if (engine->event) (void)cudaEventDestroy(engine->event);
    if (engine->stream) (void)cudaStreamDestroy(engine->stream);
}

/* Each routine has a twin that takes the same arguments and gives the sizes of the workspaces. */
#define TGBLAS_WHOLE(matrix, i) w->matrix.data, 1, 1, engine->descriptors[i]
#define TGBLAS_TWINS(name, ...)                                                                    \
    (runs                                                                                          \
         ? name(engine->handle, __VA_ARGS__, room->device, room->device_bytes, room->host,         \
                room->host_bytes)                                                                  \
         : name##_bufferSize(engine->handle, __VA_ARGS__, &room->device_bytes, &room->host_bytes))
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

/* Up to 0.8 a complex syrk is in fact a herk, and up to 0.9 it has faults with complex scalars. */
static inline bool tgblas_has_complex_syrk(void) {
    int version = 0;
    return !cublasMpGetVersion(&version) && version >= 1000;
}

static inline void tgblas_engine_prepare(tgblas_call *call, tgblas_engine *engine,
                                         const tgblas_mp_work *w, tgblas_mp_room *room) {
    const tgblas_mp_matrix *const matrices[] = {&w->a, &w->b, &w->c};
    if (w->routine == TGBLAS_MP_SYRK && tgblas_is_complex(call->type) && !tgblas_has_complex_syrk())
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
    cudaStream_t stream = tgblas_device_stream(&call->ctx->device);
    tgblas_note_runtime(call, cudaEventRecord(engine->event, stream));
    tgblas_note_runtime(call, cudaStreamWaitEvent(engine->stream, engine->event, 0));
    tgblas_note_cublasmp(call, tgblas_cublasmp(call->type, engine, w, room, true));
    tgblas_note_runtime(call, cudaEventRecord(engine->event, engine->stream));
    tgblas_note_runtime(call, cudaStreamWaitEvent(stream, engine->event, 0));
    if (room->host) tgblas_note_runtime(call, cudaStreamSynchronize(engine->stream));
}

#endif
