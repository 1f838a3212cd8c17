/* Detecting a context that was created by another version of tgblas, or by the other back end,
 * whose struct has another layout. */
#ifndef TGBLAS_CONTEXT_VERSION_CHECK_H
#define TGBLAS_CONTEXT_VERSION_CHECK_H

#include "context.h"

enum { TGBLAS_SIGNATURE = 0x7467 }; /* "tg", the top 16 bits of tgblas_this_build() */

/* Encodes what two source files must have in common to share a context: the version, the back end
 * and the size of the struct. */
static inline uint64_t tgblas_this_build(void) {
    return (uint64_t)TGBLAS_SIGNATURE << 48 | (uint64_t)TGBLAS_VERSION_MAJOR << 40 |
           (uint64_t)TGBLAS_VERSION_MINOR << 32 | (uint64_t)TGBLAS_BACKEND[0] << 24 |
           sizeof(blas_ctx);
}

/* Versions 0.1 and 0.2 do not check `build`, but each of their calls first reads creation.status.
 * The guard is as long as their context and has an error at that field's offset, so those calls
 * fail without touching anything else. */
static inline void tgblas_init_header(tgblas_context_header *header) {
    const bool on_host = TGBLAS_BACKEND[0] == 'h';
    const size_t offset_in_0_1 = on_host ? 32 : 168, offset_in_0_2 = on_host ? 56 : 320;
    const cublasStatus_t refused = CUBLAS_STATUS_INVALID_VALUE;
    header->build = tgblas_this_build();
    memcpy((char *)header + offset_in_0_1, &refused, sizeof refused);
    memcpy((char *)header + offset_in_0_2, &refused, sizeof refused);
}

static inline bool tgblas_is_usable(const blas_ctx *ctx) {
    return ctx && ctx->header.build == tgblas_this_build();
}

#define TGBLAS_OTHER_BUILD                                                                         \
    "the context and the call come from source files with different back ends or versions of "     \
    "tgblas; compile all with the same headers, and with TGBLAS_HOST in all or none"

#endif
