/* The element type of this build of the adapter (-DLETTER_s, _d, _c or _z) and its names. */
#ifndef NETLIB_ELEMENT_H
#define NETLIB_ELEMENT_H

#if defined(LETTER_s)
typedef float element;
typedef float real;
#define LETTER s
#define NORM_LETTERS s
#elif defined(LETTER_d)
typedef double element;
typedef double real;
#define LETTER d
#define NORM_LETTERS d
#elif defined(LETTER_c)
typedef float _Complex element;
typedef float real;
#define LETTER c
#define NORM_LETTERS sc
#define REAL_SCALAR_LETTERS cs
#define IS_COMPLEX
#elif defined(LETTER_z)
typedef double _Complex element;
typedef double real;
#define LETTER z
#define NORM_LETTERS dz
#define REAL_SCALAR_LETTERS zd
#define IS_COMPLEX
#else
#error "define LETTER_s, LETTER_d, LETTER_c or LETTER_z"
#endif

/* ROUTINE(gemv) is adapter_sgemv_, which stands in for the tester's sgemv_. */
#define PASTE_NAME(before, letters, name) adapter_##before##letters##name##_
#define NAMED(before, letters, name) PASTE_NAME(before, letters, name)
#define ROUTINE(name) NAMED(, LETTER, name)

/* CBLAS(gemv) is adapter_cblas_sgemv. */
#define PASTE_CBLAS_NAME(letter, name) adapter_cblas_##letter##name
#define CBLAS_NAMED(letter, name) PASTE_CBLAS_NAME(letter, name)
#define CBLAS(name) CBLAS_NAMED(LETTER, name)

/* For a routine that netlib names differently on complex numbers. */
#ifdef IS_COMPLEX
#define ROUTINE_OR(real_name, complex_name) ROUTINE(complex_name)
#define CBLAS_OR(real_name, complex_name) CBLAS(complex_name)
#else
#define ROUTINE_OR(real_name, complex_name) ROUTINE(real_name)
#define CBLAS_OR(real_name, complex_name) CBLAS(real_name)
#endif

#endif
