/* The overlap check against brute force, on small random views of one pool of zeros. A case is a
 * real call: either it is refused, or it runs and nothing waits for it. */
#include "support/random.h"
#include "support/views.h"

enum { CASES = 3000, POOL = 256 };

/* Element (i, j) of matrix k is pool[first + i * down + j * across + k * along]. */
typedef struct {
    int64_t first, rows, cols, count, down, across, along;
} region;

static double *new_pool(void) { return place(zero_matrix(TYPE_D, POOL, 1), as_vector(1)); }

/* Marks each element, which is `width` places wide. Gives whether one was marked already. */
static bool mark(bool marked[POOL], region r, int64_t width) {
    bool again = false;
    for (int64_t e = 0; e < r.rows * r.cols * r.count * width; e++) {
        const int64_t i = e % r.rows, j = e / r.rows % r.cols, k = e / r.rows / r.cols % r.count;
        const int64_t place = (r.first + i * r.down + j * r.across + k * r.along) * width +
                              e / (r.rows * r.cols * r.count);
        if (place < 0 || place >= POOL) fail_at(HERE, "the case itself leaves the pool");
        again |= marked[place];
        marked[place] = true;
    }
    return again;
}

static bool repeats(region r) { return mark((bool[POOL]){false}, r, 1); }

static bool share(region output, int64_t width, region input) {
    bool read[POOL] = {false}, written[POOL] = {false};
    (void)mark(read, input, 1);
    (void)mark(written, output, width);
    for (int64_t i = 0; i < POOL; i++)
        if (read[i] && written[i]) return true;
    return false;
}

#define REGION_IS                                                                                  \
    "%" PRId64 " of %" PRId64 "x%" PRId64 " from %" PRId64 " by (%" PRId64 ", %" PRId64            \
    ", %" PRId64 ")"
#define NUMBERS_OF(r) r.count, r.rows, r.cols, r.first, r.down, r.across, r.along

typedef enum { MUST_REFUSE, MUST_ACCEPT, MAY_REFUSE } requirement;

typedef struct {
    int64_t refused, accepted;
} tally;

static void check_status(tally *seen, region output, region input, requirement wanted,
                         cublasStatus_t status) {
    describe_case("output " REGION_IS ", input " REGION_IS, NUMBERS_OF(output), NUMBERS_OF(input));
    if (status == CUBLAS_STATUS_SUCCESS) {
        if (wanted == MUST_REFUSE) fail_at(HERE, "an overlap was missed");
        seen->accepted++;
        return;
    }
    if (wanted == MUST_ACCEPT) fail_at(HERE, "nothing overlaps, but: %s", blas_message(gpu));
    expect_status(status, CUBLAS_STATUS_INVALID_VALUE);
    expect_substring(blas_message(gpu), "overlaps");
    seen->refused++;
}

/* Both answers were common, and the calls that ran stayed inside the pool. */
static void conclude(tally seen, const double *pool) {
    describe_case("%" PRId64 " refused, %" PRId64 " accepted", seen.refused, seen.accepted);
    if (seen.refused < CASES / 20 || seen.accepted < CASES / 20)
        fail_at(HERE, "the cases are too one-sided to show anything");
    expect_contents(pool, zero_matrix(TYPE_D, POOL, 1));
}

/* One stride of a matrix is 1, unless it has a single column. */
static blas_view_double view_over(double *pool, region r) {
    double *const p = pool + r.first;
    const blas_view_double first = r.cols == 1   ? blas_vector(p, r.rows, r.down)
                                   : r.down == 1 ? blas_col_major(p, r.rows, r.cols, r.across)
                                                 : blas_row_major(p, r.rows, r.cols, r.down);
    return blas_batch(first, r.count, r.along);
}

/* With any strides that the makers give, near the middle of the pool. */
static region random_region(int64_t rows, int64_t cols, int64_t count) {
    region r = {POOL / 2 + between(-12, 12), rows, cols, count, 1, 1, between(-20, 20)};
    if (cols == 1)
        r.down = between(-6, 6);
    else if (between(0, 1))
        r.across = rows + between(0, 5);
    else
        r.down = cols + between(0, 5);
    return r;
}

static region random_shape(void) {
    const int64_t rows = between(1, 4), cols = between(1, 3);
    return random_region(rows, cols, between(1, 3));
}

TEST(no_overlap_between_two_views_is_missed) {
    double *const pool = new_pool();
    tally seen = {0, 0};
    while (seen.refused + seen.accepted < CASES) {
        const region to = random_shape();
        if (repeats(to)) continue;
        const region from = random_region(to.rows, to.cols, between(0, 1) ? to.count : 1);
        check_status(&seen, to, from, share(to, 1, from) ? MUST_REFUSE : MAY_REFUSE,
                     blas_mat_copy(gpu, view_over(pool, from), view_over(pool, to)));
    }
    conclude(seen, pool);
}

TEST(no_overlap_of_real_numbers_with_either_part_of_complex_ones_is_missed) {
    double *const base = new_pool();
    double *const pool = base + (uintptr_t)base / sizeof *base % 2; /* aligned for complex */
    tally seen = {0, 0};
    for (int64_t i = 0; i < CASES; i++) {
        const int64_t n = between(1, 4), first = POOL / 4 + between(-6, 6);
        const region to = {first, n, 1, 1, either_sign(between(1, 3)), 0, 0};
        const region from = random_region(n, 1, 1);
        const blas_view_cdouble out = blas_vector((cuDoubleComplex *)pool + first, n, to.down);
        check_status(&seen, to, from, share(to, 2, from) ? MUST_REFUSE : MAY_REFUSE,
                     blas_vec_mul(gpu, out, view_over(pool, from), out));
    }
    conclude(seen, base);
}

TEST(no_overlap_of_an_output_with_itself_is_missed) {
    double *const pool = new_pool(), *const zeros = new_pool();
    tally seen = {0, 0};
    for (int64_t i = 0; i < CASES; i++) {
        const region to = random_shape(), from = {0, to.rows, to.cols, 1, 1, to.rows, 0};
        const int64_t span = (to.rows - 1) * llabs(to.down) + (to.cols - 1) * to.across;
        const bool interleaved = to.count > 1 && llabs(to.along) <= span;
        check_status(&seen, to, from,
                     repeats(to)   ? MUST_REFUSE
                     : interleaved ? MAY_REFUSE
                                   : MUST_ACCEPT,
                     blas_mat_copy(gpu, view_over(zeros, from), view_over(pool, to)));
    }
    conclude(seen, pool);
}

TEST(a_batch_of_blocks_of_one_matrix_is_refused_only_if_they_overlap) {
    double *const pool = new_pool(), *const zeros = new_pool();
    tally seen = {0, 0};
    for (int64_t i = 0; i < CASES; i++) {
        const int64_t ld = 12, rows = between(1, 3), cols = between(1, 3);
        const int64_t rows_apart = between(0, 3), cols_apart = between(0, 3);
        const region to = {0, rows, cols, between(2, 3), 1, ld, rows_apart + cols_apart * ld};
        const region from = {0, rows, cols, 1, 1, rows, 0};
        check_status(&seen, to, from, repeats(to) ? MUST_REFUSE : MUST_ACCEPT,
                     blas_mat_copy(gpu, view_over(zeros, from), view_over(pool, to)));
    }
    conclude(seen, pool);
}

typedef struct {
    region where;
    blas_view_double view;
} part;

/* A block, transposed or not, of item `item` or of every item if that is -1. Rows and columns are
 * blocks too. */
static part random_block(part whole, int64_t item, int64_t rows, int64_t cols) {
    region r = whole.where;
    blas_view_double view = whole.view;
    if (between(0, 1)) {
        r = (region){r.first, r.cols, r.rows, r.count, r.across, r.down, r.along};
        view = blas_transposed(view);
    }
    if (item >= 0) {
        r.first += item * r.along;
        r.count = 1;
        view = blas_item(view, item);
    }
    const int64_t row = between(0, r.rows - rows), col = between(0, r.cols - cols);
    r.first += row * r.down + col * r.across;
    r.rows = rows;
    r.cols = cols;
    return (part){r, blas_block(view, row, col, rows, cols)};
}

TEST(the_check_is_exact_for_blocks_rows_columns_and_items_of_one_matrix) {
    double *const pool = new_pool(), *const zeros = new_pool();
    tally seen = {0, 0};
    for (int64_t i = 0; i < CASES; i++) {
        const int64_t ld = 5 + between(0, 2);
        const region all = {0, 5, 6, 2, 1, ld, 6 * ld + between(0, 3)};
        const part whole = {all, view_over(pool, all)};
        const int64_t m = between(1, 5), n = between(1, 4), k = between(1, 4);
        const int64_t item = between(-1, 1);
        const part C = random_block(whole, item, m, n);
        const part A = random_block(whole, between(item < 0 ? -1 : 0, 1), m, k);
        check_status(&seen, C.where, A.where,
                     share(C.where, 1, A.where) ? MUST_REFUSE : MUST_ACCEPT,
                     blas_mat_gemm(gpu, 1, A.view, blas_col_major(zeros, k, n, 0), 0, C.view));
    }
    conclude(seen, pool);
}

TEST(the_check_is_exact_for_slices_of_equal_step_size) {
    double *const pool = new_pool();
    const blas_view_double x = blas_vector(pool, POOL, 1);
    tally seen = {0, 0};
    for (int64_t i = 0; i < CASES; i++) {
        const int64_t n = between(1, 8), step = between(1, 5);
        region slices[2];
        for (int32_t s = 0; s < 2; s++) {
            const int64_t first = POOL / 2 + between(-10, 10);
            slices[s] = (region){first, n, 1, 1, either_sign(step), 0, 0};
        }
        const region to = slices[0], from = slices[1];
        check_status(&seen, to, from, share(to, 1, from) ? MUST_REFUSE : MUST_ACCEPT,
                     blas_vec_copy(gpu, blas_slice(x, from.first, n, from.down),
                                   blas_slice(x, to.first, n, to.down)));
    }
    conclude(seen, pool);
}

TEST(the_check_stays_exact_on_a_large_matrix) {
    const int64_t n = 1024, half = n / 2;
    blas_array(float) A = {0};
    expect_success(blas_resize(gpu, &A, n, n));
    expect_success(blas_zero(gpu, &A));
    const blas_view_float top = blas_block(A, 0, 0, half, n), all = blas_flat(A);
    expect_success(blas_mat_copy(gpu, top, blas_block(A, half, 0, half, n)));
    expect_refused(blas_mat_copy(gpu, top, blas_block(A, half - 1, 0, half, n)), "overlaps");
    expect_success(
        blas_vec_copy(gpu, blas_slice(all, 0, half * n, 2), blas_slice(all, 1, half * n, 2)));
    expect_success(blas_free(gpu, &A));
}
