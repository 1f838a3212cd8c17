/* Writing each pass's steps: before each loop, all that is known by then of a line. */
#ifndef TGBLAS_OPS_FORMULA_EMIT_H
#define TGBLAS_OPS_FORMULA_EMIT_H

#include "fusion.h"

static inline tgblas_pass *tgblas_current_pass(const tgblas_planner *p) {
    return &tgblas_passes_of(p->plan)[p->current];
}

/* The pass that can leave a reduction, or a node that has a store, in a temporary. */
static inline int32_t tgblas_producer_of(const tgblas_planner *p, int32_t n) {
    return p->of[p->of[n].store ? p->of[n].store : n].pass;
}

/* Whether an earlier pass has left it in a temporary. */
static inline bool tgblas_is_kept(const tgblas_planner *p, int32_t n) {
    return (tgblas_is_reduction(p->nodes[n].step.op) || p->of[n].store) &&
           tgblas_producer_of(p, n) < p->current;
}

/* A temporary is stored only if a later pass, which has been written already, reads it. */
static inline bool tgblas_is_task(const tgblas_planner *p, int32_t n) {
    const tgblas_placing *input = &p->of[p->nodes[n].step.in[0]];
    return p->of[n].is_reached && p->of[n].pass == p->current &&
           (input->store != n || input->temporary) &&
           (tgblas_is_root(&p->nodes[n]) || tgblas_is_reduction(p->nodes[n].step.op));
}

/* Whether it has one value for a whole line. A reduction of this pass has, once its loop is over.
 */
static inline bool tgblas_is_of_line(const tgblas_planner *p, int32_t n) {
    const uint8_t reduced = tgblas_current_pass(p)->reduced;
    if (!reduced && tgblas_is_root(&p->nodes[n])) return false;
    return !(tgblas_axes_of(tgblas_sizes_of_value(&p->nodes[n])) & (reduced ? reduced : 7));
}

TGBLAS_COLD int32_t tgblas_slot_for(tgblas_planner *p, tgblas_origin origin, int32_t index,
                                    bool turned) {
    tgblas_pass *pass = tgblas_current_pass(p);
    const tgblas_source wanted = {(int32_t)origin, index, turned};
    int32_t slot = 0;
    while (slot < pass->source_count && memcmp(&pass->sources[slot], &wanted, sizeof wanted) != 0)
        slot++;
    if (slot == TGBLAS_MOST_SLOTS) {
        TGBLAS_REFUSE(p->call,
                      "the formula needs more than %d operands and reductions at once; split it",
                      TGBLAS_MOST_SLOTS);
        return 0;
    }
    if (slot == pass->source_count) pass->sources[pass->source_count++] = wanted;
    return slot;
}

TGBLAS_COLD int32_t tgblas_emit(tgblas_planner *p, tgblas_step step) {
    if (++p->all_steps > 4 * (int64_t)TGBLAS_MOST_NODES)
        TGBLAS_REFUSE(p->call, "the formula has too many operations; split it");
    tgblas_step *added = (tgblas_step *)tgblas_push(p->call, &p->steps, sizeof step);
    if (added) *added = step;
    return added ? (int32_t)p->steps.count - 1 : 0;
}

static inline tgblas_step tgblas_step_for(int32_t op, tgblas_type type, int32_t from) {
    return tgblas_node_for(op, type, from, 0, 0).step;
}

/* Returns the 1-based number of a temporary for node n. Reuses a temporary of the same type and
 * shape if only later passes use that one. */
TGBLAS_COLD int32_t tgblas_take_temporary(tgblas_planner *p, int32_t n) {
    tgblas_kept wanted = {tgblas_sizes_of_value(&p->nodes[n]), p->nodes[n].step.type,
                          TGBLAS_NO_OPERAND, tgblas_producer_of(p, n)};
    for (int32_t i = 0; i < p->bindings->count; i++)
        if ((tgblas_axes_of(wanted.sizes) & 3) == 3 &&
            !memcmp(&p->bindings->profiles[i].sizes, &wanted.sizes, 2))
            wanted.layout = i;
    tgblas_list *list = &p->plan->temporaries;
    size_t i = 0;
    for (const tgblas_kept *kept = (const tgblas_kept *)list->items; i < list->count; i++)
        if (kept[i].producer > p->current && kept[i].type == wanted.type &&
            tgblas_same_sizes(kept[i].sizes, wanted.sizes))
            break;
    if (i == list->count && !tgblas_push(p->call, list, sizeof wanted)) return 0;
    ((tgblas_kept *)list->items)[i] = wanted;
    return (int32_t)i + 1;
}

TGBLAS_COLD int32_t tgblas_temporary_slot(tgblas_planner *p, int32_t n) {
    if (!p->of[n].temporary) p->of[n].temporary = tgblas_take_temporary(p, n);
    return tgblas_slot_for(p, TGBLAS_FROM_TEMPORARY, p->of[n].temporary - 1, false);
}

/* The node's step, with its slot, and with the steps that stand for its inputs here. */
TGBLAS_COLD int32_t tgblas_emit_node(tgblas_planner *p, int32_t n, bool looping) {
    const tgblas_node *node = &p->nodes[n];
    tgblas_code_of_pass *code = &tgblas_current_pass(p)->code;
    tgblas_step step =
        tgblas_is_kept(p, n) ? tgblas_step_for(TGBLAS_DO_LOAD, node->step.type, 0) : node->step;
    for (int32_t i = 0; i < 4; i++)
        step.in[i] = looping ? p->of[step.in[i]].loop_step : p->of[step.in[i]].line_step;
    const int32_t axis = __builtin_ctz(tgblas_axes_of(node->sizes) | 8U) % 3;
    if (tgblas_is_kept(p, n))
        step.slot = tgblas_temporary_slot(p, n);
    else if (tgblas_is_reduction(step.op))
        step.detail = code->reductions++;
    else if (step.op == TGBLAS_DO_POSITION)
        step.slot = tgblas_slot_for(p, TGBLAS_FROM_POSITION, axis, false);
    else if (step.slot == TGBLAS_NO_OPERAND && step.op == TGBLAS_DO_STORE)
        step.slot = tgblas_temporary_slot(p, node->step.in[0]);
    else if (step.slot == TGBLAS_NO_OPERAND)
        step.slot = tgblas_slot_for(
            p, TGBLAS_FROM_SIZE,
            axis ? node->sizes.of[1] : node->sizes.of[0] | node->sizes.of[1] << 8, false);
    else if (step.op >= TGBLAS_DO_GIVEN && step.op <= TGBLAS_DO_STORE) {
        const tgblas_origin origin = step.op == TGBLAS_DO_GIVEN    ? TGBLAS_FROM_NUMBER
                                     : step.op == TGBLAS_DO_LOAD   ? TGBLAS_FROM_INPUT
                                     : step.op == TGBLAS_DO_GATHER ? TGBLAS_FROM_TABLE
                                                                   : TGBLAS_FROM_OUTPUT;
        step.slot = tgblas_slot_for(p, origin, step.slot, node->turned);
    }
    const uint64_t slot = (uint64_t)looping << step.slot;
    if (step.op == TGBLAS_DO_LOAD) code->read |= slot;
    if (step.op == TGBLAS_DO_STORE) code->written |= slot;
    if (step.op == TGBLAS_DO_STORE && step.in[2]) code->guarded |= slot;
    code->has_double_prologue |=
        !looping && step.type == TGBLAS_D && code->precision == TGBLAS_S &&
        (step.op == TGBLAS_DO_POWER || (tgblas_is_function(step.op) && step.op > TGBLAS_DO_sqrt));
    if (step.op == TGBLAS_DO_RAISE) p->plan->faults = p->tree->faults;
    return tgblas_emit(p, step);
}

/* Loop number `loop` has the reductions that can be done by then. The last has the stores too, so
 * that every loop reads the old values. */
TGBLAS_COLD void tgblas_emit_loop(tgblas_planner *p, int32_t loop) {
    const bool is_last = loop + 1 == tgblas_current_pass(p)->code.loops;
    for (int32_t n = 1; n < p->count; n++) p->of[n].is_looped = false;
    for (int32_t n = p->count - 1; n > 0; n--) {
        const bool is_root = tgblas_is_root(&p->nodes[n]);
        const bool is_due = tgblas_is_task(p, n) && (is_root ? is_last && !tgblas_is_of_line(p, n)
                                                             : p->of[n].level == loop + 1);
        p->of[n].is_looped |= is_due;
        if (!is_due && (!p->of[n].is_looped || tgblas_is_of_line(p, n) || tgblas_is_kept(p, n)))
            continue;
        for (int32_t i = 0; i < 4; i++) p->of[p->nodes[n].step.in[i]].is_looped = true;
    }
    (void)tgblas_emit(p, tgblas_step_for(TGBLAS_DO_LOOP, 0, 0));
    for (int32_t n = 1; n < p->count; n++) {
        tgblas_placing *of = &p->of[n];
        if (of->is_looped)
            of->loop_step =
                tgblas_is_of_line(p, n) && of->level <= loop
                    ? tgblas_emit(p, tgblas_step_for(TGBLAS_DO_SPREAD, p->nodes[n].step.type,
                                                     of->line_step))
                    : tgblas_emit_node(p, n, true);
    }
    (void)tgblas_emit(p, tgblas_step_for(TGBLAS_DO_END, 0, 0));
}

/* What is known of a line after `level` loops; and after the last, its stores. */
TGBLAS_COLD void tgblas_emit_line(tgblas_planner *p, int32_t level) {
    tgblas_code_of_pass *code = &tgblas_current_pass(p)->code;
    for (int32_t n = 1; n < p->count; n++) {
        tgblas_placing *of = &p->of[n];
        if (!of->is_needed || !tgblas_is_of_line(p, n) || of->level != level ||
            tgblas_is_root(&p->nodes[n]))
            continue;
        of->line_step = tgblas_is_task(p, n)
                            ? tgblas_emit(p, tgblas_step_for(TGBLAS_DO_RESULT,
                                                             p->nodes[n].step.type, of->loop_step))
                            : tgblas_emit_node(p, n, false);
    }
    const size_t before = p->steps.count;
    for (int32_t n = 1; n < p->count && level == code->loops; n++) {
        if (!tgblas_is_task(p, n) || !tgblas_is_of_line(p, n)) continue;
        if (tgblas_is_root(&p->nodes[n])) (void)tgblas_emit_node(p, n, false);
        if (!p->of[n].temporary) continue;
        tgblas_step store = tgblas_step_for(TGBLAS_DO_STORE, 0, p->of[n].line_step);
        store.slot = tgblas_temporary_slot(p, n);
        (void)tgblas_emit(p, store);
    }
    code->ends_in_lines = p->steps.count > before;
}

/* Finds what the pass needs, and how many loops that takes. */
TGBLAS_COLD void tgblas_survey_pass(tgblas_planner *p) {
    tgblas_code_of_pass *code = &tgblas_current_pass(p)->code;
    for (int32_t n = 1; n < p->count; n++) p->of[n].is_needed = tgblas_is_task(p, n);
    for (int32_t n = p->count - 1; n > 0; n--)
        for (int32_t i = 0; i < 4 && p->of[n].is_needed && !tgblas_is_kept(p, n); i++)
            p->of[p->nodes[n].step.in[i]].is_needed = true;
    for (int32_t n = 1; n < p->count; n++) {
        int64_t level = 0;
        if (!p->of[n].is_needed) continue;
        for (int32_t i = 0; i < 4 && !tgblas_is_kept(p, n); i++)
            level = tgblas_max(level, p->of[p->nodes[n].step.in[i]].level);
        if (tgblas_is_task(p, n) && !(tgblas_is_root(&p->nodes[n]) && tgblas_is_of_line(p, n)))
            code->loops = (int32_t)tgblas_max(code->loops, ++level);
        p->of[n].level = (int32_t)level;
    }
}

/* The layout to follow is that of the largest operand in the loops, and at best of an output. */
TGBLAS_COLD void tgblas_choose_main_slot(tgblas_planner *p) {
    tgblas_pass *pass = tgblas_current_pass(p);
    int32_t best = 0;
    for (int32_t slot = 0; slot < pass->source_count && tgblas_ok(p->call); slot++) {
        const tgblas_source *source = &pass->sources[slot];
        if (source->origin > TGBLAS_FROM_TEMPORARY ||
            !((pass->code.read | pass->code.written) >> slot & 1))
            continue;
        const bool is_temporary = source->origin == TGBLAS_FROM_TEMPORARY;
        const tgblas_sizes sizes =
            is_temporary ? ((const tgblas_kept *)p->plan->temporaries.items)[source->index].sizes
                         : p->bindings->profiles[source->index].sizes;
        const int32_t score =
            3 * __builtin_popcount(tgblas_axes_of(sizes)) + (is_temporary ? -1 : source->origin);
        if (score > best) pass->code.main_slot = slot;
        if (score > best) best = score;
    }
}

/* An output is deferred if a later pass reads it, or if this one does at other places. */
TGBLAS_COLD void tgblas_defer_outputs(tgblas_planner *p, uint32_t *read_later) {
    const tgblas_pass *pass = tgblas_current_pass(p);
    const tgblas_source *const end = pass->sources + pass->source_count;
    uint32_t read[] = {0, 0};
    for (const tgblas_source *s = pass->sources; s < end; s++)
        if (s->origin == TGBLAS_FROM_INPUT) read[s->turned] |= p->bindings->twins[s->index];
    for (const tgblas_source *s = pass->sources; s < end; s++)
        if (s->origin == TGBLAS_FROM_OUTPUT)
            p->plan->deferred |= (*read_later | read[!s->turned]) & 1U << s->index;
    *read_later |= read[0] | read[1];
}

/* The last pass is written first, because that shows which reductions have to be kept. */
TGBLAS_COLD void tgblas_plan_formula(tgblas_call *call, tgblas_reading *r,
                                     tgblas_plan_of_formula *plan) {
    tgblas_tree *tree = &r->parser.tree;
    const size_t bytes = 2 * (size_t)tree->count * sizeof(tgblas_placing);
    tgblas_planner p = {call,         r->parser.bindings,
                        tree,         tree->nodes,
                        tree->count,  (tgblas_placing *)tgblas_host_buffer(call, bytes),
                        plan,         0,
                        {NULL, 0, 0}, 0};
    if (!p.of) return;
    memset(p.of, 0, bytes);
    for (int32_t i = 0; i < r->root_count; i++) p.of[r->roots[i]].is_reached = true;
    plan->written = r->parser.written;
    plan->indexed = r->parser.indexed;
    for (int32_t i = 0; i < p.bindings->count; i++)
        plan->has_empty_operand |=
            tgblas_axes_with(p.bindings->profiles[i].sizes, TGBLAS_NONE) != 0;
    tgblas_place_all(&p);
    uint32_t read_later = 0;
    for (p.current = (int32_t)plan->passes.count - 1; p.current >= 0 && tgblas_ok(call);
         p.current--) {
        tgblas_code_of_pass *code = &tgblas_current_pass(&p)->code;
        code->precision = tree->precision;
        code->reductions = 0;
        tgblas_survey_pass(&p);
        (void)tgblas_emit(&p, tgblas_step_for(TGBLAS_DO_NOTHING, 0, 0));
        for (int32_t level = 0; level <= code->loops; level++) {
            tgblas_emit_line(&p, level);
            if (level < code->loops) tgblas_emit_loop(&p, level);
        }
        code->steps = (tgblas_step *)p.steps.items;
        code->step_count = (int32_t)p.steps.count;
        memset(&p.steps, 0, sizeof p.steps);
        tgblas_choose_main_slot(&p);
        tgblas_defer_outputs(&p, &read_later);
    }
    free(p.of);
}

#endif
