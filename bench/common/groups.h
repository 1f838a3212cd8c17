/* The entry points of ops/ and programs/. Each checks, times and reports its figures. */
#ifndef BENCH_GROUPS_H
#define BENCH_GROUPS_H

/* Each is the group of the same name in main.c, which describes it. */
void bench_allocation(void);
void bench_batched(void);
void bench_decompositions(void);
void bench_eight_bit(void);
void bench_elementwise(void);
void bench_formula_calls(void);
void bench_formula_loops(void);
void bench_formulas(void);
void bench_gemm_layouts(void);
void bench_gpt2(void);
void bench_graph(void);
void bench_host_loops(void);
void bench_index_add(void);
void bench_k_means(void);
void bench_kalman(void);
void bench_large_decompositions(void);
void bench_large_solvers(void);
void bench_least_squares(void);
void bench_linear(void);
void bench_live_arrays(void);
void bench_mvdr(void);
void bench_overhead(void);
void bench_recording(void);
void bench_reduce(void);
void bench_roofline(void);
void bench_single_decompositions(void);
void bench_small_batches(void);
void bench_solvers(void);
void bench_syrk(void);
void bench_tensor_cores(void);
void bench_transfer(void);
void bench_triangles(void);
void bench_trmv(void);
void bench_large_trsv(void);
void bench_xt(void);

/* The parts of the size-sweep group. */
void sweep_elementwise(void);
void sweep_reduce(void);
void sweep_trmv(void);
void sweep_batched(void);
void sweep_syrk(void);
void sweep_transfer(void);

/* The parts of the first-call group. */
void first_mul(void);
void first_nrm2(void);
void first_trmv(void);
void first_batched(void);
void first_solve(void);
void first_long_formulas(void);
void first_gpt2(void);
void first_kalman(void);

#endif
