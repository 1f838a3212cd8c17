/* What QR, eigh and the SVD share. This header has the kinds of output that only they take.
 *
 *     optional   an output, or NULL if it is not wanted
 *     values     a vector output of the operands' real type, or a batch of them
 *
 * A is only read. If it has a NaN or an infinity, or a result overflows, every output for that
 * matrix is NaN. `info` takes the forms in ops/solver/arguments.h. It is 1 for such a matrix, or if
 * the iteration does not converge, and otherwise 0.
 *
 * An eigenvector or a pair of singular vectors is only defined up to a sign, or a complex phase. In
 * each column of V, the first element within 1% of the largest magnitude is made real and positive.
 *
 * The rest of this folder:
 *
 *     desc.h               the descriptor
 *     checks.h             checking the outputs
 *     cuda.h               launching a kernel for small matrices, or one for each column
 *     kernel.h             what the kernels for small matrices share: storage, loads and stores
 *     kernel_iteration.h   the implicit QR iteration, which eigh and the SVD share
 *     kernel_signs.h       choosing the signs
 *     kernel_columns.h     the passes over large matrices, before and after their decomposition
 *     host.h               the passes around LAPACK */
#ifndef TGBLAS_OPS_DECOMPOSITION_ARGUMENTS_H
#define TGBLAS_OPS_DECOMPOSITION_ARGUMENTS_H

#include "../solver/arguments.h"

#define TGBLAS_OPTIONAL_OUT(name, A, out)                                                          \
    (TGBLAS_REQUIRE(TGBLAS_WRITABLE_TYPE(out) & TGBLAS_ELEMENT_TYPE(A) || TGBLAS_IS_NULL(out),     \
                    name ": a factor must be NULL, or a view, or an array that is not const, of "  \
                         "A's type" TGBLAS_NO_ADDRESS),                                            \
     TGBLAS_TO_RESULT(out))

#define TGBLAS_VALUES_OUT(name, A, out)                                                            \
    TGBLAS_OPERAND(                                                                                \
        out, TGBLAS_WRITABLE_TYPE(out) & TGBLAS_RULE(TGBLAS_REAL_FOR, TGBLAS_ELEMENT_TYPE(A)),     \
        name ": the values must be a view, or an array that is not const, of A's real type")

#endif
