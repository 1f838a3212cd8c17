/* Every element type as a run-time value, described apart from the library's own table. */
#ifndef TESTS_OPS_FORMULA_ELEMENTS_H
#define TESTS_OPS_FORMULA_ELEMENTS_H

#include "support/number.h"

/* Each converts to those after it. */
typedef enum { INTEGER, REAL, COMPLEX } family;

/* clang-format off */
typedef enum {
    INT8, UINT8, INT16, UINT16, INT32, INT64, HALF, BF16, FLOAT, DOUBLE, CFLOAT, CDOUBLE, TYPES
} element_type;
/* clang-format on */

typedef struct {
    const char *name;
    family family;
    int64_t size;
    long double least, most, epsilon, tiniest; /* the last is subnormal */
} format;

extern const format formats[TYPES];

exact load_element(element_type type, const void *array, int64_t index);

/* For an integer type, the value must be in range. */
void store_element(element_type type, void *array, int64_t index, exact value);

/* What a store makes of it: the nearest number, or the truncated and saturated integer. */
exact nearest(element_type type, exact value);

/* Unlike re + im * I, it keeps infinities and the signs of zeros. */
exact from_parts(long double re, long double im);

#endif
