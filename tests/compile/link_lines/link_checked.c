/* Linked with -lcublas -lcudart -lnvrtc -pthread alone: 16 bits and Xt need no -lcublasLt. */
#include <tgblas.h>

static cublasStatus_t steps(blas_ctx *ctx, void *user) {
    const blas_view_float A = blas_col_major((float *)user, 2, 2, 0), x = blas_col(A, 0),
                          y = blas_col(A, 1);
    blas_vec_fill(ctx, 3, blas_flat(A));
    blas_vec_mul(ctx, x, y, y);
    blas_vec_div(ctx, y, x, y);
    blas_mat_trmv(ctx, blas_lower(blas_block(A, 0, 0, 1, 1)), blas_block(A, 0, 1, 1, 1));
    return blas_mat_gemm(ctx, 1, blas_transposed(x), x, 0, blas_block(A, 1, 1, 1, 1));
}

static bool squares_in_half(blas_ctx *ctx) {
    const blas_half three = blas_half_from_float(3);
    blas_array_half x = {0};
    blas_array_float y = {0};
    float square = 0;
    blas_upload(ctx, &x, &three, 1);
    blas_resize(ctx, &y, 1);
    blas_mat_gemm(ctx, 1, x, x, 0, y);
    blas_download(ctx, &y, &square);
    return square == 9;
}

static bool squares_with_xt(void) {
    const float x = 3;
    float square = 0;
    cublasXtHandle_t xt = NULL;
    if (blas_xt_create(&xt, 0, NULL)) return false;
    blas_gemm(xt, CUBLAS_OP_N, CUBLAS_OP_N, 1, 1, 1, 1, &x, 1, &x, 1, 0, &square, 1);
    cublasXtDestroy(xt);
    return square == 9;
}

int main(void) {
    blas_ctx *ctx = blas_create(NULL);
    blas_array(float) A = {0};
    blas_graph *graph = NULL;
    float sum = 0, largest = 0;

    blas_resize(ctx, &A, 4);
    blas_record(ctx, &graph, steps, A.data);
    blas_replay(ctx, graph); /* 3, 3, 9, 18 */
    blas_vec_sum(ctx, A, &sum);
    blas_get(ctx, blas_slice(A, 3, 1, 1), blas_vector(&largest, 1, 1));

    int failed =
        !squares_in_half(ctx) || !squares_with_xt() || blas_check(ctx) != CUBLAS_STATUS_SUCCESS;
    blas_destroy(ctx);
    return failed || sum != 33 || largest != 18;
}
