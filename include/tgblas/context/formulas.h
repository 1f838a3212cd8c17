/* The context's list of compiled formulas, in order of last use. checked/formula/cache.h fills it.
 * The core frees them itself, as the code that made one may have been unloaded since. */
#ifndef TGBLAS_CONTEXT_FORMULAS_H
#define TGBLAS_CONTEXT_FORMULAS_H

#include "../ops/formula/instructions.h"
#include "stream.h"

/* The start of a tgblas_formula: what it owns. */
typedef struct tgblas_formula_entry {
    struct tgblas_formula_entry *next;
    int64_t holds; /* references from graphs; a user's own capture never releases one */
    tgblas_code_of_pass *codes; /* a list, which lies in one of the allocations */
    void *allocations[3];
} tgblas_formula_entry;

TGBLAS_COLD void tgblas_drop_formula(blas_ctx *ctx, tgblas_formula_entry **link) {
    tgblas_formula_entry *entry = *link;
    *link = entry->next;
    for (const tgblas_code_of_pass *code = entry->codes; code; code = code->next) {
        if (code->kernels && !--code->kernels->users) {
            tgblas_device_unload(&ctx->device, &code->kernels->list);
            free(code->kernels);
        }
        free(code->steps);
    }
    for (int32_t i = 0; i < TGBLAS_COUNT_OF(entry->allocations); i++) free(entry->allocations[i]);
    free(entry);
}

/* Drops the least recently used formulas past the limit, except those that graphs hold. That waits,
 * so a recording puts it off. */
TGBLAS_COLD void tgblas_drop_oldest_formulas(blas_ctx *ctx) {
    if (tgblas_is_recording(ctx)) return;
    int64_t kept = 0;
    for (tgblas_formula_entry **link = &ctx->formulas; *link;)
        if ((*link)->holds || ++kept <= ctx->most_formulas || kept == 1)
            link = &(*link)->next;
        else
            tgblas_drop_formula(ctx, link);
}

#endif
