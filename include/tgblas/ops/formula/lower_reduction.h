/* Lowering of sum, prod, mean, max, min, argmax and argmin, and of running sums. Empty and constant
 * inputs need no loop. */
#ifndef TGBLAS_OPS_FORMULA_LOWER_REDUCTION_H
#define TGBLAS_OPS_FORMULA_LOWER_REDUCTION_H

#include "lower.h"

/* The result of reducing no values of that type. */
TGBLAS_COLD int32_t tgblas_identity_node(tgblas_dag *dag, int32_t op, tgblas_type type) {
    if (tgblas_is_arg_reduction(op)) return tgblas_integer_node(dag, -1);
    if (op == TGBLAS_IR_REDUCE_SUM) return tgblas_constant_node(dag, type, 0);
    if (op == TGBLAS_IR_REDUCE_PRODUCT)
        return type == TGBLAS_INT64 ? tgblas_integer_node(dag, 1) : tgblas_real_node(dag, type, 1);
    if (type == TGBLAS_INT64)
        return tgblas_integer_node(dag, op == TGBLAS_IR_REDUCE_MAX ? INT64_MIN : INT64_MAX);
    return tgblas_real_node(dag, type,
                            op == TGBLAS_IR_REDUCE_MAX ? -TGBLAS_INFINITY : TGBLAS_INFINITY);
}

/* Whether node n of `input` has one value all along `axes`. A loop is then not just wasteful: an
 * empty operand needs no memory, so such an axis can be huge, as in sum(row_sum(A)) for an A of
 * 2^62 x 0. */
static inline bool tgblas_is_constant_along(const tgblas_dag *dag, int32_t n,
                                            const tgblas_expr *input, uint8_t axes) {
    return !input->in_triangle &&
           !(axes & (tgblas_varying_axes(tgblas_value_shape(&dag->nodes[n])) |
                     tgblas_axes_with(input->shape, TGBLAS_SIZE_FREE)));
}

/* Reduces node n of `input` along axes that are not empty. `type` is that of the result, unless the
 * result is an index, which counts in row-major order. */
TGBLAS_COLD int32_t tgblas_reduce_node(tgblas_dag *dag, int32_t op, tgblas_type type, int32_t n,
                                       const tgblas_expr *input, uint8_t axes) {
    if (!n) return 0;
    const bool is_search = tgblas_is_arg_reduction(op);
    if (axes &&
        (op == TGBLAS_IR_REDUCE_PRODUCT || !tgblas_is_constant_along(dag, n, input, axes))) {
        int32_t index = 0;
        for (int32_t axis = 0; axis < 2 && is_search; axis++) {
            if (!(axes >> axis & 1)) continue;
            if (index)
                index = tgblas_intern_op(dag, TGBLAS_IR_MULTIPLY, TGBLAS_INT64, index,
                                         tgblas_count_node(dag, TGBLAS_INT64, input->shape, 2), 0);
            index = tgblas_combine_optional(
                dag, TGBLAS_IR_ADD, index, tgblas_position_node(dag, axis, input->shape.dim[axis]));
        }
        tgblas_node node =
            tgblas_make_node(op, is_search ? +TGBLAS_INT64 : type, n, index, input->in_triangle);
        node.shape = input->shape;
        node.reduced_axes = axes;
        return tgblas_intern(dag, node);
    }

    /* The input is a single value, perhaps repeated, or masked out. */
    if (is_search) n = tgblas_integer_node(dag, 0);
    if (op == TGBLAS_IR_REDUCE_SUM && axes) {
        const tgblas_type wide = type == TGBLAS_INT64 ? type : +TGBLAS_D;
        const int32_t count = tgblas_count_node(dag, wide, input->shape, axes);
        n = tgblas_intern_op(dag, TGBLAS_IR_MULTIPLY, wide, tgblas_round_to(dag, n, wide), count,
                             0);
        return tgblas_round_to(dag, n, type);
    }
    return input->in_triangle
               ? tgblas_select_node(dag, input->in_triangle, n, tgblas_identity_node(dag, op, type))
               : n;
}

/* The mean of the real node n of `input`. The sum is divided while it is still a double. */
TGBLAS_COLD int32_t tgblas_mean_node(tgblas_dag *dag, int32_t n, const tgblas_expr *input,
                                     uint8_t axes) {
    if (!n || tgblas_is_constant_along(dag, n, input, axes)) return n;
    const int32_t sum = tgblas_round_to(
        dag, tgblas_reduce_node(dag, TGBLAS_IR_REDUCE_SUM, TGBLAS_D, n, input, axes), TGBLAS_D);
    const int32_t count =
        input->in_triangle
            ? tgblas_round_to(dag,
                              tgblas_reduce_node(dag, TGBLAS_IR_REDUCE_SUM, TGBLAS_INT64,
                                                 tgblas_integer_node(dag, 1), input, axes),
                              TGBLAS_D)
            : tgblas_count_node(dag, TGBLAS_D, input->shape, axes);
    const tgblas_type type = tgblas_type_of_node(dag, n);
    tgblas_node quotient = tgblas_make_node(TGBLAS_IR_DIVIDE, TGBLAS_D, sum, count, 0);
    quotient.instr.detail = type == TGBLAS_S;
    return tgblas_round_to(dag, tgblas_intern(dag, quotient), type);
}

/* A pseudo-opcode, which tgblas_lower_reduction expands. */
enum { TGBLAS_IR_REDUCE_MEAN = TGBLAS_IR_REDUCE_ARGMIN + 1 };

TGBLAS_COLD tgblas_expr tgblas_lower_reduction(tgblas_dag *dag, int32_t op, uint8_t axes,
                                               tgblas_expr input) {
    /* Resolve the free sizes of row() and col() from the input's operands. Any that remain free are
     * resolved by the output. */
    tgblas_sym_shape known = input.shape;
    for (int32_t axis = 0; axis < 3; axis++)
        if (known.dim[axis] == TGBLAS_SIZE_ONE || known.dim[axis] == TGBLAS_SIZE_FREE)
            known.dim[axis] =
                known.dim[axis] == TGBLAS_SIZE_FREE && input.has_array && axes >> axis & 1
                    ? TGBLAS_SIZE_ONE
                    : TGBLAS_SIZE_FREE;
    input = tgblas_rebuild_expr(dag, input, known, false);
    axes &= tgblas_varying_axes(input.shape);

    /* Doubles that a comparison of floats selected are reduced as floats. */
    const bool is_mean = op == TGBLAS_IR_REDUCE_MEAN;
    if (input.promotion == TGBLAS_PROMOTION_NARROW)
        tgblas_convert_floating(dag, &input, tgblas_promoted_type(dag, input.promotion));
    if (is_mean && tgblas_is_integer_node(dag, input.re))
        input.re = tgblas_round_to(dag, input.re, TGBLAS_D);
    const tgblas_type type = tgblas_type_of_node(dag, input.re);

    tgblas_expr result = tgblas_expr_of(0);
    result.shape = tgblas_without_axes(input.shape, axes);
    result.has_array = input.has_array;
    if (type == TGBLAS_S && (is_mean || !tgblas_is_arg_reduction(op)))
        result.promotion = input.promotion;
    if (axes & tgblas_axes_with(input.shape, TGBLAS_SIZE_ZERO)) {
        const bool is_infinite =
            type == TGBLAS_INT64 && (op == TGBLAS_IR_REDUCE_MAX || op == TGBLAS_IR_REDUCE_MIN);
        result.re = is_mean ? tgblas_real_node(dag, type, TGBLAS_NAN)
                            : tgblas_identity_node(dag, op, is_infinite ? +TGBLAS_D : type);
        result.im = input.im ? result.re : 0;
        dag->has_infinite_integer |= is_infinite;
        return result;
    }
    result.re = is_mean ? tgblas_mean_node(dag, input.re, &input, axes)
                        : tgblas_reduce_node(dag, op, type, input.re, &input, axes);
    result.im = is_mean ? tgblas_mean_node(dag, input.im, &input, axes)
                        : tgblas_reduce_node(dag, op, type, input.im, &input, axes);
    result.fault =
        tgblas_reduce_node(dag, TGBLAS_IR_REDUCE_MAX, TGBLAS_INT64, input.fault, &input, axes);
    return result;
}

/* The running sum of node n of `input`. Positions outside a triangle add nothing. */
TGBLAS_COLD int32_t tgblas_scan_node(tgblas_dag *dag, int32_t n, const tgblas_expr *input,
                                     uint8_t axes) {
    if (!n) return 0;
    if (input->in_triangle) n = tgblas_select_node(dag, input->in_triangle, n, 0);
    tgblas_node node = tgblas_make_node(TGBLAS_IR_SCAN, tgblas_type_of_node(dag, n), n, 0, 0);
    node.instr.bits = axes;
    node.shape = input->shape;
    tgblas_check_scan(dag, &node);
    return tgblas_intern(dag, node);
}

/* `axes` is 3 for cumsum. A fault in one element counts for its whole line. */
TGBLAS_COLD tgblas_expr tgblas_lower_scan(tgblas_dag *dag, uint8_t axes, tgblas_expr x) {
    const uint8_t varying = axes & tgblas_varying_axes(x.shape);
    if (!varying) return x;
    if (x.promotion == TGBLAS_PROMOTION_NARROW)
        tgblas_convert_floating(dag, &x, tgblas_promoted_type(dag, x.promotion));
    if (tgblas_type_of_node(dag, x.re) != TGBLAS_S) x.promotion = TGBLAS_PROMOTION_SCALAR;
    x.re = tgblas_scan_node(dag, x.re, &x, varying);
    x.im = tgblas_scan_node(dag, x.im, &x, varying);
    if (!x.fault) return x;
    tgblas_node fault =
        tgblas_make_node(TGBLAS_IR_REDUCE_MAX, TGBLAS_INT64, x.fault, 0, x.in_triangle);
    fault.instr.bits = TGBLAS_FAULTS_OF_SCAN;
    fault.shape = x.shape;
    fault.reduced_axes = varying;
    x.fault = tgblas_intern(dag, fault);
    return x;
}

#endif
