/* Registers tests with cmocka, runs them on one shared context, and reports failures.
 *
 *     TEST(scal_by_one_changes_nothing) { ... }
 *
 * Any number of source files link into one program, which has no main of its own. Its optional
 * argument is a pattern that picks tests by name, such as 'gemm*'. */
#ifndef TESTS_SUPPORT_HARNESS_H
#define TESTS_SUPPORT_HARNESS_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <tgblas.h>

/* Each test finds it in host pointer mode, with no failure pending. */
extern blas_ctx *gpu;

#define TEST(name)                                                                                 \
    static void name(void);                                                                        \
    __attribute__((constructor)) static void register_##name(void) { register_test(#name, name); } \
    static void name(void)

void register_test(const char *name, void (*body)(void));

/* A program may define these. They run while the shared context exists. */
void before_all_tests(void);
void after_all_tests(void);

#define COUNT_OF(array) ((int64_t)(sizeof(array) / sizeof *(array)))

/* Zeroed host memory that lasts until the test ends, however it ends. */
void *test_memory(size_t bytes);

/* Says which routine, flags and sizes are being tried. Every later failure repeats it. */
__attribute__((format(printf, 1, 2))) void describe_case(const char *format, ...);

typedef struct {
    const char *file;
    int line;
} source_line;
#define HERE ((source_line){__FILE__, __LINE__})

__attribute__((format(printf, 2, 3))) _Noreturn void fail_at(source_line where, const char *format,
                                                             ...);

#define expect_status(call, wanted) expect_status_at(HERE, call, wanted)
#define expect_success(call) expect_status_at(HERE, call, CUBLAS_STATUS_SUCCESS)
void expect_status_at(source_line where, cublasStatus_t status, cublasStatus_t wanted);

#define expect_integer(value, wanted) expect_integer_at(HERE, value, wanted)
void expect_integer_at(source_line where, int64_t value, int64_t wanted);

#define expect_substring(text, part) expect_substring_at(HERE, text, part)
void expect_substring_at(source_line where, const char *text, const char *part);

#endif
