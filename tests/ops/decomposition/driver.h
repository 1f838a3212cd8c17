/* Runs problems on the device and checks them. A wrong answer is printed, and fails the test only
 * after the rest of its problems have run.
 *
 * TGBLAS_TYPE limits a program to one element type: s, d, c or z. */
#ifndef TESTS_OPS_DECOMPOSITION_DRIVER_H
#define TESTS_OPS_DECOMPOSITION_DRIVER_H

#include "problem.h"
#include "support/views.h"

/* Each program defines this. */
extern const decomposition tested_call;

#if !defined(TGBLAS_HOST)
enum { ON_GPU = 1, EMULATED = 0 };
#elif defined(TGBLAS_EMULATOR)
enum { ON_GPU = 0, EMULATED = 1 };
#else
enum { ON_GPU = 0, EMULATED = 0 };
#endif

/* A batch of this many gets a kernel that is compiled for its shape. */
#ifdef TGBLAS_ROUTE_EAGERLY
enum { MANY = KINDS };
#else
enum { MANY = 259 };
#endif

/* `count` matrices, m×n, of the first `kinds` kinds. Further arguments set other fields. */
#define CASE(m_, n_, count_, ...)                                                                  \
    { .m = m_, .n = n_, .count = count_, .kinds = __VA_ARGS__ }

/* Calls `action` on each case, in each type, in as many batches as it takes to see each kind. */
#define FOR_CASES(action, ...)                                                                     \
    for_cases_at(HERE, action, (const problem[]){__VA_ARGS__},                                     \
                 COUNT_OF(((const problem[]){__VA_ARGS__})))
void for_cases_at(source_line where, void (*action)(problem), const problem *cases, int64_t count);

/* Actions. Each decomposes a problem and checks the outputs. */
void decompose(problem p);
void decompose_in_every_layout(problem p);
void decompose_with_fewer_outputs(problem p); /* each choice of optional outputs but the full one */
void decompose_with_host_and_null_info(problem p);
void decompose_by_graph(problem p);
void decompose_by_graph_of_new_context(problem p); /* which compiles while it records */
void decompose_under_a_rising_limit(problem p);

/* For other actions: a problem whose memory is on the device. */
typedef struct {
    problem problem;
    blas_array(int) memory;
    int host_info;
    char description[160];
} placed_problem;

placed_problem place_problem(problem p);
cublasStatus_t call_on(blas_ctx *ctx, void *placed); /* has the form that blas_record takes */

/* Each of these frees the problem. `status` is what its call returned. */
void expect_decomposed(blas_ctx *ctx, placed_problem *placed, cublasStatus_t status);
void expect_untouched(placed_problem *placed);

#endif
