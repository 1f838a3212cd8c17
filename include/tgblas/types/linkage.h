/* Where the library's functions are compiled. By default each source file compiles those that it
 * calls. With TGBLAS_EXTERN, the one file that defines TGBLAS_IMPLEMENTATION does it for all. */
#ifndef TGBLAS_TYPES_LINKAGE_H
#define TGBLAS_TYPES_LINKAGE_H

#include "../version.h"
#include "platform.h"

#ifdef TGBLAS_HOST
#define TGBLAS_BACKEND "host"
#else
#define TGBLAS_BACKEND "cuda"
#endif

/* Ends a declaration with the function's name for the linker, such as tgblas_check_cuda_0_3. Code
 * for two back ends or versions can then share a process, and cannot be linked to each other. */
#define TGBLAS_EXPORTED_AS(name)                                                                   \
    TGBLAS_SYMBOL(#name "_" TGBLAS_BACKEND "_" TGBLAS_EXPANDED_AND_QUOTED(                         \
        TGBLAS_VERSION_MAJOR) "_" TGBLAS_EXPANDED_AND_QUOTED(TGBLAS_VERSION_MINOR))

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
