/* Checks for the C++ programs, which end with `return finish(gpu)`. */
#ifndef TESTS_COMPILE_CXX_EXPECT_H
#define TESTS_COMPILE_CXX_EXPECT_H

#include <cstdio>
#include <tgblas.h>

inline int failures = 0;

inline void expect_at(const char *file, int line, const char *claim, bool holds) {
    if (holds) return;
    std::fprintf(stderr, "%s:%d: not true: %s\n", file, line, claim);
    failures++;
}
#define EXPECT(...) expect_at(__FILE__, __LINE__, #__VA_ARGS__, (__VA_ARGS__))

/* Fails if any call has, and gives the program's exit status. */
inline int finish(blas_ctx *gpu) {
    const bool succeeded = blas_check(gpu) == CUBLAS_STATUS_SUCCESS;
    expect_at(__FILE__, __LINE__, blas_message(gpu), succeeded);
    blas_destroy(gpu);
    return failures != 0;
}

#endif
