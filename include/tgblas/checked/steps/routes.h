/* Routing: when a checked call leaves cuBLAS's own routine, and why. The figures are from an H100;
 * bench/routes measures them. */
#ifndef TGBLAS_CHECKED_STEPS_ROUTES_H
#define TGBLAS_CHECKED_STEPS_ROUTES_H

#include "../../backend/work.h"
#include "../views/view.h"

/* For tests and for placing the thresholds: every route at every size. */
#ifdef TGBLAS_ROUTE_EAGERLY
#define TGBLAS_FROM(threshold) ((int64_t)0 * (threshold))
#else
#define TGBLAS_FROM(threshold) (threshold)
#endif

/* scal and copy. cuBLAS moves one element a thread: as quick as a launch up to 1 MiB, then 1.2 to
 * 1.4 times slower on floats, but level on 16-byte elements. A matrix may cost it a launch a line.
 * mul always takes the kernel, which is level with dgmm when small and 2 to 19 times
 * faster after. */
static inline bool tgblas_pays_to_map(const tgblas_view *to) {
    const int64_t size = tgblas_size_of(to->type);
    if (to->count > 1 || (to->rows > 1 && to->cols > 1)) return true;
    return to->rows * to->cols * size >= TGBLAS_FROM(size < 16 ? 4 << 20 : INT64_MAX);
}

/* nrm2, asum, iamax and iamin always take the kernel: it is one launch to cuBLAS's two, and 1.05 to
 * 4 times faster when small. Besides, cuBLAS's iamax stops at a NaN that comes first. */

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

/* The kernels are 1.7 times faster than cuBLAS's batched routines or more, at any count. */
static inline bool tgblas_pays_for_small_product(int64_t m, int64_t n, int64_t k, int64_t count) {
    return count > 1 && k > 0 && tgblas_max(m, tgblas_max(n, k)) <= TGBLAS_SMALL;
}

/* A kernel made for one shape takes 0.2 s to compile, and a few products cost only their launch. */
static inline bool tgblas_pays_to_specialise(int64_t count) { return count >= TGBLAS_FROM(256); }

/* cuBLAS's syrk does not share k out among blocks, so a small C leaves most of the GPU idle. gemm
 * does, at twice the arithmetic and two more launches. The edges below are where it gains 1.1 to
 * 1.4 times; one step of 2 in n or of 4 in k beyond them, it is level or loses. */
static inline bool tgblas_pays_for_syrk_by_gemm(tgblas_type type, int64_t n, int64_t k) {
    const int64_t widest = tgblas_is_double(type) ? 256 : 512,
                  shortest = tgblas_is_double(type) ? 4096 : 1024;
    return k > 0 && k >= TGBLAS_FROM(n <= widest ? shortest : INT64_MAX);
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
