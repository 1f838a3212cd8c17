/* row_cumsum, col_cumsum and cumsum. */
#include "literals.h"
#include "support/launches.h"
#include "support/random.h"

TEST(each_form_has_the_shape_of_its_argument) {
    blas_view(float) x = given(float, 2, 3, 1, 2, 3, 4, 5, 6), r = blank(float, 2, 3),
                     c = blank(float, 2, 3), u = given(float, 3, 1, 1, 2, 4),
                     v = blank(float, 1, 3);
    expect_success(blas_eval(gpu, "r = row_cumsum(x); c = col_cumsum(x)", x, r, c));
    expect_values(r, 1, 3, 6, 4, 9, 15);
    expect_values(c, 1, 2, 3, 5, 7, 9);
    expect_success(blas_eval(gpu, "v = cumsum(u); u = cumsum(v)", u, v));
    expect_values(v, 1, 3, 7);
    expect_values(u, 1, 4, 11);
    expect_success(blas_eval(gpu, "r = cumsum(v); c = col_cumsum(v)", v, r, c));
    expect_values(r, 1, 4, 11, 1, 4, 11);
    expect_values(c, 1, 3, 7, 1, 3, 7);
}

TEST(a_running_sum_can_stand_anywhere_in_an_expression) {
    blas_view(float) x = given(float, 2, 3, 1, 2, 1, 4, 0, 4), y = blank(float, 2, 3),
                     total = blank(float, 1, 3);
    blas_view(int) first = blank(int, 2, 1);
    expect_success(blas_eval(gpu,
                             "y = row_cumsum(x / row_sum(x)); first = row_argmax(y > 0.6);"
                             "total = cumsum(col_sum(x)); x = col_cumsum(row_cumsum(x)) - x",
                             x, y, first, total));
    expect_values(y, 0.25, 0.75, 1, 0.5, 0.5, 1);
    expect_values(first, 1, 2);
    expect_values(total, 5, 7, 12);
    expect_values(x, 0, 1, 3, 1, 7, 8);
    expect_success(blas_eval(gpu, "y = row_cumsum(x); x = 1", x, y));
    expect_values(y, 0, 1, 4, 1, 8, 16);
    expect_success(blas_eval(gpu, "let old = y; y = row_cumsum(y); x = old + col_cumsum(y)", x, y));
    expect_values(y, 0, 1, 5, 1, 9, 25);
    expect_values(x, 0, 2, 9, 2, 18, 46);
}

TEST(positions_take_their_range_from_the_output) {
    blas_view(float) x = blank(float, 4, 1), y = blank(float, 2, 3);
    expect_success(
        blas_eval(gpu, "x = cumsum(row() + col()); y = row_cumsum(1 + 0 * col())", x, y));
    expect_values(x, 0, 1, 3, 6);
    expect_values(y, 1, 2, 3, 1, 2, 3);
    expect_success(blas_eval(gpu, "x = cumsum(normal(1) < 100)", x));
    expect_values(x, 1, 2, 3, 4);
}

TEST(a_row_cumsum_into_a_1d_array_is_refused) {
    blas_array(float) walk = blas_new(gpu, float, BLAS_COL_MAJOR, 6);
    expect_refused(blas_eval(gpu, "walk = exp(row_cumsum(normal(1)))", walk), "drop row_");
    expect_success(blas_eval(gpu, "walk = exp(cumsum(normal(1)))", walk));
    expect_success(blas_free(gpu, &walk));
}

TEST(one_stored_draw_for_each_row_samples_its_distribution) {
    enum { DRAWS = 4000 };
    blas_view(float) p = given(float, 1, 4, 0.25), u = blank(float, DRAWS, 1),
                     share = blank(float, 1, 4);
    blas_view(int) choice = blank(int, DRAWS, 1);
    expect_success(blas_eval(gpu,
                             "u = uniform(1); choice = row_sum(row_cumsum(p) <= u);"
                             "share = round(20 * col_mean(choice == col() + 0 * p))",
                             p, u, choice, share));
    expect_values(share, 5, 5, 5, 5);
}

TEST(a_long_chain_of_running_sums_is_right) {
    blas_view(double) x = given(double, 3, 1, 1, 0, 0);
    char text[400] = "";
    for (size_t i = 0; i < 20; i++) memcpy(text + 18 * i, "x = cumsum(x * 1);", 19);
    expect_success(blas_eval(gpu, text, x));
    expect_values(x, 1, 20, 210);
}

TEST(each_type_sums_as_sum_does) {
    blas_view(int64_t) k = given(int64_t, 3, 1, 0x1p60L, 1, -2);
    blas_view(uint8_t) bytes = given(uint8_t, 3, 1, 200, 50, 50);
    blas_view(cuComplex) z = given(cuComplex, 3, 1, 1 + I, 2, -3 * I);
    blas_view(blas_bf16) h = given(blas_bf16, 3, 1, 256, 1, 1);
    blas_view(float) x = given(float, 4, 1, 0x1p30, 1, -0x1p30, 0);
    expect_success(blas_eval(
        gpu, "k = cumsum(k); bytes = cumsum(bytes); z = cumsum(z); h = cumsum(h); x = cumsum(x)", k,
        bytes, z, h, x));
    expect_values(k, 0x1p60L, 0x1p60L + 1, 0x1p60L - 1);
    expect_values(bytes, 200, 250, 255);
    expect_values(z, 1 + I, 3 + I, 3 - 2 * I);
    expect_values(h, 256, 256, 258);
    expect_values(x, 0x1p30, 0x1p30, 1, 1);
}

TEST(an_infinity_or_a_nan_reaches_only_later_elements) {
    blas_view(float) x = given(float, 2, 3, 1, INFINITY, -INFINITY, 2, NAN, 1);
    expect_success(blas_eval(gpu, "x = row_cumsum(x)", x));
    expect_values(x, 1, INFINITY, NAN, 2, NAN, NAN);
}

TEST(positions_outside_a_triangle_add_nothing) {
    blas_view(float) A = given(float, 3, 3, 1);
    expect_success(blas_eval(gpu, "L = col_cumsum(L + 1)", blas_as("L", blas_lower(A))));
    expect_values(A, 2, 1, 1, 4, 2, 1, 6, 4, 2);
}

TEST(a_bad_index_counts_wherever_its_line_is_used) {
    blas_view(float) table = given(float, 2, 1, 1, 2), y = blank(float, 3, 1);
    blas_view(int) k = given(int, 3, 1, 7, 0, 1);
    expect_success(blas_eval(gpu, "y = row() > 0 ? cumsum(table[k]) : 0", y, table, k));
    expect_device_error();
    expect_success(blas_eval(gpu, "y = cumsum(table[div(2 * uniform(1), 1)] > 0)", y, table));
    expect_success(blas_check(gpu));
    expect_values(y, 1, 2, 3);
}

TEST(an_empty_operand_has_an_empty_running_sum) {
    blas_view(float) x = blas_block(blank(float, 2, 3), 0, 0, 2, 0);
    double total = 1;
    expect_success(blas_eval(gpu, "x = row_cumsum(x); total = sum(col_cumsum(x))", x, &total));
    assert_true(total == 0);
    expect_rest_unchanged();
}

typedef struct {
    blas_view(float) x, y;
    bool along_rows;
} scan;

static cublasStatus_t run_scan(blas_ctx *ctx, void *user) {
    const scan *const s = user;
    return blas_eval(ctx, s->along_rows ? "y = row_cumsum(x)" : "y = col_cumsum(x)", s->x, s->y);
}

static blas_view(float) placed_batch(const float *host, const int64_t size[3], bool by_rows) {
    float *const data = place_bytes(host, (size_t)(size[0] * size[1] * size[2]) * sizeof *host);
    return blas_batch(by_rows ? blas_row_major(data, size[0], size[1], 0)
                              : blas_col_major(data, size[0], size[1], 0),
                      size[2], size[0] * size[1]);
}

static int64_t offset_in(blas_view(float) v, int64_t i, int64_t j, int64_t k) {
    return i * v.row_stride + j * v.col_stride + k * v.batch_stride;
}

/* Each result must be the exact sum, rounded once. The elements have 24 bits after the point, so a
 * double holds every partial sum. Bits 0 and 1 of `mix` are the layouts, and bit 2 the direction.
 */
static void expect_scanned(int64_t lines, int64_t length, int64_t count, int32_t mix,
                           bool by_graph) {
    const bool along_rows = mix & 4;
    const int64_t size[] = {along_rows ? lines : length, along_rows ? length : lines, count};
    describe_case("%" PRId64 " of %" PRId64 "x%" PRId64 ", mix %d", count, size[0], size[1], mix);
    float *const host = test_memory((size_t)(lines * length * count) * sizeof *host);
    for (int64_t i = 0; i < lines * length * count; i++)
        host[i] = (float)between(-(1 << 22), 1 << 24) * 0x1p-24f;
    scan s = {placed_batch(host, size, mix & 1), placed_batch(host, size, mix & 2), along_rows};
    blas_graph *graph = NULL;
    expect_success(by_graph ? blas_record(gpu, &graph, run_scan, &s) : run_scan(gpu, &s));
    for (int32_t replay = 0; replay < 2 && by_graph; replay++)
        expect_success(blas_replay(gpu, graph));
    if (by_graph) expect_success(blas_graph_free(gpu, graph));

    const float *const got = fetch_bytes(s.y.data);
    for (int64_t line = 0; line < lines * count; line++) {
        double sum = 0;
        for (int64_t at = 0; at < length; at++) {
            const int64_t i = along_rows ? line % lines : at, j = along_rows ? at : line % lines;
            sum += host[offset_in(s.x, i, j, line / lines)];
            if (got[offset_in(s.y, i, j, line / lines)] != (float)sum)
                fail_at(HERE, "line %" PRId64 " is wrong at %" PRId64, line, at);
        }
    }
}

TEST(quick_random_shapes_are_summed_in_every_layout) {
    for (int32_t trial = 0; trial < 48; trial++) {
        const int64_t length = between(1, 1 << between(1, 13));
        const int64_t lines = between(1, larger(smaller(30000 / length, 300), 1));
        expect_scanned(lines, length, trial % 3 ? 1 : 3, trial % 8, false);
    }
}

/* Of interleaved lines, a tile has 256 elements of each, and a node of the tree 8 children. */
TEST(lines_of_many_tiles_are_summed_also_in_a_graph) {
    expect_scanned(9, 256 * 65 + 1, 1, 3, true);
    expect_scanned(77, 600, 1, 3, false);
    expect_scanned(64, 600, 1, 3, false);
    expect_scanned(1100, 5, 2, 3, false);
    expect_scanned(3, 2, 601, 4, false);
    expect_scanned(1, 8192 * 257 + 5, 1, 0, false);
    expect_scanned(3, 20000, 2, 7, true);
}

#ifndef TGBLAS_HOST
TEST(doubles_give_the_same_bits_on_every_run) {
    blas_array(double) x = {.order = BLAS_ROW_MAJOR}, y = {.order = BLAS_ROW_MAJOR};
    for (int64_t cols = 1; cols <= 4096; cols *= 64) {
        (void)blas_resize(gpu, &x, (1 << 24) / cols, cols);
        (void)blas_resize(gpu, &y, (1 << 24) / cols, cols);
        (void)blas_eval(gpu, "x = normal(1)", x);
        (void)blas_eval(gpu, "y = col_cumsum(x)", x, y);
        for (int32_t run = 0; run < 20; run++) {
            int64_t differences = -1;
            expect_success(
                blas_eval(gpu, "n = sum(y != col_cumsum(x))", x, y, blas_as("n", &differences)));
            expect_integer(differences, 0);
        }
    }
    expect_success(blas_free(gpu, &x));
    expect_success(blas_free(gpu, &y));
}
#endif

#if TGBLAS_HAS_KERNELS
TEST(the_running_sum_of_an_operand_is_one_launch_with_no_temporary) {
    blas_ctx *const ctx = context_with_limit(1);
    blas_view(float) x = given(float, 2, 2, 1);
    const int64_t before = launches_of(ctx, "scan");
    expect_success_on(ctx, blas_eval(ctx, "x = row_cumsum(x)", x));
    expect_integer(launches_of(ctx, "scan") - before, 1);
    expect_values(x, 1, 2, 1, 2);
    blas_destroy(ctx);
}
#endif
