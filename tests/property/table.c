#include "table.h"

#include <complex.h>
#include <inttypes.h>
#include <math.h>

table zeros(int64_t rows, int64_t cols, int64_t count) {
    exact *values = trial_memory(rows * cols * count, sizeof(exact));
    return (table){values, rows, cols, count, 1, rows, count == 1 ? 0 : rows * cols, 1, false};
}

table row_of_ones(int64_t cols) {
    const table one = zeros(1, 1, 1);
    *one.values = 1;
    return repeated(one, cols);
}

static table table_of(const operand *x, const unsigned char *memory) {
    const table a = zeros(x->rows, x->cols, x->count);
    FOR_EACH_ENTRY(x, row, col, item) {
        exact *value = cell(&a, row, col, item);
        if (is_stored(x, row, col))
            *value = get_entry(x, memory, row, col, item);
        else if (!(x->traits & VIEW_SYMMETRIC))
            *value = row == col;
        else if (x->traits & IS_HERMITIAN)
            *value = conjl(get_entry(x, memory, col, row, item));
        else
            *value = get_entry(x, memory, col, row, item);
    }
    return a;
}

table given(const operand *x) { return table_of(x, x->before); }
table result(const operand *x) { return table_of(x, x->after); }

table multiple(exact factor, table a) {
    a.scale *= factor;
    return a;
}

table transpose_of(table a) {
    return (table){a.values, a.cols,  a.rows,  a.count,     a.across,
                   a.down,   a.along, a.scale, a.conjugated};
}

table adjoint_of(table a) {
    a.scale = conjl(a.scale);
    a.conjugated = !a.conjugated;
    return transpose_of(a);
}

table repeated(table column, int64_t cols) {
    column.cols = cols;
    column.across = 0;
    return column;
}

static long double size_of_number(exact value) {
    return fabsl(creall(value)) + fabsl(cimagl(value));
}

static exact unscaled(const table *a, int64_t row, int64_t col, int64_t item) {
    const exact value = *cell(a, row, col, item);
    return a->conjugated ? conjl(value) : value;
}

typedef struct {
    exact value;
    long double magnitude;
} total;

static void add_term(total *sum, const term *p, int64_t row, int64_t col, int64_t item) {
    const exact scale = p->kind == TERM_ALONE ? p->a.scale : p->a.scale * p->b.scale;
    if (scale == 0) return;
    const bool inner = p->kind == TERM_PRODUCT;
    total part = {0, 0};
    for (int64_t i = 0; i < (inner ? p->a.cols : 1); i++) {
        const exact a = unscaled(&p->a, row, inner ? i : col, item);
        const exact b = p->kind == TERM_ALONE ? 1 : unscaled(&p->b, inner ? i : row, col, item);
        part.value += a * b;
        part.magnitude += size_of_number(a) * size_of_number(b);
    }
    sum->value += scale * part.value;
    sum->magnitude += size_of_number(scale) * part.magnitude;
}

table product_of(const trial *t, table a, table b) {
    const table c = zeros(a.rows, b.cols, t->count);
    const term p = times(a, b);
    FOR_EACH_ENTRY(&c, row, col, item) {
        total sum = {0, 0};
        add_term(&sum, &p, row, col, item);
        *cell(&c, row, col, item) = sum.value;
    }
    return c;
}

static long double relative_bound(const trial *t, accuracy how, const term *terms, size_t count) {
    if (how == EXACTLY) return 0;
    int64_t roundings = 4;
    for (size_t i = 0; i < count; i++)
        roundings += 2 + (terms[i].kind == TERM_PRODUCT ? terms[i].a.cols : 0);
    return (how == IN_NORM ? 8 : 1) * (long double)roundings * epsilon_of(t->routine->type);
}

void expect_sum(const trial *t, const char *what, accuracy how, table target, const term *terms,
                size_t count) {
    const long double relative = relative_bound(t, how, terms, count);
    const int64_t entries = target.rows * target.cols;
    total *sums = trial_memory(entries, sizeof *sums);
    for (int64_t item = 0; item < t->count; item++) {
        if (item == t->singular) continue;
        long double largest = 0;
        for (int64_t col = 0, e = 0; col < target.cols; col++)
            for (int64_t row = 0; row < target.rows; row++, e++) {
                sums[e] = (total){0, 0};
                for (size_t i = 0; i < count; i++) add_term(&sums[e], &terms[i], row, col, item);
                if (sums[e].magnitude > largest) largest = sums[e].magnitude;
            }
        for (int64_t col = 0, e = 0; col < target.cols; col++)
            for (int64_t row = 0; row < target.rows; row++, e++) {
                const exact got = target.scale * unscaled(&target, row, col, item),
                            error = got - sums[e].value;
                const long double bound = relative * (how == IN_NORM ? largest : sums[e].magnitude);
                if (isfinite(bound) && fabsl(creall(error)) <= bound &&
                    fabsl(cimagl(error)) <= bound)
                    continue;
                fail_trial(t,
                           "%s, at (%" PRId64 ", %" PRId64 ") of matrix %" PRId64
                           ": %.17Lg%+.17Lgi is not within %.3Lg of %.17Lg%+.17Lgi",
                           what, row, col, item, creall(got), cimagl(got), bound,
                           creall(sums[e].value), cimagl(sums[e].value));
            }
    }
}
