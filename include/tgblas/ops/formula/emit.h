/* Emits each pass's instruction list from the DAG, and binds its slots and temporaries. A reduction
 * that depends on another of the same pass goes in a later loop, and what is constant along a line
 * is hoisted out of the loops. Start at tgblas_plan_formula, at the end. */
#ifndef TGBLAS_OPS_FORMULA_EMIT_H
#define TGBLAS_OPS_FORMULA_EMIT_H

#include "fusion.h"

static inline tgblas_pass *tgblas_current_pass(const tgblas_planner *p) {
    return &tgblas_passes_of(p->plan)[p->current];
}

/* The pass that can write node n, which is a reduction or a scan or has a STORE, to a temporary. */
static inline int32_t tgblas_producer_pass(const tgblas_planner *p, int32_t n) {
    return p->info[p->info[n].store ? p->info[n].store : n].pass;
}

/* Whether the current pass reads node n from a temporary, which an earlier pass writes. */
static inline bool tgblas_is_in_temporary(const tgblas_planner *p, int32_t n) {
    return (tgblas_is_collective(p->nodes[n].instr.op) || p->info[n].store) &&
           tgblas_producer_pass(p, n) < p->current;
}

/* Whether node n is a reduction or root of the current pass. A STORE to a temporary counts only if
 * a later pass reads it, which is known because later passes are emitted first. */
static inline bool tgblas_is_computed_here(const tgblas_planner *p, int32_t n) {
    const tgblas_node_info *input = &p->info[p->nodes[n].instr.in[0]];
    return p->info[n].is_reached && p->info[n].pass == p->current &&
           (input->store != n || input->temporary) &&
           (tgblas_is_root(&p->nodes[n]) || tgblas_is_reduction(p->nodes[n].instr.op));
}

/* Whether node n has one value for a whole line. A reduction of this pass does, after its loop. */
static inline bool tgblas_is_loop_invariant(const tgblas_planner *p, int32_t n) {
    const uint8_t reduced_axes = tgblas_current_pass(p)->reduced_axes;
    if (!reduced_axes && tgblas_is_root(&p->nodes[n])) return false;
    return !(tgblas_varying_axes(tgblas_value_shape(&p->nodes[n])) &
             (reduced_axes ? reduced_axes : 7));
}

/* Finds or adds the current pass's slot for that source. */
TGBLAS_COLD int32_t tgblas_slot_for(tgblas_planner *p, tgblas_slot_origin origin, int32_t index,
                                    bool transposed) {
    tgblas_pass *pass = tgblas_current_pass(p);
    const tgblas_slot_source wanted = {(int32_t)origin, index, transposed};
    int32_t slot = 0;
    while (slot < pass->source_count && memcmp(&pass->sources[slot], &wanted, sizeof wanted) != 0)
        slot++;
    if (slot == TGBLAS_MAX_SLOTS) {
        TGBLAS_REFUSE(p->call,
                      "the formula needs more than %d operands and reductions at once; split it",
                      TGBLAS_MAX_SLOTS);
        return 0;
    }
    if (slot == pass->source_count) pass->sources[pass->source_count++] = wanted;
    return slot;
}

/* Appends an instruction, and returns its index. */
TGBLAS_COLD int32_t tgblas_emit(tgblas_planner *p, tgblas_instr instr) {
    if (++p->total_instrs > 4 * (int64_t)TGBLAS_MAX_NODES)
        TGBLAS_REFUSE(p->call, "the formula has too many operations; split it");
    tgblas_instr *added = (tgblas_instr *)tgblas_push(p->call, &p->instrs, sizeof instr);
    if (added) *added = instr;
    return added ? (int32_t)p->instrs.count - 1 : 0;
}

static inline tgblas_instr tgblas_make_instr(int32_t op, tgblas_type type, int32_t from) {
    return tgblas_make_node(op, type, from, 0, 0).instr;
}

/* Returns the 1-based number of a temporary for node n. Reuses a temporary of the same type and
 * shape if only later passes use that one. */
TGBLAS_COLD int32_t tgblas_take_temporary(tgblas_planner *p, int32_t n) {
    tgblas_temporary_spec wanted = {tgblas_value_shape(&p->nodes[n]), p->nodes[n].instr.type,
                                    TGBLAS_NO_OPERAND, tgblas_producer_pass(p, n)};
    for (int32_t i = 0; i < p->bindings->count; i++)
        if ((tgblas_varying_axes(wanted.shape) & 3) == 3 &&
            !memcmp(&p->bindings->signatures[i].shape, &wanted.shape, 2))
            wanted.layout = i;
    tgblas_list *list = &p->plan->temporaries;
    size_t i = 0;
    for (const tgblas_temporary_spec *specs = (const tgblas_temporary_spec *)list->items;
         i < list->count; i++)
        if (specs[i].producer > p->current && specs[i].type == wanted.type &&
            tgblas_shapes_equal(specs[i].shape, wanted.shape))
            break;
    if (i == list->count && !tgblas_push(p->call, list, sizeof wanted)) return 0;
    ((tgblas_temporary_spec *)list->items)[i] = wanted;
    return (int32_t)i + 1;
}

TGBLAS_COLD int32_t tgblas_temporary_slot(tgblas_planner *p, int32_t n) {
    if (!p->info[n].temporary) p->info[n].temporary = tgblas_take_temporary(p, n);
    return tgblas_slot_for(p, TGBLAS_FROM_TEMPORARY, p->info[n].temporary - 1, false);
}

/* Emits node n, inside or outside a loop, with its inputs mapped to instructions and its operand to
 * a slot. Returns the instruction's index. */
TGBLAS_COLD int32_t tgblas_emit_node(tgblas_planner *p, int32_t n, bool in_loop) {
    const tgblas_node *node = &p->nodes[n];
    tgblas_pass_code *code = &tgblas_current_pass(p)->code;
    tgblas_instr instr = tgblas_is_in_temporary(p, n)
                             ? tgblas_make_instr(TGBLAS_IR_LOAD, node->instr.type, 0)
                             : node->instr;
    for (int32_t i = 0; i < 4; i++)
        instr.in[i] =
            in_loop ? p->info[instr.in[i]].loop_instr : p->info[instr.in[i]].invariant_instr;
    const int32_t axis = TGBLAS_TRAILING_ZEROS(tgblas_varying_axes(node->shape) | 8U) % 3;
    if (tgblas_is_in_temporary(p, n))
        instr.slot = tgblas_temporary_slot(p, n);
    else if (tgblas_is_collective(instr.op))
        instr.detail = code->reductions++;
    else if (instr.op == TGBLAS_IR_POSITION)
        instr.slot = tgblas_slot_for(p, TGBLAS_FROM_POSITION, axis, false);
    else if (instr.slot == TGBLAS_NO_OPERAND && instr.op == TGBLAS_IR_STORE)
        instr.slot = tgblas_temporary_slot(p, node->instr.in[0]);
    else if (instr.slot == TGBLAS_NO_OPERAND)
        instr.slot = tgblas_slot_for(
            p, TGBLAS_FROM_SIZE,
            axis ? node->shape.dim[1] : node->shape.dim[0] | node->shape.dim[1] << 8, false);
    else if (instr.op >= TGBLAS_IR_PARAMETER && instr.op <= TGBLAS_IR_STORE) {
        const tgblas_slot_origin origin = instr.op == TGBLAS_IR_PARAMETER ? TGBLAS_FROM_NUMBER
                                          : instr.op == TGBLAS_IR_LOAD    ? TGBLAS_FROM_INPUT
                                          : instr.op == TGBLAS_IR_GATHER  ? TGBLAS_FROM_GATHERED
                                                                          : TGBLAS_FROM_OUTPUT;
        instr.slot = tgblas_slot_for(p, origin, instr.slot, node->transposed);
    }
    const uint64_t slot = (uint64_t)in_loop << instr.slot;
    if (instr.op == TGBLAS_IR_LOAD) code->read |= slot;
    if (instr.op == TGBLAS_IR_STORE) code->written |= slot;
    if (instr.op == TGBLAS_IR_STORE && instr.in[2]) code->masked |= slot;
    code->has_double_prologue |= !in_loop && instr.type == TGBLAS_D &&
                                 code->precision == TGBLAS_S &&
                                 (instr.op == TGBLAS_IR_COMPLEX_POWER ||
                                  (tgblas_is_math_function(instr.op) && instr.op > TGBLAS_IR_sqrt));
    code->random_calls += instr.op == TGBLAS_IR_RANDOM;
    if (instr.op == TGBLAS_IR_RAISE) p->plan->faults = p->dag->faults;
    return tgblas_emit(p, instr);
}

/* Emits a loop, with the reductions whose inputs are known by then. All stores go in the last loop,
 * so that every loop reads the operands' old values. */
TGBLAS_COLD void tgblas_emit_loop(tgblas_planner *p, int32_t loop) {
    const bool is_last = loop + 1 == tgblas_current_pass(p)->code.loops;
    for (int32_t n = 1; n < p->count; n++) p->info[n].is_in_loop = false;
    for (int32_t n = p->count - 1; n > 0; n--) {
        const bool is_root = tgblas_is_root(&p->nodes[n]);
        const bool is_due =
            tgblas_is_computed_here(p, n) &&
            (is_root ? is_last && !tgblas_is_loop_invariant(p, n) : p->info[n].level == loop + 1);
        p->info[n].is_in_loop |= is_due;
        if (!is_due && (!p->info[n].is_in_loop || tgblas_is_loop_invariant(p, n) ||
                        tgblas_is_in_temporary(p, n)))
            continue;
        for (int32_t i = 0; i < 4; i++) p->info[p->nodes[n].instr.in[i]].is_in_loop = true;
    }
    (void)tgblas_emit(p, tgblas_make_instr(TGBLAS_IR_LOOP, 0, 0));
    for (int32_t n = 1; n < p->count; n++) {
        tgblas_node_info *info = &p->info[n];
        if (info->is_in_loop)
            info->loop_instr =
                tgblas_is_loop_invariant(p, n) && info->level <= loop
                    ? tgblas_emit(p, tgblas_make_instr(TGBLAS_IR_BROADCAST, p->nodes[n].instr.type,
                                                       info->invariant_instr))
                    : tgblas_emit_node(p, n, true);
    }
    (void)tgblas_emit(p, tgblas_make_instr(TGBLAS_IR_END_LOOP, 0, 0));
}

/* Emits the per-line values that become known after `level` loops; and after the last loop, the
 * per-line stores. */
TGBLAS_COLD void tgblas_emit_between_loops(tgblas_planner *p, int32_t level) {
    tgblas_pass_code *code = &tgblas_current_pass(p)->code;
    for (int32_t n = 1; n < p->count; n++) {
        tgblas_node_info *info = &p->info[n];
        if (!info->is_needed || !tgblas_is_loop_invariant(p, n) || info->level != level ||
            tgblas_is_root(&p->nodes[n]))
            continue;
        info->invariant_instr =
            tgblas_is_computed_here(p, n)
                ? tgblas_emit(p, tgblas_make_instr(TGBLAS_IR_RESULT, p->nodes[n].instr.type,
                                                   info->loop_instr))
                : tgblas_emit_node(p, n, false);
    }
    const size_t before = p->instrs.count;
    for (int32_t n = 1; n < p->count && level == code->loops; n++) {
        if (!tgblas_is_computed_here(p, n) || !tgblas_is_loop_invariant(p, n)) continue;
        if (tgblas_is_root(&p->nodes[n])) (void)tgblas_emit_node(p, n, false);
        if (!p->info[n].temporary) continue;
        tgblas_instr store = tgblas_make_instr(TGBLAS_IR_STORE, 0, p->info[n].invariant_instr);
        store.slot = tgblas_temporary_slot(p, n);
        (void)tgblas_emit(p, store);
    }
    code->has_per_line_stores = p->instrs.count > before;
}

/* Finds the nodes that the current pass needs, their levels, and the number of loops. */
TGBLAS_COLD void tgblas_analyse_pass(tgblas_planner *p) {
    tgblas_pass_code *code = &tgblas_current_pass(p)->code;
    for (int32_t n = 1; n < p->count; n++) p->info[n].is_needed = tgblas_is_computed_here(p, n);
    for (int32_t n = p->count - 1; n > 0; n--)
        for (int32_t i = 0; i < 4 && p->info[n].is_needed && !tgblas_is_in_temporary(p, n); i++)
            p->info[p->nodes[n].instr.in[i]].is_needed = true;
    for (int32_t n = 1; n < p->count; n++) {
        int64_t level = 0;
        if (!p->info[n].is_needed) continue;
        for (int32_t i = 0; i < 4 && !tgblas_is_in_temporary(p, n); i++)
            level = tgblas_max(level, p->info[p->nodes[n].instr.in[i]].level);
        if (tgblas_is_computed_here(p, n) &&
            !(tgblas_is_root(&p->nodes[n]) && tgblas_is_loop_invariant(p, n)))
            code->loops = (int32_t)tgblas_max(code->loops, ++level);
        p->info[n].level = (int32_t)level;
    }
}

/* Emits any pass but a scan. */
TGBLAS_COLD void tgblas_emit_loops(tgblas_planner *p) {
    const tgblas_pass_code *code = &tgblas_current_pass(p)->code;
    tgblas_analyse_pass(p);
    for (int32_t level = 0; level <= code->loops; level++) {
        tgblas_emit_between_loops(p, level);
        if (level < code->loops) tgblas_emit_loop(p, level);
    }
}

TGBLAS_COLD void tgblas_emit_scan(tgblas_planner *p) {
    int32_t n = 1;
    while (p->nodes[n].instr.op != TGBLAS_IR_SCAN || !p->info[n].is_assigned ||
           p->info[n].pass != p->current)
        n++;
    const int32_t input = p->nodes[n].instr.in[0], root = tgblas_store_of_scan(p, n);
    tgblas_current_pass(p)->code.loops = 1;
    (void)tgblas_emit(p, tgblas_make_instr(TGBLAS_IR_LOOP, 0, 0));
    p->info[input].loop_instr = tgblas_emit_node(p, input, true);
    p->info[n].loop_instr = tgblas_emit_node(p, n, true);
    if (root) {
        (void)tgblas_emit_node(p, root, true);
    } else {
        tgblas_instr store = tgblas_make_instr(TGBLAS_IR_STORE, 0, p->info[n].loop_instr);
        store.slot = tgblas_temporary_slot(p, n);
        (void)tgblas_emit(p, store);
    }
    (void)tgblas_emit(p, tgblas_make_instr(TGBLAS_IR_END_LOOP, 0, 0));
}

/* Chooses the operand whose layout the loops follow: the one with the most axes, and among those an
 * output before an input, and an input before a temporary. */
TGBLAS_COLD void tgblas_choose_main_slot(tgblas_planner *p) {
    tgblas_pass *pass = tgblas_current_pass(p);
    int32_t best = 0;
    for (int32_t slot = 0; slot < pass->source_count && tgblas_ok(p->call); slot++) {
        const tgblas_slot_source *source = &pass->sources[slot];
        if (source->origin > TGBLAS_FROM_TEMPORARY ||
            !((pass->code.read | pass->code.written) >> slot & 1))
            continue;
        const bool is_temporary = source->origin == TGBLAS_FROM_TEMPORARY;
        const tgblas_sym_shape shape =
            is_temporary
                ? ((const tgblas_temporary_spec *)p->plan->temporaries.items)[source->index].shape
                : p->bindings->signatures[source->index].shape;
        const int32_t score =
            3 * TGBLAS_POPCOUNT(tgblas_varying_axes(shape)) + (is_temporary ? -1 : source->origin);
        if (score > best) pass->code.main_slot = slot;
        if (score > best) best = score;
    }
}

/* An output needs a staging buffer if a later pass reads its old values, or if this pass reads them
 * transposed. *read_later is the set of operands that later passes read, and is updated. */
TGBLAS_COLD void tgblas_find_staged_outputs(tgblas_planner *p, uint32_t *read_later) {
    const tgblas_pass *pass = tgblas_current_pass(p);
    const tgblas_slot_source *const end = pass->sources + pass->source_count;
    uint32_t read[] = {0, 0};
    for (const tgblas_slot_source *s = pass->sources; s < end; s++)
        if (s->origin == TGBLAS_FROM_INPUT) read[s->transposed] |= p->bindings->aliases[s->index];
    for (const tgblas_slot_source *s = pass->sources; s < end; s++)
        if (s->origin == TGBLAS_FROM_OUTPUT)
            p->plan->staged |= (*read_later | read[!s->transposed]) & 1U << s->index;
    *read_later |= read[0] | read[1];
}

/* Fills *plan from the parsed DAG. Passes are emitted last to first, so that each knows which of
 * its values the later ones read. */
TGBLAS_COLD void tgblas_plan_formula(tgblas_call *call, tgblas_parsed_formula *parsed,
                                     tgblas_formula_plan *plan) {
    tgblas_dag *dag = &parsed->parser.dag;
    const size_t bytes = 2 * (size_t)dag->count * sizeof(tgblas_node_info);
    tgblas_planner p = TGBLAS_ZEROED;
    p.call = call;
    p.bindings = parsed->parser.bindings;
    p.dag = dag;
    p.nodes = dag->nodes;
    p.count = dag->count;
    p.plan = plan;
    p.info = (tgblas_node_info *)tgblas_host_buffer(call, bytes);
    if (!p.info) return;
    memset(p.info, 0, bytes);
    for (int32_t i = 0; i < parsed->root_count; i++) p.info[parsed->roots[i]].is_reached = true;
    plan->written = parsed->parser.written;
    plan->indexed = parsed->parser.indexed;
    for (int32_t i = 0; i < p.bindings->count; i++)
        plan->has_empty_operand |=
            tgblas_axes_with(p.bindings->signatures[i].shape, TGBLAS_SIZE_ZERO) != 0;
    tgblas_fuse_into_passes(&p);
    uint32_t read_later = 0;
    for (p.current = (int32_t)plan->passes.count - 1; p.current >= 0 && tgblas_ok(call);
         p.current--) {
        tgblas_pass_code *code = &tgblas_current_pass(&p)->code;
        code->precision = dag->precision;
        code->reductions = 0;
        (void)tgblas_emit(&p, tgblas_make_instr(TGBLAS_IR_NOP, 0, 0));
        if (code->is_scan)
            tgblas_emit_scan(&p);
        else
            tgblas_emit_loops(&p);
        code->instrs = (tgblas_instr *)p.instrs.items;
        code->instr_count = (int32_t)p.instrs.count;
        memset(&p.instrs, 0, sizeof p.instrs);
        tgblas_choose_main_slot(&p);
        tgblas_find_staged_outputs(&p, &read_later);
    }
    free(p.info);
}

#endif
