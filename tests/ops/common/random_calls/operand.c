#include "operand.h"

#include <complex.h>
#include <string.h>

#include "support/random.h"

enum { GUARD = 16 }; /* elements on each side of an operand */

size_t entry_size(const operand *x) {
    if (x->traits & IS_INT) return sizeof(int);
    return x->traits & IS_INT64 ? sizeof(int64_t) : size_of(x->type);
}

bool is_stored(const operand *x, int64_t row, int64_t col) {
    return row == col ? !x->unit : row < col ? !x->lower : !x->upper;
}

bool is_unmarked(const operand *x) {
    return x->traits & VIEW_SYMMETRIC && x->lower && !locate(&x->view, 0, 1, 0).outside;
}

int64_t position_of(const operand *x, int64_t row, int64_t col, int64_t item) {
    return x->origin + row * x->down + col * x->across + item * x->along;
}

exact get_entry(const operand *x, const unsigned char *memory, int64_t row, int64_t col,
                int64_t item) {
    const int64_t position = position_of(x, row, col, item);
    const void *entries = memory;
    if (x->traits & IS_INT) return ((const int *)entries)[position];
    if (x->traits & IS_INT64) return (long double)((const int64_t *)entries)[position];
    const exact value = load_number(x->type, entries, position);
    return x->conjugated ? conjl(value) : value;
}

void set_entry(const operand *x, int64_t row, int64_t col, int64_t item, exact value) {
    const int64_t position = position_of(x, row, col, item);
    store_number(x->type, x->before, position, x->conjugated ? conjl(value) : value);
}

static void fill_with_nans(const operand *x) {
    const size_t part = entry_size(x) / (is_complex(x->type) ? 2 : 1);
    const uint64_t parts = (uint64_t)x->size * entry_size(x) / part, first = random_bits() >> 8U;
    void *memory = x->before;
    for (uint64_t i = 0; i < parts; i++) {
        const uint32_t payload = 1 + (uint32_t)((first + i) & 0xfffffU);
        if (part == sizeof(uint32_t))
            ((uint32_t *)memory)[i] = UINT32_C(0x7f800000) | payload;
        else
            ((uint64_t *)memory)[i] = UINT64_C(0x7ff0000000000000) | payload;
    }
}

/* Sets the operand's strides, extent and flags from its view. A position is affine in the indices,
 * so four positions determine the rest. */
static void set_geometry(operand *x, bool as_row) {
    const location first = locate(&x->view, 0, 0, 0), below = locate(&x->view, !as_row, as_row, 0),
                   beside = locate(&x->view, as_row, !as_row, 0);
    const reach ends = reach_of(&x->view);
    x->start = GUARD + (one_in(2) ? 0 : between(1, 3)) - smaller(ends.lowest, 0);
    x->size = x->start + larger(ends.highest, 0) + 1 + GUARD;
    x->origin = x->start + first.position;
    x->down = below.position - first.position;
    x->across = beside.position - first.position;
    x->along = locate(&x->view, 0, 0, 1).position - first.position;
    x->conjugated = first.conjugated;
    x->upper = below.outside;
    x->lower = beside.outside || (x->traits & VIEW_SYMMETRIC && !x->upper);
    x->unit = first.unit;
}

static number_type type_for(number_type type, int32_t traits) {
    if (!(traits & (IS_REAL | IS_INT | IS_INT64))) return type;
    return type == TYPE_S || type == TYPE_C ? TYPE_S : TYPE_D;
}

operand *add_operand(test_case *t, const char *name, int64_t rows, int64_t cols, int64_t count,
                     int32_t traits) {
    operand *x = &t->operand[t->operands++];
    add_alias(t, name, x);
    if (traits & (IS_DOMINANT | VIEW_SYMMETRIC | VIEW_TRIANGULAR)) traits |= VIEW_DISTINCT;
    const bool as_row = traits & IS_VECTOR && one_in(3);
    *x = (operand){.name = name,
                   .traits = traits,
                   .type = type_for(t->routine->type, traits),
                   .rows = rows,
                   .cols = cols,
                   .count = count,
                   .view = random_view(as_row ? 1 : rows, as_row ? rows : cols, count, traits)};
    set_geometry(x, as_row);
    x->before = case_memory(x->size, entry_size(x));
    fill_with_nans(x);
    if (traits & (IS_UNREAD | IS_INT | IS_INT64)) return x;
    draw_entries(t, x);
    return x;
}

operand *add_matrix(test_case *t, const char *name, int64_t rows, int64_t cols, int32_t traits) {
    const bool shared = !(traits & (VIEW_OUTPUT | IS_UNSHARED)) && one_in(5);
    return add_operand(t, name, rows, cols, shared ? 1 : t->count, traits);
}

operand *add_vector(test_case *t, const char *name, int64_t n, int32_t traits) {
    return add_matrix(t, name, n, 1, traits | IS_VECTOR);
}

const operand *add_alias(test_case *t, const char *name, const operand *same) {
    t->named[t->names].name = name;
    t->named[t->names++].operand = same;
    return same;
}

const operand *operand_named(const test_case *t, const char *name) {
    for (int32_t i = 0; i < t->names; i++)
        if (strcmp(t->named[i].name, name) == 0) return t->named[i].operand;
    fail_case(t, "the model has no operand %s", name);
}
