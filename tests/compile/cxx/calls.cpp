/* Calls made in the ways that C++ allows. nvcc compiles this file too. */
#include <algorithm>
#include <array>
#include <complex>
#include <cstring>
#include <utility>
#include <vector>

#include "expect.h"
#include "in_c.h"

namespace {

template <class T> blas_array(T) uploaded(blas_ctx *gpu, const std::vector<T> &host) {
    blas_array(T) x = {};
    blas_upload(gpu, &x, host.data(), static_cast<int64_t>(host.size()));
    return x;
}

template <class T> bool holds(blas_ctx *gpu, const blas_array(T) & x, std::vector<T> wanted) {
    std::vector<T> host(static_cast<size_t>(x.size));
    return blas_download(gpu, &x, host.data()) == CUBLAS_STATUS_SUCCESS && host == wanted;
}

template <class T> bool is_near(blas_ctx *gpu, const blas_array(T) & x, std::vector<T> wanted) {
    std::vector<T> host(static_cast<size_t>(x.size));
    return blas_download(gpu, &x, host.data()) == CUBLAS_STATUS_SUCCESS &&
           std::equal(host.begin(), host.end(), wanted.begin(), wanted.end(),
                      [](T a, T b) { return std::abs(a - b) < 1e-5f; });
}

template <class T> void in_a_template(blas_ctx *gpu) {
    const blas_array(T) x = uploaded<T>(gpu, {1, 2});
    blas_array(T) y = uploaded<T>(gpu, {10, 20});
    blas_axpy(gpu, 2, T(2), x.data, 1, y.data, 1);
    const blas_view(T) backwards = blas_reversed(x);
    blas_vec_axpy(gpu, 3, backwards, y);
    EXPECT(holds<T>(gpu, y, {18, 27}));

    T dot = 0;
    blas_vec_dot(gpu, x, y, &dot);
    EXPECT(dot == T(72));

    auto row = blas_new(gpu, T, BLAS_ROW_MAJOR, 1, 2);
    blas_mat_geam(gpu, 1, row, 1, blas_reshape(y, BLAS_COL_MAJOR, 1, 2), row);
    EXPECT(holds<T>(gpu, row, {18, 27}));
}

template <class Real> void complex_numbers(blas_ctx *gpu) {
    using T = std::complex<Real>;
    const T i(0, 1);
    blas_array(T) x = uploaded<T>(gpu, {{1, 2}, {3, 4}});
    T *const device = reinterpret_cast<T *>(x.data);

    blas_scal(gpu, 2, i, device, 1);
    EXPECT(holds<T>(gpu, x, {{-2, 1}, {-4, 3}}));
    blas_scal(blas_cublas(gpu), 2, &i, device, 1);
    EXPECT(holds<T>(gpu, x, {{-1, -2}, {-3, -4}}));
    blas_vec_scal(gpu, std::complex<double>(-1, 1), blas_vector(device, 2, 1));
    EXPECT(holds<T>(gpu, x, {{3, 1}, {7, 1}}));

    T product, host[2];
    blas_dotc(gpu, 1, device, 1, x.data + 1, 1, &product);
    EXPECT(product == T(22, -4));
    blas_get(gpu, blas_adjoint(x), blas_row_major(host, 1, 2, 0));
    EXPECT(host[0] == T(3, -1) && host[1] == T(7, -1));
}

/* A = [0, 2; 4, 0]. */
template <class T, class Real> void decompositions(blas_ctx *gpu) {
    const blas_array(T) a = uploaded<T>(gpu, {0, 4, 2, 0});
    blas_array(T) left = uploaded<T>(gpu, {0, 0, 0, 0}), right = uploaded<T>(gpu, {0, 0, 0, 0});
    blas_array(Real) values = uploaded<Real>(gpu, {0, 0});
    const blas_view(T) A = blas_col_major(a.data, 2, 2, 0), L = blas_col_major(left.data, 2, 2, 0),
                       R = blas_col_major(right.data, 2, 2, 0);
    int info = -1;
    blas_mat_qr(gpu, A, L, R);
    blas_mat_qr(gpu, A, nullptr, R);
    EXPECT(is_near<T>(gpu, left, {0, 1, 1, 0}) && is_near<T>(gpu, right, {4, 0, 0, 2}));
    blas_mat_eigh(gpu, blas_upper(A), values, nullptr, &info);
    EXPECT(info == 0 && is_near<Real>(gpu, values, {-2, 2}));
    blas_mat_svd(gpu, A, nullptr, values, R, nullptr);
    EXPECT(is_near<Real>(gpu, values, {4, 2}) && is_near<T>(gpu, right, {1, 0, 0, 1}));
    blas_mat_pinv(gpu, A, Real(0.1), L, nullptr);
    EXPECT(is_near<T>(gpu, left, {0, 0.5, 0.25, 0}));

    T det = 0, sign = 0;
    Real logabs = 0;
    blas_mat_det(gpu, A, &det);
    blas_mat_slogdet(gpu, A, &sign, &logabs);
    blas_mat_slogdet(gpu, A, nullptr, &logabs);
    EXPECT(det == T(-8) && sign == T(-1) && std::abs(logabs - std::log(Real(8))) < Real(1e-5));

    const blas_array(int) pivots = uploaded<int>(gpu, {1, 2});
    blas_mat_lu_solve_op(gpu, CUBLAS_OP_C, R, pivots, L); /* the factors of I */
    EXPECT(is_near<T>(gpu, left, {0, 0.5, 0.25, 0}));
}

template <class T, class Index> void topk_and_index_add(blas_ctx *gpu) {
    const blas_array(T) x = uploaded<T>(gpu, {5, 9, 7});
    blas_array(T) best = uploaded<T>(gpu, {0, 0}), sums = uploaded<T>(gpu, {0, 0, 0});
    blas_array(Index) where = uploaded<Index>(gpu, {0, 0});
    blas_mat_topk(gpu, BLAS_SMALLEST, x, best, nullptr);
    blas_mat_topk(gpu, BLAS_LARGEST, x, nullptr, where);
    blas_mat_index_add(gpu, 2, best, where, sums);
    EXPECT(holds<Index>(gpu, where, {1, 2}) && holds<T>(gpu, sums, {0, 10, 14}));
}

struct counter {
    blas_ctx *gpu;
    blas_array(float) x = {};
    float factor = 2;

    explicit counter(blas_ctx *ctx) : gpu(ctx) {
        blas_resize(gpu, &x, 3);
        blas_vec_fill(gpu, 1, x);
    }
    void grow() { blas_vec_scal(gpu, this->factor, x); }
    float total() const {
        float sum = 0;
        blas_vec_sum(gpu, x, &sum);
        return sum;
    }
};

void in_member_functions(blas_ctx *gpu) {
    counter c(gpu);
    c.grow();
    EXPECT(c.total() == 6);
}

void in_lambdas(blas_ctx *gpu) {
    blas_array(float) x = uploaded<float>(gpu, {1});
    float host[1] = {};
    [&] { blas_vec_scal(gpu, 2, x); }();
    [&gpu, &x] { blas_vec_scal(gpu, 3, x); }();
    [=]() mutable { blas_vec_scal(gpu, 5, x); }();
    [=, view = blas_view_of(x)] { blas_vec_scal(gpu, 7, view); }();
    [gpu](auto &y, auto alpha) { blas_vec_scal(gpu, alpha, y); }(x, 11);
    [&] { blas_download(gpu, &x, host); }();
    EXPECT(host[0] == 2 * 3 * 5 * 7 * 11);

    auto [alpha, y] = std::pair(0.5, blas_view_of(x));
    blas_vec_scal(gpu, alpha, y);
    EXPECT(holds<float>(gpu, x, {1155}));
}

void nested_temporary_views(blas_ctx *gpu) {
    blas_array(double) A = uploaded<double>(gpu, {1, 2, 3, 4, 5, 6});
    std::array<double, 2> host = {};
    blas_get(gpu, blas_reversed(blas_diag(blas_block(blas_col_major(A.data, 2, 3, 0), 0, 1, 2, 2))),
             blas_vector(host.data(), 2, 1));
    EXPECT(host == std::array<double, 2>{6, 3});

    blas_vec_scal(gpu, blas_slice(uploaded<double>(gpu, {7, 10}), 1, 1, 1), A);
    blas_vec_sum(gpu, blas_readonly(blas_slice(A, 0, 2, 1)), blas_slice(A, 5, 1, 1));
    EXPECT(holds<double>(gpu, A, {10, 20, 30, 40, 50, 30}));
}

void empty_values(blas_ctx *gpu) {
    blas_array(float) a = {0}, b = {}, c;
    for (blas_array(float) * x : {&a, &b, &c}) {
        EXPECT(x->data == nullptr && x->size == 0 && x->order == BLAS_COL_MAJOR);
        blas_resize(gpu, x, 1);
        blas_vec_fill(gpu, 4, *x);
    }
    blas_geam(gpu, CUBLAS_OP_N, CUBLAS_OP_N, 1, 1, 2, a.data, 1, 0, nullptr, 1, b.data, 1);
    EXPECT(holds<float>(gpu, b, {8}));
    EXPECT(blas_zero(nullptr, &a) != CUBLAS_STATUS_SUCCESS);
    EXPECT(blas_vec_scal(nullptr, 2, a) != CUBLAS_STATUS_SUCCESS);
    EXPECT(blas_scal(nullptr, 1, 2, a.data, 1) != CUBLAS_STATUS_SUCCESS);
}

void const_operands_stay_inputs(blas_ctx *gpu) {
    const blas_array(float) x = uploaded<float>(gpu, {1, 2});
    const float *const data = x.data;
    EXPECT(blas_check(gpu) == CUBLAS_STATUS_SUCCESS);
    EXPECT(blas_vec_scal(gpu, 2, blas_reversed(x)) == CUBLAS_STATUS_INVALID_VALUE);
    EXPECT(blas_vec_scal(gpu, 2, blas_vector(data, 2, 1)) == CUBLAS_STATUS_INVALID_VALUE);
    EXPECT(blas_check(gpu) == CUBLAS_STATUS_INVALID_VALUE);
    EXPECT(std::strstr(blas_message(gpu), "blas_vec_scal") != nullptr);
    EXPECT(holds<float>(gpu, x, {1, 2}));
}

int evaluations = 0;
template <class T> T &&counted(T &&value) {
    evaluations++;
    return std::forward<T>(value);
}

void single_evaluation(blas_ctx *gpu) {
    blas_array(float) x = {}, y = uploaded<float>(gpu, {1});
    float host[] = {2};
    blas_upload(counted(gpu), counted(&x), counted(host), counted(1));
    EXPECT(std::exchange(evaluations, 0) == 4);
    blas_axpy(counted(gpu), counted(1), counted(2), counted(x.data), 1, counted(y.data), 1);
    EXPECT(std::exchange(evaluations, 0) == 5);
    blas_vec_axpy(counted(gpu), counted(2), blas_row(counted(x), counted(0)), counted(y));
    EXPECT(std::exchange(evaluations, 0) == 5);
    blas_vec_scal(gpu, counted(x), blas_vector(counted(y.data), counted(1), counted(1)));
    EXPECT(std::exchange(evaluations, 0) == 4);
    blas_vec_sum(gpu, counted(y), counted(x));
    blas_vec_sum(gpu, counted(x), counted(host));
    EXPECT(std::exchange(evaluations, 0) == 4);
    EXPECT(host[0] == 18);
}

void formulas(blas_ctx *gpu) {
    const blas_array(float) x = uploaded<float>(gpu, {1, 2});
    blas_array(float) y = uploaded<float>(gpu, {0, 0});
    const std::complex<float> z(0, 2);
    const size_t n = 3;
    std::complex<double> total;
    blas_eval(gpu, "y = n * x + back * half; total = sum(y) * z", y, x, n, z, &total,
              blas_as("back", blas_reversed(counted(x))), blas_as("half", counted(0.5)));
    EXPECT(std::exchange(evaluations, 0) == 2);
    EXPECT(holds<float>(gpu, y, {4, 6.5}) && total == std::complex<double>(0, 21));
    EXPECT(blas_eval(gpu, "x = 0", x) == CUBLAS_STATUS_INVALID_VALUE);
    EXPECT(blas_eval(gpu, "y = n", y, blas_as("n", SIZE_MAX)) == CUBLAS_STATUS_INVALID_VALUE);
    EXPECT(blas_eval(gpu, "y = n", y, blas_as("n", -1)) == CUBLAS_STATUS_SUCCESS);
    EXPECT(blas_check(gpu) == CUBLAS_STATUS_INVALID_VALUE);
}

void shared_with_c(blas_ctx *gpu) {
    blas_array(double) A = {}, x = uploaded<double>(gpu, {5, 6});
    matrix_from_c(gpu, &A);
    EXPECT(A.rows == 2 && A.cols == 2 && A.order == BLAS_ROW_MAJOR);
    blas_vec_axpy(gpu, 10, last_row_in_c(A), x);
    EXPECT(holds<double>(gpu, x, {35, 46}));
    EXPECT(sum_in_c(gpu, blas_col(A, 1)) == 6);
    EXPECT(free_in_c(gpu, &x) == CUBLAS_STATUS_SUCCESS && x.data == nullptr);
    EXPECT(blas_free(gpu, &A) == CUBLAS_STATUS_SUCCESS && A.data == nullptr);
}

} // namespace

int main() {
    const blas_options defaults = {};
    blas_ctx *const from_cxx = blas_create(&defaults), *const gpu = create_in_c();
    shared_with_c(from_cxx);
    shared_with_c(gpu);
    finish(from_cxx);

    in_a_template<float>(gpu);
    in_a_template<double>(gpu);
    in_a_template<std::complex<float>>(gpu);
    in_a_template<std::complex<double>>(gpu);
    complex_numbers<float>(gpu);
    complex_numbers<double>(gpu);
    decompositions<float, float>(gpu);
    decompositions<std::complex<double>, double>(gpu);
    topk_and_index_add<float, int>(gpu);
    topk_and_index_add<double, int64_t>(gpu);
    in_member_functions(gpu);
    in_lambdas(gpu);
    nested_temporary_views(gpu);
    empty_values(gpu);
    const_operands_stay_inputs(gpu);
    single_evaluation(gpu);
    formulas(gpu);
    return finish(gpu);
}
