/* The context's list of compiled formulas, most recently used first. ops/formula/cache.h fills it.
 *
 * An entry lists the allocations and kernels that its formula owns, so that the core can free it
 * without knowing what a formula is. A destructor pointer would not do: the shared library that
 * compiled the formula may have been unloaded since. */
#ifndef TGBLAS_CONTEXT_FORMULAS_H
#define TGBLAS_CONTEXT_FORMULAS_H

#include "stream.h"

/* Compiled kernels, shared by all passes that have identical instructions. */
typedef struct {
    struct tgblas_compiled *list;
    int64_t references;
} tgblas_shared_kernels;

/* What one pass of a formula owns. */
typedef struct tgblas_pass_entry {
    struct tgblas_pass_entry *next;
    void *allocation;
    tgblas_shared_kernels *kernels; /* NULL if the formula failed to compile */
} tgblas_pass_entry;

/* What a formula owns. This is the first member of a tgblas_formula, which is freed with it. */
typedef struct tgblas_formula_entry {
    struct tgblas_formula_entry *next;
    int64_t graph_references;  /* a user's own stream capture adds one that is never released */
    tgblas_pass_entry *passes; /* a linked list, stored inside one of the allocations */
    void *allocations[3];
} tgblas_formula_entry;

/* Unlinks and frees *link. Unloading a kernel waits for the stream. */
TGBLAS_COLD void tgblas_drop_formula(blas_ctx *ctx, tgblas_formula_entry **link) {
    tgblas_formula_entry *entry = *link;
    *link = entry->next;
    for (const tgblas_pass_entry *pass = entry->passes; pass; pass = pass->next) {
        if (pass->kernels && !--pass->kernels->references) {
            tgblas_device_unload(&ctx->device, &pass->kernels->list);
            free(pass->kernels);
        }
        free(pass->allocation);
    }
    for (int32_t i = 0; i < TGBLAS_COUNT_OF(entry->allocations); i++) free(entry->allocations[i]);
    free(entry);
}

/* Evicts the least recently used formulas beyond the limit, except those that a graph refers to.
 * Eviction waits for the stream, so it is postponed while a graph is being recorded. */
TGBLAS_COLD void tgblas_drop_oldest_formulas(blas_ctx *ctx) {
    if (tgblas_is_recording(ctx)) return;
    int64_t kept = 0;
    for (tgblas_formula_entry **link = &ctx->formulas; *link;)
        if ((*link)->graph_references || ++kept <= ctx->most_formulas || kept == 1)
            link = &(*link)->next;
        else
            tgblas_drop_formula(ctx, link);
}

#endif
