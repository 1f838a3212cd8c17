/* The checks of a decomposition's outputs, by LAPACK's test ratios in the Frobenius norm. */
#include <stdarg.h>

#include "ops/solver/norms.h"
#include "problem.h"

enum {
    MOST_PRINTED = 8
}; /* faulty matrices of one problem; of the rest only the kinds are named */

typedef enum {
    RESIDUAL,
    COLUMNWISE_RESIDUAL,
    LEFT_ORTHOGONALITY,
    RIGHT_ORTHOGONALITY,
    LAPACK_VALUES,
    PRESCRIBED_VALUES,
    PENROSE_1,
    PENROSE_2,
    PENROSE_3,
    PENROSE_4,
    NORM_OF_INVERSE,
    RATIOS
} ratio;

static const char *const ratio_names[RATIOS] = {
    "residual",         "columnwise residual",  "left orthogonality", "right orthogonality",
    "values vs LAPACK", "values vs prescribed", "A X A - A",          "X A X - X",
    "(A X)^H - A X",    "(X A)^H - X A",        "norm of X"};

static struct {
    double value;
    char where[200];
} worst[RATIOS];

/* One matrix of the batch, with its outputs. */
typedef struct {
    const problem *p;
    const char *description;
    int64_t item, k;
    factor a, left, values, right;
    /* LAPACK has max(m, n), which would let a tall float problem get away with one digit. */
    long double size;
    long double underflow; /* the norm below which an m×n matrix has fewer digits than its type */
    long double norm;      /* of A, but at least `underflow` */
    char faults[400];
} result;

__attribute__((format(printf, 2, 3))) static void fault(result *r, const char *format, ...) {
    size_t used = strlen(r->faults);
    if (used + 3 > sizeof r->faults) return;
    if (used) used += (size_t)sprintf(r->faults + used, "; ");
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(r->faults + used, sizeof r->faults - used, format, arguments);
    va_end(arguments);
}

/* LAPACK's tests divide by ε for QR, and by the spacing of numbers, 2ε, for eigenvalues and the
 * SVD. */
static void expect_ratio(result *r, ratio which, long double error, long double scale) {
    const double value =
        test_ratio(r->p->type, error, (r->p->call == QR ? 1 : 2) * r->size * scale);
    if (!(value < MOST_RATIO)) fault(r, "%s %.3g", ratio_names[which], value);
    if (!(value > worst[which].value)) return;
    worst[which].value = value;
    (void)snprintf(worst[which].where, sizeof worst[which].where, "%s, %s", r->description,
                   name_of_kind(kind_of(r->p, r->item)));
}

void print_worst_ratios(void) {
    for (int32_t i = 0; i < RATIOS; i++)
        if (worst[i].value > 0)
            printf("worst %s: %.3g (%s)\n", ratio_names[i], worst[i].value, worst[i].where);
}

static void expect_equal(result *r, ratio which, chain left, chain right, int64_t cols,
                         long double scale) {
    expect_ratio(r, which, distance(left, right, cols, max_size(r->p)), scale);
}

static void check_orthogonality(result *r) {
    const chain identity = {0};
    if (has_left(r->p))
        expect_equal(r, LEFT_ORTHOGONALITY, CHAIN(adjoint_of(r->left), r->left), identity, r->k, 1);
    if (has_right(r->p) && r->p->call == SVD)
        expect_equal(r, RIGHT_ORTHOGONALITY, CHAIN(r->right, adjoint_of(r->right)), identity, r->k,
                     1);
}

static strided_matrix column_of(strided_matrix a, int64_t j) {
    a.data = (char *)a.data + j * a.across * (int64_t)size_of(a.type);
    a.cols = 1;
    return a;
}

static strided_matrix transpose_of(strided_matrix a) {
    return (strided_matrix){a.data, a.type, a.cols, a.rows, a.across, a.down};
}

/* Free its data. */
static strided_matrix new_matrix(int64_t rows, int64_t cols) {
    return (strided_matrix){zeroed(rows * cols, size_of(TYPE_Z)), TYPE_Z, rows, cols, 1, rows};
}

/* Column i of x, conjugated, times column j of y. */
static exact inner_product(const strided_matrix *x, int64_t i, const strided_matrix *y, int64_t j) {
    exact sum = 0;
    for (int64_t row = 0; row < x->rows; row++) sum += conjl(get(x, row, i)) * get(y, row, j);
    return sum;
}

static long double value_at(const result *r, int64_t i) {
    return creall(get(&r->values.entries, i, 0));
}

/* `wanted` is in the order of the values. */
static void expect_values(result *r, ratio which, const long double *wanted) {
    long double error = 0, largest = r->underflow;
    for (int64_t i = 0; i < r->k; i++) {
        const long double difference = fabsl(value_at(r, i) - wanted[i]);
        if (isnan(difference) || difference > error) error = difference;
        largest = fmaxl(largest, fabsl(wanted[i]));
    }
    expect_ratio(r, which, error, largest);
}

static void check_values(result *r) {
    const bool ascending = r->p->call == EIGH;
    for (int64_t i = 0; i < r->k; i++) {
        const long double next = i + 1 < r->k ? value_at(r, i + 1) : ascending ? INFINITY : 0;
        if (ascending ? value_at(r, i) <= next : value_at(r, i) >= next) continue;
        fault(r, "value %" PRId64 " is %Lg, and is followed by %Lg", i, value_at(r, i), next);
        break;
    }
    long double *const wanted = values_by_lapack(r->p->call, &r->a.entries);
    expect_values(r, LAPACK_VALUES, wanted);
    const double *const spectrum = r->p->spectra + index_of_a(r->p, r->item) * r->k;
    for (int64_t i = 0; i < r->k; i++) wanted[ascending ? r->k - 1 - i : i] = spectrum[i];
    if (!isnan(spectrum[0])) expect_values(r, PRESCRIBED_VALUES, wanted);
    free(wanted);
}

/* The first element within 1% of the largest is real and positive. Each may be off by `error`
 * times the largest. One that is at 99% to rounding may count or not. */
static bool obeys_sign_rule(strided_matrix v, long double error) {
    long double largest = 0;
    for (int64_t i = 0; i < v.rows; i++) largest = fmaxl(largest, squared(get(&v, i, 0)));
    largest = sqrtl(largest);
    const long double doubt = 2e-4L + 2 * error;
    for (int64_t i = 0; i < v.rows; i++) {
        const exact x = get(&v, i, 0);
        const long double size = sqrtl(squared(x)) / largest;
        if (size >= 0.99L - doubt && creall(x) > 0 && fabsl(cimagl(x)) <= error * largest)
            return true;
        if (size > 0.99L + doubt) break;
    }
    return false;
}

static void check_signs(result *r, strided_matrix vectors) {
    for (int64_t j = 0; j < r->k; j++)
        if (!obeys_sign_rule(column_of(vectors, j), 0)) {
            fault(r, "vector %" PRId64 " breaks the sign rule", j);
            break;
        }
}

/* Without Vh, its rows follow from Aᴴ u = s v, where s is not small. Tries about eight. */
static void check_signs_of_u(result *r) {
    const strided_matrix v = new_matrix(r->p->n, 1);
    const long double error = MOST_RATIO * r->size * epsilon_of(r->p->type);
    for (int64_t j = 0; j < r->k; j += r->k / 8 + 1) {
        if (value_at(r, j) < fmaxl(value_at(r, 0) / 4, r->underflow)) break;
        FOR_EACH(&v, i, only)
        put(&v, i, only, inner_product(&r->a.entries, i, &r->left.entries, j) / value_at(r, j));
        if (obeys_sign_rule(v, error)) continue;
        fault(r, "column %" PRId64 " of U does not have the sign that goes with Vh's", j);
        break;
    }
    free(v.data);
}

static void check_eigh(result *r) {
    if (!has_left(r->p)) return;
    expect_equal(r, RESIDUAL, CHAIN(r->a), CHAIN(r->left, r->values, adjoint_of(r->left)), r->k,
                 r->norm);
    check_signs(r, r->left.entries);
}

/* One factor alone holds the eigenvectors of A Aᴴ, or of Aᴴ A. */
static void check_svd(result *r) {
    const factor a = r->a, u = r->left, s = r->values, v = adjoint_of(r->right);
    const long double square = r->norm * r->norm;
    if (r->p->outputs == ALL_OUTPUTS)
        expect_equal(r, RESIDUAL, CHAIN(a), CHAIN(u, s, r->right), r->p->n, r->norm);
    if (r->p->outputs == NO_LEFT)
        expect_equal(r, RESIDUAL, CHAIN(adjoint_of(a), a, v), CHAIN(v, s, s), r->k, square);
    if (r->p->outputs == NO_RIGHT) {
        expect_equal(r, RESIDUAL, CHAIN(a, adjoint_of(a), u), CHAIN(u, s, s), r->k, square);
        check_signs_of_u(r);
    }
    if (has_right(r->p)) check_signs(r, transpose_of(r->right.entries));
}

static void check_form_of_r(result *r) {
    FOR_EACH(&r->right.entries, i, j) {
        const exact x = get(&r->right.entries, i, j);
        if (i < j || (i == j ? creall(x) >= 0 && cimagl(x) == 0 : x == 0)) continue;
        fault(r, "R(%" PRId64 ", %" PRId64 ") is %Lg%+Lgi", i, j, creall(x), cimagl(x));
        break;
    }
    /* R is well determined only if the first k columns are far from dependent. */
    if (kind_of(r->p, r->item) != WELL_CONDITIONED || r->p->m < r->p->n) return;
    r->values.entries = r->right.entries;
    r->values.entries.down += r->right.entries.across;
    long double *const wanted = values_by_lapack(QR, &r->a.entries);
    expect_values(r, LAPACK_VALUES, wanted);
    free(wanted);
}

/* For the columnwise ratio, both sides are divided by the norms of A's columns. */
static void check_q_times(result *r, factor triangular) {
    const int64_t n = r->p->n;
    const factor d = {new_matrix(n, 1), DIAGONAL, false};
    for (int64_t j = 0; j < n; j++) {
        const long double norm = norm_of((factor){column_of(r->a.entries, j), WHOLE, false});
        put(&d.entries, j, 0, 1 / fmaxl(norm, r->underflow));
    }
    expect_equal(r, RESIDUAL, CHAIN(r->a), CHAIN(r->left, triangular), n, r->norm);
    expect_equal(r, COLUMNWISE_RESIDUAL, CHAIN(r->a, d), CHAIN(r->left, triangular, d), n,
                 sqrtl((long double)n));
    free(d.entries.data);
}

/* Q alone must go with the upper triangle of Qᴴ A, whose diagonal is made positive here. */
static void check_qr(result *r) {
    if (has_right(r->p)) check_form_of_r(r);
    if (r->p->outputs == ALL_OUTPUTS) check_q_times(r, r->right);
    if (r->p->outputs == NO_LEFT)
        expect_equal(r, RESIDUAL, CHAIN(adjoint_of(r->a), r->a),
                     CHAIN(adjoint_of(r->right), r->right), r->p->n, r->norm * r->norm);
    if (r->p->outputs != NO_RIGHT) return;
    const strided_matrix t = new_matrix(r->k, r->p->n);
    FOR_EACH(&t, i, j) {
        const exact x = i <= j ? inner_product(&r->left.entries, i, &r->a.entries, j) : 0;
        put(&t, i, j, i == j ? cabsl(x) : x);
    }
    check_q_times(r, (factor){t, WHOLE, false});
    free(t.data);
}

/* The four Moore-Penrose conditions. Their errors grow with the condition number of the part of A
 * that is kept, and A X A also lacks the part that is dropped. The norm of X shows that the right
 * values were kept, unless one is within rounding error of the cutoff. */
static void check_pinv(result *r) {
    const problem *const p = r->p;
    long double *const s = values_by_lapack(SVD, &r->a.entries);
    const long double epsilon = epsilon_of(p->type) / 2,
                      rtol = p->default_rtol ? fminl(fmaxl(max_size(p), 16), 1024) * epsilon : RTOL,
                      cutoff = rtol * s[0], doubt = MOST_RATIO * r->size * epsilon * s[0];
    long double condition = 1, kept = 0, dropped = 0;
    bool in_doubt = false;
    for (int64_t i = 0; i < r->k && s[0] > 0; i++) {
        in_doubt |= fabsl(s[i] - cutoff) < doubt;
        if (s[i] > cutoff - doubt) condition = s[0] / fmaxl(s[i], cutoff);
        if (s[i] > cutoff + doubt)
            kept += 1 / (s[i] * s[i]);
        else
            dropped += s[i] * s[i];
    }
    free(s);

    const factor a = r->a, x = r->left, ah = adjoint_of(a), xh = adjoint_of(x);
    const long double norm = norm_of(x), projection = condition * sqrtl((long double)r->k);
    /* A random vector's image is at most sqrt(n) times the norm of the dropped part. */
    const long double excess =
        distance(CHAIN(a, x, a), CHAIN(a), p->n, max_size(p)) - sqrtl(dropped * (long double)p->n);
    expect_ratio(r, PENROSE_1, excess < 0 ? 0 : excess, condition * r->norm);
    expect_equal(r, PENROSE_2, CHAIN(x, a, x), CHAIN(x), p->m, condition * norm);
    expect_equal(r, PENROSE_3, CHAIN(xh, ah), CHAIN(a, x), p->m, projection);
    expect_equal(r, PENROSE_4, CHAIN(ah, xh), CHAIN(x, a), p->n, projection);
    if (!in_doubt)
        expect_ratio(r, NORM_OF_INVERSE, fabsl(norm - sqrtl(kept)), condition * sqrtl(kept));
}

/* Whether the output is all NaN if the matrix failed, and all finite if not. */
static bool check_range(result *r, const char *name, const strided_matrix *out, bool failed) {
    FOR_EACH(out, i, j) {
        const exact x = get(out, i, j);
        if (failed ? is_all_nan(out->type, x) : is_finite(x)) continue;
        fault(r, "(%" PRId64 ", %" PRId64 ") of the %s is %Lg%+Lgi%s", i, j, name, creall(x),
              cimagl(x), failed ? ", not NaN" : "");
        return false;
    }
    return true;
}

static void check_result(result *r) {
    const problem *const p = r->p;
    const bool failed = must_fail(p, r->item);
    if (p->info.rows) {
        const int info = ((const int *)(const void *)(p->after + p->info.offset))[r->item];
        if (info != (int)failed) fault(r, "info is %d", info);
    }
    const bool in_range = check_range(r, "values", &r->values.entries, failed) &&
                          check_range(r, "left factor", &r->left.entries, failed) &&
                          check_range(r, "right factor", &r->right.entries, failed);
    if (failed || !in_range || r->k == 0) return;

    r->norm = fmaxl(norm_of(r->a), r->underflow);
    if (has_values(p)) check_values(r);
    if (p->call != PINV) check_orthogonality(r);
    static void (*const checks[])(result *) = {check_qr, check_eigh, check_svd, check_pinv};
    checks[p->call](r);
}

static factor output_of(const problem *p, const block *b, int64_t item) {
    return (factor){item_of(p->type, p->after, b, item), WHOLE, false};
}

int64_t check_outputs(const problem *p, const char *description) {
    int64_t faulty = 0;
    bool has_fault[KINDS] = {false};
    for (int64_t item = 0; item < p->count; item++) {
        result r = {
            .p = p,
            .description = description,
            .item = item,
            .k = min_size(p),
            .a = {matrix_a(p, item), WHOLE, false},
            .left = output_of(p, &p->left, item),
            .values = {item_of(real_type(p->type), p->after, &p->values, item), DIAGONAL, false},
            .right = output_of(p, &p->right, item),
            .size = fmaxl((long double)min_size(p), sqrtl((long double)max_size(p))),
            .underflow = least_normal(p->type) * sqrtl((long double)max_size(p)),
        };
        check_result(&r);
        if (!r.faults[0]) continue;
        const kind k = kind_of(p, item);
        has_fault[k] = true;
        if (faulty++ < MOST_PRINTED)
            printf("FAULT %s: matrix %" PRId64 ", %s: %s\n", description, item, name_of_kind(k),
                   r.faults);
    }
    if (faulty > MOST_PRINTED) {
        printf("FAULT %s: %" PRId64 " matrices in all, of the kinds", description, faulty);
        for (int32_t k = 0; k < KINDS; k++)
            if (has_fault[k]) printf(" %s", name_of_kind((kind)k));
        printf("\n");
    }

    const int64_t stray = first_stray_write(p);
    if (stray >= 0)
        printf("FAULT %s: byte %" PRId64 " changed, but is no output; A is at %zu, the left factor "
               "at %zu, the values at %zu, the right factor at %zu and info at %zu\n",
               description, stray, p->A.offset, p->left.offset, p->values.offset, p->right.offset,
               p->info.offset);
    return faulty + (stray >= 0);
}
