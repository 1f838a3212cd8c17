/* R and Q^H B for least squares on the host, by LAPACK's geqrf and ormqr.
 *
 * LAPACK adds up each column in one long sum, whose error grows with the rows until it hides a
 * dependent column. So a tall matrix takes a tall-skinny QR (TSQR): it is cut into blocks of rows,
 * which are factored as a batch. Their R factors are stacked, and the stack is factored in the same
 * way. */
#ifndef TGBLAS_OPS_QR_HOST_TSQR_H
#define TGBLAS_OPS_QR_HOST_TSQR_H

#include "../elementwise/copy.h"
#include "../solver/host.h"

static inline int64_t tgblas_lapack_qr_lwork(const tgblas_solver_desc *desc) {
    return tgblas_qr_workspace(tgblas_max(desc->n, desc->nrhs));
}

/* The workspace has tau, then LAPACK's own workspace, and then a bool for each column of a and b,
 * which says whether the column was scaled. */
static inline int64_t tgblas_lapack_qr(const tgblas_solver_desc *desc, int64_t k, void *workspace) {
    const tgblas_type type = desc->a.type;
    const int64_t m = desc->m, n = desc->n, nrhs = desc->nrhs, lda = tgblas_lapack_lda(desc),
                  ldb = nrhs > 1 ? desc->b.stride[1] : m, lwork = tgblas_lapack_qr_lwork(desc);
    void *a = tgblas_element(&desc->a, 0, 0, k), *b = tgblas_element(&desc->b, 0, 0, k),
         *tau = workspace, *work = tgblas_at(type, tau, n);
    bool *a_scaled = (bool *)tgblas_at(type, work, lwork), *b_scaled = a_scaled + n;

    const bool is_safe = lda == m && tgblas_has_headroom(type, a, m * n, 0);
    const int64_t finite = is_safe ? n : tgblas_scan_columns(&desc->a, k, m, n, a_scaled);
    for (int64_t j = 0; j < nrhs; j++) {
        b_scaled[j] = !tgblas_has_headroom(type, tgblas_at(type, b, j * ldb), m, 0);
        if (b_scaled[j])
            tgblas_scale_column(type, tgblas_at(type, b, j * ldb), m, 1 / (double)TGBLAS_HEADROOM);
    }

    /* Only the finite columns are factored. The rest cannot change info, and OpenBLAS's x87 code is
     * slow on NaNs. */
    int32_t info = 0;
    tgblas_f_geqrf(type)(TGBLAS_F(m), TGBLAS_F(finite), a, TGBLAS_F(lda), tau, work,
                         TGBLAS_F(lwork), &info);
    tgblas_f_unmqr(type)("L", tgblas_is_complex(type) ? "C" : "T", TGBLAS_F(m), TGBLAS_F(nrhs),
                         TGBLAS_F(finite), a, TGBLAS_F(lda), tau, b, TGBLAS_F(ldb), work,
                         TGBLAS_F(lwork), &info, 1, 1);

    for (int64_t j = 0; j < nrhs; j++)
        if (b_scaled[j]) tgblas_scale_column(type, tgblas_at(type, b, j * ldb), m, TGBLAS_HEADROOM);
    return is_safe ? n : tgblas_unscale_factors(desc, k, finite, a_scaled);
}

static inline void tgblas_lapack_triangularise(tgblas_call *call, const tgblas_system *s) {
    const tgblas_solver_desc desc = tgblas_solver_desc_of(s);
    const int64_t bytes =
        (desc.n + tgblas_lapack_qr_lwork(&desc)) * tgblas_size_of(desc.a.type) + desc.n + desc.nrhs;
    tgblas_factor_by_lapack(call, &desc, tgblas_lapack_qr, (size_t)bytes);
}

/* The most rows for which geqrf is accurate enough for the singularity test. Here the errors of
 * OpenBLAS 0.3.21's reach a quarter of the tolerance on constant columns. */
enum { TGBLAS_LAPACK_QR_ROWS = 1024 };

/* The number of blocks for an m x n matrix. A block may have 16 n rows, so an even split leaves
 * each at least 8 n. That keeps the extra arithmetic under a tenth. */
static inline int64_t tgblas_tsqr_blocks(int64_t m, int64_t n) {
    return tgblas_ceil_div(m, tgblas_max(TGBLAS_LAPACK_QR_ROWS, 16 * n));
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
    tgblas_lapack_triangularise(call, &s);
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
