/* gemm on int8_t, in both layers. The reference is a plain loop modulo 2^32. */
#include "bytes.h"
#include "problem.h"

typedef struct {
    dimensions d;
    const uint8_t *a, *b; /* the values, tight and column-major */
    byte_matrices A, B;
    int alpha, beta;
    blas_view_int C;
    int *image;  /* C's memory on the host, with its padding */
    int *placed; /* and on the device */
    size_t image_bytes;
} int8_problem;

static uint8_t *random_bytes(int64_t n) {
    uint8_t *const bytes = test_memory((size_t)n);
    for (int64_t i = 0; i < n; i++) bytes[i] = (uint8_t)random_bits();
    return bytes;
}

/* Bits 0, 1 and 2 of `mix` are the orders of A, B and C. */
static int8_problem int8_problem_of(dimensions d, uint32_t mix, const uint8_t *a,
                                    const uint8_t *b) {
    int8_problem p = {.d = d, .a = a, .b = b, .alpha = 1};
    p.A = place_byte_matrices((shape){d.m, d.k, d.count},
                              (arrangement){order_in(mix, 0), d.offset, d.padding}, a);
    p.B = place_byte_matrices((shape){d.k, d.n, d.count},
                              (arrangement){order_in(mix, 1), d.offset, d.padding}, b);
    const bool by_rows = order_in(mix, 2) == BLAS_ROW_MAJOR;
    const int64_t ld = (by_rows ? d.n : d.m) + d.padding, stride = ld * (by_rows ? d.m : d.n);
    p.image_bytes = (size_t)(d.offset + stride * d.count) * sizeof(int);
    p.image = (int *)(void *)random_bytes((int64_t)p.image_bytes);
    p.placed = place_bytes(p.image, p.image_bytes);
    int *const c = p.placed + d.offset;
    p.C = by_rows ? blas_row_major(c, d.m, d.n, ld) : blas_col_major(c, d.m, d.n, ld);
    if (d.count > 1) p.C = blas_batch(p.C, d.count, stride);
    return p;
}

static int8_problem random_int8_problem(dimensions d, uint32_t mix) {
    describe_case("%" PRId64 "x%" PRId64 "x%" PRId64 ", %" PRId64 " matrices, offset %" PRId64
                  ", padding %" PRId64 ", mix %u",
                  d.m, d.n, d.k, d.count, d.offset, d.padding, mix);
    const uint8_t *const a = random_bytes(d.m * d.k * d.count);
    return int8_problem_of(d, mix, a, random_bytes(d.k * d.n * d.count));
}

/* Also checks that the padding is unchanged. `alphas` has one for each matrix, or is NULL. */
static void expect_product(const int8_problem *p, const int *alphas) {
    const dimensions d = p->d;
    uint32_t *const wanted = memcpy(test_memory(p->image_bytes), p->image, p->image_bytes);
    for (int64_t e = 0; e < d.m * d.n * d.count; e++) {
        const int64_t i = e % d.m, j = e / d.m % d.n, item = e / d.m / d.n;
        uint32_t sum = 0;
        for (int64_t l = 0; l < d.k; l++)
            sum += (uint32_t)((int8_t)p->a[i + d.m * (l + d.k * item)] *
                              (int8_t)p->b[l + d.k * (j + d.n * item)]);
        uint32_t *const c = &wanted[d.offset + i * p->C.row_stride + j * p->C.col_stride +
                                    item * p->C.batch_stride];
        *c = (uint32_t)(alphas ? alphas[item] : p->alpha) * sum + (uint32_t)p->beta * *c;
    }
    const uint32_t *const got = fetch_bytes(p->placed);
    for (size_t e = 0; e < p->image_bytes / sizeof(int); e++)
        expect_integer((int)got[e], (int)wanted[e]);
}

static cublasStatus_t mat_gemm(blas_ctx *ctx, void *user) {
    const int8_problem *const p = user;
    return blas_mat_gemm(ctx, p->alpha, int8_view(&p->A), int8_view(&p->B), p->beta, p->C);
}

TEST(mat_gemm_is_exact_on_int8_in_every_layout_size_and_alignment) {
    const dimensions sizes[] = {
        {32, 16, 48, 1, 0, 0}, {32, 16, 48, 1, 4, 0},    {32, 16, 48, 1, 0, 4},
        {19, 21, 37, 1, 1, 2}, {133, 130, 259, 1, 3, 0}, {3, 2, 2100, 1, 2, 1},
        {16, 16, 16, 3, 0, 0}, {5, 3, 7, 3, 3, 1},       {1, 32, 64, 1, 0, 0},
        {33, 1, 70, 1, 0, 0},  {1, 1, 1, 1, 1, 0},       {5, 3, 0, 1, 0, 1}};
    const int scalars[][2] = {{1, 0}, {1, 1}, {-123456789, 987654321}, {3, 0}, {0, -2}, {0, 0}};
    for (int64_t i = 0; i < COUNT_OF(sizes); i++)
        for (uint32_t turn = 0; turn < 16; turn++) {
            int8_problem p = random_int8_problem(sizes[i], turn / 2);
            const int *const chosen = scalars[turn % 2 ? between(1, COUNT_OF(scalars) - 1) : 0];
            p.alpha = chosen[0], p.beta = chosen[1];
            expect_success(mat_gemm(gpu, &p));
            expect_product(&p, NULL);
        }
    expect_rest_unchanged();
}

/* The shorter sums are odd and past 2^24, so a float would round them. The longer ones pass 2^31.
 */
TEST(long_int8_sums_are_exact_and_wrap) {
    const int64_t lengths[] = {70001, 131072, 300001};
    for (int64_t i = 0; i < COUNT_OF(lengths); i++) {
        const dimensions d = {4, 2, lengths[i], 1, 0, 0};
        const size_t bytes = (size_t)(d.m * d.k);
        const uint8_t *const same = memset(test_memory(bytes), i == 1 ? 0x80 : 0x7f, bytes);
        int8_problem p = int8_problem_of(d, (uint32_t)i, same, same);
        p.beta = i == 2 ? 3 : 0;
        expect_success(mat_gemm(gpu, &p));
        expect_product(&p, NULL);
    }
}

TEST(int_scalars_may_be_on_the_device_and_differ_for_each_matrix) {
    const int scalars[] = {2000000011, -7, 0, 16777217};
    int *const placed = place_bytes(scalars, sizeof scalars);
    for (int64_t count = 1; count <= 3; count += 2) {
        int8_problem p = random_int8_problem((dimensions){8, 5, 16, count, 0, 0}, 1);
        p.beta = scalars[3];
        expect_success(blas_mat_gemm(gpu, blas_vector(placed, count, 1), int8_view(&p.A),
                                     int8_view(&p.B), blas_vector(placed + 3, 1, 1), p.C));
        expect_product(&p, scalars);
    }
}

TEST(a_scalar_that_is_no_int_is_refused) {
    const int8_problem p = random_int8_problem((dimensions){4, 4, 4, 1, 0, 0}, 0);
    const blas_view_int8 A = int8_view(&p.A);
    expect_refused(blas_mat_gemm(gpu, 0.5, A, A, 0, p.C), "alpha is 0.5", "whole number");
    expect_refused(blas_mat_gemm(gpu, 1, A, A, 2147483648, p.C), "beta is 2147483648");
    expect_refused(blas_mat_gemm(gpu, NAN, A, A, 0, p.C), "alpha");
    expect_refused(blas_gemm(gpu, CUBLAS_OP_T, CUBLAS_OP_N, 4, 4, 4, 0.5, A.data, 4, A.data, 4, 0,
                             p.C.data, 4),
                   "whole numbers");
    expect_rest_unchanged();
}

TEST(an_int8_product_replays_in_a_graph) {
    int8_problem p = random_int8_problem((dimensions){19, 21, 37, 2, 1, 2}, 2);
    p.alpha = 3, p.beta = -1;
    blas_graph *graph = NULL;
    expect_success(blas_record(gpu, &graph, mat_gemm, &p));
    expect_success(blas_replay(gpu, graph));
    expect_product(&p, NULL);
    expect_success(blas_graph_free(gpu, graph));
}

/* A is row-major, which is CUBLAS_OP_T. */
TEST(the_pointer_layer_multiplies_int8) {
    enum { M = 8, N = 4, K = 16, COUNT = 2 };
    for (int32_t form = 0; form < 3; form++) {
        int8_problem p = random_int8_problem((dimensions){M, N, K, form ? COUNT : 1, 0, 0}, 1);
        const int8_t *const a = p.A.data, *const b = p.B.data;
        int *const c = p.C.data;
        p.alpha = 3, p.beta = 0;
        if (form == 0) {
            expect_success(
                blas_gemm(gpu, CUBLAS_OP_T, CUBLAS_OP_N, M, N, K, 3, a, K, b, K, 0, c, M));
        } else if (form == 1) {
            expect_success(blas_gemm_strided_batched(
                blas_cublas(gpu), CUBLAS_OP_T, CUBLAS_OP_N, M, N, K, &p.alpha, a, K, p.A.stride, b,
                K, p.B.stride, &p.beta, c, M, p.C.batch_stride, COUNT));
        } else {
            const int8_t *const inputs[] = {a, a + p.A.stride, b, b + p.B.stride};
            int *const outputs[] = {c, c + p.C.batch_stride};
            const int8_t *const *const in =
                (const int8_t *const *)place_bytes((const void *)inputs, sizeof inputs);
            int *const *const out =
                (int *const *)place_bytes((const void *)outputs, sizeof outputs);
            expect_success(blas_gemm_batched(gpu, CUBLAS_OP_T, CUBLAS_OP_N, M, N, K, 3, in, K,
                                             in + COUNT, K, 0, out, M, COUNT));
        }
        expect_product(&p, NULL);
    }
}

TEST(the_pointer_layer_keeps_cublas_restrictions_on_int8) {
    const int8_problem p = random_int8_problem((dimensions){4, 4, 4, 1, 0, 1}, 1);
    const int8_t *const a = p.A.data, *const b = p.B.data;
    expect_status(blas_gemm(gpu, CUBLAS_OP_T, CUBLAS_OP_N, 4, 4, 4, 1, a, 5, b, 5, 0, p.C.data, 5),
                  CUBLAS_STATUS_NOT_SUPPORTED);
    expect_rest_unchanged();
}
