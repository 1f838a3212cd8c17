/* A stand-in is a temporary that is written in place of an output whose layout will not do. Each is
 * copied to its output when the call ends. */
#ifndef TGBLAS_CHECKED_STEPS_STAND_IN_H
#define TGBLAS_CHECKED_STEPS_STAND_IN_H

#include "copy.h"

typedef struct {
    tgblas_view view, output;
} tgblas_stand_in;

TGBLAS_COLD void tgblas_copy_stand_ins_back(tgblas_call *call) {
    const tgblas_stand_in *all = (const tgblas_stand_in *)call->ctx->staged_outputs.items;
    for (size_t i = 0; i < call->ctx->staged_outputs.count; i++)
        tgblas_copy_view(call, &all[i].view, &all[i].output);
    call->ctx->staged_outputs.count = 0;
}

/* Tight and column-major. `keep`: the routine reads the output too. */
TGBLAS_COLD tgblas_view tgblas_stand_in_for(tgblas_call *call, const tgblas_view *output,
                                            bool keep) {
    const tgblas_stand_in made = {keep ? tgblas_contiguous_copy(call, output, output->count)
                                       : tgblas_temporary_like(call, output, output->count),
                                  *output};
    tgblas_stand_in *listed =
        (tgblas_stand_in *)tgblas_push(call, &call->ctx->staged_outputs, sizeof made);
    if (listed) *listed = made;
    call->last_step = tgblas_copy_stand_ins_back;
    return made.view;
}

#endif
