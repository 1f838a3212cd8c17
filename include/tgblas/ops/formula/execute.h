/* Executes a compiled formula: checks the call's operands, allocates temporaries, and gives the
 * back end a descriptor for each pass. Start at tgblas_run_formula, at the end. */
#ifndef TGBLAS_OPS_FORMULA_EXECUTE_H
#define TGBLAS_OPS_FORMULA_EXECUTE_H

#include "../common/dispatch.h"
#include "../common/staging.h"
#include "cache.h"
#include "check_limits.h"

#if TGBLAS_HAS_KERNELS
#include "cuda.h"
#else
#include "host.h"
#endif

/* The state of one call. */
typedef struct {
    tgblas_call call;
    tgblas_bindings bindings;
    tgblas_formula *formula;
    /* The device buffers that are written in place of staged outputs and of host addresses. */
    tgblas_view targets[TGBLAS_MAX_FORMULA_OPERANDS];
    uint32_t host_results; /* the set of operands that are host addresses */
    char *temporaries;
    tgblas_error_flag error_flags[TGBLAS_FAULT_KINDS];
} tgblas_formula_run;

/* The usual checks of a checked call, outputs first. Batch counts and triangles are left out,
 * because the parser has checked them by the language's own rules. */
static inline void tgblas_check_formula_operands(tgblas_formula_run *run) {
    const tgblas_formula *formula = run->formula;
    tgblas_call *call = &run->call;
    for (int32_t outputs = 1; outputs >= 0; outputs--)
        for (int32_t i = 0; i < formula->count; i++) {
            tgblas_view *v = &run->bindings.views[i];
            const int32_t kind = formula->signatures[i].kind;
            if (outputs && kind & TGBLAS_NUMBER)
                tgblas_check_integer(call, formula->names[i], &run->bindings.arguments[i]);
            if ((int32_t)(formula->plan.written >> i & 1) != outputs || kind & TGBLAS_NUMBER)
                continue;
            const int32_t role = TGBLAS_UNBATCHED | TGBLAS_ANY_TRIANGLE |
                                 (kind & TGBLAS_POINTER ? TGBLAS_HOST_MEMORY : 0);
            if (kind & TGBLAS_POINTER && !v->data)
                TGBLAS_REFUSE(call, "the host pointer %s is NULL", formula->names[i]);
            if (kind & TGBLAS_POINTER) run->host_results |= 1U << i;
            if (outputs)
                tgblas_output(call, formula->names[i], v, role);
            else
                (void)tgblas_input(call, formula->names[i], v,
                                   formula->plan.indexed >> i & 1 ? role : role | TGBLAS_IN_PLACE);
        }
}

/* The view of temporary n. The temporaries lie back to back from run->temporaries, each aligned to
 * 16 bytes. If n is their number, `data` is one past the last. */
TGBLAS_COLD tgblas_view tgblas_formula_temporary(const tgblas_formula_run *run, size_t n) {
    const tgblas_list *list = &run->formula->plan.temporaries;
    tgblas_view v = tgblas_on_host(0, run->temporaries);
    for (size_t i = 0; i <= n; i++) {
        v.data = (void *)((uintptr_t)v.data + (tgblas_bytes_of(&v) + 15) / 16 * 16);
        if (i == list->count) break;
        const tgblas_temporary_spec *spec = (const tgblas_temporary_spec *)list->items + i;
        v.type = spec->type;
        v.rows = run->bindings.size_of_class[spec->shape.dim[0]];
        v.cols = run->bindings.size_of_class[spec->shape.dim[1]];
        v.count = run->bindings.size_of_class[spec->shape.dim[2]];
        /* Clamp a size that could overflow. The allocation then fails. */
        if ((double)v.rows * (double)v.cols * (double)v.count > 0x1p48) {
            v.rows = INT64_C(1) << 48;
            v.cols = v.count = 1;
        }
        const tgblas_view *like = &run->bindings.views[tgblas_max(spec->layout, 0)];
        const bool is_row_major = spec->layout != TGBLAS_NO_OPERAND &&
                                  tgblas_abs(like->col_stride) < tgblas_abs(like->row_stride);
        v.row_stride = is_row_major ? v.cols : 1;
        v.col_stride = is_row_major ? 1 : v.rows;
        v.batch_stride = v.rows * v.cols;
    }
    return v;
}

TGBLAS_COLD void tgblas_set_formula_error_flags(tgblas_formula_run *run) {
    const char *const faults[] = {"an index is out of range", "an integer is divided by 0",
                                  "the quotient of div is NaN"};
    for (int32_t i = 0; i < TGBLAS_FAULT_KINDS && tgblas_ok(&run->call); i++) {
        if (!(run->formula->plan.faults >> (i + 1) & 1)) continue;
        char message[256];
        (void)snprintf(message, sizeof message,
                       run->formula->is_quoted ? "%s in \"%.200s\"" : "%s%.0s", faults[i],
                       run->formula->text);
        run->error_flags[i] = tgblas_error_flag_for(&run->call, message);
    }
}

/* Allocates the staging buffers, the device copies of host results, and the temporaries. */
TGBLAS_COLD void tgblas_allocate_formula_buffers(tgblas_formula_run *run) {
    const tgblas_formula_plan *plan = &run->formula->plan;
    for (int32_t i = 0; i < run->formula->count; i++) {
        const tgblas_view *v = &run->bindings.views[i];
        if (plan->staged >> i & 1)
            run->targets[i] = tgblas_stage_output(&run->call, v, false);
        else if (run->host_results >> i & 1)
            run->targets[i] = tgblas_temporary(&run->call, v->type, 1, 1, 1);
    }
    /* While run->temporaries is NULL, the address one past the last temporary is their total size
     * in bytes. */
    run->temporaries = (char *)tgblas_workspace(
        &run->call, (uintptr_t)tgblas_formula_temporary(run, plan->temporaries.count).data);
}

/* Binds a slot to a view. An axis of size 1 gets stride 0, and so is broadcast. */
static inline void tgblas_set_slot_view(tgblas_operand *slot, const tgblas_view *v,
                                        int32_t transposed) {
    slot->data = v->data;
    slot->stride[transposed] = v->rows == 1 ? 0 : v->row_stride;
    slot->stride[!transposed] = v->cols == 1 ? 0 : v->col_stride;
    slot->stride[2] = v->count == 1 ? 0 : v->batch_stride;
    slot->type = v->type;
}

static inline void tgblas_fill_slot(const tgblas_formula_run *run, const tgblas_slot_source *source,
                                    tgblas_operand *slot) {
    const tgblas_bindings *b = &run->bindings;
    const int32_t i = source->index;
    tgblas_view temporary;
    switch (source->origin) {
    case TGBLAS_FROM_TEMPORARY:
        temporary = tgblas_formula_temporary(run, (size_t)i);
        tgblas_set_slot_view(slot, &temporary, 0);
        break;
    case TGBLAS_FROM_POSITION: slot->stride[i] = 1; break;
    case TGBLAS_FROM_SIZE: /* as an integer, as a double, and its reciprocal for a mean */
        slot->stride[0] =
            (int64_t)((uint64_t)b->size_of_class[i & 255] * (uint64_t)b->size_of_class[i >> 8]);
        slot->value.re = (double)b->size_of_class[i & 255] * (double)b->size_of_class[i >> 8];
        slot->value.im = slot->stride[0] ? 1 / slot->value.re : 0;
        break;
    case TGBLAS_FROM_NUMBER: /* an operand with no data has no use for strides, so one holds an
                                integer */
        slot->stride[0] = (int64_t)b->arguments[i].bits;
        slot->value = b->arguments[i].number;
        break;
    default:
        tgblas_set_slot_view(slot,
                             source->origin == TGBLAS_FROM_OUTPUT &&
                                     (run->host_results | run->formula->plan.staged) >> i & 1
                                 ? &run->targets[i]
                                 : &b->views[i],
                             source->transposed);
    }
}

/* Whether axis a should come before axis b: by increasing stride in the main operand, with stride 0
 * after the others, and size 1 last. */
static inline bool tgblas_axis_precedes(const tgblas_formula_desc *desc, int32_t a, int32_t b) {
    const int64_t *size = desc->space.size, *stride = desc->space.of[desc->code->main_slot].stride;
    return size[a] > 1 &&
           (size[b] == 1 ||
            (stride[a] && (!stride[b] || tgblas_abs(stride[a]) < tgblas_abs(stride[b]))));
}

/* Sorts axes [first, end), merges those that are contiguous, and sorts again. */
TGBLAS_NOINLINE void tgblas_sort_and_merge_axes(tgblas_formula_desc *desc, int32_t first,
                                                int32_t end) {
    for (int32_t sweep = 0; sweep < 3; sweep++) {
        for (int32_t a = first; a + 1 < end; a++)
            if (tgblas_axis_precedes(desc, a + 1, a)) tgblas_swap_axes(&desc->space, a, a + 1);
        for (int32_t a = end - 2; a >= first && sweep == 1; a--) tgblas_merge_axes(&desc->space, a);
    }
}

/* Moves the reduced axes to the front, and simplifies them and the other axes separately. */
static inline void tgblas_arrange_axes(tgblas_formula_desc *desc, uint8_t reduced_axes) {
    tgblas_iteration_space *s = &desc->space;
    if (reduced_axes == 2) tgblas_swap_axes(s, 0, 1); /* only axis 1 is reduced */
    if (s->size[1] == 1 && s->size[2] == 1) return;
    tgblas_sort_and_merge_axes(desc, 0, desc->reduced_rank);
    tgblas_sort_and_merge_axes(desc, desc->reduced_rank, 3);
    if (desc->reduced_rank == 1 && s->size[2] == 1) tgblas_swap_axes(s, 1, 2);
    for (int32_t axis = 1; axis < 3; axis++)
        for (int32_t i = 0; i < s->operands && s->size[axis] == 1; i++) s->of[i].stride[axis] = 0;
}

static inline void *tgblas_pass_workspace(void *call, size_t bytes) {
    return tgblas_workspace((tgblas_call *)call, bytes);
}

/* Runs one pass. The operands that the loops index are bound first, and permuted with the axes.
 * Gathered operands, numbers and sizes are bound afterwards, so that their strides stay put. */
static inline void tgblas_run_pass(tgblas_formula_run *run, const tgblas_pass *pass, bool dry_run) {
    const int64_t *size_of_class = run->bindings.size_of_class;
    tgblas_operand slots[TGBLAS_MAX_SLOTS];
    tgblas_formula_desc desc = TGBLAS_ZEROED;
    desc.code = &pass->code;
    for (int32_t axis = 0; axis < 3; axis++)
        desc.space.size[axis] = size_of_class[pass->shape.dim[axis]];
    desc.space.of = slots;
    desc.space.operands = pass->source_count;
    desc.reduced_rank = TGBLAS_POPCOUNT(pass->reduced_axes);
    desc.dry_run = dry_run;
    memcpy(desc.error_flags, run->error_flags, sizeof desc.error_flags);
    desc.workspace = tgblas_pass_workspace;
    desc.call = &run->call;
    memset(slots, 0, (size_t)pass->source_count * sizeof *slots);
    for (int32_t i = 0; i < pass->source_count; i++) {
        slots[i].type = TGBLAS_INT64;
        if (pass->sources[i].origin < TGBLAS_FROM_GATHERED)
            tgblas_fill_slot(run, &pass->sources[i], &slots[i]);
    }
    tgblas_arrange_axes(&desc, pass->reduced_axes);
    for (int32_t i = 0; i < pass->source_count; i++)
        if (pass->sources[i].origin >= TGBLAS_FROM_GATHERED)
            tgblas_fill_slot(run, &pass->sources[i], &slots[i]);
    const tgblas_workspace_mark mark = tgblas_mark_workspace(&run->call);
    tgblas_require_kernel(&run->call, TGBLAS_RUN(&run->call, tgblas_run_formula_pass, &desc));
    tgblas_release_workspace(&run->call, mark);
}

static inline void tgblas_run_formula(tgblas_formula_run *run) {
    const tgblas_formula_plan *plan = &run->formula->plan;
    run->host_results = 0;
    run->temporaries = NULL;
    memset(run->error_flags, 0, sizeof run->error_flags);
    tgblas_check_formula_operands(run);
    if (plan->argmaxes.count) tgblas_check_argmaxes(&run->call, run->formula, &run->bindings);
    if (plan->has_empty_operand)
        tgblas_check_empty_operand_extents(&run->call, run->formula, &run->bindings);
    if (plan->faults) tgblas_set_formula_error_flags(run);
    if (run->host_results || plan->staged || plan->temporaries.count)
        tgblas_allocate_formula_buffers(run);
    /* A dry run of all passes but the first, so that none can fail once another has written. */
    for (int32_t dry_run = plan->passes.count > 1; dry_run >= 0; dry_run--)
        for (size_t i = (size_t)dry_run; i < plan->passes.count && tgblas_ok(&run->call); i++)
            tgblas_run_pass(run, &tgblas_passes_of(plan)[i], dry_run);
    /* Copy the host results back. Staged outputs are copied when the call ends. */
    for (uint32_t pointers = run->host_results; pointers && tgblas_ok(&run->call);
         pointers &= pointers - 1) {
        const int32_t i = TGBLAS_TRAILING_ZEROS(pointers);
        tgblas_copy_bytes(&run->call, run->bindings.views[i].data, run->targets[i].data,
                          tgblas_bytes_of(&run->targets[i]));
    }
    if (run->host_results) tgblas_wait(&run->call);
}

#endif
