/* Index-add on the host. The rows that go to one row of B are summed in double, in their order in
 * A. If B is small, a table holds the sums for all its rows. Otherwise a radix sort groups the rows
 * of A by their destination, and one row of sums serves each group in turn. */
#ifndef TGBLAS_OPS_INDEX_ADD_HOST_H
#define TGBLAS_OPS_INDEX_ADD_HOST_H

#include "../../backend/host/elements.h"
#include "../../backend/host/simd.h"
#include "desc.h"

/* The doubles in a row of sums: one for each real or imaginary part. */
static inline int64_t tgblas_sums_per_row(const tgblas_index_add_desc *desc) {
    return desc->cols * (tgblas_is_complex(desc->b.type) ? 2 : 1);
}

/* A sum starts at -0, because adding -0 changes no number. */
static inline void tgblas_clear_sums(double *sums, int64_t n) {
    for (int64_t j = 0; j < n; j++) sums[j] = -0.0;
}

/* The row of B for row i of matrix k of A. An index out of range raises the error flag, and gives
 * -1. */
static inline int64_t tgblas_destination_of(const tgblas_index_add_desc *desc, int64_t i,
                                            int64_t k) {
    const int64_t at = i * desc->index.stride[0] + k * desc->index.stride[2],
                  to = desc->index.type == TGBLAS_INT ? ((const int *)desc->index.data)[at]
                                                      : ((const int64_t *)desc->index.data)[at];
    if (to >= 0 && to < desc->b_rows) return to;
    (void)tgblas_raise_error(desc->error_flag);
    return -1;
}

/* sums += a row of A, not conjugated. */
static inline void tgblas_accumulate_row(const tgblas_index_add_desc *desc,
                                         const void *__restrict row, double *__restrict sums) {
    const tgblas_type type = desc->a.type;
    const int64_t n = tgblas_sums_per_row(desc), stride = desc->cols > 1 ? desc->a.stride[1] : 1;
    if (stride == 1 && type & (TGBLAS_S | TGBLAS_C)) {
        TGBLAS_SIMD_FOR(n, sums[j] += (double)((const float *)row)[j]);
    } else if (stride == 1 && type & (TGBLAS_D | TGBLAS_Z)) {
        TGBLAS_SIMD_FOR(n, sums[j] += ((const double *)row)[j]);
    } else {
        for (int64_t j = 0; j < desc->cols; j++) {
            const tgblas_number term = tgblas_load(type, row, j * stride);
            *sums++ += term.re;
            if (tgblas_is_complex(type)) *sums++ += term.im;
        }
    }
}

/* A row of B += alpha sums. */
static inline void tgblas_add_sums(const tgblas_index_add_desc *desc, tgblas_number alpha,
                                   const double *__restrict sums, void *__restrict row) {
    const tgblas_type type = desc->b.type;
    const int64_t n = desc->cols, stride = n > 1 ? desc->b.stride[1] : 1;
    if (stride == 1 && type == TGBLAS_S) {
        TGBLAS_SIMD_FOR(n, ((float *)row)[j] =
                               (float)((double)((float *)row)[j] + alpha.re * sums[j]));
    } else if (stride == 1 && type == TGBLAS_D) {
        TGBLAS_SIMD_FOR(n, ((double *)row)[j] += alpha.re * sums[j]);
    } else {
        for (int64_t j = 0; j < n; j++) {
            tgblas_number sum = tgblas_number_of(*sums++, 0);
            if (tgblas_is_complex(type)) sum.im = desc->a.conjugated ? -*sums++ : *sums++;
            const tgblas_number term = tgblas_host_times(type, sum, desc->alpha.type, alpha);
            tgblas_store(type, row, j * stride,
                         tgblas_plus(tgblas_load(type, row, j * stride), term));
        }
    }
}

/* Each row of the table has its sums, and then a double that is 1 if an index has named it. */
TGBLAS_HOT void tgblas_index_add_by_table(const tgblas_index_add_desc *desc, int64_t k,
                                          tgblas_number alpha, double *table) {
    const int64_t n = tgblas_sums_per_row(desc),
                  row_bytes = desc->a.stride[0] * tgblas_size_of(desc->a.type);
    const char *a = (const char *)tgblas_element(&desc->a, 0, 0, k);
    tgblas_clear_sums(table, desc->b_rows * (n + 1));
    for (int64_t i = 0; i < desc->a_rows; i++) {
        const int64_t to = tgblas_destination_of(desc, i, k);
        if (to < 0) continue;
        tgblas_accumulate_row(desc, a + i * row_bytes, table + to * (n + 1));
        table[to * (n + 1) + n] = 1;
    }
    for (int64_t to = 0; to < desc->b_rows && !tgblas_is_zero(alpha); to++)
        if (table[to * (n + 1) + n] > 0)
            tgblas_add_sums(desc, alpha, table + to * (n + 1), tgblas_element(&desc->b, to, 0, k));
}

/* Row `from` of A goes to row `to` of B. */
typedef struct {
    int64_t from, to;
} tgblas_row_pair;

/* A stable sort by .to. It alternates between two arrays, and returns the one with the result. */
static inline const tgblas_row_pair *
tgblas_sort_row_pairs(tgblas_row_pair *pairs, tgblas_row_pair *spare, int64_t n, int32_t passes) {
    for (int32_t shift = 0; shift < passes * TGBLAS_RADIX_BITS; shift += TGBLAS_RADIX_BITS) {
        int64_t starts[TGBLAS_RADIX + 1] = {0};
        for (int64_t i = 0; i < n; i++) starts[(pairs[i].to >> shift) % TGBLAS_RADIX + 1]++;
        for (int32_t digit = 0; digit < TGBLAS_RADIX; digit++) starts[digit + 1] += starts[digit];
        for (int64_t i = 0; i < n; i++)
            spare[starts[(pairs[i].to >> shift) % TGBLAS_RADIX]++] = pairs[i];
        tgblas_row_pair *const sorted = spare;
        spare = pairs;
        pairs = sorted;
    }
    return pairs;
}

/* `pairs` has room for two for each row of A. */
TGBLAS_HOT void tgblas_index_add_by_sorting(const tgblas_index_add_desc *desc, int64_t k,
                                            tgblas_number alpha, tgblas_row_pair *pairs,
                                            double *sums) {
    int64_t n = 0;
    for (int64_t i = 0; i < desc->a_rows; i++) {
        const tgblas_row_pair pair = {i, tgblas_destination_of(desc, i, k)};
        if (pair.to >= 0) pairs[n++] = pair;
    }
    if (tgblas_is_zero(alpha)) return;
    const tgblas_row_pair *sorted =
        tgblas_sort_row_pairs(pairs, pairs + n, n, tgblas_radix_passes(desc->b_rows - 1));
    for (int64_t i = 0; i < n;) {
        const int64_t to = sorted[i].to;
        tgblas_clear_sums(sums, tgblas_sums_per_row(desc));
        for (; i < n && sorted[i].to == to; i++)
            tgblas_accumulate_row(desc, tgblas_element(&desc->a, sorted[i].from, 0, k), sums);
        tgblas_add_sums(desc, alpha, sums, tgblas_element(&desc->b, to, 0, k));
    }
}

/* The table is used if it takes no more memory than the sort. */
static inline void tgblas_run_index_add(tgblas_call *call, const tgblas_index_add_desc *desc) {
    const size_t pair_bytes = 2 * (size_t)desc->a_rows * sizeof(tgblas_row_pair),
                 row_bytes = (size_t)(tgblas_sums_per_row(desc) + 1) * sizeof(double);
    const bool uses_table = (size_t)desc->b_rows * row_bytes <= pair_bytes;
    tgblas_row_pair *pairs = (tgblas_row_pair *)tgblas_workspace(call, uses_table ? 0 : pair_bytes);
    double *sums =
        (double *)tgblas_workspace(call, uses_table ? (size_t)desc->b_rows * row_bytes : row_bytes);
    if (!tgblas_ok(call) || call->handle->recording) return;
    for (int64_t k = 0; k < desc->count; k++) {
        const tgblas_number alpha = tgblas_host_read(&desc->alpha, 0, 0, k);
        if (uses_table)
            tgblas_index_add_by_table(desc, k, alpha, sums);
        else
            tgblas_index_add_by_sorting(desc, k, alpha, pairs, sums);
    }
}

#endif
