/* Tall-skinny QR (TSQR). A library's QR adds up each column in one long sum, whose error grows with
 * the rows until it hides a dependent column. So a tall matrix is cut into blocks of rows, which
 * are factored as a batch. Their R factors are stacked, and the stack is factored in the same way.
 */
#ifndef TGBLAS_CHECKED_STEPS_TSQR_H
#define TGBLAS_CHECKED_STEPS_TSQR_H

#include "factoring.h"

/* A block has at least 8 n rows, which keeps the extra arithmetic under a tenth. */
static inline int64_t tgblas_tsqr_blocks(int64_t m, int64_t n) {
    return tgblas_ceil_div(m, tgblas_max(TGBLAS_LIBRARY_QR_ROWS, 16 * n));
}

/* A stack has each block's R, and then the rows that equal blocks leave over. */
static inline int64_t tgblas_tsqr_stack_rows(int64_t m, int64_t n) {
    const int64_t blocks = tgblas_tsqr_blocks(m, n);
    return blocks > 1 ? blocks * n + m % blocks : 0;
}

/* A batch of `count` blocks of the matrix v, each of `rows` rows, that start `apart` rows apart. */
TGBLAS_COLD tgblas_view tgblas_row_blocks(const tgblas_view *v, int64_t first, int64_t rows,
                                          int64_t count, int64_t apart) {
    return tgblas_batch(tgblas_submatrix(*v, first, 0, rows, v->cols), count,
                        apart * v->row_stride);
}

/* Copies the top n rows of each block of `tall`, and its leftover rows, to `stack` or back. Of the
 * former only `triangle` is copied, unless that is 0. */
TGBLAS_COLD void tgblas_tsqr_copy(tgblas_call *call, const tgblas_view *tall,
                                  const tgblas_view *stack, int64_t n, int32_t triangle,
                                  bool back) {
    const int64_t blocks = tgblas_tsqr_blocks(tall->rows, n), left = tall->rows % blocks;
    const tgblas_view tops[] = {
        tgblas_with_flags(tgblas_row_blocks(tall, 0, n, blocks, tall->rows / blocks), triangle),
        tgblas_with_flags(tgblas_row_blocks(stack, 0, n, blocks, n), triangle)};
    const tgblas_view rest[] = {tgblas_row_blocks(tall, tall->rows - left, left, 1, 0),
                                tgblas_row_blocks(stack, blocks * n, left, 1, 0)};
    tgblas_copy_view(call, &tops[back], &tops[!back]);
    tgblas_copy_view(call, &rest[back], &rest[!back]);
}

/* Leaves R in one column-major A, and Q^H B in B. `spare` is zeros, with room for all the stacks
 * one under another, and has the columns of A and then those of B. */
TGBLAS_COLD void tgblas_tsqr_level(tgblas_call *call, tgblas_system s, tgblas_view spare) {
    const tgblas_view A = s.A, B = s.B;
    const int64_t n = A.cols, blocks = tgblas_tsqr_blocks(A.rows, n), height = A.rows / blocks,
                  stacked = tgblas_tsqr_stack_rows(A.rows, n);
    s.A = tgblas_row_blocks(&A, 0, height, blocks, height);
    s.B = tgblas_row_blocks(&B, 0, height, blocks, height);
    call->count = blocks;
    tgblas_factor_whole(call, &s, tgblas_room_for_library(call, &s, false, false));
    if (!stacked || !tgblas_ok(call)) return;

    s.A = tgblas_submatrix(spare, 0, 0, stacked, n);
    s.B = tgblas_submatrix(spare, 0, n, stacked, B.cols);
    tgblas_tsqr_copy(call, &A, &s.A, n, TGBLAS_UPPER, false);
    tgblas_tsqr_copy(call, &B, &s.B, n, 0, false);
    tgblas_tsqr_level(call, s,
                      tgblas_submatrix(spare, stacked, 0, spare.rows - stacked, spare.cols));
    tgblas_tsqr_copy(call, &B, &s.B, n, 0, true);
    const tgblas_view corners[] = {tgblas_submatrix(s.A, 0, 0, n, n),
                                   tgblas_submatrix(A, 0, 0, n, n)};
    tgblas_copy_view(call, &corners[0], &corners[1]);
}

/* The stacks' scratch is taken before B changes. */
TGBLAS_COLD void tgblas_tsqr(tgblas_call *call, const tgblas_system *s) {
    const int64_t n = s->A.cols, count = call->count;
    int64_t rows = 0;
    for (int64_t m = tgblas_tsqr_stack_rows(s->A.rows, n); m; m = tgblas_tsqr_stack_rows(m, n))
        rows += m;
    const tgblas_view spare = tgblas_temporary(call, s->A.type, rows, n + s->B.cols, 1);
    for (int64_t k = 0; k < count && tgblas_ok(call); k++) {
        tgblas_system one = *s;
        one.A = tgblas_item(s->A, k);
        one.B = tgblas_item(s->B, k);
        tgblas_zero_bytes(call, spare.data, tgblas_bytes_of(&spare));
        tgblas_tsqr_level(call, one, spare);
    }
    call->count = count;
}

#endif
