/* The formulas that a context keeps, with their plans and kernels. */
#ifndef TGBLAS_OPS_FORMULA_CACHE_H
#define TGBLAS_OPS_FORMULA_CACHE_H

#include "../../backend/kernels.h"
#include "../../context/formulas.h"
#include "../../view/checks.h"
#include "emit.h"

#ifndef TGBLAS_MOST_FORMULAS
#define TGBLAS_MOST_FORMULAS 256
#endif

/* Its text, its spelling and its names follow it in memory. */
typedef struct tgblas_formula {
    tgblas_formula_entry entry;
    const char *text, *spelling, *names[TGBLAS_MOST_OPERANDS];
    int32_t count;
    bool is_quoted; /* by its alarms. A context lists each message for good, so not all can be. */
    tgblas_profile profiles[TGBLAS_MOST_OPERANDS];
    uint32_t twins[TGBLAS_MOST_OPERANDS];
    tgblas_plan_of_formula plan;
} tgblas_formula;

static inline tgblas_formula *tgblas_formula_of(tgblas_formula_entry *entry) {
    return (tgblas_formula *)entry;
}

static inline const char *tgblas_keep_word(char **room, const char *start, size_t length) {
    char *kept = (char *)memcpy(*room, start, length);
    kept[length] = 0;
    *room += length + 1;
    return kept;
}

/* A formula that is not yet read, or NULL. */
TGBLAS_COLD tgblas_formula *tgblas_blank_formula(tgblas_call *call, const tgblas_bindings *b) {
    const size_t length = strlen(b->text), spelt = strlen(b->spelling);
    if (length > TGBLAS_LONGEST_FORMULA)
        TGBLAS_REFUSE(call, "the formula has %zu characters, but may have %d", length,
                      TGBLAS_LONGEST_FORMULA);
    tgblas_word names[TGBLAS_MOST_OPERANDS];
    tgblas_name_operands(call, b, names);
    size_t bytes = sizeof(tgblas_formula) + length + spelt + 2;
    for (int32_t i = 0; i < b->count && tgblas_ok(call); i++) bytes += (size_t)names[i].length + 1;
    tgblas_formula *formula = (tgblas_formula *)tgblas_host_buffer(call, bytes);
    if (!formula) return NULL;
    memset(formula, 0, sizeof *formula);
    char *room = (char *)(formula + 1);
    formula->text = tgblas_keep_word(&room, b->text, length);
    formula->spelling = tgblas_keep_word(&room, b->spelling, spelt);
    formula->count = b->count;
    formula->is_quoted = call->ctx->warnings.count < (size_t)2 * TGBLAS_MOST_FORMULAS;
    for (int32_t i = 0; i < b->count; i++) {
        formula->names[i] = tgblas_keep_word(&room, names[i].start, (size_t)names[i].length);
        formula->profiles[i] = b->profiles[i];
        formula->twins[i] = b->twins[i];
        if (b->views[i].fault) tgblas_refuse_bad_view(call, formula->names[i], &b->views[i]);
    }
    return formula;
}

/* So other names, sizes that happen to be equal, or the repeats of an iteration do not compile the
 * same kernel again. The new formula is already in the context's list. */
TGBLAS_COLD void tgblas_find_kernels(tgblas_call *call, tgblas_code_of_pass *code) {
    for (const tgblas_formula_entry *other = call->ctx->formulas; other; other = other->next)
        for (const tgblas_code_of_pass *known = other->codes; known; known = known->next) {
            if (!known->kernels || known->step_count != code->step_count ||
                memcmp(known->steps, code->steps, (size_t)code->step_count * sizeof *code->steps) !=
                    0)
                continue;
            code->kernels = known->kernels;
            code->kernels->users++;
            return;
        }
    const tgblas_kernels_of_steps none = {NULL, 1};
    code->kernels = (tgblas_kernels_of_steps *)tgblas_host_buffer(call, sizeof none);
    if (code->kernels) *code->kernels = none;
}

/* Hands the formula and all that it has allocated to the context. */
static inline void tgblas_add_formula(blas_ctx *ctx, tgblas_formula *formula) {
    const tgblas_plan_of_formula *plan = &formula->plan;
    const tgblas_formula_entry entry = {
        ctx->formulas,
        0,
        NULL,
        {plan->passes.items, plan->temporaries.items, plan->argmaxes.items}};
    formula->entry = entry;
    for (size_t i = 0; i < plan->passes.count; i++) {
        tgblas_code_of_pass *code = &tgblas_passes_of(plan)[i].code;
        code->next = formula->entry.codes;
        formula->entry.codes = code;
    }
    ctx->formulas = &formula->entry;
    ctx->most_formulas = TGBLAS_MOST_FORMULAS;
}

/* Puts it first in the context's list. */
TGBLAS_COLD tgblas_formula *tgblas_new_formula(tgblas_call *call, const tgblas_bindings *b) {
    blas_ctx *ctx = call->ctx;
    tgblas_formula *formula = tgblas_blank_formula(call, b);
    tgblas_reading *reading = tgblas_ok(call) ? (tgblas_reading *)calloc(1, sizeof *reading) : NULL;
    if (!reading) TGBLAS_FAIL(call, CUBLAS_STATUS_ALLOC_FAILED, "out of host memory");
    if (reading) tgblas_read_formula(call, reading, b, formula->names, &formula->plan.argmaxes);
    if (reading) tgblas_plan_formula(call, reading, &formula->plan);
    free(reading);
    if (!formula) return NULL;
    tgblas_add_formula(ctx, formula);
    for (tgblas_code_of_pass *code = formula->entry.codes; code && tgblas_ok(call);
         code = code->next)
        tgblas_find_kernels(call, code);
    if (!tgblas_ok(call)) {
        tgblas_drop_formula(ctx, &ctx->formulas);
        return NULL;
    }
    tgblas_drop_oldest_formulas(ctx);
    return formula;
}

/* Which inputs are the same memory does not matter. */
static inline bool tgblas_was_read_for(const tgblas_formula *formula, const tgblas_bindings *b) {
    if (formula->count != b->count || strcmp(formula->text, b->text) != 0 ||
        strcmp(formula->spelling, b->spelling) != 0 ||
        memcmp(formula->profiles, b->profiles, (size_t)b->count * sizeof *b->profiles) != 0)
        return false;
    for (int32_t i = 0; i < b->count; i++)
        if ((b->given[i].name && strcmp(formula->names[i], b->given[i].name) != 0) ||
            (formula->twins[i] ^ b->twins[i]) & formula->plan.written)
            return false;
    return true;
}

/* Keeps it for as long as the graph that is being recorded. */
TGBLAS_COLD void tgblas_hold_formula(tgblas_call *call, tgblas_formula *formula) {
    tgblas_list *holds = call->ctx->recording ? &call->ctx->recording->holds : NULL;
    for (size_t i = 0; holds && i < holds->count; i++)
        if (((int64_t **)holds->items)[i] == &formula->entry.holds) return;
    int64_t **listed = holds ? (int64_t **)tgblas_push(call, holds, sizeof *listed) : NULL;
    if (listed) *listed = &formula->entry.holds;
    formula->entry.holds += tgblas_ok(call);
}

/* The context's formula for this call, now first in its list; or NULL if the call has failed. */
static inline tgblas_formula *tgblas_formula_for(tgblas_call *call, const tgblas_bindings *b) {
    if (!tgblas_ok(call)) return NULL;
    blas_ctx *ctx = call->ctx;
    tgblas_formula_entry **link = &ctx->formulas;
    while (*link && !tgblas_was_read_for(tgblas_formula_of(*link), b)) link = &(*link)->next;
    tgblas_formula *formula = tgblas_formula_of(*link);
    if (formula) {
        *link = formula->entry.next;
        formula->entry.next = ctx->formulas;
        ctx->formulas = &formula->entry;
    } else {
        formula = tgblas_new_formula(call, b);
    }
    if (formula && tgblas_is_recording(ctx)) tgblas_hold_formula(call, formula);
    return formula;
}

#endif
