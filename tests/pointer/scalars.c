/* The ways to pass a scalar or take a result, in both pointer modes. */
#include <complex.h>
#include <string.h>

#include "support/element.h"

enum { ORDER = 3 };

static void set_mode(cublasPointerMode_t mode) {
    describe_case("%s pointer mode", mode == CUBLAS_POINTER_MODE_HOST ? "host" : "device");
    expect_success(cublasSetPointerMode(blas_cublas(gpu), mode));
}

static void expect_mode(cublasPointerMode_t wanted) {
    cublasPointerMode_t mode = CUBLAS_POINTER_MODE_HOST;
    expect_success(cublasGetPointerMode(blas_cublas(gpu), &mode));
    expect_integer(mode, wanted);
}

static const cublasPointerMode_t both_modes[] = {CUBLAS_POINTER_MODE_HOST,
                                                 CUBLAS_POINTER_MODE_DEVICE};

static void *on_device(number_type type, exact value) {
    return place(VECTOR(type, value), as_vector(1));
}

/* y = alpha A x + beta y */
typedef struct {
    element alpha, beta;
    matrix A, X, Y;
    element *a, *x, *y;
} small_problem;

static small_problem random_problem(void) {
    const element alpha = random_element(), beta = random_element();
    const matrix A = random_matrix(ELEMENT, ORDER, ORDER);
    const matrix X = random_matrix(ELEMENT, ORDER, 1), Y = random_matrix(ELEMENT, ORDER, 1);
    return (small_problem){alpha,
                           beta,
                           A,
                           X,
                           Y,
                           place(A, as_matrix(ORDER)),
                           place(X, as_vector(1)),
                           place(Y, as_vector(1))};
}

#define GEMV(first, p, alpha, beta)                                                                \
    blas_gemv(first, CUBLAS_OP_N, ORDER, ORDER, alpha, (p).a, ORDER, (p).x, 1, beta, (p).y, 1)

static void expect_gemv_result(small_problem p) {
    expect_contents(p.y, combination(p.alpha, product(p.A, p.X), p.beta, p.Y));
}

TEST(values_are_right_in_either_mode_and_leave_it_as_found) {
    for (int64_t i = 0; i < COUNT_OF(both_modes); i++) {
        set_mode(both_modes[i]);
        const small_problem p = random_problem(), q = random_problem();
        expect_success(GEMV(gpu, p, p.alpha, p.beta));
        expect_mode(both_modes[i]);
        expect_success(GEMV(blas_cublas(gpu), q, q.alpha, q.beta));
        expect_mode(both_modes[i]);
        expect_gemv_result(p);
        expect_gemv_result(q);
    }
}

TEST(real_values_are_right_in_device_mode) {
    const small_problem p = random_problem();
    element *const c = on_device(ELEMENT, 1);
    set_mode(CUBLAS_POINTER_MODE_DEVICE);
    expect_success(
        blas_herk(gpu, CUBLAS_FILL_MODE_LOWER, CUBLAS_OP_C, 1, ORDER, 2, p.x, ORDER, 3, c, 1));
    expect_success(blas_rot(gpu, ORDER, p.x, 1, p.y, 1, 0.5, 0.25));
    expect_success(blas_scal(gpu, ORDER, 2, p.x, 1));
    expect_mode(CUBLAS_POINTER_MODE_DEVICE);
    expect_contents(c, combination(2, product(adjoint(p.X), p.X), 3, VECTOR(ELEMENT, 1)));
    expect_contents(p.x, combination(1, p.X, 0.5, p.Y));
}

TEST(a_failed_call_leaves_the_mode_as_found) {
    for (int64_t i = 0; i < COUNT_OF(both_modes); i++) {
        set_mode(both_modes[i]);
        const small_problem p = random_problem();
        expect_status(
            blas_gemv(gpu, CUBLAS_OP_N, ORDER, ORDER, 1, p.a, ORDER - 1, p.x, 1, 0, p.y, 1),
            CUBLAS_STATUS_INVALID_VALUE);
        expect_mode(both_modes[i]);
        expect_rest_unchanged();
    }
}

TEST(pointers_are_to_the_host_in_host_mode) {
    const small_problem p = random_problem();
    expect_success(GEMV(gpu, p, &p.alpha, &p.beta));
    expect_gemv_result(p);
}

TEST(pointers_are_to_the_device_in_device_mode) {
    const small_problem p = random_problem();
    const element *const alpha = on_device(ELEMENT, p.alpha), *const beta =
                                                                  on_device(ELEMENT, p.beta);
    const real *const half = on_device(REAL, 0.5);
    set_mode(CUBLAS_POINTER_MODE_DEVICE);
    expect_success(GEMV(gpu, p, alpha, beta));
    expect_success(blas_scal(gpu, ORDER, half, p.x, 1));
    expect_mode(CUBLAS_POINTER_MODE_DEVICE);
    expect_gemv_result(p);
    expect_contents(p.x, scaled(0.5, p.X));
    expect_rest_unchanged();
}

TEST(a_value_and_a_pointer_mix_in_host_mode) {
    const small_problem p = random_problem(), q = random_problem();
    expect_success(GEMV(gpu, p, p.alpha, &p.beta));
    expect_success(GEMV(gpu, q, &q.alpha, q.beta));
    expect_gemv_result(p);
    expect_gemv_result(q);
}

TEST(a_value_and_a_pointer_are_refused_in_device_mode) {
    const small_problem p = random_problem();
    const element *const pointer = on_device(ELEMENT, 2);
    set_mode(CUBLAS_POINTER_MODE_DEVICE);
    expect_status(GEMV(blas_cublas(gpu), p, 1, pointer), CUBLAS_STATUS_INVALID_VALUE);
    expect_status(GEMV(gpu, p, pointer, 1), CUBLAS_STATUS_INVALID_VALUE);
    expect_substring(blas_message(gpu), "blas_gemv");
    expect_mode(CUBLAS_POINTER_MODE_DEVICE);
    expect_rest_unchanged();
}

TEST(results_go_to_the_device_in_device_mode) {
    const element *const x = place(VECTOR(ELEMENT, 3, -4), as_vector(1));
    element *const dot = on_device(ELEMENT, 0);
    real *const norm = on_device(REAL, 0), *const sum = on_device(REAL, 0);
    int *const largest = place_bytes(&(int){-1}, sizeof(int));
    int64_t *const smallest = place_bytes(&(int64_t){-1}, sizeof(int64_t));
    set_mode(CUBLAS_POINTER_MODE_DEVICE);
    expect_success(blas_dotc(gpu, 2, x, 1, x, 1, dot));
    expect_success(blas_nrm2(gpu, 2, x, 1, norm));
    expect_success(blas_asum(gpu, 2, x, 1, sum));
    expect_success(blas_iamax(gpu, 2, x, 1, largest));
    expect_success(blas_iamin(gpu, 2, x, 1, smallest));
    expect_contents(dot, VECTOR(ELEMENT, 25));
    expect_contents(norm, normwise(VECTOR(REAL, 5), 2));
    expect_contents(sum, VECTOR(REAL, 7));
    expect_integer(*(const int *)fetch_bytes(largest), 2);
    expect_integer(*(const int64_t *)fetch_bytes(smallest), 1);
}

TEST(rotg_works_on_the_device_in_device_mode) {
    element *const a = on_device(ELEMENT, 3), *const b = on_device(ELEMENT, 4),
                   *const s = on_device(ELEMENT, 0);
    real *const c = on_device(REAL, 0);
    set_mode(CUBLAS_POINTER_MODE_DEVICE);
    expect_success(blas_rotg(gpu, a, b, c, s));
    expect_contents(a, normwise(VECTOR(ELEMENT, 5), 4));
    expect_contents(c, normwise(VECTOR(REAL, 0.6L), 4));
    expect_contents(s, normwise(VECTOR(ELEMENT, 0.8L), 4));
}

#define CHECK_SCALAR(spelling, value)                                                              \
    do {                                                                                           \
        describe_case("alpha is " #spelling);                                                      \
        element *const x = on_device(ELEMENT, 1);                                                  \
        expect_success(blas_scal(gpu, 1, spelling, x, 1));                                         \
        expect_contents(x, VECTOR(ELEMENT, value));                                                \
    } while (0)

TEST(any_arithmetic_value_is_a_scalar) {
    CHECK_SCALAR(-2, -2);
    CHECK_SCALAR(3U, 3);
    CHECK_SCALAR(INT64_C(1) << 40, 0x1p40);
    CHECK_SCALAR(ORDER, 3);
    CHECK_SCALAR(0.5F, 0.5);
    CHECK_SCALAR(0.1, 0.1);
    CHECK_SCALAR(0.25L, 0.25);
}

TEST(a_literal_zero_is_a_value_and_not_a_null_pointer) { CHECK_SCALAR(0, 0); }

TEST(a_compound_literal_is_a_scalar) {
    CHECK_SCALAR((element){2}, 2);
    CHECK_SCALAR(&(element){3}, 3);
    CHECK_SCALAR(((const real[]){4, 5}), 4);
}

#if ELEMENT_IS_COMPLEX
TEST(a_complex_scalar_may_have_either_spelling) {
    CHECK_SCALAR(1 + 2 * I, 1 + 2 * I);
    CHECK_SCALAR(((cuda_element){1, 2}), 1 + 2 * I);
    CHECK_SCALAR((&(const cuda_element){3, -4}), 3 - 4 * I);
}

TEST(both_complex_spellings_mix_in_one_call) {
    const small_problem p = random_problem();
    cuda_element dot = {0, 0};
    expect_success(blas_dotu(gpu, ORDER, p.x, 1, (const cuda_element *)p.y, 1, &dot));
    expect_close(VECTOR(ELEMENT, dot.x + dot.y * I), product(transposed(p.X), p.Y));
    expect_success(blas_axpy(gpu, ORDER, &p.alpha, p.x, 1, (cuda_element *)p.y, 1));
    expect_contents(p.y, combination(p.alpha, p.X, 1, p.Y));
}

/* As aligned as C requires, which is half of what cuBLAS does. */
static element *misaligned(element value) {
    char *const aligned = test_memory(2 * sizeof value);
    assert_int_equal((uintptr_t)aligned % sizeof value, 0);
    return memcpy(aligned + sizeof(real), &value, sizeof value);
}

TEST(a_misaligned_complex_scalar_is_read_safely) {
    const small_problem p = random_problem(), q = random_problem();
    expect_success(GEMV(gpu, p, misaligned(p.alpha), misaligned(p.beta)));
    expect_gemv_result(p);
    expect_success(blas_scal(blas_cublas(gpu), ORDER, misaligned(p.alpha), p.x, 1));
    expect_contents(p.x, scaled(p.alpha, p.X));
    expect_success(blas_rot(gpu, ORDER, q.x, 1, q.y, 1, &(real){1}, misaligned(q.alpha)));
    expect_contents(q.x, combination(1, q.X, q.alpha, q.Y));
}

TEST(a_misaligned_complex_result_is_written_safely) {
    const small_problem p = random_problem();
    element *const dotu = misaligned(0), *const dotc = misaligned(0);
    expect_success(blas_dotu(gpu, ORDER, p.x, 1, p.y, 1, dotu));
    expect_success(blas_dotc(blas_cublas(gpu), ORDER, p.x, 1, p.y, 1, dotc));
    expect_close(VECTOR(ELEMENT, *dotu), product(transposed(p.X), p.Y));
    expect_close(VECTOR(ELEMENT, *dotc), product(adjoint(p.X), p.Y));
}

TEST(rotg_takes_misaligned_complex_arguments) {
    element *const a = misaligned(3), *const b = misaligned(4 * I), *const s = misaligned(0);
    real c = 0;
    expect_success(blas_rotg(gpu, a, b, &c, s));
    expect_close(VECTOR(ELEMENT, *a), normwise(VECTOR(ELEMENT, 5), 4));
    expect_close(VECTOR(ELEMENT, c, *s), normwise(VECTOR(ELEMENT, 0.6L, -0.8L * I), 4));
}
#endif
