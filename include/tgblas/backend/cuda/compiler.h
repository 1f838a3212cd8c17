/* Compiling a kernel with NVRTC. It needs no GPU. */
#ifndef TGBLAS_BACKEND_CUDA_COMPILER_H
#define TGBLAS_BACKEND_CUDA_COMPILER_H

#include <nvrtc.h>

#include "kernel.h"

/* "what: log", for the caller to free; NULL without memory. The program may be NULL. */
TGBLAS_COLD char *tgblas_log_of(const char *what, nvrtcProgram program) {
    size_t bytes = 0;
    if (program) (void)nvrtcGetProgramLogSize(program, &bytes);
    const size_t room = strlen(what) + sizeof ": " + bytes;
    char *log = (char *)malloc(room);
    if (!log) return NULL;
    const int used = snprintf(log, room, bytes > 1 ? "%s: " : "%s", what);
    if (bytes > 1) (void)nvrtcGetProgramLog(program, log + used);
    return log;
}

/* Sets *code to machine code for compute capability `arch`, or on a failure other than a lack of
 * memory, *log to the reason. The caller frees both. */
TGBLAS_COLD void tgblas_compile(const tgblas_kernel *kernel, int32_t arch, char **code,
                                char **log) {
    char target[32];
    (void)snprintf(target, sizeof target, "-arch=sm_%d", arch);
    const char *const options[] = {target, "-std=c++17", "-default-device", "--disable-warnings"};
    char *text = tgblas_text_of(kernel, arch);
    nvrtcProgram program = NULL;
    size_t bytes = 0;
    *code = *log = NULL;
    nvrtcResult result = text ? nvrtcCreateProgram(&program, text, kernel->name, 0, NULL, NULL)
                              : NVRTC_ERROR_OUT_OF_MEMORY;
    if (!result) result = nvrtcCompileProgram(program, TGBLAS_COUNT_OF(options), options);
    if (!result) result = nvrtcGetCUBINSize(program, &bytes);
    if (!result) *code = (char *)malloc(bytes);
    if (*code) result = nvrtcGetCUBIN(program, *code);
    if (result) {
        free(*code);
        *code = NULL;
        if (result != NVRTC_ERROR_OUT_OF_MEMORY)
            *log = tgblas_log_of(nvrtcGetErrorString(result), program);
    }
    if (program) (void)nvrtcDestroyProgram(&program);
    free(text);
}

#endif
