/* Finding the argmax and argmin results that an assignment stores, either as they are or shifted,
 * as in argmax(x) + 1. Whether the output's type holds every position depends on the sizes
 * themselves, so each call checks the list that is made here. */
#ifndef TGBLAS_OPS_FORMULA_CHECK_ARGMAX_H
#define TGBLAS_OPS_FORMULA_CHECK_ARGMAX_H

#include "lower.h"

/* How a node's value reaches the output. */
typedef struct {
    double least, most; /* of the literals added; `least` is infinite where it is not known */
    bool is_reached, is_rounded_to_float;
} tgblas_offsets;

typedef struct {
    int32_t operand;
    tgblas_type type;   /* the narrowest that the position is converted to */
    tgblas_sizes sizes; /* that are searched */
    tgblas_offsets offsets;
} tgblas_stored_argmax;

/* A real or integer type holds every integer from 0 to this one. */
static inline int64_t tgblas_largest_exact_integer(tgblas_type type) {
    if (type & TGBLAS_INTEGER_TYPES) return tgblas_largest_integer(type);
    return INT64_C(2) << (type == TGBLAS_D   ? 52
                          : type == TGBLAS_S ? 23
                          : type == TGBLAS_H ? TGBLAS_HALF_FRACTION
                                             : TGBLAS_BF16_FRACTION);
}

/* Whether node n is a whole literal, with or without a sign. If so, sets *value. */
TGBLAS_COLD bool tgblas_is_whole_literal(const tgblas_tree *tree, int32_t n, double *value) {
    const tgblas_step *step = &tree->nodes[n].step;
    double sign = 1;
    for (; tgblas_passes_on(step, 0); step = &tree->nodes[step->in[0]].step)
        if (step->op == TGBLAS_DO_NEGATE) sign = -sign;
    double number = (double)step->bits;
    if (step->type != TGBLAS_INT64) memcpy(&number, &step->bits, sizeof number);
    const bool is_whole = step->op == TGBLAS_DO_CONSTANT && __builtin_fabs(number) < 0x1p62 &&
                          number == (double)(int64_t)number;
    if (is_whole) *value = sign * number;
    return is_whole;
}

/* The offsets of a step's input i, from the step's own. The output holds integers up to `largest`.
 */
TGBLAS_COLD tgblas_offsets tgblas_offsets_of_input(const tgblas_tree *tree, const tgblas_step *step,
                                                   int32_t i, tgblas_offsets offsets,
                                                   int64_t largest) {
    const int32_t op = step->op;
    double other = 0;
    const bool is_integer = step->type == TGBLAS_INT64,
               has_literal =
                   step->type != TGBLAS_S && tgblas_is_whole_literal(tree, step->in[!i], &other);
    offsets.is_reached =
        tgblas_passes_on(step, i) || (op == TGBLAS_DO_ROUND && step->detail == TGBLAS_S) ||
        (op == TGBLAS_DO_ADD && (is_integer || has_literal)) ||
        ((op == TGBLAS_DO_SUBTRACT || op == TGBLAS_DO_LARGER) && has_literal) ||
        (op == TGBLAS_DO_SMALLER && has_literal && other + offsets.most > (double)largest);
    offsets.is_rounded_to_float |= step->type == TGBLAS_S && op == TGBLAS_DO_ROUND;
    const double added = op == TGBLAS_DO_ADD ? other : op == TGBLAS_DO_SUBTRACT ? -other : 0;
    const bool is_negated = op == TGBLAS_DO_NEGATE || (op == TGBLAS_DO_SUBTRACT && i == 1);
    offsets.most = is_negated ? 0 : offsets.most + added;
    offsets.least = is_negated || op == TGBLAS_DO_SELECT || op == TGBLAS_DO_LARGER ||
                            (op == TGBLAS_DO_ADD && !has_literal)
                        ? __builtin_inf()
                        : offsets.least + added;
    return offsets;
}

/* Adds to the list those that node `root` may be, for an operand of that real or integer type. */
TGBLAS_COLD void tgblas_list_argmaxes(tgblas_call *call, tgblas_list *list, const tgblas_tree *tree,
                                      int32_t root, int32_t operand, tgblas_type type) {
    const size_t bytes = (size_t)(root + 1) * sizeof(tgblas_offsets);
    tgblas_offsets *of = (tgblas_offsets *)tgblas_host_buffer(call, bytes);
    if (!of) return;
    memset(of, 0, bytes);
    of[root].is_reached = true;
    for (int32_t n = root; n > 0; n--) {
        if (!of[n].is_reached) continue;
        const tgblas_node *node = &tree->nodes[n];
        const tgblas_step *step = &node->step;
        const tgblas_type narrowest =
            of[n].is_rounded_to_float && tgblas_size_of(type) >= 4 ? +TGBLAS_S : type;
        for (int32_t i = 0; i < 3 && step->in[i]; i++) {
            const tgblas_offsets offsets = tgblas_offsets_of_input(
                tree, step, i, of[n], tgblas_largest_exact_integer(narrowest));
            tgblas_offsets *input = &of[step->in[i]];
            if (!offsets.is_reached) continue;
            if (!input->is_reached) *input = offsets;
            if (offsets.least < input->least) input->least = offsets.least;
            if (offsets.most > input->most) input->most = offsets.most;
            input->is_rounded_to_float |= offsets.is_rounded_to_float;
        }

        /* Only an argmax of no elements is the constant -1. The literal is a negated 1. */
        const bool is_empty =
            step->op == TGBLAS_DO_CONSTANT && step->type == TGBLAS_INT64 && step->bits == -1;
        if (!is_empty && !tgblas_is_search(step->op)) continue;
        const tgblas_stored_argmax argmax = {
            operand, narrowest,
            is_empty ? tgblas_sizes_of(TGBLAS_NONE, TGBLAS_ONE, TGBLAS_ONE)
                     : tgblas_without(node->sizes, node->reduced ^ 7),
            of[n]};
        void *listed = tgblas_push(call, list, sizeof argmax);
        if (listed) memcpy(listed, &argmax, sizeof argmax);
    }
    free(of);
}

#endif
