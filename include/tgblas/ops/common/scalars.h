/* From a call's coefficients, alpha and beta, to BLAS's scalar arguments. */
#ifndef TGBLAS_OPS_COMMON_SCALARS_H
#define TGBLAS_OPS_COMMON_SCALARS_H

#include "../elementwise/copy.h"

/* Puts a complex value in device memory without a kernel. It waits, and a graph would keep the
 * address of the host's copy, so a recording fails instead. */
TGBLAS_COLD void tgblas_upload_constant(tgblas_call *call, const tgblas_view *to,
                                        tgblas_number value) {
    if (tgblas_is_recording(call->ctx)) tgblas_require_kernel(call, TGBLAS_UNAVAILABLE);
    tgblas_scalar scalar = tgblas_value(TGBLAS_Z, value.re, value.im);
    tgblas_prepare_host_scalar(&scalar, to->type);
    tgblas_copy_bytes(call, to->data, &scalar.value, tgblas_bytes_of(to));
    tgblas_wait(call);
}

/* The coefficient in device memory, and not conjugated. A value is written there as a complex
 * number, whose first half serves as a real one. */
TGBLAS_COLD tgblas_scalar tgblas_as_device_scalar(tgblas_call *call, tgblas_coefficient *c) {
    const tgblas_type type = c->view.type;
    if (tgblas_is_on_host(&c->view)) {
        const tgblas_view copy =
            tgblas_temporary(call, tgblas_is_double(call->type) ? TGBLAS_Z : TGBLAS_C, 1, 1, 1);
        if (!tgblas_is_handled(call, TGBLAS_PREFER_KERNEL, tgblas_map_fill(call, c, &copy)))
            tgblas_upload_constant(call, &copy, c->value);
        return tgblas_scalar_at(type, copy.data, TGBLAS_IN_DEVICE_MEMORY);
    }
    tgblas_resolve_conjugate(call, &c->view);
    return tgblas_scalar_at(type, c->view.data, TGBLAS_IN_DEVICE_MEMORY);
}

/* For a routine with one scalar, which stays on the host or the device as it was given. */
static inline tgblas_scalar tgblas_as_scalar(tgblas_call *call, tgblas_coefficient *c) {
    if (tgblas_is_on_host(&c->view)) return tgblas_value(c->view.type, c->value.re, c->value.im);
    return c->view.flags & TGBLAS_CONJUGATED
               ? tgblas_as_device_scalar(call, c)
               : tgblas_scalar_at(c->view.type, c->view.data, TGBLAS_IN_DEVICE_MEMORY);
}

typedef struct {
    tgblas_scalar alpha, beta;
} tgblas_scalars;

/* cuBLAS has one pointer mode for both scalars, so if either is on the device, both are. */
static inline tgblas_scalars tgblas_as_scalars(tgblas_call *call, tgblas_coefficient *alpha,
                                               tgblas_coefficient *beta) {
    const bool same_side = tgblas_is_on_host(&alpha->view) == tgblas_is_on_host(&beta->view);
    const tgblas_scalars both = {
        same_side ? tgblas_as_scalar(call, alpha) : tgblas_as_device_scalar(call, alpha),
        same_side ? tgblas_as_scalar(call, beta) : tgblas_as_device_scalar(call, beta)};
    return both;
}

/* In alpha A B + beta C with inner dimension k, the product vanishes if k or alpha is 0. This then
 * sets both to 0, because some cuBLAS routines test only k and others only alpha. */
static inline void tgblas_normalise_zero_product(tgblas_coefficient *alpha, int64_t *k) {
    if (*k && !tgblas_is_known_zero(alpha)) return;
    *alpha = tgblas_by_value(0);
    *k = 0;
}

/* BLAS's quick return: if the product vanishes and beta is 1, every bit of the output stays, even
 * the imaginary part of a Hermitian diagonal. */
static inline bool tgblas_is_quick_return(const tgblas_coefficient *alpha, int64_t k,
                                          const tgblas_coefficient *beta) {
    return (!k || tgblas_is_known_zero(alpha)) && tgblas_is_on_host(&beta->view) &&
           beta->value.re == 1 && beta->value.im == 0;
}

#endif
