/* Routing: when a checked call leaves cuBLAS's own routine, and why. The figures are from an H100;
 * bench/routes measures them. */
#ifndef TGBLAS_CHECKED_STEPS_ROUTES_H
#define TGBLAS_CHECKED_STEPS_ROUTES_H

#include "../../backend/solver_work.h"
#include "../../view/view.h"

/* scal and copy. cuBLAS moves one element a thread: as quick as a launch up to 1 MiB, then 1.2 to
 * 1.4 times slower on floats, but level on 16-byte elements. A matrix may cost it a launch a line.
 * mul always takes the kernel, which is level with dgmm when small and 2 to 19 times
 * faster after. */
static inline bool tgblas_pays_to_map(const tgblas_view *to) {
    const int64_t size = tgblas_size_of(to->type);
    if (to->count > 1 || (to->rows > 1 && to->cols > 1)) return true;
    return to->rows * to->cols * size >= TGBLAS_FROM(size < 16 ? 4 << 20 : INT64_MAX);
}

/* axpy, swap, rot, geam and dgmm. Past this size a launch for each matrix costs nothing, and
 * cuBLAS transposes faster. */
static inline bool tgblas_pays_to_map_batch(const tgblas_view *to) {
    return to->count > 1 && to->rows * to->cols <= 1 << 20;
}

/* A batch of dot products takes the kernel. nrm2, asum, iamax and iamin always take the kernel: it
 * is one launch to cuBLAS's two, and 1.05 to 4 times faster when small. Besides, cuBLAS's iamax
 * stops at a NaN that comes first. */

/* trmv always takes the kernel, because cuBLAS's multiplies by the other triangle. In place, one
 * block does it all. Many blocks need a copy of x, and so a second launch. */
static inline bool tgblas_pays_to_copy_for_trmv(int64_t n) {
    return n > 32 && n > TGBLAS_FROM(128);
}

/* trmm, trsm and trsv. Keeping B and mending it costs two more launches, so the kernel does a small
 * problem alone. */
static inline bool tgblas_pays_to_mend(int64_t n, int64_t columns) {
    return n > 4 + TGBLAS_FROM(columns <= 1024 ? 60 : 28);
}

/* A batch of trsv. The kernel gives each system one warp, and cuBLAS a launch. */
static inline bool tgblas_pays_to_solve_together(int64_t n, int64_t count) {
    return count > 1 && n <= 32 * count;
}

/* A batch of trmv. Its own kernel gives each of these matrices a whole block. */
static inline bool tgblas_pays_for_trmv_as_product(int64_t n, int64_t count) {
    return n <= 128 && tgblas_is_large_batch(count);
}

/* cuBLAS's syrk does not share k out among blocks, so a small C leaves most of the GPU idle. gemm
 * does, at twice the arithmetic and one more launch. The edges below are where it gains 1.1 to
 * 1.4 times; one step of 2 in n or of 4 in k beyond them, it is level or loses. */
static inline bool tgblas_pays_for_syrk_by_gemm(tgblas_type type, int64_t n, int64_t k) {
    const int64_t widest = tgblas_is_double(type) ? 256 : 512,
                  shortest = tgblas_is_double(type) ? 4096 : 1024;
    return k > 0 && k >= TGBLAS_FROM(n <= widest ? shortest : INT64_MAX);
}

/* The ways to do a product; see products.h. */
typedef enum {
    TGBLAS_BY_BLAS,
    TGBLAS_BY_ANY_PRODUCT,
    TGBLAS_BY_SMALL_PRODUCT,
    TGBLAS_BY_BAND_PRODUCT,
    TGBLAS_BY_LONG_PRODUCT,
    TGBLAS_BY_DEEP_PRODUCT,
    TGBLAS_BY_GEMM
} tgblas_route;

/* From here one product with two small sizes is worth a kernel made for them. */
static inline bool tgblas_is_long(int64_t size) {
    return size > 2 * (int64_t)TGBLAS_SMALL_SIZE && size >= TGBLAS_FROM(65536);
}

/* The same for sums, which a batch has more of. In single precision cuBLAS's tiles waste most of
 * their arithmetic on a C of up to 16x16, so there much shorter sums pay. */
static inline bool tgblas_is_deep(const tgblas_view *C, int64_t k) {
    if (!tgblas_is_double(C->type) && tgblas_max(C->rows, C->cols) <= 16 &&
        tgblas_min(C->rows, C->cols) > 1 && k >= 256 && tgblas_is_large_batch(C->count))
        return true;
    return tgblas_is_long(k) || (k >= 1024 && tgblas_is_long(tgblas_min(C->count, 64) * k));
}

/* For long sums, zgemm on tensor cores is 1.2 times faster than the kernel, if it needs no copy.
 * For a triangle that holds only at 32 columns. */
static inline bool tgblas_pays_for_deep_gemm(const tgblas_view *C) {
    return C->type == TGBLAS_Z && C->count == 1 &&
           tgblas_min(C->rows, C->cols) > (C->flags & TGBLAS_TRIANGLE ? 31 : 24);
}

/* As many blocks as an H100 runs at once, if each has something to do. A thread's sum is serial, so
 * in single precision more waves of blocks keep each block to 65536 terms. */
static inline int64_t tgblas_parts_for(tgblas_type type, int64_t k, int64_t count) {
    const int64_t wave = tgblas_max(tgblas_min(k / 128, 528 / count), 1);
    return tgblas_is_double(type) ? wave : wave * tgblas_ceil_div(k, wave * 65536);
}

/* Updates of a whole symmetric matrix. A kernel's stores to the second triangle are not coalesced,
 * which matters only for a matrix too large for the small product; that takes a transposing copy.
 */
static inline bool tgblas_pays_to_mirror_in_kernel(int64_t n) {
    return n <= 2 * (int64_t)TGBLAS_SMALL_SIZE;
}

/* cuBLAS's update and that copy are two launches, so this is the threshold for a batch of two. */
static inline bool tgblas_pays_to_update_in_one_launch(int64_t n, int64_t k) {
    return tgblas_max(n, k) <= 16;
}

/* Most single products need look no further. */
static inline bool tgblas_may_route(const tgblas_view *A, const tgblas_view *C) {
    return C->count > 1 || A->flags & TGBLAS_BANDED ||
           tgblas_is_long(C->rows | C->cols | A->cols) ||
           (C->flags & TGBLAS_TRIANGLE && A->cols >= TGBLAS_FROM(1024));
}

static inline tgblas_route tgblas_route_for_one(const tgblas_view *A, const tgblas_view *C) {
    const int64_t shorter = tgblas_min(C->rows, C->cols), longer = tgblas_max(C->rows, C->cols),
                  k = A->cols;

    if (k > 0 && tgblas_max(shorter, k) <= TGBLAS_SMALL_SIZE && tgblas_is_long(longer))
        return TGBLAS_BY_LONG_PRODUCT;
    return C->flags & TGBLAS_TRIANGLE && tgblas_pays_for_syrk_by_gemm(C->type, longer, k)
               ? TGBLAS_BY_GEMM
               : TGBLAS_BY_BLAS;
}

/* cuBLAS has a batched routine only for the general product. Up to 16 the kernels are 1.7 times
 * faster than that or more, at any count. The other routines take a launch for each matrix. That is
 * still up to 1.6 times faster for two matrices past 16, or for symv with 32 rows for each matrix,
 * because then a thread of ours takes longer over its sum. Where the factors fit a block, the small
 * kernel is 1.1 to 3 times faster than the way through gemm. */
static inline tgblas_route tgblas_route_for(const tgblas_view *A, const tgblas_view *C,
                                            bool scalars_vary) {
    const int64_t m = C->rows, n = C->cols, k = A->cols, count = C->count,
                  longest = tgblas_max(tgblas_max(m, n), k);
    const bool is_general = !((A->flags | C->flags) & TGBLAS_TRIANGLE) && !scalars_vary;
    if (tgblas_max(m, n) <= TGBLAS_SMALL_SIZE && tgblas_is_deep(C, k))
        return TGBLAS_BY_DEEP_PRODUCT;
    if (count == 1) return tgblas_route_for_one(A, C);
    if (k == 0) return is_general ? TGBLAS_BY_BLAS : TGBLAS_BY_ANY_PRODUCT;
    if (longest <= TGBLAS_SMALL_SIZE && tgblas_is_large_batch(count))
        return TGBLAS_BY_SMALL_PRODUCT;
    if (longest <= (is_general || count == 2 ? 16 : TGBLAS_SMALL_SIZE) ||
        (k == 1 && m * n <= 1 << 20))
        return TGBLAS_BY_ANY_PRODUCT;
    if (is_general || k == 1) return TGBLAS_BY_BLAS;
    if (n == 1 && A->flags & TGBLAS_TRIANGLE)
        return m <= 2048 && m < 32 * count ? TGBLAS_BY_BAND_PRODUCT : TGBLAS_BY_BLAS;
    if (longest <= tgblas_max_tile_size(C->type) && tgblas_is_large_batch(count))
        return TGBLAS_BY_SMALL_PRODUCT;
    if (C->flags & TGBLAS_TRIANGLE && tgblas_pays_for_syrk_by_gemm(C->type, m, k))
        return TGBLAS_BY_GEMM;
    return m <= 1024 && count >= 4 ? TGBLAS_BY_GEMM : TGBLAS_BY_BLAS;
}

/* A batch of trsm, and the solvers' own. In blocks, most of the work is one batched gemm's. */
static inline bool tgblas_pays_to_solve_in_blocks(int64_t sides, int64_t count) {
    return sides > 1 && count > 1 && count >= TGBLAS_FROM(16);
}

/* cuSOLVER takes one matrix at a time. Our steps take as long for a few as for one, which is as
 * long as cuSOLVER takes for 2 LUs or 4 Choleskys of 512 rows. Our QR has one block for each
 * matrix, and cuSOLVER's takes some 10 us for each column, as long as that block takes for 32,768
 * elements. */
static inline bool tgblas_pays_to_use_library(tgblas_method method, int64_t m, int64_t n,
                                              int64_t sides, int64_t count) {
    if (!TGBLAS_FROM(1)) return false;
    if (method == TGBLAS_BY_QR) return m * (n + sides) / 32768 >= count;
    return method == TGBLAS_BY_LU ? count <= 1 + (n >= 512) + n / 2048 : count <= 3 + n / 512;
}

/* How many columns of an LU one launch factors: as many as fit a block, if that is 8 or more. */
static inline int64_t tgblas_panel_for(tgblas_type type, int64_t n) {
    const int64_t fit = 32768 / (tgblas_next_power_of_two(n) * tgblas_size_of(type));
    return fit < 8 ? 16 : tgblas_min(fit, TGBLAS_SMALL_SIZE);
}

/* Splitting gains 1.3 times or more from these sizes, and needs enough tiles to fill the GPU. */
static inline bool tgblas_pays_to_split(int64_t m, int64_t n, int64_t k) {
    return k > 0 && tgblas_min(k, tgblas_min(m, n)) >= TGBLAS_FROM(1024) &&
           m * n >= TGBLAS_FROM(1 << 22);
}

/* The error of a split product is set by its slices: on uniform data, the worst case, 3e-7 for 256
 * and 7e-7 for 512. That of sgemm grows as the root of k, from 4e-7 at 1024 and 8e-7 at 4096. */
static inline int32_t tgblas_slice_for(int64_t k) { return k < 4096 ? 256 : 512; }

#endif
