/* A program may trap floating-point exceptions, so a call on the host raises none, like one on a
 * GPU. These tests read the flags, which are what a trap would fire on. */
#include <fenv.h>

#include "support/typed_views.h"

enum { TRAPPED = FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW };

#define expect_quiet(call)                                                                         \
    do {                                                                                           \
        (void)feclearexcept(FE_ALL_EXCEPT);                                                        \
        const cublasStatus_t status = call;                                                        \
        expect_integer(fetestexcept(TRAPPED), 0);                                                  \
        expect_success(status);                                                                    \
    } while (0)

/* Each call gets new operands: x and B hold `value`, and the triangles of A are well conditioned.
 */
static void check_calls(int64_t n, element value) {
    const cublasSideMode_t left = CUBLAS_SIDE_LEFT, right = CUBLAS_SIDE_RIGHT;
    const blas_view(element) A = filled(n, n, number_of(0.5L / n, 0.25L / n)),
                             B = filled(n, n, value), x = filled(n, 1, value),
                             ones = filled(n, 1, number_of(1, 1));
    expect_success(blas_vec_fill(gpu, 2, blas_diag(A)));
    blas_view(element) C, y;
#define QUIET(call)                                                                                \
    C = filled(n, n, value), y = blas_col(C, 0);                                                   \
    expect_quiet(call)
    int64_t index = 0;
    real norm = 0;
    element sum = 0;
    QUIET(blas_vec_iamax(gpu, x, &index));
    QUIET(blas_vec_iamin(gpu, x, &index));
    QUIET(blas_iamax(gpu, n, x.data, 1, &index));
    QUIET(blas_vec_nrm2(gpu, x, &norm));
    QUIET(blas_vec_asum(gpu, x, &norm));
    QUIET(blas_vec_sum(gpu, x, &sum));
    QUIET(blas_vec_dotc(gpu, x, ones, &sum));
    QUIET(blas_vec_scal(gpu, value, y));
    QUIET(blas_vec_axpy(gpu, 2, x, y));
    QUIET(blas_vec_rot(gpu, y, blas_col(B, 0), 0.6, 0.8));
    QUIET(blas_vec_mul(gpu, x, y, y));
    QUIET(blas_vec_div(gpu, x, ones, y));
    QUIET(blas_mat_gemv(gpu, 1, A, x, 2, y));
    QUIET(blas_mat_hemv(gpu, 1, A, x, 2, y));
    QUIET(blas_mat_gemv(gpu, 1, blas_banded(A, n, n - 1, 0), x, 2, y));
    QUIET(blas_mat_trmv(gpu, blas_lower(A), y));
    QUIET(blas_mat_trsv(gpu, blas_lower(A), y));
    QUIET(blas_mat_her2(gpu, 1, x, ones, C));
    QUIET(blas_mat_gemm(gpu, 1, A, B, 2, C));
    QUIET(blas_mat_hemm(gpu, left, 1, A, B, 2, C));
    QUIET(blas_mat_herk(gpu, 1, B, 2, C));
    QUIET(blas_mat_trmm(gpu, left, 1, blas_upper(A), C));
    QUIET(blas_mat_trsm(gpu, right, 1, blas_upper(A), C));
    QUIET(blas_mat_geam(gpu, 1, A, 2, B, C));
    QUIET(blas_mat_dgmm(gpu, left, A, x, C));
    const blas_view(real) values =
        blas_vector((real *)place(zero_matrix(REAL, n, 1), as_vector(1)), n, 1);
    int info = 0;
    QUIET(blas_mat_qr(gpu, B, C, NULL));
    QUIET(blas_mat_eigh(gpu, B, values, C, &info));
    QUIET(blas_mat_svd(gpu, B, C, values, NULL, &info));
    QUIET(blas_mat_pinv(gpu, B, 0, C, &info));
    QUIET(blas_mat_det(gpu, B, &sum));
    QUIET(blas_mat_slogdet(gpu, B, &sum, &norm));
    const blas_view_int rows = blas_vector((int *)place_bytes(&(int){0}, sizeof(int)), n, 0);
    QUIET(blas_mat_index_add(gpu, 2, B, rows, C));
    QUIET(
        blas_mat_topk(gpu, BLAS_LARGEST, blas_vector((real *)(void *)x.data, n, 1), values, NULL));
}

TEST(ordinary_numbers_zeros_and_quiet_nans_raise_nothing) {
    const element values[] = {number_of(3, -1), 0, number_of(NAN, NAN)};
    const int64_t sizes[] = {1, 3, 37};
    for (int32_t i = 0; i < 9; i++) {
        describe_case("n = %" PRId64 ", value %Lg", sizes[i / 3], creall(values[i % 3]));
        check_calls(sizes[i / 3], values[i % 3]);
    }
}

TEST(dividing_by_nan_raises_nothing) {
    const blas_view(element) x = filled(2, 1, number_of(1, 2)),
                             nan = filled(2, 1, number_of(NAN, NAN));
    expect_quiet(blas_vec_div(gpu, x, nan, x));
    expect_quiet(blas_mat_trsv(gpu, blas_lower(blas_banded(blas_transposed(nan), 2, 0, 0)), x));
}

TEST(a_rotation_of_zeros_raises_nothing) {
    element a = 0, b = 0, s = 0;
    real c = 0;
    expect_quiet(blas_rotg(gpu, &a, &b, &c, &s));
}

/* On x86, parts of these run in long double, whose unit has flags of its own. */
TEST(a_call_sets_no_flag_and_keeps_those_of_the_caller) {
    element a = number_of(INFINITY, 0), b = a, s = 0;
    real c = 0;
    const blas_view(element) x = filled(3, 1, number_of(0.1L, 0));
    volatile long double quotient = 0;
    (void)feclearexcept(FE_ALL_EXCEPT);
    quotient = 1 / quotient;
    const cublasStatus_t status = blas_rotg(gpu, &a, &b, &c, &s) | blas_vec_nrm2(gpu, x, &c);
    expect_integer(fetestexcept(FE_ALL_EXCEPT), FE_DIVBYZERO);
    expect_success(status);
}

#if ELEMENT_IS_COMPLEX
TEST(a_division_near_overflow_raises_nothing) {
    const long double large = 0.75L * largest_of(REAL);
    const blas_view(element) A = filled(1, 1, number_of(large, large)),
                             x = filled(1, 1, number_of(large, 0));
    expect_quiet(blas_vec_div(gpu, x, A, x));
}
#else
TEST(dividing_by_zero_and_multiplying_by_infinity_raise_nothing) {
    const blas_view(element) x = filled(2, 1, 1), y = filled(2, 1, 1), zeros = filled(2, 1, 0),
                             infinities = filled(2, 1, INFINITY), A = filled(2, 2, 1);
    expect_quiet(blas_vec_div(gpu, x, zeros, x));
    expect_quiet(blas_vec_scal(gpu, infinities, blas_rows(y)));
    expect_quiet(blas_vec_axpy(gpu, infinities, blas_rows(x), blas_cols(blas_row(A, 0))));
}
#endif

#ifdef ELEMENT_S
TEST(an_activation_raises_nothing_far_from_zero_or_on_nan) {
    const float values[] = {-1000, 1000, NAN};
    const blas_view_float x = placed(values, 3, 1), one = filled(1, 1, 1), y = filled(3, 1, 0);
    expect_quiet(blas_mat_linear(gpu, x, one, (blas_array_float){0}, BLAS_RELU, y));
    expect_quiet(blas_mat_linear(gpu, x, one, (blas_array_float){0}, BLAS_GELU, y));
    for (int32_t i = 0; i < 3; i++) expect_number(fetched(y)[i], i ? values[i] : 0);
}
#endif
