#include "elements.h"

#include <complex.h>
#include <float.h>
#include <math.h>

const format formats[TYPES] = {
    {"int8_t", INTEGER, 1, INT8_MIN, INT8_MAX, 0, 0},
    {"uint8_t", INTEGER, 1, 0, UINT8_MAX, 0, 0},
    {"int16_t", INTEGER, 2, INT16_MIN, INT16_MAX, 0, 0},
    {"uint16_t", INTEGER, 2, 0, UINT16_MAX, 0, 0},
    {"int", INTEGER, 4, INT32_MIN, INT32_MAX, 0, 0},
    {"int64_t", INTEGER, 8, INT64_MIN, INT64_MAX, 0, 0},
    {"blas_half", REAL, 2, -65504, 65504, 0x1p-10L, 0x1p-24L},
    {"blas_bf16", REAL, 2, -0x1.fep127L, 0x1.fep127L, 0x1p-7L, 0x1p-133L},
    {"float", REAL, 4, -FLT_MAX, FLT_MAX, FLT_EPSILON, FLT_TRUE_MIN},
    {"double", REAL, 8, -DBL_MAX, DBL_MAX, DBL_EPSILON, DBL_TRUE_MIN},
    {"cuComplex", COMPLEX, 8, -FLT_MAX, FLT_MAX, FLT_EPSILON, FLT_TRUE_MIN},
    {"cuDoubleComplex", COMPLEX, 16, -DBL_MAX, DBL_MAX, DBL_EPSILON, DBL_TRUE_MIN},
};

exact load_element(element_type type, const void *array, int64_t index) {
    switch (type) {
    case INT8: return ((const int8_t *)array)[index];
    case UINT8: return ((const uint8_t *)array)[index];
    case INT16: return ((const int16_t *)array)[index];
    case UINT16: return ((const uint16_t *)array)[index];
    case INT32: return ((const int32_t *)array)[index];
    case INT64: return (long double)((const int64_t *)array)[index];
    case HALF: return load_number(TYPE_HALF, array, index);
    case BF16: return load_number(TYPE_BF16, array, index);
    default: return load_number((number_type)(type - FLOAT), array, index);
    }
}

void store_element(element_type type, void *array, int64_t index, exact value) {
    const long double re = creall(value);
    switch (type) {
    case INT8: ((int8_t *)array)[index] = (int8_t)re; break;
    case UINT8: ((uint8_t *)array)[index] = (uint8_t)re; break;
    case INT16: ((int16_t *)array)[index] = (int16_t)re; break;
    case UINT16: ((uint16_t *)array)[index] = (uint16_t)re; break;
    case INT32: ((int32_t *)array)[index] = (int32_t)re; break;
    case INT64: ((int64_t *)array)[index] = (int64_t)re; break;
    case HALF: store_number(TYPE_HALF, array, index, value); break;
    case BF16: store_number(TYPE_BF16, array, index, value); break;
    default: store_number((number_type)(type - FLOAT), array, index, value);
    }
}

exact nearest(element_type type, exact value) {
    const format *const to = &formats[type];
    const long double re = creall(value);
    if (type >= FLOAT) return round_to((number_type)(type - FLOAT), value);
    if (to->family == INTEGER)
        return isnan(re) ? 0 : (long double)(int64_t)fminl(fmaxl(re, to->least), to->most);
    if (!isfinite(re) || re == 0) return re;
    const long double spacing = fmaxl(ldexpl(to->epsilon, ilogbl(re)), to->tiniest);
    const long double rounded = rintl(re / spacing) * spacing;
    return fabsl(rounded) > to->most ? copysignl(INFINITY, re) : rounded;
}

exact from_parts(long double re, long double im) {
    const union {
        long double parts[2];
        exact whole;
    } number = {{re, im}};
    return number.whole;
}
