#include "check.h"

#include <complex.h>
#include <inttypes.h>
#include <math.h>

#include "arguments.h"

static void print_operand(const operand *x) {
    static const char *const forms[] = {"view", "number", "host pointer"};
    static const char *const triangles[] = {"", ", lower", ", upper"};
    print_error("  %s: %s of %s", x->name, forms[x->form], formats[x->type].name);
    if (x->owner != x)
        print_error(", the same as %s", x->owner->name);
    else if (x->form == VIEW)
        print_error(", %" PRId64 " of %" PRId64 "x%" PRId64 ", steps %" PRId64 " %" PRId64
                    " %" PRId64 " from element %" PRId64 "%s%s%s%s",
                    x->shape.on[ITEM], x->shape.on[ROW], x->shape.on[COL], x->step.on[ITEM],
                    x->step.on[ROW], x->step.on[COL], x->origin, triangles[x->triangle],
                    x->conjugated ? ", conjugated" : "", x->is_1d ? ", 1-D" : "",
                    x->turned ? ", passed transposed" : "");
    for (int64_t k = 0; k < volume_of(x->shape) && k < 6; k++) {
        const exact value = element_in(x, x->image, position_at(x->shape, k));
        print_error("%s%.9Lg", k ? " " : "; holding ", creall(value));
        if (formats[x->type].family == COMPLEX) print_error("%+.9Lgi", cimagl(value));
    }
    print_error("\n");
}

static void print_formula(const formula *f) {
    print_error("%s\n", text_of(f));
    for (int32_t k = 0; k < f->operands; k++) print_operand(&f->operand[k]);
}
#define fail_formula(f, ...) (print_formula(f), fail_at(HERE, __VA_ARGS__))

static bool agrees(exact got, estimate wanted) {
    if (is_unknown(wanted) || got == wanted.value) return true;
    if (isnan(creall(wanted.value))) return isnan(creall(got));
    return cabsl(got - wanted.value) <= wanted.error;
}

/* Puts each written element of `after` back as it was, so that the rest can be compared whole. */
static void check_operand(const formula *f, const operand *x, unsigned char *after, tally *seen) {
    const estimate *const values = x->values[f->statements];
    const int64_t size = formats[x->type].size;
    for (int64_t k = 0; values && k < volume_of(x->shape); k++) {
        const triple where = position_at(x->shape, k);
        if (!is_inside(x->triangle, where)) continue;
        const exact got = element_in(x, after, where);
        if (!agrees(got, values[k]))
            fail_formula(f,
                         "%s[%" PRId64 ", %" PRId64 "] of matrix %" PRId64
                         " is %.19Lg%+.19Lgi, wanted %.19Lg%+.19Lgi within %.3Lg",
                         x->name, where.on[ROW], where.on[COL], where.on[ITEM], creall(got),
                         cimagl(got), creall(values[k].value), cimagl(values[k].value),
                         values[k].error);
        seen->elements++;
        seen->unknown += is_unknown(values[k]);
        const int64_t byte = offset_of(x, where) * size;
        memcpy(after + byte, x->image + byte, (size_t)size);
    }
    if (memcmp(after, x->image, (size_t)x->bytes) != 0)
        fail_formula(f, "memory of %s changed that is no part of an output", x->name);
}

tally check_formula(formula *f) {
    blas_array(int) memory[MOST_OPERANDS] = {{0}};
    unsigned char *after[MOST_OPERANDS] = {NULL};
    tgblas_anchored_view views[MOST_OPERANDS];
    tgblas_argument arguments[MOST_OPERANDS] = {0};
    const char *const refusal = refusal_of(f);
    if (!refusal) evaluate(f);
    for (int32_t k = 0; k < f->operands; k++) {
        const operand *const x = &f->operand[k];
        after[k] = memcpy(formula_memory(x->bytes, 1), x->image, (size_t)x->bytes);
        if (x->form == VIEW && x->owner == x)
            expect_success(blas_upload(gpu, &memory[k], (const int *)x->image, x->bytes / 4));
        void *const place = x->form == VIEW ? (void *)memory[x->owner - f->operand].data : after[k];
        arguments[k] = argument_for(x, place, &views[k]);
    }

    const cublasStatus_t returned = eval_with(gpu, text_of(f), f->operands, arguments);
    if (refusal && (!returned || !strstr(blas_message(gpu), refusal)))
        fail_formula(f, "wanted a refusal with '%s', got: %s", refusal,
                     returned ? blas_message(gpu) : "success");
    const cublasStatus_t status = blas_check(gpu);
    if (refusal) f->fails = SURELY;

    /* With a host result, the call itself reports what the device saw. Its work is done even so. */
    bool waits = false;
    for (int32_t k = 0; k < f->operands; k++) waits |= f->operand[k].form == POINTER;
    if (returned != (waits || refusal ? status : CUBLAS_STATUS_SUCCESS))
        fail_formula(f, "the call returned %d, and blas_check %d: %s", returned, status,
                     blas_message(gpu));
    if (status && (status != CUBLAS_STATUS_INVALID_VALUE || f->fails == NEVER))
        fail_formula(f, "blas_check failed: %s", blas_message(gpu));
    if (!status && f->fails == SURELY) fail_formula(f, "blas_check reported nothing");

    tally seen = {0, 0, refusal != NULL};
    for (int32_t k = 0; k < f->operands; k++) {
        if (memory[k].data) expect_success(blas_download(gpu, &memory[k], (int *)after[k]));
        expect_success(blas_free(gpu, &memory[k]));
        check_operand(f, &f->operand[k], after[k], &seen);
    }
    return seen;
}
