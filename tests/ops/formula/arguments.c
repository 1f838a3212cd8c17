#include "arguments.h"

#include <complex.h>

#define CODE_OF(T) blas_vector((T *)NULL, 0, 1).type

static tgblas_type code_of(element_type type) {
    const tgblas_type codes[TYPES] = {
        CODE_OF(int8_t), CODE_OF(uint8_t), CODE_OF(int16_t),   CODE_OF(uint16_t),
        CODE_OF(int),    CODE_OF(int64_t), CODE_OF(blas_half), CODE_OF(blas_bf16),
        CODE_OF(float),  CODE_OF(double),  CODE_OF(cuComplex), CODE_OF(cuDoubleComplex)};
    return codes[type];
}

tgblas_argument argument_for(const operand *x, void *memory, tgblas_anchored_view *room) {
    void *const data = (char *)memory + x->origin * formats[x->type].size;
    const tgblas_type code = code_of(x->type);
    if (x->form == POINTER) return tgblas_pointer_argument(x->name, code, data);
    if (x->form == NUMBER) {
        const exact value = load_element(x->type, x->image, x->origin);
        if (x->type == INT64) return tgblas_integer_argument(x->name, (int64_t)creall(value));
        return tgblas_number_argument(x->name, code, (double)creall(value), (double)cimagl(value));
    }
    const int32_t down = x->turned ? COL : ROW, across = x->turned ? ROW : COL;
    *room = (tgblas_anchored_view){.data = data,
                                   .rows = x->shape.on[down],
                                   .cols = x->shape.on[across],
                                   .count = x->shape.on[ITEM],
                                   .row_stride = x->step.on[down],
                                   .col_stride = x->step.on[across],
                                   .batch_stride = x->step.on[ITEM],
                                   .type = code,
                                   .flags = (x->is_1d && !x->turned ? TGBLAS_IS_1D : 0) |
                                            (x->conjugated ? TGBLAS_CONJUGATED : 0) |
                                            (x->triangle == LOWER ? TGBLAS_LOWER : 0) |
                                            (x->triangle == UPPER ? TGBLAS_UPPER : 0)};
    return tgblas_viewed_argument(x->name, code, room->tgblas_anchor);
}

cublasStatus_t eval_with(blas_ctx *ctx, const char *text, int32_t count,
                         const tgblas_argument a[MOST_OPERANDS]) {
    return tgblas_eval(tgblas_make_caller(ctx, NULL), text, "", count, a[0], a[1], a[2], a[3], a[4],
                       a[5], a[6], a[7], a[8], a[9], a[10], a[11], a[12], a[13], a[14], a[15]);
}
