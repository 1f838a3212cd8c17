/* The element types. A type is a run-time value, tgblas_type, so that one plain function serves all
 * types. Everything that depends on the type is generated from the table TGBLAS_ELEMENTS. */
#ifndef TGBLAS_TYPES_ELEMENT_H
#define TGBLAS_TYPES_ELEMENT_H

#include <string.h>

#include "linkage.h"
#include "low_precision.h"
#include "number.h"

#ifdef TGBLAS_HOST
#include "host_complex.h"
#else
#include <cuComplex.h>
#endif

/* An X-macro table. The columns are the type's code, its C type, the suffix of its generated names
 * (blas_array_float), its family, the type of its real part, the type in which it is computed, and
 * its cudaDataType. `_` is passed on to X. */
/* clang-format off */
#define TGBLAS_ELEMENTS(X, _)                                                                          \
    X(_, TGBLAS_S,     float,           float,    REAL,    TGBLAS_S,     TGBLAS_S,     CUDA_R_32F)     \
    X(_, TGBLAS_D,     double,          double,   REAL,    TGBLAS_D,     TGBLAS_D,     CUDA_R_64F)     \
    X(_, TGBLAS_C,     cuComplex,       cfloat,   COMPLEX, TGBLAS_S,     TGBLAS_C,     CUDA_C_32F)     \
    X(_, TGBLAS_Z,     cuDoubleComplex, cdouble,  COMPLEX, TGBLAS_D,     TGBLAS_Z,     CUDA_C_64F)     \
    X(_, TGBLAS_H,     blas_half,       half,     REAL,    TGBLAS_H,     TGBLAS_S,     CUDA_R_16F)     \
    X(_, TGBLAS_B,     blas_bf16,       bf16,     REAL,    TGBLAS_B,     TGBLAS_S,     CUDA_R_16BF)    \
    X(_, TGBLAS_E4M3,  blas_fp8_e4m3,   fp8_e4m3, REAL,    TGBLAS_E4M3,  TGBLAS_S,     CUDA_R_8F_E4M3) \
    X(_, TGBLAS_E5M2,  blas_fp8_e5m2,   fp8_e5m2, REAL,    TGBLAS_E5M2,  TGBLAS_S,     CUDA_R_8F_E5M2) \
    X(_, TGBLAS_INT,   int,             int,      INTEGER, TGBLAS_INT,   TGBLAS_INT,   CUDA_R_32I)     \
    X(_, TGBLAS_INT64, int64_t,         int64,    INTEGER, TGBLAS_INT64, TGBLAS_INT64, CUDA_R_64I)     \
    X(_, TGBLAS_I8,    int8_t,          int8,     INTEGER, TGBLAS_I8,    TGBLAS_INT,   CUDA_R_8I)      \
    X(_, TGBLAS_U8,    uint8_t,         uint8,    INTEGER, TGBLAS_U8,    TGBLAS_U8,    CUDA_R_8U)      \
    X(_, TGBLAS_I16,   int16_t,         int16,    INTEGER, TGBLAS_I16,   TGBLAS_I16,   CUDA_R_16I)     \
    X(_, TGBLAS_U16,   uint16_t,        uint16,   INTEGER, TGBLAS_U16,   TGBLAS_U16,   CUDA_R_16U)
/* clang-format on */

/* Each code is one bit, so a set of types is a bit mask. 0 means no type. */
typedef int32_t tgblas_type;

#define TGBLAS_NUMBER_ROW(_, type, ...) type##_ROW,
enum { TGBLAS_ELEMENTS(TGBLAS_NUMBER_ROW, ) TGBLAS_ROWS };
enum { TGBLAS_REAL_FAMILY, TGBLAS_COMPLEX_FAMILY, TGBLAS_INTEGER_FAMILY };

#define TGBLAS_DEFINE_CODE(_, type, ...) type = 1 << type##_ROW,
#define TGBLAS_IF_IN(wanted, type, T, suffix, family, ...)                                         \
    | (TGBLAS_##family##_FAMILY == wanted) << type##_ROW
enum {
    TGBLAS_ELEMENTS(TGBLAS_DEFINE_CODE, ) TGBLAS_TYPES = (1 << TGBLAS_ROWS) - 1,
    TGBLAS_REAL_TYPES = 0 TGBLAS_ELEMENTS(TGBLAS_IF_IN, TGBLAS_REAL_FAMILY),
    TGBLAS_COMPLEX_TYPES = 0 TGBLAS_ELEMENTS(TGBLAS_IF_IN, TGBLAS_COMPLEX_FAMILY),
    TGBLAS_INTEGER_TYPES = 0 TGBLAS_ELEMENTS(TGBLAS_IF_IN, TGBLAS_INTEGER_FAMILY),
    TGBLAS_UNSIGNED_TYPES = TGBLAS_U8 | TGBLAS_U16,

    /* The sets that cuBLAS has routines for. */
    TGBLAS_SD = TGBLAS_S | TGBLAS_D,
    TGBLAS_CZ = TGBLAS_C | TGBLAS_Z,
    TGBLAS_SDCZ = TGBLAS_SD | TGBLAS_CZ,
    TGBLAS_16 = TGBLAS_H | TGBLAS_B,
    TGBLAS_FP8 = TGBLAS_E4M3 | TGBLAS_E5M2,
    TGBLAS_LOW_PRECISION = TGBLAS_16 | TGBLAS_FP8,
    TGBLAS_SD_16 = TGBLAS_SD | TGBLAS_16,
    TGBLAS_SDCZ_16 = TGBLAS_SDCZ | TGBLAS_16,
    TGBLAS_INDICES = TGBLAS_INT | TGBLAS_INT64,
    TGBLAS_COPIED_BY_BLAS = TGBLAS_SDCZ | TGBLAS_INDICES /* cublas?copy moves bits */
};

typedef struct {
    int32_t size;
    tgblas_type real_type, compute_type;
} tgblas_element_info;

/* The type's row of TGBLAS_ELEMENTS, or TGBLAS_ROWS for no type. */
static inline int32_t tgblas_table_row(tgblas_type type) {
    return TGBLAS_TRAILING_ZEROS((uint32_t)type | 1U << TGBLAS_ROWS);
}

/* The last row, of zeros, is for a value that is not a type. */
#define TGBLAS_ELEMENT_INFO(_, type, T, suffix, family, real, compute, cuda)                       \
    {sizeof(T), real, compute},
static inline const tgblas_element_info *tgblas_element_info_of(tgblas_type type) {
    static const tgblas_element_info rows[] = {TGBLAS_ELEMENTS(TGBLAS_ELEMENT_INFO, ){0, 0, 0}};
    return &rows[tgblas_table_row(type)];
}

static inline int64_t tgblas_size_of(tgblas_type type) {
    return tgblas_element_info_of(type)->size;
}
static inline tgblas_type tgblas_real_of(tgblas_type type) {
    return tgblas_element_info_of(type)->real_type;
}

/* The type in which arithmetic is done, and scalars are given. */
static inline tgblas_type tgblas_compute_type(tgblas_type type) {
    return tgblas_element_info_of(type)->compute_type;
}

static inline bool tgblas_is_complex(tgblas_type type) { return type & TGBLAS_COMPLEX_TYPES; }
static inline bool tgblas_is_double(tgblas_type type) { return type & (TGBLAS_D | TGBLAS_Z); }
static inline bool tgblas_is_16(tgblas_type type) { return type & TGBLAS_16; }
static inline bool tgblas_is_fp8(tgblas_type type) { return type & TGBLAS_FP8; }

/* The bits of fraction in a type of TGBLAS_LOW_PRECISION. */
static inline int32_t tgblas_fraction_bits(tgblas_type type) {
    return type == TGBLAS_H      ? TGBLAS_HALF_FRACTION
           : type == TGBLAS_B    ? TGBLAS_BF16_FRACTION
           : type == TGBLAS_E4M3 ? TGBLAS_E4M3_FRACTION
                                 : TGBLAS_E5M2_FRACTION;
}

/* &base[index]. Like strchr, it leaves constness to the caller. */
static inline void *tgblas_at(tgblas_type type, const void *base, int64_t index) {
    return (void *)((uintptr_t)base + (uintptr_t)(index * tgblas_size_of(type)));
}

/* Reads and writes a number of a type of TGBLAS_LOW_PRECISION. */
TGBLAS_NOINLINE float tgblas_load_low_precision(tgblas_type type, const void *from) {
    if (tgblas_is_fp8(type))
        return tgblas_fp8_to_float(*(const uint8_t *)from, tgblas_fraction_bits(type));
    blas_half half = {0};
    memcpy(&half, from, sizeof half);
    const blas_bf16 bf16 = {half.bits};
    return type == TGBLAS_H ? blas_half_to_float(half) : blas_bf16_to_float(bf16);
}

TGBLAS_NOINLINE void tgblas_store_low_precision(tgblas_type type, void *to, double value) {
    const uint16_t bits = tgblas_round_to_format(value, tgblas_fraction_bits(type));
    if (tgblas_is_fp8(type))
        *(uint8_t *)to = (uint8_t)bits;
    else
        memcpy(to, &bits, sizeof bits);
}

/* Reads a real number from host memory of any alignment. An integer type gives NaN. */
static inline double tgblas_load_real(tgblas_type real_type, const void *from) {
    double wide = TGBLAS_NAN;
    float narrow = 0;
    switch (real_type) {
    case TGBLAS_D: memcpy(&wide, from, sizeof wide); return wide;
    case TGBLAS_S: memcpy(&narrow, from, sizeof narrow); return (double)narrow;
    default:
        return real_type & TGBLAS_LOW_PRECISION ? (double)tgblas_load_low_precision(real_type, from)
                                                : wide;
    }
}

/* Writes a real number, with a single rounding. For an integer type nothing is written. */
static inline void tgblas_store_real(tgblas_type real_type, void *to, double value) {
    if (real_type == TGBLAS_D) {
        memcpy(to, &value, sizeof value);
    } else if (real_type == TGBLAS_S) {
        const float narrow = (float)value;
        memcpy(to, &narrow, sizeof narrow);
    } else if (real_type & TGBLAS_LOW_PRECISION) {
        tgblas_store_low_precision(real_type, to, value);
    }
}

/* An element of an integer type, in aligned host memory. */
static inline int64_t tgblas_load_integer(tgblas_type type, const void *from) {
    switch (type) {
    case TGBLAS_I8: return *(const int8_t *)from;
    case TGBLAS_U8: return *(const uint8_t *)from;
    case TGBLAS_I16: return *(const int16_t *)from;
    case TGBLAS_U16: return *(const uint16_t *)from;
    case TGBLAS_INT: return *(const int *)from;
    default: return *(const int64_t *)from;
    }
}

/* base[index] */
static inline tgblas_number tgblas_load(tgblas_type type, const void *base, int64_t index) {
    const tgblas_type real_type = tgblas_real_of(type);
    const void *from = tgblas_at(type, base, index);
    return tgblas_number_of(
        tgblas_load_real(real_type, from),
        tgblas_is_complex(type) ? tgblas_load_real(real_type, tgblas_at(real_type, from, 1)) : 0);
}

/* base[index] = value; a real type drops the imaginary part. */
static inline void tgblas_store(tgblas_type type, void *base, int64_t index, tgblas_number value) {
    const tgblas_type real_type = tgblas_real_of(type);
    void *to = tgblas_at(type, base, index);
    tgblas_store_real(real_type, to, value.re);
    if (tgblas_is_complex(type))
        tgblas_store_real(real_type, tgblas_at(real_type, to, 1), value.im);
}

#endif
