/* The benchmark program. It runs one group of figures, and prints a line of JSON for each. */
#define _POSIX_C_SOURCE 200809L /* NOLINT(bugprone-reserved-identifier): for setenv */

#include "device.h"
#include "groups.h"
#include "result.h"

/* In this order in one process: the first call also pays for loading NVRTC. */
static void bench_first_call(void) {
    first_mul();
    first_nrm2();
    first_trmv();
    first_batched();
    first_solve();
    first_long_formulas();
    first_gpt2();
    first_kalman();
}

/* Built with -DTGBLAS_ROUTE_EAGERLY, this shows the size from which each kernel beats cuBLAS. */
static void bench_size_sweep(void) {
    sweep_elementwise();
    sweep_reduce();
    sweep_trmv();
    sweep_batched();
    sweep_syrk();
#ifndef TGBLAS_HOST
    sweep_transfer();
#endif
}

/* bench/run and bench/compare keep this order, which has the long sweeps last. */
static const struct {
    const char *name;
    void (*run)(void);
    const char *description;
    bool times_compilation;
} groups[] = {
    {"first-call", bench_first_call, "calls that compile a kernel", true},
    {"formula-calls", bench_formula_calls, "first and warm calls of small formulas", true},
    {"live-arrays", bench_live_arrays, "an array operation among many arrays", false},
    {"recording", bench_recording, "blas_record on many arrays", false},
#ifdef TGBLAS_HOST
    {"formula-loops", bench_formula_loops, "formulas, against plain loops", false},
    {"host-loops", bench_host_loops, "calls that OpenBLAS lacks, against plain loops", false},
#else
    {"overhead", bench_overhead, "a small axpy and gemm, through each layer", false},
    {"allocation", bench_allocation, "resize and free, against cudaMallocAsync", false},
    {"transfer", bench_transfer, "upload and download, against cudaMemcpy", false},
    {"graph", bench_graph, "replay, against a CUDA graph captured by hand", false},
    {"linear", bench_linear, "a bfloat16 layer with bias and GELU", false},
    {"tensor-cores", bench_tensor_cores, "16-bit, TF32 and split-precision gemm", false},
    {"gemm-layouts", bench_gemm_layouts, "a large gemm in each mix of layouts", false},
    {"xt", bench_xt, "dgemm on host memory, against tuned cuBLASXt", false},
#endif
    {"eight-bit", bench_eight_bit, "FP8 and int8_t gemm, and quantising by a formula", true},
    {"elementwise", bench_elementwise, "mul, scal and copy of long vectors", false},
    {"reduce", bench_reduce, "nrm2, asum and iamax of long vectors", false},
    {"trmv", bench_trmv, "a large trmv in each layout", false},
    {"large-trsv", bench_large_trsv, "one large trsv in each layout", false},
    {"syrk", bench_syrk, "dsyrk with a long inner dimension", false},
    {"batched", bench_batched, "large batches of tiny gemm and gemv", false},
    {"triangles", bench_triangles, "trmm and trsm, against cuBLAS in place", false},
    {"index-add", bench_index_add, "rows added to chosen rows, against the roofline", false},
    {"k-means", bench_k_means, "a step of the k-means example", false},
    {"kalman", bench_kalman, "a step of the Kalman example", false},
    {"mvdr", bench_mvdr, "the weights of the MVDR example", false},
    {"gpt2", bench_gpt2, "the GPT-2 example; pytorch/ runs it and checks its logits", false},
#ifdef TGBLAS_CUSOLVER
    {"large-solvers", bench_large_solvers, "one large matrix, against cuSOLVER", false},
#endif
    {"single-decompositions", bench_single_decompositions, "one matrix, from 8 to 1000", false},
    {"large-decompositions", bench_large_decompositions, "one tall or large matrix", false},
    {"decompositions", bench_decompositions, "batches of QR, eigh, SVD, pinv and det", false},
    {"least-squares", bench_least_squares, "batches of medium lstsq, and one large one", false},
    {"solvers", bench_solvers, "batches of solvers, against the roofline", false},
    {"formulas", bench_formulas, "large formulas and top-k, against the copy bandwidth", false},
    {"roofline", bench_roofline, "batched, tall and banded calls, against the roofline", false},
    {"size-sweep", bench_size_sweep, "calls that have a kernel, from size 1 up", false},
    {"small-batches", bench_small_batches, "batches of 1 to 4096, against cuBLAS", false},
};

int main(int argc, char **argv) {
    const char *wanted = argc > 1 ? argv[1] : "";
    for (int32_t i = 0; i < COUNT_OF(groups); i++) {
        if (strcmp(wanted, groups[i].name) != 0) continue;
        /* The driver's disk cache would hide the time to compile. */
        if (groups[i].times_compilation) setenv("CUDA_CACHE_DISABLE", "1", 1);
        begin_group(wanted, argv + 2);
        groups[i].run();
        return end_group();
    }
    const bool asked = !strcmp(wanted, "--list");
    if (!asked)
        fputs("usage: bench GROUP [OPERATION...] [S|D|C|Z...] [col-major|row-major] [SIZE...]\n"
              "       bench --list\n",
              stderr);
    for (int32_t i = 0; i < COUNT_OF(groups); i++)
        fprintf(asked ? stdout : stderr, "%-21s %s\n", groups[i].name, groups[i].description);
    return asked ? 0 : 2;
}
