/* The checks that depend on the values of numbers and on actual sizes. Neither is in the cache key,
 * so these run on every call. */
#ifndef TGBLAS_OPS_FORMULA_CHECK_LIMITS_H
#define TGBLAS_OPS_FORMULA_CHECK_LIMITS_H

#include "cache.h"

/* Refuses an unsigned integer above INT64_MAX. */
static inline void tgblas_check_integer(tgblas_call *call, const char *name,
                                        const tgblas_argument *number) {
    if (number->bits > INT64_MAX && number->number.re > 0)
        TGBLAS_REFUSE(call,
                      "'%s' is %" PRIu64 ", but a formula's integers end at %" PRId64
                      "; pass it as a double to keep its size, or as an int64_t to keep its bits",
                      name, number->bits, INT64_MAX);
}

/* Refuses an output whose type cannot hold every index that it may get; see check_argmax.h. */
TGBLAS_NOINLINE void tgblas_check_argmaxes(tgblas_call *call, const tgblas_formula *formula,
                                           const tgblas_bindings *b) {
    const tgblas_list *list = &formula->plan.argmaxes;
    for (size_t i = 0; i < list->count; i++) {
        const tgblas_stored_argmax *argmax = (const tgblas_stored_argmax *)list->items + i;
        const int64_t largest = tgblas_largest_exact_integer(argmax->type),
                      smallest = argmax->type & TGBLAS_UNSIGNED_TYPES  ? 0
                                 : argmax->type & TGBLAS_INTEGER_TYPES ? -largest - 1
                                                                       : -largest;
        const double count = (double)b->size_of_class[argmax->shape.dim[0]] *
                             (double)b->size_of_class[argmax->shape.dim[1]],
                     first = argmax->offsets.min_offset - (count == 0),
                     last = argmax->offsets.max_offset + count - 1;
        const bool is_too_large = last > (double)largest;
        if (is_too_large || first < (double)smallest)
            TGBLAS_REFUSE(
                call,
                "'%s' may get %.0f from an argmax or argmin of %.0f elements, but %s "
                "holds positions only %s to %" PRId64 "; %sstore it in a type like int64_t",
                formula->names[argmax->operand], is_too_large ? last : first, count,
                argmax->type == TGBLAS_S ? "a float" : "its type", is_too_large ? "up" : "down",
                is_too_large ? largest : smallest,
                argmax->offsets.is_rounded_to_float ? "keep floats out of the ?:, and " : "");
    }
}

static inline uint64_t tgblas_size_classes_of(tgblas_sym_shape s) {
    return UINT64_C(1) << s.dim[0] | UINT64_C(1) << s.dim[1] | UINT64_C(1) << s.dim[2];
}

/* An empty operand may be huge along its other axes, since no memory backs them. Refuses a pass
 * that would iterate over too many positions of such axes, which could take years. */
TGBLAS_COLD void tgblas_check_empty_operand_extents(tgblas_call *call,
                                                    const tgblas_formula *formula,
                                                    const tgblas_bindings *b) {
    uint64_t backed = UINT64_C(1) << TGBLAS_SIZE_ONE;
    for (int32_t i = 0; i < b->count; i++)
        if (!tgblas_is_empty(&b->views[i]))
            backed |= tgblas_size_classes_of(b->signatures[i].shape);
    for (size_t k = 0; k < formula->plan.passes.count; k++) {
        const tgblas_sym_shape shape = tgblas_passes_of(&formula->plan)[k].shape;
        const uint64_t unbacked = tgblas_size_classes_of(shape) & ~backed;
        double elements = 1;
        for (int32_t axis = 0; axis < 3; axis++)
            if (unbacked >> shape.dim[axis] & 1)
                elements *= (double)b->size_of_class[shape.dim[axis]];
        for (int32_t i = 0; i < b->count && elements > 0x1p28; i++)
            if (tgblas_size_classes_of(b->signatures[i].shape) & unbacked)
                TGBLAS_REFUSE(call,
                              "'%s' is %s and so is empty, but it makes the formula run over %s "
                              "positions; skip the call, or pass a view of 0x0",
                              formula->names[i],
                              tgblas_format_shape(b, b->signatures[i].shape).text,
                              tgblas_format_shape(b, shape).text);
    }
}

#endif
