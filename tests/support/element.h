/* For a source that is written once and compiled four times, with -DELEMENT_S, _D, _C or _Z.
 * `element` is the C type and `real` its parts' type; ELEMENT and REAL are their number_types.
 * `cuda_element` is cuBLAS's spelling, and so the type of an array's .data. */
#ifndef TESTS_SUPPORT_ELEMENT_H
#define TESTS_SUPPORT_ELEMENT_H

#include "device.h"

#if defined(ELEMENT_Z)
typedef double _Complex element;
typedef cuDoubleComplex cuda_element;
#define ELEMENT TYPE_Z
#elif defined(ELEMENT_C)
typedef float _Complex element;
typedef cuComplex cuda_element;
#define ELEMENT TYPE_C
#elif defined(ELEMENT_D)
typedef double element;
typedef double cuda_element;
#define ELEMENT TYPE_D
#elif defined(ELEMENT_S)
typedef float element;
typedef float cuda_element;
#define ELEMENT TYPE_S
#else
#error "define ELEMENT_S, ELEMENT_D, ELEMENT_C or ELEMENT_Z"
#endif

#if defined(ELEMENT_D) || defined(ELEMENT_Z)
typedef double real;
#define REAL TYPE_D
#else
typedef float real;
#define REAL TYPE_S
#endif

#if defined(ELEMENT_C) || defined(ELEMENT_Z)
#define ELEMENT_IS_COMPLEX 1
#else
#define ELEMENT_IS_COMPLEX 0
#endif

static inline element random_element(void) { return (element)random_number(ELEMENT); }
static inline real random_real(void) { return (real)random_number(REAL); }

#endif
