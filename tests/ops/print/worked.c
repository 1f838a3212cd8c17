/* blas_print, against text worked out on paper. */
#define _POSIX_C_SOURCE 200809L
#include <math.h>

#include "support/views.h"

enum { ROOM = 8000 };

static FILE *new_file(void) {
    FILE *const file = tmpfile();
    assert_non_null(file);
    return file;
}

/* Closes the file. */
static const char *text_in(FILE *file) {
    char *const text = test_memory(ROOM);
    rewind(file);
    assert_true(fread(text, 1, ROOM, file) < ROOM);
    assert_int_equal(fclose(file), 0);
    return text;
}

#define expect_printed(A, wanted)                                                                  \
    do {                                                                                           \
        FILE *const file = new_file();                                                             \
        expect_success_on(gpu, blas_print(gpu, file, A));                                          \
        assert_string_equal(text_in(file), wanted);                                                \
    } while (0)

#define ON_DEVICE(T, ...) ((T *)place_bytes((T[]){__VA_ARGS__}, sizeof((T[]){__VA_ARGS__})))

/* 0, 1, 2, ... */
static int *counting(int n) {
    int *const host = test_memory((size_t)n * sizeof(int));
    for (int i = 0; i < n; i++) host[i] = i;
    return place_bytes(host, (size_t)n * sizeof(int));
}

TEST(print_aligns_the_rows_of_an_array_after_queued_work) {
    const float host[] = {1, -2.5F, 3, 40, 0.1F, 6};
    blas_array(float) A = {.order = BLAS_ROW_MAJOR};
    expect_success(blas_upload(gpu, &A, host, 2, 3));
    expect_success(blas_vec_scal(gpu, 2, blas_row(A, 1)));
    expect_printed(A, "float 2x3\n    1 -2.5    3\n   80  0.2   12\n");
    expect_printed(blas_reversed(blas_col(A, 0)), "float 2x1\n 80\n  1\n");
    expect_success(blas_free(gpu, &A));
}

TEST(print_shows_fp8_as_numbers) {
    const uint8_t codes[] = {0x38, 0xfb, 0x7f, 0x7c};
    void *const placed = place_bytes(codes, sizeof codes);
    expect_printed(blas_row_major((blas_fp8_e4m3 *)placed, 1, 4, 0),
                   "blas_fp8_e4m3 1x4\n    1 -352  nan  384\n");
    expect_printed(blas_row_major((blas_fp8_e5m2 *)placed, 1, 4, 0),
                   "blas_fp8_e5m2 1x4\n    0.5 -57344    nan    inf\n");
}

TEST(print_shows_a_band_in_its_place) {
    expect_printed(blas_transposed(blas_banded(blas_row_major(counting(6), 2, 3, 0), 3, 1, 0)),
                   "int 3x3, banded\n 0 3 .\n . 1 4\n . . 2\n");
}

TEST(print_knows_every_element_type) {
    expect_printed(blas_row_major(ON_DEVICE(double, 1 / 3.0, -NAN, -INFINITY, 1e300), 1, 4, 0),
                   "double 1x4\n 0.3333333       nan      -inf    1e+300\n");
    expect_printed(blas_vector(ON_DEVICE(cuComplex, {1, -2}, {0.5F, 0}), 2, 1),
                   "cuComplex 2x1\n   1-2i\n 0.5+0i\n");
    expect_printed(blas_vector(ON_DEVICE(cuDoubleComplex, {-1.234567e-300, -7.654321e300}), 1, 1),
                   "cuDoubleComplex 1x1\n -1.234567e-300-7.654321e+300i\n");
    expect_printed(blas_vector(ON_DEVICE(blas_half, {0x7bff}, {0xb800}), 2, 1),
                   "blas_half 2x1\n 65504\n  -0.5\n");
    expect_printed(blas_vector(ON_DEVICE(blas_bf16, {0x3fc0}, {0xc000}), 2, 1),
                   "blas_bf16 2x1\n 1.5\n  -2\n");
    expect_printed(blas_vector(ON_DEVICE(int, INT32_MIN), 1, 1), "int 1x1\n -2147483648\n");
    expect_printed(blas_vector(ON_DEVICE(int64_t, INT64_MAX), 1, 1),
                   "int64_t 1x1\n 9223372036854775807\n");
}

TEST(print_shows_a_view_as_its_marks_say) {
    const blas_view_int A = blas_row_major(counting(6), 2, 3, 0);
    expect_printed(blas_lower(A), "int 2x3, lower triangle\n 0 . .\n 3 4 .\n");
    expect_printed(blas_transposed(blas_unit(blas_lower(A))),
                   "int 3x2, upper triangle, unit diagonal\n 1 3\n . 1\n . .\n");
    expect_printed(blas_adjoint(blas_vector(ON_DEVICE(cuComplex, {1, 2}, {3, -4}), 2, 1)),
                   "cuComplex 1x2, conjugated\n 1-2i 3+4i\n");
    expect_printed(blas_batch(blas_row(A, 0), 2, 3),
                   "int 1x3, batch of 2\nitem 0\n 0 1 2\nitem 1\n 3 4 5\n");
}

TEST(print_gives_only_the_heading_of_an_empty_operand) {
    const blas_array(double) unsized = {0};
    expect_printed(unsized, "double 0x0\n");
    expect_printed(blas_col_major(counting(1), INT64_C(1) << 40, 0, 0), "int 1099511627776x0\n");
    expect_printed(blas_batch(blas_vector(counting(2), 2, 1), 0, 2), "int 2x1, batch of 0\n");
}

TEST(print_leaves_out_the_middle_past_a_thousand_elements) {
    int *const p = counting(1001);
    FILE *const whole = new_file();
    expect_success(blas_print(gpu, whole, blas_row_major(p, 1, 1000, 0)));
    expect_integer((int64_t)strlen(text_in(whole)), 11 + 1000 * 4 + 1);
    expect_printed(blas_row_major(p, 7, 143, 0), "int 7x143\n"
                                                 "    0    1    2 ...  140  141  142\n"
                                                 "  143  144  145 ...  283  284  285\n"
                                                 "  286  287  288 ...  426  427  428\n"
                                                 " ...\n"
                                                 "  572  573  574 ...  712  713  714\n"
                                                 "  715  716  717 ...  855  856  857\n"
                                                 "  858  859  860 ...  998  999 1000\n");
    expect_printed(blas_batch(blas_vector(p, 1, 1), 1001, 1),
                   "int 1x1, batch of 1001\nitem 0\n    0\nitem 1\n    1\nitem 2\n    2\n...\n"
                   "item 998\n  998\nitem 999\n  999\nitem 1000\n 1000\n");
}

TEST(print_fetches_only_what_it_shows) {
    expect_printed(blas_vector(counting(1), INT64_C(1) << 50, 0),
                   "int 1125899906842624x1\n 0\n 0\n 0\n ...\n 0\n 0\n 0\n");
}

static cublasStatus_t print_nothing(blas_ctx *ctx, void *file) {
    const blas_array(float) empty = {0};
    return blas_print(ctx, file, empty);
}

TEST(a_refused_print_writes_nothing) {
    FILE *const file = new_file();
    blas_array(float) A = {0};
    expect_success(blas_resize(gpu, &A, 2, 2));
    const blas_view(float) row = blas_row(A, 0);
    expect_refused(blas_print(gpu, NULL, A), "file is NULL");
    expect_refused(blas_print(gpu, file, blas_row(A, 2)), "A is a bad view");
    expect_refused(blas_print(gpu, file, blas_batch(A, 2, 4)), "runs out of its array");
    expect_success(blas_free(gpu, &A));
    expect_refused(blas_print(gpu, file, row), "stale");
    blas_graph *graph = NULL;
    expect_refused(blas_record(gpu, &graph, print_nothing, file), "blas_print: it waits");
    expect_status(blas_print(NULL, file, A), CUBLAS_STATUS_NOT_INITIALIZED);
    assert_string_equal(text_in(file), "");
}

TEST(print_reports_a_failed_write) {
    const char *const modes[] = {"w", "r"}; /* fails when flushed; fails at once */
    for (int64_t i = 0; i < COUNT_OF(modes); i++) {
        FILE *const file = fmemopen(test_memory(4), 4, modes[i]);
        assert_non_null(file);
        expect_failure(gpu, CUBLAS_STATUS_EXECUTION_FAILED,
                       blas_print(gpu, file, blas_vector(counting(2), 2, 1)), "cannot write");
        (void)fclose(file);
    }
}
