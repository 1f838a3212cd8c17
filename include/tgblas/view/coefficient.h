/* The scalars (coefficients) and the results of checked calls. Either may be on the host or on the
 * device. */
#ifndef TGBLAS_VIEW_COEFFICIENT_H
#define TGBLAS_VIEW_COEFFICIENT_H

#include "../pointer/scalar.h"
#include "slice.h"

/* A scalar such as alpha. If .view has TGBLAS_ON_HOST, the scalar is .value. Otherwise .view is one
 * element on the device, or one for each matrix of the batch. */
typedef struct {
    tgblas_view view;
    tgblas_number value;
} tgblas_coefficient;

/* A coefficient as a macro passes it. For a number, .ref.anchor is NULL. */
typedef struct {
    tgblas_ref ref;
    tgblas_number value;
} tgblas_coefficient_ref;

static inline tgblas_coefficient_ref tgblas_coefficient_on_device(tgblas_ref ref) {
    const tgblas_coefficient_ref given = {ref, {0, 0}};
    return given;
}

static inline tgblas_coefficient_ref tgblas_coefficient_by_value(tgblas_scalar number) {
    const tgblas_coefficient_ref given = {{NULL, number.type},
                                          {number.value.z.x, number.value.z.y}};
    return given;
}

/* A 1x1 view of host memory. Positional, for the reason given at tgblas_view_of_array. */
static inline tgblas_view tgblas_on_host(tgblas_type type, const void *address) {
    const tgblas_view view = {(void *)(uintptr_t)address,
                              1,
                              1,
                              1,
                              1,
                              1,
                              0,
                              {NULL, 0, 0},
                              NULL,
                              type,
                              TGBLAS_ON_HOST,
                              0,
                              0};
    return view;
}

static inline bool tgblas_is_on_host(const tgblas_view *v) { return v->flags & TGBLAS_ON_HOST; }

/* A real constant as a coefficient. */
TGBLAS_NOINLINE tgblas_coefficient tgblas_by_value(double value) {
    const tgblas_coefficient known = {tgblas_on_host(TGBLAS_D, NULL), {value, 0}};
    return known;
}

static inline tgblas_coefficient tgblas_coefficient_of(tgblas_coefficient_ref given) {
    const tgblas_coefficient coefficient = {
        given.ref.anchor ? tgblas_view_of(given.ref) : tgblas_on_host(given.ref.traits, NULL),
        given.value};
    return coefficient;
}

/* Whether each matrix of the batch has its own value, which no cuBLAS routine supports. */
static inline bool tgblas_is_per_matrix(const tgblas_coefficient *c) { return c->view.count > 1; }

static inline bool tgblas_is_known_zero(const tgblas_coefficient *c) {
    return tgblas_is_on_host(&c->view) && tgblas_is_zero(c->value);
}

/* Whether a real coefficient scales complex elements. BLAS would widen it to complex, and its zero
 * imaginary part times an infinity would give NaN. */
static inline bool tgblas_is_real_for(const tgblas_coefficient *c, const tgblas_view *v) {
    return tgblas_is_complex(v->type) && !tgblas_is_complex(c->view.type);
}

static inline void tgblas_conjugate_coefficient(tgblas_coefficient *c) {
    if (!tgblas_is_complex(c->view.type)) return;
    c->value.im = -c->value.im;
    if (!tgblas_is_on_host(&c->view)) c->view = tgblas_conjugated(c->view);
}

/* A macro passes a result as a tgblas_ref too. For a host pointer, the anchor is that pointer. */
static inline tgblas_ref tgblas_ref_to_host(tgblas_type type, void *pointer) {
    return tgblas_ref_to(type | TGBLAS_POINTER, tgblas_result(type, pointer).given);
}

static inline tgblas_view tgblas_result_of(tgblas_ref given) {
    return given.traits & TGBLAS_POINTER ? tgblas_on_host(given.traits & TGBLAS_TYPES, given.anchor)
                                         : tgblas_view_of(given);
}

#endif
