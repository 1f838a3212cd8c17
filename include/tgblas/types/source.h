/* Macros that keep CUDA C++ as a string, for NVRTC to compile at run time.
 *
 * The code is written in braces so that clang-format lays it out like any other, unless it opens
 * with a function. Comments do not reach the string, and the code cannot have preprocessor
 * directives. .ctags.d/ has definitions that let ctags see inside these macros. */
#ifndef TGBLAS_TYPES_SOURCE_H
#define TGBLAS_TYPES_SOURCE_H

/* Defines name(), which returns a source fragment. ISO C limits a string literal to 4095
 * characters, so a long kernel is split into several fragments. */
#define TGBLAS_SOURCE(name, ...)                                                                   \
    static inline const char *name(void) { return "extern \"C++\" " #__VA_ARGS__; }

/* Defines a struct or an enum that the host and the kernels share. name_source() returns the same
 * definition as a source fragment. */
#define TGBLAS_HOST_DEVICE_TYPE(keyword, name, ...)                                                \
    typedef keyword __VA_ARGS__ name;                                                              \
    static inline const char *name##_source(void) { return #keyword " " #name #__VA_ARGS__ ";"; }

#endif
