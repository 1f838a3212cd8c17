/* Hands the tests' operands to the library. */
#ifndef TESTS_OPS_FORMULA_ARGUMENTS_H
#define TESTS_OPS_FORMULA_ARGUMENTS_H

#include <tgblas.h>

#include "formula.h"

/* For an operand whose image has been copied to `memory`. A view lasts as long as `room`. */
tgblas_argument argument_for(const operand *x, void *memory, tgblas_anchored_view *room);

/* blas_eval, for operands that are known only at run time. */
cublasStatus_t eval_with(blas_ctx *ctx, const char *text, int32_t count,
                         const tgblas_argument a[MOST_OPERANDS]);

#endif
