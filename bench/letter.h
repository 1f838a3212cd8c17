/* The types and raw cuBLAS names that go with -DLETTER=S, D, C or Z. */
#ifndef BENCH_LETTER_H
#define BENCH_LETTER_H

#include <tgblas.h>

/* clang-format off */
/*                   number           real    its letter, in norms, in iamax, herk */
#define FACTS_S(X) X(float,           float,  S,          S,        Is,       syrk)
#define FACTS_D(X) X(double,          double, D,          D,        Id,       syrk)
#define FACTS_C(X) X(cuComplex,       float,  S,          Sc,       Ic,       herk)
#define FACTS_Z(X) X(cuDoubleComplex, double, D,          Dz,       Iz,       herk)
/* clang-format on */

#define PASTE(a, b) a##b
#define JOIN(a, b) PASTE(a, b)
#define FACT(pick) JOIN(FACTS_, LETTER)(pick)

#define NUMBER_OF(number, real, real_letter, norm, index, herk) number
#define REAL_OF(number, real, real_letter, norm, index, herk) real
#define REAL_LETTER_OF(number, real, real_letter, norm, index, herk) real_letter
#define NORM_OF(number, real, real_letter, norm, index, herk) norm
#define INDEX_OF(number, real, real_letter, norm, index, herk) index
#define HERK_OF(number, real, real_letter, norm, index, herk) herk

typedef FACT(NUMBER_OF) number;
typedef FACT(REAL_OF) real;

#define ENTRY(letters, name) JOIN(JOIN(cublas, letters), JOIN(name, _64))
#define RAW(name) ENTRY(LETTER, name)
#define RAW_REAL(name) ENTRY(FACT(REAL_LETTER_OF), name)
#define RAW_NORM(name) ENTRY(FACT(NORM_OF), name)
#define RAW_IAMAX ENTRY(FACT(INDEX_OF), amax)
#define RAW_HERK RAW(FACT(HERK_OF))

#endif
