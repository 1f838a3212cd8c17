#include "problem.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

/* Roundings besides the sum's: the scalars, and what a split product drops of each term. */
enum { EXTRA_ROUNDINGS = 8 };

/* The GPU's tanh instruction is good to 11 bits. */
#ifdef TGBLAS_HOST
static const double tanh_error = 4 * FLT_EPSILON;
#else
static const double tanh_error = 0x1p-10;
#endif

problem random_problem(pairing formats, dimensions d, uint32_t mix) {
    problem p = {.alpha = 0.7F, .beta = -1.3F, .activation = BLAS_IDENTITY};
    tensor *const operands[] = {&p.A, &p.B, &p.C};
    const shape shapes[] = {{d.m, d.k, d.count}, {d.k, d.n, d.count}, {d.m, d.n, d.count}};
    for (uint32_t i = 0; i < 3; i++)
        *operands[i] = random_tensor(i == 2 ? formats.out : formats.in, shapes[i],
                                     (arrangement){order_in(mix, i), d.offset, d.padding});
    return p;
}

void move_scalars_to_device(problem *p) {
    const float scalars[] = {p->alpha, p->beta};
    const float *const placed = place_bytes(scalars, sizeof scalars);
    p->device_alpha = blas_vector(placed, 1, 1);
    p->device_beta = blas_vector(placed + 1, 1, 1);
}

typedef struct {
    char text[64];
} phrase;

static phrase phrase_for(const tensor *t) {
    phrase out = {"none"};
    if (t->data)
        (void)snprintf(out.text, sizeof out.text,
                       "%s %" PRId64 "x%" PRId64 "x%" PRId64 " %s ld %" PRId64 " +%" PRId64,
                       name_of(t->format), t->shape.rows, t->shape.cols, t->shape.count,
                       t->order == BLAS_ROW_MAJOR ? "row" : "col", t->ld, t->offset);
    return out;
}

void describe_problem(const problem *p) {
    const char *const activation = p->activation == BLAS_GELU   ? ", GELU"
                                   : p->activation == BLAS_RELU ? ", ReLU"
                                                                : "";
    describe_case("A %s, B %s, C %s, bias %s, alpha %g and beta %g on the %s%s",
                  phrase_for(&p->A).text, phrase_for(&p->B).text, phrase_for(&p->C).text,
                  phrase_for(&p->bias).text, p->alpha, p->beta,
                  p->device_alpha.data ? "device" : "host", activation);
}

cublasStatus_t multiply(blas_ctx *ctx, void *user) {
    const problem *const p = user;
#define GEMM(alpha, beta, in, out)                                                                 \
    blas_mat_gemm(ctx, alpha, in##_view(&p->A), in##_view(&p->B), beta, out##_view(&p->C))
#define BY_VALUE(in, out) GEMM(p->alpha, p->beta, in, out)
#define BY_VIEW(in, out) GEMM(p->device_alpha, p->device_beta, in, out)
    if (p->device_alpha.data) return BY_PRODUCT_FORMATS(p->A.format, p->C.format, BY_VIEW);
    return BY_PRODUCT_FORMATS(p->A.format, p->C.format, BY_VALUE);
}

static double gelu(double x) {
    return x / 2 * (1 + tanh(sqrt(2 / acos(-1)) * (x + 0.044715 * x * x * x)));
}

typedef struct {
    double value, bound;
} answer;

static answer answer_at(const problem *p, int64_t i, int64_t j, int64_t item) {
    const int64_t k = p->A.shape.cols;
    double sum = 0, magnitude = 0;
    for (int64_t l = 0; l < k; l++) {
        const double term = p->alpha * value_at(&p->A, i, l, item) * value_at(&p->B, l, j, item);
        sum += term;
        magnitude += fabs(term);
    }
    const double old = p->beta == 0 ? 0 : p->beta * value_at(&p->C, i, j, item);
    const double bias = p->bias.data ? value_at(&p->bias, i, j, item) : 0;
    const double x = sum + old + bias, added = fabs(old) + fabs(bias);
    const double subnormal = p->C.format == HALF ? 0x1p-24 : 0;
    const bool in_double = p->C.format == DOUBLE;
    const double bound = (double)(k + EXTRA_ROUNDINGS) * (in_double ? DBL_EPSILON : FLT_EPSILON) *
                             (magnitude + added) +
                         2 * p->input_error * magnitude +
                         format_epsilon(p->C.format) * (fabs(sum) + added) + subnormal;

    /* GELU's slope is at most 1.13. */
    if (p->activation == BLAS_GELU)
        return (answer){gelu(x),
                        1.13 * bound + (in_double ? 4 * DBL_EPSILON : tanh_error) * fabs(x)};
    return (answer){p->activation == BLAS_RELU ? fmax(x, 0) : x, bound};
}

void expect_solved_at(source_line where, const problem *p) {
    const shape s = p->C.shape;
    double *const wanted = constant_values(s, 0), *const bounds = constant_values(s, 0);
    for (int64_t e = 0; e < entries_in(s); e++) {
        const answer a = answer_at(p, e % s.rows, e / s.rows % s.cols, e / s.rows / s.cols);
        wanted[e] = a.value;
        bounds[e] = a.bound;
    }
    expect_values_at(where, &p->C, wanted, bounds);
}

void expect_solves_at(source_line where, blas_ctx *ctx, solver *solve, problem *p) {
    describe_problem(p);
    expect_success_on_at(where, ctx, solve(ctx, p));
    expect_success_on_at(where, ctx, blas_check(ctx));
    expect_solved_at(where, p);
}

void expect_graph_solves_at(source_line where, blas_ctx *ctx, solver *solve, problem *p) {
    blas_graph *graph = NULL;
    describe_problem(p);
    expect_success_on_at(where, ctx, blas_record(ctx, &graph, solve, p));
    expect_values_at(where, &p->C, p->C.values, NULL);
    expect_success_on_at(where, ctx, blas_replay(ctx, graph));
    expect_success_on_at(where, ctx, blas_check(ctx));
    expect_solved_at(where, p);
    expect_success_on_at(where, ctx, blas_graph_free(ctx, graph));
}
