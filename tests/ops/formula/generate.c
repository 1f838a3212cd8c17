/* Draws a formula whose shapes fit, with its operands. An expression is drawn for a set of axes, on
 * which it may vary, and for the widest family that it may have. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "formula.h"
#include "support/random.h"

#define ANY_OF(array) (array)[between(0, (int64_t)(sizeof(array) / sizeof *(array)) - 1)]

/* From these numbers of operands, leaves and then reductions make no more. */
enum { ENOUGH = 8, PLENTY = 12 };

typedef struct {
    node *value;
    int32_t axes;
} binding;

typedef struct {
    formula *f;
    family widest;
    bool of_vectors; /* which lie either way, so no row or column may be named */
    bool is_narrow, has_specials, has_triangle, is_tidy;
    arrangement usual;
    struct {
        int32_t axes;
        bool readable, writable;
    } use[MOST_OPERANDS];
    binding lets[MOST_STATEMENTS];
    int32_t let_count;
} draft;

/* `positions` are the axes on which a position has a size. */
typedef struct {
    family family;
    int32_t axes, positions, depth;
    bool is_outermost; /* in no reduction and no let */
} wish;

static node *expression(draft *d, wish w);

static bool is_within(int32_t axes, int32_t all) { return !(axes & ~all); }
static int32_t some_of(int32_t axes) { return one_in(2) ? axes : axes & (int32_t)between(0, 7); }

static element_type any_type(const draft *d, family widest) {
    static const element_type reals[] = {FLOAT, FLOAT, FLOAT, HALF, BF16, DOUBLE, DOUBLE};
    const int64_t which = smaller(one_in(2) ? widest : between(INTEGER, widest), d->widest);
    if (which == INTEGER) return (element_type)between(INT8, INT64);
    if (which == REAL) return reals[between(0, d->is_narrow ? 4 : 6)];
    return d->is_narrow || one_in(2) ? CFLOAT : CDOUBLE;
}

static arrangement any_arrangement(const draft *d) {
    arrangement layout = d->usual;
    if (d->is_tidy) return layout;
    if (one_in(3)) layout.by_rows = !layout.by_rows;
    if (one_in(8)) layout.items_inside = true;
    if (one_in(5)) layout.spacing = between(2, 3);
    if (one_in(3)) layout.padding = between(1, 8);
    if (one_in(3)) layout.offset = between(1, 7);
    if (one_in(5)) layout.reversed = (int32_t)between(1, 7);
    return layout;
}

/* Whole numbers make ties and exact results; the others reach the ends of the type. */
static void vary_numbers(const draft *d, operand *x) {
    const format *const of = &formats[x->type];
    const long double specials[] = {NAN, INFINITY, -INFINITY, 0, of->most, of->tiniest, of->least};
    const bool is_whole = one_in(3);
    for (int64_t k = 0; k < volume_of(x->shape); k++) {
        const int64_t offset = offset_of(x, position_at(x->shape, k));
        exact value = load_element(x->type, x->image, offset);
        if (of->family != INTEGER) value *= 4;
        if (is_whole) value = nearest(INT8, value);
        if (d->has_specials && of->family != COMPLEX && one_in(6)) value = ANY_OF(specials);
        store_element(x->type, x->image, offset, nearest(x->type, value));
    }
}

static operand *enrol(draft *d, operand *x, int32_t axes, bool readable, bool writable) {
    const int64_t k = x - d->f->operand;
    d->use[k].axes = axes;
    d->use[k].readable = readable;
    d->use[k].writable = writable;
    return x;
}

static operand *any_view(draft *d, family widest, triple shape, int32_t axes, bool is_output) {
    arrangement layout = any_arrangement(d);
    if (!is_output && !d->is_tidy && one_in(12)) layout.repeated = (int32_t)between(1, 7);
    operand *const x = new_view(d->f, any_type(d, widest), shape, layout);
    vary_numbers(d, x);
    x->conjugated = !is_output && formats[x->type].family == COMPLEX && one_in(3);
    x->turned = d->of_vectors && one_in(2);
    x->is_1d = shape.on[COL] == 1 && one_in(4);
    return enrol(d, x, axes, true, !layout.repeated && !x->conjugated);
}

/* One that is there already, or NULL. */
static operand *old_operand(draft *d, family widest, int32_t axes, bool on_all_axes) {
    const int32_t count = d->f->operands, first = (int32_t)between(0, MOST_OPERANDS);
    for (int32_t turn = 0; turn < count; turn++) {
        const int32_t k = (first + turn) % count;
        operand *const x = &d->f->operand[k];
        if (d->use[k].readable && formats[x->type].family <= widest &&
            (on_all_axes ? d->use[k].axes == axes && x->form == VIEW
                         : is_within(d->use[k].axes, axes)))
            return x;
    }
    return NULL;
}

static node *any_literal(family widest) {
    static const char *const whole[] = {"0", "1", "2", "3", "7", "100", "9223372036854775807"};
    static const char *const real[] = {"0.5", "2.",  ".25",     "1.5f", "0.1",
                                       "3e0", "1E2", "1.25e-2", "NAN",  "INFINITY"};
    const bool is_odd = one_in(6);
    return literal(widest == INTEGER || one_in(2) ? whole[between(!is_odd, is_odd ? 6 : 4)]
                                                  : real[between(0, is_odd ? 9 : 7)]);
}

static node *leaf(draft *d, wish w) {
    formula *const f = d->f;
    if (d->let_count && one_in(3)) {
        const binding b = d->lets[between(0, d->let_count - 1)];
        if (b.value->family <= w.family && is_within(b.axes, w.axes)) return b.value;
    }
    const int32_t axis = d->of_vectors ? ITEM : (int32_t)between(ITEM, COL);
    if (w.positions >> axis & 1 && one_in(7)) return position(axis);
    if (one_in(7)) return any_literal(w.family);

    const bool has_room = f->operands < ENOUGH;
    operand *x = old_operand(d, w.family, w.axes, false);
    if (has_room && x && x->form == VIEW && !x->triangle && one_in(10)) {
        x = enrol(d, new_alias(f, x), d->use[x - f->operand].axes, true, false);
    } else if (has_room && one_in(8)) {
        static const element_type numbers[] = {INT64, DOUBLE, CDOUBLE};
        x = enrol(d, new_scalar(f, numbers[between(INTEGER, w.family)], false), 0, true, false);
        vary_numbers(d, x);
    } else if (has_room && (!x || one_in(2))) {
        const int32_t axes = some_of(w.axes);
        x = any_view(d, w.family, shape_on(f, axes), axes, false);
    }
    return x ? value_of(f, x) : any_literal(w.family);
}

/* Most are in range. */
static node *any_index(draft *d, wish w, int64_t size) {
    w.family = INTEGER;
    node *const index = expression(d, w);
    if (one_in(6)) return index;
    char *const text = formula_memory(24, 1);
    (void)snprintf(text, 24, "%" PRId64, size);
    return apply(ABS, apply(REMAINDER, index, literal(text), NULL), NULL, NULL);
}

static node *any_element(draft *d, wish w) {
    triple shape = shape_on(d->f, some_of(w.axes & ITEMS));
    const bool is_vector = one_in(2);
    const int64_t length = shape.on[ROW] = between(1, 6);
    if (!is_vector) shape.on[COL] = between(1, 6);
    operand *const table = enrol(d, any_view(d, w.family, shape, 0, false), 0, false, false);
    table->turned = is_vector && one_in(2);
    node *const i = any_index(d, w, length);
    return element_of(table, i, is_vector ? NULL : any_index(d, w, shape.on[COL]));
}

/* `a` and an expression, in either order. */
static node *combined(draft *d, wish w, node *a) {
    static const operation joints[] = {ADD, SUBTRACT, MULTIPLY};
    node *const b = expression(d, w);
    const operation op = ANY_OF(joints);
    return one_in(2) ? apply(op, a, b, NULL) : apply(op, b, a, NULL);
}

/* One operand has all the axes of the argument, and so gives the positions their sizes. */
static node *any_reduction(draft *d, wish w, int32_t along, int32_t kept) {
    reduction how = (reduction)between(0, REDUCTIONS - 1);
    if (how == MEAN && w.family == INTEGER) how = SUM;
    const family widest = how >= ARGMAX ? d->widest : w.family;
    const int32_t axes = (kept & ~along) | (one_in(4) ? some_of(along) : along);
    const wish inner = {how <= MEAN ? widest : (family)smaller(widest, REAL), axes,
                        axes | (w.is_outermost ? w.axes & ~along : 0), w.depth, false};
    operand *x = old_operand(d, inner.family, axes, true);
    if (!x || one_in(4)) x = any_view(d, inner.family, shape_on(d->f, axes), axes, false);
    node *const a = value_of(d->f, x);
    node *const over = one_in(3) ? a : combined(d, inner, a);
    /* The extreme of no integers is infinite, so it has no one type. */
    if ((how == LARGEST || how == SMALLEST) && over->family == INTEGER && !volume_of(over->shape))
        how = SUM;
    return reduce(how, along, over);
}

static node *any_operation(draft *d, wish w) {
    operation op = ADD;
    do op = (operation)between(0, one_in(3) ? DIVIDE : OPERATIONS - 1);
    while (signatures[op].least > w.family);
    const signature *const s = &signatures[op];
    node *arguments[3] = {NULL};
    for (int32_t k = 0; k < s->arguments; k++) {
        wish inner = w;
        if (s->most <= w.family || (op == CHOOSE && k == 0)) inner.family = d->widest;
        inner.family = (family)smaller(inner.family, s->takes);
        arguments[k] = expression(d, inner);
    }
    if (s->prefers_positives && arguments[0]->family != COMPLEX && !one_in(8))
        arguments[0] = apply(ABS, arguments[0], NULL, NULL);
    return apply(op, arguments[0], arguments[1], arguments[2]);
}

static node *expression(draft *d, wish w) {
    static const int32_t directions[] = {ROWS, COLS, ROWS | COLS};
    if (w.depth-- <= 0 || one_in(8)) return leaf(d, w);
    if (d->f->operands < PLENTY && one_in(14)) return any_element(d, w);
    if (d->f->operands >= PLENTY || !one_in(4)) return any_operation(d, w);
    const int32_t along = d->of_vectors ? ROWS | COLS : ANY_OF(directions);
    return any_reduction(d, w, along, some_of(w.axes));
}

static operand *any_output(draft *d) {
    formula *const f = d->f;
    const int64_t old = between(0, 2 * (int64_t)f->operands);
    if (old < f->operands && d->use[old].writable) return &f->operand[old];
    if (one_in(8)) return enrol(d, new_scalar(f, any_type(d, d->widest), true), 0, false, true);
    const int32_t axes = some_of(ITEMS | ROWS | COLS);
    operand *const y = any_view(d, d->widest, shape_on(f, axes), axes, true);
    if (!d->has_triangle && y->shape.on[ROW] > 1 && y->shape.on[COL] > 1 && one_in(5)) {
        y->triangle = one_in(2) ? LOWER : UPPER;
        d->has_triangle = true;
    }
    return y;
}

/* A vector that nothing reads receives values that lie the other way. */
static void add_turned_statement(draft *d) {
    const int32_t along = one_in(2) ? ROWS : COLS, axes = (ITEMS | ROWS | COLS) & ~along;
    operand *const y = any_view(d, d->widest, shape_on(d->f, axes), axes, true);
    enrol(d, y, axes, false, false)->turned = true;
    const wish w = {formats[y->type].family, axes, axes, 1, false};
    assign(d->f, y, any_reduction(d, w, along, axes));
}

static void add_statement(draft *d) {
    formula *const f = d->f;
    operand *const y = any_output(d);
    const int64_t k = y - f->operand;
    const int32_t axes = d->use[k].axes;
    wish w = {(family)smaller(larger(formats[y->type].family, REAL), d->widest), axes, axes,
              (int32_t)between(1, 3), false};
    node *named = NULL;
    if (one_in(3)) {
        named = let(f, expression(d, w));
        d->lets[d->let_count++] = (binding){named, axes};
        w.depth--;
    }
    w.is_outermost = true;
    w.positions = ITEMS | ROWS | COLS;
    node *const value = named ? combined(d, w, named) : expression(d, w);
    if (d->use[k].readable && one_in(4))
        update(f, y, (operation)between(ADD, DIVIDE), value);
    else
        assign(f, y, value);
    d->use[k].readable = true;
}

static int64_t any_size(void) {
    if (one_in(40)) return 0;
    return one_in(5) ? 4 * between(1, 3) : between(1, 6);
}

/* Axes after `last` have size 1. */
static triple any_shape(int32_t last, bool is_large) {
    triple shape = {{1, 1, 1}};
    if (one_in(3)) shape.on[ITEM] = one_in(20) ? 0 : between(2, 3);
    for (int32_t axis = ROW; axis <= last; axis++) shape.on[axis] = any_size();
    const int64_t axis = between(ROW, last);
    if (one_in(25)) shape.on[axis] = between(30, one_in(8) ? 1100 : 140);
    if (!is_large) return shape;
    const int64_t unit = one_in(2) ? 8 : 1, other = ROW + COL - axis;
    if (other <= last && one_in(2)) shape.on[other] = unit * between(1, 160 / unit);
    shape.on[axis] = unit * between(1, 30000 / larger(shape.on[other], 1) / unit);
    return shape;
}

formula *random_formula(bool is_large) {
    static const family families[] = {INTEGER, REAL, REAL, REAL, COMPLEX};
    draft d = {.usual.spacing = 1};
    d.widest = ANY_OF(families);
    d.of_vectors = one_in(6);
    d.is_narrow = one_in(2);
    d.has_specials = one_in(5);
    d.is_tidy = one_in(3);
    d.usual.by_rows = one_in(2);

    const triple shape = any_shape(d.of_vectors ? ROW : COL, is_large);
    d.f = new_formula(shape.on[ITEM], shape.on[ROW], shape.on[COL]);

    for (int64_t left = between(1, 4); left && d.f->operands < PLENTY; left--) {
        if (!d.of_vectors && one_in(15))
            add_turned_statement(&d);
        else
            add_statement(&d);
    }
    return d.f;
}
