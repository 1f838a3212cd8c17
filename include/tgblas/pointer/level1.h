/* Level 1, vectors: cuBLAS's arguments in cuBLAS's order, without the type letter. */
#ifndef TGBLAS_POINTER_LEVEL1_H
#define TGBLAS_POINTER_LEVEL1_H

#include "operands.h"

#define TGBLAS_INDEX(call, name, ...)                                                              \
    (tgblas_is_complex((call)->type)                                                               \
         ? TGBLAS_BY_PRECISION(call, cublasIc, name, cublasIz, name, __VA_ARGS__)                  \
         : TGBLAS_BY_PRECISION(call, cublasIs, name, cublasId, name, __VA_ARGS__))
#define TGBLAS_NORM(call, name, ...)                                                               \
    (tgblas_is_complex((call)->type)                                                               \
         ? TGBLAS_BY_PRECISION(call, cublasSc, name, cublasDz, name, __VA_ARGS__)                  \
         : TGBLAS_REAL(call, name, __VA_ARGS__))

/* The 1-based index of the largest or smallest |re| + |im|. */
static inline tgblas_call *tgblas_iamax(tgblas_call *call, bool smallest, int64_t n, tgblas_in x,
                                        int64_t incx, tgblas_scalar result) {
    TGBLAS_RECORD_SIZES(call, n, incx);
    (void)TGBLAS_RECORD_POINTERS(call, x);
    const bool is_int = result.type == TGBLAS_INT;
    if (tgblas_begin(is_int ? TGBLAS_WITH_INT32_SIZES(call, n, incx) : call, &result, NULL))
        call->status = TGBLAS_16_OR(
            call, iamax,
            is_int ? (smallest ? TGBLAS_INDEX(call, amin, (int)n, x, (int)incx, result.at)
                               : TGBLAS_INDEX(call, amax, (int)n, x, (int)incx, result.at))
                   : (smallest ? TGBLAS_INDEX(call, amin_64, n, x, incx, result.at)
                               : TGBLAS_INDEX(call, amax_64, n, x, incx, result.at)),
            smallest, n, x, incx, result.type, result.at);
    return TGBLAS_REPORTED(call, n, incx);
}
#define TGBLAS_INDEX_OF(name, smallest, h, n, x, incx, result)                                     \
    tgblas_end(tgblas_iamax(TGBLAS_ON(name, x, h, SDCZ_16), smallest, n, TGBLAS_IN(name, x, x),    \
                            incx, TGBLAS_INDEX_RESULT(name, result)))
#define blas_iamax(h, n, x, incx, result)                                                          \
    TGBLAS_INDEX_OF("blas_iamax", false, h, n, x, incx, result)
#define blas_iamin(h, n, x, incx, result) TGBLAS_INDEX_OF("blas_iamin", true, h, n, x, incx, result)

/* The sum of |re| + |im|, or the Euclidean norm. */
TGBLAS_ALWAYS_INLINE tgblas_call *tgblas_norm(tgblas_call *call, bool euclidean, int64_t n,
                                              tgblas_in x, int64_t incx, tgblas_scalar result) {
    TGBLAS_RECORD_SIZES(call, n, incx);
    if (tgblas_begin(TGBLAS_RECORD_POINTERS(call, x), &result, NULL))
        call->status =
            euclidean ? TGBLAS_16_OR(call, nrm2, TGBLAS_NORM(call, nrm2_64, n, x, incx, result.at),
                                     n, x, incx, result.at)
                      : TGBLAS_16_OR(call, asum, TGBLAS_NORM(call, asum_64, n, x, incx, result.at),
                                     n, x, incx, result.at);
    return TGBLAS_REPORTED(call, n, incx);
}
#define TGBLAS_ASUM_RESULT(x, p)                                                                   \
    (TGBLAS_REQUIRE(TGBLAS_POINTEE(p) ==                                                           \
                        (TGBLAS_RULE(TGBLAS_REAL_SCALARS_FOR, TGBLAS_TYPE(x)) & TGBLAS_TYPES),     \
                    "blas_asum: the result must point to a real number of x's precision, or to "   \
                    "float for a 16-bit x"),                                                       \
     tgblas_result(TGBLAS_TYPE(p), p))
#define blas_asum(h, n, x, incx, result)                                                           \
    tgblas_end(tgblas_norm(TGBLAS_ON("blas_asum", x, h, SDCZ_16), false, n,                        \
                           TGBLAS_IN("blas_asum", x, x), incx, TGBLAS_ASUM_RESULT(x, result)))
#define blas_nrm2(h, n, x, incx, result)                                                           \
    tgblas_end(tgblas_norm(TGBLAS_ON("blas_nrm2", x, h, SDCZ_16), true, n,                         \
                           TGBLAS_IN("blas_nrm2", x, x), incx,                                     \
                           TGBLAS_REAL_RESULT("blas_nrm2", x, result)))

/* x^T y, or x^H y */
TGBLAS_ALWAYS_INLINE tgblas_call *tgblas_dot(tgblas_call *call, bool conjugate, int64_t n,
                                             tgblas_in x, int64_t incx, tgblas_in y, int64_t incy,
                                             tgblas_scalar result) {
    TGBLAS_RECORD_SIZES(call, n, incx, incy);
    if (tgblas_begin(TGBLAS_RECORD_POINTERS(call, x, y), &result, NULL))
        call->status = TGBLAS_16_OR(
            call, dot,
            conjugate ? TGBLAS_SD_OR_CZ(call, dot_64, dotc_64, n, x, incx, y, incy, result.at)
                      : TGBLAS_SD_OR_CZ(call, dot_64, dotu_64, n, x, incx, y, incy, result.at),
            n, x, incx, y, incy, result.at);
    tgblas_copy_out_result(&result);
    return TGBLAS_REPORTED(call, n, incx, incy);
}
#define TGBLAS_DOT_OF(name, conjugate, h, n, x, incx, y, incy, result)                             \
    tgblas_end(tgblas_dot(TGBLAS_ON(name, x, h, SDCZ_16), conjugate, n, TGBLAS_IN(name, x, x),     \
                          incx, TGBLAS_IN(name, x, y), incy, TGBLAS_RESULT(name, x, result)))
#define blas_dot(h, n, x, incx, y, incy, result)                                                   \
    TGBLAS_DOT_OF("blas_dot", false, h, n, x, incx, y, incy, result)
#define blas_dotu(h, n, x, incx, y, incy, result)                                                  \
    TGBLAS_DOT_OF("blas_dotu", false, h, n, x, incx, y, incy, result)
#define blas_dotc(h, n, x, incx, y, incy, result)                                                  \
    TGBLAS_DOT_OF("blas_dotc", true, h, n, x, incx, y, incy, result)

/* y += alpha x */
TGBLAS_ALWAYS_INLINE tgblas_call *tgblas_axpy(tgblas_call *call, int64_t n, tgblas_scalar alpha,
                                              tgblas_in x, int64_t incx, tgblas_out y,
                                              int64_t incy) {
    TGBLAS_RECORD_SIZES(call, n, incx, incy);
    if (tgblas_begin(TGBLAS_RECORD_POINTERS(call, x, y), &alpha, NULL))
        call->status =
            TGBLAS_16_OR(call, axpy, TGBLAS_CALL_SDCZ(call, axpy_64, n, alpha.at, x, incx, y, incy),
                         n, alpha.at, x, incx, y, incy);
    return TGBLAS_REPORTED(call, n, incx, incy);
}
#define blas_axpy(h, n, alpha, x, incx, y, incy)                                                   \
    tgblas_end(tgblas_axpy(TGBLAS_ON("blas_axpy", y, h, SDCZ_16), n,                               \
                           TGBLAS_SCALAR("blas_axpy", y, alpha), TGBLAS_IN("blas_axpy", y, x),     \
                           incx, TGBLAS_OUT("blas_axpy", y, y), incy))

/* y = x */
static inline tgblas_call *tgblas_copy(tgblas_call *call, int64_t n, tgblas_in x, int64_t incx,
                                       tgblas_out y, int64_t incy) {
    TGBLAS_RECORD_SIZES(call, n, incx, incy);
    if (tgblas_begin(TGBLAS_RECORD_POINTERS(call, x, y), NULL, NULL))
        call->status = TGBLAS_16_OR(
            call, copy, TGBLAS_CALL_SDCZ(call, copy_64, n, x, incx, y, incy), n, x, incx, y, incy);
    return TGBLAS_REPORTED(call, n, incx, incy);
}
#define blas_copy(h, n, x, incx, y, incy)                                                          \
    tgblas_end(tgblas_copy(TGBLAS_ON("blas_copy", y, h, SDCZ_16), n, TGBLAS_IN("blas_copy", y, x), \
                           incx, TGBLAS_OUT("blas_copy", y, y), incy))

static inline tgblas_call *tgblas_swap(tgblas_call *call, int64_t n, tgblas_out x, int64_t incx,
                                       tgblas_out y, int64_t incy) {
    TGBLAS_RECORD_SIZES(call, n, incx, incy);
    if (tgblas_begin(TGBLAS_RECORD_POINTERS(call, x, y), NULL, NULL))
        call->status = TGBLAS_16_OR(
            call, swap, TGBLAS_CALL_SDCZ(call, swap_64, n, x, incx, y, incy), n, x, incx, y, incy);
    return TGBLAS_REPORTED(call, n, incx, incy);
}
#define blas_swap(h, n, x, incx, y, incy)                                                          \
    tgblas_end(tgblas_swap(TGBLAS_ON("blas_swap", y, h, SDCZ_16), n,                               \
                           TGBLAS_OUT("blas_swap", y, x), incx, TGBLAS_OUT("blas_swap", y, y),     \
                           incy))

static inline bool tgblas_is_real_on_complex(const tgblas_call *call, const tgblas_scalar *scalar) {
    return tgblas_is_complex(call->type) && !tgblas_is_complex(scalar->type);
}

/* x *= alpha. A real alpha picks Csscal or Zdscal. */
TGBLAS_ALWAYS_INLINE tgblas_call *tgblas_scal(tgblas_call *call, int64_t n, tgblas_scalar alpha,
                                              tgblas_out x, int64_t incx) {
    TGBLAS_RECORD_SIZES(call, n, incx);
    if (tgblas_begin(TGBLAS_RECORD_POINTERS(call, x), &alpha, NULL))
        call->status =
            tgblas_is_real_on_complex(call, &alpha)
                ? TGBLAS_BY_PRECISION(call, cublasC, sscal_64, cublasZ, dscal_64, n, alpha.at, x,
                                      incx)
                : TGBLAS_16_OR(call, scal, TGBLAS_CALL_SDCZ(call, scal_64, n, alpha.at, x, incx), n,
                               alpha.at, x, incx);
    return TGBLAS_REPORTED(call, n, incx);
}
#define blas_scal(h, n, alpha, x, incx)                                                            \
    tgblas_end(tgblas_scal(TGBLAS_ON("blas_scal", x, h, SDCZ_16), n,                               \
                           TGBLAS_ANY_SCALAR("blas_scal", x, alpha),                               \
                           TGBLAS_OUT("blas_scal", x, x), incx))

/* x, y = c x + s y, c y - conj(s) x. A real s picks Csrot or Zdrot. cuBLAS takes c and s only in
 * the operands' precision, also where that is 16 bits. */
TGBLAS_ALWAYS_INLINE tgblas_call *tgblas_rot(tgblas_call *call, int64_t n, tgblas_out x,
                                             int64_t incx, tgblas_out y, int64_t incy,
                                             tgblas_scalar c, tgblas_scalar s) {
    TGBLAS_RECORD_SIZES(call, n, incx, incy);
    if (tgblas_is_16(call->type)) {
        tgblas_convert_value(&c, call->type);
        tgblas_convert_value(&s, call->type);
    }
    if (tgblas_begin(TGBLAS_RECORD_POINTERS(call, x, y), &c, &s))
        call->status =
            tgblas_is_real_on_complex(call, &s)
                ? TGBLAS_BY_PRECISION(call, cublasC, srot_64, cublasZ, drot_64, n, x, incx, y, incy,
                                      c.at, s.at)
                : TGBLAS_16_OR(call, rot,
                               TGBLAS_CALL_SDCZ(call, rot_64, n, x, incx, y, incy, c.at, s.at), n,
                               x, incx, y, incy, c.at, s.at);
    return TGBLAS_REPORTED(call, n, incx, incy);
}
#define TGBLAS_ROT_SCALAR(x, v, rule, needs)                                                       \
    (TGBLAS_REQUIRE(TGBLAS_SCALAR_TRAITS(v) &                                                      \
                        (TGBLAS_TYPE(x) & TGBLAS_16 ? TGBLAS_TYPE(x) | TGBLAS_REAL_NUMBER          \
                                                    : TGBLAS_RULE(rule, TGBLAS_TYPE(x))),          \
                    "blas_rot: " needs ". For 16-bit operands, a pointer must have their type"),   \
     TGBLAS_TO_SCALAR(v))
#define blas_rot(h, n, x, incx, y, incy, c, s)                                                     \
    tgblas_end(tgblas_rot(                                                                         \
        TGBLAS_ON("blas_rot", x, h, SDCZ_16), n, TGBLAS_OUT("blas_rot", x, x), incx,               \
        TGBLAS_OUT("blas_rot", x, y), incy,                                                        \
        TGBLAS_ROT_SCALAR(x, c, TGBLAS_REAL_SCALARS_FOR, "c must be " TGBLAS_NEEDS_REAL),          \
        TGBLAS_ROT_SCALAR(x, s, TGBLAS_ANY_SCALARS_FOR,                                            \
                          "s must be a number or a pointer to one of the operands' precision, "    \
                          "and real if they are")))

/* The rotation (c, s) that zeroes b. */
static inline tgblas_call *tgblas_rotg(tgblas_call *call, tgblas_scalar a, tgblas_scalar b,
                                       tgblas_scalar c, tgblas_scalar s) {
    if (tgblas_begin(call, &a, &b) && tgblas_begin(call, &c, &s))
        call->status = TGBLAS_CALL_SDCZ(call, rotg, a.at, b.at, c.at, s.at);
    tgblas_copy_out_result(&a);
    tgblas_copy_out_result(&b);
    tgblas_copy_out_result(&s);
    return TGBLAS_REPORTED_AS(call, "");
}
#define blas_rotg(h, a, b, c, s)                                                                   \
    tgblas_end(tgblas_rotg(TGBLAS_ON("blas_rotg", a, h, SDCZ), TGBLAS_RESULT("blas_rotg", a, a),   \
                           TGBLAS_RESULT("blas_rotg", a, b),                                       \
                           TGBLAS_REAL_RESULT("blas_rotg", a, c),                                  \
                           TGBLAS_RESULT("blas_rotg", a, s)))

/* The modified rotation, and its construction. */
static inline tgblas_call *tgblas_rotm(tgblas_call *call, int64_t n, tgblas_out x, int64_t incx,
                                       tgblas_out y, int64_t incy, tgblas_in param) {
    TGBLAS_RECORD_SIZES(call, n, incx, incy);
    cublasPointerMode_t mode = CUBLAS_POINTER_MODE_HOST;
    if (tgblas_is_recorded_user_call(call) && TGBLAS_ADDRESS(param) &&
        !cublasGetPointerMode(call->handle, &mode))
        for (int32_t i = 0; i < 5; i++)
            tgblas_record_scalar(call, tgblas_at(call->type, param, i), call->type,
                                 mode == CUBLAS_POINTER_MODE_HOST);
    if (tgblas_begin(TGBLAS_RECORD_POINTERS(call, x, y), NULL, NULL))
        call->status = TGBLAS_REAL(call, rotm_64, n, x, incx, y, incy, param);
    return TGBLAS_REPORTED(call, n, incx, incy);
}
#define blas_rotm(h, n, x, incx, y, incy, param)                                                   \
    tgblas_end(tgblas_rotm(TGBLAS_ON("blas_rotm", x, h, SD), n, TGBLAS_OUT("blas_rotm", x, x),     \
                           incx, TGBLAS_OUT("blas_rotm", x, y), incy,                              \
                           TGBLAS_IN("blas_rotm", x, param)))

static inline tgblas_call *tgblas_rotmg(tgblas_call *call, tgblas_out d1, tgblas_out d2,
                                        tgblas_out x, tgblas_scalar y, tgblas_out param) {
    tgblas_scalar results =
        tgblas_result(call->type, param); /* these follow the handle's pointer mode */
    if (tgblas_begin(TGBLAS_RECORD_POINTERS(call, d1, d2, x, param), &y, &results))
        call->status = TGBLAS_REAL(call, rotmg, d1, d2, x, y.at, param);
    return TGBLAS_REPORTED_AS(call, "");
}
#define blas_rotmg(h, d1, d2, x1, y1, param)                                                       \
    tgblas_end(tgblas_rotmg(TGBLAS_ON("blas_rotmg", d1, h, SD), TGBLAS_OUT("blas_rotmg", d1, d1),  \
                            TGBLAS_OUT("blas_rotmg", d1, d2), TGBLAS_OUT("blas_rotmg", d1, x1),    \
                            TGBLAS_SCALAR("blas_rotmg", d1, y1),                                   \
                            TGBLAS_OUT("blas_rotmg", d1, param)))

#endif
