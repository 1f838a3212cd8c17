/* Index-add on the host. A radix sort groups the rows of A by their destination, so that each group
 * can be summed in one row of doubles, however large B is. */
#ifndef TGBLAS_OPS_INDEX_ADD_HOST_H
#define TGBLAS_OPS_INDEX_ADD_HOST_H

#include "../../backend/host/elements.h"
#include "desc.h"

/* Row `from` of A goes to row `to` of B. */
typedef struct {
    int64_t from, to;
} tgblas_row_pair;

/* Lists the indices of matrix k that are in range, and returns how many there are. */
static inline int64_t tgblas_list_row_pairs(const tgblas_index_add_desc *desc, int64_t k,
                                            tgblas_row_pair *pairs) {
    int64_t n = 0;
    for (int64_t i = 0; i < desc->a_rows; i++) {
        const tgblas_row_pair pair = {
            i, tgblas_load_integer(desc->index.type, tgblas_element(&desc->index, i, 0, k))};
        if (pair.to >= 0 && pair.to < desc->b_rows)
            pairs[n++] = pair;
        else
            (void)tgblas_raise_error(desc->error_flag);
    }
    return n;
}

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

/* sums += row i of matrix k of A, not conjugated. The commonest types have loops of their own. */
static inline void tgblas_accumulate_row(const tgblas_index_add_desc *desc, int64_t i, int64_t k,
                                         tgblas_number *sums) {
    const void *row = tgblas_element(&desc->a, i, 0, k);
    const int64_t cols = desc->cols, stride = desc->a.stride[1];
    if (desc->a.type == TGBLAS_S)
        for (int64_t j = 0; j < cols; j++) sums[j].re += (double)((const float *)row)[j * stride];
    else if (desc->a.type == TGBLAS_D)
        for (int64_t j = 0; j < cols; j++) sums[j].re += ((const double *)row)[j * stride];
    else
        for (int64_t j = 0; j < cols; j++)
            sums[j] = tgblas_plus(sums[j], tgblas_load(desc->a.type, row, j * stride));
}

/* Adds the n sorted pairs of matrix k. A sum starts at -0, because adding -0 changes no number. */
static inline void tgblas_add_sorted_rows(const tgblas_index_add_desc *desc, int64_t k,
                                          const tgblas_row_pair *pairs, int64_t n,
                                          tgblas_number *sums) {
    const tgblas_type type = desc->b.type;
    const tgblas_number alpha = tgblas_host_read(&desc->alpha, 0, 0, k);
    if (tgblas_is_zero(alpha)) return;
    for (int64_t i = 0; i < n;) {
        const int64_t to = pairs[i].to;
        for (int64_t j = 0; j < desc->cols; j++) sums[j] = tgblas_number_of(-0.0, -0.0);
        for (; i < n && pairs[i].to == to; i++) tgblas_accumulate_row(desc, pairs[i].from, k, sums);
        void *row = tgblas_element(&desc->b, to, 0, k);
        for (int64_t j = 0; j < desc->cols; j++) {
            if (desc->a.conjugated) sums[j].im = -sums[j].im;
            const int64_t at = j * desc->b.stride[1];
            const tgblas_number term = tgblas_host_times(type, sums[j], desc->alpha.type, alpha);
            tgblas_store(type, row, at, tgblas_plus(tgblas_load(type, row, at), term));
        }
    }
}

static inline void tgblas_run_index_add(tgblas_call *call, const tgblas_index_add_desc *desc) {
    tgblas_row_pair *pairs =
        (tgblas_row_pair *)tgblas_workspace(call, 2 * (size_t)desc->a_rows * sizeof *pairs);
    tgblas_number *sums =
        (tgblas_number *)tgblas_workspace(call, (size_t)desc->cols * sizeof *sums);
    if (!pairs || !sums || call->handle->recording) return;
    const int32_t passes = tgblas_radix_passes(desc->b_rows - 1);
    for (int64_t k = 0; k < desc->count; k++) {
        const int64_t n = tgblas_list_row_pairs(desc, k, pairs);
        tgblas_add_sorted_rows(desc, k, tgblas_sort_row_pairs(pairs, pairs + n, n, passes), n,
                               sums);
    }
}

#endif
