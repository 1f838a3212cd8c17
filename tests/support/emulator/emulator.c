/* Compiles a kernel's text with KERNEL_COMPILER into a shared object, and runs that. The objects
 * are kept in KERNEL_FOLDER for all the test programs, under a hash of what made them. */
#include "emulator.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <unistd.h>

#include "grid.h"
#include "settings.h"

tgblas_compiled *emulated_kernels;
int64_t calls_of_blas;

/* For cuda.hpp. tests/ops/elementwise checks these conversions against independent ones. */
float half_to_float(unsigned short bits) { return blas_half_to_float((blas_half){bits}); }
unsigned short float_to_half(float wide) { return blas_half_from_float(wide).bits; }

static void require(bool ok, const char *what) {
    if (ok) return;
    fprintf(stderr, "cannot run a kernel on the CPU: %s\n", what);
    abort();
}

/* FNV-1a */
static uint64_t hashed(uint64_t hash, const char *text) {
    for (; *text; text++) hash = (hash ^ (unsigned char)*text) * 0x100000001b3U;
    return hash;
}

/* Another test may be making the same object, so each file gets its name only when it is whole. */
static void compile(const char *text, const char *stem) {
    char own[1100], command[8000];
    (void)snprintf(own, sizeof own, "%s.%d", stem, (int)getpid());
    FILE *source = fopen(own, "w");
    require(source && fprintf(source, "#include \"cuda.hpp\"\n%sEXPORT_KERNEL\n", text) > 0 &&
                !fclose(source),
            own);
    (void)snprintf(command, sizeof command,
                   "mv '%s' '%s.cpp' && %s '%s.cpp' -o '%s' && mv '%s' '%s.so'", own, stem,
                   KERNEL_COMPILER, stem, own, own, stem);
    require(!system(command), command);
}

static void load(const tgblas_kernel *kernel, tgblas_compiled *compiled) {
    char *text = tgblas_text_of(kernel, (tgblas_target){tgblas_arch_of(NULL), 2048}), stem[1024],
         object[1100];
    require(text, "out of memory");
    (void)snprintf(stem, sizeof stem, "%s/%s-%016" PRIx64, KERNEL_FOLDER, kernel->name,
                   hashed(hashed(0xcbf29ce484222325U, KERNEL_COMPILER), text));
    (void)snprintf(object, sizeof object, "%s.so", stem);
    if (access(object, R_OK)) compile(text, stem);
    free(text);
    compiled->library = dlopen(object, RTLD_NOW);
    if (compiled->library) compiled->function = dlsym(compiled->library, "run_thread");
    if (!compiled->function) require(false, dlerror());
}

cublasStatus_t tgblas_result_buffer(tgblas_device *device, void **buffer) {
    static cuDoubleComplex result;
    (void)device;
    *buffer = &result;
    return CUBLAS_STATUS_SUCCESS;
}

static bool is_dry_run;

void tgblas_emulate_dry_run(bool is_on) {
    static int64_t calls_before;
    if (is_on) calls_before = calls_of_blas;
    calls_of_blas = calls_before;
    is_dry_run = is_on;
}

bool tgblas_is_dry_run(const tgblas_device *device) {
    (void)device;
    return is_dry_run;
}

cublasStatus_t tgblas_launch(tgblas_device *device, const tgblas_kernel *kernel, tgblas_grid grid,
                             const void **arguments) {
    tgblas_compiled *compiled = tgblas_entry_for(&emulated_kernels, kernel);
    require(compiled, "out of memory");
    require(grid.blocks <= INT32_MAX, "too many blocks");
    require(grid.shared_bytes <= CPU_SHARED_BYTES, "too much shared memory");
    if (!compiled->function) load(kernel, compiled);
    if (!grid.blocks || is_dry_run) return CUBLAS_STATUS_SUCCESS;
    cpu_kernel *function = NULL;
    memcpy((void *)&function, (const void *)&compiled->function, sizeof function);
    compiled->launches++;
    if (!device->handle->recording)
        run_grid(function, arguments, (unsigned)grid.blocks,
                 (cpu_pair){grid.threads_x, grid.threads_y});
    return CUBLAS_STATUS_SUCCESS;
}
