/* The expression parser: an operator-precedence (shunting-yard) parser that lowers to the DAG as it
 * goes, with no syntax tree. Its operator stack is on the heap, so deep nesting in the user's text
 * cannot overflow the thread's stack. It recurses only to inline a builtin's definition, and those
 * nest at most ten deep. Start at tgblas_parse_expression, at the end. */
#ifndef TGBLAS_OPS_FORMULA_PARSE_EXPRESSION_H
#define TGBLAS_OPS_FORMULA_PARSE_EXPRESSION_H

#include "builtins.h"
#include "lower_reduction.h"
#include "random.h"

enum { TGBLAS_MAX_FORMULA_LENGTH = 4096, TGBLAS_MAX_FORMULA_NESTING = 64 };

/* What the current statement has used. If that is only vectors, rows and columns may be mixed. */
enum {
    TGBLAS_SEEN_ROW = 1,
    TGBLAS_SEEN_COLUMN = 2,
    TGBLAS_SEEN_MATRIX = 4,
    TGBLAS_SEEN_AXIS_REDUCTION = 8
};

/* A let binding. Index 0 is its value as written, and index 1 with every vector as a column; each
 * statement that uses it picks one. */
typedef struct {
    tgblas_token name;
    int32_t seen;
    tgblas_expr exprs[2];
    tgblas_diagnostic shape_errors[2];
    uint64_t
        ambiguous_lets; /* a bit for it and each let that it uses, if their two values differ */
} tgblas_let;

/* Precedences, lowest first. An open bracket, or the ? of a ?:, is popped only by its closing
 * token. */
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

/* An entry of the operator stack: an operator or a bracket that still lacks its last argument. */
typedef struct {
    tgblas_token token; /* before a bracket, the name of the function or the operand */
    int32_t precedence;
    char closing;
    int32_t count; /* of the arguments so far; at most two are kept */
    tgblas_expr arguments[2];
} tgblas_pending_operator;

typedef struct {
    tgblas_dag dag;
    const tgblas_bindings *bindings;
    const char *at;
    int32_t depth, seen;
    uint64_t ambiguous_lets;   /* those that this statement uses */
    bool as_columns;           /* rows are being transposed to columns */
    tgblas_expr *builtin_vars; /* a, b, c, ... while inlining a builtin; otherwise NULL */

    tgblas_expr current[TGBLAS_MAX_FORMULA_OPERANDS]; /* after the statements so far */
    uint32_t read, indexed, written, transposed; /* sets of operands; transposed: stored that way */
    tgblas_let lets[TGBLAS_MAX_FORMULA_LENGTH / 8 + 1];
    int32_t let_count, ambiguous_let_count;
    const char *random_calls[TGBLAS_MAX_RANDOM_CALLS]; /* where each is in the text; then NULL */

    /* The operator stack. Each level of nesting holds at most one entry for each precedence, and
     * the factor of 2 leaves space for builtins. */
    tgblas_pending_operator pending[2 * TGBLAS_UNARY * TGBLAS_MAX_FORMULA_NESTING];
    int32_t pending_count;
} tgblas_parser;

TGBLAS_COLD tgblas_expr tgblas_parse_expression(tgblas_parser *p);

static inline bool tgblas_has_parse_error(const tgblas_parser *p) { return p->dag.error.location; }

/* Sets where later errors point. Inside a builtin they keep pointing at the user's call. */
static inline void tgblas_set_error_location(tgblas_parser *p, const char *location) {
    if (!p->builtin_vars) p->dag.location = location;
}

/* Consumes the token if it comes next. */
TGBLAS_COLD bool tgblas_accept(tgblas_parser *p, const char *token) {
    p->at = tgblas_skip_whitespace(p->at);
    const size_t length = strlen(token);
    if (tgblas_has_parse_error(p) || strncmp(p->at, token, length) != 0) return false;
    p->at += length;
    return true;
}

TGBLAS_COLD void tgblas_expect(tgblas_parser *p, const char *token) {
    if (tgblas_accept(p, token)) return;
    tgblas_set_error_location(p, p->at);
    TGBLAS_PARSE_ERROR_WITH_HINT(&p->dag,
                                 *p->at == '^' ? "a power is pow(a, b)"
                                 : *p->at == '[' && *token == '='
                                     ? "to assign to a part, pass a view of it"
                                     : NULL,
                                 "expected '%s'", token);
}

/* The promotion class of a comparison's result, which is 0 or 1 and so never needs a double. */
static inline uint8_t tgblas_promotion_of_test(uint8_t promotion) {
    if (promotion == TGBLAS_PROMOTION_WIDE) return TGBLAS_PROMOTION_SCALAR;
    return promotion == TGBLAS_PROMOTION_FLOAT ? (uint8_t)TGBLAS_PROMOTION_NARROW : promotion;
}

/* Lowers an operator or a function of one or two arguments, by parsing its definition if it has
 * one. The outermost call, which is the user's, sets the compute type for all that is inlined. */
TGBLAS_COLD tgblas_expr tgblas_apply_builtin(tgblas_parser *p, tgblas_token name,
                                             const tgblas_expr *arguments, int32_t count) {
    tgblas_dag *dag = &p->dag;
    const tgblas_builtin *builtin =
        tgblas_has_parse_error(p) ? NULL : tgblas_find_builtin(dag, name, arguments, count);
    tgblas_expr builtin_vars[9], result = tgblas_expr_of(0);
    if (!builtin) return result;
    const uint8_t promotion = tgblas_promotion_of(dag, arguments, count);
    if (!p->builtin_vars) dag->compute_type = tgblas_promoted_type(dag, promotion);
    memset(builtin_vars, 0, sizeof builtin_vars);
    for (int32_t i = 0; i < count; i++) {
        builtin_vars[i].re = arguments[i].re;
        builtin_vars[i].im = arguments[i].im;
        tgblas_convert_floating(dag, &builtin_vars[i], dag->compute_type);
    }
    if (builtin->text) {
        const char *const at = p->at;
        tgblas_expr *const outer = p->builtin_vars;
        p->at = builtin->text;
        p->builtin_vars = builtin_vars;
        int32_t next = 2;
        do builtin_vars[next++] = result = tgblas_parse_expression(p);
        while (tgblas_accept(p, ";"));
        p->at = at;
        p->builtin_vars = outer;
    } else {
        result = tgblas_lower_primitive(dag, builtin->op, builtin_vars[0], builtin_vars[1]);
    }
    for (int32_t i = 0; i < count; i++)
        tgblas_inherit_attributes(dag, p->bindings, &result, &arguments[i]);
    tgblas_check_orientations(dag, p->bindings, arguments, count);
    if (strchr("<>", *name.start))
        tgblas_check_comparison(dag, arguments[0].usage, arguments[1].usage);
    const bool is_test = strchr("<>=!", *name.start) || (promotion == TGBLAS_PROMOTION_FLOAT &&
                                                         tgblas_is_integer_node(dag, result.re));
    result.promotion = is_test ? tgblas_promotion_of_test(promotion) : promotion;
    return result;
}

/* The same, for a call that the compiler inserts. b.re is 0 if there is one argument. */
TGBLAS_COLD tgblas_expr tgblas_call_builtin(tgblas_parser *p, const char *name, tgblas_expr a,
                                            tgblas_expr b) {
    const tgblas_token token = {name, (int32_t)strlen(name)};
    const tgblas_expr both[] = {a, b};
    return tgblas_apply_builtin(p, token, both, b.re ? 2 : 1);
}

/* t != 0, as the integer 0 or 1. */
static inline tgblas_expr tgblas_truth_of(tgblas_parser *p, tgblas_expr t) {
    const int32_t op = p->dag.nodes[t.re].instr.op;
    if (op < TGBLAS_IR_LESS || op > TGBLAS_IR_EQUAL)
        return tgblas_call_builtin(p, "!=", t, tgblas_expr_of(tgblas_integer_node(&p->dag, 0)));
    t.promotion = tgblas_promotion_of_test(t.promotion);
    return t;
}

static inline tgblas_type tgblas_type_of_literals(const tgblas_parser *p) {
    return p->builtin_vars ? p->dag.compute_type : +TGBLAS_D;
}

/* Parses a number and returns its node. strtod is given only digits and an exponent, because its
 * decimal point depends on the locale. */
TGBLAS_COLD int32_t tgblas_parse_literal(tgblas_parser *p) {
    char digits[TGBLAS_MAX_FORMULA_LENGTH + 32];
    int64_t count = 0, exponent = 0, integer = 0, power = 0;
    bool is_real = false, overflows = false;
    const char *at = p->at;
    for (; tgblas_is_digit(*at) || (*at == '.' && !is_real); at++) {
        is_real |= *at == '.';
        if (*at == '.') continue;
        digits[count++] = *at;
        exponent -= is_real;
        overflows |= TGBLAS_MUL_OVERFLOWS(integer, 10, &integer) ||
                     TGBLAS_ADD_OVERFLOWS(integer, *at - '0', &integer);
    }
    if ((*at == 'e' || *at == 'E') && tgblas_is_digit(at[1 + (at[1] == '-' || at[1] == '+')])) {
        const int64_t sign = at[1] == '-' ? -1 : 1;
        for (at += 2 - tgblas_is_digit(at[1]); tgblas_is_digit(*at); at++)
            power = tgblas_min(10 * power + *at - '0', 99999);
        exponent += sign * power;
        is_real = true;
    }
    p->at = at + (is_real && (*at == 'f' || *at == 'F'));
    if (*p->at == '.' || tgblas_is_digit(*p->at) || tgblas_identifier_at(p->at).length)
        TGBLAS_PARSE_ERROR(&p->dag, "this is no decimal number");
    if (!is_real && overflows) TGBLAS_PARSE_ERROR(&p->dag, "this integer does not fit in 64 bits");
    if (!is_real) return tgblas_integer_node(&p->dag, integer);
    (void)snprintf(digits + count, 32, "e%" PRId64, exponent);
    const double value = strtod(digits, NULL);
    const bool is_float = p->dag.precision == TGBLAS_S;
    const float nearest = is_float ? strtof(digits, NULL) : 0;
    int64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    /* Avoid double rounding: if the double falls on a tie between two floats, move it one ulp
     * towards the float that is nearest to the decimal. */
    if (is_float && (float)value != nearest) bits += (double)nearest > value ? 1 : -1;
    return tgblas_constant_node(&p->dag, tgblas_type_of_literals(p), bits);
}

/* Lowers row(), col() or item(). */
static inline tgblas_expr tgblas_lower_position(tgblas_parser *p, int32_t axis) {
    tgblas_expr position = tgblas_expr_of(tgblas_position_node(&p->dag, axis, TGBLAS_SIZE_FREE));
    position.shape.dim[axis] = TGBLAS_SIZE_FREE;
    if (axis == 2) return position;
    position.usage.flags = (uint16_t)(TGBLAS_USES_POSITION << axis | TGBLAS_USES_TWO_AXES);
    p->seen |= TGBLAS_SEEN_MATRIX;
    return position;
}

/* Lowers uniform(seed) or normal(seed). A call is identified by its position in the text, because a
 * statement may be parsed twice. */
TGBLAS_COLD tgblas_expr tgblas_lower_random(tgblas_parser *p, tgblas_token name, bool is_normal,
                                            const tgblas_expr *seed) {
    tgblas_dag *dag = &p->dag;
    if (!tgblas_is_integer_node(dag, seed->re))
        TGBLAS_PARSE_ERROR(dag, "the seed of '%.*s' must be an integer", name.length, name.start);
    if (tgblas_varying_axes(seed->shape))
        TGBLAS_PARSE_ERROR_WITH_HINT(
            dag, "a single seed already gives each element a different value",
            "the seed of '%.*s' must be the same for all elements", name.length, name.start);
    int32_t call = 0;
    while (p->random_calls[call] && p->random_calls[call] != name.start) call++;
    p->random_calls[call] = name.start;

    tgblas_node node = tgblas_make_node(TGBLAS_IR_RANDOM, dag->precision, 0, 0, 0);
    for (int32_t axis = 0; axis < 3; axis++)
        node.instr.in[axis] = tgblas_lower_position(p, axis).re;
    node.instr.in[3] = seed->re;
    node.instr.detail = is_normal;
    node.instr.bits = call;
    tgblas_expr value = tgblas_expr_of(tgblas_intern(dag, node));
    value.fault = seed->fault;
    value.shape = tgblas_make_shape(TGBLAS_SIZE_FREE, TGBLAS_SIZE_FREE, TGBLAS_SIZE_FREE);
    value.promotion = TGBLAS_PROMOTION_FLOAT;
    value.usage.flags = TGBLAS_USES_RANDOM;
    return value;
}

/* Lowers a reduction along `axes`, or a running sum if `op` is TGBLAS_IR_SCAN. */
TGBLAS_COLD tgblas_expr tgblas_lower_collective(tgblas_parser *p, tgblas_token name, int32_t op,
                                                uint8_t axes, const tgblas_expr *x) {
    tgblas_dag *dag = &p->dag;
    if (x->im && op != TGBLAS_IR_REDUCE_SUM && op != TGBLAS_IR_REDUCE_MEAN && op != TGBLAS_IR_SCAN)
        TGBLAS_PARSE_ERROR(dag, "'%.*s' does not take complex numbers", name.length, name.start);
    if (axes < 3) p->seen |= op == TGBLAS_IR_SCAN ? TGBLAS_SEEN_MATRIX : TGBLAS_SEEN_AXIS_REDUCTION;
    tgblas_expr result = op == TGBLAS_IR_SCAN ? tgblas_lower_scan(dag, axes, *x)
                                              : tgblas_lower_reduction(dag, op, axes, *x);

    /* Random numbers are like row() or col() along an axis that no operand has given a size. */
    const uint8_t free_axes = tgblas_axes_with(x->shape, TGBLAS_SIZE_FREE) & 3;
    tgblas_usage usage = x->usage;
    if (usage.flags & TGBLAS_USES_RANDOM)
        usage.flags |= (uint16_t)(free_axes * TGBLAS_USES_POSITION);
    const tgblas_usage reduced = tgblas_reduced_usage(dag, p->bindings, name, usage, axes);
    if (op != TGBLAS_IR_SCAN) {
        result.usage = reduced;
        return result;
    }
    if (!x->has_array && !(axes & tgblas_varying_axes(x->shape)))
        TGBLAS_PARSE_ERROR_WITH_HINT(dag, "for equal steps, multiply by row() + 1 or col() + 1",
                                     "the argument of '%.*s' has no length in that direction",
                                     name.length, name.start);
    result.usage.flags = (uint16_t)((usage.flags & ~TGBLAS_USES_RANDOM) | TGBLAS_USES_SCAN |
                                    (axes == 2 && free_axes & 2 ? TGBLAS_USES_FREE_ROW_SCAN : 0));
    return result;
}

/* Lowers name(...), which is a position, a random number, a reduction, a running sum or a builtin.
 */
TGBLAS_COLD tgblas_expr tgblas_lower_call(tgblas_parser *p, tgblas_token name,
                                          const tgblas_expr *exprs, int32_t count) {
    tgblas_dag *dag = &p->dag;
    if (*name.start == '_' && !p->builtin_vars)
        TGBLAS_PARSE_ERROR(dag, "no function '%.*s'", name.length, name.start);

    const char *const positions[] = {"row", "col", "item"};
    const char *const distributions[] = {"uniform", "normal"};
    /* In the order of their opcodes, apart from the last. */
    const char *const collectives[] = {"sum",    "prod",   "max",  "min",
                                       "argmax", "argmin", "mean", "cumsum"};
    const uint8_t axes = !strncmp(name.start, "row_", 4)   ? 2
                         : !strncmp(name.start, "col_", 4) ? 1
                                                           : 3;
    const tgblas_token stem = {name.start + (axes < 3 ? 4 : 0), name.length - (axes < 3 ? 4 : 0)};
    const int32_t axis = tgblas_find_token(name, TGBLAS_LIST(positions)),
                  distribution = tgblas_find_token(name, TGBLAS_LIST(distributions)),
                  which = tgblas_find_token(stem, TGBLAS_LIST(collectives)),
                  op = which == TGBLAS_COUNT_OF(collectives) - 1 ? TGBLAS_IR_SCAN
                                                                 : TGBLAS_IR_REDUCE_SUM + which;
    const bool is_binary_max_or_min =
        axes == 3 && count != 1 && (op == TGBLAS_IR_REDUCE_MAX || op == TGBLAS_IR_REDUCE_MIN);
    if (axis < 0 && distribution < 0 && (which < 0 || is_binary_max_or_min))
        return tgblas_apply_builtin(p, name, exprs, count);
    if (count != (axis < 0))
        TGBLAS_PARSE_ERROR_WITH_HINT(dag, distribution < 0 ? NULL : "it takes an integer seed",
                                     "'%.*s' does not take %d argument%s", name.length, name.start,
                                     count, count == 1 ? "" : "s");
    return axis >= 0           ? tgblas_lower_position(p, axis)
           : distribution >= 0 ? tgblas_lower_random(p, name, distribution, exprs)
                               : tgblas_lower_collective(p, name, op, axes, exprs);
}

static inline int32_t tgblas_operand_named(const tgblas_parser *p, tgblas_token name) {
    return tgblas_find_token(name, p->dag.names, p->bindings->count);
}

static inline const tgblas_let *tgblas_let_named(const tgblas_parser *p, tgblas_token name) {
    for (const tgblas_let *let = p->lets + p->let_count; let-- > p->lets;)
        if (let->name.length == name.length &&
            !memcmp(let->name.start, name.start, (size_t)name.length))
            return let;
    return NULL;
}

/* Adds the operand's TGBLAS_SEEN_ flags to p->seen, and returns them. An array that has no size yet
 * counts as both a row and a column. */
static inline int32_t tgblas_note_orientation(tgblas_parser *p, int32_t operand) {
    const tgblas_signature *signature = &p->bindings->signatures[operand];
    const uint8_t axes = tgblas_varying_axes(signature->shape) & 3,
                  empty = tgblas_axes_with(signature->shape, TGBLAS_SIZE_ZERO) & 3;
    const int32_t seen = signature->flags & TGBLAS_TRIANGLE || (axes == 3 && empty != 3)
                             ? TGBLAS_SEEN_MATRIX
                             : (axes & 1) * TGBLAS_SEEN_COLUMN | (axes >> 1) * TGBLAS_SEEN_ROW;
    p->seen |= seen;
    return seen;
}

TGBLAS_COLD tgblas_expr tgblas_value_of_operand(tgblas_parser *p, int32_t operand) {
    const int32_t seen = tgblas_note_orientation(p, operand);
    p->read |= 1U << operand;
    if (p->bindings->signatures[operand].kind & TGBLAS_POINTER && !(p->written >> operand & 1))
        TGBLAS_PARSE_ERROR(&p->dag, "the host pointer '%s' is read before it is assigned",
                           p->dag.names[operand]);
    tgblas_expr expr = p->current[operand];
    if (!p->as_columns || !(seen & TGBLAS_SEEN_ROW)) return expr;
    if (!(seen & TGBLAS_SEEN_COLUMN)) return tgblas_transpose_expr(&p->dag, expr);
    expr.shape.dim[1] = TGBLAS_SIZE_ONE;
    return expr;
}

/* Lowers name[i] or name[i, j]. */
TGBLAS_COLD tgblas_expr tgblas_lower_subscript(tgblas_parser *p, tgblas_token name,
                                               tgblas_expr index[2], int32_t count) {
    tgblas_dag *dag = &p->dag;
    const int32_t operand = tgblas_operand_named(p, name);
    if (count < 2) index[1].re = tgblas_integer_node(dag, 0);
    const tgblas_view *v = operand < 0 ? NULL : &p->bindings->views[operand];
    if (!v || tgblas_is_on_host(v)) {
        TGBLAS_PARSE_ERROR(dag, "'%.*s' is indexed, but it is no array or view", name.length,
                           name.start);
        return index[0];
    }
    if (count != 2 && !(count == 1 && tgblas_is_vector(v)))
        TGBLAS_PARSE_ERROR(dag,
                           "'%s' is "
                           "%" PRId64 "x%" PRId64 ", so it needs %s indices",
                           p->dag.names[operand], v->rows, v->cols,
                           tgblas_is_vector(v) ? "one or two" : "two");
    for (int32_t i = 0; i < 2 && dag->has_infinite_integer; i++)
        index[i].re = tgblas_saturate_node(dag, index[i].re, TGBLAS_INT64);
    if (!tgblas_is_integer_node(dag, index[0].re) || !tgblas_is_integer_node(dag, index[1].re))
        TGBLAS_PARSE_ERROR_WITH_HINT(dag, "div(value, 1) truncates to one",
                                     "an index of '%s' is no integer", p->dag.names[operand]);
    p->indexed |= 1U << operand;
    return tgblas_lower_gather(dag, p->bindings, operand, count == 1 && v->cols != 1, index);
}

/* Lowers an identifier: a builtin's variable, an operand, a let, INFINITY or NAN. */
TGBLAS_COLD tgblas_expr tgblas_lower_name(tgblas_parser *p, tgblas_token name) {
    tgblas_dag *dag = &p->dag;
    if (p->builtin_vars && name.length == 1) {
        const char letter = *name.start;
        if (letter < 'u') return p->builtin_vars[letter - 'a'];
        const int32_t part =
            letter == 'x' || letter == 'u' ? TGBLAS_REAL_PART : TGBLAS_IMAGINARY_PART;
        return tgblas_lower_primitive(dag, part, p->builtin_vars[letter < 'x'], p->builtin_vars[1]);
    }
    const int32_t operand = p->builtin_vars ? -1 : tgblas_operand_named(p, name);
    const tgblas_let *let = p->builtin_vars ? NULL : tgblas_let_named(p, name);
    if (operand >= 0) return tgblas_value_of_operand(p, operand);
    if (let) {
        p->seen |= let->seen;
        p->ambiguous_lets |= let->ambiguous_lets;
        if (!dag->shape_error.location) dag->shape_error = let->shape_errors[p->as_columns];
        return let->exprs[p->as_columns];
    }
    if (!tgblas_token_is(name, "INFINITY") && !tgblas_token_is(name, "NAN"))
        TGBLAS_PARSE_ERROR(dag, "no operand '%.*s'", name.length, name.start);
    return tgblas_expr_of(tgblas_real_node(dag, tgblas_type_of_literals(p),
                                           *name.start == 'I' ? TGBLAS_INFINITY : TGBLAS_NAN));
}

/* Binary operators do not count as nesting. */
static inline bool tgblas_nests(int32_t precedence) {
    return precedence <= TGBLAS_CONDITIONAL || precedence == TGBLAS_UNARY;
}

TGBLAS_COLD tgblas_pending_operator *tgblas_push_pending(tgblas_parser *p, tgblas_token token,
                                                         int32_t precedence, char closing) {
    tgblas_pending_operator *pending = &p->pending[p->pending_count++];
    memset(pending, 0, sizeof *pending);
    pending->token = token;
    pending->precedence = precedence;
    pending->closing = closing;
    p->depth += tgblas_nests(precedence);
    if (p->depth > TGBLAS_MAX_FORMULA_NESTING && !p->builtin_vars) {
        tgblas_set_error_location(p, p->at);
        TGBLAS_PARSE_ERROR(&p->dag, "the formula nests more than %d deep",
                           TGBLAS_MAX_FORMULA_NESTING);
    }
    return pending;
}

static inline void tgblas_add_argument(tgblas_pending_operator *pending, const tgblas_expr *expr) {
    pending->arguments[pending->count++ > 0] = *expr;
}

/* Pops the top operator and applies it. `last` is its last argument, or NULL for empty brackets. */
TGBLAS_COLD tgblas_expr tgblas_pop_pending(tgblas_parser *p, const tgblas_expr *last) {
    tgblas_pending_operator *top = &p->pending[p->pending_count - 1];
    tgblas_expr *arguments = top->arguments, value;
    tgblas_set_error_location(p, top->token.start);
    if (last && top->precedence != TGBLAS_CONDITIONAL) tgblas_add_argument(top, last);
    if (top->precedence == TGBLAS_OR || top->precedence == TGBLAS_AND) {
        const bool is_or = top->precedence == TGBLAS_OR;
        for (int32_t i = 0; i < 2; i++) arguments[i] = tgblas_truth_of(p, arguments[i]);
        const tgblas_expr branches[] = {arguments[1],
                                        tgblas_expr_of(tgblas_integer_node(&p->dag, is_or))};
        value = tgblas_lower_conditional(&p->dag, p->bindings, arguments[0], branches[is_or],
                                         branches[!is_or]);
    } else if (last && top->precedence == TGBLAS_CONDITIONAL) {
        value = tgblas_lower_conditional(&p->dag, p->bindings, tgblas_truth_of(p, arguments[0]),
                                         arguments[1], *last);
    } else if (top->precedence != TGBLAS_BRACKET) {
        value = tgblas_apply_builtin(p, top->token, arguments, top->count);
    } else if (top->closing == ']') {
        value = tgblas_lower_subscript(p, top->token, arguments, top->count);
    } else {
        value = top->token.length ? tgblas_lower_call(p, top->token, arguments, top->count)
                                  : arguments[0];
    }
    p->depth -= tgblas_nests(top->precedence);
    p->pending_count--;
    return value;
}

/* Pushes unary operators and opening brackets, and returns the first value after them. */
TGBLAS_COLD tgblas_expr tgblas_parse_primary(tgblas_parser *p) {
    while (!tgblas_has_parse_error(p)) {
        const char *const start = p->at = tgblas_skip_whitespace(p->at);
        const tgblas_token name = tgblas_identifier_at(start), sign = {start, 1};
        const bool is_known =
            !p->builtin_vars && (tgblas_operand_named(p, name) >= 0 || tgblas_let_named(p, name));
        tgblas_set_error_location(p, start);
        p->at += name.length;
        const char *const closing = tgblas_accept(p, "(")               ? ")"
                                    : is_known && tgblas_accept(p, "[") ? "]"
                                                                        : NULL;
        if (closing) {
            (void)tgblas_push_pending(p, name, TGBLAS_BRACKET, *closing);
            if (name.length && tgblas_accept(p, closing)) return tgblas_pop_pending(p, NULL);
        } else if (name.length) {
            return tgblas_lower_name(p, name);
        } else if (tgblas_is_digit(start[*start == '.'])) {
            return tgblas_expr_of(tgblas_parse_literal(p));
        } else if (tgblas_accept(p, "-") || tgblas_accept(p, "+") || tgblas_accept(p, "!")) {
            (void)tgblas_push_pending(p, sign, TGBLAS_UNARY, 0);
        } else {
            TGBLAS_PARSE_ERROR_WITH_HINT(
                &p->dag, *start == '*' && start[-1] == '*' ? "a power is pow(a, b)" : NULL,
                "expected a value");
        }
    }
    return tgblas_expr_of(0);
}

/* Sets *token to the binary operator or ? at `at`, and returns its precedence. If there is none,
 * the token is empty and has the precedence of ?. */
TGBLAS_COLD int32_t tgblas_operator_at(const char *at, tgblas_token *token) {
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

/* Parses the comma, colon or closing bracket after *value. Returns whether another value
 * follows. */
TGBLAS_COLD bool tgblas_continue_bracket(tgblas_parser *p, tgblas_expr *value) {
    tgblas_pending_operator *top = &p->pending[p->pending_count - 1];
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

TGBLAS_COLD tgblas_expr tgblas_parse_expression(tgblas_parser *p) {
    const int32_t base = p->pending_count, depth = p->depth;
    tgblas_expr value = tgblas_parse_primary(p);
    while (!tgblas_has_parse_error(p)) {
        tgblas_token token;
        const int32_t next = tgblas_operator_at(tgblas_skip_whitespace(p->at), &token);
        const bool has_pending = p->pending_count > base, is_question = *token.start == '?';
        const int32_t last =
            has_pending ? p->pending[p->pending_count - 1].precedence : TGBLAS_BRACKET;
        if (last == next && (next == TGBLAS_EQUALITY || next == TGBLAS_RELATIONAL)) {
            tgblas_set_error_location(p, token.start);
            TGBLAS_PARSE_ERROR_WITH_HINT(
                &p->dag, "write a < x && x < b, or (a < x) < b to compare the 0 or 1",
                "'%.*s' follows another comparison", token.length, token.start);
        } else if (last >= next + is_question) { /* ?: groups from the right */
            value = tgblas_pop_pending(p, &value);
        } else if (token.length) {
            p->at = token.start + token.length;
            tgblas_add_argument(is_question ? tgblas_push_pending(p, token, TGBLAS_BRACKET, ':')
                                            : tgblas_push_pending(p, token, next, 0),
                                &value);
            value = tgblas_parse_primary(p);
        } else if (!has_pending) {
            break;
        } else if (tgblas_continue_bracket(p, &value)) {
            value = tgblas_parse_primary(p);
        }
    }
    p->pending_count = base;
    p->depth = depth;
    return value;
}

#endif
