/* What LU, Cholesky and QR share. This header has the `info` argument of their calls.
 *
 * A matrix that cannot be factored gets NaN for its result, except that blas_mat_lu keeps its
 * factors. The rest of the batch is unaffected. Its info is the first column that fails, from 1,
 * and otherwise 0. `info` is one of:
 *
 *     a device array or view of int   with an element for each matrix
 *     a host int *                    for a single matrix; the call then waits
 *     NULL                            the next call that waits reports the first failure
 *
 * The rest of this folder:
 *
 *     desc.h                  the descriptors, steps and paths
 *     system.h                checking and returning info, and laying out the operands
 *     cuda.h                  launching the solver kernel and the info kernel
 *     kernel.h                the solver kernel, which runs a method on each matrix
 *     kernel_group.h          its thread groups
 *     kernel_substitution.h   the updates and substitutions that methods share
 *     kernel_info.h           finding the columns that fail
 *     cusolver.h              calling cuSOLVER
 *     host.h                  calling LAPACK, and info on the host */
#ifndef TGBLAS_OPS_SOLVER_ARGUMENTS_H
#define TGBLAS_OPS_SOLVER_ARGUMENTS_H

#include "../../view/arguments.h"

#define TGBLAS_INFO(name, info)                                                                    \
    (TGBLAS_REQUIRE((TGBLAS_WRITABLE_TYPE(info) | TGBLAS_POINTEE(info)) == TGBLAS_INT ||           \
                        TGBLAS_IS_NULL(info),                                                      \
                    name                                                                           \
                    ": info must be NULL, a host pointer to an int, or a view or an array of "     \
                    "int, and not const" TGBLAS_NO_ADDRESS),                                       \
     TGBLAS_TO_RESULT(info))

/* The arguments of solve, inverse and lstsq, with their compile-time checks. */
#define TGBLAS_SOLVE_ARGUMENTS(name, A, out, info)                                                 \
    TGBLAS_VIEW_IN(name, out, A), TGBLAS_PRIMARY_OUT(name, out, SDCZ), TGBLAS_INFO(name, info)

#endif
