/* The CUDA half of faults.h. A call that creates something fails for lack of memory. That can be
 * temporary, so the library must try again at the next use. Waits and releases do their work before
 * they report a failure.
 */
#ifndef TESTS_FAULTS_CUDA_FAULTS_H
#define TESTS_FAULTS_CUDA_FAULTS_H

#include <cublasLt.h>
#include <cublasXt.h>
#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <nvrtc.h>
#include <pthread.h>
#include <stdio.h>

static inline int tally(resource kind, int64_t change, int error) {
    if (!error) held[kind] += change;
    return error;
}

static inline cudaError_t afterwards(const char *name, cudaError_t error) {
    return strikes(name) ? cudaErrorUnknown : error;
}

static inline cudaError_t end_capture(cudaStream_t stream, cudaGraph_t *graph) {
    const cudaError_t error = cudaStreamEndCapture(stream, graph);
    if (error || !strikes("cudaStreamEndCapture"))
        return (cudaError_t)tally(OBJECTS, 1, (int)error);
    (void)cudaGraphDestroy(*graph);
    *graph = NULL;
    return cudaErrorUnknown;
}

/* Each kernel is compiled once, and its program kept for the contexts that follow. */
static inline nvrtcResult kept_program(nvrtcProgram *program, const char *source, const char *name,
                                       int count, const char *const *parts,
                                       const char *const *names) {
    enum { MOST = 256 };
    static struct {
        char *source;
        nvrtcProgram program;
    } kept[MOST];
    int32_t i = 0;
    while (i < MOST && kept[i].source && strcmp(kept[i].source, source) != 0) i++;
    if (i == MOST) return NVRTC_ERROR_PROGRAM_CREATION_FAILURE;
    const size_t bytes = strlen(source) + 1;
    if (!kept[i].source) kept[i].source = memcpy(malloc(bytes), source, bytes);
    const nvrtcResult result =
        kept[i].program ? NVRTC_SUCCESS
                        : nvrtcCreateProgram(&kept[i].program, source, name, count, parts, names);
    *program = kept[i].program;
    return (nvrtcResult)tally(OBJECTS, 1, (int)result);
}

static inline nvrtcResult compile_once(nvrtcProgram program, int count,
                                       const char *const *options) {
    static nvrtcProgram compiled[256];
    int32_t i = 0;
    while (compiled[i] && compiled[i] != program) i++;
    if (compiled[i]) return NVRTC_SUCCESS;
    const nvrtcResult result = nvrtcCompileProgram(program, count, options);
    if (!result) compiled[i] = program;
    return result;
}

/* The driver's functions are reached through pointers, so the look-up hands out ours. */
typedef cudaError_t loader(void **, const void *, void *, void **, unsigned, void *, void **,
                           unsigned);
typedef cudaError_t unloader(void *);
typedef cudaError_t launcher(void *, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,
                             unsigned, cudaStream_t, void **, void **);
static loader *real_load;
static unloader *real_unload;
static launcher *real_launch;

static inline cudaError_t faulty_load(void **library, const void *code, void *a, void **b,
                                      unsigned c, void *d, void **e, unsigned f) {
    if (strikes("cuLibraryLoadData")) return cudaErrorMemoryAllocation;
    return (cudaError_t)tally(OBJECTS, 1, (int)real_load(library, code, a, b, c, d, e, f));
}

static inline cudaError_t counted_unload(void *library) {
    return (cudaError_t)tally(OBJECTS, -1, (int)real_unload(library));
}

static inline cudaError_t faulty_launch(void *function, unsigned gx, unsigned gy, unsigned gz,
                                        unsigned bx, unsigned by, unsigned bz, unsigned shared,
                                        cudaStream_t stream, void **arguments, void **extra) {
    if (strikes("cuLaunchKernel")) return cudaErrorLaunchOutOfResources;
    return real_launch(function, gx, gy, gz, bx, by, bz, shared, stream, arguments, extra);
}

static inline void stand_in(void **address, void *real, const void *ours) {
    memcpy(real, (const void *)address, sizeof *address);
    memcpy((void *)address, ours, sizeof *address);
}

static inline cudaError_t hand_out(const char *name, void **address, cudaError_t error) {
    loader *const load = faulty_load;
    unloader *const unload = counted_unload;
    launcher *const launch = faulty_launch;
    if (error || !*address) return error;
    if (!strcmp(name, "cuLibraryLoadData")) stand_in(address, &real_load, &load);
    if (!strcmp(name, "cuLibraryUnload")) stand_in(address, &real_unload, &unload);
    if (!strcmp(name, "cuLaunchKernel")) stand_in(address, &real_launch, &launch);
    return error;
}

#define OR_FAIL(error, f, ...) (strikes(#f) ? error : f(__VA_ARGS__))
#define RUNTIME(f, ...) (strikes(#f) ? cudaErrorUnknown : f(__VA_ARGS__))
#define CUBLAS(f, ...) (strikes(#f) ? CUBLAS_STATUS_EXECUTION_FAILED : f(__VA_ARGS__))
#define MAKES(kind, f, ...)                                                                        \
    (strikes(#f) ? cudaErrorMemoryAllocation : (cudaError_t)tally(kind, 1, (int)f(__VA_ARGS__)))
#define RELEASES(kind, f, ...) ((cudaError_t)tally(kind, -1, (int)f(__VA_ARGS__)))
#define LOOKS_UP(f, name, address, ...)                                                            \
    (strikes(#f) ? cudaErrorMemoryAllocation                                                       \
                 : hand_out(name, address, f(name, address, __VA_ARGS__)))

#define cudaMalloc(...) MAKES(DEVICE_BLOCKS, cudaMalloc, __VA_ARGS__)
#define cudaMallocFromPoolAsync(...) MAKES(DEVICE_BLOCKS, cudaMallocFromPoolAsync, __VA_ARGS__)
#define cudaHostAlloc(...) MAKES(HOST_BLOCKS, cudaHostAlloc, __VA_ARGS__)
#define cudaMemPoolCreate(...) MAKES(OBJECTS, cudaMemPoolCreate, __VA_ARGS__)
#define cudaStreamCreate(...) MAKES(OBJECTS, cudaStreamCreate, __VA_ARGS__)
#define cudaStreamCreateWithFlags(...) MAKES(OBJECTS, cudaStreamCreateWithFlags, __VA_ARGS__)
#define cudaEventCreateWithFlags(...) MAKES(OBJECTS, cudaEventCreateWithFlags, __VA_ARGS__)
#define cudaGraphInstantiateWithFlags(...)                                                         \
    MAKES(OBJECTS, cudaGraphInstantiateWithFlags, __VA_ARGS__)
#define cudaStreamEndCapture(...) end_capture(__VA_ARGS__)

#define cudaFree(...) RELEASES(DEVICE_BLOCKS, cudaFree, __VA_ARGS__)
#define cudaFreeAsync(...)                                                                         \
    afterwards("cudaFreeAsync", RELEASES(DEVICE_BLOCKS, cudaFreeAsync, __VA_ARGS__))
#define cudaFreeHost(...) RELEASES(HOST_BLOCKS, cudaFreeHost, __VA_ARGS__)
#define cudaMemPoolDestroy(...) RELEASES(OBJECTS, cudaMemPoolDestroy, __VA_ARGS__)
#define cudaStreamDestroy(...) RELEASES(OBJECTS, cudaStreamDestroy, __VA_ARGS__)
#define cudaEventDestroy(...) RELEASES(OBJECTS, cudaEventDestroy, __VA_ARGS__)
#define cudaGraphDestroy(...) RELEASES(OBJECTS, cudaGraphDestroy, __VA_ARGS__)
#define cudaGraphExecDestroy(...) RELEASES(OBJECTS, cudaGraphExecDestroy, __VA_ARGS__)

#define cudaStreamSynchronize(s) afterwards("cudaStreamSynchronize", cudaStreamSynchronize(s))
#define cudaEventSynchronize(e) afterwards("cudaEventSynchronize", cudaEventSynchronize(e))
#define cudaGetDeviceCount(...) RUNTIME(cudaGetDeviceCount, __VA_ARGS__)
#define cudaGetDevice(...) RUNTIME(cudaGetDevice, __VA_ARGS__)
#define cudaSetDevice(...) RUNTIME(cudaSetDevice, __VA_ARGS__)
#define cudaDeviceGetAttribute(...) RUNTIME(cudaDeviceGetAttribute, __VA_ARGS__)
#define cudaMemPoolSetAttribute(...) RUNTIME(cudaMemPoolSetAttribute, __VA_ARGS__)
#define cudaMemPoolTrimTo(...) RUNTIME(cudaMemPoolTrimTo, __VA_ARGS__)
#define cudaMemcpyAsync(...) RUNTIME(cudaMemcpyAsync, __VA_ARGS__)
#define cudaMemsetAsync(...) RUNTIME(cudaMemsetAsync, __VA_ARGS__)
#define cudaPointerGetAttributes(...) RUNTIME(cudaPointerGetAttributes, __VA_ARGS__)
#define cudaEventRecord(...) RUNTIME(cudaEventRecord, __VA_ARGS__)
#define cudaStreamBeginCapture(...) RUNTIME(cudaStreamBeginCapture, __VA_ARGS__)
#define cudaGraphLaunch(...) RUNTIME(cudaGraphLaunch, __VA_ARGS__)
#define cudaGetDriverEntryPoint(...) LOOKS_UP(cudaGetDriverEntryPoint, __VA_ARGS__)
#define cudaGetDriverEntryPointByVersion(...)                                                      \
    LOOKS_UP(cudaGetDriverEntryPointByVersion, __VA_ARGS__)
#define pthread_create(...) OR_FAIL(1, pthread_create, __VA_ARGS__)

#define cublasCreate_v2(handle)                                                                    \
    (strikes("cublasCreate") ? CUBLAS_STATUS_ALLOC_FAILED                                          \
                             : (cublasStatus_t)tally(OBJECTS, 1, (int)cublasCreate_v2(handle)))
#define cublasDestroy_v2(handle) tally(OBJECTS, -1, (int)cublasDestroy_v2(handle))
#define cublasSetStream_v2(...) CUBLAS(cublasSetStream_v2, __VA_ARGS__)
#define cublasSetWorkspace_v2(...) CUBLAS(cublasSetWorkspace_v2, __VA_ARGS__)
#define cublasGetMathMode(...) CUBLAS(cublasGetMathMode, __VA_ARGS__)
#define cublasLtMatmulDescInit(...) CUBLAS(cublasLtMatmulDescInit, __VA_ARGS__)
#define cublasLtMatmulDescSetAttribute(...) CUBLAS(cublasLtMatmulDescSetAttribute, __VA_ARGS__)
#define cublasLtMatrixLayoutInit(...) CUBLAS(cublasLtMatrixLayoutInit, __VA_ARGS__)
#define cublasLtMatmulPreferenceInit(...) CUBLAS(cublasLtMatmulPreferenceInit, __VA_ARGS__)
#define cublasLtMatmulAlgoGetHeuristic(...) CUBLAS(cublasLtMatmulAlgoGetHeuristic, __VA_ARGS__)
#define cublasLtMatmul(...) CUBLAS(cublasLtMatmul, __VA_ARGS__)

#define NVRTC(name, call) (strikes(name) ? NVRTC_ERROR_OUT_OF_MEMORY : call)
#define nvrtcCreateProgram(...) NVRTC("nvrtcCreateProgram", kept_program(__VA_ARGS__))
#define nvrtcCompileProgram(...) NVRTC("nvrtcCompileProgram", compile_once(__VA_ARGS__))
#define nvrtcGetCUBINSize(...) NVRTC("nvrtcGetCUBINSize", nvrtcGetCUBINSize(__VA_ARGS__))
#define nvrtcGetCUBIN(...) NVRTC("nvrtcGetCUBIN", nvrtcGetCUBIN(__VA_ARGS__))
#define nvrtcDestroyProgram(program) tally(OBJECTS, -1, 0)

#endif
