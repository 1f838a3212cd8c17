/* Index-add in the real types, at shapes that take several blocks, passes of the sort and fix-ups
 * of the sum, and with indices that are all equal, all distinct or partly out of range. */
#include <math.h>

#include "support/arrays.h"
#include "support/random.h"
#include "support/tensor.h"

typedef enum { EQUAL, DISTINCT, UNIFORM, SKEWED, PARTLY_WRONG, ALL_WRONG, KINDS } kind_of_index;

static int index_of_kind(kind_of_index kind, int64_t i, int64_t b_rows) {
    switch (kind) {
    case EQUAL: return (int)b_rows - 1;
    case DISTINCT: return (int)(i * 7919 % b_rows); /* as far as B has rows */
    case UNIFORM: return (int)between(0, b_rows - 1);
    case SKEWED: return (int)(b_rows / between(2, b_rows + 1));
    case PARTLY_WRONG: return (int)between(-b_rows / 4, b_rows + b_rows / 4);
    default: return (int)b_rows;
    }
}

typedef struct {
    tensor A, B;
    const int *rows; /* a copy of `index` on the host */
    blas_view_int index;
} problem;

/* Tight and aligned, which allows vectorised loads; and two layouts that do not. */
static const arrangement by_rows = {BLAS_ROW_MAJOR, 0, 0}, unaligned = {BLAS_ROW_MAJOR, 1, 1},
                         by_columns = {BLAS_COL_MAJOR, 0, 0};

static problem problem_of(tensor A, int64_t b_rows, arrangement how, kind_of_index kind) {
    const shape s = A.shape;
    describe_case("%s, %" PRId64 " of %" PRId64 "x%" PRId64 " into %" PRId64 " rows, kind %d",
                  name_of(A.format), s.count, s.rows, s.cols, b_rows, (int)kind);
    const size_t bytes = (size_t)(s.rows * s.count) * sizeof(int);
    int *const rows = test_memory(bytes);
    for (int64_t i = 0; i < s.rows * s.count; i++) rows[i] = index_of_kind(kind, i, b_rows);
    return (problem){
        A, random_tensor(A.format, (shape){b_rows, s.cols, s.count}, how), rows,
        blas_batch(blas_vector((int *)place_bytes(rows, bytes), s.rows, 1), s.count, s.rows)};
}

/* alpha is -2. */
static cublasStatus_t solve(blas_ctx *ctx, void *user) {
    const problem *const p = user;
    const format f = p->A.format;
#define ADD(T) blas_mat_index_add(ctx, -2, T##_view(&p->A), p->index, T##_view(&p->B))
    return f == DOUBLE ? ADD(double) : f == FLOAT ? ADD(float) : BY_16_BITS(f, ADD);
}

/* Allows a sum in double of terms of at most 2, and then one rounding to B's type. */
static void expect_solved(const problem *p) {
    const shape a = p->A.shape, b = p->B.shape;
    long double *const sums = test_memory((size_t)entries_in(b) * sizeof *sums);
    double *const wanted = constant_values(b, 0), *const terms = constant_values(b, 0),
                  *const bounds = constant_values(b, 0);
    for (int64_t e = 0; e < entries_in(a); e++) {
        const int64_t column = e / a.rows, row = p->rows[e % a.rows + column / a.cols * a.rows];
        if (row < 0 || row >= b.rows) continue;
        sums[row + column * b.rows] += p->A.values[e];
        terms[row + column * b.rows]++;
    }
    for (int64_t e = 0; e < entries_in(b); e++) {
        const int64_t at = e % (b.rows * b.cols * a.count); /* the batch may share A and index */
        wanted[e] = (double)(p->B.values[e] - 2 * sums[at]);
        bounds[e] = format_epsilon(p->B.format) / 2 * fabs(wanted[e]) +
                    format_epsilon(DOUBLE) * terms[at] * (terms[at] + 3);
    }
    expect_values(&p->B, wanted, bounds);
}

static void check(format f, shape s, int64_t b_rows, arrangement how, kind_of_index kind) {
    problem p = problem_of(random_tensor(f, s, how), b_rows, how, kind);
    expect_success(solve(gpu, &p));
    expect_status(blas_check(gpu),
                  kind < PARTLY_WRONG ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_INVALID_VALUE);
    expect_solved(&p);
    expect_rest_unchanged();
}

TEST(every_kind_of_index_in_one_block_and_in_several) {
    for (kind_of_index kind = EQUAL; kind < KINDS; kind++) {
        check(FLOAT, (shape){2100, 4, 1}, 2100, by_rows, kind);
        check(FLOAT, (shape){8193, 3, 1}, 8200, by_rows, kind);
    }
}

TEST(every_type_with_and_without_vectorised_loads) {
    for (format f = HALF; f < FORMATS; f++) {
        check(f, (shape){300, 24, 1}, 40, by_rows, SKEWED);
        check(f, (shape){300, 5, 1}, 40, unaligned, SKEWED);
    }
}

/* The largest key, which marks a skipped row, is the number of rows in all of B. */
TEST(keys_of_one_two_and_three_bytes) {
    const int64_t b_rows[] = {255, 256, 65535, 65536};
    for (int64_t i = 0; i < COUNT_OF(b_rows); i++)
        check(FLOAT, (shape){i % 2 ? 5000 : 2000, 1, 1}, b_rows[i], by_rows, PARTLY_WRONG);
}

TEST(a_wrong_index_does_not_reach_the_next_matrix_of_a_batch) {
    check(FLOAT, (shape){900, 4, 7}, 50, by_rows, PARTLY_WRONG);
}

/* One float, taking these terms in turn, would be wrong in the third digit. A block of the sort has
 * more than one tile of so many. */
TEST(a_long_sum_is_rounded_only_once) {
    problem p =
        problem_of(constant_tensor(FLOAT, (shape){300000, 1, 1}, by_rows, 0.1), 2, by_rows, EQUAL);
    expect_success(solve(gpu, &p));
    expect_solved(&p);
    p = problem_of(constant_tensor(BF16, (shape){3000, 1, 1}, by_rows, 0.1), 2, by_rows, EQUAL);
    expect_success(solve(gpu, &p));
    expect_solved(&p);
}

/* Compares the results of the first few of these layouts, of which one comes twice. */
static void check_same_bits(shape a, shape b, int64_t layouts) {
    const arrangement how[] = {by_rows, unaligned, by_rows, by_columns};
    problem p = problem_of(random_tensor(DOUBLE, a, by_rows), b.rows, by_rows, SKEWED);
    const double *const before = random_values(b), *first = NULL;
    for (int64_t i = 0; i < layouts; i++) {
        p.A = place_tensor(DOUBLE, a, how[i], p.A.values);
        p.B = place_tensor(DOUBLE, b, how[i], before);
        expect_success(solve(gpu, &p));
        if (!first) first = fetch_tensor(&p.B);
        expect_values(&p.B, first, NULL);
    }
    expect_solved(&p);
}

/* The second has so many terms that the sum takes longer chunks than its shortest. */
TEST(sums_of_doubles_have_the_same_bits_on_every_run_and_in_every_layout) {
    check_same_bits((shape){6000, 4, 1}, (shape){300, 4, 1}, 4);
    check_same_bits((shape){1000, 256, 1}, (shape){5, 256, 140}, 2);
}

TEST(a_graph_adds_at_each_replay_by_the_indices_of_that_time) {
    problem p =
        problem_of(random_tensor(FLOAT, (shape){5000, 4, 1}, by_rows), 300, by_rows, UNIFORM);
    blas_graph *graph = NULL;
    expect_success(blas_record(gpu, &graph, solve, &p));
    expect_rest_unchanged();
    for (kind_of_index kind = SKEWED; kind <= PARTLY_WRONG; kind++) {
        p.rows = problem_of(p.A, 300, by_rows, kind).rows;
        expect_success(blas_put(gpu, p.index, blas_vector(p.rows, 5000, 1)));
        expect_success(blas_replay(gpu, graph));
        expect_integer(blas_check(gpu) == CUBLAS_STATUS_INVALID_VALUE, kind == PARTLY_WRONG);
        expect_solved(&p);
        p.B.values = fetch_tensor(&p.B);
    }
    expect_success(blas_graph_free(gpu, graph));
}

/* An array leaves more and more room, until the call succeeds. */
TEST(a_lack_of_memory_leaves_b_unchanged) {
    enum { ROOM = 20000 };
    problem p = problem_of(random_tensor(FLOAT, (shape){300, 4, 1}, by_rows), 300, by_rows, SKEWED);
    blas_ctx *const ctx = context_with_limit(ROOM * sizeof(int));
    blas_array(int) filler = {0};
    for (int64_t spare = 0;; spare += 32) {
        expect_success_on(ctx, blas_resize(ctx, &filler, ROOM - spare));
        const cublasStatus_t status = solve(ctx, &p);
        if (!status && spare) break;
        expect_no_memory(status);
        expect_rest_unchanged();
    }
    blas_destroy(ctx);
    expect_solved(&p);
}
