/* Scalars and results of checked calls, which may be on the host or on the device. */
#ifndef TGBLAS_VIEW_COEFFICIENT_H
#define TGBLAS_VIEW_COEFFICIENT_H

#include "../pointer/scalar.h"
#include "slice.h"

/* A scalar such as alpha: a device view of one element, or of one for each matrix; or if that is
 * marked TGBLAS_ON_HOST, a value. */
typedef struct {
    tgblas_view view;
    tgblas_number value;
} tgblas_coefficient;

/* How a macro hands one over. A number has no anchor. */
typedef struct {
    tgblas_ref ref;
    tgblas_number value;
} tgblas_coefficient_ref;

static inline tgblas_coefficient_ref tgblas_given_on_device(tgblas_ref ref) {
    const tgblas_coefficient_ref given = {ref, {0, 0}};
    return given;
}

static inline tgblas_coefficient_ref tgblas_given_by_value(tgblas_scalar number) {
    const tgblas_coefficient_ref given = {{NULL, number.type},
                                          {number.value.z.x, number.value.z.y}};
    return given;
}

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

static inline tgblas_coefficient tgblas_by_value(double value) {
    const tgblas_coefficient known = {tgblas_on_host(TGBLAS_D, NULL), {value, 0}};
    return known;
}

static inline tgblas_coefficient tgblas_coefficient_of(tgblas_coefficient_ref given) {
    const tgblas_coefficient coefficient = {given.ref.anchor ? tgblas_view_of(given.ref)
                                                             : tgblas_on_host(given.ref.kind, NULL),
                                            given.value};
    return coefficient;
}

/* Whether each matrix has its own. cuBLAS never sees such a coefficient. */
static inline bool tgblas_is_per_matrix(const tgblas_coefficient *c) { return c->view.count > 1; }

static inline bool tgblas_is_known_zero(const tgblas_coefficient *c) {
    return tgblas_is_on_host(&c->view) && tgblas_is_zero(c->value);
}

/* BLAS would make such a coefficient complex, and then its 0 meets an infinity in the other part.
 */
static inline bool tgblas_is_real_for(const tgblas_coefficient *c, const tgblas_view *v) {
    return tgblas_is_complex(v->type) && !tgblas_is_complex(c->view.type);
}

static inline void tgblas_conjugate_coefficient(tgblas_coefficient *c) {
    if (!tgblas_is_complex(c->view.type)) return;
    c->value.im = -c->value.im;
    if (!tgblas_is_on_host(&c->view)) c->view = tgblas_conjugated(c->view);
}

/* A result is handed over as a tgblas_ref too. If it is a host pointer, that is the anchor. */
static inline tgblas_ref tgblas_ref_to_host(tgblas_type type, void *pointer) {
    return tgblas_ref_to(type | TGBLAS_POINTER, tgblas_result(type, pointer).given);
}

static inline tgblas_view tgblas_result_of(tgblas_ref given) {
    return given.kind & TGBLAS_POINTER ? tgblas_on_host(given.kind & TGBLAS_TYPES, given.anchor)
                                       : tgblas_view_of(given);
}

#endif
