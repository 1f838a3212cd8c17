/* Which path a product takes on CUDA. The thresholds, and the measurements behind them, are in
 * backend/cuda/tuning.h. */
#ifndef TGBLAS_OPS_GEMM_CUDA_SELECT_H
#define TGBLAS_OPS_GEMM_CUDA_SELECT_H

#include "../../backend/cuda/tuning.h"
#include "via_gemm.h"

/* Whether one size of a product is long enough for the tall-skinny and split-K paths. */
static inline bool tgblas_is_long(int64_t size) {
    return size > 2 * TGBLAS_SMALL_SIZE && size >= TGBLAS_GEMM_LONG_SIZE;
}

static inline bool tgblas_is_long_product(const tgblas_view *A, const tgblas_view *C) {
    /* The OR of the sizes is at least the largest. */
    return tgblas_is_long(C->rows | C->cols | A->cols) ||
           (C->flags & TGBLAS_TRIANGLE && A->cols >= TGBLAS_SYRK_VIA_GEMM_MIN_K);
}

/* Whether a product with a small C has long enough sums to split among thread blocks. */
static inline bool tgblas_suits_split_k(const tgblas_view *C, int64_t k) {
    const bool wastes_cublas_tiles = !tgblas_is_double(C->type) &&
                                     tgblas_min(C->rows, C->cols) > 1 &&
                                     tgblas_max(C->rows, C->cols) <= TGBLAS_SPLIT_K_TINY_SIZE;
    if (wastes_cublas_tiles && k >= TGBLAS_SPLIT_K_TINY_MIN_K && tgblas_is_large_batch(C->count))
        return true;
    return tgblas_is_long(k) ||
           (k >= TGBLAS_SPLIT_K_BATCH_MIN_K &&
            tgblas_is_long(tgblas_min(C->count, TGBLAS_SPLIT_K_BATCH_MAX_COUNT) * k));
}

/* Whether zgemm, on tensor cores, is faster than the split-K kernel. */
static inline bool tgblas_zgemm_beats_split_k(const tgblas_product *p) {
    const tgblas_view *C = &p->C;
    const int64_t least =
        C->flags & TGBLAS_TRIANGLE ? TGBLAS_ZGEMM_TRIANGLE_MIN_SIZE : TGBLAS_ZGEMM_MIN_SIZE;
    return C->type == TGBLAS_Z && C->count == 1 && tgblas_min(C->rows, C->cols) >= least &&
           tgblas_gemm_needs_no_copy(p);
}

/* Whether gemm is faster than syrk or herk, for an n x n triangle of C. */
static inline bool tgblas_gemm_beats_syrk(const tgblas_view *C, int64_t k) {
    const bool is_double = tgblas_is_double(C->type);
    return C->flags & TGBLAS_TRIANGLE && k > 0 &&
           k >= (is_double ? TGBLAS_SYRK_VIA_GEMM_MIN_K_DOUBLE : TGBLAS_SYRK_VIA_GEMM_MIN_K) &&
           C->rows <= (is_double ? TGBLAS_SYRK_VIA_GEMM_MAX_N_DOUBLE : TGBLAS_SYRK_VIA_GEMM_MAX_N);
}

/* Whether the medium kernel can do the product. */
static inline bool tgblas_medium_gemm_takes(const tgblas_product *p) {
    const tgblas_view *A = &p->A, *B = &p->B;
    if ((A->row_stride != 1 && A->col_stride != 1) || (B->row_stride != 1 && B->col_stride != 1))
        return false;
    if (!(p->structure & TGBLAS_RANK_2K)) return true;
    /* A and the transpose of B take each other's places in one kernel. */
    const bool conjugations_differ = (A->flags ^ B->flags) & TGBLAS_CONJUGATED,
               hermitian = p->structure & TGBLAS_HERMITIAN;
    return (A->row_stride == 1) == (B->col_stride == 1) &&
           (!tgblas_is_complex(p->C.type) || conjugations_differ == hermitian);
}

/* Whether the medium kernel is faster than a path through cuBLAS's gemm. */
static inline bool tgblas_medium_gemm_is_faster(const tgblas_call *call, const tgblas_product *p) {
    const tgblas_view *A = &p->A, *C = &p->C;
    const int64_t m = C->rows, n = C->cols, k = A->cols, side = TGBLAS_CUBLAS_TILE_SIDE;
    if (tgblas_min(m, n) <= TGBLAS_SMALL_SIZE ||
        tgblas_max(tgblas_max(m, n), k) > TGBLAS_MEDIUM_GEMM_MAX_SIZE ||
        m * n * C->count < TGBLAS_MEDIUM_GEMM_MIN_ELEMENTS)
        return false;
    if (call->ctx->precision == BLAS_PRECISION_TF32 && !tgblas_is_double(C->type)) return false;
    const bool is_symmetric = p->structure & TGBLAS_A_SYMMETRIC,
               is_rank_2k = p->structure & TGBLAS_RANK_2K;
    /* The kernel skips half the terms of a triangle. A rank-2k update has twice as many. */
    if ((A->flags | C->flags) & TGBLAS_TRIANGLE && !is_symmetric && !is_rank_2k) return true;
    return 100 * m * n <
           tgblas_medium_gemm_max_fill(is_symmetric, is_rank_2k && C->type == TGBLAS_C) *
               tgblas_round_up(m, side) * tgblas_round_up(n, side);
}

static inline tgblas_product_path tgblas_select_single_product(const tgblas_product *p) {
    const int64_t shorter = tgblas_min(p->C.rows, p->C.cols),
                  longer = tgblas_max(p->C.rows, p->C.cols), k = p->A.cols;
    if (k > 0 && tgblas_max(shorter, k) <= TGBLAS_SMALL_SIZE && tgblas_is_long(longer))
        return TGBLAS_PRODUCT_TALL_SKINNY;
    return tgblas_gemm_beats_syrk(&p->C, k) && tgblas_gemm_needs_no_copy(p)
               ? TGBLAS_PRODUCT_VIA_GEMM
               : TGBLAS_PRODUCT_BLAS;
}

/* Whether the generic kernel does a batch of small products in about the time of a launch. */
static inline bool tgblas_is_launch_bound(const tgblas_view *C, int64_t longest) {
    return longest <= TGBLAS_GENERIC_GEMM_MAX_SIZE &&
           C->rows * C->cols * C->count <= TGBLAS_GENERIC_GEMM_MAX_ELEMENTS;
}

/* cuBLAS has a batched routine only for the general product. With any structure, the BLAS path is a
 * launch for each matrix. */
static inline tgblas_product_path tgblas_select_batched_product(const tgblas_call *call,
                                                                const tgblas_product *p) {
    const tgblas_view *A = &p->A, *C = &p->C;
    const int64_t m = C->rows, n = C->cols, k = A->cols, count = C->count,
                  longest = tgblas_max(tgblas_max(m, n), k);
    const bool fits_batched_gemm =
        !((A->flags | C->flags) & TGBLAS_TRIANGLE) && !tgblas_has_per_matrix_scalars(p);

    if (k == 0) return fits_batched_gemm ? TGBLAS_PRODUCT_BLAS : TGBLAS_PRODUCT_GENERIC;
    /* The generic kernel cannot work in place. */
    if (!(p->structure & TGBLAS_C_IS_B) && tgblas_is_launch_bound(C, longest))
        return TGBLAS_PRODUCT_GENERIC;
    if (longest <= TGBLAS_SMALL_SIZE && tgblas_is_large_batch(count)) return TGBLAS_PRODUCT_SMALL;
    if (longest <=
        (fits_batched_gemm || count == 2 ? TGBLAS_GENERIC_GEMM_MAX_SIZE : TGBLAS_SMALL_SIZE))
        return TGBLAS_PRODUCT_GENERIC;
    if (k == 1) /* an outer product is elementwise work */
        return m * n <= TGBLAS_BATCHED_MAP_MAX_ELEMENTS ? TGBLAS_PRODUCT_GENERIC
                                                        : TGBLAS_PRODUCT_BLAS;

    const bool is_trmv =
        n == 1 && A->flags & TGBLAS_TRIANGLE && !(p->structure & TGBLAS_A_SYMMETRIC);
    if (!fits_batched_gemm && !is_trmv && longest <= tgblas_max_tile_size(C->type) &&
        tgblas_is_large_batch(count))
        return TGBLAS_PRODUCT_SMALL;
    if (tgblas_medium_gemm_is_faster(call, p) && tgblas_medium_gemm_takes(p))
        return TGBLAS_PRODUCT_MEDIUM;
    if (fits_batched_gemm) return TGBLAS_PRODUCT_BLAS;

    if (n == 1 && A->flags & TGBLAS_TRIANGLE) /* symv or trmv */
        return m <= TGBLAS_BAND_GEMV_MAX_ROWS && m < TGBLAS_BAND_GEMV_ROWS_PER_LAUNCH * count
                   ? TGBLAS_PRODUCT_BAND
                   : TGBLAS_PRODUCT_BLAS;
    if (tgblas_gemm_beats_syrk(C, k) ||
        (m <= TGBLAS_VIA_GEMM_MAX_ROWS && count >= TGBLAS_VIA_GEMM_MIN_COUNT))
        return TGBLAS_PRODUCT_VIA_GEMM;
    return TGBLAS_PRODUCT_BLAS;
}

TGBLAS_COLD tgblas_product_path tgblas_select_product(const tgblas_call *call,
                                                      const tgblas_product *p) {
    const tgblas_view *C = &p->C;
    if (tgblas_is_16(p->A.type)) return TGBLAS_PRODUCT_BLAS; /* for its tensor cores */
    if (tgblas_max(C->rows, C->cols) <= TGBLAS_SMALL_SIZE && tgblas_suits_split_k(C, p->A.cols)) {
        if (!tgblas_zgemm_beats_split_k(p)) return TGBLAS_PRODUCT_SPLIT_K;
        return C->flags & TGBLAS_TRIANGLE ? TGBLAS_PRODUCT_VIA_GEMM : TGBLAS_PRODUCT_BLAS;
    }
    return C->count == 1 ? tgblas_select_single_product(p) : tgblas_select_batched_product(call, p);
}

#endif
