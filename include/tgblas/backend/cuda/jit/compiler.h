/* JIT compilation of a kernel with NVRTC. It needs no GPU. */
#ifndef TGBLAS_BACKEND_CUDA_JIT_COMPILER_H
#define TGBLAS_BACKEND_CUDA_JIT_COMPILER_H

#include <nvrtc.h>

#include "kernel.h"

/* The message `what`, followed by the compile log of `program` if there is one. `program` may be
 * NULL. The caller frees the result, which is NULL if out of memory. */
TGBLAS_COLD char *tgblas_log_of(const char *what, nvrtcProgram program) {
    size_t bytes = 0;
    if (program) (void)nvrtcGetProgramLogSize(program, &bytes);
    const size_t capacity = strlen(what) + sizeof ": " + bytes;
    char *log = (char *)malloc(capacity);
    if (!log) return NULL;
    const int used = snprintf(log, capacity, bytes > 1 ? "%s: " : "%s", what);
    if (bytes > 1) (void)nvrtcGetProgramLog(program, log + used);
    return log;
}

/* The newest compute capability up to `arch` that NVRTC knows. */
TGBLAS_COLD int32_t tgblas_nearest_target(int32_t arch) {
    int known[64], count = 0;
    if (nvrtcGetNumSupportedArchs(&count) || count > TGBLAS_COUNT_OF(known) ||
        nvrtcGetSupportedArchs(known))
        return arch;
    while (count > 0 && known[count - 1] > arch) count--; /* the list is in ascending order */
    return count > 0 ? known[count - 1] : arch;
}

static inline const char *tgblas_compiler_reason(nvrtcResult result) {
    return result == NVRTC_ERROR_BUILTIN_OPERATION_FAILURE
               ? "NVRTC cannot load libnvrtc-builtins; link with -Wl,--disable-new-dtags beside "
                 "-Wl,-rpath, or put the toolkit's library folder in LD_LIBRARY_PATH"
               : nvrtcGetErrorString(result);
}

/* Whether the loaded NVRTC, which may be older than its header, has the option --minimal. That
 * omits textures and the device runtime from the built-in header, and so shortens the front end,
 * which is the one stage that threads cannot run at the same time. */
static inline bool tgblas_has_minimal_option(void) {
    int major = 0, minor = 0;
    return !nvrtcVersion(&major, &minor) && 100 * major + minor >= 1204;
}

/* The arguments and the result of nvrtcCompileProgram, for the thread that calls it. */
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

/* NVRTC recurses deeply, and overflows a small thread stack on any kernel. So it runs on a new
 * thread with a main thread's usual 8 MiB, or on the caller's if no thread can be started. */
TGBLAS_COLD nvrtcResult tgblas_compile_program(nvrtcProgram program, const char *const *options,
                                               int option_count) {
    tgblas_compilation compilation = {program, options, option_count, NVRTC_SUCCESS};
    tgblas_thread thread;
    if (tgblas_start_thread(&thread, tgblas_run_compilation, &compilation, (size_t)8 << 20))
        tgblas_join_thread(thread);
    else
        (void)tgblas_run_compilation(&compilation);
    return compilation.result;
}

/* A kernel's text, and how to compile it. If NVRTC does not know the GPU, it makes PTX for an older
 * one, which the driver compiles. */
typedef struct {
    char *text; /* NULL if out of memory */
    const char *name;
    int32_t arch;
    bool ptx, fmad;
} tgblas_source;

TGBLAS_COLD tgblas_source tgblas_source_for(const tgblas_kernel *kernel, tgblas_target gpu) {
    const tgblas_target known = {tgblas_nearest_target(gpu.arch), gpu.resident_threads};
    /* Generated kernels do not fuse multiplies and adds: two kernels of one formula may compute the
     * same value, and must agree on it to the bit. */
    const tgblas_source source = {tgblas_text_of(kernel, known), kernel->name, known.arch,
                                  known.arch != gpu.arch, !kernel->generator};
    return source;
}

/* Sets *code to a cubin or to PTX, and frees the source's text. On failure *code is NULL and *log
 * has the reason, or is NULL too if memory ran out. The caller frees both. */
TGBLAS_COLD void tgblas_compile(tgblas_source source, char **code, char **log) {
    const bool ptx = source.ptx;
    char target[32];
    (void)snprintf(target, sizeof target, "-arch=%s_%d", ptx ? "compute" : "sm", source.arch);
    const char *const options[] = {target,
                                   "-std=c++17",
                                   "-default-device",
                                   "--disable-warnings",
                                   source.fmad ? "--fmad=true" : "--fmad=false",
                                   "--minimal"};
    const int option_count = TGBLAS_COUNT_OF(options) - !tgblas_has_minimal_option();
    nvrtcProgram program = NULL;
    size_t bytes = 0;
    *code = *log = NULL;
    nvrtcResult result = source.text
                             ? nvrtcCreateProgram(&program, source.text, source.name, 0, NULL, NULL)
                             : NVRTC_ERROR_OUT_OF_MEMORY;
    if (!result) result = tgblas_compile_program(program, options, option_count);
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
    free(source.text);
}

#endif
