/* Elementwise operations on CUDA: when the kernel is faster than cuBLAS. */
#ifndef TGBLAS_OPS_ELEMENTWISE_CUDA_H
#define TGBLAS_OPS_ELEMENTWISE_CUDA_H

#include "desc.h"
#include "kernel.h"

/* cuBLAS may need a launch for each column of a matrix. On a vector it is as fast as the kernel
 * until bandwidth matters. */
static inline bool tgblas_map_beats_level_1(const tgblas_view *to) {
    const int64_t size = tgblas_size_of(to->type);
    if (to->count > 1 || (to->rows > 1 && to->cols > 1)) return true;
    return to->rows * to->cols * size >=
           (size < 16 ? TGBLAS_MAP_MIN_BYTES : TGBLAS_MAP_MIN_BYTES_Z);
}

/* To conjugate, cuBLAS needs a second pass. */
static inline tgblas_path tgblas_select_copy(const tgblas_view *from, const tgblas_view *to) {
    return tgblas_prefer_kernel_if((from->flags ^ to->flags) & TGBLAS_CONJUGATED ||
                                   tgblas_map_beats_level_1(to));
}

/* With a real alpha and a strided complex x, cuBLAS needs a pass for each of the two parts. */
static inline tgblas_path tgblas_select_scal(const tgblas_coefficient *alpha,
                                             const tgblas_view *x) {
    return tgblas_prefer_kernel_if(tgblas_map_beats_level_1(x) ||
                                   (tgblas_is_real_for(alpha, x) && tgblas_abs(x->row_stride) > 1));
}

static inline tgblas_path tgblas_select_batched_map(const tgblas_view *to) {
    return tgblas_prefer_kernel_if(to->count > 1 &&
                                   to->rows * to->cols <= TGBLAS_BATCHED_MAP_MAX_ELEMENTS);
}

/* The kernel is level with dgmm on short vectors, and 2 to 19 times faster on long ones. */
static inline tgblas_path tgblas_select_mul(void) { return TGBLAS_PREFER_KERNEL; }

#endif
