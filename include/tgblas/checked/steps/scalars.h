/* From coefficients to cuBLAS's scalars. */
#ifndef TGBLAS_CHECKED_STEPS_SCALARS_H
#define TGBLAS_CHECKED_STEPS_SCALARS_H

#include "copy.h"

TGBLAS_COLD tgblas_scalar tgblas_as_device_scalar(tgblas_call *call, tgblas_coefficient *c) {
    const tgblas_type type = c->view.type;
    if (tgblas_is_on_host(&c->view)) {
        const tgblas_type wide = tgblas_is_double(call->type) ? TGBLAS_Z : TGBLAS_C;
        const tgblas_view room = tgblas_temporary(call, wide, 1, 1, 1);
        tgblas_number bytes;
        tgblas_store(wide, &bytes, 0, c->value);
        if (!tgblas_try_fill(call, c, &room))
            tgblas_send(call, room.data, &bytes, tgblas_bytes_of(&room));
        return tgblas_placed(type, room.data, TGBLAS_IN_DEVICE_MEMORY);
    }
    tgblas_resolve(call, &c->view);
    return tgblas_placed(type, c->view.data, TGBLAS_IN_DEVICE_MEMORY);
}

static inline tgblas_scalar tgblas_as_scalar(tgblas_call *call, tgblas_coefficient *c) {
    if (tgblas_is_on_host(&c->view)) return tgblas_value(c->view.type, c->value.re, c->value.im);
    return c->view.flags & TGBLAS_CONJUGATED
               ? tgblas_as_device_scalar(call, c)
               : tgblas_placed(c->view.type, c->view.data, TGBLAS_IN_DEVICE_MEMORY);
}

/* `terms` is how many products alpha multiplies the sum of. With none, or with alpha 0, the sum
 * counts for nothing, and afterwards both are so. Some of cuBLAS's routines need the one, and some
 * the other. */
static inline void tgblas_drop_idle_terms(tgblas_coefficient *alpha, int64_t *terms) {
    if (*terms && !tgblas_is_known_zero(alpha)) return;
    *alpha = tgblas_by_value(0);
    *terms = 0;
}

/* As in BLAS, a product with no terms and beta 1 leaves every bit of its output, even the imaginary
 * part of a Hermitian diagonal. */
static inline bool tgblas_is_quick_return(const tgblas_coefficient *alpha, int64_t terms,
                                          const tgblas_coefficient *beta) {
    return (!terms || tgblas_is_known_zero(alpha)) && tgblas_is_on_host(&beta->view) &&
           beta->value.re == 1 && beta->value.im == 0;
}

typedef struct {
    tgblas_scalar alpha, beta;
} tgblas_scalars;

/* cuBLAS takes a call's two scalars from one side, so a value moves to the device when its partner
 * is there. */
static inline tgblas_scalars tgblas_as_scalars(tgblas_call *call, tgblas_coefficient *alpha,
                                               tgblas_coefficient *beta) {
    const bool together = tgblas_is_on_host(&alpha->view) == tgblas_is_on_host(&beta->view);
    const tgblas_scalars both = {
        together ? tgblas_as_scalar(call, alpha) : tgblas_as_device_scalar(call, alpha),
        together ? tgblas_as_scalar(call, beta) : tgblas_as_device_scalar(call, beta)};
    return both;
}

#endif
