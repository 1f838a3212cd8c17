/* The routines are macros, but evaluate each argument once, as functions would. */
#include "arguments.h"

static int evaluations;

static const arguments *counted(const arguments *all) {
    evaluations++;
    return all;
}

static blas_ctx *counted_context(void) {
    evaluations++;
    return gpu;
}

TEST(every_family_evaluates_each_argument_once) {
    arguments all;
#define FAMILY(name, entry_point, ...)                                                             \
    describe_case("blas_" #name);                                                                  \
    all = fresh_arguments();                                                                       \
    evaluations = 0;                                                                               \
    expect_success(CALL_WITH(blas_##name, counted_context(), *counted(&all), __VA_ARGS__));        \
    expect_integer(evaluations, 1 + COUNT_ARGUMENTS(__VA_ARGS__));
#include "families.h"
#undef FAMILY
}

TEST(side_effects_in_a_size_a_value_and_an_operand_happen_once) {
    const element alphas[] = {2, 3}, *alpha = alphas;
    element *const start = place(VECTOR(ELEMENT, 1, 2, 3), as_vector(1)), *x = start;
    int n = 2;
    expect_success(blas_scal(gpu, n--, *alpha++, x++, 1));
    expect_integer(n, 1);
    expect_integer(alpha - alphas, 1);
    expect_integer(x - start, 1);
    expect_contents(start, VECTOR(ELEMENT, 2, 4, 3));
}
