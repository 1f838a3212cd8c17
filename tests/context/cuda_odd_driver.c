/* Mocks what CUDA does on some other systems: a memory pool cannot be created, its address range
 * cannot be reserved, or an error code has no text. */
#include <cuda_runtime_api.h>
#include <stdbool.h>

static bool refuses_pools, refuses_pool_memory;
static size_t largest_pool;

static inline cudaError_t create_pool(cudaMemPool_t *pool, const struct cudaMemPoolProps *wanted) {
#if CUDART_VERSION >= 12020
    largest_pool = wanted->maxSize;
#endif
    return refuses_pools ? cudaErrorMemoryAllocation : cudaMemPoolCreate(pool, wanted);
}
#define cudaMemPoolCreate create_pool
#define cudaMallocFromPoolAsync(...)                                                               \
    (refuses_pool_memory ? cudaErrorMemoryAllocation : cudaMallocFromPoolAsync(__VA_ARGS__))
#define cudaGetErrorString(error) ((void)(error), (const char *)NULL)

#include "support/arrays.h"

TEST(a_context_works_without_a_pool_that_cannot_be_made_or_used) {
    for (int32_t at_creation = 0; at_creation < 2; at_creation++) {
        refuses_pools = at_creation;
        refuses_pool_memory = !at_creation;
        blas_ctx *const ctx = blas_create(NULL);
        blas_array_float x = array_of(ctx, 100, 1, 3);
        expect_success_on(ctx, blas_resize(ctx, &x, 50) | blas_scal(ctx, 50, 2, x.data, 1));
        expect_ramp(ctx, x, 6, 0);
        blas_destroy(ctx);
    }
    refuses_pools = refuses_pool_memory = false;
}

#if CUDART_VERSION >= 12020
TEST(a_memory_limit_bounds_the_addresses_that_the_pool_reserves) {
    blas_ctx *const ctx = blas_create(&(blas_options){.memory_limit = (size_t)(100 * MIB)});
    assert_in_range(largest_pool, 200 * MIB, 1024 * MIB);
    blas_array_float x = {0};
    expect_success_on(ctx, blas_resize(ctx, &x, 24 * MIB) | blas_resize(ctx, &x, 25 * MIB));
    blas_destroy(ctx);
}
#endif

TEST(an_error_that_cuda_has_no_text_for_is_given_by_its_number) {
    blas_ctx *const ctx = blas_create_on(-1, NULL);
    expect_substring(blas_message(ctx), "CUDA error 101");
    blas_destroy(ctx);
}
