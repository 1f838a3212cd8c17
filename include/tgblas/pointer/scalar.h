/* The pointer layer's scalar arguments and results, which the user may pass by value or by
 * pointer. */
#ifndef TGBLAS_POINTER_SCALAR_H
#define TGBLAS_POINTER_SCALAR_H

#include "../types/inspect.h"

typedef enum {
    TGBLAS_BY_VALUE = 1,       /* needs the handle in host mode */
    TGBLAS_BY_POINTER = 2,     /* follows the handle's pointer mode */
    TGBLAS_IN_HOST_MEMORY = 4, /* this and the next: a pointer that sets the mode */
    TGBLAS_IN_DEVICE_MEMORY = 8
} tgblas_passing;

typedef struct {
    /* Aligned as cuBLAS needs. The real part comes first, so it serves as a real number too. */
    union {
        cuDoubleComplex z;
        cuComplex c;
        int integer;
    } value;
    tgblas_out at; /* the pointer that is passed to cuBLAS */
    void *given;   /* the user's pointer */
    tgblas_type type;
    tgblas_passing passing;
    int64_t is_result; /* 64 bits, as padding here would slow down a copy */
} tgblas_scalar;

/* The initialisers in this file are positional so that each scalar is built in place, for speed. */
static inline tgblas_scalar tgblas_value(tgblas_type type, double re, double im) {
    const tgblas_scalar scalar = {{{re, im}}, NULL, NULL, type, TGBLAS_BY_VALUE, false};
    return scalar;
}

static inline tgblas_scalar tgblas_scalar_at(tgblas_type type, void *pointer,
                                             tgblas_passing passing) {
    const tgblas_scalar scalar = {{{0, 0}}, pointer, pointer, type, passing, false};
    return scalar;
}

static inline tgblas_scalar tgblas_pointer(tgblas_type type, const void *pointer) {
    return tgblas_scalar_at(type, tgblas_at(type, pointer, 0), TGBLAS_BY_POINTER);
}

/* A pointer to a result. The user's variable may be uninitialised, and a failed call leaves it so.
 * This hides that from the compiler, which would otherwise warn in the user's code. */
static inline tgblas_scalar tgblas_result(tgblas_type type, void *pointer) {
    TGBLAS_ASSUME_WRITTEN(pointer);
    const tgblas_scalar result = {{{0, 0}}, pointer, pointer, type, TGBLAS_BY_POINTER, true};
    return result;
}

/* TGBLAS_TO_SCALAR selects one of these. Each takes its exact type, so that -Wconversion is
 * silent. */
static inline tgblas_scalar tgblas_float_value(float v) {
    return tgblas_value(TGBLAS_D, (double)v, 0);
}
static inline tgblas_scalar tgblas_double_value(double v) { return tgblas_value(TGBLAS_D, v, 0); }
static inline tgblas_scalar tgblas_wide_value(long double v) {
    return tgblas_value(TGBLAS_D, (double)v, 0);
}
static inline tgblas_scalar tgblas_cfloat_value(cuComplex v) {
    return tgblas_value(TGBLAS_Z, (double)v.x, (double)v.y);
}
static inline tgblas_scalar tgblas_cdouble_value(cuDoubleComplex v) {
    return tgblas_value(TGBLAS_Z, v.x, v.y);
}
static inline tgblas_scalar tgblas_complex_value(tgblas_type type, const void *v) {
    const tgblas_number number = tgblas_load(type, v, 0);
    return tgblas_value(TGBLAS_Z, number.re, number.im);
}
static inline tgblas_scalar tgblas_float_pointer(const void *p) {
    return tgblas_pointer(TGBLAS_S, p);
}
static inline tgblas_scalar tgblas_double_pointer(const void *p) {
    return tgblas_pointer(TGBLAS_D, p);
}
static inline tgblas_scalar tgblas_cfloat_pointer(const void *p) {
    return tgblas_pointer(TGBLAS_C, p);
}
static inline tgblas_scalar tgblas_cdouble_pointer(const void *p) {
    return tgblas_pointer(TGBLAS_Z, p);
}
static inline tgblas_scalar tgblas_half_pointer(const void *p) {
    return tgblas_pointer(TGBLAS_H, p);
}
static inline tgblas_scalar tgblas_bf16_pointer(const void *p) {
    return tgblas_pointer(TGBLAS_B, p);
}
static inline tgblas_scalar tgblas_int_pointer(const void *p) {
    return tgblas_pointer(TGBLAS_INT, p);
}
static inline tgblas_scalar tgblas_c99_float_value(tgblas_c99_float v) {
    return tgblas_complex_value(TGBLAS_C, &v);
}
static inline tgblas_scalar tgblas_c99_double_value(tgblas_c99_double v) {
    return tgblas_complex_value(TGBLAS_Z, &v);
}

static inline bool tgblas_is_int(double value) {
    return value >= INT32_MIN && value <= INT32_MAX && value == (double)(int32_t)value;
}

/* Converts a scalar that was passed by value, for a routine that takes it as int or in 16 bits. An
 * int must satisfy tgblas_is_int. */
static inline void tgblas_convert_value(tgblas_scalar *scalar, tgblas_type type) {
    if (scalar->passing != TGBLAS_BY_VALUE) return;
    const double value = scalar->value.z.x;
    if (type == TGBLAS_INT)
        scalar->value.integer = (int)value;
    else
        tgblas_store_low_precision(type, &scalar->value, value);
    scalar->type = type;
}

static inline bool tgblas_is_misaligned(const tgblas_scalar *scalar) {
    return tgblas_is_complex(scalar->type) &&
           !tgblas_is_aligned(scalar->given, tgblas_size_of(scalar->type));
}

/* Points .at to host memory that cuBLAS can read. A value is converted to the operands' precision,
 * unless tgblas_convert_value has converted it. A C99 complex number may be less aligned than
 * cuComplex, which would crash cuBLAS, so it is copied. */
static inline void tgblas_prepare_host_scalar(tgblas_scalar *scalar, tgblas_type operands) {
    if (scalar->passing == TGBLAS_BY_VALUE) {
        const cuDoubleComplex z = scalar->value.z;
        if (!tgblas_is_double(operands) && !(scalar->type & (TGBLAS_16 | TGBLAS_INT)))
            scalar->value.c = make_cuComplex((float)z.x, (float)z.y);
        scalar->at = &scalar->value;
    } else if (tgblas_is_misaligned(scalar)) {
        memcpy(&scalar->value, scalar->given, (size_t)tgblas_size_of(scalar->type));
        scalar->at = &scalar->value;
    }
}

/* Copies a result to the user's variable, if cuBLAS wrote it to the aligned copy. */
static inline void tgblas_copy_out_result(const tgblas_scalar *result) {
    if ((void *)result->at != result->given)
        memcpy(result->given, &result->value, (size_t)tgblas_size_of(result->type));
}

#endif
