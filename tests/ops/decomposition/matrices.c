/* The kinds of test matrix. Some have a prescribed spectrum, as from LAPACK's latms: a diagonal
 * matrix that random plane rotations have made dense. The others are given entry by entry. For eigh
 * each is made Hermitian. */
#include "problem.h"

typedef double _Complex number;

const char *name_of_kind(kind k) {
#define AS_TEXT(name) #name,
    static const char *const names[] = {FOR_EACH_KIND(AS_TEXT)};
    return names[k];
}

/* A kind that does not apply to the call, or to the shape, is replaced by RANDOM. The ends of the
 * range make a pseudo-inverse overflow or vanish; svd/worked.c tests that. */
kind kind_of(const problem *p, int64_t item) {
    const kind k = (kind)((p->first_kind + index_of_a(p, item)) % p->kinds);
    if (p->call == PINV && (k == SUBNORMAL || k == VALUES_OVERFLOW)) return RANDOM;
    return k == VALUES_OVERFLOW && (p->call == QR ? p->m : max_size(p)) == 1 ? RANDOM : k;
}

bool must_fail(const problem *p, int64_t item) {
    const kind k = kind_of(p, item);
    return min_size(p) > 0 &&
           (k == HAS_NAN || k == HAS_INFINITY || k == NAN_IN_LAST_ENTRY || k == VALUES_OVERFLOW);
}

/* From 0 at the first of n, to 1 at the last. */
static double fraction(int64_t i, int64_t n) { return n > 1 ? (double)i / (double)(n - 1) : 0; }

/* Value i of the kind's spectrum, before scaling, or NaN if it has none. */
static double prescribed_value(const problem *p, kind k, int64_t i) {
    const double epsilon = (double)epsilon_of(p->type), t = fraction(i, min_size(p));
    switch (k) {
    case WELL_CONDITIONED:
    case NEAR_OVERFLOW:
    case NEAR_UNDERFLOW:
    case SUBNORMAL: return 1 - t / 2;
    case GRADED: return pow(epsilon, t);
    case RANK_ONE: return i == 0;
    case HALF_RANK: return t < 0.5 ? 1 - t : 0;
    case ONE_LARGE: return i == 0 ? 1 : sqrt(epsilon);
    case REPEATED: return t < 0.7 ? 1 : 0.25;
    case CLUSTERED: return t < 0.5 ? 1 - (double)i * epsilon : 0.5 - t * sqrt(epsilon);
    default: return NAN;
    }
}

/* A pseudo-inverse must stay clear of underflow too. */
static double scale_of(const problem *p, kind k) {
    const long double epsilon = epsilon_of(p->type), largest = largest_of(p->type);
    switch (k) {
    case NEAR_OVERFLOW: return (double)(p->call == PINV ? largest * epsilon : largest * 0.9L);
    case VALUES_OVERFLOW: return (double)(largest * 0.9L);
    case NEAR_UNDERFLOW: return (double)(least_normal(p->type) / epsilon);
    case SUBNORMAL: return (double)(least_normal(p->type) / 4096);
    default: return 1;
    }
}

static number random_entry(const problem *p) { return (number)random_number(p->type); }

/* The squares of the smallest underflow, even after division by the largest. */
static double grade(const problem *p, int64_t i, int64_t n) {
    const double range = (is_wide(p->type) ? 600 : 80) / (p->call == EIGH ? 2.0 : 1.0);
    return ldexp(1, (int)(range * (fraction(i, n) - 0.5)));
}

/* The bidiagonal kinds are upper bidiagonal, and for eigh tridiagonal. */
static number given_entry(const problem *p, kind k, int64_t i, int64_t j) {
    const double epsilon = (double)epsilon_of(p->type);
    const bool in_band = i == j || i + 1 == j, hermitian = p->call == EIGH;
    switch (k) {
    case ALL_ZERO: return 0;
    case ALL_ONES:
    case VALUES_OVERFLOW: return 1;
    case IDENTITY: return i == j;
    case UNSORTED_DIAGONAL: return i == j && i % 3 != 1 ? random_entry(p) : 0;
    case TRIANGULAR: return i < j || (i == j && i % 3 != 0) ? random_entry(p) : 0;
    case BIDIAGONAL: return in_band && (i < j || i % 4 != 1) ? random_entry(p) : 0;
    case ZERO_DIAGONAL: return i + 1 == j;
    case GRADED_BIDIAGONAL:
        return in_band ? random_entry(p) * pow(epsilon, 3 - 3 * fraction(i, p->m)) : 0;
    case WILKINSON: return i == j ? fabs((double)(2 * i + 1 - min_size(p))) / 2 : in_band;
    case NEARLY_DIAGONAL: /* the squares of the other entries are subnormal */
        return random_entry(p) * (i == j ? 1 : sqrt((double)least_normal(p->type)) / 256);
    case ZERO_COLUMNS: return j == 0 || j == p->n / 2 ? 0 : random_entry(p);
    case GRADED_COLUMNS:
        return random_entry(p) * grade(p, j, p->n) * (hermitian ? grade(p, i, p->m) : 1);
    case GRADED_ROWS:
        return random_entry(p) / grade(p, i, p->m) / (hermitian ? grade(p, j, p->n) : 1);
    default: return random_entry(p);
    }
}

/* Applies [c, s; -conj(s), c] to the pairs (x[i * inc], y[i * inc]). */
static void rotate(number *x, number *y, int64_t n, int64_t inc, double c, number s) {
    for (int64_t i = 0; i < n * inc; i += inc) {
        const number kept = x[i];
        x[i] = c * kept + s * y[i];
        y[i] = c * y[i] - conj(s) * kept;
    }
}

/* Multiplies the row-major a by a dense unitary matrix, made of O(n log n) rotations: on the left,
 * its adjoint on the right, or both. On the right, only the first min(m, n) rows are touched. */
static void randomise(const problem *p, number *a, bool left, bool right) {
    const int64_t size = left ? p->m : p->n;
    for (int64_t apart = 1; apart < size; apart *= 2)
        for (int64_t i = 0; i < size; i++) {
            const int64_t j = (i + apart) % size;
            const double c = random_uniform();
            const number s = sqrt(1 - c * c) * (number)random_phase(is_complex(p->type));
            if (left) rotate(a + i * p->n, a + j * p->n, p->n, 1, c, s);
            if (right) rotate(a + i, a + j, min_size(p), p->n, c, conj(s));
        }
}

static int descending(const void *a, const void *b) {
    const double x = *(const double *)a, y = *(const double *)b;
    return (x < y) - (x > y);
}

/* One eigenvalue in three is negative, on average. */
static void fill_by_spectrum(const problem *p, kind k, number *a, double *spectrum) {
    const bool hermitian = p->call == EIGH;
    for (int64_t i = 0; i < min_size(p); i++) {
        const double value = prescribed_value(p, k, i) * (hermitian && one_in(3) ? -1 : 1);
        a[i * p->n + i] = hermitian ? value : value * (number)random_phase(is_complex(p->type));
        spectrum[i] = value * scale_of(p, k);
    }
    qsort(spectrum, (size_t)min_size(p), sizeof *spectrum, descending);
    randomise(p, a, hermitian, true);
    if (!hermitian) randomise(p, a, true, false);
}

/* Each is on or above the diagonal. Off the diagonal, the last is in an imaginary part. */
static void add_non_finite_entry(const problem *p, kind k, number *a) {
    const int64_t last = p->m * p->n - 1;
    if (k == HAS_NAN) a[p->n / 2] = NAN;
    if (k == HAS_INFINITY) a[(p->m - 1) / 2 * p->n + p->n - 1] = -INFINITY;
    if (k == NAN_IN_LAST_ENTRY) ((double *)&a[last])[is_complex(p->type) && p->call != EIGH] = NAN;
}

void make_matrix(const problem *p, int64_t item) {
    const kind k = kind_of(p, item);
    number *const a = zeroed(p->m * p->n, sizeof *a);
    double *const spectrum = p->spectra + item * min_size(p);
    spectrum[0] = prescribed_value(p, k, 0);
    if (isnan(spectrum[0]))
        for (int64_t e = 0; e < p->m * p->n; e++) a[e] = given_entry(p, k, e / p->n, e % p->n);
    else
        fill_by_spectrum(p, k, a, spectrum);
    add_non_finite_entry(p, k, a);

    const strided_matrix out = matrix_a(p, item);
    const double scale = scale_of(p, k);
    FOR_EACH(&out, i, j) {
        const number entry = p->call != EIGH || i < j ? a[i * p->n + j]
                             : i == j                 ? creal(a[i * p->n + j])
                                                      : conj(a[j * p->n + i]);
        put(&out, i, j, scale * entry);
    }
    free(a);
}
