/* On the host a formula raises no floating-point exception, as on a GPU. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): for feenableexcept */
#include <fenv.h>

#include "literals.h"

enum { TRAPS = FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW };

/* Where traps can be enabled, a raised exception ends the test. Elsewhere its flag shows. */
static void expect_quiet(const char *text, blas_view(float) x, blas_view(cuComplex) z) {
    describe_case("%s", text);
    (void)feclearexcept(FE_ALL_EXCEPT);
#ifdef __GLIBC__
    const int enabled = feenableexcept(TRAPS) < 0 ? 0 : TRAPS;
#endif
    const cublasStatus_t status = blas_eval(gpu, text, x, z);
#ifdef __GLIBC__
    expect_integer(fedisableexcept(TRAPS), enabled);
#endif
    expect_integer(fetestexcept(TRAPS), 0);
    expect_success(status);
}

TEST(padding_and_branches_that_are_not_taken_raise_nothing) {
    blas_view(float) x = given(float, 1, 1, 2);
    blas_view(cuComplex) z = given(cuComplex, 1, 1, 4);
    expect_quiet("x = 1 / x; z /= complex(2, 0)", x, z);
    expect_quiet("x = x > 0 ? x : log(-x) + 1 / (x - x) + exp(1000 * x); z = x < 1e999 ? z : 1e300",
                 x, z);
    expect_values(x, 0.5);
    expect_values(z, 2);
}

TEST(no_function_raises_anything_at_any_value) {
    const char *const values[] = {"sqrt(z) + exp(z) + log(z)", "sin(z) + cos(z) + tan(z) + tanh(z)",
                                  "pow(z, x) + pow(z, 99) + pow(x, x) + x / z + arg(z) + abs(z)",
                                  "x % x + log1p(x) + log10(x) + expm1(x) + erf(x) + round(x)",
                                  "max(x) + argmin(x) + mean(x) + (x < 1) + min(x, 0)"};
    const exact odd[] = {0, -1, 200, 3e38F, -3e38F, 1e-45F, INFINITY, NAN};
    for (int64_t k = 0; k < COUNT_OF(values); k++) {
        char text[200];
        (void)snprintf(text, sizeof text, "z = complex(x, real(z)); z = %s", values[k]);
        const blas_view(float) x = blas_vector((float *)placed(FLOAT, 8, odd, 8), 8, 1);
        for (int64_t i = 0; i < COUNT_OF(odd); i++)
            expect_quiet(text, x, blas_vector((cuComplex *)placed(CFLOAT, 8, &odd[i], 1), 8, 1));
    }
}

TEST(the_callers_flags_and_rounding_are_kept_and_do_not_count) {
    blas_view(float) x = given(float, 1, 1, 1);
    volatile float zero = 0;
    (void)fesetround(FE_UPWARD);
    (void)feclearexcept(FE_ALL_EXCEPT);
    zero = 1 / zero;
    const cublasStatus_t status = blas_eval(gpu, "x += 1e-20", x);
    const int flags = fetestexcept(TRAPS);
    volatile float sum = 1;
    sum += 1e-20F;
    (void)fesetround(FE_TONEAREST);
    expect_success(status);
    assert_true(flags == FE_DIVBYZERO && sum > 1);
    expect_values(x, 1);
}
