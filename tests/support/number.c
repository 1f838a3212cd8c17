#include "number.h"

#include <float.h>

#include <tgblas/types/low_precision.h>

static uint64_t random_state;

static const struct {
    size_t size;
    long double epsilon, largest, smallest;
} properties[] = {
    [TYPE_S] = {sizeof(float), FLT_EPSILON, FLT_MAX, FLT_TRUE_MIN},
    [TYPE_D] = {sizeof(double), DBL_EPSILON, DBL_MAX, DBL_TRUE_MIN},
    [TYPE_C] = {2 * sizeof(float), FLT_EPSILON, FLT_MAX, FLT_TRUE_MIN},
    [TYPE_Z] = {2 * sizeof(double), DBL_EPSILON, DBL_MAX, DBL_TRUE_MIN},
    [TYPE_HALF] = {sizeof(uint16_t), 0x1p-10L, 65504, 0x1p-24L},
    [TYPE_BF16] = {sizeof(uint16_t), 0x1p-7L, 0x1.fep127L, 0x1p-133L},
};

bool is_complex(number_type type) { return type == TYPE_C || type == TYPE_Z; }
size_t size_of(number_type type) { return properties[type].size; }
long double epsilon_of(number_type type) { return properties[type].epsilon; }
long double largest_of(number_type type) { return properties[type].largest; }
long double smallest_of(number_type type) { return properties[type].smallest; }

double decode_16_bits(number_type type, uint16_t bits) {
    const int32_t width = type == TYPE_HALF ? 10 : 7, top = 0x7fff >> width, bias = top / 2;
    const int32_t exponent = (bits & 0x7fff) >> width, fraction = bits & ((1 << width) - 1);
    const double sign = bits & 0x8000 ? -1 : 1;
    if (exponent == top) return fraction ? NAN : sign * INFINITY;
    if (exponent == 0) return sign * ldexp(fraction, 1 - bias - width);
    return sign * ldexp(fraction + (1 << width), exponent - bias - width);
}

uint16_t encode_16_bits(number_type type, float value) {
    return type == TYPE_HALF ? blas_half_from_float(value).bits : blas_bf16_from_float(value).bits;
}

exact round_to(number_type type, exact value) {
    switch (type) {
    case TYPE_S: return (float)value;
    case TYPE_D: return (double)value;
    case TYPE_C: return (float _Complex)value;
    case TYPE_Z: return (double _Complex)value;
    default: return decode_16_bits(type, encode_16_bits(type, (float)value));
    }
}

static bool is_same_part(long double a, long double b) { return a == b || (isnan(a) && isnan(b)); }

bool is_same_number(exact a, exact b) {
    return is_same_part(creall(a), creall(b)) && is_same_part(cimagl(a), cimagl(b));
}

long double abs1(exact value) { return fabsl(creall(value)) + fabsl(cimagl(value)); }

void seed_random(uint64_t seed) { random_state = seed; }

/* SplitMix64, which gives the same sequence with every C library. */
uint64_t random_bits(void) {
    random_state += 0x9e3779b97f4a7c15U;
    uint64_t bits = random_state;
    bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111ebU;
    return bits ^ (bits >> 31U);
}

static long double random_part(void) {
    const uint64_t bits = random_bits();
    const long double size = 0.25L + 0.75L * ldexpl((long double)bits, -64);
    return bits & 1U ? size : -size;
}

exact random_number(number_type type) {
    const long double re = random_part();
    return round_to(type, re + random_part() * I);
}
