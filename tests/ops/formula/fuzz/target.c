#include "target.h"

#include <ctype.h>

#include "../arguments.h"

static const struct {
    char name;
    element_type type;
    triple shape;
    triangle triangle;
    int32_t form;
} cast[MOST_OPERANDS] = {
    {'A', FLOAT, {{1, 3, 4}}, WHOLE_MATRIX, VIEW},
    {'B', DOUBLE, {{2, 3, 4}}, WHOLE_MATRIX, VIEW},
    {'L', FLOAT, {{1, 3, 4}}, LOWER, VIEW},
    {'Z', CFLOAT, {{1, 3, 4}}, WHOLE_MATRIX, VIEW},
    {'K', INT8, {{1, 3, 4}}, WHOLE_MATRIX, VIEW},
    {'E', FLOAT, {{1, 0, 4}}, WHOLE_MATRIX, VIEW},
    {'x', FLOAT, {{1, 3, 1}}, WHOLE_MATRIX, VIEW},
    {'y', HALF, {{1, 1, 3}}, WHOLE_MATRIX, VIEW},
    {'b', BF16, {{1, 1, 4}}, WHOLE_MATRIX, VIEW},
    {'i', INT64, {{1, 3, 1}}, WHOLE_MATRIX, VIEW},
    {'j', UINT16, {{1, 1, 4}}, WHOLE_MATRIX, VIEW},
    {'v', CDOUBLE, {{2, 1, 1}}, WHOLE_MATRIX, VIEW},
    {'n', INT64, {{1, 1, 1}}, WHOLE_MATRIX, NUMBER},
    {'a', DOUBLE, {{1, 1, 1}}, WHOLE_MATRIX, NUMBER},
    {'p', FLOAT, {{1, 1, 1}}, WHOLE_MATRIX, POINTER},
    {'q', INT32, {{1, 1, 1}}, WHOLE_MATRIX, POINTER},
};

static bool is_in_word(char c) { return isalnum((unsigned char)c) || c == '_'; }

static bool names(const char *text, char name) {
    for (const char *c = strchr(text, name); c; c = strchr(c + 1, name))
        if ((c == text || !is_in_word(c[-1])) && !is_in_word(c[1])) return true;
    return false;
}

static formula *operands_for(const char *text) {
    formula *const f = new_formula(1, 1, 1);
    for (int32_t k = 0; k < MOST_OPERANDS; k++) {
        if (!names(text, cast[k].name)) continue;
        seed_random((uint64_t)k);
        const arrangement layout = {.by_rows = k % 2, .spacing = 1, .padding = k % 3};
        operand *const x = new_view(f, cast[k].type, cast[k].shape, layout);
        x->name[0] = cast[k].name;
        x->triangle = cast[k].triangle;
        x->form = cast[k].form;
    }
    return f;
}

static void require(bool ok, const char *promise, const char *text, const blas_ctx *ctx) {
    if (ok) return;
    (void)fprintf(stderr, "not so: %s\nformula: %s\nmessage: %s\n", promise, text,
                  blas_message(ctx));
    abort();
}

/* Whether only elements changed, or none at all. */
static bool is_intact(const operand *x, unsigned char *after, bool may_be_written) {
    const int64_t size = formats[x->type].size;
    for (int64_t k = 0; may_be_written && k < volume_of(x->shape); k++) {
        const triple where = position_at(x->shape, k);
        const int64_t byte = offset_of(x, where) * size;
        if (is_inside(x->triangle, where)) memcpy(after + byte, x->image + byte, (size_t)size);
    }
    return memcmp(after, x->image, (size_t)x->bytes) == 0;
}

bool try_text(const char *text) {
    static blas_ctx *ctx;
    if (!ctx) ctx = blas_create(NULL);
    const formula *const f = operands_for(text);
    unsigned char *memory[MOST_OPERANDS] = {NULL};
    tgblas_anchored_view views[MOST_OPERANDS];
    tgblas_argument arguments[MOST_OPERANDS] = {0};
    for (int32_t k = 0; k < f->operands; k++) {
        const operand *const x = &f->operand[k];
        memory[k] = memcpy(formula_memory(x->bytes, 1), x->image, (size_t)x->bytes);
        arguments[k] = argument_for(x, memory[k], &views[k]);
    }

    const cublasStatus_t status = eval_with(ctx, text, f->operands, arguments);
    require(!status || (status == CUBLAS_STATUS_INVALID_VALUE &&
                        strstr(blas_message(ctx), "blas_eval: ") == blas_message(ctx)),
            "it gives an answer or a refusal", text, ctx);
    require(eval_with(ctx, text, f->operands, arguments) == status,
            "it does the same the second time", text, ctx);
    /* A call with a host result does its work, and then reports what the device saw. */
    const bool has_run = !status || ctx->on_device.status;
    (void)blas_check(ctx);
    for (int32_t k = 0; k < f->operands; k++)
        require(is_intact(&f->operand[k], memory[k], has_run),
                "it writes only elements, and none when it refuses", text, ctx);
    return has_run;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *const text = calloc(size + 1, 1);
    if (!text) abort();
    if (size) memcpy(text, data, size);
    (void)try_text(text);
    free(text);
    return 0;
}
