#include "reference.h"

#include <complex.h>
#include <inttypes.h>
#include <math.h>

#include "random.h"

static entry *entry_at(matrix a, int64_t row, int64_t col) {
    assert_true(row >= 0 && row < a.rows && col >= 0 && col < a.cols);
    return &a.entries[row + col * a.rows];
}

exact at(matrix a, int64_t row, int64_t col) { return entry_at(a, row, col)->value; }

void set_at(matrix a, int64_t row, int64_t col, exact value) {
    *entry_at(a, row, col) = (entry){round_to(a.type, value), abs1(value)};
}

static matrix result_matrix(number_type type, int64_t rows, int64_t cols, int64_t roundings) {
    return (matrix){type, rows, cols, roundings,
                    test_memory((size_t)(rows * cols) * sizeof(entry))};
}

matrix zero_matrix(number_type type, int64_t rows, int64_t cols) {
    return result_matrix(type, rows, cols, 0);
}

matrix random_matrix(number_type type, int64_t rows, int64_t cols) {
    const matrix a = zero_matrix(type, rows, cols);
    for (int64_t j = 0; j < cols; j++)
        for (int64_t i = 0; i < rows; i++) set_at(a, i, j, random_number(type));
    return a;
}

matrix constant_matrix(number_type type, int64_t rows, int64_t cols, exact value) {
    const matrix a = zero_matrix(type, rows, cols);
    for (int64_t j = 0; j < cols; j++)
        for (int64_t i = 0; i < rows; i++) set_at(a, i, j, value);
    return a;
}

matrix nan_matrix(number_type type, int64_t rows, int64_t cols) {
    return constant_matrix(type, rows, cols, NAN);
}

matrix identity_matrix(number_type type, int64_t n) {
    const matrix a = zero_matrix(type, n, n);
    for (int64_t i = 0; i < n; i++) set_at(a, i, i, 1);
    return a;
}

matrix dominant_matrix(number_type type, int64_t n) {
    const matrix a = random_matrix(type, n, n);
    for (int64_t j = 0; j < n; j++)
        for (int64_t i = 0; i < n; i++)
            set_at(a, i, j, i == j ? at(a, i, j) + 3 : at(a, i, j) / (long double)(2 * n));
    return a;
}

matrix symmetric_matrix(number_type type, int64_t n) {
    const matrix a = random_matrix(type, n, n);
    for (int64_t j = 0; j < n; j++)
        for (int64_t i = 0; i < j; i++) set_at(a, i, j, at(a, j, i));
    return a;
}

matrix hermitian_matrix(number_type type, int64_t n) {
    const matrix a = random_matrix(type, n, n);
    for (int64_t j = 0; j < n; j++) {
        for (int64_t i = 0; i < j; i++) set_at(a, i, j, conjl(at(a, j, i)));
        set_at(a, j, j, creall(at(a, j, j)));
    }
    return a;
}

matrix matrix_of(number_type type, int64_t rows, int64_t cols, const exact *values) {
    const matrix a = zero_matrix(type, rows, cols);
    for (int64_t i = 0; i < rows; i++)
        for (int64_t j = 0; j < cols; j++) set_at(a, i, j, values[i * cols + j]);
    return a;
}

matrix transposed(matrix a) {
    const matrix out = result_matrix(a.type, a.cols, a.rows, a.roundings);
    for (int64_t j = 0; j < a.cols; j++)
        for (int64_t i = 0; i < a.rows; i++) *entry_at(out, j, i) = *entry_at(a, i, j);
    return out;
}

matrix adjoint(matrix a) {
    const matrix out = transposed(a);
    for (int64_t k = 0; k < a.rows * a.cols; k++)
        out.entries[k].value = conjl(out.entries[k].value);
    return out;
}

matrix apply_op(cublasOperation_t op, matrix a) {
    if (op == CUBLAS_OP_N) return a;
    return op == CUBLAS_OP_T ? transposed(a) : adjoint(a);
}

matrix block_of(matrix a, int64_t row, int64_t col, int64_t rows, int64_t cols) {
    const matrix out = result_matrix(a.type, rows, cols, a.roundings);
    for (int64_t j = 0; j < cols; j++)
        for (int64_t i = 0; i < rows; i++) *entry_at(out, i, j) = *entry_at(a, row + i, col + j);
    return out;
}

matrix beside(matrix left, matrix right) {
    assert_int_equal(left.rows, right.rows);
    const matrix out = result_matrix(left.type, left.rows, left.cols + right.cols,
                                     larger(left.roundings, right.roundings));
    for (int64_t j = 0; j < out.cols; j++)
        for (int64_t i = 0; i < out.rows; i++)
            *entry_at(out, i, j) =
                j < left.cols ? *entry_at(left, i, j) : *entry_at(right, i, j - left.cols);
    return out;
}

matrix diagonal_matrix(matrix x) {
    const matrix out = result_matrix(x.type, x.rows, x.rows, x.roundings);
    for (int64_t i = 0; i < x.rows; i++) *entry_at(out, i, i) = *entry_at(x, i, 0);
    return out;
}

matrix band_of(matrix a, int64_t below, int64_t above) {
    const matrix out = result_matrix(a.type, a.rows, a.cols, a.roundings);
    for (int64_t j = 0; j < a.cols; j++)
        for (int64_t i = 0; i < a.rows; i++)
            if (i - j <= below && j - i <= above) *entry_at(out, i, j) = *entry_at(a, i, j);
    return out;
}

matrix triangle_of(matrix a, cublasFillMode_t uplo, cublasDiagType_t diag) {
    const matrix out =
        uplo == CUBLAS_FILL_MODE_LOWER ? band_of(a, a.rows, 0) : band_of(a, 0, a.cols);
    if (diag == CUBLAS_DIAG_UNIT)
        for (int64_t i = 0; i < a.rows && i < a.cols; i++) set_at(out, i, i, 1);
    return out;
}

static void add_multiple(entry *sum, entry factor, entry term) {
    sum->value += factor.value * term.value;
    sum->magnitude += factor.magnitude * term.magnitude;
}

matrix scaled(exact alpha, matrix a) {
    const matrix out = result_matrix(a.type, a.rows, a.cols, a.roundings + 1);
    for (int64_t k = 0; k < a.rows * a.cols; k++)
        add_multiple(&out.entries[k], (entry){alpha, abs1(alpha)}, a.entries[k]);
    return out;
}

matrix combination(exact alpha, matrix a, exact beta, matrix b) {
    assert_true(a.rows == b.rows && a.cols == b.cols);
    matrix out = scaled(alpha, a);
    for (int64_t k = 0; k < a.rows * a.cols; k++)
        add_multiple(&out.entries[k], (entry){beta, abs1(beta)}, b.entries[k]);
    out.roundings = larger(a.roundings, b.roundings) + 2;
    return out;
}

matrix product(matrix a, matrix b) {
    assert_int_equal(a.cols, b.rows);
    const matrix out = result_matrix(a.type, a.rows, b.cols, a.roundings + b.roundings + a.cols);
    for (int64_t j = 0; j < b.cols; j++)
        for (int64_t i = 0; i < a.rows; i++)
            for (int64_t k = 0; k < a.cols; k++)
                add_multiple(entry_at(out, i, j), *entry_at(a, i, k), *entry_at(b, k, j));
    return out;
}

matrix product_on(cublasSideMode_t side, matrix a, matrix b) {
    return side == CUBLAS_SIDE_LEFT ? product(a, b) : product(b, a);
}

matrix normwise(matrix a, int64_t roundings) {
    const matrix out = result_matrix(a.type, a.rows, a.cols, a.roundings + roundings);
    long double largest = 0;
    for (int64_t k = 0; k < a.rows * a.cols; k++) largest = fmaxl(largest, a.entries[k].magnitude);
    for (int64_t k = 0; k < a.rows * a.cols; k++)
        out.entries[k] = (entry){a.entries[k].value, largest};
    return out;
}

static long double error_bound(matrix a, int64_t row, int64_t col) {
    if (a.roundings == 0) return 0;
    return (long double)(a.roundings + 4) * epsilon_of(a.type) * entry_at(a, row, col)->magnitude;
}

void expect_close_at(source_line where, matrix got, matrix wanted) {
    expect_integer_at(where, got.rows, wanted.rows);
    expect_integer_at(where, got.cols, wanted.cols);
    for (int64_t j = 0; j < got.cols; j++)
        for (int64_t i = 0; i < got.rows; i++) {
            const exact x = at(got, i, j), y = at(wanted, i, j);
            const long double bound = error_bound(got, i, j) + error_bound(wanted, i, j);
            /* Written so that NaN fails, and so does a bound that an infinite result inflated. */
            if (isfinite(bound) && fabsl(creall(x - y)) <= bound && fabsl(cimagl(x - y)) <= bound)
                continue;
            fail_at(where,
                    "entry (%" PRId64 ", %" PRId64 ") of %" PRId64 "x%" PRId64
                    " is %.17Lg%+.17Lgi, wanted %.17Lg%+.17Lgi within %.2Lg",
                    i, j, got.rows, got.cols, creall(x), cimagl(x), creall(y), cimagl(y), bound);
        }
}
