/* Checks a decomposition by its action on a random vector, which takes a few gemv calls on the
 * device however large the matrix is. See check.h, and operations.h for the operands. */
#include <float.h>
#include <math.h>

#include "../../common/typed_call.h"
#include "check.h"

/* The matrix that a product applies: an operand, its adjoint, or one of its triangles. */
typedef enum { PLAIN, CONJUGATE_TRANSPOSE, LOWER_HERMITIAN, UPPER_TRIANGLE } matrix_form;

/* y = op(M) x, for a column-major M on the device. For a triangle, y starts as a copy of x. */
typedef struct {
    matrix_form form;
    cublasOperation_t op;
    cublasFillMode_t uplo;
    int64_t rows, cols;
    const void *matrix, *x;
    void *y;
} product;

/* clang-format off */
TYPED_CALL(run_product,
    const product *p = j->user;
    const number *m = p->matrix, *x = p->x;
    number *y = p->y;
    if (p->form == LOWER_HERMITIAN)
        CUBLAS_REAL_OR_COMPLEX(symv, hemv, p->uplo, n, &one, m, n, x, 1, &zero, y, 1);
    else if (p->form == UPPER_TRIANGLE)
        CUBLAS(trmv, p->uplo, p->op, CUBLAS_DIAG_NON_UNIT, n, m, n, y, 1);
    else
        CUBLAS(gemv, p->op, p->rows, p->cols, &one, m, p->rows, x, 1, &zero, y, 1))
/* clang-format on */

/* Matrix `index` of a job's batch, with three host vectors that are as long as a column of A. */
typedef struct {
    const job *j;
    int64_t index;
    double complex *x, *y, *z;
} probe;

/* Element i of the fixture's host buffer, which holds elements of the named operand. */
static double complex buffered(const job *j, operand_name name, int64_t i) {
    const format type = format_of(j->p.type);
    const void *host = j->fixture->host_buffer;
    if (j->of[name].parts == 1) return load(type, host, i);
    return load(type, host, 2 * i) + load(type, host, 2 * i + 1) * I;
}

/* y = M x, where x and y may be the same vector. cuBLAS sees a row-major matrix as its transpose,
 * and conjugating x and y turns a transpose into an adjoint. */
static void multiply(const probe *t, operand_name name, matrix_form form, const double complex *x,
                     double complex *y) {
    job j = *t->j;
    const operand o = j.of[name];
    const bool row_major = j.p.row_major, adjoint = form == CONJUGATE_TRANSPOSE,
               conjugate = adjoint || (form == LOWER_HERMITIAN && row_major);
    const int64_t inputs = adjoint ? o.rows : o.cols, outputs = adjoint ? o.cols : o.rows,
                  size = element_bytes(j.p.type);
    char *host = j.fixture->host_buffer, *device = j.fixture->scratch;
    for (int64_t i = 0; i < inputs; i++) {
        store(format_of(j.p.type), host, o.parts * i, creal(x[i]));
        if (o.parts == 2)
            store(format_of(j.p.type), host, 2 * i + 1, conjugate ? -cimag(x[i]) : cimag(x[i]));
    }
    copy_and_wait(j.gpu, device, host, inputs * size);
    product p = {
        .form = form,
        .op = adjoint != row_major ? CUBLAS_OP_T : CUBLAS_OP_N,
        .uplo =
            (form == UPPER_TRIANGLE) != row_major ? CUBLAS_FILL_MODE_UPPER : CUBLAS_FILL_MODE_LOWER,
        .rows = row_major ? o.cols : o.rows,
        .cols = row_major ? o.rows : o.cols,
        .matrix = j.data[name] + offset_of(&j, name, t->index),
        .x = device,
        .y = form == UPPER_TRIANGLE ? device : device + inputs * size,
    };
    j.user = &p;
    run_product[j.p.type](&j);
    copy_and_wait(j.gpu, host, p.y, outputs * size);
    for (int64_t i = 0; i < outputs; i++)
        y[i] = conjugate ? conj(buffered(&j, name, i)) : buffered(&j, name, i);
}

/* Multiplies x by the eigenvalues or the singular values, in place. */
static void scale_by_values(const probe *t, double complex *x) {
    fetch(t->j, ALPHA, t->index, t->j->fixture->host_buffer);
    for (int64_t i = 0; i < t->j->p.n; i++) x[i] *= buffered(t->j, ALPHA, i);
}

static double norm_of(const double complex *x, int64_t length) {
    double squares = 0;
    for (int64_t i = 0; i < length; i++) squares += creal(x[i] * conj(x[i]));
    return sqrt(squares);
}

/* The bound has LAPACK's form and its factor of 30, with a term for the sums over a long column. */
static bool is_small(const probe *t, const char *what, double error, double scale) {
    const problem *p = &t->j->p;
    const double roundoff = (is_single(p->type) ? FLT_EPSILON : DBL_EPSILON) / 2,
                 bound = 30 * roundoff * ((double)p->n + sqrt((double)t->j->of[A].rows)) * scale;
    if (isfinite(bound) && error <= bound) return true;
    fprintf(stderr, "%s, n = %lld, matrix %lld: the error in %s is %.2g, not within %.2g\n",
            p->op->name, (long long)p->n, (long long)t->index, what, error, bound);
    return false;
}

/* Whether z is close to `expected`. It overwrites z. */
static bool z_matches(const probe *t, const char *what, const double complex *expected,
                      int64_t length, double scale) {
    for (int64_t i = 0; i < length; i++) t->z[i] -= expected[i];
    return is_small(t, what, norm_of(t->z, length), scale);
}

static bool has_orthonormal_columns(const probe *t, operand_name name) {
    multiply(t, name, PLAIN, t->x, t->z);
    multiply(t, name, CONJUGATE_TRANSPOSE, t->z, t->z);
    return z_matches(t, "orthogonality", t->x, t->j->p.n, norm_of(t->x, t->j->p.n));
}

/* Compares y = Ax with z, the same product through the factors. For a pseudo-inverse, z = A A⁺ y.
 */
static bool reproduces_a(const probe *t) {
    const job *j = t->j;
    const routine which = entry_of(&j->p)->routine;
    const int64_t m = j->of[A].rows, n = j->p.n;
    /* A's elements are standard normal, so its columns have a norm of about the root of m. */
    double scale = sqrt((double)m) * norm_of(t->x, n);
    if (which == PINV) { /* The residual grows with the condition number, which this estimates. */
        multiply(t, C, CONJUGATE_TRANSPOSE, t->x, t->z);
        scale += (double)m * norm_of(t->z, m);
    }
    multiply(t, A, which == EIGH ? LOWER_HERMITIAN : PLAIN, t->x, t->y);
    switch (which) {
    case QR: multiply(t, B, UPPER_TRIANGLE, t->x, t->z); break;
    case EIGH: multiply(t, C, CONJUGATE_TRANSPOSE, t->x, t->z), scale_by_values(t, t->z); break;
    case SVD: multiply(t, B, PLAIN, t->x, t->z), scale_by_values(t, t->z); break;
    default: multiply(t, C, PLAIN, t->y, t->z);
    }
    multiply(t, which == PINV ? A : C, PLAIN, t->z, t->z);
    if (!z_matches(t, "the product", t->y, m, scale)) return false;
    return which == PINV ||
           (has_orthonormal_columns(t, C) && (which != SVD || has_orthonormal_columns(t, B)));
}

/* Gaussian elimination with partial pivoting, in place. Returns the logarithm of the determinant,
 * and sets the ratio of the largest pivot to the smallest, which estimates the condition number. */
static double complex log_determinant(double complex *a, int64_t n, double *condition) {
    double complex sum = 0;
    double largest = 0, smallest = INFINITY;
    for (int64_t k = 0; k < n; k++) {
        int64_t best = k;
        for (int64_t i = k + 1; i < n; i++)
            if (cabs(a[i * n + k]) > cabs(a[best * n + k])) best = i;
        for (int64_t l = k; l < n; l++) {
            const double complex kept = a[k * n + l];
            a[k * n + l] = a[best * n + l], a[best * n + l] = kept;
        }
        const double complex pivot = a[k * n + k];
        sum += clog(best == k ? pivot : -pivot);
        largest = fmax(largest, cabs(pivot)), smallest = fmin(smallest, cabs(pivot));
        for (int64_t i = k + 1; i < n; i++) {
            const double complex factor = a[i * n + k] / pivot;
            for (int64_t l = k + 1; l < n; l++) a[i * n + l] -= factor * a[k * n + l];
        }
    }
    *condition = largest / smallest;
    return sum;
}

/* A matrix and its transpose have the same determinant, so the layout does not matter. */
static bool determinant_is_correct(const probe *t) {
    const job *j = t->j;
    const int64_t n = j->p.n;
    double complex *a = host_memory((size_t)(n * n) * sizeof *a);
    fetch(j, A, t->index, j->fixture->host_buffer);
    for (int64_t i = 0; i < n * n; i++) a[i] = buffered(j, A, i);
    double condition;
    const double complex expected = log_determinant(a, n, &condition);
    free(a);

    fetch(j, C, t->index, j->fixture->host_buffer);
    double complex found = clog(buffered(j, C, 0));
    fetch(j, ALPHA, t->index, j->fixture->host_buffer);
    if (j->of[ALPHA].bytes) found += buffered(j, ALPHA, 0);
    return is_small(t, "the determinant", cabs(cexp(found - expected) - 1), condition);
}

/* A matrix whose info is not 0 has NaN in its outputs, so it fails these checks. */
bool decomposition_is_correct(const job *j) {
    const routine which = entry_of(&j->p)->routine;
    const int64_t m = j->of[A].rows, matrices = min64(CHECKED_MATRICES, j->p.count);
    double complex *vectors = host_memory((size_t)(3 * m) * sizeof *vectors);
    probe t = {j, 0, vectors, vectors + m, vectors + 2 * m};
    const random_matrix drawn = {AS_FLOAT, j->p.n, 2, false, SIGNED_UNIFORM, 1, 2};
    for (int64_t i = 0; i < j->p.n; i++)
        t.x[i] = entry(&drawn, i, 0) + (parts_of(j->p.type) == 2 ? entry(&drawn, i, 1) : 0) * I;

    bool correct = true;
    for (int64_t i = 0; i < matrices && correct; i++) {
        t.index = spread(i, matrices, j->p.count);
        correct = which == DET || which == SLOGDET ? determinant_is_correct(&t) : reproduces_a(&t);
    }
    free(vectors);
    return succeeded(j->gpu) && correct;
}
