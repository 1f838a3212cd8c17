/* Conjugate gradients, written once for all four types. Choose one with -DNUMBER=float, double,
 * 'float _Complex' or 'double _Complex'.
 *
 * The system is that of a Wiener filter: A is the covariance matrix of a signal whose samples are
 * correlated by c^k at a distance of k. */
#include <complex.h>
#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <tgblas.h>

#ifndef NUMBER
#define NUMBER double
#endif
typedef NUMBER number;
typedef blas_view(number) view;

enum { N = 200, MAX_STEPS = 100 };
static const double epsilon = _Generic((number)0, float
                                       : FLT_EPSILON, float _Complex
                                       : FLT_EPSILON, default
                                       : DBL_EPSILON);

/* Solves A x = b for a Hermitian positive definite A, starting from x. Returns the number of steps,
 * or -1 if it did not converge. A failed call is left for the caller's blas_check. */
static int32_t solve(blas_ctx *gpu, view A, view b, view x) {
    blas_array(number) vectors = blas_new(gpu, number, BLAS_COL_MAJOR, b.rows, 3);
    const view r = blas_col(vectors, 0), p = blas_col(vectors, 1), Ap = blas_col(vectors, 2);

    double squares = NAN; /* of the residual r */
    blas_mat_hemv(gpu, 1, A, x, 0, r);
    blas_eval(gpu, "r = b - r; p = r; squares = real(sum(conj(r) * r))", r, b, p, &squares);
    const double goal = epsilon * epsilon * squares;

    /* The host waits once in each step, for the value of `squares`. */
    int32_t steps = 0;
    for (; squares > goal && steps < MAX_STEPS; steps++) {
        blas_mat_hemv(gpu, 1, A, p, 0, Ap);
        blas_eval(gpu,
                  "let alpha = rho / sum(conj(p) * Ap);"
                  "x += alpha * p; r -= alpha * Ap;"
                  "squares = real(sum(conj(r) * r));"
                  "p = r + squares / rho * p",
                  x, r, p, Ap, blas_as("rho", squares), &squares);
    }
    blas_free(gpu, &vectors);
    return squares <= goal ? steps : -1;
}

int main(void) {
    /* A real type keeps the real parts, and the matrix stays positive definite. As |c| is 1/2, its
     * eigenvalues lie between 1/3 and 3. */
    const double _Complex c = 0.3 + 0.4 * I;
    const double condition = 9;
    static number a[N][N], expected[N], rhs[N], found[N];
    for (int32_t i = 0; i < N; i++) expected[i] = (number)cexp(I * (double)i);
    for (int32_t i = 0; i < N; i++)
        for (int32_t j = 0; j < N; j++) {
            a[i][j] = (number)(i >= j ? cpow(c, i - j) : cpow(conj(c), j - i));
            rhs[i] += a[i][j] * expected[j];
        }

    blas_ctx *gpu = blas_create(NULL);
    blas_array(number) A = {.order = BLAS_ROW_MAJOR}, b = {0};
    blas_upload(gpu, &A, a[0], N, N);
    blas_upload(gpu, &b, rhs, N);
    blas_array(number) x = blas_new(gpu, number, BLAS_COL_MAJOR, N);
    const int32_t steps = solve(gpu, blas_view_of(A), blas_view_of(b), blas_view_of(x));
    blas_download(gpu, &x, found);

    const bool failed = blas_check(gpu) != CUBLAS_STATUS_SUCCESS;
    if (failed) fprintf(stderr, "%s\n", blas_message(gpu));
    blas_destroy(gpu);
    if (failed) return 1;
    if (steps < 0) {
        fprintf(stderr, "no convergence in %d steps\n", MAX_STEPS);
        return 1;
    }

    double error = 0;
    for (int32_t i = 0; i < N; i++)
        error = hypot(error, cabs((double _Complex)found[i] - expected[i]));
    printf("%d unknowns in %d steps, with an error of %.1e\n", N, (int)steps, error);
    return !(error <= condition * N * epsilon);
}
