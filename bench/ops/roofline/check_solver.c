/* Checks a solver by its residual. See check.h. */
#include <float.h>
#include <math.h>

#include "check.h"

/* How many of the rows, or of the columns, are checked. */
static int64_t samples_of(int64_t size) { return size > 256 ? 8 : min64(32, size); }

typedef struct {
    const problem *p;
    operand of;
    const void *data;
    bool is_input;
} matrix;

/* What lies above the diagonal of a triangle, or of a Hermitian matrix, counts as 0. */
static double complex at(const matrix *m, int64_t i, int64_t j) {
    const operand *o = &m->of;
    if (o->flags & (TRIANGULAR | HERMITIAN) && i < j) return 0;
    if (o->flags & DOMINANT && m->is_input && i == j) return dominant_diagonal(m->p);
    const format type = format_of(m->p->type);
    const int64_t first = o->parts * (i * o->row_stride + j * o->col_stride);
    return load(type, m->data, first) + (o->parts == 2 ? load(type, m->data, first + 1) : 0) * I;
}

static double squared(double complex z) { return creal(z) * creal(z) + cimag(z) * cimag(z); }

/* The root mean square of the columns' norms, over their top `rows`. */
static double column_norm(const matrix *m, int64_t rows) {
    const int64_t samples = samples_of(m->of.cols);
    double squares = 0;
    for (int64_t k = 0; k < samples; k++)
        for (int64_t i = 0; i < rows; i++)
            squares += squared(at(m, i, spread(k, samples, m->of.cols)));
    return sqrt(squares / (double)samples);
}

/* Rounding errors grow as the square root of the number of terms. The factor of 30 is LAPACK's. */
static bool is_small(const matrix *x, double complex residual, double scale, int64_t i, int64_t j) {
    const double roundoff = (is_single(x->p->type) ? FLT_EPSILON : DBL_EPSILON) / 2;
    const double bound = 30 * roundoff * sqrt((double)x->of.rows) * scale;
    if (isfinite(bound) && cabs(residual) <= bound) return true;
    fprintf(stderr, "%s, n = %lld: (%lld, %lld) of a residual is %.2g, not within %.2g\n",
            x->p->op->name, (long long)x->p->n, (long long)i, (long long)j, cabs(residual), bound);
    return false;
}

/* The row of A that is row i of PA. */
static int64_t before_pivoting(const int *pivots, int64_t n, int64_t i) {
    for (int64_t k = n - 1; k >= 0; k--) i = i == k ? pivots[k] - 1 : i == pivots[k] - 1 ? k : i;
    return i;
}

/* Checks PA - LU, or the lower triangle of A - LLᴴ. */
static bool is_factored(const matrix *a, const matrix *f, const int *pivots) {
    const int64_t n = a->p->n, samples = samples_of(n);
    const bool lu = entry_of(a->p)->routine == LU;
    for (int64_t k = 0; lu && k < n; k++) {
        if (pivots[k] > k && pivots[k] <= n) continue;
        fprintf(stderr, "lu, n = %lld: pivot %lld is %d\n", (long long)n, (long long)k, pivots[k]);
        return false;
    }
    for (int64_t k = 0; k < samples * samples; k++) {
        const int64_t i = spread(k / samples, samples, n), j = spread(k % samples, samples, n);
        if (!lu && i < j) continue;
        double complex residual = at(a, lu ? before_pivoting(pivots, n, i) : i, j);
        double squares = squared(residual);
        for (int64_t l = 0; l <= min64(i, j); l++) {
            const double complex term =
                lu ? (l == i ? 1 : at(f, i, l)) * at(f, l, j) : at(f, i, l) * conj(at(f, j, l));
            residual -= term, squares += squared(term);
        }
        if (!is_small(f, residual, sqrt(squares), i, j)) return false;
    }
    return true;
}

/* Element (i, j) of B - AX. For an inverse, B is the identity. */
static double complex residual_at(const matrix *a, const matrix *x, const matrix *b, int64_t i,
                                  int64_t j) {
    double complex residual = b->of.flags & IN ? at(b, i, j) : i == j;
    for (int64_t l = 0; l < a->of.cols; l++) residual -= at(a, i, l) * at(x, l, j);
    return residual;
}

static bool solves_system(const matrix *a, const matrix *x, const matrix *b) {
    const int64_t n = a->p->n, rows = samples_of(n), cols = samples_of(x->of.cols);
    const double scale = column_norm(a, n) * column_norm(x, n);
    for (int64_t k = 0; k < rows * cols; k++) {
        const int64_t i = spread(k / cols, rows, n), j = spread(k % cols, cols, x->of.cols);
        if (!is_small(x, residual_at(a, x, b, i, j), scale, i, j)) return false;
    }
    return true;
}

/* Checks the normal equations: Aᴴ(b - Ax) must be small. */
static bool solves_least_squares(const matrix *a, const matrix *x, const matrix *b) {
    const int64_t m = a->of.rows, n = a->of.cols;
    const double norm = column_norm(a, m),
                 scale = norm * (norm * column_norm(x, n) + column_norm(b, m));
    double complex *r = host_memory((size_t)m * sizeof *r);
    for (int64_t i = 0; i < m; i++) r[i] = residual_at(a, x, b, i, 0);
    bool correct = true;
    for (int64_t j = 0; j < n && correct; j++) {
        double complex projection = 0;
        for (int64_t i = 0; i < m; i++) projection += conj(at(a, i, j)) * r[i];
        correct = is_small(x, projection, scale, j, 0);
    }
    free(r);
    return correct;
}

static matrix input(const job *j, operand_name name, int64_t k) {
    const char *first = initial_values(j->fixture->pool, j->p.type, name);
    return (matrix){&j->p, j->of[name], first + offset_of(j, name, k), .is_input = true};
}

static bool matrix_is_solved(const job *j, int64_t k, int *pivots) {
    int info = 0;
    fetch(j, C, k, j->fixture->host_buffer);
    fetch(j, PIVOTS, k, pivots);
    fetch(j, INFO, k, &info);
    if (info) {
        fprintf(stderr, "%s, n = %lld: info is %d\n", j->p.op->name, (long long)j->p.n, info);
        return false;
    }
    const matrix a = input(j, A, k), c = input(j, C, k),
                 answer = {&j->p, c.of, j->fixture->host_buffer, .is_input = false};
    switch (entry_of(&j->p)->routine) {
    case LU:
    case CHOLESKY: return is_factored(&c, &answer, pivots);
    case LSTSQ: return solves_least_squares(&a, &answer, &c);
    default: return solves_system(&a, &answer, &c);
    }
}

bool residual_is_small(const job *j) {
    int *pivots = host_memory((size_t)j->p.n * sizeof *pivots);
    const int64_t matrices = min64(CHECKED_MATRICES, j->p.count);
    bool correct = true;
    for (int64_t i = 0; i < matrices && correct; i++)
        correct = matrix_is_solved(j, spread(i, matrices, j->p.count), pivots);
    free(pivots);
    return correct;
}
