/* Formulas on the host back end, against a plain loop over row-major floats. */
#include <float.h>
#include <math.h>

#include "../../common/groups.h"
#include "../../common/random_matrix.h"
#include "../../common/timing.h"

enum { MAX_ELEMENTS = 1 << 22, ROUNDS = 15 };

typedef struct {
    blas_ctx *cpu;
    int64_t rows, cols;
    blas_view_float x, b, y;
    float *by_loop;
} operands;

static void add_formula(void *user) {
    operands *w = user;
    blas_eval(w->cpu, "y = max(x + b, 0)", w->y, w->x, w->b);
}

static void add_loop(void *user) {
    const operands *w = user;
    const float *restrict x = w->x.data, *restrict b = w->b.data;
    float *restrict y = w->by_loop;
    for (int64_t i = 0; i < w->rows; i++, x += w->cols, y += w->cols) {
        /* This form needs neither a call of fmaxf nor a branch that random signs would defeat. */
        for (int64_t j = 0; j < w->cols; j++) y[j] = 0.5f * (x[j] + b[j] + fabsf(x[j] + b[j]));
    }
}

static void softmax_formula(void *user) {
    operands *w = user;
    blas_eval(w->cpu, "let e = exp(x - row_max(x)); y = e / row_sum(e)", w->y, w->x);
}

static void softmax_loop(void *user) {
    const operands *w = user;
    const float *restrict x = w->x.data;
    float *restrict y = w->by_loop;
    for (int64_t i = 0; i < w->rows; i++, x += w->cols, y += w->cols) {
        float top = x[0], sum = 0;
        for (int64_t j = 1; j < w->cols; j++) top = x[j] > top ? x[j] : top;
        for (int64_t j = 0; j < w->cols; j++) sum += y[j] = expf(x[j] - top);
        for (int64_t j = 0; j < w->cols; j++) y[j] /= sum;
    }
}

static void measure_formula(const char *name, call_function *formula, call_function *loop,
                            operands *w) {
    const int64_t size = w->rows * w->cols;
    blas_vec_fill(w->cpu, NAN, blas_flat(w->y));
    formula(w);
    loop(w);
    require_success(w->cpu);
    const double bound = (8 + sqrt((double)w->cols)) * FLT_EPSILON; /* for the loop's running sum */
    result r = {
        name, "S", .n = w->cols, .count = w->rows, .correct = true, .baseline = "plain loop"};
    for (int64_t i = 0; i < size; i++)
        r.correct &= fabsf(w->y.data[i] - w->by_loop[i]) <= bound * w->by_loop[i];
    time_against_baseline(&r, (comparison){.tgblas = {formula, w}, .baseline = {loop, w}},
                          (schedule){.rounds = ROUNDS, .sample_seconds = 5e-3});
    report(&r);
}

void bench_formula_loops(void) {
    static const int64_t shapes[][2] = {{1, 1024},   {64, 64},    {262144, 4},
                                        {65536, 16}, {1024, 768}, {64, 50257}};
    static float y[MAX_ELEMENTS], by_loop[MAX_ELEMENTS];
    float *x = random_floats(INT64_C(2) * MAX_ELEMENTS), *b = x + MAX_ELEMENTS;
    blas_ctx *cpu = blas_create(NULL);
    for (int32_t i = 0; i < COUNT_OF(shapes); i++) {
        operands w = {.cpu = cpu, .rows = shapes[i][0], .cols = shapes[i][1], .by_loop = by_loop};
        w.x = blas_row_major(x, w.rows, w.cols, 0);
        w.b = blas_row_major(b, 1, w.cols, 0);
        w.y = blas_row_major(&y[0], w.rows, w.cols, 0);
        measure_formula("max(x + b, 0)", add_formula, add_loop, &w);
        measure_formula("softmax", softmax_formula, softmax_loop, &w);
    }
    blas_destroy(cpu);
    free(x);
}
