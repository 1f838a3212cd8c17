/* Lowering of the conversion from an expression's value to an output's element type. It includes
 * exact integer powers: pow is computed in double, but k = pow(7, 22) % 10 must not lose digits. */
#ifndef TGBLAS_OPS_FORMULA_LOWER_STORE_H
#define TGBLAS_OPS_FORMULA_LOWER_STORE_H

#include "parse_expression.h"

/* The builtin that does the same as a double instruction on integers, or NULL. */
static inline const char *tgblas_integer_builtin_for(const tgblas_instr *instr) {
    switch (instr->type == TGBLAS_D ? instr->op : 0) {
    case TGBLAS_IR_ADD: return "+";
    case TGBLAS_IR_NEGATE:
    case TGBLAS_IR_SUBTRACT: return "-";
    case TGBLAS_IR_MULTIPLY: return "*";
    case TGBLAS_IR_fmod: return "%";
    case TGBLAS_IR_pow: return "_integer_pow";
    default: return NULL;
    }
}

/* Whether the double `root` is computed from integers by pow, +, -, * and % alone, and its digits
 * beyond 2^53 can matter to an integer of that type. Marks its nodes in dag->node_map. */
TGBLAS_COLD bool tgblas_needs_integer_powers(tgblas_dag *dag, int32_t root, tgblas_type type) {
    bool has_power = false, needs_all_digits = type == TGBLAS_INT64;
    memset(dag->node_map, 0, (size_t)root * sizeof *dag->node_map);
    dag->node_map[root] = 1;
    for (int32_t n = root; n > 0; n--) {
        const tgblas_instr *instr = &dag->nodes[n].instr;
        if (!dag->node_map[n] ||
            (instr->op == TGBLAS_IR_ROUND && tgblas_is_integer_node(dag, instr->in[0])))
            continue;
        if (!tgblas_integer_builtin_for(instr)) return false;
        has_power |= instr->op == TGBLAS_IR_pow;
        needs_all_digits |= instr->op == TGBLAS_IR_fmod;
        dag->node_map[instr->in[0]] = dag->node_map[instr->in[1]] = 1;
    }
    dag->node_map[0] = 0;
    return has_power && needs_all_digits;
}

/* Recomputes the marked nodes in int64_t. Where an operation overflows or has a negative exponent,
 * the result falls back to the double. */
TGBLAS_COLD int32_t tgblas_with_integer_powers(tgblas_parser *p, int32_t root) {
    tgblas_dag *dag = &p->dag;
    uint16_t *node_map = dag->node_map;
    const tgblas_expr none = tgblas_expr_of(0), zero = tgblas_expr_of(tgblas_integer_node(dag, 0));
    int32_t is_exact = 0;
    for (int32_t n = 1; n <= root; n++) {
        if (!node_map[n]) continue;
        const tgblas_instr instr = dag->nodes[n].instr;
        if (instr.op == TGBLAS_IR_ROUND) {
            node_map[n] = (uint16_t)instr.in[0];
            continue;
        }
        const tgblas_expr a = tgblas_expr_of(node_map[instr.in[0]]),
                          b = tgblas_expr_of(node_map[instr.in[1]]);
        node_map[n] = (uint16_t)tgblas_call_builtin(p, tgblas_integer_builtin_for(&instr), a, b).re;
        if (n == root && instr.op == TGBLAS_IR_pow) break; /* that builtin saturates */
        const tgblas_expr estimate = tgblas_expr_of(
            tgblas_intern_op(dag, instr.op, TGBLAS_D, tgblas_round_to(dag, a.re, TGBLAS_D),
                             b.re ? tgblas_round_to(dag, b.re, TGBLAS_D) : 0, 0));
        is_exact =
            tgblas_combine_optional(dag, TGBLAS_IR_MINIMUM, is_exact,
                                    tgblas_call_builtin(p, "_fits_int64", estimate, none).re);
        if (instr.op == TGBLAS_IR_pow)
            is_exact = tgblas_combine_optional(dag, TGBLAS_IR_MINIMUM, is_exact,
                                               tgblas_call_builtin(p, "<=", zero, b).re);
    }
    return is_exact ? tgblas_select_node(dag, is_exact, node_map[root],
                                         tgblas_saturate_node(dag, root, TGBLAS_INT64))
                    : node_map[root];
}

/* Prepares a value for a STORE to that type. An integer is clamped to the type's range, and any
 * other value is left so that it is rounded only once. */
TGBLAS_COLD tgblas_expr tgblas_convert_for_store(tgblas_parser *p, tgblas_expr value,
                                                 tgblas_type type) {
    tgblas_dag *dag = &p->dag;
    const tgblas_instr instr = dag->nodes[value.re].instr;
    const tgblas_type real = tgblas_real_of(type);
    if (type & TGBLAS_INTEGER_TYPES && tgblas_needs_integer_powers(dag, value.re, type))
        value.re = tgblas_with_integer_powers(p, value.re);
    /* An argmax needs no clamp, since check_limits.h checks its range; but a masked one can also be
     * -1. */
    if (!tgblas_is_arg_reduction(instr.op) || instr.in[2]) {
        if (type == TGBLAS_B && instr.type == TGBLAS_INT64)
            value.re = tgblas_call_builtin(p, "_odd", value, tgblas_expr_of(0)).re;
        if (type & TGBLAS_INTEGER_TYPES) value.re = tgblas_saturate_node(dag, value.re, type);
    }
    if (instr.type == TGBLAS_D && dag->precision == TGBLAS_S && !(type & TGBLAS_INTEGER_TYPES))
        tgblas_set_complex_parts(dag, &value, tgblas_round_to(dag, value.re, real), value.im);
    if (type != real && !value.im) value.im = tgblas_real_node(dag, dag->precision, 0);
    return value;
}

/* Node n after a store into the real type `stored`, read back as the type `computed`. */
TGBLAS_COLD int32_t tgblas_node_after_store(tgblas_dag *dag, int32_t n, tgblas_type stored,
                                            tgblas_type computed) {
    const bool is_exact = stored == TGBLAS_D && computed == TGBLAS_S;
    return is_exact ? n : tgblas_round_to(dag, tgblas_round_to(dag, n, stored), computed);
}

#endif
