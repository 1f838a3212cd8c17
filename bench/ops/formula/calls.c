/* What a formula costs apart from its arithmetic: its first call, which compiles a kernel, and a
 * warm call on little data. */
#include <math.h>

#include "../../common/groups.h"
#include "../../common/random_matrix.h"
#include "../../common/timing.h"

enum { N = 1024, ROWS = 64, SIZE = ROWS * N };

typedef struct {
    blas_ctx *gpu;
    cublasHandle_t h;
    blas_array_float x, z, y, r, rho;
    blas_array_cfloat c;
    blas_view_float gain, bias;
} operands;

/* The inputs on the host. y, r, gain and bias all start as z. */
typedef struct {
    const float *x, *z;
    double sum_of_exp, mean, variance; /* of x's first row */
} inputs;

static const float alpha = 0.5f;

/* After each call comes a function that gives element j of its expected y. */

static void softmax(void *user) {
    operands *w = user;
    blas_eval(w->gpu, "let e = exp(x - row_max(x)); y = e / row_sum(e)", w->y, w->x);
}
static double softmax_at(const inputs *in, int32_t j) {
    return exp((double)in->x[j]) / in->sum_of_exp;
}

static void layer_norm(void *user) {
    operands *w = user;
    blas_eval(w->gpu,
              "let d = x - row_mean(x); y = d * rsqrt(row_mean(d * d) + 1e-5) * gain + bias", w->y,
              w->x, w->gain, w->bias);
}
static double layer_norm_at(const inputs *in, int32_t j) {
    return (in->x[j] - in->mean) / sqrt(in->variance + 1e-5) * in->z[j] + in->z[j];
}

static void cg(void *user) {
    operands *w = user;
    blas_eval(w->gpu, "y += alpha * x; r -= alpha * z; rho = sum(r * r)", w->y, w->r, w->x, w->z,
              alpha, w->rho);
}
static double axpy_at(const inputs *in, int32_t j) { return in->z[j] + (double)alpha * in->x[j]; }

static void mixer(void *user) {
    operands *w = user;
    blas_eval(w->gpu, "c = complex(x, z) * exp(complex(0, alpha * x)); y = real(c)", w->c, w->y,
              w->x, w->z, alpha);
}
static double mixer_at(const inputs *in, int32_t j) {
    const double x = in->x[j];
    return x * cos(alpha * x) - in->z[j] * sin(alpha * x);
}

static void gelu(void *user) {
    operands *w = user;
    blas_eval(w->gpu, "y = 0.5 * x * (1 + tanh(0.7978845608 * (x + 0.044715 * x * x * x)))", w->y,
              w->x);
}
static double gelu_at(const inputs *in, int32_t j) {
    const double x = in->x[j];
    return 0.5 * x * (1 + tanh(0.7978845608 * (x + 0.044715 * x * x * x)));
}

static void axpy_direct(void *user) {
    operands *w = user;
#ifdef TGBLAS_HOST
    blas_axpy(w->h, N, alpha, w->x.data, 1, w->y.data, 1);
#else
    cublasSaxpy(w->h, N, &alpha, w->x.data, 1, w->y.data, 1);
#endif
}
static void axpy_formula(void *user) {
    operands *w = user;
    blas_eval(w->gpu, "y += alpha * x", w->y, w->x, alpha);
}
static void three_arrays(void *user) {
    operands *w = user;
    blas_eval(w->gpu, "y = max(x + z, 0)", w->y, w->x, w->z);
}
static double three_arrays_at(const inputs *in, int32_t j) {
    return fmax((double)in->x[j] + in->z[j], 0);
}

typedef struct {
    const char *name;
    call_function *run;
    double (*expected)(const inputs *in, int32_t j);
} call;

/* Times one call. Its first N results must be right to 1e-5 of the largest. */
static result run_and_check(const call *c, const char *variant, operands *w, const inputs *in) {
    static float y[SIZE];
    blas_upload(w->gpu, &w->y, in->z);
    require_success(w->gpu);
    result r = {c->name, "S", variant, .correct = true,
                .seconds = time_calls((timed_call){c->run, w}, 1)};
    blas_download(w->gpu, &w->y, y);
    require_success(w->gpu);
    double largest = 0;
    for (int32_t j = 0; j < N; j++) largest = fmax(largest, fabs(c->expected(in, j)));
    for (int32_t j = 0; j < N; j++) r.correct &= fabs(y[j] - c->expected(in, j)) <= 1e-5 * largest;
    return r;
}

static void first_calls(operands *w, const inputs *in) {
    static const call calls[] = {{"softmax", softmax, softmax_at},
                                 {"layer-norm", layer_norm, layer_norm_at},
                                 {"cg", cg, axpy_at},
                                 {"complex-mixer", mixer, mixer_at},
                                 {"gelu", gelu, gelu_at}};
    blas_upload(w->gpu, &w->x, in->x, ROWS, N);
    blas_upload(w->gpu, &w->z, in->z, ROWS, N);
    blas_upload(w->gpu, &w->r, in->z, ROWS, N);
    blas_resize(w->gpu, &w->y, ROWS, N);
    blas_resize(w->gpu, &w->c, ROWS, N);
    blas_resize(w->gpu, &w->rho, 1);
    w->gain = w->bias = blas_row(w->z, 0);
    for (int32_t i = 0; i < COUNT_OF(calls); i++) {
        const result r = run_and_check(&calls[i], "first call", w, in);
        report(&r);
    }
}

static void warm_calls(operands *w, const inputs *in) {
    static const call calls[] = {{"cuBLAS axpy", axpy_direct, axpy_at},
                                 {"y += alpha * x", axpy_formula, axpy_at},
                                 {"y = max(x + z, 0)", three_arrays, three_arrays_at}};
    enum { CALLS = COUNT_OF(calls) };
    blas_resize(w->gpu, &w->x, N);
    blas_resize(w->gpu, &w->z, N);
    blas_resize(w->gpu, &w->y, N);
    timed_call timed[CALLS];
    result results[CALLS];
    double seconds[CALLS];
    for (int32_t i = 0; i < CALLS; i++) {
        results[i] = run_and_check(&calls[i], "warm", w, in);
        timed[i] = (timed_call){calls[i].run, w};
    }
    require(results[0].correct, "the answer of cuBLAS's axpy");
    time_interleaved(timed, CALLS, (schedule){.rounds = MAX_ROUNDS, .sample_seconds = 1e-3},
                     seconds);
    require_success(w->gpu);
    for (int32_t i = 1; i < CALLS; i++) {
        results[i].n = N, results[i].seconds = seconds[i];
        results[i].baseline = calls[0].name, results[i].baseline_seconds = seconds[0];
        report(&results[i]);
    }
}

void bench_formula_calls(void) {
    float *host = random_floats(INT64_C(2) * SIZE);
    inputs in = {.x = host, .z = host + SIZE};
    for (int32_t j = 0; j < N; j++) in.sum_of_exp += exp((double)in.x[j]), in.mean += in.x[j] / N;
    for (int32_t j = 0; j < N; j++) in.variance += pow(in.x[j] - in.mean, 2) / N;

    operands w = {.gpu = blas_create(NULL)};
    require_success(w.gpu);
    w.h = blas_cublas(w.gpu);
    w.x.order = w.z.order = w.y.order = w.r.order = w.c.order = BLAS_ROW_MAJOR;
    first_calls(&w, &in);
    warm_calls(&w, &in);
    blas_destroy(w.gpu);
    free(host);
}
