/* The descriptor of an elementwise operation, or "map". Each back end defines:
 *
 *     tgblas_select_copy(from, to)    the path for a copy that BLAS could do
 *     tgblas_select_scal(alpha, x)    the same for scal
 *     tgblas_select_batched_map(to)   the same for axpy, swap, rot, geam and dgmm
 *     tgblas_select_mul()             the same for an elementwise product
 *     tgblas_run_map(device, desc)    runs a descriptor
 *     tgblas_run_copy(device, desc)   runs one whose op is TGBLAS_MAP_COPY */
#ifndef TGBLAS_OPS_ELEMENTWISE_DESC_H
#define TGBLAS_OPS_ELEMENTWISE_DESC_H

#include "../common/dispatch.h"

/* What becomes of the output, given the inputs in order:
 *
 *     COPY        x             x, converted to the output's type
 *     MUL, DIV    x, y, ...     x * y * ..., or x / y / ...
 *     ADDRESS     x             the address of x's element
 *     RELU, GELU  x, or x, y    that activation of x, or of x + y
 *     COMBINE     a, x, b, y    a x + b y, with any number of such pairs; on int it wraps
 *     SWAP        x, y          the output is x; x and y are exchanged
 *     ROT         x, y, c, s    the output is x; x and y are rotated
 *
 * A real factor multiplies the real and imaginary parts of a complex one separately, so an infinity
 * in one part does not make the other NaN. */
TGBLAS_HOST_DEVICE_TYPE(enum, tgblas_map_op,
                        {TGBLAS_MAP_COPY, TGBLAS_MAP_MUL, TGBLAS_MAP_DIV, TGBLAS_MAP_ADDRESS,
                         TGBLAS_MAP_RELU, TGBLAS_MAP_GELU, TGBLAS_MAP_COMBINE, TGBLAS_MAP_SWAP,
                         TGBLAS_MAP_ROT})

typedef struct {
    tgblas_iteration_space space;
    tgblas_map_op op;
    tgblas_region region; /* of each matrix; the rest is neither read nor written */
} tgblas_map_desc;

/* operands[0] is the output `to`. The axes are reordered, in `operands` too, so that the innermost
 * has the output's smallest stride. If `to` is flagged as a triangle, only that is mapped. */
static inline tgblas_map_desc tgblas_map_desc_of(tgblas_map_op op, const tgblas_view *to,
                                                 tgblas_operand *operands, int32_t operand_count) {
    tgblas_map_desc desc = {
        {{to->rows, to->cols, to->count}, operands, operand_count}, op, TGBLAS_EVERYWHERE};
    if (to->flags & TGBLAS_TRIANGLE) { /* rows and columns can be exchanged, but not merged */
        const bool is_lower = to->flags & TGBLAS_LOWER,
                   transposes = tgblas_abs(to->col_stride) < tgblas_abs(to->row_stride);
        if (transposes) tgblas_swap_axes(&desc.space, 0, 1);
        desc.region = is_lower != transposes ? TGBLAS_ON_AND_BELOW : TGBLAS_ON_AND_ABOVE;
    } else {
        tgblas_simplify(&desc.space);
    }
    return desc;
}

#endif
