/* The kinds of matrix of LAPACK's tests, made in O(n²). A circulant is dense and has whichever
 * singular values it is given. Permuting it and changing its phases keeps those. */
#include "entries.h"
#include "support/random.h"

/* A = scale a, B = scale b. Where there is a solution, it is all ones. */
typedef struct {
    int64_t rows, cols;
    long double a[3][3], b[3];
    long double scale[2]; /* in single precision, and in double */
    int64_t info;
} worked;

static const worked worked_systems[KINDS] = {
    [WORKED_DEPENDENT] = {3, 2, {{1, 1}, {2, 2}, {3, 3}}, {1, 0, 0}, {1, 1}, 2},
    [WORKED_SQUARES_UNDERFLOW] = {2, 2, {{4, 1}, {1, 4}}, {5, 5}, {1e-23L, 1e-170L}, 0},
    [WORKED_SQUARES_OVERFLOW] = {2, 2, {{4, 1}, {1, 4}}, {5, 5}, {1e19L, 1e160L}, 0},
    [WORKED_TINY_INVERSE] =
        {3, 3, {{2, 1, 1}, {1, 2, 1}, {1, 1, 2}}, {4, 4, 4}, {1e-25L, 1e-170L}, 0},
    [WORKED_SUBNORMAL] = {2, 2, {{1, 0}, {0, 1}}, {1, 1}, {1, 1}, 1}, /* its first row is scaled */
    [WORKED_SINGULAR_TO_ROUNDING] = {3, 3, {{1, 2, 3}, {4, 5, 6}, {7, 8, 9}}, {1, 0, 0}, {1, 1}, 3},
    [WORKED_FACTORS_OVERFLOW] = {2, 2, {{1, 1}, {-1, 1}}, {1, 0}, {2e38L, 1e308L}, 2},
    [WORKED_REFLECTION_OVERFLOWS] = {2, 1, {{1}, {1}}, {1, 1}, {1.5e38L, 8e307L}, 0},
};

static bool suits(const problem *p, kind k) {
    switch (k) {
    case INDEFINITE: return p->solver == CHOLESKY && p->A.cols > 1;
    case SUBNORMAL_MIDDLE:
    case WORKED_SUBNORMAL: return !is_triangular(p);
    case INFINITY_ABOVE: return p->solver != TRIANGLE;
    case WORKED_SINGULAR_TO_ROUNDING: return !is_triangular(p) && p->solver != LU;
    case WORKED_FACTORS_OVERFLOW: return !is_triangular(p) && p->solver != LSTSQ;
    default: return !worked_systems[k].rows || p->solver != TRIANGLE;
    }
}

/* A kind that does not apply to the solver, or does not fit, is replaced by WELL_CONDITIONED. */
static kind kind_made(const problem *p, int64_t item) {
    const kind k = kind_of(p, item);
    const worked *w = &worked_systems[k];
    const bool fits = w->cols <= p->A.cols && w->rows - w->cols <= p->A.rows - p->A.cols;
    return suits(p, k) && fits ? k : WELL_CONDITIONED;
}

/* From 0, or -1 for none. */
static int64_t bad_column(kind k, int64_t n) {
    switch (k) {
    case ZERO_FIRST:
    case ALL_ZERO: return 0;
    case ZERO_MIDDLE:
    case ZERO_HALF:
    case SUBNORMAL_MIDDLE:
    case INDEFINITE:
    case NAN_IN_LAST_ROW:
    case INFINITY_ABOVE:
    case HAS_NAN: return n / 2;
    case ZERO_LAST: return n - 1;
    default:
        return worked_systems[k].info ? n - worked_systems[k].cols + worked_systems[k].info - 1
                                      : -1;
    }
}

/* Cholesky reports a NaN at its row, and the other solvers at its column. */
static int64_t info_of(const problem *p, kind k) {
    if (k == HAS_NAN && p->solver != CHOLESKY) return 1;
    if (k == NAN_IN_LAST_ROW && p->solver == CHOLESKY) return p->A.cols;
    return bad_column(k, p->A.cols) + 1;
}

expectation expectation_for(const problem *p, int64_t item) {
    const kind k = kind_made(p, item);
    const int64_t bad = bad_column(k, p->A.cols);
    const worked *w = &worked_systems[k];
    return (expectation){
        .info = info_of(p, k),
        .any_info = p->solver == LSTSQ && k == WORST_CONDITIONED,
        .solvable = bad < 0,
        .factorable = k != HAS_NAN && k != NAN_IN_LAST_ROW && k != INFINITY_ABOVE &&
                      k != WORKED_FACTORS_OVERFLOW && k != SUBNORMAL_MIDDLE &&
                      k != WORKED_SUBNORMAL,
        .has_nan = k == HAS_NAN || k == NAN_IN_LAST_ROW,
        .consistent = k != WELL_CONDITIONED,
        .solved_by_ones = w->rows > 0,
        .corner = k == WORKED_TINY_INVERSE ? 0.75L / w->scale[is_wide(p->type)] : 0,
    };
}

static long double condition_of(const problem *p, kind k) {
    long double worst = 0.1L / epsilon_of(p->type);
    /* Cholesky's own rounding, which grows with n, must not make the matrix indefinite. */
    if (p->solver == CHOLESKY && p->A.cols > 64) worst *= 64.0L / (long double)p->A.cols;
    return k == WORST_CONDITIONED ? worst : k == ILL_CONDITIONED ? sqrtl(worst) : 2;
}

static long double scale_of(number_type type, kind k) {
    const long double small = least_normal(type) / epsilon_of(type) / 4;
    return k == NEAR_UNDERFLOW ? small : k == NEAR_OVERFLOW ? 1 / small : 1;
}

static int64_t *random_permutation(int64_t n) {
    int64_t *order = zeroed(n, sizeof *order);
    for (int64_t i = 0; i < n; i++) {
        const int64_t other = (int64_t)(random_bits() % (uint64_t)(i + 1));
        order[i] = order[other];
        order[other] = i;
    }
    return order;
}

/* The first column of a circulant of norm 1. It is real, as its eigenvalues come in conjugate
 * pairs. */
static long double *random_circulant(int64_t n, long double condition, bool positive) {
    long double *column = zeroed(n, sizeof *column);
    exact *roots = zeroed(n, sizeof *roots);
    const exact root = cexpl(2 * acosl(-1) * I / (long double)n);
    for (int64_t i = 0; i < n; i++) roots[i] = i ? roots[i - 1] * root : 1;
    for (int64_t k = 0; k <= n / 2; k++) {
        const bool paired = k > 0 && 2 * k < n;
        const double depth = k == 0 ? 0 : k == n / 2 ? 1 : fabs(random_uniform());
        const exact value = (positive ? 1 : random_phase(paired)) * pow((double)condition, -depth) *
                            (paired ? 2 : 1) / (long double)n;
        for (int64_t i = 0, at = 0; i < n; i++, at = at + k < n ? at + k : at + k - n)
            column[i] += creall(value * roots[at]);
    }
    free(roots);
    return column;
}

/* A tall matrix repeats its rows, with other phases. A triangle gets a heavy diagonal, and its
 * condition from the sizes of its rows. */
static void fill_by_condition(const problem *p, const strided_matrix *a, kind k) {
    const int64_t n = a->cols;
    const bool hermitian = p->solver == CHOLESKY, triangle = p->solver == TRIANGLE;
    const long double condition = condition_of(p, k), scale = scale_of(p->type, k);
    long double *column = random_circulant(n, triangle ? 2 : condition, hermitian);
    int64_t *down = random_permutation(a->rows), *across = random_permutation(n);
    exact *left_factor = zeroed(a->rows, sizeof(exact)), *right_factor = zeroed(n, sizeof(exact));
    for (int64_t i = 0; i < a->rows; i++) {
        const exact phase = random_phase(is_complex(p->type));
        left_factor[i] =
            scale * phase * (triangle ? pow((double)condition, -(double)i / (double)n) : 1);
        down[i] = hermitian ? across[i] : down[i] % n;
        if (i < n) right_factor[i] = hermitian ? conjl(phase) : random_phase(is_complex(p->type));
    }
    FOR_EACH(a, i, j) {
        if (!is_stored(p, i, j)) continue;
        const int64_t apart = down[i] - across[j];
        const long double size = triangle && i == j ? 2 : column[apart < 0 ? apart + n : apart];
        const exact ignored = hermitian && i == j ? 7 * scale * I : 0;
        put(a, i, j, size * left_factor[i] * right_factor[j] + ignored);
    }
    free(column);
    free(down);
    free(across);
    free(left_factor);
    free(right_factor);
}

/* Sets entry (i, j), or entry (j, i) if only that one is stored. */
static void put_stored(const problem *p, const strided_matrix *a, int64_t i, int64_t j,
                       exact value) {
    const bool stored = is_stored(p, i, j);
    put(a, stored ? i : j, stored ? j : i, value);
}

static void make_defective(const problem *p, const strided_matrix *a, kind k) {
    const int64_t bad = bad_column(k, a->cols);
    if (bad < 0) return;
    if (k == HAS_NAN || k == INDEFINITE) {
        put_stored(p, a, bad, 0, k == HAS_NAN ? NAN : 2);
        return;
    }
    if (k == NAN_IN_LAST_ROW || k == INFINITY_ABOVE) {
        const int64_t row = k == NAN_IN_LAST_ROW ? a->rows - 1 : p->solver == CHOLESKY ? bad : 0;
        put_stored(p, a, row, bad, k == NAN_IN_LAST_ROW ? NAN : INFINITY);
        return;
    }
    const int64_t end = k == ZERO_HALF || k == ALL_ZERO ? a->cols : bad + 1;
    const long double subnormal = least_normal(p->type) / 4096;
    for (int64_t j = bad; j < end; j++)
        for (int64_t i = 0; i < a->rows; i++)
            put_stored(p, a, i, j, k == SUBNORMAL_MIDDLE ? subnormal * get(a, i, j) : 0);
}

/* Entry (i, j) of a worked system. Column A.cols is the right-hand side, which fills all of B. */
static long double worked_entry(const problem *p, kind k, int64_t i, int64_t j) {
    const worked *w = &worked_systems[k];
    const bool wide = is_wide(p->type), in_b = j == p->A.cols;
    const int64_t corner = p->A.cols - w->cols;
    const long double scale =
        k == WORKED_SUBNORMAL && i == corner ? (wide ? 1e-310L : 1e-40L) : w->scale[wide];
    if (i < corner) return in_b || i == j ? scale : 0;
    if (i >= corner + w->rows || j < corner) return 0;
    return scale * (in_b ? w->b[i - corner] : w->a[i - corner][j - corner]);
}

static void fill_a(const problem *p, int64_t item) {
    const strided_matrix a = matrix_in(p, p->before, &p->A, item);
    const kind k = kind_made(p, item);
    if (worked_systems[k].rows) {
        FOR_EACH(&a, i, j)
        if (is_stored(p, i, j)) put(&a, i, j, worked_entry(p, k, i, j));
    } else {
        fill_by_condition(p, &a, k);
        make_defective(p, &a, k);
    }
}

static void fill_b(const problem *p, int64_t item) {
    const strided_matrix a = matrix_in(p, p->before, &p->A, item),
                         b = matrix_in(p, p->before, &p->B, item);
    const kind k = kind_made(p, item);
    if (worked_systems[k].rows) {
        FOR_EACH(&b, i, j) put(&b, i, j, worked_entry(p, k, i, a.cols));
        return;
    }
    const long double scale = scale_of(p->type, k);
    FOR_EACH(&b, i, j) {
        const double re = random_uniform();
        put(&b, i, j, scale * (re + random_uniform() * I));
    }
    if (p->solver != LSTSQ || !expectation_for(p, item).consistent) return;
    exact *sums = zeroed(a.rows, sizeof *sums);
    FOR_EACH(&a, i, j) sums[i] += get(&a, i, j) * (long double)(1 + j % 3);
    for (int64_t i = 0; i < a.rows; i++) put(&b, i, 0, sums[i]);
    free(sums);
}

static block add_block(problem *p, size_t size, int64_t rows, int64_t cols, int64_t count,
                       bool by_rows, int64_t padding) {
    const int64_t ld = (by_rows ? cols : rows) + padding,
                  along = ld * (by_rows ? rows : cols) + padding;
    const block b = {p->bytes + (size_t)padding * size,
                     rows,
                     cols,
                     count,
                     by_rows ? ld : 1,
                     by_rows ? 1 : ld,
                     count > 1 ? along : 0};
    p->bytes = ((b.offset + (size_t)(along * count) * size) / GAP + 2) * GAP;
    return b;
}

void lay_out(problem *p) {
    const shape s = p->shape;
    const int64_t m = p->solver == LSTSQ ? s.m : s.n, matrices = s.shared ? 1 : s.count,
                  padding = p->arrangement == MIXED;
    const size_t size = size_of(p->type);
    p->bytes = GAP;
    p->A = add_block(p, size, m, s.n, matrices, p->arrangement != BY_COLUMNS, padding);
    p->B = add_block(p, size, m, p->solver == INVERSE ? s.n : s.nrhs, s.count,
                     p->arrangement == BY_ROWS, padding);
    p->pivots = add_block(p, sizeof(int), p->solver == LU ? s.n * matrices : 0, 1, 1, false, 0);
    const int64_t infos = p->solver == TRIANGLE ? 0 : factors_in_place(p) ? matrices : s.count;
    p->info = add_block(p, sizeof(int), infos, 1, 1, false, 0);

    p->before = signalling_nans(p->type, p->bytes);
    p->after = zeroed(1, p->bytes);
    for (int64_t item = 0; item < matrices; item++) fill_a(p, item);
    for (int64_t item = 0; item < s.count && p->solver != INVERSE; item++) fill_b(p, item);
}

void release(problem *p) {
    free(p->before);
    free(p->after);
}
