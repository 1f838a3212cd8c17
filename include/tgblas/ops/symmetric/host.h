/* On the host, an unmarked symmetric output always gets its second triangle by a transposing copy.
 * cuda.h explains these two functions. */
#ifndef TGBLAS_OPS_SYMMETRIC_HOST_H
#define TGBLAS_OPS_SYMMETRIC_HOST_H

#include "../../types/number.h"

static inline bool tgblas_kernel_writes_both_triangles(int64_t n) {
    (void)n;
    return false;
}

static inline bool tgblas_is_tiny_update(int64_t n, int64_t k) {
    (void)n, (void)k;
    return false;
}

#endif
