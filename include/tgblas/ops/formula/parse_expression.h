/* Parsing an expression straight into terms, by operator precedence. What is still open is kept on
 * a stack in the parser, so nesting in the user's text costs none of the thread's stack. Only a
 * rule's text is parsed by recursion, and rules nest no more than ten deep. */
#ifndef TGBLAS_OPS_FORMULA_PARSE_EXPRESSION_H
#define TGBLAS_OPS_FORMULA_PARSE_EXPRESSION_H

#include "builtins.h"

enum { TGBLAS_LONGEST_FORMULA = 4096, TGBLAS_DEEPEST_FORMULA = 64 };

/* What a statement has met, which decides whether its vectors match by length alone. */
enum { TGBLAS_MET_ROW = 1, TGBLAS_MET_COLUMN = 2, TGBLAS_MET_MATRIX = 4, TGBLAS_MET_LINES = 8 };

/* A let has two readings: as it stands, and with every vector as a column. */
typedef struct {
    tgblas_word name;
    int32_t met;
    tgblas_term terms[2];
    tgblas_mistake misfits[2];
    uint64_t ambiguous_lets; /* this let and those that it uses, if their two readings differ */
} tgblas_let;

/* Precedences, from the loosest. Only its closing token ends a bracket, or the ? of a ?:. */
enum {
    TGBLAS_BRACKET = -1,
    TGBLAS_CONDITIONAL,
    TGBLAS_OR,
    TGBLAS_AND,
    TGBLAS_EQUALITY,
    TGBLAS_RELATIONAL,
    TGBLAS_ADDITIVE,
    TGBLAS_MULTIPLICATIVE,
    TGBLAS_UNARY
};

/* An operator or a bracket that waits for its last argument. */
typedef struct {
    tgblas_word token; /* before a bracket, the name of the function or the operand */
    int32_t precedence;
    char closing;
    int32_t count; /* of the arguments so far, of which it keeps two */
    tgblas_term arguments[2];
} tgblas_pending;

typedef struct {
    tgblas_tree tree;
    const tgblas_bindings *bindings;
    const char *at;
    int32_t depth, met;
    uint64_t ambiguous_lets; /* those that this statement uses */
    bool upright;            /* the second reading */
    tgblas_term *letters;    /* in a rule's text, what a to z stand for; otherwise NULL */

    tgblas_term current[TGBLAS_MOST_OPERANDS]; /* each operand's value, as of this statement */
    uint32_t read, indexed, written, turned;   /* sets of operands; turned: written the other way */
    tgblas_let lets[TGBLAS_LONGEST_FORMULA / 8 + 1];
    int32_t let_count, ambiguous_let_count;

    /* Each level of nesting holds at most one of each precedence. Twice that leaves room for rules.
     */
    tgblas_pending pending[2 * TGBLAS_UNARY * TGBLAS_DEEPEST_FORMULA];
    int32_t pending_count;
} tgblas_parser;

TGBLAS_COLD tgblas_term tgblas_expression(tgblas_parser *p);

static inline bool tgblas_is_stuck(const tgblas_parser *p) { return p->tree.mistake.place; }

/* What is made next is blamed on this place, unless it is in a rule's text. */
static inline void tgblas_point_at(tgblas_parser *p, const char *place) {
    if (!p->letters) p->tree.place = place;
}

TGBLAS_COLD bool tgblas_accept(tgblas_parser *p, const char *token) {
    p->at = tgblas_past_blanks(p->at);
    const size_t length = strlen(token);
    if (tgblas_is_stuck(p) || strncmp(p->at, token, length) != 0) return false;
    p->at += length;
    return true;
}

TGBLAS_COLD void tgblas_expect(tgblas_parser *p, const char *token) {
    if (tgblas_accept(p, token)) return;
    tgblas_point_at(p, p->at);
    TGBLAS_ADVISE(&p->tree,
                  *p->at == '^'                    ? "a power is pow(a, b)"
                  : *p->at == '[' && *token == '=' ? "to assign to a part, pass a view of it"
                                                   : NULL,
                  "expected '%s'", token);
}

/* The class of a comparison, whose 0 or 1 a float holds as well as a double does. */
static inline uint8_t tgblas_promotion_of_test(uint8_t promotion) {
    if (promotion == TGBLAS_PROMOTION_WIDE) return TGBLAS_PROMOTION_SCALAR;
    return promotion == TGBLAS_PROMOTION_FLOAT ? (uint8_t)TGBLAS_PROMOTION_NARROW : promotion;
}

/* An operator or a function, on one or two terms. The user's own sets the type in which all of its
 * rule is done. */
TGBLAS_COLD tgblas_term tgblas_apply(tgblas_parser *p, tgblas_word name,
                                     const tgblas_term *arguments, int32_t count) {
    tgblas_tree *tree = &p->tree;
    const tgblas_rule_of_formula *rule =
        tgblas_is_stuck(p) ? NULL : tgblas_rule_for(tree, name, arguments, count);
    tgblas_term letters[9], result = tgblas_term_of(0);
    if (!rule) return result;
    const uint8_t promotion = tgblas_promotion_of(tree, arguments, count);
    if (!p->letters) tree->working = tgblas_promoted_type(tree, promotion);
    memset(letters, 0, sizeof letters);
    for (int32_t i = 0; i < count; i++) {
        letters[i].re = arguments[i].re;
        letters[i].im = arguments[i].im;
        tgblas_convert_floating(tree, &letters[i], tree->working);
    }
    if (rule->text) {
        const char *const at = p->at;
        tgblas_term *const outer = p->letters;
        p->at = rule->text;
        p->letters = letters;
        int32_t next = 2;
        do letters[next++] = result = tgblas_expression(p);
        while (tgblas_accept(p, ";"));
        p->at = at;
        p->letters = outer;
    } else {
        result = tgblas_primitive(tree, rule->op, letters[0], letters[1]);
    }
    for (int32_t i = 0; i < count; i++) tgblas_inherit(tree, p->bindings, &result, &arguments[i]);
    tgblas_check_arguments(tree, p->bindings, arguments, count);
    const bool is_test = strchr("<>=!", *name.start) || (promotion == TGBLAS_PROMOTION_FLOAT &&
                                                         tgblas_is_integer_node(tree, result.re));
    result.promotion = is_test ? tgblas_promotion_of_test(promotion) : promotion;
    return result;
}

/* b.re is 0 for a rule of one argument. */
TGBLAS_COLD tgblas_term tgblas_by_rule(tgblas_parser *p, const char *name, tgblas_term a,
                                       tgblas_term b) {
    const tgblas_word word = {name, (int32_t)strlen(name)};
    const tgblas_term both[] = {a, b};
    return tgblas_apply(p, word, both, b.re ? 2 : 1);
}

/* 0 or 1. */
static inline tgblas_term tgblas_truth_of(tgblas_parser *p, tgblas_term t) {
    const int32_t op = p->tree.nodes[t.re].step.op;
    if (op < TGBLAS_DO_LESS || op > TGBLAS_DO_EQUAL)
        return tgblas_by_rule(p, "!=", t, tgblas_term_of(tgblas_integer_node(&p->tree, 0)));
    t.promotion = tgblas_promotion_of_test(t.promotion);
    return t;
}

static inline tgblas_type tgblas_type_of_literals(const tgblas_parser *p) {
    return p->letters ? p->tree.working : +TGBLAS_D;
}

/* strtod gets digits and an exponent only, because its decimal point depends on the locale. */
TGBLAS_COLD int32_t tgblas_literal(tgblas_parser *p) {
    char digits[TGBLAS_LONGEST_FORMULA + 32];
    int64_t count = 0, exponent = 0, integer = 0, power = 0;
    bool is_real = false, overflows = false;
    const char *at = p->at;
    for (; tgblas_is_digit(*at) || (*at == '.' && !is_real); at++) {
        is_real |= *at == '.';
        if (*at == '.') continue;
        digits[count++] = *at;
        exponent -= is_real;
        overflows |= __builtin_mul_overflow(integer, 10, &integer) ||
                     __builtin_add_overflow(integer, *at - '0', &integer);
    }
    if ((*at == 'e' || *at == 'E') && tgblas_is_digit(at[1 + (at[1] == '-' || at[1] == '+')])) {
        const int64_t sign = at[1] == '-' ? -1 : 1;
        for (at += 2 - tgblas_is_digit(at[1]); tgblas_is_digit(*at); at++)
            power = tgblas_min(10 * power + *at - '0', 99999);
        exponent += sign * power;
        is_real = true;
    }
    p->at = at + (is_real && (*at == 'f' || *at == 'F'));
    if (*p->at == '.' || tgblas_is_digit(*p->at) || tgblas_word_at(p->at).length)
        TGBLAS_OBJECT(&p->tree, "this is no decimal number");
    if (!is_real && overflows) TGBLAS_OBJECT(&p->tree, "this integer does not fit in 64 bits");
    if (!is_real) return tgblas_integer_node(&p->tree, integer);
    (void)snprintf(digits + count, 32, "e%" PRId64, exponent);
    const double value = strtod(digits, NULL);
    const bool is_float = p->tree.precision == TGBLAS_S;
    const float nearest = is_float ? strtof(digits, NULL) : 0;
    int64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    /* A double that lands on the tie between two floats moves off it, so the float is rounded once.
     */
    if (is_float && (float)value != nearest) bits += (double)nearest > value ? 1 : -1;
    return tgblas_constant_node(&p->tree, tgblas_type_of_literals(p), bits);
}

/* The place of a word in a list, or -1. */
TGBLAS_COLD int32_t tgblas_place_among(tgblas_word word, const char *const *list, int32_t count) {
    while (count > 0 && !tgblas_word_is(word, list[count - 1])) count--;
    return count - 1;
}

TGBLAS_COLD tgblas_term tgblas_function_call(tgblas_parser *p, tgblas_word name,
                                             const tgblas_term *terms, int32_t count) {
    tgblas_tree *tree = &p->tree;
    if (*name.start == '_' && !p->letters)
        TGBLAS_OBJECT(tree, "no function '%.*s'", name.length, name.start);

    const char *const positions[] = {"row", "col", "item"}, *const reductions[] = {
                                                                "sum",    "max",    "min",
                                                                "argmax", "argmin", "mean"};
    const uint8_t axes = !strncmp(name.start, "row_", 4)   ? 2
                         : !strncmp(name.start, "col_", 4) ? 1
                                                           : 3;
    const tgblas_word stem = {name.start + (axes < 3 ? 4 : 0), name.length - (axes < 3 ? 4 : 0)};
    const int32_t axis = tgblas_place_among(name, TGBLAS_LIST(positions)),
                  which = tgblas_place_among(stem, TGBLAS_LIST(reductions));
    if (axis < 0 && (which < 0 || (axes == 3 && count != 1 && (which == 1 || which == 2))))
        return tgblas_apply(p, name, terms, count);
    if (count != (axis < 0))
        TGBLAS_OBJECT(tree, "'%.*s' does not take %d argument%s", name.length, name.start, count,
                      count == 1 ? "" : "s");
    if (axis >= 0) {
        tgblas_term position = tgblas_term_of(tgblas_position_node(tree, axis, TGBLAS_FREE));
        position.sizes.of[axis] = TGBLAS_FREE;
        if (axis == 2) return position;
        position.usage.flags = (uint16_t)(TGBLAS_USES_POSITION << axis | TGBLAS_USES_TWO_AXES);
        p->met |= TGBLAS_MET_MATRIX;
        return position;
    }
    const int32_t op = TGBLAS_DO_SUM + which;
    if (terms[0].im && op != TGBLAS_DO_SUM && op != TGBLAS_MEAN)
        TGBLAS_OBJECT(tree, "'%.*s' does not take complex numbers", name.length, name.start);
    p->met |= axes < 3 ? TGBLAS_MET_LINES : 0;
    tgblas_term result = tgblas_reduction(tree, op, axes, terms[0]);
    result.usage = tgblas_reduced_usage(tree, p->bindings, name, terms[0].usage, axes);
    return result;
}

static inline int32_t tgblas_operand_named(const tgblas_parser *p, tgblas_word name) {
    return tgblas_place_among(name, p->tree.names, p->bindings->count);
}

static inline const tgblas_let *tgblas_let_named(const tgblas_parser *p, tgblas_word name) {
    for (const tgblas_let *let = p->lets + p->let_count; let-- > p->lets;)
        if (let->name.length == name.length &&
            !memcmp(let->name.start, name.start, (size_t)name.length))
            return let;
    return NULL;
}

/* Notes how an operand lies. An array that was never sized is a vector that lies both ways. */
static inline int32_t tgblas_meet(tgblas_parser *p, int32_t operand) {
    const tgblas_profile *profile = &p->bindings->profiles[operand];
    const uint8_t axes = tgblas_axes_of(profile->sizes) & 3,
                  empty = tgblas_axes_with(profile->sizes, TGBLAS_NONE) & 3;
    const int32_t met = profile->flags & TGBLAS_TRIANGLE || (axes == 3 && empty != 3)
                            ? TGBLAS_MET_MATRIX
                            : (axes & 1) * TGBLAS_MET_COLUMN | (axes >> 1) * TGBLAS_MET_ROW;
    p->met |= met;
    return met;
}

TGBLAS_COLD tgblas_term tgblas_value_of_operand(tgblas_parser *p, int32_t operand) {
    const int32_t met = tgblas_meet(p, operand);
    p->read |= 1U << operand;
    if (p->bindings->profiles[operand].kind & TGBLAS_POINTER && !(p->written >> operand & 1))
        TGBLAS_OBJECT(&p->tree, "the host pointer '%s' is read before it is assigned",
                      p->tree.names[operand]);
    tgblas_term term = p->current[operand];
    if (!p->upright || !(met & TGBLAS_MET_ROW)) return term;
    if (!(met & TGBLAS_MET_COLUMN)) return tgblas_turned_term(&p->tree, term);
    term.sizes.of[1] = TGBLAS_ONE;
    return term;
}

TGBLAS_COLD tgblas_term tgblas_subscript(tgblas_parser *p, tgblas_word name, tgblas_term index[2],
                                         int32_t count) {
    tgblas_tree *tree = &p->tree;
    const int32_t operand = tgblas_operand_named(p, name);
    if (count < 2) index[1].re = tgblas_integer_node(tree, 0);
    const tgblas_view *v = operand < 0 ? NULL : &p->bindings->views[operand];
    if (!v || tgblas_is_on_host(v)) {
        TGBLAS_OBJECT(tree, "'%.*s' is indexed, but it is no array or view", name.length,
                      name.start);
        return index[0];
    }
    if (count != 2 && !(count == 1 && tgblas_is_vector(v)))
        TGBLAS_OBJECT(tree,
                      "'%s' is "
                      "%" PRId64 "x%" PRId64 ", so it needs %s indices",
                      p->tree.names[operand], v->rows, v->cols,
                      tgblas_is_vector(v) ? "one or two" : "two");
    for (int32_t i = 0; i < 2 && tree->has_infinite_integer; i++)
        index[i].re = tgblas_saturated(tree, index[i].re, TGBLAS_INT64);
    if (!tgblas_is_integer_node(tree, index[0].re) || !tgblas_is_integer_node(tree, index[1].re))
        TGBLAS_ADVISE(tree, "div(value, 1) truncates to one", "an index of '%s' is no integer",
                      p->tree.names[operand]);
    p->indexed |= 1U << operand;
    return tgblas_element_term(tree, p->bindings, operand, count == 1 && v->cols != 1, index);
}

TGBLAS_COLD tgblas_term tgblas_named_term(tgblas_parser *p, tgblas_word name) {
    tgblas_tree *tree = &p->tree;
    if (p->letters && name.length == 1) {
        const char letter = *name.start;
        if (letter < 'u') return p->letters[letter - 'a'];
        const int32_t part =
            letter == 'x' || letter == 'u' ? TGBLAS_REAL_PART : TGBLAS_IMAGINARY_PART;
        return tgblas_primitive(tree, part, p->letters[letter < 'x'], p->letters[1]);
    }
    const int32_t operand = p->letters ? -1 : tgblas_operand_named(p, name);
    const tgblas_let *let = p->letters ? NULL : tgblas_let_named(p, name);
    if (operand >= 0) return tgblas_value_of_operand(p, operand);
    if (let) {
        p->met |= let->met;
        p->ambiguous_lets |= let->ambiguous_lets;
        if (!tree->misfit.place) tree->misfit = let->misfits[p->upright];
        return let->terms[p->upright];
    }
    if (!tgblas_word_is(name, "INFINITY") && !tgblas_word_is(name, "NAN"))
        TGBLAS_OBJECT(tree, "no operand '%.*s'", name.length, name.start);
    return tgblas_term_of(
        tgblas_real_node(tree, tgblas_type_of_literals(p),
                         *name.start == 'I' ? __builtin_inf() : __builtin_nan("")));
}

/* Binary operators do not count as nesting. */
static inline bool tgblas_nests(int32_t precedence) {
    return precedence <= TGBLAS_CONDITIONAL || precedence == TGBLAS_UNARY;
}

TGBLAS_COLD tgblas_pending *tgblas_push_pending(tgblas_parser *p, tgblas_word token,
                                                int32_t precedence, char closing) {
    tgblas_pending *pending = &p->pending[p->pending_count++];
    memset(pending, 0, sizeof *pending);
    pending->token = token;
    pending->precedence = precedence;
    pending->closing = closing;
    p->depth += tgblas_nests(precedence);
    if (p->depth > TGBLAS_DEEPEST_FORMULA && !p->letters) {
        tgblas_point_at(p, p->at);
        TGBLAS_OBJECT(&p->tree, "the formula nests more than %d deep", TGBLAS_DEEPEST_FORMULA);
    }
    return pending;
}

static inline void tgblas_add_argument(tgblas_pending *pending, const tgblas_term *term) {
    pending->arguments[pending->count++ > 0] = *term;
}

/* The value of the top of the stack, which is then popped. `last` is NULL for empty brackets. */
TGBLAS_COLD tgblas_term tgblas_pop_pending(tgblas_parser *p, const tgblas_term *last) {
    tgblas_pending *top = &p->pending[p->pending_count - 1];
    tgblas_term *arguments = top->arguments, value;
    tgblas_point_at(p, top->token.start);
    if (last && top->precedence != TGBLAS_CONDITIONAL) tgblas_add_argument(top, last);
    if (top->precedence == TGBLAS_OR || top->precedence == TGBLAS_AND) {
        const bool is_or = top->precedence == TGBLAS_OR;
        for (int32_t i = 0; i < 2; i++) arguments[i] = tgblas_truth_of(p, arguments[i]);
        const tgblas_term branches[] = {arguments[1],
                                        tgblas_term_of(tgblas_integer_node(&p->tree, is_or))};
        value =
            tgblas_choice(&p->tree, p->bindings, arguments[0], branches[is_or], branches[!is_or]);
    } else if (last && top->precedence == TGBLAS_CONDITIONAL) {
        value = tgblas_choice(&p->tree, p->bindings, tgblas_truth_of(p, arguments[0]), arguments[1],
                              *last);
    } else if (top->precedence != TGBLAS_BRACKET) {
        value = tgblas_apply(p, top->token, arguments, top->count);
    } else if (top->closing == ']') {
        value = tgblas_subscript(p, top->token, arguments, top->count);
    } else {
        value = top->token.length ? tgblas_function_call(p, top->token, arguments, top->count)
                                  : arguments[0];
    }
    p->depth -= tgblas_nests(top->precedence);
    p->pending_count--;
    return value;
}

/* Pushes unary operators and opening brackets, and returns the first value after them. */
TGBLAS_COLD tgblas_term tgblas_factor(tgblas_parser *p) {
    while (!tgblas_is_stuck(p)) {
        const char *const start = p->at = tgblas_past_blanks(p->at);
        const tgblas_word name = tgblas_word_at(start), sign = {start, 1};
        const bool is_known =
            !p->letters && (tgblas_operand_named(p, name) >= 0 || tgblas_let_named(p, name));
        tgblas_point_at(p, start);
        p->at += name.length;
        const char *const closing = tgblas_accept(p, "(")               ? ")"
                                    : is_known && tgblas_accept(p, "[") ? "]"
                                                                        : NULL;
        if (closing) {
            (void)tgblas_push_pending(p, name, TGBLAS_BRACKET, *closing);
            if (name.length && tgblas_accept(p, closing)) return tgblas_pop_pending(p, NULL);
        } else if (name.length) {
            return tgblas_named_term(p, name);
        } else if (tgblas_is_digit(start[*start == '.'])) {
            return tgblas_term_of(tgblas_literal(p));
        } else if (tgblas_accept(p, "-") || tgblas_accept(p, "+") || tgblas_accept(p, "!")) {
            (void)tgblas_push_pending(p, sign, TGBLAS_UNARY, 0);
        } else {
            TGBLAS_ADVISE(&p->tree,
                          *start == '*' && start[-1] == '*' ? "a power is pow(a, b)" : NULL,
                          "expected a value");
        }
    }
    return tgblas_term_of(0);
}

/* Sets *token to the binary operator or the ? that starts there, and returns its precedence. With
 * none, the token is empty, and binds as loosely as a ?. */
TGBLAS_COLD int32_t tgblas_operator_at(const char *at, tgblas_word *token) {
    static const struct {
        char text[4];
        int32_t precedence;
    } operators[] = {{"?", TGBLAS_CONDITIONAL},    {"||", TGBLAS_OR},
                     {"&&", TGBLAS_AND},           {"==", TGBLAS_EQUALITY},
                     {"!=", TGBLAS_EQUALITY},      {"<=", TGBLAS_RELATIONAL},
                     {">=", TGBLAS_RELATIONAL},    {"<", TGBLAS_RELATIONAL},
                     {">", TGBLAS_RELATIONAL},     {"+", TGBLAS_ADDITIVE},
                     {"-", TGBLAS_ADDITIVE},       {"*", TGBLAS_MULTIPLICATIVE},
                     {"/", TGBLAS_MULTIPLICATIVE}, {"%", TGBLAS_MULTIPLICATIVE},
                     {"", TGBLAS_CONDITIONAL}};
    int32_t i = 0;
    while (strncmp(at, operators[i].text, strlen(operators[i].text)) != 0) i++;
    token->start = at;
    token->length = (int32_t)strlen(operators[i].text);
    return operators[i].precedence;
}

/* After a value within a bracket or after a ?. Returns whether another value must follow. */
TGBLAS_COLD bool tgblas_continue_bracket(tgblas_parser *p, tgblas_term *value) {
    tgblas_pending *top = &p->pending[p->pending_count - 1];
    const char closing[] = {top->closing, 0};
    if (top->closing == ':') {
        tgblas_expect(p, closing);
        top->precedence = TGBLAS_CONDITIONAL;
    } else if (!top->token.length || !tgblas_accept(p, ",")) {
        tgblas_expect(p, closing);
        *value = tgblas_pop_pending(p, value);
        return false;
    }
    tgblas_add_argument(top, value);
    return true;
}

TGBLAS_COLD tgblas_term tgblas_expression(tgblas_parser *p) {
    const int32_t base = p->pending_count, depth = p->depth;
    tgblas_term value = tgblas_factor(p);
    while (!tgblas_is_stuck(p)) {
        tgblas_word token;
        const int32_t next = tgblas_operator_at(tgblas_past_blanks(p->at), &token);
        const bool is_open = p->pending_count > base, is_question = *token.start == '?';
        const int32_t last = is_open ? p->pending[p->pending_count - 1].precedence : TGBLAS_BRACKET;
        if (last == next && (next == TGBLAS_EQUALITY || next == TGBLAS_RELATIONAL)) {
            tgblas_point_at(p, token.start);
            TGBLAS_ADVISE(&p->tree, "write a < x && x < b, or (a < x) < b to compare the 0 or 1",
                          "'%.*s' follows another comparison", token.length, token.start);
        } else if (last >= next + is_question) { /* ?: groups from the right */
            value = tgblas_pop_pending(p, &value);
        } else if (token.length) {
            p->at = token.start + token.length;
            tgblas_add_argument(is_question ? tgblas_push_pending(p, token, TGBLAS_BRACKET, ':')
                                            : tgblas_push_pending(p, token, next, 0),
                                &value);
            value = tgblas_factor(p);
        } else if (!is_open) {
            break;
        } else if (tgblas_continue_bracket(p, &value)) {
            value = tgblas_factor(p);
        }
    }
    p->pending_count = base;
    p->depth = depth;
    return value;
}

#endif
