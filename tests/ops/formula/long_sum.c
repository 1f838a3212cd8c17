/* The accuracy of a sum does not fall with its length. */
#include <math.h>

#include "support/harness.h"
#include "support/number.h"

#ifdef TGBLAS_HOST
enum { LENGTH = 1 << 22 };
#else
enum { LENGTH = 1 << 27 };
#endif

/* Adding one number again and again rounds the same way each time. */
TEST(sums_of_many_floats_are_accurate_and_repeatable) {
    float *const host = test_memory(LENGTH * sizeof *host);
    blas_array(float) x = {0};
    for (int32_t is_constant = 0; is_constant < 2; is_constant++) {
        long double wanted = 0;
        for (int64_t i = 0; i < LENGTH; i++) {
            host[i] = is_constant ? 0.1F : (float)(random_bits() >> 40U) / 0x1p24F;
            wanted += host[i];
        }
        expect_success(blas_upload(gpu, &x, host, LENGTH));
        double sums[2] = {0, 0};
        for (int32_t k = 0; k < 2; k++)
            expect_success(blas_eval(gpu, "s = sum(x)", x, blas_as("s", &sums[k])));
        if (!(fabsl(sums[0] - wanted) <= 1e-6L * wanted) || sums[0] != sums[1])
            fail_at(HERE, "got %.17g and then %.17g, wanted %.17Lg", sums[0], sums[1], wanted);
    }
    expect_success(blas_free(gpu, &x));
}
