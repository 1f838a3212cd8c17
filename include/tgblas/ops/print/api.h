/* Printing an array or a view.
 *
 *     blas_print(ctx, stdout, blas_lower(A));        float 2x2, lower triangle
 *                                                        4    .
 *                                                     -0.5    3 */
#ifndef TGBLAS_OPS_PRINT_API_H
#define TGBLAS_OPS_PRINT_API_H

#include "../../view/arguments.h"

/* Waits, writes A's type, shape and elements, and flushes the file. Past 1000 elements it shows
 * only the first and last three rows, columns and matrices. If A cannot be read, nothing is
 * written.
 *
 *     file   an open FILE *
 *     A      input of any element type; its conjugation, triangle and band flags are applied */
#define blas_print(ctx, file, A)                                                                   \
    tgblas_print(TGBLAS_CTX("blas_print", ctx), file, TGBLAS_PRIMARY_IN("blas_print", A, TYPES))
TGBLAS_API cublasStatus_t tgblas_print(tgblas_caller caller, FILE *file, tgblas_ref ref)
    TGBLAS_EXPORT(tgblas_print);

#if TGBLAS_DEFINES_API
#include "impl.h"
#endif

#endif
