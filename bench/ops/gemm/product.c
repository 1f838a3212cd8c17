/* Large products of random matrices. See product.h. */
#include "product.h"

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

void fetch_answer(timed_call call, void *output, size_t bytes, void *host) {
    require_cuda(cudaMemset(output, 0xff, bytes));
    require_cuda(cudaDeviceSynchronize());
    (void)time_calls(call, 1);
    require_cuda(cudaMemcpy(host, output, bytes, cudaMemcpyDeviceToHost));
}

void report_with_errors(result *r, double error, double baseline_error, double bound) {
    r->correct &= error <= bound && baseline_error <= bound;
    add_detail(r, "error", error);
    add_detail(r, "baseline_error", baseline_error);
    report(r);
}
