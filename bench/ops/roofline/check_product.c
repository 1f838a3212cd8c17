/* Checks a product element by element. See check.h. */
#include <float.h>
#include <math.h>

#include "check.h"

enum { MAX_SAMPLES = 1024, MIN_SAMPLES = 8, TERMS_PER_MATRIX = 1 << 22, WINDOW_BYTES = 16384 };

/* The part of an output that was last copied to the fixture's host buffer, in real numbers. */
typedef struct {
    operand_name name;
    int64_t first, count;
} window;

/* Matrix k of a job's batch. */
typedef struct {
    const job *job;
    const problem *p;
    const operand *of;
    int64_t k;
    window *window;
} item;

/* The real number at `index` of an output. Indices mostly ascend, so one copy serves many. */
static double read_output(const item *t, operand_name name, int64_t index) {
    window *w = t->window;
    char *buffer = t->job->fixture->host_buffer;
    if (name != w->name || index < w->first || index >= w->first + w->count) {
        const int64_t size = real_bytes(t->p->type),
                      bytes = min64(WINDOW_BYTES, t->of[name].bytes - index * size);
        copy_and_wait(t->job->gpu, buffer, t->job->data[name] + index * size, bytes);
        *w = (window){name, index, bytes / size};
    }
    return load(format_of(t->p->type), buffer, index - w->first);
}

static int64_t index_of(const item *t, operand_name name, int64_t i, int64_t j) {
    const operand *o = &t->of[name];
    return o->parts * (i * o->row_stride + j * o->col_stride + t->k * o->batch_stride);
}

/* Element (i, j) as it was stored before the call. */
static double complex stored(const item *t, operand_name name, int64_t i, int64_t j) {
    const int64_t first = index_of(t, name, i, j);
    const void *data = initial_values(t->job->fixture->pool, t->p->type, name);
    double parts[2] = {0, 0};
    for (int64_t part = 0; part < t->of[name].parts; part++)
        parts[part] = load(format_of(t->p->type), data, first + part);
    return parts[0] + parts[1] * I;
}

/* Element (i, j) of the matrix that the call saw, after its flags are applied. */
static double complex at(const item *t, operand_name name, int64_t i, int64_t j) {
    const operand *o = &t->of[name];
    if (o->flags & ADJOINT) return conj(stored(t, name, j, i));
    if (o->flags & TRIANGULAR && i < j) return 0;
    if (o->flags & HERMITIAN && i < j) return conj(at(t, name, j, i));
    const double complex value = stored(t, name, o->flags & BANDED ? o->ku + i - j : i, j);
    return o->flags & HERMITIAN && i == j ? creal(value) : value;
}

typedef struct {
    double complex value;
    double squares; /* the sum of the terms' squared moduli */
} sum;

static void add(sum *s, double complex term) {
    s->value += term;
    s->squares += creal(term) * creal(term) + cimag(term) * cimag(term);
}

/* Element (i, j) of alpha A X. */
static void add_product(sum *s, const item *t, double complex alpha, operand_name x, int64_t i,
                        int64_t j) {
    const operand *a = &t->of[A];
    const int64_t above = a->flags & HERMITIAN ? a->kl : a->ku;
    int64_t first = 0, last = t->of[x].rows - 1;
    if (a->flags & BANDED && i - a->kl > first) first = i - a->kl;
    if (a->flags & BANDED && i + above < last) last = i + above;
    for (int64_t l = first; l <= last; l++) add(s, alpha * at(t, A, i, l) * at(t, x, l, j));
}

/* Element (i, j) of alpha X Yᴴ. */
static void add_outer(sum *s, const item *t, double complex alpha, operand_name x, operand_name y,
                      int64_t i, int64_t j) {
    const int64_t inner = t->of[x].flags & ADJOINT ? t->of[x].rows : t->of[x].cols;
    for (int64_t l = 0; l < inner; l++) add(s, alpha * at(t, x, i, l) * conj(at(t, y, j, l)));
}

static sum expected(const item *t, operand_name output, int64_t i, int64_t j) {
    const double beta = t->job->beta;
    const double complex alpha = t->of[ALPHA].bytes ? at(t, ALPHA, 0, 0) : t->job->alpha,
                         old = at(t, C, i, j);
    const routine call = entry_of(t->p)->routine;
    sum s = {0, 0};
    switch (call) {
    case GEMM:
    case GEMV:
    case HEMV:
    case HEMM: add_product(&s, t, alpha, B, i, j), add(&s, beta * old); break;
    case TRMV: add_product(&s, t, 1, C, i, j); break;
    case TRMM: add_product(&s, t, alpha, C, i, j); break;
    case GERC: add_outer(&s, t, alpha, A, B, i, j), add(&s, old); break;
    case HER:
    case HERK:
        add_outer(&s, t, REAL_ALPHA, A, A, i, j);
        add(&s, call == HER ? old : beta * old);
        break;
    case HER2:
    case HER2K:
        add_outer(&s, t, alpha, A, B, i, j), add_outer(&s, t, conj(alpha), B, A, i, j);
        add(&s, call == HER2 ? old : beta * old);
        break;
    case GEAM: add(&s, alpha * at(t, A, i, j)), add(&s, beta * at(t, B, i, j)); break;
    case DGMM: add(&s, at(t, B, i, 0) * at(t, A, i, j)); break;
    case AXPY: add(&s, alpha * at(t, A, i, 0)), add(&s, old); break;
    case SCAL: add(&s, alpha * old); break;
    case SWAP: add(&s, output == A ? old : at(t, A, i, 0)); break;
    case ROT:
        add(&s, COSINE * at(t, output, i, 0));
        add(&s, output == A ? SINE(t->job) * old : -conj(SINE(t->job)) * at(t, A, i, 0));
        break;
    case DOTC:
    case NRM2:
        for (int64_t l = 0; l < t->p->n; l++)
            add(&s, conj(at(t, A, l, 0)) * at(t, call == DOTC ? B : A, l, 0));
        if (call == NRM2) s = (sum){sqrt(creal(s.value)), 0};
        break;
    default: break;
    }
    return s;
}

/* Rounding errors grow as the square root of the number of terms. The worst-case bound is linear in
 * that number, and would let any answer pass for a tall product. */
static bool element_is_correct(const item *t, operand_name output, int64_t i, int64_t j) {
    const bool untouched = t->of[output].flags & HERMITIAN && i < j;
    const sum s = untouched ? (sum){stored(t, output, i, j), 0} : expected(t, output, i, j);
    const double epsilon = untouched ? 0 : is_single(t->p->type) ? FLT_EPSILON : DBL_EPSILON;
    const double bound =
        8 * epsilon * sqrt((double)terms_of(t->p)) * (cabs(s.value) + sqrt(s.squares));
    double parts[2] = {0, 0};
    for (int64_t part = 0; part < t->of[output].parts; part++)
        parts[part] = read_output(t, output, index_of(t, output, i, j) + part);
    if (cabs(parts[0] + parts[1] * I - s.value) <= bound) return true;
    fprintf(stderr,
            "%s: (%lld, %lld) of matrix %lld is %.9g%+.9gi, not within %.2g of %.9g%+.9gi\n",
            t->p->op->name, (long long)i, (long long)j, (long long)t->k, parts[0], parts[1], bound,
            creal(s.value), cimag(s.value));
    return false;
}

static bool matrix_is_correct(const item *t, operand_name output) {
    const operand *o = &t->of[output];
    const int64_t size = o->rows * o->cols;
    int64_t samples = MIN_SAMPLES + TERMS_PER_MATRIX / (terms_of(t->p) + 1);
    if (samples > MAX_SAMPLES) samples = MAX_SAMPLES;
    if (samples > size) samples = size;
    for (int64_t k = 0; k < samples; k++) {
        const int64_t position = spread(k, samples, size);
        if (!(t->p->row_major
                  ? element_is_correct(t, output, position / o->cols, position % o->cols)
                  : element_is_correct(t, output, position % o->rows, position / o->rows)))
            return false;
    }
    return true;
}

bool product_is_correct(const job *j) {
    item t = {.job = j, .p = &j->p, .of = j->of, .window = &(window){0}};
    const int64_t matrices = min64(j->p.count, CHECKED_MATRICES);
    for (operand_name name = A; name < OPERANDS; name++)
        for (int64_t k = 0; k < matrices && t.of[name].flags & OUT; k++) {
            t.k = spread(k, matrices, j->p.count);
            if (!matrix_is_correct(&t, name)) return false;
        }
    return true;
}
