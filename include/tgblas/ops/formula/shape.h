/* Symbolic shapes. How a formula compiles depends only on which of its operands' sizes are equal, 0
 * or 1. So the compiler sees each size as a symbolic dimension, called its size class, and one
 * compiled formula serves all calls with the same pattern of sizes.
 *
 * A set of axes is a bit mask: 1 for the row index, 2 for the column index, and 4 for the batch. */
#ifndef TGBLAS_OPS_FORMULA_SHAPE_H
#define TGBLAS_OPS_FORMULA_SHAPE_H

#include "arguments.h"

/* A size class is an index into tgblas_bindings.size_of_class. The first three are fixed. FREE is
 * the size of row(), col() or item() until an operand or the output determines it. */
enum {
    TGBLAS_SIZE_ONE,
    TGBLAS_SIZE_ZERO,
    TGBLAS_SIZE_FREE,
    TGBLAS_MAX_SIZE_CLASSES = 3 + 3 * TGBLAS_MAX_FORMULA_OPERANDS
};
typedef struct {
    uint8_t dim[4]; /* the size classes of rows, columns and batch count; dim[3] is 0 */
} tgblas_sym_shape;

static inline tgblas_sym_shape tgblas_make_shape(uint8_t rows, uint8_t cols, uint8_t count) {
    const tgblas_sym_shape shape = {{rows, cols, count, 0}};
    return shape;
}

static inline tgblas_sym_shape tgblas_transposed_shape(tgblas_sym_shape s) {
    return tgblas_make_shape(s.dim[1], s.dim[0], s.dim[2]);
}

static inline bool tgblas_shapes_equal(tgblas_sym_shape a, tgblas_sym_shape b) {
    return !memcmp(&a, &b, sizeof a);
}

/* The set of axes that have that size class. */
static inline uint8_t tgblas_axes_with(tgblas_sym_shape s, uint8_t size) {
    return (uint8_t)((s.dim[0] == size) | (s.dim[1] == size) << 1 | (s.dim[2] == size) << 2);
}

/* The set of axes whose size is not 1. */
static inline uint8_t tgblas_varying_axes(tgblas_sym_shape s) {
    return tgblas_axes_with(s, TGBLAS_SIZE_ONE) ^ 7;
}

/* The shape with size 1 on those axes. */
static inline tgblas_sym_shape tgblas_without_axes(tgblas_sym_shape s, uint8_t axes) {
    for (int32_t axis = 0; axis < 3; axis++)
        if (axes >> axis & 1) s.dim[axis] = TGBLAS_SIZE_ONE;
    return s;
}

/* The shape that both broadcast to. Where their sizes conflict, it has a's. */
TGBLAS_COLD tgblas_sym_shape tgblas_broadcast_shapes(tgblas_sym_shape a, tgblas_sym_shape b) {
    for (int32_t axis = 0; axis < 3; axis++)
        if (a.dim[axis] == TGBLAS_SIZE_ONE ||
            (a.dim[axis] == TGBLAS_SIZE_FREE && b.dim[axis] != TGBLAS_SIZE_ONE))
            a.dim[axis] = b.dim[axis];
    return a;
}

static inline bool tgblas_broadcasts_to(tgblas_sym_shape value, tgblas_sym_shape target) {
    for (int32_t axis = 0; axis < 3; axis++)
        if (value.dim[axis] != TGBLAS_SIZE_ONE && value.dim[axis] != TGBLAS_SIZE_FREE &&
            value.dim[axis] != target.dim[axis])
            return false;
    return true;
}

#endif
