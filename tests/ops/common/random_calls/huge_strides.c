/* Tests 64-bit indexing with little data. A case is drawn with tiny sizes. Then, for the call
 * alone, the rows, columns or matrices of each operand are moved HUGE_STRIDE elements apart, so
 * that their offsets pass 2^31 elements. */
#include "huge_strides.h"

#include "harness_calls.h"
#include "operand.h"

enum { MOST_SEGMENTS = 5, SLOT = 1 << 14 };

/* An operand as `count` contiguous segments of `width` elements, which start at element `first` and
 * lie `pitch` apart. The pitch is argument `argument` of step `step` of its view. */
typedef struct {
    int32_t step, argument;
    int64_t count, first, width, pitch;
} segments;

static segments segments_of(const operand *x) {
    const segments none = {0};
    if (x->traits & (IS_ON_HOST | VIEW_TIGHT) || x->size > SLOT / 2 ||
        entry_size(x) > size_of(x->type) || !x->rows || !x->cols || !x->count)
        return none;
    const step *steps = x->view.steps;
    for (int32_t i = 1; i < x->view.length; i++) {
        if (steps[i].kind == STEP_FLAT) return none;
        if (steps[i].kind != STEP_BATCH) continue;
        const int64_t down = (x->rows - 1) * x->down, across = (x->cols - 1) * x->across;
        const int64_t lowest = (down < 0 ? down : 0) + (across < 0 ? across : 0),
                      width = down + across - 2 * lowest + 1;
        const segments items = {i, 1, x->count, x->origin + lowest, width, x->along};
        return x->count == steps[i].arg[0] && x->along * x->along >= width * width ? items : none;
    }
    const int64_t *arg = steps[0].arg;
    if (steps[0].kind == STEP_VECTOR)
        return (segments){0, 1, arg[1] ? arg[0] : 0, x->start, 1, arg[1]};
    const bool by_rows = steps[0].kind == STEP_ROW_MAJOR;
    const int64_t length = arg[by_rows];
    return (segments){0, 2, arg[!by_rows], x->start, length, arg[2] ? arg[2] : length};
}

static int64_t huge_pitch(segments s) {
    return s.pitch + (s.pitch < 0 ? -HUGE_STRIDE : HUGE_STRIDE);
}

/* Where the operand's element 0 goes. After each multiple of HUGE_STRIDE, each operand has SLOT
 * elements to itself. */
static unsigned char *spread_base(const test_case *t, const operand *x, segments s) {
    const size_t slot = (size_t)(x - t->operand) * SLOT * size_of(t->routine->type);
    return huge_memory((size_t)((MOST_SEGMENTS - 1) * HUGE_STRIDE + (int64_t)MAX_OPERANDS * SLOT) *
                       size_of(t->routine->type)) +
           slot + (s.pitch < 0 ? (size_t)((MOST_SEGMENTS - 1) * HUGE_STRIDE) * entry_size(x) : 0);
}

void spread_operand(test_case *t, operand *x, bool back) {
    const segments s = segments_of(x);
    if (s.count < 2 || s.count > MOST_SEGMENTS) return;
    const int64_t size = (int64_t)entry_size(x);
    unsigned char *const base = spread_base(t, x, s);
    for (int64_t i = 0; i < s.count; i++) {
        const int64_t at = s.first + i * s.pitch,
                      width = at + s.width < x->size ? s.width : x->size - at;
        if (width <= 0) continue;
        unsigned char *compact = x->after + at * size,
                      *spread = base + (s.first + i * huge_pitch(s)) * size;
        move_bytes(back ? compact : spread, back ? spread : compact, (size_t)(width * size));
    }
    x->pointer = base + x->start * size;
    x->spread_view = x->view;
    x->spread_view.steps[s.step].arg[s.argument] = huge_pitch(s);
}
