/* What the array calls accept and refuse. A refusal leaves the array as it was. */
#include "support/arrays.h"

TEST(a_negative_size_is_refused_by_value) {
    blas_array(float) x = counting_array(gpu);
    expect_invalid(blas_resize(gpu, &x, -7));
    expect_substring(blas_message(gpu), "blas_resize");
    expect_substring(blas_message(gpu), "-7");

    expect_invalid(blas_resize(gpu, &x, -2, -2));
    expect_invalid(blas_resize(gpu, &x, 0, -1));
    expect_invalid(blas_resize(gpu, &x, 1, 1, -1));
    expect_invalid(blas_upload(gpu, &x, one_two_three, -1));
    expect_substring(blas_message(gpu), "blas_upload");
    expect_shape(x, 3, 1, 1);
    expect_floats(gpu, &x, 1, 2, 3);
}

TEST(a_new_array_that_fails_has_no_size_and_the_check_says_why) {
    float host[1] = {0};
    const blas_array(float) x = blas_new(gpu, float, BLAS_ROW_MAJOR, 2, -3);
    expect_shape(x, 0, 0, 0);
    expect_integer(x.order, BLAS_ROW_MAJOR);
    expect_invalid(blas_check(gpu));
    expect_substring(blas_message(gpu), "blas_new: the shape 2x-3x1");
    expect_invalid(blas_download(gpu, &x, host));

    expect_shape(blas_new(gpu, float, (blas_order)2, 3), 0, 0, 0);
    expect_substring(blas_message(gpu), "order is 2");
    expect_shape(blas_new(NULL, float, BLAS_COL_MAJOR, 3), 0, 0, 0);
}

TEST(a_null_host_is_refused_when_there_are_elements) {
    float *const nothing = NULL;
    blas_array(float) x = counting_array(gpu);
    expect_invalid(blas_upload(gpu, &x, nothing));
    expect_invalid(blas_upload(gpu, &x, nothing, 5));
    expect_invalid(blas_download(gpu, &x, nothing));
    expect_substring(blas_message(gpu), "blas_download");
    expect_floats(gpu, &x, 1, 2, 3);
}

TEST(a_null_array_is_refused) {
    blas_array(float) *const nothing = NULL;
    float host[1] = {0};
    expect_invalid(blas_resize(gpu, nothing, 1));
    expect_invalid(blas_upload(gpu, nothing, host));
    expect_invalid(blas_upload(gpu, nothing, host, 1));
    expect_invalid(blas_download(gpu, nothing, host));
    expect_invalid(blas_zero(gpu, nothing));
}

TEST(the_two_complex_spellings_share_an_array) {
    const cuDoubleComplex parts[] = {{1, 2}, {3, -4}};
    double _Complex numbers[2] = {0};
    blas_array(double _Complex) x = {0};
    expect_success(blas_upload(gpu, &x, parts, 2));
    expect_success(blas_download(gpu, &x, numbers));
    assert_memory_equal(numbers, parts, sizeof parts);
}

static int32_t evaluations;
static void count_evaluation(void) { evaluations++; }
#define COUNTED(argument) (count_evaluation(), argument)

TEST(each_argument_is_evaluated_once) {
    blas_array(float) x = {0};
    float host[6] = {0};
    evaluations = 0;
    expect_success(blas_resize(COUNTED(gpu), COUNTED(&x), COUNTED(1), COUNTED(2), COUNTED(3)));
    expect_integer(evaluations, 5);
    expect_success(blas_upload(COUNTED(gpu), COUNTED(&x), COUNTED(&host[0]), COUNTED(6)));
    expect_integer(evaluations, 9);
    expect_success(blas_upload(COUNTED(gpu), COUNTED(&x), COUNTED(&host[0])));
    expect_integer(evaluations, 12);
    expect_success(blas_download(COUNTED(gpu), COUNTED(&x), COUNTED(&host[0])));
    expect_integer(evaluations, 15);
    expect_success(blas_zero(COUNTED(gpu), COUNTED(&x)));
    expect_integer(evaluations, 17);
    expect_success(blas_free(COUNTED(gpu), COUNTED(&x)));
    expect_integer(evaluations, 19);
    x = blas_new(COUNTED(gpu), float, COUNTED(BLAS_COL_MAJOR), COUNTED(2), COUNTED(3));
    expect_integer(evaluations, 23);
}

TEST(a_compound_literal_in_parentheses_is_a_host_pointer) {
    blas_array(float) x = {0};
    expect_success(blas_upload(gpu, &x, ((const float[]){4, 5}), 2));
    expect_floats(gpu, &x, 4, 5);
}
