/* Elementwise operations on vectors and matrices. <tgblas.h> explains the kinds of argument.
 *
 *     impl.h, impl_matrix.h   the checks, and the BLAS path
 *     map.h, copy.h           running the kernel on views; other operations use these too
 *     cuda.h, kernel.h        when the kernel is selected, and the kernel
 *     host.h                  the same for the host's loops */
#ifndef TGBLAS_OPS_ELEMENTWISE_API_H
#define TGBLAS_OPS_ELEMENTWISE_API_H

#include "../../view/arguments.h"

/* x[i] = value
 *
 *     value   coefficient; may be real for a complex x
 *     x       output vector of S, D, C, Z, H or B; an array with no size is refused */
#define blas_vec_fill(ctx, value, x)                                                               \
    tgblas_vec_fill(TGBLAS_CTX("blas_vec_fill", ctx),                                              \
                    TGBLAS_ANY_COEFFICIENT("blas_vec_fill", x, value),                             \
                    TGBLAS_PRIMARY_OUT("blas_vec_fill", x, SDCZ_16))
TGBLAS_API cublasStatus_t tgblas_vec_fill(tgblas_caller caller, tgblas_coefficient_ref value_ref,
                                          tgblas_ref x_ref) TGBLAS_EXPORT(tgblas_vec_fill);

/* x = alpha x. Unlike in other calls, 0 times NaN is NaN.
 *
 *     alpha   coefficient; may be real for a complex x
 *     x       vector of S, D, C, Z, H or B; read and written */
#define blas_vec_scal(ctx, alpha, x)                                                               \
    tgblas_vec_scal(TGBLAS_CTX("blas_vec_scal", ctx),                                              \
                    TGBLAS_ANY_COEFFICIENT("blas_vec_scal", x, alpha),                             \
                    TGBLAS_PRIMARY_OUT("blas_vec_scal", x, SDCZ_16))
TGBLAS_API cublasStatus_t tgblas_vec_scal(tgblas_caller caller, tgblas_coefficient_ref alpha_ref,
                                          tgblas_ref x_ref) TGBLAS_EXPORT(tgblas_vec_scal);

/* y = alpha x + y
 *
 *     alpha   coefficient
 *     x       input vector
 *     y       vector of x's length, of S, D, C, Z, H or B; read and written */
#define blas_vec_axpy(ctx, alpha, x, y)                                                            \
    tgblas_vec_axpy(                                                                               \
        TGBLAS_CTX("blas_vec_axpy", ctx), TGBLAS_COEFFICIENT("blas_vec_axpy", y, alpha),           \
        TGBLAS_VIEW_IN("blas_vec_axpy", y, x), TGBLAS_PRIMARY_OUT("blas_vec_axpy", y, SDCZ_16))
TGBLAS_API cublasStatus_t tgblas_vec_axpy(tgblas_caller caller, tgblas_coefficient_ref alpha_ref,
                                          tgblas_ref x_ref, tgblas_ref y_ref)
    TGBLAS_EXPORT(tgblas_vec_axpy);

/* y = x, and B = A. The two may differ in precision, and each element is rounded once.
 *
 *     x, A    input of any element type
 *     y, B    output of the same length, or shape */
#define blas_vec_copy(ctx, x, y)                                                                   \
    tgblas_vec_copy(TGBLAS_CTX("blas_vec_copy", ctx), TGBLAS_COPIED("blas_vec_copy", y, x),        \
                    TGBLAS_PRIMARY_OUT("blas_vec_copy", y, TYPES))
TGBLAS_API cublasStatus_t tgblas_vec_copy(tgblas_caller caller, tgblas_ref x_ref, tgblas_ref y_ref)
    TGBLAS_EXPORT(tgblas_vec_copy);
#define blas_mat_copy(ctx, A, B)                                                                   \
    tgblas_mat_copy(TGBLAS_CTX("blas_mat_copy", ctx), TGBLAS_COPIED("blas_mat_copy", B, A),        \
                    TGBLAS_PRIMARY_OUT("blas_mat_copy", B, TYPES))
TGBLAS_API cublasStatus_t tgblas_mat_copy(tgblas_caller caller, tgblas_ref A_ref, tgblas_ref B_ref)
    TGBLAS_EXPORT(tgblas_mat_copy);

/* Exchanges x and y.
 *
 *     x, y    vectors of one length, of S, D, C or Z; read and written */
#define blas_vec_swap(ctx, x, y)                                                                   \
    tgblas_vec_swap(TGBLAS_CTX("blas_vec_swap", ctx),                                              \
                    TGBLAS_PRIMARY_OUT("blas_vec_swap", x, SDCZ),                                  \
                    TGBLAS_VIEW_OUT("blas_vec_swap", x, y))
TGBLAS_API cublasStatus_t tgblas_vec_swap(tgblas_caller caller, tgblas_ref x_ref, tgblas_ref y_ref)
    TGBLAS_EXPORT(tgblas_vec_swap);

/* The Givens rotation x, y = c x + s y, c y - conj(s) x
 *
 *     x, y    vectors of one length, of S, D, C or Z; read and written
 *     c       real coefficient
 *     s       coefficient; may be real for complex vectors */
#define blas_vec_rot(ctx, x, y, c, s)                                                              \
    tgblas_vec_rot(TGBLAS_CTX("blas_vec_rot", ctx), TGBLAS_PRIMARY_OUT("blas_vec_rot", x, SDCZ),   \
                   TGBLAS_VIEW_OUT("blas_vec_rot", x, y),                                          \
                   TGBLAS_REAL_COEFFICIENT("blas_vec_rot", x, c),                                  \
                   TGBLAS_ANY_COEFFICIENT("blas_vec_rot", x, s))
TGBLAS_API cublasStatus_t tgblas_vec_rot(tgblas_caller caller, tgblas_ref x_ref, tgblas_ref y_ref,
                                         tgblas_coefficient_ref c_ref, tgblas_coefficient_ref s_ref)
    TGBLAS_EXPORT(tgblas_vec_rot);

/* out[i] = x[i] y[i], and out[i] = x[i] / y[i]
 *
 *     x       input vector of S, D, C or Z
 *     y       input vector of x's length; may be real for a complex x
 *     out     output vector of x's length; may be x or y */
#define blas_vec_mul(ctx, x, y, out) TGBLAS_VEC_MUL("blas_vec_mul", false, ctx, x, y, out)
#define blas_vec_div(ctx, x, y, out) TGBLAS_VEC_MUL("blas_vec_div", true, ctx, x, y, out)
#define TGBLAS_VEC_MUL(name, divides, ctx, x, y, out)                                              \
    tgblas_vec_mul(TGBLAS_CTX(name, ctx), name, divides, TGBLAS_VIEW_IN(name, out, x),             \
                   TGBLAS_SAME_OR_REAL(name, out, y), TGBLAS_PRIMARY_OUT(name, out, SDCZ))
#define TGBLAS_SAME_OR_REAL(name, key, y)                                                          \
    TGBLAS_OPERAND(                                                                                \
        y, TGBLAS_ELEMENT_TYPE(y) & TGBLAS_RULE(TGBLAS_ANY_SCALARS_FOR, TGBLAS_ELEMENT_TYPE(key)), \
        name ": y must be an array or a view of the element type of x, or of its real part")
TGBLAS_API cublasStatus_t tgblas_vec_mul(tgblas_caller caller, const char *name, bool divides,
                                         tgblas_ref x_ref, tgblas_ref y_ref, tgblas_ref out_ref)
    TGBLAS_EXPORT(tgblas_vec_mul);

/* C = alpha A + beta B
 *
 *     alpha, beta   coefficients
 *     A, B          inputs of one shape
 *     C             output of that shape, of S, D, C or Z; may be A or B */
#define blas_mat_geam(ctx, alpha, A, beta, B, C)                                                   \
    tgblas_mat_geam(                                                                               \
        TGBLAS_CTX("blas_mat_geam", ctx), TGBLAS_COEFFICIENT("blas_mat_geam", C, alpha),           \
        TGBLAS_VIEW_IN("blas_mat_geam", C, A), TGBLAS_COEFFICIENT("blas_mat_geam", C, beta),       \
        TGBLAS_VIEW_IN("blas_mat_geam", C, B), TGBLAS_PRIMARY_OUT("blas_mat_geam", C, SDCZ))
TGBLAS_API cublasStatus_t tgblas_mat_geam(tgblas_caller caller, tgblas_coefficient_ref alpha_ref,
                                          tgblas_ref A_ref, tgblas_coefficient_ref beta_ref,
                                          tgblas_ref B_ref, tgblas_ref C_ref)
    TGBLAS_EXPORT(tgblas_mat_geam);

/* C = diag(x) A, or C = A diag(x)
 *
 *     side    CUBLAS_SIDE_LEFT or CUBLAS_SIDE_RIGHT: where diag(x) stands
 *     A       input
 *     x       input vector, with an element for each row (left) or column (right) of A
 *     C       output of A's shape, of S, D, C or Z; may be A */
#define blas_mat_dgmm(ctx, side, A, x, C)                                                          \
    tgblas_mat_dgmm(TGBLAS_CTX("blas_mat_dgmm", ctx), side, TGBLAS_VIEW_IN("blas_mat_dgmm", C, A), \
                    TGBLAS_VIEW_IN("blas_mat_dgmm", C, x),                                         \
                    TGBLAS_PRIMARY_OUT("blas_mat_dgmm", C, SDCZ))
TGBLAS_API cublasStatus_t tgblas_mat_dgmm(tgblas_caller caller, cublasSideMode_t side,
                                          tgblas_ref A_ref, tgblas_ref x_ref, tgblas_ref C_ref)
    TGBLAS_EXPORT(tgblas_mat_dgmm);

#if TGBLAS_DEFINES_API
#include "impl.h"
#include "impl_matrix.h"
#endif

#endif
