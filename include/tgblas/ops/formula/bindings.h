/* The operands of one call: their views, their size classes, and which of them alias. */
#ifndef TGBLAS_OPS_FORMULA_BINDINGS_H
#define TGBLAS_OPS_FORMULA_BINDINGS_H

#include "../../view/overlap.h"
#include "shape.h"

/* What the compiler may know of an operand. This is part of the cache key. */
typedef struct {
    int32_t kind, flags;
    tgblas_sym_shape shape;
} tgblas_signature;

/* A number or a host address has a 1x1 view, flagged TGBLAS_ON_HOST. */
typedef struct {
    const char *text, *argument_text; /* as passed to tgblas_eval */
    int32_t count;
    tgblas_argument arguments[TGBLAS_MAX_FORMULA_OPERANDS];
    tgblas_view views[TGBLAS_MAX_FORMULA_OPERANDS];
    tgblas_signature signatures[TGBLAS_MAX_FORMULA_OPERANDS];
    uint32_t aliases[TGBLAS_MAX_FORMULA_OPERANDS]; /* bit j: operand j is the very same view */
    int64_t size_of_class[TGBLAS_MAX_SIZE_CLASSES];
    uint8_t class_count;
} tgblas_bindings;

/* Returns the size class of `size`, which it adds if it is new. */
static inline uint8_t tgblas_intern_size(tgblas_bindings *b, int64_t size) {
    uint8_t size_class = 0;
    while (size_class < b->class_count && b->size_of_class[size_class] != size) size_class++;
    if (size_class == b->class_count) b->size_of_class[b->class_count++] = size;
    return size_class;
}

/* Fills in the rest of *b from b->count and b->arguments. */
TGBLAS_NOINLINE void tgblas_bind_operands(tgblas_bindings *b) {
    b->size_of_class[TGBLAS_SIZE_ONE] = 1;
    b->size_of_class[TGBLAS_SIZE_ZERO] = 0;
    b->size_of_class[TGBLAS_SIZE_FREE] = -1;
    b->class_count = TGBLAS_SIZE_FREE + 1;
    for (int32_t i = 0; i < b->count; i++) {
        const int32_t kind = (int32_t)b->arguments[i].kind;
        const void *address = (const void *)(uintptr_t)b->arguments[i].bits;
        tgblas_view *v = &b->views[i];
        *v = kind & (+TGBLAS_POINTER | TGBLAS_NUMBER)
                 ? tgblas_on_host(kind & TGBLAS_TYPES, kind & TGBLAS_POINTER ? address : NULL)
                 : tgblas_view_of(tgblas_ref_to(kind, address));
        tgblas_signature *signature = &b->signatures[i];
        signature->kind = kind & ~(TGBLAS_ARRAY | TGBLAS_CONST);
        signature->flags =
            v->flags & (TGBLAS_CONJUGATED | TGBLAS_TRIANGLE | TGBLAS_IS_1D | TGBLAS_NO_SIZE);
        signature->shape.dim[0] = tgblas_intern_size(b, v->rows);
        signature->shape.dim[1] = tgblas_intern_size(b, v->cols);
        signature->shape.dim[2] = tgblas_intern_size(b, v->count);
        signature->shape.dim[3] = 0;
        b->aliases[i] = 1U << i;
        for (int32_t j = 0; j < i; j++)
            if (v->data == b->views[j].data && v->data && tgblas_is_identical(v, &b->views[j])) {
                b->aliases[i] |= 1U << j;
                b->aliases[j] |= 1U << i;
            }
    }
}

typedef struct {
    char text[64];
} tgblas_shape_string;

/* For messages: "3x4", or "5 of 3x4" for a batch. */
TGBLAS_COLD tgblas_shape_string tgblas_format_shape(const tgblas_bindings *b, tgblas_sym_shape s) {
    tgblas_shape_string words;
    int64_t size[3];
    for (int32_t axis = 0; axis < 3; axis++) size[axis] = tgblas_abs(b->size_of_class[s.dim[axis]]);
    const int used =
        size[2] == 1 ? 0 : snprintf(words.text, sizeof words.text, "%" PRId64 " of ", size[2]);
    (void)snprintf(words.text + used, sizeof words.text - (size_t)used, "%" PRId64 "x%" PRId64,
                   size[0], size[1]);
    return words;
}

#endif
