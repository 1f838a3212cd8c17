/* Finds the argmax and argmin results that an assignment stores, either unchanged or with an
 * offset, as in argmax(x) + 1. Whether the output's type can hold every index depends on the actual
 * sizes, so the list made here is checked on each call, by check_limits.h. */
#ifndef TGBLAS_OPS_FORMULA_CHECK_ARGMAX_H
#define TGBLAS_OPS_FORMULA_CHECK_ARGMAX_H

#include "lower.h"

/* What happens to a node's value on its way to the output. */
typedef struct {
    /* The range of the sum of the literals added. min_offset is infinite if it is unknown. */
    double min_offset, max_offset;
    bool is_reached, is_rounded_to_float;
} tgblas_argmax_offsets;

typedef struct {
    int32_t operand;
    tgblas_type type;       /* the narrowest that the index is converted to */
    tgblas_sym_shape shape; /* of the reduced axes */
    tgblas_argmax_offsets offsets;
} tgblas_stored_argmax;

/* The type represents every integer from 0 to the result exactly. */
static inline int64_t tgblas_largest_exact_integer(tgblas_type type) {
    if (type & TGBLAS_INTEGER_TYPES) return tgblas_largest_integer(type);
    return INT64_C(2) << (type == TGBLAS_D   ? 52
                          : type == TGBLAS_S ? 23
                                             : tgblas_fraction_bits(type));
}

/* Whether node n is a whole literal, with or without a sign. If so, sets *value. */
TGBLAS_COLD bool tgblas_is_whole_literal(const tgblas_dag *dag, int32_t n, double *value) {
    const tgblas_instr *instr = &dag->nodes[n].instr;
    double sign = 1;
    for (; tgblas_forwards_input(instr, 0); instr = &dag->nodes[instr->in[0]].instr)
        if (instr->op == TGBLAS_IR_NEGATE) sign = -sign;
    double number = (double)instr->bits;
    if (instr->type != TGBLAS_INT64) memcpy(&number, &instr->bits, sizeof number);
    const bool is_whole = instr->op == TGBLAS_IR_CONSTANT && TGBLAS_FABS(number) < 0x1p62 &&
                          number == (double)(int64_t)number;
    if (is_whole) *value = sign * number;
    return is_whole;
}

/* Propagates the offsets from an instruction to its input i. `largest` is the largest integer that
 * the output holds exactly. */
TGBLAS_COLD tgblas_argmax_offsets tgblas_offsets_of_input(const tgblas_dag *dag,
                                                          const tgblas_instr *instr, int32_t i,
                                                          tgblas_argmax_offsets offsets,
                                                          int64_t largest) {
    const int32_t op = instr->op;
    double other = 0;
    const bool is_integer = instr->type == TGBLAS_INT64,
               has_literal =
                   instr->type != TGBLAS_S && tgblas_is_whole_literal(dag, instr->in[!i], &other);
    offsets.is_reached =
        tgblas_forwards_input(instr, i) || (op == TGBLAS_IR_ROUND && instr->detail == TGBLAS_S) ||
        (op == TGBLAS_IR_ADD && (is_integer || has_literal)) ||
        ((op == TGBLAS_IR_SUBTRACT || op == TGBLAS_IR_MAXIMUM) && has_literal) ||
        (op == TGBLAS_IR_MINIMUM && has_literal && other + offsets.max_offset > (double)largest);
    offsets.is_rounded_to_float |= instr->type == TGBLAS_S && op == TGBLAS_IR_ROUND;
    const double added = op == TGBLAS_IR_ADD ? other : op == TGBLAS_IR_SUBTRACT ? -other : 0;
    const bool is_negated = op == TGBLAS_IR_NEGATE || (op == TGBLAS_IR_SUBTRACT && i == 1);
    offsets.max_offset = is_negated ? 0 : offsets.max_offset + added;
    offsets.min_offset = is_negated || op == TGBLAS_IR_SELECT || op == TGBLAS_IR_MAXIMUM ||
                                 (op == TGBLAS_IR_ADD && !has_literal)
                             ? TGBLAS_INFINITY
                             : offsets.min_offset + added;
    return offsets;
}

/* Appends a tgblas_stored_argmax for each argmax or argmin that reaches node `root`, which is
 * stored to an operand of that real or integer type. */
TGBLAS_COLD void tgblas_list_argmaxes(tgblas_call *call, tgblas_list *list, const tgblas_dag *dag,
                                      int32_t root, int32_t operand, tgblas_type type) {
    const size_t bytes = (size_t)(root + 1) * sizeof(tgblas_argmax_offsets);
    tgblas_argmax_offsets *offsets_of = (tgblas_argmax_offsets *)tgblas_host_buffer(call, bytes);
    if (!offsets_of) return;
    memset(offsets_of, 0, bytes);
    offsets_of[root].is_reached = true;
    for (int32_t n = root; n > 0; n--) {
        if (!offsets_of[n].is_reached) continue;
        const tgblas_node *node = &dag->nodes[n];
        const tgblas_instr *instr = &node->instr;
        const tgblas_type narrowest =
            offsets_of[n].is_rounded_to_float && tgblas_size_of(type) >= 4 ? +TGBLAS_S : type;
        for (int32_t i = 0; i < 3 && instr->in[i]; i++) {
            const tgblas_argmax_offsets offsets = tgblas_offsets_of_input(
                dag, instr, i, offsets_of[n], tgblas_largest_exact_integer(narrowest));
            tgblas_argmax_offsets *input = &offsets_of[instr->in[i]];
            if (!offsets.is_reached) continue;
            if (!input->is_reached) *input = offsets;
            if (offsets.min_offset < input->min_offset) input->min_offset = offsets.min_offset;
            if (offsets.max_offset > input->max_offset) input->max_offset = offsets.max_offset;
            input->is_rounded_to_float |= offsets.is_rounded_to_float;
        }

        /* Only an argmax of no elements is the constant -1: the literal -1 is a NEGATE of 1. */
        const bool is_empty =
            instr->op == TGBLAS_IR_CONSTANT && instr->type == TGBLAS_INT64 && instr->bits == -1;
        if (!is_empty && !tgblas_is_arg_reduction(instr->op)) continue;
        const tgblas_stored_argmax argmax = {
            operand, narrowest,
            is_empty ? tgblas_make_shape(TGBLAS_SIZE_ZERO, TGBLAS_SIZE_ONE, TGBLAS_SIZE_ONE)
                     : tgblas_without_axes(node->shape, node->reduced_axes ^ 7),
            offsets_of[n]};
        void *listed = tgblas_push(call, list, sizeof argmax);
        if (listed) memcpy(listed, &argmax, sizeof argmax);
    }
    free(offsets_of);
}

#endif
