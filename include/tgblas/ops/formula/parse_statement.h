/* The statement parser. Start at tgblas_parse_formula, at the end.
 *
 * An assignment only rebinds the operand's name to a new expression. So the DAG reads each operand
 * as it was before the call, and stores only its last value.
 *
 * A statement that uses only vectors may mix rows and columns. That is known only at its end, so
 * such a statement is parsed a second time, with every row transposed to a column. */
#ifndef TGBLAS_OPS_FORMULA_PARSE_STATEMENT_H
#define TGBLAS_OPS_FORMULA_PARSE_STATEMENT_H

#include "check_argmax.h"
#include "lower_store.h"

/* The parser and its result. The DAG's roots are a STORE for each operand (0 if it is not written),
 * and then a RAISE for each statement that can fault. */
typedef struct {
    tgblas_parser parser;
    int32_t roots[TGBLAS_MAX_FORMULA_OPERANDS + TGBLAS_MAX_FORMULA_LENGTH / 4 + 1], root_count;
    uint64_t lets_used_as[2]; /* the ambiguous lets used as written [0], and as columns [1] */
    tgblas_call *call;
    tgblas_list *argmaxes; /* of tgblas_stored_argmax */
} tgblas_parsed_formula;

/* Parses an assignment's right side. For a compound assignment, `sign` points at the + of += or the
 * like, which is applied to the operand; otherwise it is NULL. */
TGBLAS_COLD tgblas_expr tgblas_parse_right_side(tgblas_parser *p, bool as_columns, int32_t operand,
                                                const char *sign) {
    p->as_columns = as_columns;
    p->dag.shape_error.location = NULL;
    const tgblas_token name = {sign, 1};
    tgblas_expr both[] = {sign ? tgblas_value_of_operand(p, operand) : tgblas_expr_of(0),
                          tgblas_parse_expression(p)};
    if (!sign) return both[1];
    tgblas_set_error_location(p, sign);
    return tgblas_apply_builtin(p, name, both, 2);
}

static inline bool tgblas_has_only_vectors(const tgblas_parser *p) {
    return !(p->seen & (TGBLAS_SEEN_MATRIX | TGBLAS_SEEN_AXIS_REDUCTION));
}

TGBLAS_COLD void tgblas_parse_let(tgblas_parser *p, tgblas_token name) {
    if (tgblas_operand_named(p, name) >= 0)
        TGBLAS_PARSE_ERROR(&p->dag, "let cannot define '%.*s', which is an operand", name.length,
                           name.start);
    p->at = name.start + name.length;
    tgblas_expect(p, "=");
    const char *const start = p->at;
    tgblas_let *let = &p->lets[p->let_count];
    for (int32_t as_columns = 0; as_columns < 2; as_columns++) {
        const bool differs =
            !as_columns || (tgblas_has_only_vectors(p) && p->seen & TGBLAS_SEEN_ROW);
        if (differs) p->at = start;
        let->exprs[as_columns] =
            differs ? tgblas_parse_right_side(p, as_columns, 0, NULL) : let->exprs[0];
        let->shape_errors[as_columns] = p->dag.shape_error;
    }
    if (let->shape_errors[0].location && let->shape_errors[1].location &&
        !tgblas_has_parse_error(p))
        p->dag.error = let->shape_errors[0];
    let->name = name;
    let->seen = p->seen;
    let->ambiguous_lets = p->ambiguous_lets;
    /* A let that combines a row and a column gets a bit of its own. Those after the 63rd share
     * one. */
    const uint16_t arrays = let->exprs[0].usage.arrays;
    if (tgblas_has_only_vectors(p) && !p->ambiguous_lets &&
        tgblas_operands_along(p->bindings, arrays, 1) &&
        tgblas_operands_along(p->bindings, arrays, 2) &&
        !(tgblas_axes_with(let->exprs[0].shape, TGBLAS_SIZE_ZERO) & 3))
        let->ambiguous_lets = UINT64_C(1) << tgblas_min(p->ambiguous_let_count++, 63);
    p->let_count++;
}

/* A let that combines a row and a column is a matrix as written, and a vector with its rows as
 * columns. Refuses a formula that uses it both ways. */
TGBLAS_COLD void tgblas_check_let_orientations(tgblas_parsed_formula *parsed) {
    tgblas_parser *p = &parsed->parser;
    parsed->lets_used_as[p->as_columns] |= p->ambiguous_lets;
    for (const tgblas_let *let = p->lets; let < p->lets + p->let_count; let++)
        if (let->ambiguous_lets & parsed->lets_used_as[0] & parsed->lets_used_as[1])
            TGBLAS_PARSE_ERROR_WITH_HINT(
                &p->dag, "write a let for each",
                "'%.*s' has a row and a column, and is a %s table in one statement but a "
                "vector in another",
                let->name.length, let->name.start,
                tgblas_format_shape(p->bindings, let->exprs[0].shape).text);
}

/* Adds the STORE and RAISE roots, and rebinds the operand and its aliases to the stored value. */
TGBLAS_COLD void tgblas_lower_assignment(tgblas_parsed_formula *parsed, int32_t operand,
                                         tgblas_expr value, tgblas_sym_shape shape,
                                         bool transposed) {
    tgblas_parser *p = &parsed->parser;
    tgblas_dag *dag = &p->dag;
    const tgblas_type type = p->bindings->signatures[operand].kind & TGBLAS_TYPES,
                      real = tgblas_real_of(type);
    const int32_t in_triangle = p->current[operand].in_triangle;
    value = tgblas_rebuild_expr(dag, value, shape, false);
    const bool is_empty = tgblas_axes_with(shape, TGBLAS_SIZE_ZERO);
    if (!is_empty)
        tgblas_list_argmaxes(parsed->call, parsed->argmaxes, dag, value.re, operand, real);
    const bool stays_double = p->bindings->signatures[operand].kind & TGBLAS_POINTER &&
                              tgblas_type_of_node(dag, value.re) != TGBLAS_S;
    value = tgblas_convert_for_store(p, value, type);

    tgblas_node store = tgblas_make_node(TGBLAS_IR_STORE, 0, value.re, value.im, in_triangle),
                raise = tgblas_make_node(TGBLAS_IR_RAISE, 0,
                                         in_triangle
                                             ? tgblas_select_node(dag, in_triangle, value.fault, 0)
                                             : value.fault,
                                         0, 0);
    store.instr.slot = operand;
    store.transposed = transposed;
    store.shape = raise.shape = shape;
    parsed->roots[operand] = is_empty ? 0 : tgblas_intern(dag, store);
    if (value.fault && !is_empty) parsed->roots[parsed->root_count++] = tgblas_intern(dag, raise);
    p->written |= 1U << operand;

    /* Later statements see the value as it was rounded for the store. A host variable is read back
     * as a double, like a number, unless its value was a float. */
    tgblas_expr value_after_store = tgblas_expr_of(value.re);
    if (!(type & TGBLAS_INTEGER_TYPES)) {
        const tgblas_type computed = stays_double ? +TGBLAS_D : dag->precision;
        value_after_store.re = tgblas_node_after_store(dag, value.re, real, computed);
        if (value.im) value_after_store.im = tgblas_node_after_store(dag, value.im, real, computed);
    }
    if (transposed) value_after_store = tgblas_transpose_expr(dag, value_after_store);
    for (int32_t i = 0; i < p->bindings->count; i++) {
        tgblas_expr *alias = &p->current[i];
        if (!(p->bindings->aliases[operand] >> i & 1)) continue;
        alias->re = in_triangle ? tgblas_select_node(dag, in_triangle, value_after_store.re,
                                                     i == operand ? 0 : alias->re)
                                : value_after_store.re;
        alias->im = in_triangle ? tgblas_select_node(dag, in_triangle, value_after_store.im,
                                                     i == operand ? 0 : alias->im)
                                : value_after_store.im;
    }
}

TGBLAS_COLD void tgblas_parse_assignment(tgblas_parsed_formula *parsed, tgblas_token name) {
    tgblas_parser *p = &parsed->parser;
    tgblas_dag *dag = &p->dag;
    const int32_t operand = tgblas_operand_named(p, name);
    if (!name.length) TGBLAS_PARSE_ERROR(dag, "expected an operand to assign to, or let");
    if (tgblas_let_named(p, name))
        TGBLAS_PARSE_ERROR(dag, "'%.*s' comes from let, and cannot be assigned", name.length,
                           name.start);
    if (operand < 0) {
        TGBLAS_PARSE_ERROR_WITH_HINT(dag,
                                     "a statement assigns to an operand, or makes a name with let",
                                     "no operand '%.*s'", name.length, name.start);
        return;
    }
    const tgblas_signature *signature = &p->bindings->signatures[operand];
    if (signature->kind & TGBLAS_NUMBER)
        TGBLAS_PARSE_ERROR_WITH_HINT(dag, "to receive a value, pass its address",
                                     "'%s' is a number, and cannot be assigned",
                                     p->dag.names[operand]);
    if (signature->flags & TGBLAS_NO_SIZE)
        TGBLAS_PARSE_ERROR_WITH_HINT(dag, "give it one with blas_resize",
                                     "the output %s has no size", dag->names[operand]);
    const char *sign = tgblas_skip_whitespace(name.start + name.length);
    p->at = sign;
    if (*sign && strchr("+-*/", *sign) && sign[1] == '=')
        p->at++;
    else
        sign = NULL;
    tgblas_expect(p, "=");

    const char *const start = p->at;
    const int32_t orientation = tgblas_note_orientation(p, operand),
                  both_ways = TGBLAS_SEEN_ROW | TGBLAS_SEEN_COLUMN;
    tgblas_expr value = tgblas_parse_right_side(p, false, operand, sign);
    tgblas_sym_shape shape = signature->shape;
    bool transposed = false;
    if (tgblas_has_only_vectors(p) && (p->seen & both_ways) == both_ways) {
        p->at = start;
        value = tgblas_parse_right_side(p, true, operand, sign);
        transposed = orientation == TGBLAS_SEEN_ROW;
        if (orientation == both_ways) shape.dim[1] = TGBLAS_SIZE_ONE;
    } else if (p->seen & TGBLAS_SEEN_AXIS_REDUCTION && orientation != TGBLAS_SEEN_MATRIX &&
               !tgblas_broadcasts_to(value.shape, shape)) {
        transposed = tgblas_broadcasts_to(value.shape, tgblas_transposed_shape(shape));
        p->transposed |= (uint32_t)transposed << operand;
    }
    if (transposed) shape = tgblas_transposed_shape(shape);

    tgblas_set_error_location(p, name.start);
    if (!tgblas_broadcasts_to(value.shape, shape))
        TGBLAS_SHAPE_ERROR(dag, NULL, "'%s' is %s, but its value is %s", p->dag.names[operand],
                           tgblas_format_shape(p->bindings, shape).text,
                           tgblas_format_shape(p->bindings, value.shape).text);
    if (value.im && !tgblas_is_complex(signature->kind))
        TGBLAS_PARSE_ERROR_WITH_HINT(dag, "take abs, real, imag or arg",
                                     "'%s' is real, but its value is complex",
                                     p->dag.names[operand]);
    if (dag->shape_error.location) return;
    tgblas_check_stored_usage(dag, p->bindings, value.usage, operand);
    tgblas_check_let_orientations(parsed);
    tgblas_lower_assignment(parsed, operand, value, shape, transposed);
}

/* The checks of how each operand is used, which need the whole text. */
TGBLAS_COLD void tgblas_check_operand_roles(tgblas_call *call, const tgblas_parser *p) {
    const tgblas_bindings *b = p->bindings;
    if (!p->written) TGBLAS_REFUSE(call, "the formula assigns nothing");
    for (int32_t i = 0; i < b->count; i++) {
        const uint32_t own = 1U << i;
        if (!((p->read | p->indexed | p->written) & own))
            TGBLAS_REFUSE(call, "the formula does not use the operand '%s'", p->dag.names[i]);
        if (p->indexed & own && p->written & b->aliases[i])
            TGBLAS_REFUSE(call, "'%s' is indexed, so it cannot be an output too", p->dag.names[i]);
        if (b->signatures[i].flags & TGBLAS_TRIANGLE && !(p->written & own))
            TGBLAS_REFUSE(call, "'%s' is marked as a triangle, which only an output may be",
                          p->dag.names[i]);
        if (p->transposed & own && p->read & b->aliases[i])
            TGBLAS_REFUSE(
                call, "'%s' is %s and is read, so it cannot receive values that lie the other way",
                p->dag.names[i], tgblas_format_shape(b, b->signatures[i].shape).text);
    }
}

/* Fails the call with the diagnostic. A long formula is quoted only around the error, so that the
 * hint still fits in the message. */
TGBLAS_COLD void tgblas_report_diagnostic(tgblas_call *call, const tgblas_diagnostic *error,
                                          const char *text) {
    const int64_t location = error->location - text, length = (int64_t)strlen(text);
    const size_t others = sizeof "blas_eval:  at character 4096 of '......'; " +
                          strlen(error->message) + (error->hint ? strlen(error->hint) : 0);
    const int64_t quoted = tgblas_min((int64_t)(sizeof call->ctx->last.message - others), 120);
    const int64_t start = tgblas_max(tgblas_min(location - quoted / 2, length - quoted), 0);
    TGBLAS_REFUSE(call, "%s at character %" PRId64 " of \"%s%.*s%s\"%s%s", error->message,
                  location + 1, start ? "..." : "", (int)quoted, text + start,
                  start + quoted < length ? "..." : "", error->hint ? "; " : "",
                  error->hint ? error->hint : "");
}

/* Whether the next statement assigns to a type with more digits than a float. A let has no output,
 * so it looks at all the assignments after it. */
TGBLAS_COLD bool tgblas_has_wide_output(const tgblas_parser *p, bool is_let) {
    for (const char *at = p->at; at; at = is_let ? strchr(at, ';') : NULL) {
        at = tgblas_skip_whitespace(at + (*at == ';'));
        const int32_t operand = tgblas_operand_named(p, tgblas_identifier_at(at));
        const tgblas_type type = operand < 0 ? 0 : p->bindings->views[operand].type;
        if (type & TGBLAS_INDICES || tgblas_is_double(type)) return true;
    }
    return false;
}

/* Builds the DAG in *parsed, which must be zeroed, or fails the call. The caller frees
 * `argmaxes`. */
TGBLAS_COLD void tgblas_parse_formula(tgblas_call *call, tgblas_parsed_formula *parsed,
                                      const tgblas_bindings *b, const char *const *names,
                                      tgblas_list *argmaxes) {
    tgblas_parser *p = &parsed->parser;
    tgblas_dag *dag = &p->dag;
    tgblas_type types = 0;
    for (int32_t i = 0; i < b->count; i++)
        types |= tgblas_is_on_host(&b->views[i]) ? 0 : b->views[i].type;
    dag->precision = dag->compute_type =
        tgblas_is_double(types) || !(types & ~TGBLAS_INTEGER_TYPES) ? TGBLAS_D : TGBLAS_S;
    dag->count = 1;
    dag->location = p->at = b->text;
    p->bindings = b;
    dag->names = names;
    parsed->root_count = b->count;
    parsed->call = call;
    parsed->argmaxes = argmaxes;
    for (int32_t i = 0; i < b->count; i++)
        p->current[i] = tgblas_lower_operand(dag, &b->signatures[i], i);

    while (!tgblas_has_parse_error(p) && *tgblas_skip_whitespace(p->at)) {
        if (tgblas_accept(p, ";")) continue;
        const tgblas_token first = tgblas_identifier_at(p->at),
                           second =
                               tgblas_identifier_at(tgblas_skip_whitespace(p->at + first.length));
        const bool is_let = tgblas_token_is(first, "let") && second.length;
        dag->has_wide_output = tgblas_has_wide_output(p, is_let);
        p->seen = 0;
        p->ambiguous_lets = 0;
        tgblas_set_error_location(p, is_let ? second.start : first.start);
        if (is_let)
            tgblas_parse_let(p, second);
        else
            tgblas_parse_assignment(parsed, first);
        if (*tgblas_skip_whitespace(p->at)) tgblas_expect(p, ";");
        if (!is_let && !tgblas_has_parse_error(p)) dag->error = dag->shape_error;
    }
    if (p->random_calls[0] && !tgblas_has_parse_error(p))
        tgblas_check_random_shapes(dag, parsed->roots, parsed->root_count, p->random_calls);
    if (tgblas_has_parse_error(p)) tgblas_report_diagnostic(call, &dag->error, b->text);
    tgblas_check_operand_roles(call, p);
}

#endif
