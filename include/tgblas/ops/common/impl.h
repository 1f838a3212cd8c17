/* What the implementation of every checked call needs. Each one takes the same steps:
 *
 *     tgblas_start                    lock the context, and make its device current
 *     tgblas_output, tgblas_input     check each operand, before any byte changes (view/checks.h)
 *     tgblas_select_..., tgblas_run_...   run a kernel, if the back end selects one (dispatch.h)
 *     tgblas_as_...                   or else make BLAS's arguments (layout.h, scalars.h)
 *     tgblas_gemm, tgblas_axpy, ...   and call the pointer layer
 *     tgblas_end                      copy staging buffers back, unlock, and return the status
 *
 * The call keeps its first failure, and every later step then does nothing. */
#ifndef TGBLAS_OPS_COMMON_IMPL_H
#define TGBLAS_OPS_COMMON_IMPL_H

#include "../../view/checks.h"
#include "dispatch.h"
#include "layout.h"
#include "math_mode.h"
#include "scalars.h"

#endif
