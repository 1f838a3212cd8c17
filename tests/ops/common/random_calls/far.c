/* Huge strides. A far trial is drawn as a tiny one. Then, for the call alone, the lines or the
 * matrices of an operand move FAR elements apart, so that offsets pass 2^31 elements. */
#include "far.h"

#include "operand.h"
#include "outside.h"

enum { MOST_STRETCHES = 5, LANE = 1 << 14 };

/* `count` stretches of `width` elements from `first`, which one argument of a step sets `pitch`
 * apart. */
typedef struct {
    int32_t step, argument;
    int64_t count, first, width, pitch;
} stretches;

static stretches stretches_of(const operand *x) {
    const stretches none = {0};
    if (x->traits & (IS_ON_HOST | VIEW_TIGHT) || x->size > LANE / 2 ||
        entry_size(x) > size_of(x->type) || !x->rows || !x->cols || !x->count)
        return none;
    const step *steps = x->view.steps;
    for (int32_t i = 1; i < x->view.length; i++) {
        if (steps[i].kind == STEP_FLAT) return none;
        if (steps[i].kind != STEP_BATCH) continue;
        const int64_t down = (x->rows - 1) * x->down, across = (x->cols - 1) * x->across;
        const int64_t lowest = (down < 0 ? down : 0) + (across < 0 ? across : 0),
                      width = down + across - 2 * lowest + 1;
        const stretches items = {i, 1, x->count, x->origin + lowest, width, x->along};
        return x->count == steps[i].arg[0] && x->along * x->along >= width * width ? items : none;
    }
    const int64_t *arg = steps[0].arg;
    if (steps[0].kind == STEP_VECTOR)
        return (stretches){0, 1, arg[1] ? arg[0] : 0, x->start, 1, arg[1]};
    const bool by_rows = steps[0].kind == STEP_ROW_MAJOR;
    const int64_t length = arg[by_rows];
    return (stretches){0, 2, arg[!by_rows], x->start, length, arg[2] ? arg[2] : length};
}

static int64_t far_pitch(stretches s) { return s.pitch + (s.pitch < 0 ? -FAR : FAR); }

/* Where the operand's element 0 would be. Each operand has a lane of its own beside each multiple
 * of FAR. */
static unsigned char *far_base(const trial *t, const operand *x, stretches s) {
    const size_t lane = (size_t)(x - t->operand) * LANE * size_of(t->routine->type);
    return far_memory((size_t)((MOST_STRETCHES - 1) * FAR + (int64_t)MAX_OPERANDS * LANE) *
                      size_of(t->routine->type)) +
           lane + (s.pitch < 0 ? (size_t)((MOST_STRETCHES - 1) * FAR) * entry_size(x) : 0);
}

void move_far(trial *t, operand *x, bool back) {
    const stretches s = stretches_of(x);
    if (s.count < 2 || s.count > MOST_STRETCHES) return;
    const int64_t size = (int64_t)entry_size(x);
    unsigned char *const far = far_base(t, x, s);
    for (int64_t i = 0; i < s.count; i++) {
        const int64_t at = s.first + i * s.pitch,
                      width = at + s.width < x->size ? s.width : x->size - at;
        if (width <= 0) continue;
        unsigned char *near = x->after + at * size,
                      *away = far + (s.first + i * far_pitch(s)) * size;
        move_bytes(back ? near : away, back ? away : near, (size_t)(width * size));
    }
    x->pointer = far + x->start * size;
    x->far_view = x->view;
    x->far_view.steps[s.step].arg[s.argument] = far_pitch(s);
}
