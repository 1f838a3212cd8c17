/* Something from each part of the library, valid as C and as C++. It is compiled, never run. */
#include <tgblas.h>

#if defined(EXPECTED_CUDART) && CUDART_VERSION != EXPECTED_CUDART
#error "these are the headers of another CUDA version"
#endif

void pointer_layer(cublasHandle_t h, float *x, cuDoubleComplex *z, double **batch, int *info) {
    blas_axpy(h, 2, 3, x, 1, x + 2, 1);
    blas_iamax(h, 2, z, 1, info);
    blas_hemv(h, CUBLAS_FILL_MODE_LOWER, 2, 1, z, 2, z + 4, 1, 0, z + 6, 1);
    blas_gemm(h, CUBLAS_OP_N, CUBLAS_OP_C, 2, 2, 2, 1, z, 2, z, 2, 0, z + 4, 2);
    blas_gemm_strided_batched(h, CUBLAS_OP_N, CUBLAS_OP_N, 1, 1, 1, 1, x, 1, 1, x, 1, 1, 0, x + 2,
                              1, 1, 2);
    blas_dgmm(h, CUBLAS_SIDE_LEFT, 2, 2, x, 2, x + 4, 1, x, 2);
    blas_getrf_batched(h, 2, batch, 2, info + 1, info, 1);
}

void host_matrices(float *x) {
    cublasXtHandle_t xt = NULL;
    blas_xt_create(&xt, 0, NULL);
    blas_gemm(xt, CUBLAS_OP_N, CUBLAS_OP_N, 1, 1, 1, 1, x, 1, x, 1, 0, x + 1, 1);
}

void arrays(blas_array_float *A) {
    blas_ctx *ctx = blas_create(NULL);
    float *pinned = (float *)blas_pinned_alloc(ctx, 4 * sizeof(float));
    blas_upload(ctx, A, pinned, 2, 2);
    blas_resize(ctx, A, 4);
    blas_download(ctx, A, pinned);
    blas_put_async(ctx, *A, blas_vector(pinned, 4, 1));
    blas_check(ctx);
    blas_free(ctx, A);
    blas_trim(ctx);
    blas_destroy(ctx);
}

void formulas(blas_ctx *ctx, blas_array_float A, const blas_array_int16 *samples, size_t n) {
    double total = 0;
    blas_eval(ctx, "A = A * x / n + z; total = sum(A)", A, blas_as("x", blas_col(*samples, 0)), n,
              blas_as("z", 0.5f), &total);
}

void checked_calls(blas_ctx *ctx, blas_array_double A, blas_view_double B, blas_view_double C,
                   blas_array_int info) {
    double norm = 0;
    blas_vec_mul(ctx, blas_row(A, 0), blas_diag(B), blas_reversed(blas_col(C, 0)));
    blas_vec_nrm2(ctx, blas_flat(A), &norm);
    blas_mat_ger(ctx, 1, blas_col(A, 0), blas_col(A, 1), C);
    blas_mat_gemm(ctx, norm, A, blas_transposed(B), 0, C);
    blas_mat_syrk(ctx, 1, A, 0, blas_upper(C));
    blas_mat_trsm(ctx, CUBLAS_SIDE_LEFT, 1, blas_lower(A), C);
    blas_mat_copy(ctx, blas_block(A, 0, 0, 2, 2), C);
    blas_mat_inverse(ctx, A, C, info);
    blas_mat_solve(ctx, A, C, info);
    blas_mat_cholesky(ctx, blas_upper(B), info);
    blas_mat_cholesky_solve(ctx, blas_upper(B), C);
    blas_print(ctx, stdout, info);
}

void decompositions(blas_ctx *ctx, blas_array_cfloat A, blas_array_cfloat U, blas_array_float s,
                    blas_array_int pivots) {
    blas_mat_qr(ctx, A, U, NULL);
    blas_mat_eigh(ctx, A, s, U, NULL);
    blas_mat_svd(ctx, A, NULL, s, U, NULL);
    blas_mat_pinv(ctx, A, 0, U, NULL);
    blas_mat_det(ctx, A, U);
    blas_mat_slogdet(ctx, A, NULL, s);
    blas_mat_lu_solve_op(ctx, CUBLAS_OP_C, A, pivots, U);
}

void topk_and_index_add(blas_ctx *ctx, blas_array_half A, blas_array_half B,
                        blas_array_int64 index) {
    blas_mat_topk(ctx, BLAS_LARGEST, A, B, index);
    blas_mat_topk(ctx, BLAS_SMALLEST, A, NULL, index);
    blas_mat_index_add(ctx, 1, A, index, B);
}

void tensor_cores(blas_ctx *ctx, blas_array_half H, blas_array_bf16 B, blas_array_float A,
                  blas_array_float C) {
    blas_mat_gemm(ctx, 1, H, H, 0, C);
    blas_mat_gemm(ctx, 1, B, B, 0, C);
    blas_mat_linear(ctx, A, A, blas_row(A, 0), BLAS_GELU, C);
}

void graphs(blas_ctx *ctx, cublasStatus_t (*steps)(blas_ctx *, void *)) {
    blas_graph *graph = NULL;
    blas_record(ctx, &graph, steps, NULL);
    blas_replay(ctx, graph);
    blas_graph_free(ctx, graph);
}
