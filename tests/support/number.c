#include "number.h"

#include <complex.h>
#include <float.h>
#include <math.h>

static uint64_t random_state;

static bool is_double(number_type type) { return type == TYPE_D || type == TYPE_Z; }

bool is_complex(number_type type) { return type == TYPE_C || type == TYPE_Z; }

size_t size_of(number_type type) {
    const size_t part = is_double(type) ? sizeof(double) : sizeof(float);
    return is_complex(type) ? 2 * part : part;
}

long double epsilon_of(number_type type) { return is_double(type) ? DBL_EPSILON : FLT_EPSILON; }

long double largest_of(number_type type) { return is_double(type) ? DBL_MAX : FLT_MAX; }
long double smallest_of(number_type type) { return is_double(type) ? DBL_TRUE_MIN : FLT_TRUE_MIN; }

exact load_number(number_type type, const void *array, int64_t index) {
    switch (type) {
    case TYPE_S: return ((const float *)array)[index];
    case TYPE_D: return ((const double *)array)[index];
    case TYPE_C: return ((const float _Complex *)array)[index];
    default: return ((const double _Complex *)array)[index];
    }
}

void store_number(number_type type, void *array, int64_t index, exact value) {
    switch (type) {
    case TYPE_S: ((float *)array)[index] = (float)value; break;
    case TYPE_D: ((double *)array)[index] = (double)value; break;
    case TYPE_C: ((float _Complex *)array)[index] = (float _Complex)value; break;
    default: ((double _Complex *)array)[index] = (double _Complex)value; break;
    }
}

exact round_to(number_type type, exact value) {
    const exact rounded = is_double(type) ? (double _Complex)value : (float _Complex)value;
    return is_complex(type) ? rounded : creall(rounded);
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
