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

/* For large functions. Inlined at each of a file's calls they would gain a few nanoseconds and
 * multiply its compile time. Unoptimised, only `inline` keeps unused ones out. */
#ifdef __OPTIMIZE__
#define TGBLAS_NOINLINE static __attribute__((noinline, unused))
#else
#define TGBLAS_NOINLINE static inline
#endif

/* For the shortest calls. Out of line they copy their scalars, just written, which stalls a
 * processor until the last launch has left its store buffer. */
#ifdef __OPTIMIZE__
#define TGBLAS_ALWAYS_INLINE static inline __attribute__((always_inline))
#else
#define TGBLAS_ALWAYS_INLINE static inline
#endif

/* TGBLAS_NOINLINE, where a few nanoseconds do not matter: optimising for size compiles sooner
 * still. No public call may always reach one, or gcc takes the user's code after it to be cold too.
 */
#define TGBLAS_COLD __attribute__((cold)) TGBLAS_NOINLINE

#ifdef __cplusplus
#define TGBLAS_C_LINKAGE extern "C"
#else
#define TGBLAS_C_LINKAGE extern
#endif

/* Heads the definition of a function that users' code calls, by name or through a macro. Where it
 * is compiled elsewhere, the body goes to a function that nothing calls, and is only parsed. */
#if defined(TGBLAS_IMPLEMENTATION)
#define TGBLAS_API(result, name, ...)                                                              \
    TGBLAS_C_LINKAGE result name(__VA_ARGS__) TGBLAS_EXPORTED_AS(name);                            \
    result name(__VA_ARGS__)
#elif defined(TGBLAS_EXTERN)
#define TGBLAS_API(result, name, ...)                                                              \
    TGBLAS_C_LINKAGE result name(__VA_ARGS__) TGBLAS_EXPORTED_AS(name);                            \
    static inline result tgblas_unused_##name(__VA_ARGS__)
#else
#define TGBLAS_API(result, name, ...) TGBLAS_NOINLINE result name(__VA_ARGS__)
#endif

#endif
