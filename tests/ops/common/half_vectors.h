/* Runs a check of a level 1 routine on 16-bit vectors of several sizes, through both layers. */
#ifndef TESTS_OPS_COMMON_HALF_VECTORS_H
#define TESTS_OPS_COMMON_HALF_VECTORS_H

#include <inttypes.h>

#include "support/tensor.h"

static const struct {
    int64_t n, incx, incy;
} sizes[] = {{1, 1, 1}, {37, 1, 1}, {37, 2, 3}, {4099, 1, 1}};

typedef enum { POINTER_LAYER, CHECKED, CHECKED_ON_DEVICE, CHECKED_REVERSED, WAYS } way;

typedef struct {
    format format;
    way way;
    int64_t n;
    tensor x, y;
} test_case;

static inline void for_each_case(void (*check)(const test_case *)) {
    static const char *const ways[WAYS] = {"pointer layer", "checked", "checked, on the device",
                                           "checked, reversed"};
    FOR_EACH_16_BITS(f) {
        for (way w = POINTER_LAYER; w < WAYS; w++)
            for (int64_t i = 0; i < COUNT_OF(sizes); i++) {
                const int64_t n = sizes[i].n;
                describe_case("%s, %s, n %" PRId64 ", increments %" PRId64 " and %" PRId64,
                              name_of(f), ways[w], n, sizes[i].incx, sizes[i].incy);
                const tensor x = random_vector(f, n, sizes[i].incx);
                check(&(test_case){f, w, n, x, random_vector(f, n, sizes[i].incy)});
            }
    }
    expect_rest_unchanged();
}

/* An operand of the case `t`, for each layer. */
#define RAW(T, v) ((blas_##T *)t->v.data)
#define VIEW(T, v) blas_slice(T##_view(&t->v), first_of(t), t->n, first_of(t) ? -1 : 1)
static inline int64_t first_of(const test_case *t) {
    return t->way == CHECKED_REVERSED ? t->n - 1 : 0;
}

#endif
