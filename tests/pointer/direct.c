/* Every S, D, C and Z entry point of cuBLAS gives the same bits as its blas_ name does. */
#include <string.h>

#include "arguments.h"

/* The four counts add up to 228. */
#if defined(ELEMENT_S)
#define BY_TYPE(s, d, c, z) cublas##s
enum { ENTRY_POINTS = 51 + HAS_GROUPED_GEMM };
#elif defined(ELEMENT_D)
#define BY_TYPE(s, d, c, z) cublas##d
enum { ENTRY_POINTS = 51 + HAS_GROUPED_GEMM };
#elif defined(ELEMENT_C)
#define BY_TYPE(s, d, c, z) cublas##c
enum { ENTRY_POINTS = 63 };
#else
#define BY_TYPE(s, d, c, z) cublas##z
enum { ENTRY_POINTS = 61 };
#endif

#define REAL_OR_COMPLEX(r, c) BY_TYPE(S##r, D##r, C##c, Z##c)
#define TYPED(name) REAL_OR_COMPLEX(name, name)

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
#undef FAMILY

#define QUOTED(name) #name
#define FAMILY(name, entry_point, ...) QUOTED(entry_point),
static const char *const entry_points[] = {
#include "families.h" /* NOLINT(readability-duplicate-include) */
};

TEST(the_table_reaches_every_entry_point) {
    int distinct = 0;
    for (int64_t i = 0; i < COUNT_OF(entry_points); i++) {
        int64_t first = 0;
        while (strcmp(entry_points[first], entry_points[i]) != 0) first++;
        distinct += first == i;
    }
    expect_integer(distinct, ENTRY_POINTS);
}
