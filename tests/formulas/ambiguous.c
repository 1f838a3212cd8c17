/* The reference for what must be refused although its shapes fit. Each rule of the manual is a walk
 * of the tree, with the lets expanded. */
#include <math.h>

#include "formula.h"

#define FOR_ARGUMENTS(a, n)                                                                        \
    for (node *const *a = (n)->argument; (a) < (n)->argument + 3 && *(a); (a)++)

enum { BOTH = ROWS | COLS };

/* Those of its rows and columns that are not 1, as the library gets it. */
static int32_t axes_of(const operand *x) {
    const bool down = x->shape.on[ROW] != 1, across = x->shape.on[COL] != 1;
    return (x->turned ? across : down) * ROWS | (x->turned ? down : across) * COLS;
}

static bool has_one_size(const operand *x) { return x->has_one_size && !x->turned; }

/* The set of views that it reads outside any reduction, of those with just these axes. */
static uint32_t views_in(const formula *f, const node *n, int32_t axes) {
    if (n->form == READ)
        return (uint32_t)(n->operand->form == VIEW && axes_of(n->operand) == axes)
               << (n->operand - f->operand);
    uint32_t set = 0;
    FOR_ARGUMENTS(a, n) set |= n->form == REDUCTION ? 0 : views_in(f, *a, axes);
    return set;
}

static bool names_both_axes(const node *n) {
    bool found = n->form == READ        ? axes_of(n->operand) == BOTH
                 : n->form == POSITION  ? n->which != ITEM
                 : n->form == REDUCTION ? n->axes != BOTH
                                        : false;
    FOR_ARGUMENTS(a, n) found |= names_both_axes(*a);
    return found;
}

static bool has_shaped_view(const node *n) {
    bool found = n->form == READ && n->operand->form == VIEW && !has_one_size(n->operand);
    FOR_ARGUMENTS(a, n) found |= n->axes != BOTH && has_shaped_view(*a);
    return found;
}

static bool is_unoriented(const node *n) {
    if (n->form == READ) return has_one_size(n->operand) && axes_of(n->operand);
    bool found = false;
    FOR_ARGUMENTS(a, n) found |= (n->form == OPERATION || n->form == LET) && is_unoriented(*a);
    return found && n->shape.on[COL] == 1;
}

static bool is_square(triple shape) { return shape.on[ROW] > 1 && shape.on[ROW] == shape.on[COL]; }

static bool uses_position(const node *n, int32_t axis) {
    bool found = n->form == POSITION && n->which == axis;
    FOR_ARGUMENTS(a, n) found |= !(n->axes >> axis & 1) && uses_position(*a, axis);
    return found;
}

/* Whether a reduction that keeps this axis uses the position on it. Adds such reductions' views. */
static bool reduces_position(const formula *f, const node *n, int32_t axis, uint32_t *views) {
    if (n->axes >> axis & 1) return false;
    bool found = n->form == REDUCTION && uses_position(n, axis);
    if (found) *views |= views_in(f, n->argument[0], BOTH & ~(1 << axis));
    FOR_ARGUMENTS(a, n) found |= reduces_position(f, *a, axis, views);
    return found;
}

/* Whether it may be an argmax or argmin that has a position above `limit`. */
static bool passes(const node *n, long double limit) {
    const bool changes_no_integer =
        n->which == REAL_PART || n->which == CONJ || (n->which >= FLOOR && n->which <= ROUND);
    if (n->form == LET || (n->form == OPERATION && n->family == INTEGER && changes_no_integer))
        return passes(n->argument[0], limit);
    if (n->form == OPERATION && n->which == CHOOSE)
        return passes(n->argument[1], limit) || passes(n->argument[2], limit);
    if (n->form != REDUCTION || n->which < ARGMAX) return false;
    const triple over = n->argument[0]->shape;
    return (n->axes & ROWS ? over.on[ROW] : 1) * (n->axes & COLS ? over.on[COL] : 1) - 1 > limit;
}

static bool has_bad_reduction(const formula *f, const node *n) {
    FOR_ARGUMENTS(a, n) if (has_bad_reduction(f, *a)) return true;
    if (n->form != REDUCTION) return false;
    const node *const over = n->argument[0];
    const uint32_t columns = views_in(f, over, ROWS);
    if (n->axes == BOTH) return columns && views_in(f, over, COLS) && !names_both_axes(over);
    return n->axes == COLS && (columns || views_in(f, over, 0)) && !has_shaped_view(over);
}

static bool meets_square(const node *n) {
    bool found = false, unoriented = false, square = false;
    FOR_ARGUMENTS(a, n) {
        found |= meets_square(*a);
        unoriented |= is_unoriented(*a);
        square |= is_square((*a)->shape);
    }
    return found || (n->form == OPERATION && unoriented && square);
}

static bool is_ambiguous(const formula *f, const statement *s) {
    if (has_bad_reduction(f, s->value) || meets_square(s->value)) return true;
    if (!s->output) return false;
    for (int32_t axis = ROW; axis <= COL; axis++) {
        const int32_t other = BOTH & ~(1 << axis);
        uint32_t views = 0;
        if (axes_of(s->output) == other && s->output->shape.on[ROW] && s->output->shape.on[COL] &&
            reduces_position(f, s->value, axis, &views) && !(views & views_in(f, s->value, other)))
            return true;
    }
    return is_unoriented(s->value) && is_square(s->output->shape);
}

const char *refusal_of(const formula *f) {
    const char *refusal = NULL;
    for (const statement *s = f->statement; s < f->statement + f->statements; s++) {
        if (is_ambiguous(f, s)) return "at character";
        if (!s->output || !volume_of(s->output->shape)) continue;
        const format *const to = &formats[s->output->type];
        if (passes(s->value, to->family == INTEGER ? to->most : 2 / to->epsilon))
            refusal = "argmax or argmin";
    }
    return refusal;
}
