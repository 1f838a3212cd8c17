/* blas_put and blas_get on random views, against plain loops. ops/common/random_calls/calls.h
 * explains the layout of this file. */
#include "ops/common/random_calls/calls.h"

static void model_transfer(test_case *t) {
    const bool get = t->routine->variant;
    expect_copy(t, one_in(3), get ? 0 : IS_ON_HOST, get ? IS_ON_HOST : 0);
}

KERNEL_PROPERTY(put, "map", model_transfer, false, status = blas_put(gpu, VIEW(to), VIEW(from)))
KERNEL_PROPERTY(get, "map", model_transfer, true, status = blas_get(gpu, VIEW(from), VIEW(to)))
