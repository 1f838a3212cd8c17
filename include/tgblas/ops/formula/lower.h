/* Terms: the values of a formula's expressions, as nodes of its tree.
 *
 * Everything is computed, even what ?: passes over, and a step that cannot be done gives 0. Beside
 * each value goes its fault, which a statement raises only if the value counted. */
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

/* All but `re` may be 0, for none. */
typedef struct {
    int32_t re, im;
    int32_t fault;  /* an integer: TGBLAS_BAD_INDEX or the like, or at most 0 */
    int32_t inside; /* whether we are in the triangle of the marked operands that it reads */
    tgblas_sizes sizes;
    bool has_array; /* an operand has had a say in its sizes */
    uint8_t promotion;
    tgblas_usage usage;
} tgblas_term;

static inline tgblas_term tgblas_term_of(int32_t node) {
    const tgblas_term term = {node, 0, 0, 0, {{0, 0, 0, 0}}, false, 0, {0, 0, 0, 0, 0, 0}};
    return term;
}

typedef struct {
    char text[64];
} tgblas_sizes_in_words;

TGBLAS_COLD tgblas_sizes_in_words tgblas_in_words(const tgblas_bindings *b, tgblas_sizes s) {
    tgblas_sizes_in_words words;
    int64_t size[3];
    for (int32_t axis = 0; axis < 3; axis++) size[axis] = tgblas_abs(b->sizes[s.of[axis]]);
    const int used =
        size[2] == 1 ? 0 : snprintf(words.text, sizeof words.text, "%" PRId64 " of ", size[2]);
    (void)snprintf(words.text + used, sizeof words.text - (size_t)used, "%" PRId64 "x%" PRId64,
                   size[0], size[1]);
    return words;
}

/* Of two integers, either of which may be absent. */
static inline int32_t tgblas_joined(tgblas_tree *tree, int32_t op, int32_t a, int32_t b) {
    return !a || a == b ? b : !b ? a : tgblas_make(tree, op, TGBLAS_INT64, a, b, 0);
}

/* The fault, except where `is_fine` holds. */
TGBLAS_COLD int32_t tgblas_fault_unless(tgblas_tree *tree, int32_t is_fine, int32_t fault) {
    tree->faults |= 1U << fault;
    return tgblas_make(tree, TGBLAS_DO_SELECT, TGBLAS_INT64, is_fine, tgblas_integer_node(tree, 0),
                       tgblas_integer_node(tree, fault));
}

/* Of an operation on those terms. */
TGBLAS_COLD uint8_t tgblas_promotion_of(const tgblas_tree *tree, const tgblas_term *terms,
                                        int32_t count) {
    uint8_t promotion = TGBLAS_PROMOTION_SCALAR;
    for (int32_t i = 0; i < count; i++) {
        if (tgblas_type_of_node(tree, terms[i].re) == TGBLAS_S &&
            terms[i].promotion != TGBLAS_PROMOTION_NARROW)
            return TGBLAS_PROMOTION_FLOAT;
        if (terms[i].promotion > promotion) promotion = terms[i].promotion;
    }
    return promotion;
}

/* The real type in which floating work of that class is done. */
static inline tgblas_type tgblas_promoted_type(const tgblas_tree *tree, uint8_t promotion) {
    const bool is_narrow = promotion == TGBLAS_PROMOTION_NARROW && !tree->has_wide_output;
    return is_narrow || promotion == TGBLAS_PROMOTION_FLOAT ? tree->precision : +TGBLAS_D;
}

/* Converts a real or complex term to a precision. An integer stays an integer. */
TGBLAS_COLD void tgblas_convert_floating(tgblas_tree *tree, tgblas_term *term, tgblas_type type) {
    if (!tgblas_is_integer_node(tree, term->re)) term->re = tgblas_rounded(tree, term->re, type);
    if (term->im) term->im = tgblas_rounded(tree, term->im, type);
}

/* Of one elementwise operation. */
TGBLAS_COLD void tgblas_check_arguments(tgblas_tree *tree, const tgblas_bindings *b,
                                        const tgblas_term *terms, int32_t count) {
    for (int32_t i = 0; i < count; i++)
        for (int32_t j = 0; j < count; j++)
            tgblas_check_orientation(tree, b, terms[i].usage, terms[j].sizes,
                                     terms[j].usage.arrays);
}

/* For shapes that do not match. */
static inline const char *tgblas_advice_on(tgblas_sizes a, tgblas_sizes b) {
    const bool would_fit = (b.of[1] == TGBLAS_ONE && b.of[0] == a.of[1]) ||
                           (a.of[1] == TGBLAS_ONE && a.of[0] == b.of[1]);
    return would_fit && b.of[0] != a.of[0] ? "a 1-D array is a column, and a row has the shape 1, n"
                                           : NULL;
}

/* Gives a result what it has from an argument, apart from its value. */
TGBLAS_COLD void tgblas_inherit(tgblas_tree *tree, const tgblas_bindings *b, tgblas_term *result,
                                const tgblas_term *from) {
    const tgblas_sizes both = tgblas_broadcast(result->sizes, from->sizes);
    if (!tgblas_stretches_to(from->sizes, both))
        TGBLAS_MISFIT(tree, tgblas_advice_on(result->sizes, from->sizes),
                      "the shapes %s and %s do not match", tgblas_in_words(b, result->sizes).text,
                      tgblas_in_words(b, from->sizes).text);
    tgblas_merge_usage(&result->usage, from->usage, both);
    result->sizes = both;
    result->fault = tgblas_joined(tree, TGBLAS_DO_LARGER, result->fault, from->fault);
    result->inside = tgblas_joined(tree, TGBLAS_DO_SMALLER, result->inside, from->inside);
    result->has_array |= from->has_array;
}

/* The type in which two nodes meet: float before double, and double before an integer. */
static inline tgblas_type tgblas_common_type(const tgblas_tree *tree, int32_t a, int32_t b) {
    const tgblas_type types = tgblas_type_of_node(tree, a) | tgblas_type_of_node(tree, b);
    return types & TGBLAS_S ? TGBLAS_S : types & TGBLAS_D ? TGBLAS_D : TGBLAS_INT64;
}

/* test ? a : b. An absent one is 0, and the result is absent if both are. */
TGBLAS_COLD int32_t tgblas_selected(tgblas_tree *tree, int32_t test, int32_t a, int32_t b) {
    if (a == b) return a;
    const tgblas_type type = tgblas_common_type(tree, a, b);
    int32_t either[] = {a, b};
    for (int32_t i = 0; i < 2; i++)
        either[i] = !either[i]             ? tgblas_constant_node(tree, type, 0)
                    : type == TGBLAS_INT64 ? either[i]
                                           : tgblas_rounded(tree, either[i], type);
    return tgblas_make(tree, TGBLAS_DO_SELECT, type, test, either[0], either[1]);
}

/* If it is complex, its parts get one real type. */
static inline void tgblas_set_parts(tgblas_tree *tree, tgblas_term *term, int32_t re, int32_t im) {
    const tgblas_type common = tgblas_common_type(tree, re, im),
                      type = common == TGBLAS_INT64 ? tree->working : common;
    term->re = im ? tgblas_rounded(tree, re, type) : re;
    term->im = im ? tgblas_rounded(tree, im, type) : 0;
}

/* `test` is an integer. */
TGBLAS_COLD tgblas_term tgblas_choice(tgblas_tree *tree, const tgblas_bindings *bindings,
                                      tgblas_term test, tgblas_term a, tgblas_term b) {
    const tgblas_term all[] = {a, b, test};
    tgblas_term result = test;
    result.promotion = tgblas_promotion_of(tree, all, 3);
    if (result.promotion == TGBLAS_PROMOTION_WIDE) {
        tgblas_convert_floating(tree, &a, TGBLAS_D);
        tgblas_convert_floating(tree, &b, TGBLAS_D);
    }
    tgblas_check_arguments(tree, bindings, all, 3);
    a.fault = tgblas_selected(tree, test.re, a.fault, b.fault);
    b.fault = 0;
    tgblas_inherit(tree, bindings, &result, &a);
    tgblas_inherit(tree, bindings, &result, &b);
    tgblas_set_parts(tree, &result, tgblas_selected(tree, test.re, a.re, b.re),
                     tgblas_selected(tree, test.re, a.im, b.im));
    return result;
}

TGBLAS_COLD tgblas_term tgblas_remade_term(tgblas_tree *tree, tgblas_term t, tgblas_sizes sizes,
                                           bool turn) {
    int32_t *const nodes[] = {&t.re, &t.im, &t.fault, &t.inside};
    for (int32_t i = 0; i < 4; i++) *nodes[i] = tgblas_remade(tree, *nodes[i], sizes, turn);
    for (int32_t axis = 0; axis < 3; axis++)
        if (t.sizes.of[axis] == TGBLAS_FREE) t.sizes.of[axis] = sizes.of[axis];
    if (turn) t.sizes = tgblas_turned_sizes(t.sizes);
    return t;
}

static inline tgblas_term tgblas_turned_term(tgblas_tree *tree, tgblas_term t) {
    return tgblas_remade_term(tree, t, tgblas_sizes_of(TGBLAS_FREE, TGBLAS_FREE, TGBLAS_FREE),
                              true);
}

/* Reads an operand's parts with a LOAD, a GATHER or a GIVEN. */
TGBLAS_COLD tgblas_term tgblas_read(tgblas_tree *tree, const tgblas_profile *profile,
                                    tgblas_node node) {
    const bool is_number = profile->kind & (+TGBLAS_POINTER | TGBLAS_NUMBER);
    node.step.type = profile->kind & TGBLAS_INTEGER_TYPES ? +TGBLAS_INT64
                     : is_number                          ? +TGBLAS_D
                                                          : tree->precision;
    tgblas_term term = tgblas_term_of(tgblas_plant(tree, node));
    term.promotion = is_number                              ? TGBLAS_PROMOTION_SCALAR
                     : profile->kind & TGBLAS_INDICES       ? TGBLAS_PROMOTION_WIDE
                     : profile->kind & TGBLAS_INTEGER_TYPES ? TGBLAS_PROMOTION_NARROW
                                                            : TGBLAS_PROMOTION_FLOAT;
    node.step.detail = 1;
    if (tgblas_is_complex(profile->kind)) term.im = tgblas_plant(tree, node);
    if (profile->flags & TGBLAS_CONJUGATED)
        term.im = tgblas_make(tree, TGBLAS_DO_NEGATE, tree->precision, term.im, 0, 0);
    return term;
}

/* An operand as it is before the formula. Outside its triangle it is 0. */
TGBLAS_COLD tgblas_term tgblas_operand_term(tgblas_tree *tree, const tgblas_profile *profile,
                                            int32_t operand) {
    const bool is_number = profile->kind & TGBLAS_NUMBER;
    tgblas_node node = tgblas_node_for(is_number ? TGBLAS_DO_GIVEN : TGBLAS_DO_LOAD, 0, 0, 0, 0);
    node.step.slot = operand;
    node.sizes = profile->sizes;
    tgblas_term term = tgblas_read(tree, profile, node);
    term.sizes = profile->sizes;
    term.has_array = !is_number;
    term.usage = tgblas_usage_of(profile, operand);
    if (!(profile->flags & TGBLAS_TRIANGLE)) return term;
    const int32_t lower = (profile->flags & TGBLAS_LOWER) != 0;
    term.inside = tgblas_make(tree, TGBLAS_DO_AT_MOST, TGBLAS_INT64,
                              tgblas_position_node(tree, lower, term.sizes.of[lower]),
                              tgblas_position_node(tree, !lower, term.sizes.of[!lower]), 0);
    tgblas_set_parts(tree, &term, tgblas_selected(tree, term.inside, term.re, 0),
                     tgblas_selected(tree, term.inside, term.im, 0));
    return term;
}

/* Element (i, j) of an operand, or of its transpose. */
TGBLAS_COLD tgblas_term tgblas_element_term(tgblas_tree *tree, const tgblas_bindings *b,
                                            int32_t operand, bool turned,
                                            const tgblas_term index[2]) {
    const tgblas_profile *profile = &b->profiles[operand];
    tgblas_node node = tgblas_node_for(TGBLAS_DO_GATHER, 0, index[0].re, index[1].re,
                                       tgblas_position_node(tree, 2, profile->sizes.of[2]));
    node.step.slot = operand;
    node.turned = turned;
    const int32_t zero = tgblas_integer_node(tree, 0);
    for (int32_t axis = 0; axis < 2; axis++) {
        const int32_t i = index[axis].re,
                      size = tgblas_count_node(tree, TGBLAS_INT64, profile->sizes,
                                               (uint8_t)(1 << (axis ^ turned)));
        const int32_t within = tgblas_joined(
            tree, TGBLAS_DO_SMALLER, tgblas_make(tree, TGBLAS_DO_AT_MOST, TGBLAS_INT64, zero, i, 0),
            tgblas_make(tree, TGBLAS_DO_LESS, TGBLAS_INT64, i, size, 0));
        node.step.in[3] = tgblas_joined(tree, TGBLAS_DO_SMALLER, node.step.in[3], within);
    }
    tgblas_term term = tgblas_read(tree, profile, node);
    term.fault = tgblas_fault_unless(tree, node.step.in[3], TGBLAS_BAD_INDEX);
    term.sizes.of[2] = profile->sizes.of[2];
    tgblas_inherit(tree, b, &term, &index[0]);
    tgblas_inherit(tree, b, &term, &index[1]);
    term.usage.unoriented = term.usage.broadcast = 0;
    return term;
}

/* What a reduction of values of that type gives when there are none. */
TGBLAS_COLD int32_t tgblas_identity_node(tgblas_tree *tree, int32_t op, tgblas_type type) {
    if (tgblas_is_search(op)) return tgblas_integer_node(tree, -1);
    if (op == TGBLAS_DO_SUM) return tgblas_constant_node(tree, type, 0);
    if (type == TGBLAS_INT64)
        return tgblas_integer_node(tree, op == TGBLAS_DO_MAX ? INT64_MIN : INT64_MAX);
    return tgblas_real_node(tree, type, op == TGBLAS_DO_MAX ? -__builtin_inf() : __builtin_inf());
}

/* Whether a reduction of node n would meet one value throughout. Such an axis may be of any length,
 * since an empty operand needs no memory: sum(row_sum(A)) for an A of 2^62 x 0. */
static inline bool tgblas_is_constant_along(const tgblas_tree *tree, int32_t n,
                                            const tgblas_term *over, uint8_t axes) {
    return !over->inside && !(axes & (tgblas_axes_of(tgblas_sizes_of_value(&tree->nodes[n])) |
                                      tgblas_axes_with(over->sizes, TGBLAS_FREE)));
}

/* The reduction of one node of `over`, along axes that are not empty. A sum has the type `type`. */
TGBLAS_COLD int32_t tgblas_reduced(tgblas_tree *tree, int32_t op, tgblas_type type, int32_t n,
                                   const tgblas_term *over, uint8_t axes) {
    if (!n) return 0;
    const bool is_search = tgblas_is_search(op);
    if (axes && !tgblas_is_constant_along(tree, n, over, axes)) {
        int32_t index = 0;
        for (int32_t axis = 0; axis < 2 && is_search; axis++) {
            if (!(axes >> axis & 1)) continue;
            if (index)
                index = tgblas_make(tree, TGBLAS_DO_MULTIPLY, TGBLAS_INT64, index,
                                    tgblas_count_node(tree, TGBLAS_INT64, over->sizes, 2), 0);
            index = tgblas_joined(tree, TGBLAS_DO_ADD, index,
                                  tgblas_position_node(tree, axis, over->sizes.of[axis]));
        }
        tgblas_node node =
            tgblas_node_for(op, is_search ? +TGBLAS_INT64 : type, n, index, over->inside);
        node.sizes = over->sizes;
        node.reduced = axes;
        return tgblas_plant(tree, node);
    }

    /* Of one value, which may be repeated, or lie outside the triangle. */
    if (is_search) n = tgblas_integer_node(tree, 0);
    if (op == TGBLAS_DO_SUM && axes) {
        const tgblas_type wide = type == TGBLAS_INT64 ? type : +TGBLAS_D;
        const int32_t count = tgblas_count_node(tree, wide, over->sizes, axes);
        n = tgblas_make(tree, TGBLAS_DO_MULTIPLY, wide, tgblas_rounded(tree, n, wide), count, 0);
        return tgblas_rounded(tree, n, type);
    }
    return over->inside
               ? tgblas_selected(tree, over->inside, n, tgblas_identity_node(tree, op, type))
               : n;
}

/* The mean of one real node of `over`. The sum is divided while it is still a double. */
TGBLAS_COLD int32_t tgblas_averaged(tgblas_tree *tree, int32_t n, const tgblas_term *over,
                                    uint8_t axes) {
    if (!n || tgblas_is_constant_along(tree, n, over, axes)) return n;
    const int32_t sum = tgblas_rounded(
        tree, tgblas_reduced(tree, TGBLAS_DO_SUM, TGBLAS_D, n, over, axes), TGBLAS_D);
    const int32_t count =
        over->inside ? tgblas_rounded(tree,
                                      tgblas_reduced(tree, TGBLAS_DO_SUM, TGBLAS_INT64,
                                                     tgblas_integer_node(tree, 1), over, axes),
                                      TGBLAS_D)
                     : tgblas_count_node(tree, TGBLAS_D, over->sizes, axes);
    const tgblas_type type = tgblas_type_of_node(tree, n);
    tgblas_node quotient = tgblas_node_for(TGBLAS_DO_DIVIDE, TGBLAS_D, sum, count, 0);
    quotient.step.detail = type == TGBLAS_S;
    return tgblas_rounded(tree, tgblas_plant(tree, quotient), type);
}

/* In place of a reduction's step. */
enum { TGBLAS_MEAN = TGBLAS_DO_ARGMIN + 1 };

TGBLAS_COLD tgblas_term tgblas_reduction(tgblas_tree *tree, int32_t op, uint8_t axes,
                                         tgblas_term over) {
    /* Positions take their sizes from the operands here. What those leave open, the output gives.
     */
    tgblas_sizes known = over.sizes;
    for (int32_t axis = 0; axis < 3; axis++)
        if (known.of[axis] == TGBLAS_ONE || known.of[axis] == TGBLAS_FREE)
            known.of[axis] = known.of[axis] == TGBLAS_FREE && over.has_array && axes >> axis & 1
                                 ? TGBLAS_ONE
                                 : TGBLAS_FREE;
    over = tgblas_remade_term(tree, over, known, false);
    axes &= tgblas_axes_of(over.sizes);

    /* Doubles that were chosen by a test of floats are reduced as floats. */
    const bool is_mean = op == TGBLAS_MEAN;
    if (over.promotion == TGBLAS_PROMOTION_NARROW)
        tgblas_convert_floating(tree, &over, tgblas_promoted_type(tree, over.promotion));
    if (is_mean && tgblas_is_integer_node(tree, over.re))
        over.re = tgblas_rounded(tree, over.re, TGBLAS_D);
    const tgblas_type type = tgblas_type_of_node(tree, over.re);

    tgblas_term result = tgblas_term_of(0);
    result.sizes = tgblas_without(over.sizes, axes);
    result.has_array = over.has_array;
    if (type == TGBLAS_S && (is_mean || !tgblas_is_search(op))) result.promotion = over.promotion;
    if (axes & tgblas_axes_with(over.sizes, TGBLAS_NONE)) {
        const bool is_infinite =
            type == TGBLAS_INT64 && (op == TGBLAS_DO_MAX || op == TGBLAS_DO_MIN);
        result.re = is_mean ? tgblas_real_node(tree, type, __builtin_nan(""))
                            : tgblas_identity_node(tree, op, is_infinite ? +TGBLAS_D : type);
        result.im = over.im ? result.re : 0;
        tree->has_infinite_integer |= is_infinite;
        return result;
    }
    result.re = is_mean ? tgblas_averaged(tree, over.re, &over, axes)
                        : tgblas_reduced(tree, op, type, over.re, &over, axes);
    result.im = is_mean ? tgblas_averaged(tree, over.im, &over, axes)
                        : tgblas_reduced(tree, op, type, over.im, &over, axes);
    result.fault = tgblas_reduced(tree, TGBLAS_DO_MAX, TGBLAS_INT64, over.fault, &over, axes);
    return result;
}

static inline int64_t tgblas_largest_integer(tgblas_type type) {
    return (int64_t)(UINT64_MAX >>
                     (64 - 8 * tgblas_size_of(type) + !(type & TGBLAS_UNSIGNED_TYPES)));
}

/* A node as the integer that an element of that type would hold. */
TGBLAS_COLD int32_t tgblas_saturated(tgblas_tree *tree, int32_t n, tgblas_type type) {
    if (!tgblas_is_integer_node(tree, n))
        n = tgblas_make(tree, TGBLAS_DO_TRUNCATE, TGBLAS_INT64, n, 0, 0);
    if (type == TGBLAS_INT64) return n;
    const bool is_signed = !(type & TGBLAS_UNSIGNED_TYPES);
    const int64_t most = tgblas_largest_integer(type);
    n = tgblas_joined(tree, TGBLAS_DO_SMALLER, n, tgblas_integer_node(tree, most));
    return tgblas_joined(tree, TGBLAS_DO_LARGER, n,
                         tgblas_integer_node(tree, is_signed ? -most - 1 : 0));
}

#endif
