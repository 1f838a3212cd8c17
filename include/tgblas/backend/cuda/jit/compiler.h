/* Compiling a kernel with NVRTC. It needs no GPU. */
#ifndef TGBLAS_BACKEND_CUDA_JIT_COMPILER_H
#define TGBLAS_BACKEND_CUDA_JIT_COMPILER_H

#include <nvrtc.h>
#include <pthread.h>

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

/* The newest compute capability up to `arch` that NVRTC knows. */
TGBLAS_COLD int32_t tgblas_nearest_target(int32_t arch) {
    int known[64], count = 0;
    if (nvrtcGetNumSupportedArchs(&count) || count > TGBLAS_COUNT_OF(known) ||
        nvrtcGetSupportedArchs(known))
        return arch;
    while (count > 0 && known[count - 1] > arch) count--; /* they ascend */
    return count > 0 ? known[count - 1] : arch;
}

static inline const char *tgblas_compiler_reason(nvrtcResult result) {
    return result == NVRTC_ERROR_BUILTIN_OPERATION_FAILURE
               ? "NVRTC cannot load libnvrtc-builtins; link with -Wl,--disable-new-dtags beside "
                 "-Wl,-rpath, or put the toolkit's library folder in LD_LIBRARY_PATH"
               : nvrtcGetErrorString(result);
}

typedef struct {
    nvrtcProgram program;
    const char *const *options;
    int option_count;
    nvrtcResult result;
} tgblas_compilation;

static inline void *tgblas_run_compilation(void *argument) {
    tgblas_compilation *c = (tgblas_compilation *)argument;
    c->result = nvrtcCompileProgram(c->program, c->option_count, c->options);
    return NULL;
}

/* NVRTC recurses on its caller's stack, which on a small thread is too short for any kernel. So it
 * gets a thread with a main thread's usual stack, if one can be started. */
TGBLAS_COLD nvrtcResult tgblas_compile_program(nvrtcProgram program, const char *const *options,
                                               int option_count) {
    tgblas_compilation compilation = {program, options, option_count, NVRTC_SUCCESS};
    pthread_attr_t attributes;
    pthread_t thread;
    bool started = false;
    if (!pthread_attr_init(&attributes)) {
        started = !pthread_attr_setstacksize(&attributes, (size_t)8 << 20) &&
                  !pthread_create(&thread, &attributes, tgblas_run_compilation, &compilation);
        (void)pthread_attr_destroy(&attributes);
    }
    if (started)
        (void)pthread_join(thread, NULL);
    else
        (void)tgblas_run_compilation(&compilation);
    return compilation.result;
}

/* Sets *code to machine code for the GPU, or to PTX, for the driver to finish, if
 * that is newer than NVRTC. On a failure other than a lack of memory it sets *log to the reason.
 * The caller frees both. */
TGBLAS_COLD void tgblas_compile(const tgblas_kernel *kernel, tgblas_target gpu, char **code,
                                char **log) {
    const int32_t arch = tgblas_nearest_target(gpu.arch);
    const bool ptx = arch != gpu.arch;
    gpu.arch = arch;
    char target[32];
    (void)snprintf(target, sizeof target, "-arch=%s_%d", ptx ? "compute" : "sm", arch);
    /* A formula's value may be computed in two kernels, which must agree on it to the bit. */
    const char *const options[] = {target, "-std=c++17", "-default-device", "--disable-warnings",
                                   kernel->generator ? "--fmad=false" : "--fmad=true"};
    char *text = tgblas_text_of(kernel, gpu);
    nvrtcProgram program = NULL;
    size_t bytes = 0;
    *code = *log = NULL;
    nvrtcResult result = text ? nvrtcCreateProgram(&program, text, kernel->name, 0, NULL, NULL)
                              : NVRTC_ERROR_OUT_OF_MEMORY;
    if (!result) result = tgblas_compile_program(program, TGBLAS_LIST(options));
    if (!result)
        result = ptx ? nvrtcGetPTXSize(program, &bytes) : nvrtcGetCUBINSize(program, &bytes);
    if (!result) *code = (char *)malloc(bytes);
    if (*code) result = ptx ? nvrtcGetPTX(program, *code) : nvrtcGetCUBIN(program, *code);
    if (result) {
        free(*code);
        *code = NULL;
        if (result != NVRTC_ERROR_OUT_OF_MEMORY)
            *log = tgblas_log_of(tgblas_compiler_reason(result), program);
    }
    if (program) (void)nvrtcDestroyProgram(&program);
    free(text);
}

#endif
