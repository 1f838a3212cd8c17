/* Scalars and results of checked calls, which may be on the host or on the device. */
#ifndef TGBLAS_CHECKED_VIEWS_FACTOR_H
#define TGBLAS_CHECKED_VIEWS_FACTOR_H

#include "../../pointer/scalar.h"
#include "parts.h"

/* A one-element device view; or, marked TGBLAS_ON_HOST, a value or the address of a result. */
typedef struct {
    tgblas_view view;
    tgblas_number value;
} tgblas_factor;

/* How a macro hands over a scalar. One that is a number has no anchor. */
typedef struct {
    tgblas_ref ref;
    tgblas_number value;
} tgblas_factor_ref;

static inline tgblas_factor_ref tgblas_device_factor(tgblas_ref ref) {
    const tgblas_factor_ref given = {ref, {0, 0}};
    return given;
}

static inline tgblas_factor_ref tgblas_number_factor(tgblas_scalar number) {
    const tgblas_factor_ref given = {{NULL, number.type}, {number.value.z.x, number.value.z.y}};
    return given;
}

static inline tgblas_factor tgblas_host_factor(tgblas_type type, const void *address,
                                               tgblas_number value) {
    const tgblas_factor factor = {
        {tgblas_at(type, address, 0), 1, 1, 1, 1, 1, 0, {NULL, 0, 0}, NULL, type, TGBLAS_ON_HOST},
        value};
    return factor;
}

static inline tgblas_factor tgblas_constant(double value) {
    return tgblas_host_factor(TGBLAS_D, NULL, tgblas_number_of(value, 0));
}

TGBLAS_OUTLINED tgblas_factor tgblas_factor_of(tgblas_factor_ref given) {
    if (!given.ref.anchor) return tgblas_host_factor(given.ref.kind, NULL, given.value);
    const tgblas_factor factor = {tgblas_view_of(given.ref), {0, 0}};
    return factor;
}

/* A result is handed over as a tgblas_ref too. If it is a host pointer, that is the anchor. */
static inline tgblas_ref tgblas_host_answer(tgblas_type type, void *pointer) {
    return tgblas_ref_to(type | TGBLAS_POINTER, tgblas_result(type, pointer).given);
}

static inline tgblas_factor tgblas_answer_of(tgblas_ref given) {
    const tgblas_number none = {0, 0};
    return given.kind & TGBLAS_POINTER
               ? tgblas_host_factor(given.kind & TGBLAS_TYPES, given.anchor, none)
               : tgblas_factor_of(tgblas_device_factor(given));
}

static inline bool tgblas_is_on_host(const tgblas_factor *factor) {
    return factor->view.marks & TGBLAS_ON_HOST;
}

static inline bool tgblas_is_known_zero(const tgblas_factor *factor) {
    return tgblas_is_on_host(factor) && tgblas_is_zero(factor->value);
}

static inline void tgblas_conjugate_factor(tgblas_factor *factor) {
    if (!tgblas_is_complex(factor->view.type)) return;
    factor->value.im = -factor->value.im;
    if (!tgblas_is_on_host(factor)) factor->view = tgblas_conjugated(factor->view);
}

#endif
