/* Included first, it gives every context the memory limit in the variable STARVED_BYTES, if that is
 * set. A program must then end with a message, and not crash. */
#ifndef TESTS_DOCS_STARVED_H
#define TESTS_DOCS_STARVED_H

#include <tgblas/core.h>

static inline blas_ctx *create_starved(const blas_options *given) {
    blas_options options = given ? *given : (blas_options){0};
    const char *const bytes = getenv("STARVED_BYTES");
    if (bytes) options.memory_limit = strtoull(bytes, NULL, 10);
    return blas_create(&options);
}
#undef blas_create
#define blas_create create_starved

#endif
