/* Random operations on arrays and views, against a model in which a view is a table of positions.
 * TGBLAS_OPERATIONS sets how many. */
#include "faults.h"

#include "support/random.h"

enum { ARRAYS = 24, SIDE = 5, ITEMS = 3, MOST = SIDE * SIDE * ITEMS };

typedef struct {
    blas_array_float real;
    int64_t rows, cols, count;
    float values[MOST];
} array;

typedef struct {
    blas_view_float real;
    int64_t rows, cols, count;
    float *at[ITEMS][SIDE][SIDE];
} view;

#define FOR_EACH_ENTRY(v)                                                                          \
    for (int64_t k = 0; k < (v).count; k++)                                                        \
        for (int64_t i = 0; i < (v).rows; i++)                                                     \
            for (int64_t j = 0; j < (v).cols; j++)

static blas_ctx *ctx;
#define expect_done(call) expect_success_on(ctx, call)

static int64_t below(int64_t n) { return between(0, n - 1); }
static float small_number(void) { return (float)(below(199) - 99); }
static int64_t elements_in(const array *a) { return a->rows * a->cols * a->count; }

static void expect_array(const array *a) {
    expect_integer(a->real.rows, a->rows);
    expect_integer(a->real.cols, a->cols);
    expect_integer(a->real.count, a->count);
    expect_integer(a->real.size, elements_in(a));
    float got[MOST] = {0};
    if (a->cols) expect_done(blas_download(ctx, &a->real, got));
    for (int64_t i = 0; i < elements_in(a); i++)
        expect_integer((int64_t)got[i], (int64_t)a->values[i]);
}

static void expect_invalid(cublasStatus_t status, const char *reason) {
    expect_status(status, CUBLAS_STATUS_INVALID_VALUE);
    expect_substring(blas_message(ctx), reason);
    expect_status(blas_check(ctx), status);
}

static void reshape(array *a, bool upload) {
    const blas_array_float copy = a->real;
    const int64_t before = elements_in(a);
    a->rows = below(SIDE + 1);
    a->cols = 1 + below(SIDE);
    a->count = 1 + below(ITEMS);
    const int64_t size = elements_in(a), kept = upload ? 0 : smaller(before, size);
    for (int64_t i = kept; i < size; i++) a->values[i] = upload ? small_number() : 0;
    expect_done(upload ? blas_upload(ctx, &a->real, a->values, a->rows, a->cols, a->count)
                       : blas_resize(ctx, &a->real, a->rows, a->cols, a->count));
    if (before && before != size)
        expect_invalid(blas_mat_copy(ctx, copy, blas_view_of(a->real)), "stale");
}

static void release(array *a) {
    expect_done(blas_free(ctx, &a->real));
    a->rows = a->cols = a->count = 0;
}

static view whole(array *a) {
    view v = {blas_view_of(a->real), a->rows, a->cols, a->count, {{{NULL}}}};
    const bool by_rows = a->real.order == BLAS_ROW_MAJOR;
    FOR_EACH_ENTRY(v) {
        v.at[k][i][j] =
            &a->values[k * a->rows * a->cols] + (by_rows ? i * a->cols + j : j * a->rows + i);
    }
    return v;
}

static view block(view v, int64_t row, int64_t col, int64_t rows, int64_t cols) {
    view part = {blas_block(v.real, row, col, rows, cols), rows, cols, v.count, {{{NULL}}}};
    FOR_EACH_ENTRY(part) { part.at[k][i][j] = v.at[k][row + i][col + j]; }
    return part;
}

static view item(view v, int64_t which) {
    view part = {blas_item(v.real, which), v.rows, v.cols, 1, {{{NULL}}}};
    FOR_EACH_ENTRY(part) { part.at[k][i][j] = v.at[which][i][j]; }
    return part;
}

static view transpose(view v) {
    view flipped = {blas_transposed(v.real), v.cols, v.rows, v.count, {{{NULL}}}};
    FOR_EACH_ENTRY(flipped) { flipped.at[k][i][j] = v.at[k][j][i]; }
    return flipped;
}

static view diagonal(view v) {
    view part = {blas_diag(v.real), smaller(v.rows, v.cols), 1, v.count, {{{NULL}}}};
    FOR_EACH_ENTRY(part) { part.at[k][i][j] = v.at[k][i][i]; }
    return part;
}

static view slice_of_column(view v, int64_t col, int64_t first) {
    const int64_t stride = 1 + below(2), step = below(2) ? stride : -stride;
    const int64_t n = 1 + below(1 + (step > 0 ? v.rows - 1 - first : first) / stride);
    view part = {blas_slice(blas_col(v.real, col), first, n, step), n, 1, v.count, {{{NULL}}}};
    FOR_EACH_ENTRY(part) { part.at[k][i][j] = v.at[k][first + i * step][col]; }
    return part;
}

/* Up to three views deep, and never empty. */
static view random_view(array *a) {
    view v = whole(a);
    for (int64_t depth = below(4); depth > 0; depth--) {
        const int64_t row = below(v.rows), col = below(v.cols), rows = 1 + below(v.rows - row),
                      cols = 1 + below(v.cols - col);
        switch (below(5)) {
        case 0: v = block(v, row, col, rows, cols); break;
        case 1: v = item(v, below(v.count)); break;
        case 2: v = transpose(v); break;
        case 3: v = diagonal(v); break;
        default: v = slice_of_column(v, col, row);
        }
    }
    expect_integer(v.real.rows, v.rows);
    expect_integer(v.real.cols, v.cols);
    expect_integer(v.real.count, v.count);
    return v;
}

static void cross(view v, bool put) {
    float host[ITEMS][SIDE][SIDE] = {{{0}}};
    const blas_view_float there =
        blas_batch(blas_row_major(&host[0][0][0], v.rows, v.cols, SIDE), v.count, MOST / ITEMS);
    if (put) FOR_EACH_ENTRY(v) * v.at[k][i][j] = host[k][i][j] = small_number();
    expect_done(put ? blas_put(ctx, v.real, there) : blas_get(ctx, v.real, there));
    FOR_EACH_ENTRY(v) { expect_integer((int64_t)host[k][i][j], (int64_t)*v.at[k][i][j]); }
}

static void copy_between(view from, view to) {
    const int64_t rows = smaller(from.rows, to.rows), cols = smaller(from.cols, to.cols);
    if (from.count != to.count) from = item(from, below(from.count));
    from = block(from, 0, 0, rows, cols);
    to = block(to, 0, 0, rows, cols);
    expect_done(blas_mat_copy(ctx, from.real, to.real));
    FOR_EACH_ENTRY(to) { *to.at[k][i][j] = *from.at[k % from.count][i][j]; }
}

static void on_a_column(view v, bool fill) {
    v = block(v, 0, below(v.cols), v.rows, 1);
    const float value = small_number();
    expect_done(fill ? blas_vec_fill(ctx, value, v.real) : blas_vec_scal(ctx, -1, v.real));
    FOR_EACH_ENTRY(v) { *v.at[k][i][j] = fill ? value : -*v.at[k][i][j]; }
}

static void through_a_view(array *a, array *other) {
    const view v = random_view(a);
    switch (below(4)) {
    case 0: cross(v, below(2)); break;
    case 1: on_a_column(v, below(2)); break;
    case 2: expect_invalid(blas_vec_fill(ctx, 1, blas_row(v.real, v.rows)), "row"); break;
    default:
        if (other != a && elements_in(other)) copy_between(random_view(other), v);
    }
}

static void operate(array *a, array *other) {
    switch (below(12)) {
    case 0: reshape(a, true); break;
    case 1: reshape(a, false); break;
    case 2: release(a); break;
    case 3: a->real.order = below(2) ? BLAS_ROW_MAJOR : BLAS_COL_MAJOR; break;
    case 4: expect_invalid(blas_resize(ctx, &a->real, -1), "negative"); break;
    case 5:
        expect_done(blas_zero(ctx, &a->real));
        memset(a->values, 0, sizeof a->values);
        break;
    default:
        if (!elements_in(a)) reshape(a, true);
        if (elements_in(a)) through_a_view(a, other);
    }
    expect_array(a);
}

/* Once workspace is trimmed, there is a block for each array that has elements, and no other. */
static void expect_flat_memory(const array *arrays) {
    expect_done(blas_trim(ctx));
    int64_t wanted = 0;
    for (int32_t i = 0; i < ARRAYS; i++) {
        expect_array(&arrays[i]);
        wanted += elements_in(&arrays[i]) > 0;
    }
#ifdef TGBLAS_HOST
    /* Each has an entry in the index too; then there are the context, its table and its handle. */
    expect_integer(held[HOST_BLOCKS], 2 * wanted + 3);
#else
    expect_integer(held[DEVICE_BLOCKS], wanted);
#endif
    assert_true(
        ctx->slot_count <=
        2 * (ARRAYS + 1 + 4 + TGBLAS_CACHED_ALLOCATIONS)); /* no call here has over 4 temporaries */
}

TEST(random_array_and_view_operations_match_a_model_in_flat_memory) {
    const char *const asked = getenv("TGBLAS_OPERATIONS");
    const int64_t operations = asked ? strtoll(asked, NULL, 10) : 30000;
    assert_true(operations > 0);
    array *const arrays = test_memory(ARRAYS * sizeof *arrays);
    start_counting();
    ctx = blas_create(NULL);
    for (int64_t n = 1; n <= operations; n++) {
        describe_case("operation %" PRId64, n);
        array *const a = &arrays[below(ARRAYS)];
        operate(a, &arrays[below(ARRAYS)]);
        if (n % 1000 == 0) expect_flat_memory(arrays);
    }
    expect_done(blas_check(ctx));
    blas_destroy(ctx);
    expect_nothing_held();
}
