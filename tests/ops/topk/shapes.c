/* Top-k at the shapes that reach each kernel and each way to split a row, in all four types, on
 * rows that are sorted, constant, or full of ties and special values. */
#include "order.h"
#include "support/arrays.h"
#include "support/random.h"
#include "support/tensor.h"

enum { SPECIAL, ASCENDING, CONSTANT, DESCENDING, FEW_VALUES, RANDOM, KINDS_OF_ROW };

static double element_of_row(int64_t kind, int64_t j) {
    const double specials[] = {NAN, -NAN, INFINITY, -INFINITY, 0.0, -0.0, 0x1p-140, -0x1p-24};
    switch (kind % KINDS_OF_ROW) {
    case SPECIAL: return specials[between(one_in(50) ? 0 : 4, 7)];
    case ASCENDING: return (double)j / 4;
    case CONSTANT: return -1;
    case DESCENDING: return (double)-j / 4;
    case FEW_VALUES: return (double)between(-20, 20);
    default: return random_uniform();
    }
}

typedef struct {
    blas_extreme which;
    tensor A, values;
    blas_view_int indices;
} problem;

/* The rows take turns at the kinds. */
static problem problem_of(format f, blas_order order, shape s, int64_t k) {
    describe_case("%s, %" PRId64 " of %" PRId64 "x%" PRId64 ", k = %" PRId64, name_of(f), s.count,
                  s.rows, s.cols, k);
    double *const a = constant_values(s, 0);
    for (int64_t e = 0; e < entries_in(s); e++)
        a[e] = element_of_row(e % s.rows + e / s.rows / s.cols * s.rows, e / s.rows % s.cols);
    const arrangement how = {order, 1, 1};
    int *const indices = unset_integers(s.rows * k * s.count).data;
    return (problem){BLAS_LARGEST, place_tensor(f, s, how, a),
                     constant_tensor(f, (shape){s.rows, k, s.count}, how, 7),
                     blas_batch(blas_row_major(indices, s.rows, k, 0), s.count, s.rows * k)};
}

static cublasStatus_t solve(blas_ctx *ctx, void *user) {
    const problem *const p = user;
    const format f = p->A.format;
#define TOPK(T) blas_mat_topk(ctx, p->which, T##_view(&p->A), T##_view(&p->values), p->indices)
    return f == DOUBLE ? TOPK(double) : f == FLOAT ? TOPK(float) : BY_16_BITS(f, TOPK);
}

/* A row's k results are right if each precedes the next, and just k - 1 elements precede the last.
 */
static void expect_solved(const problem *p) {
    const shape s = p->A.shape;
    const int64_t k = p->values.shape.cols;
    const bool smallest = p->which == BLAS_SMALLEST;
    const int *columns = fetch_integers(p->indices);
    const double *const values = fetch_tensor(&p->values);
    double *const row = test_memory((size_t)s.cols * sizeof *row);
    for (int64_t r = 0; r < s.rows * s.count; r++, columns += k) {
        const int64_t i = r % s.rows, item = r / s.rows;
        for (int64_t j = 0; j < s.cols; j++) row[j] = value_at(&p->A, i, j, item);
        for (int64_t j = 0; j < k; j++) {
            const int column = columns[j];
            const double value = values[i + s.rows * (j + k * item)];
            if (column < 0 || column >= s.cols || !is_same_number(value, row[column]) ||
                (value == 0 && !signbit(value) != !signbit(row[column])) ||
                (j && !precedes(smallest, row, columns[j - 1], column)))
                fail_at(HERE, "result %" PRId64 " of row %" PRId64 " is %g, from column %d", j, r,
                        value, column);
        }
        int64_t earlier = 0;
        for (int64_t j = 0; j < s.cols; j++) earlier += precedes(smallest, row, j, columns[k - 1]);
        if (earlier != k - 1) fail_at(HERE, "the results of row %" PRId64 " miss an element", r);
    }
}

static void check(format f, blas_order order, shape s, int64_t k) {
    problem p = problem_of(f, order, s, k);
    for (int32_t i = 0; i < 2; i++) {
        p.which = i ? BLAS_SMALLEST : BLAS_LARGEST;
        expect_success(solve(gpu, &p));
        expect_solved(&p);
    }
    expect_rest_unchanged();
}

TEST(many_short_rows_in_every_type) {
    check(HALF, BLAS_ROW_MAJOR, (shape){2251, 70, 1}, 10);
    check(BF16, BLAS_COL_MAJOR, (shape){3, 33, 401}, 17);
    check(FLOAT, BLAS_COL_MAJOR, (shape){450, 40, 3}, 1);
    check(DOUBLE, BLAS_ROW_MAJOR, (shape){1030, 32, 1}, 32);
}

TEST(rows_of_one_or_two_tiles_in_every_type) {
    for (format f = HALF; f < FORMATS; f++) check(f, BLAS_ROW_MAJOR, (shape){3, 1001, 2}, 32);
    check(FLOAT, BLAS_COL_MAJOR, (shape){6, 33, 1}, 33);
    check(DOUBLE, BLAS_COL_MAJOR, (shape){6, 2500, 1}, 100);
}

TEST(k_may_be_1024_and_may_be_the_whole_row) {
    check(FLOAT, BLAS_ROW_MAJOR, (shape){6, 1024, 1}, 1024);
    check(DOUBLE, BLAS_ROW_MAJOR, (shape){2, 3000, 1}, 1000);
    check(FLOAT, BLAS_ROW_MAJOR, (shape){2, 4 * 16384 + 1024, 1}, 1024);
}

/* In the first two, a part has 1536 elements. Fewer than k left over join the last part, and k make
 * a part of their own. */
TEST(long_rows_are_split_once_or_twice) {
    check(FLOAT, BLAS_ROW_MAJOR, (shape){3, 2 * 1536 + 9, 2}, 10);
    check(HALF, BLAS_ROW_MAJOR, (shape){3, 2 * 1536 + 10, 2}, 10);
    check(FLOAT, BLAS_ROW_MAJOR, (shape){1, 52001, 3}, 32);
}

TEST(a_graph_finds_the_best_of_the_elements_at_each_replay) {
    const shape shapes[] = {{2, 5000, 1}, {400, 12, 1}};
    for (int64_t i = 0; i < COUNT_OF(shapes); i++) {
        problem p = problem_of(FLOAT, BLAS_ROW_MAJOR, shapes[i], 10);
        blas_graph *graph = NULL;
        expect_success(blas_record(gpu, &graph, solve, &p));
        expect_rest_unchanged();
        for (int32_t replay = 0; replay < 2; replay++) {
            expect_success(blas_replay(gpu, graph));
            expect_solved(&p);
            const tensor other =
                random_tensor(FLOAT, shapes[i], (arrangement){BLAS_ROW_MAJOR, 0, 0});
            expect_success(blas_mat_copy(gpu, float_view(&other), float_view(&p.A)));
            p.A.values = fetch_tensor(&p.A);
        }
        expect_success(blas_graph_free(gpu, graph));
    }
}

/* An array leaves more and more room, until the call succeeds. On a GPU this row takes three
 * launches, and the last failures come after the first of those. */
TEST(a_lack_of_memory_leaves_the_outputs_unchanged) {
    enum { ROOM = 20000 };
    problem p = problem_of(FLOAT, BLAS_ROW_MAJOR, (shape){1, 52001, 1}, 32);
    blas_ctx *const ctx = context_with_limit(ROOM * sizeof(int));
    blas_array(int) filler = {0};
    for (int64_t spare = 0;; spare += 64) {
        expect_success_on(ctx, blas_resize(ctx, &filler, ROOM - spare));
        const cublasStatus_t status = solve(ctx, &p);
        if (!status && spare) break;
        expect_no_memory(status);
        expect_rest_unchanged();
    }
    blas_destroy(ctx);
    expect_solved(&p);
}
