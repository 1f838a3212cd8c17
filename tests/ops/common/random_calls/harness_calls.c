#define _DEFAULT_SOURCE
#include "harness_calls.h"

#include <sys/mman.h>

#include "support/harness.h"

static blas_array(int64_t) on_device;

void *upload_operands(const int64_t *words, int64_t count) {
    return blas_upload(gpu, &on_device, words, count) == CUBLAS_STATUS_SUCCESS ? on_device.data
                                                                               : NULL;
}

bool download_operands(int64_t *words) {
    return blas_download(gpu, &on_device, words) == CUBLAS_STATUS_SUCCESS;
}

const char *last_message(void) { return blas_message(gpu); }

/* A context for each precision would compile every kernel three times. */
void set_precision(int32_t precision) { gpu->precision = (blas_precision)precision; }

unsigned char *huge_memory(size_t bytes) {
    static void *memory;
#ifdef TGBLAS_HOST
    if (!memory)
        memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED) skip();
#else
    if (!memory && cudaMalloc(&memory, bytes)) skip();
#endif
    return memory;
}

void move_bytes(void *to, const void *from, size_t bytes) {
#ifdef TGBLAS_HOST
    memcpy(to, from, bytes);
#else
    assert_int_equal(cudaMemcpy(to, from, bytes, cudaMemcpyDefault), cudaSuccess);
#endif
}

void print_line(const char *text) { print_error("%s\n", text); }

void fail_test(const char *text) { fail_at(HERE, "%s", text); }
