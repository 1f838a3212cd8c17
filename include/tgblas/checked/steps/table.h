/* Tables of pointers, for cuBLAS's batched routines that take no stride. */
#ifndef TGBLAS_CHECKED_STEPS_TABLE_H
#define TGBLAS_CHECKED_STEPS_TABLE_H

#include "layout.h"
#include "math_mode.h"

/* A device array with the address of each matrix of the batch. cuBLAS cannot see them, and on
 * tensor cores takes them to be aligned to 16 bytes; where they are not, the call does without
 * TF32. */
TGBLAS_COLD void *tgblas_as_table(tgblas_call *call, const tgblas_blas_operand *stored) {
    if (tgblas_ok(call) && call->ctx->precision == BLAS_PRECISION_TF32 &&
        (!tgblas_is_aligned(stored->data, 16) ||
         stored->stride * tgblas_size_of(stored->type) % 16))
        tgblas_change_math(call, CUBLAS_DEFAULT_MATH);
    const tgblas_view table = tgblas_temporary(call, TGBLAS_INT64, call->count, 1, 1);
    const tgblas_operand matrices = {
        stored->data, {stored->stride, 0, 0}, {0, 0}, stored->type, false, 0};
    tgblas_operand operands[] = {tgblas_operand_of(&table), matrices};
    if (tgblas_try_map(call, TGBLAS_MAP_ADDRESS, &table, TGBLAS_LIST(operands))) return table.data;

    const size_t bytes = (size_t)call->count * sizeof(void *);
    void **addresses = (void **)tgblas_host_buffer(call, bytes);
    for (int64_t k = 0; addresses && k < call->count; k++)
        addresses[k] = tgblas_element(&matrices, k, 0, 0);
    tgblas_send(call, table.data, addresses, bytes);
    free(addresses);
    return table.data;
}

#endif
