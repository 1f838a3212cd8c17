/* The SVD of a large square matrix R, from an eigenproblem and QR. cuSOLVER's syevd is several
 * times faster than its gesvd, and unlike its gesvdp needs no perturbation at low rank.
 *
 * First, an eigenproblem gives s and V. For floats its matrix is R^H R, formed and solved in
 * double, so that squaring the condition number costs no accuracy that a float could show. For
 * doubles it is [0 R^H; R 0], whose eigenvalues are s and -s, with eigenvectors that start with V.
 *
 * Then U is the Q factor of R V.
 *
 * A QR corrects each column against those before it, which belong to larger singular values. That
 * changes the product U diag(s) V^H by rounding error only, and completes the basis at low rank. */
#ifndef TGBLAS_OPS_SVD_CUDA_LARGE_H
#define TGBLAS_OPS_SVD_CUDA_LARGE_H

#include "../eigh/cuda.h"
#include "../gemm/blas.h"
#include "../qr/cuda.h"

/* EXTRA has the eigenvalues, largest first. They are the squares of s if they have more precision.
 */
TGBLAS_SOURCE(tgblas_singular_values_source, {
    constexpr bool ARE_SQUARES = sizeof(Operand<EXTRA>) > sizeof(R);

    void run_pass(const Column &c) {
        c.store_values_and_info(c.args.m, false, [&](int i) {
            const double eigenvalue = c.element<EXTRA>(i);
            return R(eigenvalue <= 0 ? 0 : ARE_SQUARES ? sqrt(eigenvalue) : eigenvalue);
        });
    }
})

/* The Hermitian matrix of step 1, in its lower triangle. */
TGBLAS_COLD tgblas_view tgblas_eigenproblem_for(tgblas_call *call, const tgblas_view *r) {
    const int64_t n = r->rows;
    if (tgblas_is_double(r->type)) {
        const tgblas_view augmented = tgblas_temporary(call, r->type, 2 * n, 2 * n, r->count),
                          corner = tgblas_submatrix(augmented, n, 0, n, n);
        tgblas_zero_bytes(call, augmented.data, tgblas_bytes_of(&augmented));
        tgblas_copy_view(call, r, &corner);
        return tgblas_with_flags(augmented, TGBLAS_LOWER);
    }
    const tgblas_type wide = tgblas_is_complex(r->type) ? TGBLAS_Z : TGBLAS_D;
    const tgblas_view gram = tgblas_temporary(call, wide, n, n, r->count);
    const tgblas_workspace_mark mark = tgblas_mark_workspace(call);
    const tgblas_view widened = tgblas_temporary(call, wide, n, n, r->count);
    tgblas_copy_view(call, r, &widened);
    call->type = wide;
    tgblas_assign_product(call, tgblas_adjoint(widened), widened, gram);
    call->type = r->type;
    tgblas_release_workspace(call, mark);
    return tgblas_with_flags(gram, TGBLAS_LOWER);
}

/* The first `rows` rows and `cols` columns of v, after reversing the order of its columns. */
static inline tgblas_view tgblas_last_columns_first(tgblas_view v, int64_t rows, int64_t cols) {
    v.data = tgblas_at(v.type, v.data, (v.cols - 1) * v.col_stride);
    v.col_stride = -v.col_stride;
    return tgblas_submatrix(v, 0, 0, rows, cols);
}

/* Q = the Q factor of A. */
static inline void tgblas_orthonormalise(tgblas_call *call, const tgblas_view *A,
                                         const tgblas_view *q) {
    tgblas_decomposition qr = tgblas_decomposition_of(A, q->count);
    qr.left = *q;
    tgblas_large_qr(call, &qr);
}

/* The eigenproblem. V has no data if it is not wanted. */
TGBLAS_COLD void tgblas_values_and_right_vectors(tgblas_call *call, const tgblas_decomposition *d,
                                                 const tgblas_view *v) {
    const int64_t n = d->A.rows;
    const tgblas_workspace_mark mark = tgblas_mark_workspace(call);
    const tgblas_view hermitian = tgblas_eigenproblem_for(call, &d->A);
    tgblas_decomposition eigh = tgblas_decomposition_of(&hermitian, d->count);
    eigh.values = tgblas_temporary(call, eigh.values.type, hermitian.rows, 1, d->count);
    if (tgblas_is_wanted(v)) {
        eigh.left = hermitian; /* cuSOLVER works on a copy */
        eigh.left.flags = 0;
    }
    if (!tgblas_ok(call)) return;
#ifdef TGBLAS_CUSOLVER
    tgblas_eigh_by_cusolver(call, &eigh);
#endif

    const tgblas_view one_column = tgblas_submatrix(d->A, 0, 0, n, 1);
    tgblas_column_pass pass = tgblas_column_pass_on(&one_column, d->count);
    pass.extra = tgblas_reversed(eigh.values);
    pass.values = d->values;
    pass.info = d->info;
    pass.args.error_flag = d->error_flag;
    tgblas_run_column_pass(call, "singular values", tgblas_singular_values_source(), &pass);

    if (tgblas_is_wanted(v)) {
        const tgblas_view eigenvectors = tgblas_last_columns_first(eigh.left, n, n);
        if (tgblas_is_double(v->type))
            tgblas_orthonormalise(call, &eigenvectors, v);
        else
            tgblas_copy_view(call, &eigenvectors, v);
    }
    tgblas_release_workspace(call, mark);
}

TGBLAS_COLD void tgblas_large_square_svd(tgblas_call *call, const tgblas_decomposition *d) {
    const bool wants_left = tgblas_is_wanted(&d->left), wants_right = tgblas_is_wanted(&d->right);
    const tgblas_view v =
        tgblas_temporary_like(call, &d->A, wants_left || wants_right ? d->count : 0);
    tgblas_values_and_right_vectors(call, d, &v);
    if (tgblas_is_wanted(&v)) tgblas_choose_signs(call, &v, NULL, &d->values);
    if (wants_left) {
        const tgblas_view product = tgblas_temporary_like(call, &v, d->count);
        tgblas_assign_product(call, d->A, v, product);
        tgblas_orthonormalise(call, &product, &d->left);
    }
    const tgblas_view conjugate = tgblas_conjugated(v);
    if (wants_right) tgblas_copy_view(call, &conjugate, &d->right);
}

#endif
