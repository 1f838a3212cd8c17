/* The half of the seam that only checked calls need: the back end's share of work.h. */
#ifndef TGBLAS_BACKEND_KERNELS_H
#define TGBLAS_BACKEND_KERNELS_H

#include "device.h"

#ifdef TGBLAS_HOST
#include "../ops/formula/host.h"
#include "host/factor.h"
#include "host/linear.h"
#include "host/loops.h"
#include "host/product_loops.h"
#include "host/solver_loops.h"
#else
#include "../ops/linear/cuda.h"
#include "cuda/cusolver.h"
#include "cuda/kernels/all.h"
#endif

#endif
