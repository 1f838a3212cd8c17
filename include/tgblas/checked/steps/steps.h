/* Every checked call takes the same steps. After a failure the later ones do nothing.
 *
 *     its macro           operands.h: refuse wrong types while compiling
 *     tgblas_start        context/call.h
 *     tgblas_output, ...  checks.h: refuse mistakes before any byte changes
 *     tgblas_try_...      kernels.h, products.h: run a kernel of ours where routes.h says so
 *     tgblas_as_...       layout.h, scalars.h, table.h: or else make cuBLAS's arguments
 *     tgblas_gemm, ...    and run the pointer layer's plain function
 *     tgblas_end          context/call.h */
#ifndef TGBLAS_CHECKED_STEPS_STEPS_H
#define TGBLAS_CHECKED_STEPS_STEPS_H

#include "../../view/arguments.h"
#include "../../view/checks.h"
#include "kernels.h"
#include "layout.h"
#include "math_mode.h"
#include "products.h"
#include "scalars.h"
#include "table.h"

#endif
