/* Where the library's functions are compiled. By default each source file compiles those that it
 * calls. With TGBLAS_EXTERN, the one file that defines TGBLAS_IMPLEMENTATION does it for all. */
#ifndef TGBLAS_TYPES_LINKAGE_H
#define TGBLAS_TYPES_LINKAGE_H

#include "../version.h"

#ifdef TGBLAS_HOST
#define TGBLAS_BACKEND "host"
#else
#define TGBLAS_BACKEND "cuda"
#endif

#define TGBLAS_QUOTED(text) #text
#define TGBLAS_EXPANDED_AND_QUOTED(text) TGBLAS_QUOTED(text)

/* Ends a declaration with the C name to link it to. An assembler name is taken as it is, but Mach-O
 * starts every C symbol with an underscore. */
#define TGBLAS_SYMBOL(name) __asm__(TGBLAS_EXPANDED_AND_QUOTED(__USER_LABEL_PREFIX__) name)

/* Ends a declaration with the function's name for the linker, such as tgblas_check_cuda_0_3. Code
 * for two back ends or versions can then share a process, and cannot be linked to each other. */
#define TGBLAS_EXPORTED_AS(name)                                                                   \
    TGBLAS_SYMBOL(#name "_" TGBLAS_BACKEND "_" TGBLAS_EXPANDED_AND_QUOTED(                         \
        TGBLAS_VERSION_MAJOR) "_" TGBLAS_EXPANDED_AND_QUOTED(TGBLAS_VERSION_MINOR))

/* For large functions. Inlining them at every call would gain a few nanoseconds and multiply the
 * compile time. Without optimisation, `inline` is what keeps unused functions out of the object
 * file. */
#ifdef __OPTIMIZE__
#define TGBLAS_NOINLINE static __attribute__((noinline, unused))
#else
#define TGBLAS_NOINLINE static inline
#endif

/* For the shortest calls. Out of line they would copy scalars that were just written, which stalls
 * the CPU until the previous launch has left its store buffer. */
#ifdef __OPTIMIZE__
#define TGBLAS_ALWAYS_INLINE static inline __attribute__((always_inline))
#else
#define TGBLAS_ALWAYS_INLINE static inline
#endif

/* Like TGBLAS_NOINLINE, where a few nanoseconds do not matter. Cold code is optimised for size,
 * which compiles faster. No public call may reach a cold function unconditionally, or gcc treats
 * the user's code after the call as cold too. */
#define TGBLAS_COLD __attribute__((cold)) TGBLAS_NOINLINE

/* For a loop over elements that runs after a cold call, such as tgblas_workspace. gcc would
 * otherwise optimise it for size too. */
#define TGBLAS_HOT __attribute__((hot)) TGBLAS_NOINLINE

#ifdef __cplusplus
#define TGBLAS_C_LINKAGE extern "C"
#else
#define TGBLAS_C_LINKAGE extern
#endif

/* A function that users' code calls, by name or through a macro, is declared and defined as
 *
 *     TGBLAS_API cublasStatus_t tgblas_trim(...) TGBLAS_EXPORT(tgblas_trim);
 *     ...
 *     #if TGBLAS_DEFINES_API
 *     TGBLAS_API cublasStatus_t tgblas_trim(...) { ... }
 *     #endif
 *
 * A header has its declarations first, and all its definitions in one such block. Where the public
 * call is a function, such as blas_trim, a macro of the same name adds the caller's source line. */
#if defined(TGBLAS_IMPLEMENTATION) || defined(TGBLAS_EXTERN)
#define TGBLAS_API TGBLAS_C_LINKAGE
#define TGBLAS_EXPORT(name) TGBLAS_EXPORTED_AS(name)
#else
#define TGBLAS_API TGBLAS_NOINLINE
#define TGBLAS_EXPORT(name)
#endif

#if defined(TGBLAS_EXTERN) && !defined(TGBLAS_IMPLEMENTATION)
#define TGBLAS_DEFINES_API 0
#else
#define TGBLAS_DEFINES_API 1
#endif

#endif
