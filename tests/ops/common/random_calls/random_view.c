/* Draws a random view of a given shape. The last macro of the chain is drawn first, and each picks
 * the shape of the view that it is applied to. */
#include "view_chain.h"

#include <string.h>

#include "support/random.h"

typedef struct {
    view_chain made;
    int64_t rows, cols; /* what the steps still to be invented must give */
    int64_t room;       /* the most elements that a parent may have */
    bool may_repeat, tight;
} partial_view;

static void insert(view_chain *r, int32_t place, step s) {
    memmove(&r->steps[place + 1], &r->steps[place], (size_t)(r->length++ - place) * sizeof s);
    r->steps[place] = s;
}

static void append(view_chain *r, step_kind kind) { insert(r, r->length, (step){.kind = kind}); }

/* Adds a step that starts from a rows x cols parent, unless that is too large. */
static bool derive(partial_view *d, step s, int64_t rows, int64_t cols) {
    if (rows * cols > d->room) return false;
    s.rows = d->rows;
    s.cols = d->cols;
    insert(&d->made, 0, s);
    d->rows = rows;
    d->cols = cols;
    return true;
}

static void flip(partial_view *d) {
    derive(d, (step){.kind = one_in(2) ? STEP_TRANSPOSED : STEP_ADJOINT}, d->cols, d->rows);
}

static void take_block(partial_view *d) {
    const int64_t above = between(0, 2), left = between(0, 2), more = between(0, 2);
    derive(d, (step){.kind = STEP_BLOCK, .arg = {above, left, d->rows, d->cols}},
           above + d->rows + more, left + d->cols + more / 2);
}

static void take_line(partial_view *d, bool row) {
    const int64_t lines = between(1, 4), which = between(0, lines - 1);
    derive(d, (step){.kind = row ? STEP_ROW : STEP_COL, .arg = {which}}, row ? lines : d->rows,
           row ? d->cols : lines);
}

static void take_diag(partial_view *d) {
    const int64_t more = between(-2, 2);
    derive(d, (step){.kind = STEP_DIAG}, d->rows + larger(more, 0), d->rows + larger(-more, 0));
}

static int64_t random_step(const partial_view *d) {
    if (d->may_repeat && one_in(8)) return 0;
    return either_sign(between(1, 3));
}

/* The parent has two elements or more, so that it is a row or a column but not both. */
static void take_slice(partial_view *d, bool row) {
    const int64_t n = d->rows * d->cols, by = random_step(d), before = between(0, 2);
    const int64_t span = larger(n - 1, 0) * larger(by, -by), length = before + span + 2;
    const step s = {
        .kind = STEP_SLICE, .arg = {by < 0 ? before + span : before, n, by}, .along_row = row};
    derive(d, s, row ? 1 : length, row ? length : 1);
}

/* What comes before a flattening must be tight, so only the root may follow. */
static void take_flat(partial_view *d) {
    int64_t rows = between(1, 4);
    while (d->rows % rows) rows--;
    d->tight = derive(d, (step){.kind = STEP_FLAT}, rows, d->rows / rows);
    if (d->tight && one_in(2)) flip(d);
}

static void add_step(partial_view *d) {
    const bool column = d->cols == 1, row = d->rows == 1 && !column;
    switch (between(0, column ? 8 : row ? 6 : 2)) {
    case 0:
    case 1: flip(d); break;
    case 2: take_block(d); break;
    case 3: take_line(d, row); break;
    case 4:
    case 5: take_slice(d, row); break;
    case 6: derive(d, (step){.kind = STEP_REVERSED, .along_row = row}, d->rows, d->cols); break;
    case 7: take_diag(d); break;
    default: take_flat(d); break;
    }
}

/* Adds the first step, which starts from a pointer. Its leading dimension is wide enough to
 * interleave `copies` such matrices. Returns the stride from one of those to the next. */
static int64_t add_root(partial_view *d, int64_t copies) {
    const bool plain = d->tight || (copies == 1 && one_in(2));
    if (d->cols == 1 && one_in(2)) {
        const int64_t inc = plain ? 1 : copies > 1 ? either_sign(copies) : random_step(d);
        derive(d, (step){.kind = STEP_VECTOR, .arg = {d->rows, inc}}, 0, 0);
        return 1;
    }
    const bool by_rows = one_in(2);
    const int64_t line = by_rows ? d->cols : d->rows,
                  ld = plain ? 0 : line * copies + between(0, 3);
    derive(d,
           (step){.kind = by_rows ? STEP_ROW_MAJOR : STEP_COL_MAJOR, .arg = {d->rows, d->cols, ld}},
           0, 0);
    return line;
}

static int64_t random_stride(const view_chain *r, int32_t steps, int32_t rules) {
    view_chain part = *r;
    part.length = steps;
    part.rows = r->steps[steps - 1].rows;
    part.cols = r->steps[steps - 1].cols;
    const reach ends = reach_of(&part);
    const int64_t span = ends.highest - ends.lowest + 1;
    switch (between(0, 7)) {
    case 0: return rules & VIEW_OUTPUT ? span : 0;
    case 1: return rules & (VIEW_OUTPUT | VIEW_DISTINCT) ? span : between(1, span);
    case 2: return -span - between(0, 3);
    case 3:
    case 4: return span + between(1, 5);
    default: return span;
    }
}

/* A mark goes after every part, but transposes may follow it. */
static void add_marks(view_chain *r, int32_t rules) {
    if (!(rules & VIEW_TRIANGULAR) && (!(rules & VIEW_SYMMETRIC) || one_in(4))) return;
    const int32_t first = r->length;
    append(r, one_in(2) ? STEP_LOWER : STEP_UPPER);
    if (one_in(2)) append(r, one_in(2) ? STEP_TRANSPOSED : STEP_ADJOINT);
    if (rules & VIEW_TRIANGULAR && one_in(2))
        insert(r, (int32_t)between(first, r->length), (step){.kind = STEP_UNIT});
}

static view_chain tight_view(int64_t rows, int64_t cols, int64_t count) {
    view_chain r = {{{.kind = STEP_COL_MAJOR, .arg = {rows, cols, 0}}}, 1, rows, cols, count};
    if (count != 1) insert(&r, 1, (step){.kind = STEP_BATCH, .arg = {count, rows * cols}});
    return r;
}

view_chain random_view(int64_t rows, int64_t cols, int64_t count, int32_t rules) {
    if (rules & VIEW_TIGHT) return tight_view(rows, cols, count);
    const int64_t room = larger(3 * rows * cols + 8, 2000 / larger(count, 1));
    partial_view d = {{.rows = rows, .cols = cols, .count = 1}, rows, cols, room,
                      !(rules & (VIEW_OUTPUT | VIEW_DISTINCT)), false};
    view_chain *r = &d.made;
    for (int64_t depth = between(0, 3); depth > 0 && !d.tight; depth--) add_step(&d);

    const int64_t items = count == 1 && one_in(8) ? between(1, 3) : count;
    const bool interleaved = items > 1 && !d.tight && one_in(6);
    const int64_t distance = add_root(&d, interleaved ? items : 1);
    if (items != 1) {
        const int32_t place = interleaved ? 1 : (int32_t)between(1, r->length);
        const int64_t stride = interleaved ? distance : random_stride(r, place, rules);
        insert(r, place, (step){.kind = STEP_BATCH, .arg = {items, stride}});
        if (count == 1) {
            const step item = {.kind = STEP_ITEM, .arg = {between(0, items - 1)}};
            insert(r, (int32_t)between(place + 1, r->length), item);
        }
    }
    r->count = count;

    add_marks(r, rules);
    if (!(rules & VIEW_OUTPUT) && one_in(8)) append(r, STEP_READONLY);
    if (rules & VIEW_OUTPUT && locate(r, 0, 0, 0).conjugated) {
        append(r, STEP_ADJOINT);
        append(r, STEP_TRANSPOSED);
    }
    return *r;
}
