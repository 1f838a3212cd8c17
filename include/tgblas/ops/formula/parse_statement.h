/* Parsing a formula's statements. An assignment only changes what the operand's name stands for, so
 * the tree reads each operand as it was at the start, and stores its last value. */
#ifndef TGBLAS_OPS_FORMULA_PARSE_STATEMENT_H
#define TGBLAS_OPS_FORMULA_PARSE_STATEMENT_H

#include "check_argmax.h"
#include "parse_expression.h"

/* The parser, and the tree's roots: a STORE for each output, and a RAISE for each statement that
 * can fail. 0 is none. */
typedef struct {
    tgblas_parser parser;
    int32_t roots[TGBLAS_MOST_OPERANDS + TGBLAS_LONGEST_FORMULA / 4 + 1], root_count;
    uint64_t read_as[2]; /* the ambiguous lets that assignments have used in each reading */
    tgblas_call *call;
    tgblas_list *argmaxes; /* of tgblas_stored_argmax */
} tgblas_reading;

/* From the parser's place: the expression, after the operand if there is an operator. */
TGBLAS_COLD tgblas_term tgblas_right_side(tgblas_parser *p, bool upright, int32_t operand,
                                          const char *sign) {
    p->upright = upright;
    p->tree.misfit.place = NULL;
    const tgblas_word name = {sign, 1};
    tgblas_term both[] = {sign ? tgblas_value_of_operand(p, operand) : tgblas_term_of(0),
                          tgblas_expression(p)};
    if (!sign) return both[1];
    tgblas_point_at(p, sign);
    return tgblas_apply(p, name, both, 2);
}

static inline bool tgblas_has_only_vectors(const tgblas_parser *p) {
    return !(p->met & (TGBLAS_MET_MATRIX | TGBLAS_MET_LINES));
}

TGBLAS_COLD void tgblas_let_statement(tgblas_parser *p, tgblas_word name) {
    if (tgblas_operand_named(p, name) >= 0)
        TGBLAS_OBJECT(&p->tree, "let cannot define '%.*s', which is an operand", name.length,
                      name.start);
    p->at = name.start + name.length;
    tgblas_expect(p, "=");
    const char *const start = p->at;
    tgblas_let *let = &p->lets[p->let_count];
    for (int32_t reading = 0; reading < 2; reading++) {
        const bool differs = !reading || (tgblas_has_only_vectors(p) && p->met & TGBLAS_MET_ROW);
        if (differs) p->at = start;
        let->terms[reading] = differs ? tgblas_right_side(p, reading, 0, NULL) : let->terms[0];
        let->misfits[reading] = p->tree.misfit;
    }
    if (let->misfits[0].place && let->misfits[1].place && !tgblas_is_stuck(p))
        p->tree.mistake = let->misfits[0];
    let->name = name;
    let->met = p->met;
    let->ambiguous_lets = p->ambiguous_lets;
    /* Past 64 of them, the rest count as one. */
    const uint16_t arrays = let->terms[0].usage.arrays;
    if (tgblas_has_only_vectors(p) && !p->ambiguous_lets &&
        tgblas_operands_along(p->bindings, arrays, 1) &&
        tgblas_operands_along(p->bindings, arrays, 2) &&
        !(tgblas_axes_with(let->terms[0].sizes, TGBLAS_NONE) & 3))
        let->ambiguous_lets = UINT64_C(1) << tgblas_min(p->ambiguous_let_count++, 63);
    p->let_count++;
}

/* A let of a row and a column is a table in one reading and a vector in the other. */
TGBLAS_COLD void tgblas_check_readings(tgblas_reading *r) {
    tgblas_parser *p = &r->parser;
    r->read_as[p->upright] |= p->ambiguous_lets;
    for (const tgblas_let *let = p->lets; let < p->lets + p->let_count; let++)
        if (let->ambiguous_lets & r->read_as[0] & r->read_as[1])
            TGBLAS_ADVISE(&p->tree, "write a let for each",
                          "'%.*s' has a row and a column, and is a %s table in one statement but a "
                          "vector in another",
                          let->name.length, let->name.start,
                          tgblas_in_words(p->bindings, let->terms[0].sizes).text);
}

/* The rule that does a step of doubles on integers instead, or NULL. */
static inline const char *tgblas_integer_rule_for(const tgblas_step *step) {
    switch (step->type == TGBLAS_D ? step->op : 0) {
    case TGBLAS_DO_ADD: return "+";
    case TGBLAS_DO_NEGATE:
    case TGBLAS_DO_SUBTRACT: return "-";
    case TGBLAS_DO_MULTIPLY: return "*";
    case TGBLAS_DO_fmod: return "%";
    case TGBLAS_DO_pow: return "_integer_pow";
    default: return NULL;
    }
}

/* Whether the double `root` is made of integers by pow + - * and % alone, and its digits beyond
 * 2^53 can matter to an integer of that type. Marks the nodes of doubles in tree->made. */
TGBLAS_COLD bool tgblas_needs_integer_powers(tgblas_tree *tree, int32_t root, tgblas_type type) {
    bool has_power = false, needs_all_digits = type == TGBLAS_INT64;
    memset(tree->made, 0, (size_t)root * sizeof *tree->made);
    tree->made[root] = 1;
    for (int32_t n = root; n > 0; n--) {
        const tgblas_step *step = &tree->nodes[n].step;
        if (!tree->made[n] ||
            (step->op == TGBLAS_DO_ROUND && tgblas_is_integer_node(tree, step->in[0])))
            continue;
        if (!tgblas_integer_rule_for(step)) return false;
        has_power |= step->op == TGBLAS_DO_pow;
        needs_all_digits |= step->op == TGBLAS_DO_fmod;
        tree->made[step->in[0]] = tree->made[step->in[1]] = 1;
    }
    tree->made[0] = 0;
    return has_power && needs_all_digits;
}

/* Redoes those nodes in int64_t. The double stands if a step overflows or has a negative exponent.
 */
TGBLAS_COLD int32_t tgblas_with_integer_powers(tgblas_parser *p, int32_t root) {
    tgblas_tree *tree = &p->tree;
    uint16_t *made = tree->made;
    const tgblas_term none = tgblas_term_of(0), zero = tgblas_term_of(tgblas_integer_node(tree, 0));
    int32_t is_exact = 0;
    for (int32_t n = 1; n <= root; n++) {
        if (!made[n]) continue;
        const tgblas_step step = tree->nodes[n].step;
        if (step.op == TGBLAS_DO_ROUND) {
            made[n] = (uint16_t)step.in[0];
            continue;
        }
        const tgblas_term a = tgblas_term_of(made[step.in[0]]),
                          b = tgblas_term_of(made[step.in[1]]);
        made[n] = (uint16_t)tgblas_by_rule(p, tgblas_integer_rule_for(&step), a, b).re;
        if (n == root && step.op == TGBLAS_DO_pow) break; /* its rule saturates and truncates */
        const tgblas_term estimate = tgblas_term_of(
            tgblas_make(tree, step.op, TGBLAS_D, tgblas_rounded(tree, a.re, TGBLAS_D),
                        b.re ? tgblas_rounded(tree, b.re, TGBLAS_D) : 0, 0));
        is_exact = tgblas_joined(tree, TGBLAS_DO_SMALLER, is_exact,
                                 tgblas_by_rule(p, "_fits_int64", estimate, none).re);
        if (step.op == TGBLAS_DO_pow)
            is_exact = tgblas_joined(tree, TGBLAS_DO_SMALLER, is_exact,
                                     tgblas_by_rule(p, "<=", zero, b).re);
    }
    return is_exact ? tgblas_selected(tree, is_exact, made[root],
                                      tgblas_saturated(tree, root, TGBLAS_INT64))
                    : made[root];
}

/* The value as a STORE into that type takes it: an integer in range, or any number that the store
 * rounds only once. */
TGBLAS_COLD tgblas_term tgblas_storable(tgblas_parser *p, tgblas_term value, tgblas_type type) {
    tgblas_tree *tree = &p->tree;
    const tgblas_step step = tree->nodes[value.re].step;
    const tgblas_type real = tgblas_real_of(type);
    if (type & TGBLAS_INTEGER_TYPES && tgblas_needs_integer_powers(tree, value.re, type))
        value.re = tgblas_with_integer_powers(p, value.re);
    /* Each call checks that a position fits. A search of a triangle may also give -1. */
    if (!tgblas_is_search(step.op) || step.in[2]) {
        if (type == TGBLAS_B && step.type == TGBLAS_INT64)
            value.re = tgblas_by_rule(p, "_odd", value, tgblas_term_of(0)).re;
        if (type & TGBLAS_INTEGER_TYPES) value.re = tgblas_saturated(tree, value.re, type);
    }
    if (step.type == TGBLAS_D && tree->precision == TGBLAS_S && !(type & TGBLAS_INTEGER_TYPES))
        tgblas_set_parts(tree, &value, tgblas_rounded(tree, value.re, real), value.im);
    if (type != real && !value.im) value.im = tgblas_real_node(tree, tree->precision, 0);
    return value;
}

/* Node n after a store into the real type `stored`, read back as the type `computed`. */
TGBLAS_COLD int32_t tgblas_node_after_store(tgblas_tree *tree, int32_t n, tgblas_type stored,
                                            tgblas_type computed) {
    const bool is_exact = stored == TGBLAS_D && computed == TGBLAS_S;
    return is_exact ? n : tgblas_rounded(tree, tgblas_rounded(tree, n, stored), computed);
}

/* The operand's twins are the same memory, and change with it. */
TGBLAS_COLD void tgblas_assign(tgblas_reading *r, int32_t operand, tgblas_term value,
                               tgblas_sizes sizes, bool turned) {
    tgblas_parser *p = &r->parser;
    tgblas_tree *tree = &p->tree;
    const tgblas_type type = p->bindings->profiles[operand].kind & TGBLAS_TYPES,
                      real = tgblas_real_of(type);
    const int32_t inside = p->current[operand].inside;
    value = tgblas_remade_term(tree, value, sizes, false);
    const bool is_empty = tgblas_axes_with(sizes, TGBLAS_NONE);
    if (!is_empty) tgblas_list_argmaxes(r->call, r->argmaxes, tree, value.re, operand, real);
    const bool stays_double = p->bindings->profiles[operand].kind & TGBLAS_POINTER &&
                              tgblas_type_of_node(tree, value.re) != TGBLAS_S;
    value = tgblas_storable(p, value, type);

    tgblas_node store = tgblas_node_for(TGBLAS_DO_STORE, 0, value.re, value.im, inside),
                raise = tgblas_node_for(
                    TGBLAS_DO_RAISE, 0,
                    inside ? tgblas_selected(tree, inside, value.fault, 0) : value.fault, 0, 0);
    store.step.slot = operand;
    store.turned = turned;
    store.sizes = raise.sizes = sizes;
    r->roots[operand] = is_empty ? 0 : tgblas_plant(tree, store);
    if (value.fault && !is_empty) r->roots[r->root_count++] = tgblas_plant(tree, raise);
    p->written |= 1U << operand;

    /* A host variable is read back like a number, unless it came from floats. */
    tgblas_term value_after_store = tgblas_term_of(value.re);
    if (!(type & TGBLAS_INTEGER_TYPES)) {
        const tgblas_type computed = stays_double ? +TGBLAS_D : tree->precision;
        value_after_store.re = tgblas_node_after_store(tree, value.re, real, computed);
        if (value.im)
            value_after_store.im = tgblas_node_after_store(tree, value.im, real, computed);
    }
    if (turned) value_after_store = tgblas_turned_term(tree, value_after_store);
    for (int32_t i = 0; i < p->bindings->count; i++) {
        tgblas_term *twin = &p->current[i];
        if (!(p->bindings->twins[operand] >> i & 1)) continue;
        twin->re = inside ? tgblas_selected(tree, inside, value_after_store.re,
                                            i == operand ? 0 : twin->re)
                          : value_after_store.re;
        twin->im = inside ? tgblas_selected(tree, inside, value_after_store.im,
                                            i == operand ? 0 : twin->im)
                          : value_after_store.im;
    }
}

TGBLAS_COLD void tgblas_assignment(tgblas_reading *r, tgblas_word name) {
    tgblas_parser *p = &r->parser;
    tgblas_tree *tree = &p->tree;
    const int32_t operand = tgblas_operand_named(p, name);
    if (!name.length) TGBLAS_OBJECT(tree, "expected an operand to assign to, or let");
    if (tgblas_let_named(p, name))
        TGBLAS_OBJECT(tree, "'%.*s' comes from let, and cannot be assigned", name.length,
                      name.start);
    if (operand < 0) {
        TGBLAS_ADVISE(tree, "a statement assigns to an operand, or makes a name with let",
                      "no operand '%.*s'", name.length, name.start);
        return;
    }
    const tgblas_profile *profile = &p->bindings->profiles[operand];
    if (profile->kind & TGBLAS_NUMBER)
        TGBLAS_ADVISE(tree, "to receive a value, pass its address",
                      "'%s' is a number, and cannot be assigned", p->tree.names[operand]);
    if (profile->flags & TGBLAS_NO_SIZE)
        TGBLAS_ADVISE(tree, "give it one with blas_resize", "the output %s has no size",
                      tree->names[operand]);
    const char *sign = tgblas_past_blanks(name.start + name.length);
    p->at = sign;
    if (*sign && strchr("+-*/", *sign) && sign[1] == '=')
        p->at++;
    else
        sign = NULL;
    tgblas_expect(p, "=");

    const char *const start = p->at;
    const int32_t lies = tgblas_meet(p, operand), both_ways = TGBLAS_MET_ROW | TGBLAS_MET_COLUMN;
    tgblas_term value = tgblas_right_side(p, false, operand, sign);
    tgblas_sizes sizes = profile->sizes;
    bool turned = false;
    if (tgblas_has_only_vectors(p) && (p->met & both_ways) == both_ways) {
        p->at = start;
        value = tgblas_right_side(p, true, operand, sign);
        turned = lies == TGBLAS_MET_ROW;
        if (lies == both_ways) sizes.of[1] = TGBLAS_ONE;
    } else if (p->met & TGBLAS_MET_LINES && lies != TGBLAS_MET_MATRIX &&
               !tgblas_stretches_to(value.sizes, sizes)) {
        turned = tgblas_stretches_to(value.sizes, tgblas_turned_sizes(sizes));
        p->turned |= (uint32_t)turned << operand;
    }
    if (turned) sizes = tgblas_turned_sizes(sizes);

    tgblas_point_at(p, name.start);
    if (!tgblas_stretches_to(value.sizes, sizes))
        TGBLAS_MISFIT(tree, NULL, "'%s' is %s, but its value is %s", p->tree.names[operand],
                      tgblas_in_words(p->bindings, sizes).text,
                      tgblas_in_words(p->bindings, value.sizes).text);
    if (value.im && !tgblas_is_complex(profile->kind))
        TGBLAS_ADVISE(tree, "take abs, real, imag or arg", "'%s' is real, but its value is complex",
                      p->tree.names[operand]);
    if (tree->misfit.place) return;
    tgblas_check_stored_usage(tree, p->bindings, value.usage, operand);
    tgblas_check_readings(r);
    tgblas_assign(r, operand, value, sizes, turned);
}

/* What is only known at the end of the text. */
TGBLAS_COLD void tgblas_check_roles(tgblas_call *call, const tgblas_parser *p) {
    const tgblas_bindings *b = p->bindings;
    if (!p->written) TGBLAS_REFUSE(call, "the formula assigns nothing");
    for (int32_t i = 0; i < b->count; i++) {
        const uint32_t own = 1U << i;
        if (!((p->read | p->indexed | p->written) & own))
            TGBLAS_REFUSE(call, "the formula does not use the operand '%s'", p->tree.names[i]);
        if (p->indexed & own && p->written & b->twins[i])
            TGBLAS_REFUSE(call, "'%s' is indexed, so it cannot be an output too", p->tree.names[i]);
        if (b->profiles[i].flags & TGBLAS_TRIANGLE && !(p->written & own))
            TGBLAS_REFUSE(call, "'%s' is marked as a triangle, which only an output may be",
                          p->tree.names[i]);
        if (p->turned & own && p->read & b->twins[i])
            TGBLAS_REFUSE(
                call, "'%s' is %s and is read, so it cannot receive values that lie the other way",
                p->tree.names[i], tgblas_in_words(b, b->profiles[i].sizes).text);
    }
}

/* A long formula is quoted around the place, and only so far that the advice still fits. */
TGBLAS_COLD void tgblas_refuse_mistake(tgblas_call *call, const tgblas_mistake *mistake,
                                       const char *text) {
    const int64_t place = mistake->place - text, length = (int64_t)strlen(text);
    const size_t others = sizeof "blas_eval:  at character 4096 of '......'; " +
                          strlen(mistake->sentence) +
                          (mistake->advice ? strlen(mistake->advice) : 0);
    const int64_t room = tgblas_min((int64_t)(sizeof call->ctx->last.message - others), 120);
    const int64_t start = tgblas_max(tgblas_min(place - room / 2, length - room), 0);
    TGBLAS_REFUSE(call, "%s at character %" PRId64 " of \"%s%.*s%s\"%s%s", mistake->sentence,
                  place + 1, start ? "..." : "", (int)room, text + start,
                  start + room < length ? "..." : "", mistake->advice ? "; " : "",
                  mistake->advice ? mistake->advice : "");
}

/* Whether the statement at the parser's place assigns to a type with more digits than a float. A
 * let has no output, so the assignments after it decide. */
TGBLAS_COLD bool tgblas_has_wide_output(const tgblas_parser *p, bool is_let) {
    for (const char *at = p->at; at; at = is_let ? strchr(at, ';') : NULL) {
        at = tgblas_past_blanks(at + (*at == ';'));
        const int32_t operand = tgblas_operand_named(p, tgblas_word_at(at));
        const tgblas_type type = operand < 0 ? 0 : p->bindings->views[operand].type;
        if (type & TGBLAS_INDICES || tgblas_is_double(type)) return true;
    }
    return false;
}

/* `r` is all zeros. The caller frees `argmaxes`. */
TGBLAS_COLD void tgblas_read_formula(tgblas_call *call, tgblas_reading *r, const tgblas_bindings *b,
                                     const char *const *names, tgblas_list *argmaxes) {
    tgblas_parser *p = &r->parser;
    tgblas_tree *tree = &p->tree;
    tgblas_type types = 0;
    for (int32_t i = 0; i < b->count; i++)
        types |= tgblas_is_on_host(&b->views[i]) ? 0 : b->views[i].type;
    tree->precision = tree->working =
        tgblas_is_double(types) || !(types & ~TGBLAS_INTEGER_TYPES) ? TGBLAS_D : TGBLAS_S;
    tree->count = 1;
    tree->place = p->at = b->text;
    p->bindings = b;
    tree->names = names;
    r->root_count = b->count;
    r->call = call;
    r->argmaxes = argmaxes;
    for (int32_t i = 0; i < b->count; i++)
        p->current[i] = tgblas_operand_term(tree, &b->profiles[i], i);

    while (!tgblas_is_stuck(p) && *tgblas_past_blanks(p->at)) {
        if (tgblas_accept(p, ";")) continue;
        const tgblas_word first = tgblas_word_at(p->at),
                          second = tgblas_word_at(tgblas_past_blanks(p->at + first.length));
        const bool is_let = tgblas_word_is(first, "let") && second.length;
        tree->has_wide_output = tgblas_has_wide_output(p, is_let);
        p->met = 0;
        p->ambiguous_lets = 0;
        tgblas_point_at(p, is_let ? second.start : first.start);
        if (is_let)
            tgblas_let_statement(p, second);
        else
            tgblas_assignment(r, first);
        if (*tgblas_past_blanks(p->at)) tgblas_expect(p, ";");
        if (!is_let && !tgblas_is_stuck(p)) tree->mistake = tree->misfit;
    }
    if (tgblas_is_stuck(p)) tgblas_refuse_mistake(call, &tree->mistake, b->text);
    tgblas_check_roles(call, p);
}

#endif
