/* A shortcut for the calls that are cheapest in cuBLAS, where a job would add 7% to the launch.
 * It takes only what plainly passes every check of checks.h, and never refuses: whatever it does
 * not take goes the usual way. */
#ifndef TGBLAS_CHECKED_STEPS_SHORTCUT_H
#define TGBLAS_CHECKED_STEPS_SHORTCUT_H

#include "../views/factor.h"
#include "../views/overlap.h"

/* One unmarked column that runs forwards, in good memory. */
static inline bool tgblas_is_plain(const blas_ctx *ctx, const tgblas_view *x,
                                   int32_t harmless_marks) {
    if (x->marks & ~harmless_marks || x->count != 1 || x->cols != 1 || x->rows < 1 ||
        x->row_step < 1)
        return false;
    if (!x->memory.owner) return tgblas_is_aligned(x->data, tgblas_size_of(x->type));
    if (x->memory.owner != ctx || x->memory.slot >= ctx->block_count || ctx->recording)
        return false;
    const tgblas_block *block = &ctx->blocks[x->memory.slot];
    const tgblas_extent extent = tgblas_extent_of(x);
    return block->generation == x->memory.generation && extent.begin >= (uintptr_t)block->data &&
           extent.end <= (uintptr_t)block->data + block->bytes;
}

static inline bool tgblas_are_plain(const blas_ctx *ctx, const tgblas_view *input,
                                    const tgblas_view *output) {
    return tgblas_is_plain(ctx, input, TGBLAS_READ_ONLY) && tgblas_is_plain(ctx, output, 0) &&
           input->rows == output->rows && input->type == output->type &&
           !tgblas_extents_meet(tgblas_extent_of(input), tgblas_extent_of(output));
}

static inline bool tgblas_is_number(tgblas_factor_ref given) { return !given.ref.anchor; }

static inline tgblas_scalar tgblas_number_in(tgblas_factor_ref given) {
    return tgblas_value(given.ref.kind, given.value.re, given.value.im);
}

#endif
