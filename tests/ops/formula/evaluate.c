/* The reference: each statement in turn, one position at a time. */
#include <complex.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "formula.h"
#include "support/random.h"

static estimate value_at(formula *f, node *n, triple where);

static estimate failing(estimate x, certainty fails) {
    x.fails = (certainty)larger(x.fails, fails);
    return x;
}

/* Allows, but does not require, a failure: the library may skip the failing value. */
static void allow(formula *f, certainty fails) {
    f->fails = (certainty)larger(f->fails, smaller(fails, PERHAPS));
}

static element_type precision_in(const formula *f, bool is_narrow) {
    return is_narrow ? f->precision : DOUBLE;
}

static estimate converted(element_type precision, family to, estimate x) {
    if (to == INTEGER) return x;
    return rounded(to == REAL ? precision : precision + (CFLOAT - FLOAT), x);
}

/* As a condition or a reduction takes it. */
static estimate alone_at(formula *f, node *n, triple where) {
    const estimate x = value_at(f, n, where);
    return n->works_narrow && !n->is_narrow ? converted(f->precision, n->family, x) : x;
}

/* ?: only chooses, so it keeps a double unless its other branch is narrow. */
static element_type precision_of_operation(const formula *f, const node *n) {
    return precision_in(f, n->which == CHOOSE ? n->is_narrow : n->works_narrow);
}

static estimate argument_at(formula *f, node *n, int32_t k, triple where) {
    node *const a = n->argument[k];
    if (!a) return exactly(1);
    if (n->which == AND || n->which == OR || (n->which == CHOOSE && k == 0))
        return alone_at(f, a, where);
    const estimate x = value_at(f, a, where);
    if (n->works == INTEGER || a->is_narrow) return x;
    const element_type precision = precision_of_operation(f, n);
    return a->family != INTEGER && precision == DOUBLE
               ? x
               : converted(precision, (family)larger(a->family, REAL), x);
}

static estimate read_at(const operand *x, int32_t statement, triple where) {
    if (!is_inside(x->triangle, where)) return exactly(0);
    const estimate *const values = x->owner->values[statement];
    return values ? values[index_at(x->shape, where)] : exactly(element_in(x, x->image, where));
}

static estimate element_at(formula *f, node *n, triple where) {
    const triple shape = n->operand->shape;
    estimate i = value_at(f, n->argument[0], where), j = exactly(0);
    if (n->argument[1]) j = value_at(f, n->argument[1], where);
    const certainty fails = (certainty)larger(i.fails, j.fails);
    if (is_unknown(i) || is_unknown(j)) return failing((estimate){0, INFINITY, PERHAPS}, fails);
    const bool along_row = !n->argument[1] && shape.on[ROW] == 1;
    where.on[along_row ? COL : ROW] = (int64_t)creall(i.value);
    where.on[along_row ? ROW : COL] = (int64_t)creall(j.value);
    for (int32_t axis = ROW; axis < AXES; axis++)
        if (where.on[axis] < 0 || where.on[axis] >= shape.on[axis])
            return failing(exactly(0), SURELY);
    return failing(read_at(n->operand, 0, where), fails);
}

static estimate chosen(estimate condition, estimate a, estimate b) {
    condition = truth_of(condition);
    if (is_unknown(condition))
        return failing(condition, (certainty)smaller(larger(a.fails, b.fails), PERHAPS));
    return failing(condition.value != 0 ? a : b, condition.fails);
}

static estimate operation_at(formula *f, node *n, triple where) {
    const operation op = (operation)n->which;
    const estimate a = argument_at(f, n, 0, where), b = argument_at(f, n, 1, where);
    switch (op) {
    case NOT: return chosen(a, exactly(0), exactly(1));
    case AND: return chosen(a, truth_of(b), exactly(0));
    case OR: return chosen(a, exactly(1), truth_of(b));
    case CHOOSE: return chosen(a, b, argument_at(f, n, 2, where));
    default:
        return failing(operate(op, n->works, precision_of_operation(f, n), a, b),
                       (certainty)larger(a.fails, b.fails));
    }
}

/* A term of a reduction, with its place in the count row by row. */
typedef struct {
    estimate x;
    int64_t index;
} term;

/* Floats are promised to within 1e-6, which is 8 epsilon, of the sum of the magnitudes. A mean
 * stays in double until it has been divided. */
static estimate sum_of(const formula *f, const node *n, const term *terms, int64_t count) {
    estimate sum = exactly(0);
    long double magnitudes = 0;
    for (int64_t k = 0; k < count; k++) {
        const estimate x = terms[k].x;
        if (n->family == INTEGER)
            sum = operate(ADD, INTEGER, f->precision, sum, x);
        else
            sum = (estimate){sum.value + x.value, sum.error + x.error, NEVER};
        if (isfinite(abs1(x.value))) magnitudes += abs1(x.value);
    }
    if (n->family == INTEGER) return sum;
    const element_type precision = precision_in(f, n->is_narrow);
    const format *const in = &formats[n->which == MEAN ? DOUBLE : precision];
    if (magnitudes > (n->argument[0]->family == INTEGER ? 0x1p62L : in->most))
        sum.error = INFINITY;
    else if (isfinite(abs1(sum.value)))
        sum.error += (8 * in->epsilon + (long double)count * DBL_EPSILON) * magnitudes;
    else if (!is_unknown(sum))
        sum.error = 0;
    if (n->which == MEAN) {
        sum.value /= (long double)count;
        if (count) sum.error /= (long double)count;
    }
    return converted(precision, n->family, sum);
}

static estimate extreme_of(const node *n, const term *terms, int64_t count) {
    const bool wants_index = n->which >= ARGMAX;
    const long double sign = n->which == LARGEST || n->which == ARGMAX ? 1 : -1;
    if (!count && wants_index) return exactly(-1);
    if (!count) return (estimate){-sign * INFINITY, n->family == INTEGER ? INFINITY : 0, NEVER};
    const term *best = terms;
    for (const term *t = terms; t < terms + count && !isnan(creall(best->x.value)); t++)
        if (!(sign * creall(t->x.value) <= sign * creall(best->x.value))) best = t;

    estimate result = wants_index ? exactly((long double)best->index) : best->x;
    for (const term *t = terms; t < terms + count; t++) {
        const long double errors = t->x.error + best->x.error;
        const bool is_rival = t != best && errors > 0 && abs1(t->x.value - best->x.value) <= errors;
        if (is_unknown(t->x) || (is_rival && wants_index))
            result.error = INFINITY;
        else if (is_rival)
            result.error = fmaxl(result.error, t->x.error);
    }
    return result;
}

static estimate reduced(formula *f, node *n, triple where) {
    node *const a = n->argument[0];
    triple span = {{1, 1, 1}};
    for (int32_t axis = ROW; axis < AXES; axis++)
        if (n->axes >> axis & 1) span.on[axis] = a->shape.on[axis];
    term *const terms = malloc((size_t)(volume_of(span) + 1) * sizeof *terms);
    if (!terms) abort();
    int64_t count = 0;
    certainty fails = NEVER;
    for (int64_t k = 0; k < volume_of(span); k++) {
        for (int32_t axis = ROW; axis < AXES; axis++)
            if (n->axes >> axis & 1) where.on[axis] = position_at(span, k).on[axis];
        const estimate x = alone_at(f, a, where);
        allow(f, x.fails); /* a reduction may be done before it is known to be needed */
        if (!is_inside(a->triangle, where)) continue;
        terms[count++] = (term){x, k};
        fails = (certainty)larger(fails, x.fails);
    }
    const estimate result =
        n->which <= MEAN ? sum_of(f, n, terms, count) : extreme_of(n, terms, count);
    free(terms);
    return failing(result, fails);
}

static estimate reduction_at(formula *f, node *n, triple where) {
    triple kept = shape_on(f, ~n->axes);
    for (int32_t axis = 0; axis < AXES; axis++) kept.on[axis] = larger(kept.on[axis], 1);
    if (!n->memo) {
        n->memo = formula_memory(volume_of(kept), sizeof *n->memo);
        for (int64_t k = 0; k < volume_of(kept); k++) n->memo[k].error = -1;
    }
    estimate *const memo = &n->memo[index_at(kept, where)];
    if (memo->error < 0) *memo = reduced(f, n, where);
    return *memo;
}

static estimate value_at(formula *f, node *n, triple where) {
    switch (n->form) {
    case LITERAL: return converted(DOUBLE, n->family, exactly(strtold(n->text, NULL)));
    case READ: return read_at(n->operand, n->which, where);
    case ELEMENT: return element_at(f, n, where);
    case POSITION: return exactly((long double)where.on[n->which]);
    case LET: return value_at(f, n->argument[0], where);
    case OPERATION: return operation_at(f, n, where);
    default: return reduction_at(f, n, where);
    }
}

static element_type precision_of(const formula *f) {
    element_type precision = TYPES;
    for (const operand *x = f->operand; x < f->operand + f->operands; x++) {
        if (x->form != VIEW || formats[x->type].family == INTEGER) continue;
        if (x->type == DOUBLE || x->type == CDOUBLE) return DOUBLE;
        precision = FLOAT;
    }
    return precision == TYPES ? DOUBLE : precision;
}

static ingredients ingredients_of_test(ingredients x) {
    return x == FLOATS ? SHORT_VALUES : x == LONG_INTEGERS ? SCALARS : x;
}

/* A host variable is read back like a number, unless it was assigned a narrow value. */
static ingredients ingredients_of_operand(const formula *f, const node *n) {
    const operand *const x = n->operand;
    if (x->form == VIEW && n->family != INTEGER) return FLOATS;
    if (x->form == VIEW) return x->type == INT32 || x->type == INT64 ? LONG_INTEGERS : SHORT_VALUES;
    bool is_narrow = false;
    for (const statement *s = f->statement; s < f->statement + n->which; s++)
        if (s->output == x) is_narrow = s->value->is_narrow && n->family != INTEGER;
    return is_narrow ? FLOATS : SCALARS;
}

/* Applies the manual's table of precisions to a tree. A let's own tree has been done already. */
static void promote(const formula *f, node *n, bool has_wide_output) {
    const operation op = n->form == OPERATION ? (operation)n->which : OPERATIONS;
    const int32_t conditions = op == CHOOSE ? 1 : op == AND || op == OR ? 2 : 0;
    bool meets_narrow = false;
    n->made_of = SCALARS;
    for (int32_t k = 0; k < 3 && n->argument[k]; k++) {
        node *const a = n->argument[k];
        if (n->form != LET) promote(f, a, has_wide_output);
        meets_narrow |= a->is_narrow && k >= conditions;
        n->made_of = (ingredients)larger(
            n->made_of, k < conditions ? ingredients_of_test(a->made_of) : a->made_of);
    }
    if (n->operand) n->made_of = ingredients_of_operand(f, n);
    n->works_narrow = n->made_of == FLOATS || (n->made_of == SHORT_VALUES && !has_wide_output);
    n->is_narrow = n->family != INTEGER && n->works_narrow;
    if (n->form == LET) n->is_narrow = meets_narrow;
    if (op == CHOOSE) n->is_narrow &= meets_narrow;
    if (n->form == REDUCTION) {
        n->works_narrow = n->is_narrow &= n->argument[0]->family != INTEGER;
        if (!n->is_narrow) n->made_of = SCALARS;
    }
    if ((op >= LESS && op <= NOT) || (n->family == INTEGER && n->made_of == FLOATS))
        n->made_of = ingredients_of_test(n->made_of);
}

/* For a let, the assignments after it decide. */
static bool has_wide_output(const formula *f, const statement *s) {
    const statement *const end = s->output ? s + 1 : f->statement + f->statements;
    for (; s < end; s++) {
        const element_type type = s->output ? s->output->type : FLOAT;
        if (type == INT32 || type == INT64 || type == DOUBLE || type == CDOUBLE) return true;
    }
    return false;
}

void evaluate(formula *f) {
    f->precision = precision_of(f);
    if (!volume_of(f->shape)) allow(f, PERHAPS);
    for (int32_t s = 0; s < f->statements; s++) {
        for (operand *x = f->operand; x < f->operand + f->operands; x++)
            x->values[s + 1] = x->values[s];
        promote(f, f->statement[s].value, has_wide_output(f, &f->statement[s]));
        operand *const y = f->statement[s].output;
        if (!y) continue;
        estimate *const values = formula_memory(volume_of(y->shape), sizeof *values);
        for (int64_t k = 0; k < volume_of(y->shape); k++) {
            const triple where = position_at(y->shape, k);
            values[k] = rounded(y->type, value_at(f, f->statement[s].value, where));
            if (is_inside(y->triangle, where))
                f->fails = (certainty)larger(f->fails, values[k].fails);
            else
                allow(f, values[k].fails);
            values[k].fails = NEVER;
        }
        y->values[s + 1] = values;
    }
}
