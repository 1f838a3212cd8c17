/* Restores the user's floating-point flags; see ieee_begin.h. */
#ifdef TGBLAS_IEEE_REGION
#undef TGBLAS_IEEE_REGION

#pragma pop_macro("isnan")
#pragma pop_macro("isinf")
#pragma pop_macro("isfinite")
#pragma pop_macro("signbit")

#ifdef __clang__
#if __FINITE_MATH_ONLY__
#pragma clang optimize on
#endif
#pragma clang diagnostic pop
#pragma float_control(pop)
#else
#ifdef __NVCC_DIAG_PRAGMA_SUPPORT__
#pragma nv_diagnostic pop
#endif
#pragma pop_macro("static")
#pragma GCC diagnostic pop
#pragma GCC pop_options
#pragma pop_macro("__FAST_MATH__")
#pragma pop_macro("__FINITE_MATH_ONLY__")
#pragma pop_macro("__ASSOCIATIVE_MATH__")
#pragma pop_macro("__RECIPROCAL_MATH__")
#pragma pop_macro("__NO_SIGNED_ZEROS__")
#pragma pop_macro("__NO_TRAPPING_MATH__")
#pragma pop_macro("__NO_MATH_ERRNO__")
#endif

#endif
