/* Scalars and results of checked calls, which may be on the host or on the device. */
#ifndef TGBLAS_CHECKED_FACTOR_H
#define TGBLAS_CHECKED_FACTOR_H

#include "../pointer/scalar.h"
#include "parts.h"

/* A one-element device view; or, marked TGBLAS_ON_HOST, a value or the address of a result. */
typedef struct {
    tgblas_view view;
    tgblas_number value;
} tgblas_factor;

static inline tgblas_factor tgblas_device_factor(tgblas_view view) {
    const tgblas_factor factor = {view, {0, 0}};
    return factor;
}

static inline tgblas_factor tgblas_host_factor(tgblas_scalar scalar) {
    const tgblas_factor factor = {
        {scalar.given, 1, 1, 1, 1, 1, 0, {NULL, 0, 0}, NULL, scalar.type, TGBLAS_ON_HOST},
        {scalar.value.z.x, scalar.value.z.y}};
    return factor;
}

/* TGBLAS_TO_ANSWER selects from these, for a view and for a pointer to `type`. */
static inline tgblas_factor tgblas_device_answer(tgblas_type type, tgblas_view view) {
    (void)type;
    return tgblas_device_factor(view);
}

static inline tgblas_factor tgblas_host_answer(tgblas_type type, void *pointer) {
    return tgblas_host_factor(tgblas_result(type, pointer));
}

static inline tgblas_factor tgblas_constant(double value) {
    return tgblas_host_factor(tgblas_double_value(value));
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
