/* The floating-point element types as run-time values, so that the support code is compiled only
 * once. */
#ifndef TESTS_SUPPORT_NUMBER_H
#define TESTS_SUPPORT_NUMBER_H

#include <complex.h>
#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Holds any element without rounding. References are computed in it. */
typedef long double _Complex exact;

/* BLAS's four, and the two 16-bit types. */
typedef enum { TYPE_S, TYPE_D, TYPE_C, TYPE_Z, TYPE_HALF, TYPE_BF16 } number_type;

bool is_complex(number_type type);
size_t size_of(number_type type);
long double epsilon_of(number_type type);
long double largest_of(number_type type);
long double smallest_of(number_type type); /* subnormal */

/* The value of a 16-bit pattern by IEEE 754's formula, and the library's rounding to such a
 * pattern. */
double decode_16_bits(number_type type, uint16_t bits);
uint16_t encode_16_bits(number_type type, float value);

/* Inline, because checking a large factorisation calls these some 10^8 times. */
static inline exact load_number(number_type type, const void *array, int64_t index) {
    switch (type) {
    case TYPE_S: return ((const float *)array)[index];
    case TYPE_D: return ((const double *)array)[index];
    case TYPE_C: return ((const float _Complex *)array)[index];
    case TYPE_Z: return ((const double _Complex *)array)[index];
    default: return decode_16_bits(type, ((const uint16_t *)array)[index]);
    }
}

static inline void store_number(number_type type, void *array, int64_t index, exact value) {
    switch (type) {
    case TYPE_S: ((float *)array)[index] = (float)value; break;
    case TYPE_D: ((double *)array)[index] = (double)value; break;
    case TYPE_C: ((float _Complex *)array)[index] = (float _Complex)value; break;
    case TYPE_Z: ((double _Complex *)array)[index] = (double _Complex)value; break;
    default: ((uint16_t *)array)[index] = encode_16_bits(type, (float)value); break;
    }
}

exact round_to(number_type type, exact value);

/* |re| + |im|, the size by which BLAS ranks and sums complex numbers. */
long double abs1(exact value);

static inline bool is_finite(exact value) {
    return isfinite(creall(value)) && isfinite(cimagl(value));
}

/* In each part, the two are equal or both NaN. */
bool is_same_number(exact a, exact b);

/* Every test starts from the same seed, so it fails the same way when run alone. */
void seed_random(uint64_t seed);
uint64_t random_bits(void);

/* Each part fills the type's precision and lies in ±[1/4, 1]: no term is too small to be missed. */
exact random_number(number_type type);

#endif
