/* The four element types as run-time values, so that the support code is compiled only once. */
#ifndef TESTS_SUPPORT_NUMBER_H
#define TESTS_SUPPORT_NUMBER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Holds any element without rounding. References are computed in it. */
typedef long double _Complex exact;

typedef enum { TYPE_S, TYPE_D, TYPE_C, TYPE_Z } number_type;

bool is_complex(number_type type);
size_t size_of(number_type type);
long double epsilon_of(number_type type);
long double largest_of(number_type type);
long double smallest_of(number_type type); /* subnormal */

exact load_number(number_type type, const void *array, int64_t index);
void store_number(number_type type, void *array, int64_t index, exact value);
exact round_to(number_type type, exact value);

/* |re| + |im|, the size by which BLAS ranks and sums complex numbers. */
long double abs1(exact value);

/* Every test starts from the same seed, so it fails the same way when run alone. */
void seed_random(uint64_t seed);
uint64_t random_bits(void);

/* Each part fills the type's precision and lies in ±[1/4, 1]: no term is too small to be missed. */
exact random_number(number_type type);

#endif
