/* The descriptor of a batch of determinants. Every path takes the same three steps, on a copy of A.
 *
 * 1. Equilibration. If any element is far from 1 and not zero, each row and then each column is
 *    scaled by a power of two, so that its largest element is about 2^32 below overflow.
 *    That leaves room for the factors to grow, and as much of the range as possible for
 *    small elements. This step also finds NaNs and infinities, which an LU may lose.
 * 2. LU with partial pivoting.
 * 3. The product of the pivots, with its exponent kept apart in an integer.
 *
 * The first pivot that is not a normal number decides the result. It is 0 if that pivot is zero or
 * subnormal, and NaN if it has overflowed. But cuSOLVER and LAPACK can also leave a NaN in place of
 * a subnormal pivot. So a pivot counts as overflowed only if U has a huge element above it, without
 * which it could not have.
 *
 * Each back end defines:
 *
 *     tgblas_try_fused_det(call, desc)       all three steps in one launch; false, with nothing
 *                                            done, if the matrices have no fused path
 *     tgblas_run_equilibrate(device, desc)   step 1, in place
 *     tgblas_run_pivot_product(device, desc) step 3, which stores the results */
#ifndef TGBLAS_OPS_DET_DESC_H
#define TGBLAS_OPS_DET_DESC_H

#include "../lu/desc.h"

/* The results are in device memory, with an element for each matrix. One that is not wanted has no
 * data. */
typedef struct {
    tgblas_lu lu;         /* step 1 keeps the rows' exponents in the pivots' memory */
    tgblas_operand value; /* the sign if there is a logabs, and otherwise the determinant */
    tgblas_operand logabs;
    int *exponents; /* from step 1: det A is 2^exponent times the copy's determinant */
} tgblas_det_desc;

/* NO_EXPONENT is below that of any number, and is step 1's for a matrix that is not finite. The
 * others are the binary exponents of limits, in single and in double precision:
 *
 *     ORDINARY   magnitudes from 2^-ORDINARY to 2^ORDINARY need no equilibration
 *     TARGET     equilibration brings the largest element of a row or column just below this
 *     HUGE       a pivot cannot overflow if the elements of U above it add up to less than this */
TGBLAS_HOST_DEVICE_TYPE(enum, tgblas_det_exponent,
                        {TGBLAS_NO_EXPONENT = -0x7fffffff, TGBLAS_DET_ORDINARY_S = 40,
                         TGBLAS_DET_ORDINARY_D = 400, TGBLAS_DET_TARGET_S = 96,
                         TGBLAS_DET_TARGET_D = 992, TGBLAS_DET_HUGE_S = 120,
                         TGBLAS_DET_HUGE_D = 1016})

#endif
