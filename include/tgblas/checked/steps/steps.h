/* Every checked call takes the same steps:
 *
 *     its macro                         operands.h: refuse wrong types while compiling
 *     tgblas_start                      context/call.h
 *     tgblas_output, tgblas_input, ...  checks.h: refuse mistakes before any byte changes
 *     tgblas_try_...                    kernels.h: a kernel of ours, where routes.h says it pays;
 * or tgblas_as_matrix, ...             layout.h, scalars.h and table.h: views as cuBLAS's arguments
 *     tgblas_gemm, ...                  and the pointer layer's plain function
 *     tgblas_end                        context/call.h
 *
 * After a failure the later steps do nothing. */
#ifndef TGBLAS_CHECKED_STEPS_STEPS_H
#define TGBLAS_CHECKED_STEPS_STEPS_H

#include "checks.h"
#include "kernels.h"
#include "layout.h"
#include "math_mode.h"
#include "operands.h"
#include "scalars.h"
#include "table.h"

#endif
