/* Code that is kept as text, for the kernels' compiler. It stands in braces, so that clang-format
 * lays it out as it does any other, unless it opens with a function. Comments do not reach
 * the text, and it can hold no directive. */
#ifndef TGBLAS_TYPES_SOURCE_H
#define TGBLAS_TYPES_SOURCE_H

/* A piece of CUDA C++, which name() returns. ISO C ends a string at 4095 characters, so a long
 * kernel is several pieces. */
#define TGBLAS_SOURCE(name, ...)                                                                   \
    static inline const char *name(void) { return "extern \"C++\" " #__VA_ARGS__; }

/* Defines a struct or an enum for the host, and name_source() as a piece that does so for kernels.
 */
#define TGBLAS_SHARED(keyword, name, ...)                                                          \
    typedef keyword __VA_ARGS__ name;                                                              \
    static inline const char *name##_source(void) { return #keyword " " #name #__VA_ARGS__ ";"; }

#endif
