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

static bool is_1d(const operand *x) { return x->is_1d && !x->turned; }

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

/* Other than a 1-D array: one that is 1x1, or one that is not. */
static bool has_shaped_view(const node *n, bool is_1x1) {
    bool found = n->form == READ && n->operand->form == VIEW && !is_1d(n->operand) &&
                 !axes_of(n->operand) == is_1x1;
    FOR_ARGUMENTS(a, n) found |= n->axes != BOTH && has_shaped_view(*a, is_1x1);
    return found;
}

static bool is_unoriented(const node *n) {
    if (n->form == READ) return is_1d(n->operand) && axes_of(n->operand);
    bool found = false;
    FOR_ARGUMENTS(a, n) found |= (n->form == OPERATION || n->form == LET) && is_unoriented(*a);
    return found && n->shape.on[COL] == 1;
}

/* The set of matrices that its col_ reductions read. */
static uint32_t col_reduced(const formula *f, const node *n) {
    if (n->axes & COLS) return 0;
    uint32_t set = n->form == REDUCTION ? views_in(f, n->argument[0], BOTH) : 0;
    FOR_ARGUMENTS(a, n) set |= col_reduced(f, *a);
    return set;
}

/* Whether the expression broadcasts a 1-D array against a col_ reduction. */
static bool is_broadcast(const formula *f, const node *n) {
    if (n->form != OPERATION && n->form != LET) return false;
    FOR_ARGUMENTS(a, n)
    if (is_broadcast(f, *a) || (is_unoriented(*a) && n->shape.on[COL] != 1 && col_reduced(f, n)))
        return true;
    return false;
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

/* Whether it may be an argmax or argmin that has a position that the type cannot hold. */
static bool passes(const node *n, const format *to) {
    const bool changes_no_integer =
        n->which == REAL_PART || n->which == CONJ || (n->which >= FLOOR && n->which <= ROUND);
    if (n->form == LET || (n->form == OPERATION && n->family == INTEGER && changes_no_integer))
        return passes(n->argument[0], to);
    if (n->form == OPERATION && n->which == CHOOSE)
        return passes(n->argument[1], to) || passes(n->argument[2], to);
    if (n->form != REDUCTION || n->which < ARGMAX) return false;
    const triple over = n->argument[0]->shape;
    const int64_t count = (n->axes & ROWS ? over.on[ROW] : 1) * (n->axes & COLS ? over.on[COL] : 1);
    return count - 1 > (to->family == INTEGER ? to->most : 2 / to->epsilon);
}

/* Whether it is an argmax or argmin of nothing, or one with additions and the like applied. */
static bool is_shifted(const formula *f, const node *n, bool has_shift) {
    for (const statement *s = f->statement; n->form == READ && s < f->statement + n->which; s++)
        if (s->output == n->operand->owner && is_shifted(f, s->value, true)) return true;
    if (n->form == REDUCTION)
        return n->which >= ARGMAX && (has_shift || !volume_of(n->argument[0]->shape));
    const operation op = n->form == OPERATION ? (operation)n->which : OPERATIONS;
    const bool shifts = op == ADD || op == SUBTRACT || op == NEGATE || op == MIN || op == MAX,
               passes_on =
                   op == CHOOSE || (op >= FLOOR && op <= ROUND) || op == REAL_PART || op == CONJ;
    FOR_ARGUMENTS(a, n)
    if ((shifts || passes_on || n->form == LET) && is_shifted(f, *a, has_shift || shifts))
        return true;
    return false;
}

bool stores_shifted_position(const formula *f) {
    for (const statement *s = f->statement; s < f->statement + f->statements; s++)
        if (s->output && formats[s->output->type].size <= 2 && is_shifted(f, s->value, false))
            return true;
    return false;
}

static bool has_bad_reduction(const formula *f, const node *n) {
    FOR_ARGUMENTS(a, n) if (has_bad_reduction(f, *a)) return true;
    if (n->form != REDUCTION) return false;
    const node *const over = n->argument[0];
    const uint32_t columns = views_in(f, over, ROWS);
    if (n->axes == BOTH) return columns && views_in(f, over, COLS) && !names_both_axes(over);
    if (has_shaped_view(over, true) && (!columns || uses_position(over, COL))) return false;
    return n->axes == COLS && (columns || views_in(f, over, 0)) && !has_shaped_view(over, false);
}

static bool meets_square(const formula *f, const node *n) {
    bool found = false, unoriented = false, square = false;
    FOR_ARGUMENTS(a, n) {
        found |= meets_square(f, *a);
        unoriented |= is_unoriented(*a);
        square |= is_square((*a)->shape);
        FOR_ARGUMENTS(b, n)
        unoriented |= is_broadcast(f, *a) && col_reduced(f, *a) & views_in(f, *b, BOTH) &&
                      is_square((*b)->shape);
    }
    return found || (n->form == OPERATION && unoriented && square);
}

static bool is_ambiguous(const formula *f, const statement *s) {
    if (has_bad_reduction(f, s->value) || meets_square(f, s->value)) return true;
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
        if (passes(s->value, &formats[s->output->type])) refusal = "argmax or argmin";
    }
    return refusal;
}
