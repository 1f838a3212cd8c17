#include "harness.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "arena.h"
#include "device.h"
#include "number.h"

enum { MAX_TESTS = 512, EXIT_SKIPPED = 77 };

blas_ctx *gpu;

static struct CMUnitTest tests[MAX_TESTS];
static void (*bodies[MAX_TESTS])(void);
static size_t test_count;
static arena allocations;
static char current_case[256];

static void run_body(void **state) {
    void (*const *body)(void) = (void (*const *)(void)) * state;
    current_case[0] = '\0';
    seed_random(1);
    (*body)();
}

/* A call whose kernel does not compile may go to cuBLAS, and give the right answer. */
static bool kernels_compiled(void) {
#ifndef TGBLAS_HOST
    for (const tgblas_compiled *kernel = gpu->device.driver.kernels; kernel; kernel = kernel->next)
        if (kernel->log) return print_error("kernel %s: %s\n", kernel->name, kernel->log), false;
#endif
    return true;
}

static int clean_up(void **state) {
    (void)state;
    free_device_buffers();
    arena_free(&allocations);
    (void)blas_check(gpu); /* Tests provoke failures on purpose. */
    return cublasSetPointerMode(blas_cublas(gpu), CUBLAS_POINTER_MODE_HOST) || !kernels_compiled();
}

void register_test(const char *name, void (*body)(void)) {
    if (test_count == MAX_TESTS) abort();
    bodies[test_count] = body;
    tests[test_count] = (struct CMUnitTest){.name = name,
                                            .test_func = run_body,
                                            .teardown_func = clean_up,
                                            .initial_state = (void *)&bodies[test_count]};
    test_count++;
}

void *test_memory(size_t bytes) { return arena_allocate(&allocations, bytes); }

void describe_case(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(current_case, sizeof current_case, format, arguments);
    va_end(arguments);
}

void fail_at(source_line where, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    if (current_case[0]) print_error("%s: ", current_case);
    vprint_error(format, arguments);
    print_error("\n");
    va_end(arguments);
    _fail(where.file, where.line);
    abort(); /* Not reached: cmocka has jumped out of the test. */
}

void expect_status_at(source_line where, cublasStatus_t status, cublasStatus_t wanted) {
    if (status != wanted)
        fail_at(where, "got %s, wanted %s (the shared context says \"%s\")",
                cublasGetStatusName(status), cublasGetStatusName(wanted), blas_message(gpu));
}

void expect_integer_at(source_line where, int64_t value, int64_t wanted) {
    if (value != wanted) fail_at(where, "got %" PRId64 ", wanted %" PRId64, value, wanted);
}

void expect_substring_at(source_line where, const char *text, const char *part) {
    if (!strstr(text, part)) fail_at(where, "\"%s\" lacks \"%s\"", text, part);
}

/* Asks CUDA itself, so that a broken blas_create cannot pass for a missing GPU. */
static bool device_is_missing(void) {
#ifdef TGBLAS_HOST
    return false;
#else
    int count = 0;
    return cudaGetDeviceCount(&count) != cudaSuccess || count == 0;
#endif
}

/* cmocka passes when its filter leaves no test, which would hide a misspelt pattern. */
static bool matches_a_test(const char *pattern) {
    for (size_t i = 0; i < test_count; i++)
        if (fnmatch(pattern, tests[i].name, 0) == 0) return true;
    print_error("no test matches %s\n", pattern);
    return false;
}

__attribute__((weak)) void before_all_tests(void) {}
__attribute__((weak)) void after_all_tests(void) {}

int main(int argc, char **argv) {
    if (argc > 1 && !matches_a_test(argv[1])) return EXIT_FAILURE;
    if (device_is_missing()) {
        print_message("skipped: no GPU\n");
        return EXIT_SKIPPED;
    }
    if (argc > 1) cmocka_set_test_filter(argv[1]);

    gpu = blas_create(NULL);
    before_all_tests();
    bool failed = blas_check(gpu) != CUBLAS_STATUS_SUCCESS;
    if (failed)
        print_error("%s\n", blas_message(gpu));
    else
        failed = _cmocka_run_group_tests(TGBLAS_BACKEND, tests, test_count, NULL, NULL) != 0;
    after_all_tests();
    blas_destroy(gpu);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
