/* An exception from the steps abandons the recording, or the replay that called them. */
#include <tgblas.h>

#include "compile/cxx/expect.h"

namespace {
struct work {
    blas_array_float x = {};
    bool throws = true;
};

cublasStatus_t steps(blas_ctx *ctx, void *user) {
    work *w = static_cast<work *>(user);
    blas_mat_trmv(ctx, blas_lower(blas_block(w->x, 0, 0, 1, 1)), blas_block(w->x, 1, 0, 1, 1));
    if (w->throws) throw 7;
    return CUBLAS_STATUS_SUCCESS;
}

template <class Call> bool throws(Call call) {
    try {
        call();
    } catch (int) {
        return true;
    }
    return false;
}
} // namespace

int main() { // NOLINT(bugprone-exception-escape): the steps throw only where that is caught
    float host[] = {2, 3};
    work w;
    blas_graph *graph = nullptr;
    blas_ctx *ctx = blas_create(nullptr);
    blas_upload(ctx, &w.x, host, 2);
    EXPECT(throws([&] { blas_record(ctx, &graph, steps, &w); }) && !graph);
    EXPECT(!blas_check(ctx));

    w.throws = false;
    EXPECT(!blas_record(ctx, &graph, steps, &w));
    w.throws = true; /* only the host back end calls the steps again */
    (void)throws([&] { blas_replay(ctx, graph); });
    EXPECT(!blas_download(ctx, &w.x, host) && host[1] == 6);
    EXPECT(!blas_free(ctx, &w.x) && !blas_check(ctx));
    blas_destroy(ctx);
    return failures != 0;
}
