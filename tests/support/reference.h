/* Matrix arithmetic by plain loops in long double, which also bounds the rounding error of the
 * same formula in the element type. A vector is n×1. Every function makes a new matrix, which
 * lasts until the test ends. */
#ifndef TESTS_SUPPORT_REFERENCE_H
#define TESTS_SUPPORT_REFERENCE_H

#include "harness.h"
#include "number.h"

typedef struct {
    exact value;
    long double magnitude; /* the same formula on absolute values */
} entry;

typedef struct {
    number_type type;
    int64_t rows, cols;
    int64_t roundings; /* the longest chain of operations behind an entry; 0 for data */
    entry *entries;
} matrix;

exact at(matrix a, int64_t row, int64_t col);
void set_at(matrix a, int64_t row, int64_t col, exact value); /* rounds to a's type */

matrix zero_matrix(number_type type, int64_t rows, int64_t cols);
matrix random_matrix(number_type type, int64_t rows, int64_t cols);
matrix constant_matrix(number_type type, int64_t rows, int64_t cols, exact value);
matrix nan_matrix(number_type type, int64_t rows, int64_t cols); /* for beta 0 to overwrite */
matrix identity_matrix(number_type type, int64_t n);
/* Well conditioned, and so is every band or triangle of it, also with ones on the diagonal. */
matrix dominant_matrix(number_type type, int64_t n);
matrix symmetric_matrix(number_type type, int64_t n);
matrix hermitian_matrix(number_type type, int64_t n);

/* Values are given row by row, as on paper. */
matrix matrix_of(number_type type, int64_t rows, int64_t cols, const exact *values);
#define MATRIX(type, rows, cols, ...) matrix_of(type, rows, cols, (const exact[]){__VA_ARGS__})
#define VECTOR(type, ...) MATRIX(type, COUNT_OF(((const exact[]){__VA_ARGS__})), 1, __VA_ARGS__)

matrix transposed(matrix a);
matrix adjoint(matrix a);
matrix apply_op(cublasOperation_t op, matrix a);
matrix block_of(matrix a, int64_t row, int64_t col, int64_t rows, int64_t cols);
matrix beside(matrix left, matrix right);
matrix diagonal_matrix(matrix x);
/* Zero outside the main diagonal, `below` diagonals under it and `above` over it. */
matrix band_of(matrix a, int64_t below, int64_t above);
matrix triangle_of(matrix a, cublasFillMode_t uplo, cublasDiagType_t diag);

matrix scaled(exact alpha, matrix a);
matrix combination(exact alpha, matrix a, exact beta, matrix b);
matrix product(matrix a, matrix b);
matrix product_on(cublasSideMode_t side, matrix a, matrix b); /* a b, or from the right b a */

/* For solvers and factorisations, whose error is bounded by the largest entry, not by each. */
matrix normwise(matrix a, int64_t roundings);

/* Each part of each entry is within (roundings + 4) ε magnitude, summed over the two sides: the
 * standard bound on a sum of products, where the 4 pays for complex multiplication, by the 3M
 * method too. Data that was only moved must be equal. */
#define expect_close(got, wanted) expect_close_at(HERE, got, wanted)
void expect_close_at(source_line where, matrix got, matrix wanted);

#endif
