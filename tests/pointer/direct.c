/* Every S, D, C and Z entry point of cuBLAS gives the same bits as its blas_ name does.
 * entry_points.py checks that families.h has them all. */
#include <string.h>

#include "arguments.h"

static bool same_bits(const void *a, const void *b, size_t bytes) {
    return memcmp(a, b, bytes) == 0;
}

static bool same_data(arguments a, arguments b) {
    return same_bits(fetch_bytes(a.device), fetch_bytes(b.device), sizeof *a.device) &&
           same_bits(a.host, b.host, sizeof *a.host);
}

static void expect_same_output(arguments ours, arguments theirs) {
    if (same_data(theirs, fresh_arguments())) fail_at(HERE, "cuBLAS wrote nothing to compare");
    if (!same_data(ours, theirs)) fail_at(HERE, "the bits differ");
}

/* A test for each line, so that one run shows every family that differs. */
#define TEST_NAMED(name) TEST(name)
#define FAMILY(name, entry_point, ...)                                                             \
    TEST_NAMED(JOIN(name##_gives_the_bits_of_cublas_, __LINE__)) {                                 \
        describe_case("blas_" #name "(" #__VA_ARGS__ ")");                                         \
        const arguments ours = fresh_arguments(), theirs = fresh_arguments();                      \
        expect_success(CALL_WITH(entry_point, blas_cublas(gpu), theirs, __VA_ARGS__));             \
        expect_success(CALL_WITH(blas_##name, blas_cublas(gpu), ours, __VA_ARGS__));               \
        expect_same_output(ours, theirs);                                                          \
    }
#include "families.h"
