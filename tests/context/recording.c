/* A graph knows the memory that it works on, however that was named. */
#include "support/views.h"

typedef struct {
    blas_array_float x, other;
    float *pinned;
    int32_t way;
} operands;

static cublasStatus_t use_x(blas_ctx *ctx, void *user) {
    operands *o = user;
    float *const x = o->x.data, *const y = o->other.data;
    switch (o->way) {
    case 0: return blas_scal(ctx, 4, 2, x, 1);
    case 1: return blas_axpy(ctx, 1, 2, x + 3, 1, y, 1);
    case 2:
        return blas_gemm(ctx, CUBLAS_OP_N, CUBLAS_OP_N, 1, 1, 1, 1, y, 1, x + 1, 1, 0, y + 1, 1);
    case 3: return blas_vec_fill(ctx, 2, blas_vector(x + 3, 4, -1));
    case 4: return blas_vec_scal(ctx, blas_vector(x, 1, 1), o->other);
    default:
        expect_success(cublasSetPointerMode(blas_cublas(ctx), CUBLAS_POINTER_MODE_DEVICE));
        (void)(o->way == 5 ? blas_scal(ctx, 4, x + 2, y, 1) : blas_asum(ctx, 4, y, 1, x));
        return cublasSetPointerMode(blas_cublas(ctx), CUBLAS_POINTER_MODE_HOST);
    }
}

TEST(a_replay_is_refused_once_an_array_that_a_pointer_lay_in_is_freed) {
    const float host[] = {1, 2, 3, 4};
    for (int32_t way = 0; way <= 6; way++) {
        describe_case("way %d", way);
        operands o = {.way = way};
        blas_array_float before = {0}, y = {0};
        blas_graph *graph = NULL;
        expect_success(blas_upload(gpu, &before, host, 4));
        expect_success(blas_upload(gpu, &o.x, host, 4));
        expect_success(blas_upload(gpu, &o.other, host, 4));
        expect_success(blas_record(gpu, &graph, use_x, &o));
        expect_success(blas_free(gpu, &before));
        expect_success(blas_replay(gpu, graph));

        blas_array_float copy = o.x;
        expect_success(blas_free(gpu, &copy));
        expect_success(blas_upload(gpu, &y, host, 4));
        expect_refused(blas_replay(gpu, graph), "stale");
        float got[4] = {0};
        expect_success(blas_download(gpu, &y, got));
        assert_memory_equal(got, host, sizeof host);
        expect_success(blas_graph_free(gpu, graph) | blas_free(gpu, &y) | blas_free(gpu, &o.other));
    }
}

static cublasStatus_t copy_from_pinned(blas_ctx *ctx, void *user) {
    operands *o = user;
    return blas_copy(ctx, 2, o->pinned + 1, 1, o->x.data, 1);
}

TEST(a_replay_is_refused_once_pinned_memory_that_a_pointer_lay_in_is_freed) {
    operands o = {.pinned = blas_pinned_alloc(gpu, 4 * sizeof(float))};
    blas_graph *graph = NULL;
    expect_success(blas_resize(gpu, &o.x, 2));
    expect_success(blas_record(gpu, &graph, copy_from_pinned, &o));
    expect_success(blas_pinned_free(gpu, o.pinned));
    expect_refused(blas_replay(gpu, graph), "stale");
    expect_success(blas_graph_free(gpu, graph) | blas_free(gpu, &o.x));
}
