/* The formulas that a context keeps, with their plans and kernels. */
#ifndef TGBLAS_CHECKED_FORMULA_CACHE_H
#define TGBLAS_CHECKED_FORMULA_CACHE_H

#include "../../backend/kernels.h"
#include "../steps/checks.h"
#include "code.h"

#ifndef TGBLAS_MOST_FORMULAS
#define TGBLAS_MOST_FORMULAS 256
#endif

/* Its text, its spelling and its names follow it in memory. */
typedef struct tgblas_formula {
    struct tgblas_formula *next;
    int64_t holds; /* by graphs; the user's own never let go */
    const char *text, *spelling, *names[TGBLAS_MOST_OPERANDS];
    int32_t count;
    bool is_quoted; /* by its alarms. A context lists each message for good, so not all can be. */
    tgblas_profile profiles[TGBLAS_MOST_OPERANDS];
    uint32_t twins[TGBLAS_MOST_OPERANDS];
    tgblas_plan_of_formula plan;
} tgblas_formula;

TGBLAS_COLD void tgblas_drop_formula(blas_ctx *ctx, tgblas_formula **link) {
    tgblas_formula *formula = *link;
    *link = formula->next;
    for (size_t i = 0; i < formula->plan.passes.count; i++) {
        tgblas_code_of_pass *code = &tgblas_passes_of(&formula->plan)[i].code;
        if (code->kernels && !--code->kernels->users) {
            tgblas_device_unload(&ctx->device, &code->kernels->list);
            free(code->kernels);
        }
        free(code->steps);
    }
    tgblas_drop_list(&formula->plan.passes);
    tgblas_drop_list(&formula->plan.temporaries);
    tgblas_drop_list(&formula->plan.searches);
    free(formula);
}

TGBLAS_COLD void tgblas_drop_formulas(blas_ctx *ctx) {
    while (ctx->formulas) tgblas_drop_formula(ctx, &ctx->formulas);
}

/* Drops the least recently used formulas past the limit, except those that graphs hold. That waits,
 * so a recording puts it off. */
TGBLAS_COLD void tgblas_drop_oldest_formulas(blas_ctx *ctx) {
    if (tgblas_is_recording(ctx)) return;
    int64_t kept = 0;
    for (tgblas_formula **link = &ctx->formulas; *link;)
        if ((*link)->holds || ++kept <= TGBLAS_MOST_FORMULAS || kept == 1)
            link = &(*link)->next;
        else
            tgblas_drop_formula(ctx, link);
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
 * same kernel again. `formula` is the new one, and heads the context's list. */
TGBLAS_COLD void tgblas_find_kernels(tgblas_call *call, const tgblas_formula *formula,
                                     tgblas_code_of_pass *code) {
    for (const tgblas_formula *other = formula; other; other = other->next)
        for (size_t i = 0; i < other->plan.passes.count; i++) {
            const tgblas_code_of_pass *known = &tgblas_passes_of(&other->plan)[i].code;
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

/* Puts it first in the context's list. */
TGBLAS_COLD tgblas_formula *tgblas_new_formula(tgblas_call *call, const tgblas_bindings *b) {
    blas_ctx *ctx = call->ctx;
    tgblas_formula *formula = tgblas_blank_formula(call, b);
    tgblas_reading *reading = tgblas_ok(call) ? (tgblas_reading *)calloc(1, sizeof *reading) : NULL;
    if (!reading) TGBLAS_FAIL(call, CUBLAS_STATUS_ALLOC_FAILED, "out of host memory");
    if (reading) tgblas_read_formula(call, reading, b, formula->names, &formula->plan.searches);
    if (reading) tgblas_plan_formula(call, reading, &formula->plan);
    free(reading);
    if (!formula) return NULL;
    formula->next = ctx->formulas;
    ctx->formulas = formula;
    ctx->drop_formulas = tgblas_drop_formulas;
    for (size_t i = 0; tgblas_ok(call) && i < formula->plan.passes.count; i++)
        tgblas_find_kernels(call, formula, &tgblas_passes_of(&formula->plan)[i].code);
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
        if (((int64_t **)holds->items)[i] == &formula->holds) return;
    int64_t **listed = holds ? (int64_t **)tgblas_push(call, holds, sizeof *listed) : NULL;
    if (listed) *listed = &formula->holds;
    formula->holds += tgblas_ok(call);
}

/* The context's formula for this call, now first in its list; or NULL if the call has failed. */
static inline tgblas_formula *tgblas_formula_for(tgblas_call *call, const tgblas_bindings *b) {
    if (!tgblas_ok(call)) return NULL;
    blas_ctx *ctx = call->ctx;
    tgblas_formula **link = &ctx->formulas;
    while (*link && !tgblas_was_read_for(*link, b)) link = &(*link)->next;
    tgblas_formula *formula = *link;
    if (formula) {
        *link = formula->next;
        formula->next = ctx->formulas;
        ctx->formulas = formula;
    } else {
        formula = tgblas_new_formula(call, b);
    }
    if (formula && tgblas_is_recording(ctx)) tgblas_hold_formula(call, formula);
    return formula;
}

#endif
