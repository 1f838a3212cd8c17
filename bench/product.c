#include "product.h"

#include <float.h>
#include <math.h>

enum { GRID = 48 };

product square_product(format type, distribution drawn_from) {
    return (product){.A = {type, N, N, .drawn_from = drawn_from, .scale = 1, .seed = 1},
                     .B = {type, N, N, .drawn_from = drawn_from, .scale = 1, .seed = 2}};
}

static double gelu(double x) {
    const double root_of_two_over_pi = 0.7978845608028654;
    return x / 2 * (1 + tanh(root_of_two_over_pi * (x + 0.044715 * x * x * x)));
}

static int64_t grid_line(int64_t i, int64_t size) { return (size - 1) * i / (GRID - 1); }

double sampled_error(const product *p, const void *answer) {
    const int64_t m = p->A.rows, n = p->B.cols, k = p->A.cols;
    double *rows = host_memory(bytes_of(AS_DOUBLE, k * GRID * 2)), *cols = rows + k * GRID;
    for (int64_t i = 0; i < GRID; i++)
        for (int64_t l = 0; l < k; l++) {
            rows[i * k + l] = entry(&p->A, grid_line(i, m), l);
            cols[i * k + l] = entry(&p->B, l, grid_line(i, n));
        }
    double error = 0, norm = 0;
    for (int64_t i = 0; i < GRID; i++)
        for (int64_t j = 0; j < GRID; j++) {
            const int64_t row = grid_line(i, m), col = grid_line(j, n);
            const int64_t index = p->A.row_major ? row * n + col : col * m + row;
            double expected = 0;
            for (int64_t l = 0; l < k; l++) expected += rows[i * k + l] * cols[j * k + l];
            if (p->bias) expected = gelu(expected + entry(p->bias, 0, col));
            error = hypot(error, load(p->A.type, answer, index) - expected);
            norm = hypot(norm, expected);
        }
    free(rows);
    return error / norm;
}

void fetch_answer(contender *run, void *work, void *output, size_t bytes, void *host) {
    require_cuda(cudaMemset(output, 0xff, bytes));
    require_cuda(cudaDeviceSynchronize());
    (void)time_calls(run, work, 1);
    require_cuda(cudaMemcpy(host, output, bytes, cudaMemcpyDeviceToHost));
}

/* JSON has no NaN or infinity. */
static double printable(double error) { return fmin(error, FLT_MAX); }

int32_t print_result(const product *p, const result *r) {
    const bool correct = !r->failed && r->errors[0] <= r->bound && r->errors[1] <= r->bound;
    printf("{\"call\": \"%s\", \"variant\": \"%s\", \"type\": \"%s\", \"m\": %lld, \"n\": %lld, "
           "\"k\": %lld, \"tgblas\": %.6g, \"cublas\": %.6g, \"error\": %.6g, "
           "\"cublas_error\": %.6g, ",
           r->call, r->variant, format_name(p->A.type), (long long)p->A.rows, (long long)p->B.cols,
           (long long)p->A.cols, r->seconds[0], r->seconds[1], printable(r->errors[0]),
           printable(r->errors[1]));
    if (r->alone.calls)
        printf("\"solo\": {\"rest\": %g, \"duration\": %g, \"calls\": %lld}, ", r->alone.rest,
               r->alone.duration, (long long)r->alone.calls);
    if (r->tile) printf("\"tile\": %d, ", r->tile);
    printf("\"naive\": %.6g, \"limit\": 0, \"correct\": %s}\n", r->naive,
           correct ? "true" : "false");
    (void)fflush(stdout);
    return !correct;
}

bool cublas_failed(cublasStatus_t status) {
    if (status) fprintf(stderr, "cuBLAS: %s\n", cublasGetStatusName(status));
    return status != CUBLAS_STATUS_SUCCESS;
}
