/* Staging buffers. If a routine cannot write an output in the output's own layout, it writes a
 * temporary, which is copied to the output when the call ends. */
#ifndef TGBLAS_OPS_COMMON_STAGING_H
#define TGBLAS_OPS_COMMON_STAGING_H

#include "../elementwise/copy.h"

typedef struct {
    tgblas_view buffer, output;
} tgblas_staged_output;

/* Copies each staging buffer to its output now. */
TGBLAS_COLD void tgblas_flush_staged_outputs(tgblas_call *call) {
    const tgblas_staged_output *staged =
        (const tgblas_staged_output *)call->ctx->staged_outputs.items;
    for (size_t i = 0; i < call->ctx->staged_outputs.count; i++)
        tgblas_copy_view(call, &staged[i].buffer, &staged[i].output);
    call->ctx->staged_outputs.count = 0;
}

/* Returns a contiguous column-major staging buffer. If the routine reads the output too, pass
 * `is_read`, and the buffer starts as a copy of it. */
TGBLAS_COLD tgblas_view tgblas_stage_output(tgblas_call *call, const tgblas_view *output,
                                            bool is_read) {
    const tgblas_staged_output staged = {is_read
                                             ? tgblas_contiguous_copy(call, output, output->count)
                                             : tgblas_temporary_like(call, output, output->count),
                                         *output};
    tgblas_staged_output *entry =
        (tgblas_staged_output *)tgblas_push(call, &call->ctx->staged_outputs, sizeof staged);
    if (entry) *entry = staged;
    call->last_step = tgblas_flush_staged_outputs;
    return staged.buffer;
}

#endif
