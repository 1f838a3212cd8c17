/* The context's cache of compiled formulas. The key is the text, the operands' names and
 * signatures, and which operands alias an output. tgblas_formula_for is the lookup, and
 * tgblas_compile_formula handles a miss. */
#ifndef TGBLAS_OPS_FORMULA_CACHE_H
#define TGBLAS_OPS_FORMULA_CACHE_H

#include "../../view/checks.h"
#include "emit.h"
#include "operand_names.h"

#ifndef TGBLAS_MOST_FORMULAS
#define TGBLAS_MOST_FORMULAS 256
#endif

/* A compiled formula and its key. The strings follow it in the same allocation. */
typedef struct tgblas_formula {
    tgblas_formula_entry entry;
    const char *text, *argument_text, *names[TGBLAS_MAX_FORMULA_OPERANDS];
    int32_t count;
    /* Whether its device errors quote the text. A context never frees such a message, so it stops
     * quoting once it has many. */
    bool is_quoted;
    tgblas_signature signatures[TGBLAS_MAX_FORMULA_OPERANDS];
    uint32_t aliases[TGBLAS_MAX_FORMULA_OPERANDS];
    tgblas_formula_plan plan;
} tgblas_formula;

static inline tgblas_formula *tgblas_formula_of(tgblas_formula_entry *entry) {
    return (tgblas_formula *)entry;
}

/* Copies a string to *next, terminates it, and advances *next. */
static inline const char *tgblas_copy_string(char **next, const char *start, size_t length) {
    char *copy = (char *)memcpy(*next, start, length);
    copy[length] = 0;
    *next += length + 1;
    return copy;
}

/* Returns a formula that has only its key filled in, or NULL. */
TGBLAS_COLD tgblas_formula *tgblas_allocate_formula(tgblas_call *call, const tgblas_bindings *b) {
    const size_t length = strlen(b->text), argument_length = strlen(b->argument_text);
    if (length > TGBLAS_MAX_FORMULA_LENGTH)
        TGBLAS_REFUSE(call, "the formula has %zu characters, but may have %d", length,
                      TGBLAS_MAX_FORMULA_LENGTH);
    tgblas_token names[TGBLAS_MAX_FORMULA_OPERANDS];
    tgblas_name_operands(call, b, names);
    size_t bytes = sizeof(tgblas_formula) + length + argument_length + 2;
    for (int32_t i = 0; i < b->count && tgblas_ok(call); i++) bytes += (size_t)names[i].length + 1;
    tgblas_formula *formula = (tgblas_formula *)tgblas_host_buffer(call, bytes);
    if (!formula) return NULL;
    memset(formula, 0, sizeof *formula);
    char *next = (char *)(formula + 1);
    formula->text = tgblas_copy_string(&next, b->text, length);
    formula->argument_text = tgblas_copy_string(&next, b->argument_text, argument_length);
    formula->count = b->count;
    formula->is_quoted = call->ctx->device_messages.count < (size_t)2 * TGBLAS_MOST_FORMULAS;
    for (int32_t i = 0; i < b->count; i++) {
        formula->names[i] = tgblas_copy_string(&next, names[i].start, (size_t)names[i].length);
        formula->signatures[i] = b->signatures[i];
        formula->aliases[i] = b->aliases[i];
        if (b->views[i].error) tgblas_refuse_bad_view(call, formula->names[i], &b->views[i]);
    }
    return formula;
}

/* Gives the pass the kernel list of a cached pass with identical instructions, or else a new list.
 * Formulas that differ only in names or in coincident sizes then share kernels, as do the repeated
 * passes of one formula, which is already in the context's list. */
TGBLAS_COLD void tgblas_share_kernels(tgblas_call *call, tgblas_pass *pass) {
    tgblas_pass_code *code = &pass->code;
    tgblas_shared_kernels *kernels = NULL;
    for (const tgblas_formula_entry *formula = call->ctx->formulas; formula && !kernels;
         formula = formula->next)
        for (const tgblas_pass_entry *entry = formula->passes; entry && !kernels;
             entry = entry->next) {
            const tgblas_pass_code *other = &((const tgblas_pass *)entry)->code;
            if (entry->kernels && other->instr_count == code->instr_count &&
                !memcmp(other->instrs, code->instrs,
                        (size_t)code->instr_count * sizeof *code->instrs))
                kernels = entry->kernels;
        }
    if (!kernels) {
        kernels = (tgblas_shared_kernels *)tgblas_host_buffer(call, sizeof *kernels);
        if (!kernels) return;
        memset(kernels, 0, sizeof *kernels);
    }
    kernels->references++;
    pass->entry.kernels = kernels;
    code->compiled = &kernels->list;
}

/* Gives the context ownership of the formula and of all its allocations. */
static inline void tgblas_add_formula(blas_ctx *ctx, tgblas_formula *formula) {
    const tgblas_formula_plan *plan = &formula->plan;
    tgblas_formula_entry *entry = &formula->entry;
    entry->allocations[0] = plan->passes.items;
    entry->allocations[1] = plan->temporaries.items;
    entry->allocations[2] = plan->argmaxes.items;
    for (size_t i = 0; i < plan->passes.count; i++) {
        tgblas_pass *pass = &tgblas_passes_of(plan)[i];
        pass->entry.allocation = pass->code.instrs;
        pass->entry.next = entry->passes;
        entry->passes = &pass->entry;
    }
    entry->next = ctx->formulas;
    ctx->formulas = entry;
    ctx->most_formulas = TGBLAS_MOST_FORMULAS;
}

/* Parses and plans the formula, and puts it first in the context's list. Returns NULL if the call
 * fails. Kernels are compiled later, at their first launch. */
TGBLAS_COLD tgblas_formula *tgblas_compile_formula(tgblas_call *call, const tgblas_bindings *b) {
    blas_ctx *ctx = call->ctx;
    tgblas_formula *formula = tgblas_allocate_formula(call, b);
    tgblas_parsed_formula *parsed =
        tgblas_ok(call) ? (tgblas_parsed_formula *)calloc(1, sizeof *parsed) : NULL;
    if (!parsed) TGBLAS_FAIL(call, CUBLAS_STATUS_ALLOC_FAILED, "out of host memory");
    if (parsed) tgblas_parse_formula(call, parsed, b, formula->names, &formula->plan.argmaxes);
    if (parsed) tgblas_plan_formula(call, parsed, &formula->plan);
    free(parsed);
    if (!formula) return NULL;
    tgblas_add_formula(ctx, formula);
    for (size_t i = 0; i < formula->plan.passes.count && tgblas_ok(call); i++)
        tgblas_share_kernels(call, &tgblas_passes_of(&formula->plan)[i]);
    if (!tgblas_ok(call)) {
        tgblas_drop_formula(ctx, &ctx->formulas);
        return NULL;
    }
    tgblas_drop_oldest_formulas(ctx);
    return formula;
}

/* Compares the cache key. Aliasing between two inputs does not matter. */
static inline bool tgblas_formula_matches(const tgblas_formula *formula, const tgblas_bindings *b) {
    if (formula->count != b->count || strcmp(formula->text, b->text) != 0 ||
        strcmp(formula->argument_text, b->argument_text) != 0 ||
        memcmp(formula->signatures, b->signatures, (size_t)b->count * sizeof *b->signatures) != 0)
        return false;
    for (int32_t i = 0; i < b->count; i++)
        if ((b->arguments[i].name && strcmp(formula->names[i], b->arguments[i].name) != 0) ||
            (formula->aliases[i] ^ b->aliases[i]) & formula->plan.written)
            return false;
    return true;
}

/* Keeps the formula from eviction for the lifetime of the graph that is being recorded. */
TGBLAS_COLD void tgblas_retain_formula(tgblas_call *call, tgblas_formula *formula) {
    tgblas_list *counters = call->ctx->recording ? &call->ctx->recording->formula_references : NULL;
    for (size_t i = 0; counters && i < counters->count; i++)
        if (((int64_t **)counters->items)[i] == &formula->entry.graph_references) return;
    int64_t **listed = counters ? (int64_t **)tgblas_push(call, counters, sizeof *listed) : NULL;
    if (listed) *listed = &formula->entry.graph_references;
    formula->entry.graph_references += tgblas_ok(call);
}

/* Returns the compiled formula for this call, and marks it most recently used. Returns NULL if the
 * call has failed. */
static inline tgblas_formula *tgblas_formula_for(tgblas_call *call, const tgblas_bindings *b) {
    if (!tgblas_ok(call)) return NULL;
    blas_ctx *ctx = call->ctx;
    tgblas_formula_entry **link = &ctx->formulas;
    while (*link && !tgblas_formula_matches(tgblas_formula_of(*link), b)) link = &(*link)->next;
    tgblas_formula *formula = tgblas_formula_of(*link);
    if (formula) {
        *link = formula->entry.next;
        formula->entry.next = ctx->formulas;
        ctx->formulas = &formula->entry;
    } else {
        formula = tgblas_compile_formula(call, b);
    }
    if (formula && tgblas_is_recording(ctx)) tgblas_retain_formula(call, formula);
    return formula;
}

#endif
