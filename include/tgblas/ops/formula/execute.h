/* Running a formula's passes on the operands of one call. */
#ifndef TGBLAS_OPS_FORMULA_EXECUTE_H
#define TGBLAS_OPS_FORMULA_EXECUTE_H

#include "../../checked/steps/kernels.h"
#include "../../checked/steps/stand_in.h"
#include "cache.h"
#include "check_limits.h"

typedef struct {
    tgblas_call call;
    tgblas_bindings bindings;
    tgblas_formula *formula;
    tgblas_view targets[TGBLAS_MOST_OPERANDS]; /* of an output that is not written where it is */
    uint32_t redirected;
    char *temporaries;
    tgblas_error_flag error_flags[TGBLAS_FAULTS];
} tgblas_run_of_formula;

/* The checks of any call, but a batch may broadcast, and the parser has seen to the marks. */
static inline void tgblas_check_operands(tgblas_run_of_formula *run) {
    const tgblas_formula *formula = run->formula;
    tgblas_call *call = &run->call;
    for (int32_t outputs = 1; outputs >= 0; outputs--)
        for (int32_t i = 0; i < formula->count; i++) {
            tgblas_view *v = &run->bindings.views[i];
            const int32_t kind = formula->profiles[i].kind;
            if (outputs && kind & TGBLAS_NUMBER)
                tgblas_check_integer(call, formula->names[i], &run->bindings.given[i]);
            if ((int32_t)(formula->plan.written >> i & 1) != outputs || kind & TGBLAS_NUMBER)
                continue;
            const int32_t role = TGBLAS_UNBATCHED | TGBLAS_ANY_TRIANGLE |
                                 (kind & TGBLAS_POINTER ? TGBLAS_HOST_MEMORY : 0);
            if (kind & TGBLAS_POINTER && !v->data)
                TGBLAS_REFUSE(call, "the host pointer %s is NULL", formula->names[i]);
            if (kind & TGBLAS_POINTER) run->redirected |= 1U << i;
            if (outputs)
                tgblas_output(call, formula->names[i], v, role);
            else
                (void)tgblas_input(call, formula->names[i], v,
                                   formula->plan.indexed >> i & 1 ? role : role | TGBLAS_IN_PLACE);
        }
}

/* Temporary n, and with n past the last, where they all end. Each is tight. */
TGBLAS_COLD tgblas_view tgblas_kept_view(const tgblas_run_of_formula *run, size_t n) {
    const tgblas_list *list = &run->formula->plan.temporaries;
    tgblas_view v = tgblas_on_host(0, run->temporaries);
    for (size_t i = 0; i <= n; i++) {
        v.data = (void *)((uintptr_t)v.data + (tgblas_bytes_of(&v) + 15) / 16 * 16);
        if (i == list->count) break;
        const tgblas_kept *kept = (const tgblas_kept *)list->items + i;
        v.type = kept->type;
        v.rows = run->bindings.sizes[kept->sizes.of[0]];
        v.cols = run->bindings.sizes[kept->sizes.of[1]];
        v.count = run->bindings.sizes[kept->sizes.of[2]];
        if ((double)v.rows * (double)v.cols * (double)v.count >
            0x1p48) { /* too large to allocate */
            v.rows = INT64_C(1) << 48;
            v.cols = v.count = 1;
        }
        const tgblas_view *like = &run->bindings.views[tgblas_max(kept->layout, 0)];
        const bool by_rows = kept->layout != TGBLAS_NO_OPERAND &&
                             tgblas_abs(like->col_stride) < tgblas_abs(like->row_stride);
        v.row_stride = by_rows ? v.cols : 1;
        v.col_stride = by_rows ? 1 : v.rows;
        v.batch_stride = v.rows * v.cols;
    }
    return v;
}

TGBLAS_COLD void tgblas_set_alarms(tgblas_run_of_formula *run) {
    const char *const faults[] = {"an index is out of range", "an integer is divided by 0",
                                  "the quotient of div is NaN"};
    for (int32_t i = 0; i < TGBLAS_FAULTS && tgblas_ok(&run->call); i++) {
        if (!(run->formula->plan.faults >> (i + 1) & 1)) continue;
        char sentence[256];
        (void)snprintf(sentence, sizeof sentence,
                       run->formula->is_quoted ? "%s in \"%.200s\"" : "%s%.0s", faults[i],
                       run->formula->text);
        run->error_flags[i] = tgblas_error_flag_for(&run->call, sentence);
    }
}

/* Takes all the memory that the passes will write, apart from the outputs. */
TGBLAS_COLD void tgblas_take_room(tgblas_run_of_formula *run) {
    const tgblas_plan_of_formula *plan = &run->formula->plan;
    for (int32_t i = 0; i < run->formula->count; i++) {
        const tgblas_view *v = &run->bindings.views[i];
        if (plan->deferred >> i & 1)
            run->targets[i] = tgblas_stand_in_for(&run->call, v, false);
        else if (run->redirected >> i & 1)
            run->targets[i] = tgblas_temporary(&run->call, v->type, 1, 1, 1);
    }
    run->temporaries = (char *)tgblas_workspace(
        &run->call, (uintptr_t)tgblas_kept_view(run, plan->temporaries.count).data);
}

/* An axis of size 1 stretches. */
static inline void tgblas_set_lattice(tgblas_operand *l, const tgblas_view *v, int32_t turned) {
    l->data = v->data;
    l->stride[turned] = v->rows == 1 ? 0 : v->row_stride;
    l->stride[!turned] = v->cols == 1 ? 0 : v->col_stride;
    l->stride[2] = v->count == 1 ? 0 : v->batch_stride;
    l->type = v->type;
}

static inline void tgblas_fill_slot(const tgblas_run_of_formula *run, const tgblas_source *source,
                                    tgblas_operand *l) {
    const tgblas_bindings *b = &run->bindings;
    const int32_t i = source->index;
    tgblas_view kept;
    switch (source->origin) {
    case TGBLAS_FROM_TEMPORARY:
        kept = tgblas_kept_view(run, (size_t)i);
        tgblas_set_lattice(l, &kept, 0);
        break;
    case TGBLAS_FROM_POSITION: l->stride[i] = 1; break;
    case TGBLAS_FROM_SIZE: /* as an integer, as a double, and its reciprocal for a mean */
        l->stride[0] = (int64_t)((uint64_t)b->sizes[i & 255] * (uint64_t)b->sizes[i >> 8]);
        l->value.re = (double)b->sizes[i & 255] * (double)b->sizes[i >> 8];
        l->value.im = l->stride[0] ? 1 / l->value.re : 0;
        break;
    case TGBLAS_FROM_NUMBER:
        l->stride[0] = (int64_t)b->given[i].bits;
        l->value = b->given[i].number;
        break;
    default:
        tgblas_set_lattice(l,
                           source->origin == TGBLAS_FROM_OUTPUT &&
                                   (run->redirected | run->formula->plan.deferred) >> i & 1
                               ? &run->targets[i]
                               : &b->views[i],
                           source->turned);
    }
}

/* The axes of a line come first, then those nearest in the main operand, and last those of size 1.
 */
static inline bool tgblas_axis_precedes(const tgblas_formula_desc *desc, int32_t a, int32_t b) {
    const int64_t *size = desc->space.size, *step = desc->space.of[desc->code->main_slot].stride;
    return size[a] > 1 &&
           (size[b] == 1 || (step[a] && (!step[b] || tgblas_abs(step[a]) < tgblas_abs(step[b]))));
}

/* Orders and merges axes [first, end). */
TGBLAS_NOINLINE void tgblas_tidy_axes(tgblas_formula_desc *desc, int32_t first, int32_t end) {
    for (int32_t round = 0; round < 3; round++) {
        for (int32_t a = first; a + 1 < end; a++)
            if (tgblas_axis_precedes(desc, a + 1, a)) tgblas_swap_axes(&desc->space, a, a + 1);
        for (int32_t a = end - 2; a >= first && round == 1; a--) tgblas_merge_axes(&desc->space, a);
    }
}

static inline void tgblas_arrange_axes(tgblas_formula_desc *desc, uint8_t reduced) {
    tgblas_iteration_space *s = &desc->space;
    if (reduced == 2) tgblas_swap_axes(s, 0, 1);
    if (s->size[1] == 1 && s->size[2] == 1) return;
    tgblas_tidy_axes(desc, 0, desc->reduced);
    tgblas_tidy_axes(desc, desc->reduced, 3);
    if (desc->reduced == 1 && s->size[2] == 1) tgblas_swap_axes(s, 1, 2);
    for (int32_t axis = 1; axis < 3; axis++)
        for (int32_t i = 0; i < s->operands && s->size[axis] == 1; i++) s->of[i].stride[axis] = 0;
}

static inline void *tgblas_scratch_for(void *call, size_t bytes) {
    return tgblas_workspace((tgblas_call *)call, bytes);
}

/* What is not laid over the pass's shape gets its steps after the axes have moved. */
static inline void tgblas_run_pass(tgblas_run_of_formula *run, const tgblas_pass *pass,
                                   bool rehearses) {
    const int64_t *sizes = run->bindings.sizes;
    tgblas_operand slots[TGBLAS_MOST_SLOTS];
    tgblas_formula_desc desc = {
        &pass->code,
        {{sizes[pass->sizes.of[0]], sizes[pass->sizes.of[1]], sizes[pass->sizes.of[2]]},
         slots,
         pass->source_count},
        (pass->reduced + 1) / 2,
        rehearses,
        {run->error_flags[0], run->error_flags[1], run->error_flags[2]},
        tgblas_scratch_for,
        &run->call};
    memset(slots, 0, (size_t)pass->source_count * sizeof *slots);
    for (int32_t i = 0; i < pass->source_count; i++) {
        slots[i].type = TGBLAS_INT64;
        if (pass->sources[i].origin < TGBLAS_FROM_TABLE)
            tgblas_fill_slot(run, &pass->sources[i], &slots[i]);
    }
    tgblas_arrange_axes(&desc, pass->reduced);
    for (int32_t i = 0; i < pass->source_count; i++)
        if (pass->sources[i].origin >= TGBLAS_FROM_TABLE)
            tgblas_fill_slot(run, &pass->sources[i], &slots[i]);
    const size_t in_use = run->call.ctx->workspace.in_use;
    tgblas_insist(&run->call, TGBLAS_TRY(&run->call, tgblas_run_formula_pass, &desc));
    run->call.ctx->workspace.in_use = in_use;
}

static inline void tgblas_run_formula(tgblas_run_of_formula *run) {
    const tgblas_plan_of_formula *plan = &run->formula->plan;
    run->redirected = 0;
    run->temporaries = NULL;
    memset(run->error_flags, 0, sizeof run->error_flags);
    tgblas_check_operands(run);
    if (plan->argmaxes.count) tgblas_check_argmaxes(&run->call, run->formula, &run->bindings);
    if (plan->has_empty_operand)
        tgblas_check_unbacked_sizes(&run->call, run->formula, &run->bindings);
    if (plan->faults) tgblas_set_alarms(run);
    if (run->redirected || plan->deferred || plan->temporaries.count) tgblas_take_room(run);
    for (int32_t rehearses = plan->passes.count > 1; rehearses >= 0; rehearses--)
        for (size_t i = (size_t)rehearses; i < plan->passes.count && tgblas_ok(&run->call); i++)
            tgblas_run_pass(run, &tgblas_passes_of(plan)[i], rehearses);
    for (uint32_t pointers = run->redirected; pointers && tgblas_ok(&run->call);
         pointers &= pointers - 1) {
        const int32_t i = __builtin_ctz(pointers);
        tgblas_copy_bytes(&run->call, run->bindings.views[i].data, run->targets[i].data,
                          tgblas_bytes_of(&run->targets[i]));
    }
    if (run->redirected) tgblas_wait(&run->call);
}

#endif
