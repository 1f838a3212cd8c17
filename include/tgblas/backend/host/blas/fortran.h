/* Declaring and calling OpenBLAS's Fortran interface. OpenBLAS's headers would bring <complex.h>'s
 * macro I into the user's code, so each routine is declared where it is used, under a prefixed
 * name. Fortran takes every argument by address, which gives a routine's four versions one function
 * type. Integers have 32 bits. */
#ifndef TGBLAS_BACKEND_HOST_BLAS_FORTRAN_H
#define TGBLAS_BACKEND_HOST_BLAS_FORTRAN_H

#include "../../../types/element.h"
#include "../types.h"

typedef const int32_t *tgblas_f_int;
typedef const char *tgblas_f_flag; /* each adds a size_t length after the last argument */
typedef const void *tgblas_f_in;
typedef void *tgblas_f_out;

/* Defines tgblas_f_<family>(type), which returns the routine for that type. */
#define TGBLAS_FORTRAN(family, s, d, c, z, ...)                                                    \
    typedef void tgblas_f_##family##_routine(__VA_ARGS__);                                         \
    extern tgblas_f_##family##_routine tgblas_f_s_##family TGBLAS_SYMBOL(#s "_"),                  \
        tgblas_f_d_##family TGBLAS_SYMBOL(#d "_"), tgblas_f_c_##family TGBLAS_SYMBOL(#c "_"),      \
        tgblas_f_z_##family TGBLAS_SYMBOL(#z "_");                                                 \
    static inline tgblas_f_##family##_routine *tgblas_f_##family(tgblas_type type) {               \
        return type == TGBLAS_S   ? tgblas_f_s_##family                                            \
               : type == TGBLAS_D ? tgblas_f_d_##family                                            \
               : type == TGBLAS_C ? tgblas_f_c_##family                                            \
                                  : tgblas_f_z_##family;                                           \
    }

/* The same, for a family whose names differ in the letter alone. */
#define TGBLAS_FORTRAN_SDCZ(family, ...)                                                           \
    TGBLAS_FORTRAN(family, s##family, d##family, c##family, z##family, __VA_ARGS__)

/* The same, for a family that is symmetric on real numbers and Hermitian on complex ones. */
#define TGBLAS_FORTRAN_HERMITIAN(family, real, ...)                                                \
    TGBLAS_FORTRAN(family, s##real, d##real, c##family, z##family, __VA_ARGS__)

/* TGBLAS_F(n) is the address of an int32_t with the value n, which has been checked to fit. It is
 * valid until the end of the statement. */
typedef struct {
    int32_t at[1];
} tgblas_f_box;

static inline tgblas_f_box tgblas_f_boxed(int64_t n) {
    const tgblas_f_box box = {{(int32_t)n}};
    return box;
}
#define TGBLAS_F(n) (tgblas_f_boxed(n).at)

/* R, for conjugated but not transposed, is an OpenBLAS extension. */
static inline tgblas_f_flag tgblas_f_op(cublasOperation_t op) { return &"NTCR"[op]; }
static inline tgblas_f_flag tgblas_f_uplo(cublasFillMode_t uplo) { return &"LU"[uplo]; }
static inline tgblas_f_flag tgblas_f_diag(cublasDiagType_t diag) { return &"NU"[diag]; }
static inline tgblas_f_flag tgblas_f_side(cublasSideMode_t side) { return &"LR"[side]; }

/* A constant in the type's precision, whose address serves as a real or a complex scalar. */
typedef struct {
    double at[2];
} tgblas_f_scalar;

static inline tgblas_f_scalar tgblas_f_constant(tgblas_type type, tgblas_number value) {
    tgblas_f_scalar scalar = {{0, 0}};
    tgblas_store(type, scalar.at, 0, value);
    return scalar;
}
#define TGBLAS_F_REAL(type, value) (tgblas_f_constant(type, tgblas_number_of(value, 0)).at)

#endif
