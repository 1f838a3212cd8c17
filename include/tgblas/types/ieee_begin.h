/* The code between this header and ieee_end.h is compiled with IEEE arithmetic, whatever the user's
 * flags. Under -ffast-math or one of its parts the compiler would otherwise drop the library's
 * tests for NaN, reorder its sums and divide by reciprocals. Each public header brackets its
 * includes with the pair, so neither has an include guard. */

/* gcc reports each such flag in __GCC_IEC_559, and fuses multiply-adds wherever the target has
 * them. clang reports only -ffinite-math-only, so its pragma is unconditional; before version 17
 * that pragma works on x86 alone. */
#if defined(__CUDA_ARCH__)
/* The device pass compiles none of the library. */
#elif defined(__clang__)
#if __clang_major__ >= 17 || (__clang_major__ >= 12 && defined(__x86_64__))
#define TGBLAS_IEEE_REGION
#elif __FINITE_MATH_ONLY__
#error "this clang cannot keep the NaNs that tgblas needs: add -fno-finite-math-only"
#endif
#elif defined(__GCC_IEC_559)
#if __GCC_IEC_559 == 0 || (defined(TGBLAS_HOST) && defined(__FP_FAST_FMA))
#define TGBLAS_IEEE_REGION
#endif
#endif

#ifdef TGBLAS_IEEE_REGION

/* The user's code calls the inline functions of these headers, which must keep the user's flags. */
#include <math.h>
#ifdef __cplusplus
#include <complex>
#endif
#ifndef TGBLAS_HOST
#include <cublas_v2.h>
#endif

#ifdef __clang__
#pragma clang diagnostic push
#if __has_warning("-Wnan-infinity-disabled")
#if !__FINITE_MATH_ONLY__ && !defined(TGBLAS_IEEE_CHECKED)
#define TGBLAS_IEEE_CHECKED
/* No macro reports -fno-honor-nans or -fno-honor-infinities alone, but this warning does. */
#pragma clang diagnostic error "-Wnan-infinity-disabled"
static inline int tgblas_is_special(double x) {
    return __builtin_isnan(x) || __builtin_isinf(x); /* use -f[no-]finite-math-only instead */
}
#endif
#pragma clang diagnostic ignored "-Wnan-infinity-disabled"
#endif
#pragma float_control(precise, on, push)
#pragma clang fp contract(off)
/* In spite of that pragma, clang's optimiser takes every argument and result to be finite. */
#if __FINITE_MATH_ONLY__
#pragma clang optimize off
#endif
#else
/* The optimize pragma changes these macros, and pop_options does not restore them. */
#pragma push_macro("__FAST_MATH__")
#pragma push_macro("__FINITE_MATH_ONLY__")
#pragma push_macro("__ASSOCIATIVE_MATH__")
#pragma push_macro("__RECIPROCAL_MATH__")
#pragma push_macro("__NO_SIGNED_ZEROS__")
#pragma push_macro("__NO_TRAPPING_MATH__")
#pragma push_macro("__NO_MATH_ERRNO__")
#pragma GCC push_options
#pragma GCC diagnostic push
#pragma push_macro("static")
#ifdef __NVCC_DIAG_PRAGMA_SUPPORT__
#pragma nv_diagnostic push
#pragma nv_diag_suppress 1675, 1835 /* nvcc passes on to gcc the pragma and attributes below */
#endif
/* On x86, -ffinite-math-only also turns off -mieee-fp, and then NaN < 1 is true. Neither pragma
 * turns that on again past the first function, so each function needs the attribute. */
#if __FINITE_MATH_ONLY__ && (defined(__x86_64__) || defined(__i386__))
#pragma GCC diagnostic ignored "-Wattributes" /* on static variables */
#define static static __attribute__((target("ieee-fp")))
#endif
#pragma GCC optimize("no-fast-math", "fp-contract=off")
#endif

/* In C++ these are inline functions, which the user's flags have reduced to constants. */
#pragma push_macro("isnan")
#pragma push_macro("isinf")
#pragma push_macro("isfinite")
#pragma push_macro("signbit")
#if defined(__cplusplus) && !defined(isnan)
#define isnan(x) __builtin_isnan(x)
#define isinf(x) __builtin_isinf(x)
#define isfinite(x) __builtin_isfinite(x)
#define signbit(x) __builtin_signbit(x)
#endif

#endif
