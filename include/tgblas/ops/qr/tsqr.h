/* Tall-skinny QR (TSQR). cuSOLVER and LAPACK add up each column in one long sum, whose error grows
 * with the rows until it hides a dependent column. So a tall matrix is cut into blocks of rows,
 * which are factored as a batch. Their R factors are stacked, and the stack is factored in the same
 * way. */
#ifndef TGBLAS_OPS_QR_TSQR_H
#define TGBLAS_OPS_QR_TSQR_H

#include "../solver/desc.h"
#if TGBLAS_HAS_KERNELS
#include "cuda.h"
#else
#include "host.h"
#endif

/* The most rows for which the library's QR is accurate enough for the singularity test. */
#ifdef TGBLAS_HOST
/* Here the errors of OpenBLAS 0.3.21's geqrf reach a quarter of the tolerance on constant columns.
 * They grow in proportion to the rows. */
enum { TGBLAS_LIBRARY_QR_ROWS = 1024 };
#else
/* cuSOLVER does not say how it adds up a column. Even one block of 256 threads would give each
 * thread only 256 terms of this many, whose error is within half of the tolerance. */
enum { TGBLAS_LIBRARY_QR_ROWS = 65536 };
#endif

/* The number of blocks for an m x n matrix. A block may have 16 n rows, so an even split leaves
 * each at least 8 n. That keeps the extra arithmetic under a tenth. */
static inline int64_t tgblas_tsqr_blocks(int64_t m, int64_t n) {
    return tgblas_ceil_div(m, tgblas_max(TGBLAS_LIBRARY_QR_ROWS, 16 * n));
}

/* The stack has each block's R, and then the rows that are left over from dividing m equally. */
static inline int64_t tgblas_tsqr_stack_rows(int64_t m, int64_t n) {
    const int64_t blocks = tgblas_tsqr_blocks(m, n);
    return blocks > 1 ? blocks * n + m % blocks : 0;
}

/* A batch of `count` blocks of v, each of `rows` rows. They start at row `first`, and `apart` rows
 * apart. */
TGBLAS_COLD tgblas_view tgblas_row_blocks(const tgblas_view *v, int64_t first, int64_t rows,
                                          int64_t count, int64_t apart) {
    return tgblas_batch(tgblas_submatrix(*v, first, 0, rows, v->cols), count,
                        apart * v->row_stride);
}

/* Copies the top n rows of each block of `tall`, and its leftover rows, to `stack`; or the other
 * way if `back`. Of those top rows it copies only `triangle`, unless that is 0. */
TGBLAS_COLD void tgblas_tsqr_copy(tgblas_call *call, const tgblas_view *tall,
                                  const tgblas_view *stack, int64_t n, int32_t triangle,
                                  bool back) {
    const int64_t blocks = tgblas_tsqr_blocks(tall->rows, n), leftover = tall->rows % blocks;
    const tgblas_view tops[] = {
        tgblas_with_flags(tgblas_row_blocks(tall, 0, n, blocks, tall->rows / blocks), triangle),
        tgblas_with_flags(tgblas_row_blocks(stack, 0, n, blocks, n), triangle)};
    const tgblas_view rest[] = {tgblas_row_blocks(tall, tall->rows - leftover, leftover, 1, 0),
                                tgblas_row_blocks(stack, blocks * n, leftover, 1, 0)};
    tgblas_copy_view(call, &tops[back], &tops[!back]);
    tgblas_copy_view(call, &rest[back], &rest[!back]);
}

/* For one column-major system: leaves R in A, and Q^H B in B. `stacks` holds zeros, and has the
 * rows of this level's stack and all later ones, and the columns of A and then those of B. */
TGBLAS_COLD void tgblas_tsqr_level(tgblas_call *call, tgblas_system s, tgblas_view stacks) {
    const tgblas_view A = s.A, B = s.B;
    const int64_t n = A.cols, blocks = tgblas_tsqr_blocks(A.rows, n), height = A.rows / blocks,
                  stacked = tgblas_tsqr_stack_rows(A.rows, n);
    s.A = tgblas_row_blocks(&A, 0, height, blocks, height);
    s.B = tgblas_row_blocks(&B, 0, height, blocks, height);
    tgblas_run_qr(call, &s, tgblas_select_unfused_qr(&s));
    if (!stacked || !tgblas_ok(call)) return;

    s.A = tgblas_submatrix(stacks, 0, 0, stacked, n);
    s.B = tgblas_submatrix(stacks, 0, n, stacked, B.cols);
    tgblas_tsqr_copy(call, &A, &s.A, n, TGBLAS_UPPER, false);
    tgblas_tsqr_copy(call, &B, &s.B, n, 0, false);
    tgblas_tsqr_level(call, s,
                      tgblas_submatrix(stacks, stacked, 0, stacks.rows - stacked, stacks.cols));
    tgblas_tsqr_copy(call, &B, &s.B, n, 0, true);
    const tgblas_view r_factors[] = {tgblas_submatrix(s.A, 0, 0, n, n),
                                     tgblas_submatrix(A, 0, 0, n, n)};
    tgblas_copy_view(call, &r_factors[0], &r_factors[1]);
}

/* The same for a batch, one system at a time. Its workspace is taken before B changes. */
TGBLAS_COLD void tgblas_tsqr(tgblas_call *call, const tgblas_system *s) {
    const int64_t n = s->A.cols, count = s->B.count;
    int64_t rows = 0;
    for (int64_t m = tgblas_tsqr_stack_rows(s->A.rows, n); m; m = tgblas_tsqr_stack_rows(m, n))
        rows += m;
    const tgblas_view stacks = tgblas_temporary(call, s->A.type, rows, n + s->B.cols, 1);
    for (int64_t k = 0; k < count && tgblas_ok(call); k++) {
        tgblas_system one = *s;
        one.A = tgblas_item(s->A, k);
        one.B = tgblas_item(s->B, k);
        tgblas_zero_bytes(call, stacks.data, tgblas_bytes_of(&stacks));
        tgblas_tsqr_level(call, one, stacks);
    }
}

#endif
