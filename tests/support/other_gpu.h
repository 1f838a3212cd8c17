/* Included first, this makes the GPU look as if it had no memory pools and were newer than NVRTC.
 */
#ifndef TESTS_SUPPORT_OTHER_GPU_H
#define TESTS_SUPPORT_OTHER_GPU_H

#include <cuda_runtime_api.h>
#include <nvrtc.h>

static inline cudaError_t attribute_without_pools(int *value, enum cudaDeviceAttr which, int id) {
    const cudaError_t error = cudaDeviceGetAttribute(value, which, id);
    if (which == cudaDevAttrMemoryPoolsSupported) *value = 0;
    return error;
}
#define cudaDeviceGetAttribute attribute_without_pools
#define cudaMemPoolCreate(pool, properties)                                                        \
    ((void)(pool), (void)(properties), cudaErrorNotSupported)

/* NVRTC knows only the oldest target, and so cannot make machine code for a later one. */
#define nvrtcGetNumSupportedArchs(count) (*(count) = 1, NVRTC_SUCCESS)
static inline nvrtcResult no_machine_code(nvrtcProgram program, char *code) {
    (void)program;
    *code = 0;
    return NVRTC_ERROR_INVALID_OPTION;
}
#define nvrtcGetCUBIN no_machine_code

#endif
