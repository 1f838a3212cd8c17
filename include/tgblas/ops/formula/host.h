/* A formula's pass on the host. It goes tile by tile, and each step keeps its values for one tile.
 * Steps outside the loops have one value for each of the tile's lines. */
#ifndef TGBLAS_OPS_FORMULA_HOST_H
#define TGBLAS_OPS_FORMULA_HOST_H

#include "../../backend/host/device.h"
#include "host_arithmetic.h"

typedef struct {
    int64_t first[3], size[3];
} tgblas_tile;

typedef struct {
    const tgblas_formula_desc *desc;
    int64_t full[3], room; /* a whole tile's sizes, and the values that a step has room for */
    int32_t along;         /* the axes of a line */
    int64_t *values;
    tgblas_tally *tallies;
} tgblas_evaluation;

static inline int64_t tgblas_values_in(const tgblas_tile *t) {
    return t->size[0] * t->size[1] * t->size[2];
}

/* Moves on along axes [from, to). After the last tile it is back at the first, and says no. */
static inline bool tgblas_next_tile(const tgblas_evaluation *e, tgblas_tile *t, int32_t from,
                                    int32_t to) {
    for (int32_t axis = from; axis < to; axis++) {
        const int64_t size = e->desc->space.size[axis], next = t->first[axis] + t->size[axis];
        t->first[axis] = next < size ? next : 0;
        t->size[axis] = tgblas_min(e->full[axis], size - t->first[axis]);
        if (next < size) return true;
    }
    return false;
}

/* Elements of 4 or 8 bytes, with steps in elements. */
#define TGBLAS_DEFINE_MOVE(name, bytes)                                                            \
    static inline void name(char *to, int64_t to_step, const char *from, int64_t from_step,        \
                            int64_t n) {                                                           \
        for (int64_t i = 0; i < n; i++)                                                            \
            memcpy(to + i * to_step * (bytes), from + i * from_step * (bytes), bytes);             \
    }
TGBLAS_DEFINE_MOVE(tgblas_move_4, 4)
TGBLAS_DEFINE_MOVE(tgblas_move_8, 8)

static inline void tgblas_move(tgblas_type type, void *to, int64_t to_step, const void *from,
                               int64_t from_step, int64_t n) {
    const int64_t size = tgblas_size_of(type);
    if (n < 16 || to_step != 1 || (from_step != 0 && from_step != 1)) {
        (size == 4 ? tgblas_move_4 : tgblas_move_8)((char *)to, to_step, (const char *)from,
                                                    from_step, n);
        return;
    }
    memcpy(to, from, (size_t)((from_step ? n : 1) * size));
    for (int64_t done = 1; !from_step && done < n; done *= 2)
        memcpy(tgblas_at(type, to, done), to, (size_t)(tgblas_min(done, n - done) * size));
}

static inline void tgblas_load_value(const tgblas_step *step, tgblas_type stored,
                                     const void *element, void *to, int64_t i) {
    const tgblas_type real = tgblas_real_of(stored);
    if (step->type == TGBLAS_INT64)
        ((int64_t *)to)[i] = tgblas_load_integer(stored, element);
    else
        tgblas_set_real(step->type, to, i,
                        tgblas_load_real(real, tgblas_at(real, element, step->detail)));
}

/* An integer is in range already. */
static inline void tgblas_store_value(tgblas_type stored, void *element, tgblas_type type,
                                      const void *values, int64_t i) {
    if (!(stored & TGBLAS_INTEGER_TYPES)) {
        tgblas_store_real(stored, element, tgblas_real_for(stored, type, values, i));
        return;
    }
    const int64_t integer = ((const int64_t *)values)[i], size = tgblas_size_of(stored);
    if (size == 1) *(uint8_t *)element = (uint8_t)integer;
    if (size == 2) *(uint16_t *)element = (uint16_t)integer;
    if (size == 4) *(int *)element = (int)integer;
    if (size == 8) *(int64_t *)element = integer;
}

/* The POSITION, LOAD or STORE of a run: n values from `at` on, `spacing` apart, whose elements lie
 * `step` apart from `offset` on. */
typedef struct {
    int64_t n, at, spacing, offset, step;
} tgblas_run_of_values;

static inline void tgblas_access_run(const tgblas_evaluation *e, const tgblas_step *s,
                                     tgblas_run_of_values r) {
    const tgblas_step *steps = e->desc->code->steps;
    const tgblas_operand *l = &e->desc->space.of[s->slot];
    const tgblas_type real = tgblas_real_of(l->type);
    const int64_t parts = real == l->type ? 1 : 2;
    int64_t *own = e->values + (s - steps) * e->room;
    const void *first = tgblas_at(l->type, l->data, r.offset);
    if (s->op == TGBLAS_DO_POSITION) {
        for (int64_t i = 0; i < r.n; i++) own[r.at + i * r.spacing] = r.offset + i * r.step;
    } else if (s->op == TGBLAS_DO_LOAD && real == s->type) {
        tgblas_move(real, tgblas_at(real, own, r.at), r.spacing, tgblas_at(real, first, s->detail),
                    parts * r.step, r.n);
    } else if (s->op == TGBLAS_DO_LOAD) {
        for (int64_t i = 0; i < r.n; i++)
            tgblas_load_value(s, l->type, tgblas_at(l->type, first, i * r.step), own,
                              r.at + i * r.spacing);
    }
    for (int64_t part = 0; part < parts && s->op == TGBLAS_DO_STORE; part++) {
        const int64_t *values = e->values + s->in[part] * e->room,
                      *guard = e->values + s->in[2] * e->room;
        const tgblas_type type = steps[s->in[part]].type;
        if (type == real && !s->in[2]) {
            tgblas_move(real, tgblas_at(real, first, part), parts * r.step,
                        tgblas_at(real, values, r.at), r.spacing, r.n);
            continue;
        }
        for (int64_t i = 0, at = r.at; i < r.n; i++, at += r.spacing)
            if (!s->in[2] || guard[at])
                tgblas_store_value(real, tgblas_at(real, first, parts * i * r.step + part), type,
                                   values, at);
    }
}

static inline void tgblas_access_tile(const tgblas_evaluation *e, const tgblas_step *s,
                                      const tgblas_tile *t) {
    const int64_t *given = e->desc->space.of[s->slot].stride;
    int64_t size[] = {t->size[0], t->size[1], t->size[2]}, step[] = {given[0], given[1], given[2]},
            start = 0;
    const int64_t spacing[] = {1, size[0], size[0] * size[1]};
    for (int32_t axis = 0; axis < 3; axis++) start += t->first[axis] * step[axis];
    for (int32_t axis = 1; axis < 3; axis++) { /* as few runs as can be */
        if (size[0] == 1) step[0] = step[axis];
        if (size[axis] > 1 && step[axis] != size[0] * step[0]) break;
        size[0] *= size[axis];
        size[axis] = 1;
    }
    const int32_t along = size[0] >= 16        ? 0
                          : size[1] >= size[2] ? 1
                                               : 2,
                  a = (along + 1) % 3, b = (along + 2) % 3;
    for (int64_t k = 0; k < size[b]; k++)
        for (int64_t j = 0; j < size[a]; j++) {
            const tgblas_run_of_values run = {size[along], j * spacing[a] + k * spacing[b],
                                              spacing[along], start + j * step[a] + k * step[b],
                                              step[along]};
            tgblas_access_run(e, s, run);
        }
}

/* A step that fills or reads its n values one by one, or `run` at a time for each line. */
static inline void tgblas_do_step(const tgblas_evaluation *e, const tgblas_step *s,
                                  const tgblas_tile *tile, int64_t lines) {
    const tgblas_step *steps = e->desc->code->steps;
    const tgblas_operand *l = &e->desc->space.of[s->slot];
    const int64_t n = tgblas_values_in(tile), run = n / lines;
    int64_t *to = e->values + (s - steps) * e->room;
    void *const in[] = {e->values + s->in[0] * e->room, e->values + s->in[1] * e->room,
                        e->values + s->in[2] * e->room, e->values + s->in[3] * e->room};
    const int64_t *i0 = (const int64_t *)in[0];
    const tgblas_step *first = &steps[s->in[0]];
    double real = s->detail ? l->value.im : l->value.re;
    switch (s->op) {
    case TGBLAS_DO_CONSTANT:
    case TGBLAS_DO_GIVEN:
        if (s->op == TGBLAS_DO_CONSTANT) memcpy(&real, &s->bits, sizeof real);
        for (int64_t i = 0; i < n; i++)
            if (s->type == TGBLAS_INT64)
                to[i] = s->op == TGBLAS_DO_CONSTANT ? s->bits : l->stride[0];
            else
                tgblas_set_real(s->type, to, i, real);
        return;
    case TGBLAS_DO_POSITION:
    case TGBLAS_DO_LOAD:
    case TGBLAS_DO_STORE: tgblas_access_tile(e, s, tile); return;
    case TGBLAS_DO_GATHER:
        memset(to, 0, (size_t)(n * tgblas_size_of(s->type)));
        for (int64_t i = 0; i < n; i++)
            if (((const int64_t *)in[3])[i])
                tgblas_load_value(s, l->type,
                                  tgblas_element(l, i0[i], ((const int64_t *)in[1])[i],
                                                 ((const int64_t *)in[2])[i]),
                                  to, i);
        return;
    case TGBLAS_DO_RAISE:
        for (int64_t i = 0; i < n; i++)
            if (i0[i] > 0) (void)tgblas_raise_error(e->desc->error_flags[i0[i] - 1]);
        return;
    case TGBLAS_DO_POWER: tgblas_raise_to_powers(s, n, to, to + e->room, in); return;
    case TGBLAS_DO_SPREAD:
        for (int64_t i = 0; i < run && run < 16; i++)
            tgblas_move(s->type, tgblas_at(s->type, to, i), run, in[0], 1, lines);
        for (int64_t line = 0; line < lines && run >= 16; line++)
            tgblas_move(s->type, tgblas_at(s->type, to, line * run), 1,
                        tgblas_at(s->type, in[0], line), 0, run);
        return;
    case TGBLAS_DO_RESULT:
        for (int64_t i = 0; i < n; i++) {
            tgblas_tally *tally = &e->tallies[first->detail * e->room + i];
            if (s->type == TGBLAS_INT64)
                to[i] = tgblas_is_search(first->op) ? tally->index : tally->integer;
            else
                tgblas_set_real(s->type, to, i, tally->real);
        }
        return;
    default: break;
    }
    if (tgblas_is_reduction(s->op))
        tgblas_tally_lines(&e->tallies[s->detail * e->room], s, first->type, in, lines, run);
    else
        tgblas_compute(s, first->type, n, to, in);
}

/* All steps, for the lines of one tile. */
static inline void tgblas_do_lines(const tgblas_evaluation *e, tgblas_tile *tile) {
    const tgblas_code_of_pass *code = e->desc->code;
    const tgblas_step *const end = code->steps + code->step_count;
    tgblas_tile heads = *tile;
    for (int32_t axis = 0; axis < e->along; axis++) heads.size[axis] = 1;
    const int64_t lines = tgblas_values_in(&heads);
    for (const tgblas_step *s = code->steps; s < end; s++) {
        const tgblas_tally empty = tgblas_empty_tally(s->op);
        for (int64_t line = 0; line < lines && tgblas_is_reduction(s->op); line++)
            e->tallies[s->detail * e->room + line] = empty;
    }
    for (const tgblas_step *s = code->steps + 1; s < end; s++) {
        if (s->op != TGBLAS_DO_LOOP) {
            tgblas_do_step(e, s, &heads, lines);
            continue;
        }
        const tgblas_step *const loop = s;
        do
            for (s = loop + 1; s->op != TGBLAS_DO_END; s++) tgblas_do_step(e, s, tile, lines);
        while (tgblas_next_tile(e, tile, 0, e->along));
    }
}

static inline cublasStatus_t tgblas_run_formula_pass(tgblas_device *device,
                                                     const tgblas_formula_desc *desc) {
    if (device->handle->recording) return CUBLAS_STATUS_SUCCESS;
    const tgblas_code_of_pass *code = desc->code;
    tgblas_evaluation e = {desc, {0, 0, 0}, 0, desc->reduced ? desc->reduced : 3, NULL, NULL};
    tgblas_tile tile = {{0, 0, 0}, {0, 0, 0}};
    /* All the steps' values should stay in the cache, and so should the memory that a tile uses. */
    int64_t left = tgblas_max(tgblas_min(32768 / code->step_count, 1024), TGBLAS_LANES);
    for (int32_t axis = 0; axis < 3; axis++) {
        const int64_t most = axis == 0 && tgblas_lies_across(desc) ? tgblas_min(left, 64) : left;
        tile.size[axis] = e.full[axis] = tgblas_min(desc->space.size[axis], most);
        left /= e.full[axis];
    }
    e.room = tgblas_ceil_div(tgblas_values_in(&tile), TGBLAS_LANES) * TGBLAS_LANES;
    const size_t values = (size_t)(code->step_count * e.room),
                 bytes = values * sizeof *e.values +
                         (size_t)(code->reductions * e.room) * sizeof *e.tallies;
    if (bytes > device->workspace_bytes) {
        (void)tgblas_device_trim(device);
        device->workspace = calloc(1, bytes);
        if (!device->workspace)
            return tgblas_device_error(device, CUBLAS_STATUS_ALLOC_FAILED, "out of memory");
        device->workspace_bytes = bytes;
    }
    e.values = (int64_t *)device->workspace;
    e.tallies = (tgblas_tally *)(e.values + values);
    for (bool more = !desc->rehearses; more; more = tgblas_next_tile(&e, &tile, e.along, 3))
        tgblas_do_lines(&e, &tile);
    return CUBLAS_STATUS_SUCCESS;
}

#endif
