/* The checks of a solver's answers, by LAPACK's test ratios in the Frobenius norm. */
#include <inttypes.h>
#include <stdio.h>

#include "entries.h"
#include "norms.h"

static factor block_of(factor f, int64_t rows, int64_t cols) {
    f.entries.rows = rows;
    f.entries.cols = cols;
    return f;
}

/* One system of the batch, with the answer that is being checked. */
typedef struct {
    const problem *p;
    outcome *outcome;
    int64_t item, m, n;
    factor a, b, x;
    strided_matrix factors;
    long double norm; /* of a */
} system_of;

#define FAULT(s, format, ...)                                                                      \
    do {                                                                                           \
        if (!(s)->outcome->fault[0])                                                               \
            (void)snprintf((s)->outcome->fault, sizeof(s)->outcome->fault,                         \
                           "matrix %" PRId64 ", of kind %d: " format, (s)->item,                   \
                           (int)kind_of((s)->p, (s)->item), __VA_ARGS__);                          \
    } while (0)

static void expect_ratio(const system_of *s, const char *what, long double error,
                         long double scale) {
    const double ratio = test_ratio(s->p->type, error, scale);
    if (!(ratio < MOST_RATIO)) FAULT(s, "the ratio for %s is %g", what, ratio);
    s->outcome->worst_ratio = fmax(s->outcome->worst_ratio, ratio);
}

static const int *integers_of(const problem *p, const block *b) {
    return (const int *)(const void *)(p->after + b->offset);
}

static void check_lu(const system_of *s, bool factorable) {
    const int *pivots = integers_of(s->p, &s->p->pivots) + s->item * s->n;
    for (int64_t i = 0; i < s->n; i++)
        if (pivots[i] <= i || pivots[i] > s->n) FAULT(s, "pivot %" PRId64 " is %d", i, pivots[i]);
    if (!factorable || s->outcome->fault[0]) return;
    const factor l = {s->factors, UNIT_LOWER, false}, u = {s->factors, UPPER, false};
    expect_ratio(s, "P A - L U", distance((chain){{s->a}, pivots}, CHAIN(l, u), s->n, s->n),
                 (long double)s->n * s->norm);
    /* Pivots are ranked by |re| + |im|, so a complex multiplier can reach the root of 2. */
    const long double most = (is_complex(s->p->type) ? 2 : 1) * (1 + 16 * epsilon_of(s->p->type));
    FOR_EACH(&s->factors, i, j)
    if (squared(entry_of(&l, i, j)) > most) FAULT(s, "column %" PRId64 " was not pivoted", j);
}

static void check_cholesky(const system_of *s) {
    const factor f = {s->factors, s->p->upper ? UPPER : LOWER, false};
    const chain product = s->p->upper ? CHAIN(adjoint_of(f), f) : CHAIN(f, adjoint_of(f));
    expect_ratio(s, "A - L L^H", distance(CHAIN(s->a), product, s->n, s->n),
                 (long double)s->n * s->norm);
    FOR_EACH(&s->factors, i, j)
    if (i < j && writes_zeros_above(s->p) && get(&s->factors, i, j) != 0)
        FAULT(s, "(%" PRId64 ", %" PRId64 ") of the factor is not 0", i, j);
    for (int64_t i = 0; i < s->n; i++)
        if (!(creall(entry_of(&f, i, i)) > 0) || cimagl(entry_of(&f, i, i)) != 0)
            FAULT(s, "entry %" PRId64 " of the factor's diagonal is not positive", i);
}

/* A method promises a small residual on one side only. */
static void check_inverse(const system_of *s, long double corner) {
    const chain identity = {0};
    const long double right = distance(CHAIN(s->a, s->x), identity, s->n, s->n),
                      left = distance(CHAIN(s->x, s->a), identity, s->n, s->n);
    expect_ratio(s, "I - A X", fminl(left, right), (long double)s->n * s->norm * norm_of(s->x));
    if (corner != 0)
        expect_ratio(s, "the corner", cabsl(entry_of(&s->x, s->n - 1, s->n - 1) - corner), corner);
}

static void check_solution(const system_of *s, expectation known) {
    const int64_t nrhs = s->b.entries.cols, longest = s->m > nrhs ? s->m : nrhs;
    if (s->p->solver != LSTSQ) {
        /* LAPACK leaves n out of this one, but stops at sizes where pivots hardly grow. */
        expect_ratio(s, "B - A X", distance(CHAIN(s->a, s->x), CHAIN(s->b), nrhs, longest),
                     fmaxl((long double)s->n / 64, 1) * s->norm * norm_of(s->x));
    } else {
        /* LAPACK has m, which would let a tall float problem get away with one digit. */
        const long double size = fmaxl((long double)s->n, sqrtl((long double)s->m)) * s->norm;
        const factor ah = adjoint_of(s->a), x = block_of(s->x, s->n, 1),
                     b = block_of(s->b, s->m, 1);
        expect_ratio(s, "A^H (B - A X)",
                     distance(CHAIN(ah, s->a, s->x), CHAIN(ah, s->b), nrhs, longest),
                     size * (s->norm * norm_of(s->x) + norm_of(s->b)));
        if (known.consistent)
            expect_ratio(s, "b - A x", distance(CHAIN(s->a, x), CHAIN(b), 1, s->m),
                         size * norm_of(x));
    }
    if (known.solved_by_ones) FOR_EACH(&s->x.entries, i, j)
    expect_ratio(s, "X - 1", sqrtl(squared(entry_of(&s->x, i, j) - 1)), 1);
}

static void expect_nans(const system_of *s, const char *what, const strided_matrix *a,
                        bool stored_only) {
    FOR_EACH(a, i, j) {
        if ((!stored_only || is_stored(s->p, i, j)) && !is_all_nan(s->p->type, get(a, i, j)))
            FAULT(s, "it failed, but (%" PRId64 ", %" PRId64 ") of %s is not NaN", i, j, what);
    }
}

static void check_system(const problem *p, int64_t item, outcome *v) {
    const expectation known = expectation_for(p, item);
    const part stored = p->solver == CHOLESKY   ? (p->upper ? FROM_UPPER : FROM_LOWER)
                        : p->solver == TRIANGLE ? (p->upper ? UPPER : LOWER)
                                                : WHOLE;
    const factor a = {matrix_in(p, p->before, &p->A, item), stored, false},
                 b = {matrix_in(p, p->before, &p->B, item), WHOLE, false},
                 result = {matrix_in(p, p->after, &p->B, item), WHOLE, false};
    const system_of s = {p,
                         v,
                         item,
                         p->A.rows,
                         p->A.cols,
                         a,
                         b,
                         block_of(result, p->A.cols, p->B.cols),
                         matrix_in(p, p->after, &p->A, item),
                         known.has_nan ? 0 : norm_of(a)};

    const int info = item < p->info.rows ? integers_of(p, &p->info)[item] : (int)known.info;
    if (known.any_info ? info < 0 || info > s.n : info != known.info)
        FAULT(&s, "info is %d, not %" PRId64, info, known.info);
    if (p->solver == LU && item < p->A.count) check_lu(&s, known.factorable);
    if (p->solver == CHOLESKY && item < p->A.count && !info) check_cholesky(&s);
    if (p->solver == CHOLESKY && info)
        expect_nans(&s, "the factor", &s.factors, !writes_zeros_above(p));
    if (p->solver != TRIANGLE && info) expect_nans(&s, "B", &result.entries, false);
    if (known.has_nan && isfinite(norm_of(s.x)))
        FAULT(&s, "%s", "the NaN did not reach the answer");
    if (!known.solvable || info) return;
    if (p->solver == INVERSE)
        check_inverse(&s, known.corner);
    else
        check_solution(&s, known);
}

/* Copies the entries of A that a factorisation may write from after to before, a column at a time.
 */
static void allow_factors(const problem *p) {
    const bool triangle = is_triangular(p) && !writes_zeros_above(p);
    for (int64_t j = 0; j < p->A.cols; j++) {
        const int64_t first = triangle && !p->upper ? j : 0;
        block column = p->A;
        column.offset += (size_t)(first * column.down + j * column.across) * size_of(p->type);
        column.rows = (triangle && p->upper ? j + 1 : column.rows) - first;
        column.cols = 1;
        copy_block(p->before, p->after, &column, size_of(p->type));
    }
}

outcome check_answers(const problem *p) {
    outcome v = {0};
    for (int64_t item = 0; item < p->shape.count && !v.fault[0]; item++) check_system(p, item, &v);

    if (factors_in_place(p)) allow_factors(p);
    copy_block(p->before, p->after, &p->B, size_of(p->type));
    copy_block(p->before, p->after, &p->pivots, sizeof(int));
    copy_block(p->before, p->after, &p->info, sizeof(int));
    const int64_t at = first_difference(p->before, p->after, p->bytes);
    if (!v.fault[0] && at >= 0)
        (void)snprintf(v.fault, sizeof v.fault,
                       "byte %" PRId64 " changed, but is no output; A starts at %zu and B at %zu",
                       at, p->A.offset, p->B.offset);
    return v;
}
