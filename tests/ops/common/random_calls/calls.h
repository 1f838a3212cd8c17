/* For each operation's random.c, which has the operation's models (see models.h) and then one line
 * for each routine:
 *
 *     PROPERTY(name, model, variant, statement)
 *     KERNEL_PROPERTY(name, kernel, model, variant, statement)
 *
 * Both define the test name_matches_plain_loops. The statement makes the call, with the macros of
 * arguments.h and the model's names for the operands, and sets `status`. Where two routines share a
 * model, `variant` is true for the second: the Hermitian, conjugating or solving one.
 *
 * KERNEL_PROPERTY is for a call that chooses its path by size, and names the kernel that an eager
 * build must reach. An eager build leaves out each PROPERTY, which it would only repeat.
 *
 * test_case.h says how to pick the seed, the number of cases and their sizes. */
#ifndef TESTS_OPS_COMMON_RANDOM_CALLS_CALLS_H
#define TESTS_OPS_COMMON_RANDOM_CALLS_CALLS_H

#include "arguments.h"
#include "models.h"
#include "support/launches.h"

#ifdef TGBLAS_ROUTE_EAGERLY
#define COMPILES_EACH_SHAPE(kernel) (strcmp(kernel, "small gemm") == 0)

/* If dispatch passed over the kernel, cuBLAS would do the work and the answers would still pass. */
static inline void run_cases_of_kernel(const char *kernel, const routine *r) {
    const int64_t before = launches_of(gpu, kernel);
    run_cases(r);
    if (launches_of(gpu, kernel) == before && !getenv("TGBLAS_CASES"))
        fail_at(HERE, "no case ran the kernel \"%s\"", kernel);
}
#define PROPERTY(name, model, ...)                                                                 \
    __attribute__((unused)) static void (*const unused_##name)(test_case *) = model;
#else
#define PROPERTY(name, ...) KERNEL_PROPERTY(name, NULL, __VA_ARGS__)
#define COMPILES_EACH_SHAPE(kernel) false
#define run_cases_of_kernel(kernel, ...) run_cases(__VA_ARGS__)
#endif

#define KERNEL_PROPERTY(name, kernel, model, variant, ...)                                         \
    static bool call_##name(const test_case *t) {                                                  \
        cublasStatus_t status;                                                                     \
        __VA_ARGS__;                                                                               \
        return status == CUBLAS_STATUS_SUCCESS;                                                    \
    }                                                                                              \
    TEST(name##_matches_plain_loops) {                                                             \
        run_cases_of_kernel(kernel, &(const routine){#name, ELEMENT, model, variant, call_##name,  \
                                                     COMPILES_EACH_SHAPE(kernel)});                \
    }

#endif
