/* Macros for code that is both C and C++. The host back end compiles it, and name_source() gives it
 * to a kernel.
 *
 * TGBLAS_HOST_DEVICE_CODE(name, code) leaves the code as it is. With TGBLAS_HOST_DEVICE_TEMPLATE,
 * tgblas_part_type is double on the host. A kernel gets a class template of that type, so that
 * floats need no double arithmetic there. */
#ifndef TGBLAS_OPS_FORMULA_SHARED_CODE_H
#define TGBLAS_OPS_FORMULA_SHARED_CODE_H

#include "../../types/number.h"

#ifdef TGBLAS_HOST
#include <math.h>
typedef double tgblas_part_type;
#define TGBLAS_ON_HOST_ONLY(...) __VA_ARGS__
#else
#define TGBLAS_ON_HOST_ONLY(...)
#endif

#define TGBLAS_HOST_DEVICE_CODE(name, ...)                                                         \
    TGBLAS_ON_HOST_ONLY(__VA_ARGS__)                                                               \
    static inline const char *name##_source(void) { return #__VA_ARGS__; }

#define TGBLAS_HOST_DEVICE_TEMPLATE(name, ...)                                                     \
    TGBLAS_ON_HOST_ONLY(__VA_ARGS__)                                                               \
    static inline const char *name##_source(void) {                                                \
        return "template <class tgblas_part_type> struct " #name " {" #__VA_ARGS__ "};";           \
    }

#endif
