/* Lowering to the DAG: tgblas_expr, which is the value of an expression, and its type promotion,
 * broadcasting, conditionals and operand reads.
 *
 * There are no branches. Both arms of a ?: are computed, and an operation that cannot be done gives
 * 0. So each expression carries a fault code beside its value. A ?: selects the fault as it does
 * the value, and only an assignment raises it. */
#ifndef TGBLAS_OPS_FORMULA_LOWER_H
#define TGBLAS_OPS_FORMULA_LOWER_H

#include "check_ambiguity.h"

/* Type promotion in a float formula. The highest class among an operation's arguments decides
 * whether floating work is done in float or in double. */
enum {
    TGBLAS_PROMOTION_SCALAR, /* literals, numbers, positions and reductions of integers: double */
    TGBLAS_PROMOTION_NARROW, /* 8- and 16-bit integer arrays, and comparisons of floats: float,
                                unless the output is wider than a float */
    TGBLAS_PROMOTION_WIDE,   /* int and int64_t arrays: double */
    TGBLAS_PROMOTION_FLOAT   /* floating arrays: float */
};

/* The first four fields are nodes, and all but `re` may be 0, for absent. */
typedef struct {
    int32_t re, im;
    int32_t fault;       /* an integer: a fault code if positive */
    int32_t in_triangle; /* a mask: inside the triangle of each triangular operand read */
    tgblas_sym_shape shape;
    bool has_array; /* its shape comes in part from an operand */
    uint8_t promotion;
    tgblas_usage usage;
} tgblas_expr;

static inline tgblas_expr tgblas_expr_of(int32_t node) {
    tgblas_expr expr = TGBLAS_ZEROED;
    expr.re = node;
    return expr;
}

/* op(a, b) on integer nodes. If one is absent or they are the same, it is the other. */
static inline int32_t tgblas_combine_optional(tgblas_dag *dag, int32_t op, int32_t a, int32_t b) {
    return !a || a == b ? b : !b ? a : tgblas_intern_op(dag, op, TGBLAS_INT64, a, b, 0);
}

/* A node that is 0 where `is_fine` holds, and the fault code elsewhere. */
TGBLAS_COLD int32_t tgblas_fault_unless(tgblas_dag *dag, int32_t is_fine, int32_t fault) {
    dag->faults |= 1U << fault;
    return tgblas_intern_op(dag, TGBLAS_IR_SELECT, TGBLAS_INT64, is_fine,
                            tgblas_integer_node(dag, 0), tgblas_integer_node(dag, fault));
}

/* The promotion class of an operation with those arguments. */
TGBLAS_COLD uint8_t tgblas_promotion_of(const tgblas_dag *dag, const tgblas_expr *exprs,
                                        int32_t count) {
    uint8_t promotion = TGBLAS_PROMOTION_SCALAR;
    for (int32_t i = 0; i < count; i++) {
        if (tgblas_type_of_node(dag, exprs[i].re) == TGBLAS_S &&
            exprs[i].promotion != TGBLAS_PROMOTION_NARROW)
            return TGBLAS_PROMOTION_FLOAT;
        if (exprs[i].promotion > promotion) promotion = exprs[i].promotion;
    }
    return promotion;
}

/* The real type in which floating work of that class is done. */
static inline tgblas_type tgblas_promoted_type(const tgblas_dag *dag, uint8_t promotion) {
    const bool is_narrow = promotion == TGBLAS_PROMOTION_NARROW && !dag->has_wide_output;
    return is_narrow || promotion == TGBLAS_PROMOTION_FLOAT ? dag->precision : +TGBLAS_D;
}

/* Converts a real or complex expression to a precision. An integer stays an integer. */
TGBLAS_COLD void tgblas_convert_floating(tgblas_dag *dag, tgblas_expr *expr, tgblas_type type) {
    if (!tgblas_is_integer_node(dag, expr->re)) expr->re = tgblas_round_to(dag, expr->re, type);
    if (expr->im) expr->im = tgblas_round_to(dag, expr->im, type);
}

/* Applies tgblas_check_orientation to each pair of an elementwise operation's arguments. */
TGBLAS_COLD void tgblas_check_orientations(tgblas_dag *dag, const tgblas_bindings *b,
                                           const tgblas_expr *exprs, int32_t count) {
    for (int32_t i = 0; i < count; i++)
        for (int32_t j = 0; j < count; j++)
            tgblas_check_orientation(dag, b, exprs[i].usage, exprs[j].shape, exprs[j].usage.arrays);
}

/* A hint for mismatched shapes, if one is a column that would fit as a row; otherwise NULL. */
static inline const char *tgblas_shape_hint(tgblas_sym_shape a, tgblas_sym_shape b) {
    const bool would_fit = (b.dim[1] == TGBLAS_SIZE_ONE && b.dim[0] == a.dim[1]) ||
                           (a.dim[1] == TGBLAS_SIZE_ONE && a.dim[0] == b.dim[1]);
    return would_fit && b.dim[0] != a.dim[0]
               ? "a 1-D array is a column, and a row has the shape 1, n"
               : NULL;
}

/* Merges an argument's shape, usage, fault and mask into the result of an elementwise operation. */
TGBLAS_COLD void tgblas_inherit_attributes(tgblas_dag *dag, const tgblas_bindings *b,
                                           tgblas_expr *result, const tgblas_expr *from) {
    const tgblas_sym_shape both = tgblas_broadcast_shapes(result->shape, from->shape);
    if (!tgblas_broadcasts_to(from->shape, both))
        TGBLAS_SHAPE_ERROR(
            dag, tgblas_shape_hint(result->shape, from->shape), "the shapes %s and %s do not match",
            tgblas_format_shape(b, result->shape).text, tgblas_format_shape(b, from->shape).text);
    tgblas_merge_usage(&result->usage, from->usage, both);
    result->shape = both;
    result->fault = tgblas_combine_optional(dag, TGBLAS_IR_MAXIMUM, result->fault, from->fault);
    result->in_triangle =
        tgblas_combine_optional(dag, TGBLAS_IR_MINIMUM, result->in_triangle, from->in_triangle);
    result->has_array |= from->has_array;
}

/* The common type of two nodes: float wins over double, and double over an integer. */
static inline tgblas_type tgblas_common_type(const tgblas_dag *dag, int32_t a, int32_t b) {
    const tgblas_type types = tgblas_type_of_node(dag, a) | tgblas_type_of_node(dag, b);
    return types & TGBLAS_S ? TGBLAS_S : types & TGBLAS_D ? TGBLAS_D : TGBLAS_INT64;
}

/* test ? a : b. An absent branch counts as 0, and the result is absent if both are. */
TGBLAS_COLD int32_t tgblas_select_node(tgblas_dag *dag, int32_t test, int32_t a, int32_t b) {
    if (a == b) return a;
    const tgblas_type type = tgblas_common_type(dag, a, b);
    int32_t either[] = {a, b};
    for (int32_t i = 0; i < 2; i++)
        either[i] = !either[i]             ? tgblas_constant_node(dag, type, 0)
                    : type == TGBLAS_INT64 ? either[i]
                                           : tgblas_round_to(dag, either[i], type);
    return tgblas_intern_op(dag, TGBLAS_IR_SELECT, type, test, either[0], either[1]);
}

/* Sets the expression's value. If it is complex, both parts are converted to one real type. */
static inline void tgblas_set_complex_parts(tgblas_dag *dag, tgblas_expr *expr, int32_t re,
                                            int32_t im) {
    const tgblas_type common = tgblas_common_type(dag, re, im),
                      type = common == TGBLAS_INT64 ? dag->compute_type : common;
    expr->re = im ? tgblas_round_to(dag, re, type) : re;
    expr->im = im ? tgblas_round_to(dag, im, type) : 0;
}

/* Lowers test ? a : b, where `test` is an integer. */
TGBLAS_COLD tgblas_expr tgblas_lower_conditional(tgblas_dag *dag, const tgblas_bindings *bindings,
                                                 tgblas_expr test, tgblas_expr a, tgblas_expr b) {
    const tgblas_expr all[] = {a, b, test};
    tgblas_expr result = test;
    result.promotion = tgblas_promotion_of(dag, all, 3);
    if (result.promotion == TGBLAS_PROMOTION_WIDE) {
        tgblas_convert_floating(dag, &a, TGBLAS_D);
        tgblas_convert_floating(dag, &b, TGBLAS_D);
    }
    tgblas_check_orientations(dag, bindings, all, 3);
    a.fault = tgblas_select_node(dag, test.re, a.fault, b.fault);
    b.fault = 0;
    tgblas_inherit_attributes(dag, bindings, &result, &a);
    tgblas_inherit_attributes(dag, bindings, &result, &b);
    tgblas_set_complex_parts(dag, &result, tgblas_select_node(dag, test.re, a.re, b.re),
                             tgblas_select_node(dag, test.re, a.im, b.im));
    return result;
}

/* tgblas_rebuild_subgraph, for all the nodes of an expression. */
TGBLAS_COLD tgblas_expr tgblas_rebuild_expr(tgblas_dag *dag, tgblas_expr t, tgblas_sym_shape shape,
                                            bool transpose) {
    int32_t *const nodes[] = {&t.re, &t.im, &t.fault, &t.in_triangle};
    for (int32_t i = 0; i < 4; i++)
        *nodes[i] = tgblas_rebuild_subgraph(dag, *nodes[i], shape, transpose);
    for (int32_t axis = 0; axis < 3; axis++)
        if (t.shape.dim[axis] == TGBLAS_SIZE_FREE) t.shape.dim[axis] = shape.dim[axis];
    if (transpose) t.shape = tgblas_transposed_shape(t.shape);
    return t;
}

static inline tgblas_expr tgblas_transpose_expr(tgblas_dag *dag, tgblas_expr t) {
    return tgblas_rebuild_expr(
        dag, t, tgblas_make_shape(TGBLAS_SIZE_FREE, TGBLAS_SIZE_FREE, TGBLAS_SIZE_FREE), true);
}

/* Lowers a read of an operand to one copy of `node` for each part. `node` is a LOAD, a GATHER or a
 * PARAMETER. */
TGBLAS_COLD tgblas_expr tgblas_lower_read(tgblas_dag *dag, const tgblas_signature *signature,
                                          tgblas_node node) {
    const bool is_number = signature->kind & (+TGBLAS_POINTER | TGBLAS_NUMBER);
    node.instr.type = signature->kind & TGBLAS_INTEGER_TYPES ? +TGBLAS_INT64
                      : is_number                            ? +TGBLAS_D
                                                             : dag->precision;
    tgblas_expr expr = tgblas_expr_of(tgblas_intern(dag, node));
    expr.promotion = is_number                                ? TGBLAS_PROMOTION_SCALAR
                     : signature->kind & TGBLAS_INDICES       ? TGBLAS_PROMOTION_WIDE
                     : signature->kind & TGBLAS_INTEGER_TYPES ? TGBLAS_PROMOTION_NARROW
                                                              : TGBLAS_PROMOTION_FLOAT;
    node.instr.detail = 1;
    if (tgblas_is_complex(signature->kind)) expr.im = tgblas_intern(dag, node);
    if (signature->flags & TGBLAS_CONJUGATED)
        expr.im = tgblas_intern_op(dag, TGBLAS_IR_NEGATE, dag->precision, expr.im, 0, 0);
    return expr;
}

/* An operand's value before the formula runs. A triangular operand is 0 outside its triangle. */
TGBLAS_COLD tgblas_expr tgblas_lower_operand(tgblas_dag *dag, const tgblas_signature *signature,
                                             int32_t operand) {
    const bool is_number = signature->kind & TGBLAS_NUMBER;
    tgblas_node node =
        tgblas_make_node(is_number ? TGBLAS_IR_PARAMETER : TGBLAS_IR_LOAD, 0, 0, 0, 0);
    node.instr.slot = operand;
    node.shape = signature->shape;
    tgblas_expr expr = tgblas_lower_read(dag, signature, node);
    expr.shape = signature->shape;
    expr.has_array = !is_number;
    expr.usage = tgblas_usage_of(signature, operand);
    if (!(signature->flags & TGBLAS_TRIANGLE)) return expr;
    const int32_t lower = (signature->flags & TGBLAS_LOWER) != 0;
    expr.in_triangle =
        tgblas_intern_op(dag, TGBLAS_IR_LESS_EQUAL, TGBLAS_INT64,
                         tgblas_position_node(dag, lower, expr.shape.dim[lower]),
                         tgblas_position_node(dag, !lower, expr.shape.dim[!lower]), 0);
    tgblas_set_complex_parts(dag, &expr, tgblas_select_node(dag, expr.in_triangle, expr.re, 0),
                             tgblas_select_node(dag, expr.in_triangle, expr.im, 0));
    return expr;
}

/* Lowers a bounds-checked read of element (index[0], index[1]) of an operand or of its
 * transpose. */
TGBLAS_COLD tgblas_expr tgblas_lower_gather(tgblas_dag *dag, const tgblas_bindings *b,
                                            int32_t operand, bool transposed,
                                            const tgblas_expr index[2]) {
    const tgblas_signature *signature = &b->signatures[operand];
    tgblas_node node = tgblas_make_node(TGBLAS_IR_GATHER, 0, index[0].re, index[1].re,
                                        tgblas_position_node(dag, 2, signature->shape.dim[2]));
    node.instr.slot = operand;
    node.transposed = transposed;
    const int32_t zero = tgblas_integer_node(dag, 0);
    for (int32_t axis = 0; axis < 2; axis++) {
        const int32_t i = index[axis].re,
                      size = tgblas_count_node(dag, TGBLAS_INT64, signature->shape,
                                               (uint8_t)(1 << (axis ^ transposed)));
        const int32_t within = tgblas_combine_optional(
            dag, TGBLAS_IR_MINIMUM,
            tgblas_intern_op(dag, TGBLAS_IR_LESS_EQUAL, TGBLAS_INT64, zero, i, 0),
            tgblas_intern_op(dag, TGBLAS_IR_LESS, TGBLAS_INT64, i, size, 0));
        node.instr.in[3] =
            tgblas_combine_optional(dag, TGBLAS_IR_MINIMUM, node.instr.in[3], within);
    }
    tgblas_expr expr = tgblas_lower_read(dag, signature, node);
    expr.fault = tgblas_fault_unless(dag, node.instr.in[3], TGBLAS_BAD_INDEX);
    expr.shape.dim[2] = signature->shape.dim[2];
    tgblas_inherit_attributes(dag, b, &expr, &index[0]);
    tgblas_inherit_attributes(dag, b, &expr, &index[1]);
    expr.usage.unoriented = expr.usage.broadcast = 0;
    return expr;
}

static inline int64_t tgblas_largest_integer(tgblas_type type) {
    return (int64_t)(UINT64_MAX >>
                     (64 - 8 * tgblas_size_of(type) + !(type & TGBLAS_UNSIGNED_TYPES)));
}

/* Converts a node to an integer, clamped to the range of that element type. */
TGBLAS_COLD int32_t tgblas_saturate_node(tgblas_dag *dag, int32_t n, tgblas_type type) {
    if (!tgblas_is_integer_node(dag, n))
        n = tgblas_intern_op(dag, TGBLAS_IR_TRUNCATE, TGBLAS_INT64, n, 0, 0);
    if (type == TGBLAS_INT64) return n;
    const bool is_signed = !(type & TGBLAS_UNSIGNED_TYPES);
    const int64_t most = tgblas_largest_integer(type);
    n = tgblas_combine_optional(dag, TGBLAS_IR_MINIMUM, n, tgblas_integer_node(dag, most));
    return tgblas_combine_optional(dag, TGBLAS_IR_MAXIMUM, n,
                                   tgblas_integer_node(dag, is_signed ? -most - 1 : 0));
}

#endif
