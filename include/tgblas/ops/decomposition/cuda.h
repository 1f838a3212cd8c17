/* Launching the kernel of a small QR, eigh or SVD; see kernel.h. */
#ifndef TGBLAS_OPS_DECOMPOSITION_CUDA_H
#define TGBLAS_OPS_DECOMPOSITION_CUDA_H

#include "../solver/cuda.h"
#include "desc.h"
#include "kernel.h"

/* A kernel's own source, and the size of its Storage: the tile of A, with `extra_columns`, then a
 * square tile if `has_square`, and `vectors` of n real numbers. */
typedef struct {
    const char *name;
    const char *iteration[3]; /* TGBLAS_ITERATION_FRAGMENTS, or NULL */
    const char *source[3];
    int32_t extra_columns, vectors;
    bool has_square;
} tgblas_decomposition_method;

/* How that kernel is compiled and launched. */
typedef struct {
    int64_t m, n;  /* the size of the tiles */
    bool exact;    /* m and n are the matrix's own sizes, and not upper bounds */
    int64_t bytes; /* of one Storage */
} tgblas_decomposition_config;

/* Only a large batch gets a kernel for its exact shape. */
TGBLAS_NOINLINE tgblas_decomposition_config tgblas_decomposition_config_for(
    const tgblas_decomposition *d, const tgblas_decomposition_method *method) {
    const int64_t m = d->A.rows, n = d->A.cols;
    const bool is_tall = m > TGBLAS_SMALL_DECOMPOSITION;
    tgblas_decomposition_config c;
    c.exact = !is_tall && tgblas_is_large_batch(d->count);
    c.m = c.exact ? m : tgblas_solver_size_bucket(m);
    c.n = c.exact   ? n
          : is_tall ? tgblas_size_bucket(tgblas_max(n, 4))
                    : tgblas_solver_size_bucket(n);
    const int64_t tiles =
        (c.m | 1) * (c.n + method->extra_columns) + method->has_square * (c.n | 1) * c.n;
    c.bytes = (tiles + method->vectors * c.n + 1) * tgblas_size_of(d->A.type);
    return c;
}

/* Whether one kernel does the whole decomposition. A tall matrix must fit shared memory. */
static inline bool tgblas_is_small_decomposition(const tgblas_decomposition *d,
                                                 const tgblas_decomposition_method *method) {
    if (d->A.cols > TGBLAS_SMALL_DECOMPOSITION) return false;
    return d->A.rows <= TGBLAS_SMALL_DECOMPOSITION ||
           (d->A.rows <= TGBLAS_SMALL_DECOMPOSITION_MAX_ROWS &&
            tgblas_decomposition_config_for(d, method).bytes <= TGBLAS_SOLVER_TILE_BYTES);
}

static inline tgblas_operand tgblas_info_operand(int *info) {
    return tgblas_strided_operand(TGBLAS_INT, info, 1, 0, 1);
}

/* An operand of the kernel, which is compiled for the given size. */
TGBLAS_NOINLINE tgblas_operand tgblas_decomposition_operand(const tgblas_view *v, int64_t rows,
                                                            int64_t cols) {
    tgblas_operand operand = tgblas_operand_of(v);
    tgblas_choose_tile_layout(&operand, rows, cols);
    operand.layout = tgblas_is_wanted(v)
                         ? operand.layout & (TGBLAS_TILE_ROW_MAJOR | TGBLAS_TILE_CONJUGATED)
                         : TGBLAS_TILE_NONE;
    return operand;
}

/* `variant` is the method's own constant. */
TGBLAS_NOINLINE void tgblas_run_small_decomposition(tgblas_call *call,
                                                    const tgblas_decomposition *d,
                                                    const tgblas_decomposition_method *method,
                                                    int32_t variant, double rtol) {
    const tgblas_decomposition_config c = tgblas_decomposition_config_for(d, method);
    const int64_t size = tgblas_size_of(d->A.type), k = tgblas_min(c.m, c.n);
    const int32_t lanes = tgblas_decomposition_lanes(method->iteration[0] != NULL, c.m, c.bytes,
                                                     d->count),
                  matrices = tgblas_matrices_per_block(lanes, c.bytes);
    /* The storages start an odd multiple of `skew` apart, so that the groups of a warp have no bank
     * conflicts. */
    const int64_t skew = lanes < 128 / size ? lanes : 1,
                  pitch = (tgblas_ceil_div(c.bytes / size, skew) | 1) * skew,
                  block_bytes = matrices * pitch * size;
    const bool in_smem = block_bytes + TGBLAS_DECOMPOSITION_STATIC_BYTES <=
                         tgblas_max_shared_bytes(&call->ctx->device);

    const tgblas_operand operands[] = {tgblas_decomposition_operand(&d->A, c.m, c.n),
                                       tgblas_decomposition_operand(&d->left, c.m, k),
                                       tgblas_info_operand(d->info),
                                       tgblas_decomposition_operand(&d->right, k, c.n),
                                       tgblas_decomposition_operand(&d->values, k, 1)};
    const char *const fragments[] = {TGBLAS_THREAD_GROUP_FRAGMENTS,
                                     TGBLAS_HOUSEHOLDER_FRAGMENTS,
                                     tgblas_tile_layout_source(),
                                     tgblas_dynamic_shared_source(),
                                     tgblas_decomposition_args_source(),
                                     tgblas_decomposition_group_source(),
                                     tgblas_decomposition_block_source(),
                                     method->iteration[0],
                                     method->iteration[1],
                                     method->iteration[2],
                                     method->source[0],
                                     method->source[1],
                                     method->source[2]};
    const tgblas_constant constants[] = {
        tgblas_index_type(true), /* for offsets in a tile */
        {"VARIANT", variant},
        {"IN_SMEM", in_smem},
        /* A's tile is M x N. Unless that is EXACT, a matrix may be smaller. */
        {"M", (int32_t)c.m},
        {"N", (int32_t)c.n},
        {"EXACT", c.exact},
        {"LANES", lanes}, /* threads for each matrix */
        {"MATRICES_PER_BLOCK", matrices},
        {"THREADS", matrices * lanes},
        {"PITCH", (int32_t)pitch}, /* elements from one matrix's storage to the next */
    };
    const tgblas_kernel kernel = {method->name, TGBLAS_LIST(fragments), TGBLAS_LIST(constants),
                                  TGBLAS_LIST(operands), NULL};
    const tgblas_grid grid = {tgblas_ceil_div(d->count, matrices), (uint32_t)(matrices * lanes), 1,
                              in_smem ? (uint32_t)block_bytes : 0};
    const tgblas_decomposition_args args = {
        d->count,
        (int32_t)d->A.rows,
        (int32_t)d->A.cols,
        tgblas_workspace(call, in_smem ? 0 : (size_t)(grid.blocks * block_bytes)),
        rtol,
        d->error_flag};
    const void *arguments[] = {operands, &args};
    if (tgblas_ok(call))
        tgblas_require_kernel(call, tgblas_launch(&call->ctx->device, &kernel, grid, arguments));
}

#endif
