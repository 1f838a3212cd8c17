/* The descriptor of an index-add. BLAS has no such routine, so each back end defines only:
 *
 *     tgblas_run_index_add(call, desc)   runs a descriptor, or fails the call */
#ifndef TGBLAS_OPS_INDEX_ADD_DESC_H
#define TGBLAS_OPS_INDEX_ADD_DESC_H

#include "../../backend/error_flag.h"
#include "../common/dispatch.h"

/* b(index(i, 0, k), j, k) += alpha(0, 0, k) a(i, j, k), for i < a_rows, j < cols and k < count. No
 * size is 0. An index outside [0, b_rows) is skipped, and raises the error flag. */
typedef struct {
    tgblas_operand alpha, a, index, b;
    int64_t a_rows, b_rows, cols, count;
    tgblas_error_flag error_flag;
} tgblas_index_add_desc;

/* Both back ends sort by one byte of the key in each pass. */
enum { TGBLAS_RADIX_BITS = 8, TGBLAS_RADIX = 1 << TGBLAS_RADIX_BITS };

static inline int32_t tgblas_radix_passes(int64_t largest_key) {
    return (63 - TGBLAS_LEADING_ZEROS((uint64_t)largest_key | 1)) / TGBLAS_RADIX_BITS + 1;
}

#endif
