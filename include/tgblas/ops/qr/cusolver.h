/* The QR of large matrices by cuSOLVER's geqrf, ormqr and orgqr, whose trailing updates run on
 * tensor cores in double precision. It needs TGBLAS_CUSOLVER; see ops/solver/cusolver.h.
 *
 * cuSOLVER promises nothing about NaNs or overflow, so each column is checked and scaled first. Its
 * diagonal element also grows by a few rounding errors. Otherwise, in a matrix with equal columns,
 * every reflector makes the same rounding error, and those add up. */
#ifndef TGBLAS_OPS_QR_CUSOLVER_H
#define TGBLAS_OPS_QR_CUSOLVER_H

#include "../elementwise/copy.h"
#include "../solver/cusolver.h"
#include "cuda_tiled.h"

/* A column pass with two steps, both in place. The first leaves the factor that undoes its scaling
 * in VALUES. A column that is not finite becomes zero, and its factor is NaN. The second multiplies
 * the part on and above the diagonal by VALUES. */
TGBLAS_SOURCE(tgblas_geqrf_guard_source, {
    struct Guard {
        const Column &c;
        const Matrix a = c.matrix<A>();
        const int diagonal = c.args.first_col + c.j;

        void before() const {
            R largest = 0;
            bool failed = false;
            parallel_for(0, c.args.m, [&](int i) {
                largest = max_abs(largest, a(i, c.j));
                failed |= !is_finite(a(i, c.j));
            });
            largest = largest_of_group(largest);
            failed = any_lane(failed);
            const Scaling scaling = scale_to_exponent(largest, 0);
            const R growth = largest * scaling.apply * R(SINGLE ? 0x1p-22 : 0x1p-51);
            parallel_for(0, c.args.m, [&](int i) {
                T x = a(i, c.j) * scaling.apply;
                if (i == diagonal) x = x + convert<T>(re(x) < 0 ? -growth : growth);
                a(i, c.j) = failed ? T() : x;
            });
            if (lane() == 0) c.element<VALUES>(c.j) = failed ? re(not_a_number()) : scaling.undo;
        }

        void after() const {
            const R factor = c.element<VALUES>(c.j);
            parallel_for(0, min(diagonal + 1, c.args.m),
                         [&](int i) { a(i, c.j) = a(i, c.j) * factor; });
        }
    };

    void run_pass(const Column &c) {
        const Guard guard = {c};
        c.args.is_after ? guard.after() : guard.before();
    }
})

#if TGBLAS_HAS_CUSOLVER
#define TGBLAS_GEQRF_PROBLEM(T) x->handle, x->m, x->n, (T *)x->a, x->lda
#define TGBLAS_ORMQR_PROBLEM(T)                                                                    \
    x->handle, CUBLAS_SIDE_LEFT, tgblas_is_complex(x->type) ? CUBLAS_OP_C : CUBLAS_OP_T, x->m,     \
        x->nrhs, x->n, (T *)x->a, x->lda, (T *)x->extra, (T *)x->b, x->ldb
#define TGBLAS_ORGQR_PROBLEM(T) x->handle, x->m, x->n, x->n, (T *)x->a, x->lda, (T *)x->extra
#define TGBLAS_QR_WORKSPACE(T) (T *)x->workspace, x->lwork, x->info

#define TGBLAS_GEQRF_QUERY(letter, T, prefix)                                                      \
    cusolverDn##letter##geqrf_bufferSize(TGBLAS_GEQRF_PROBLEM(T), &for_geqrf)
#define TGBLAS_GEQRF(letter, T, prefix)                                                            \
    cusolverDn##letter##geqrf(TGBLAS_GEQRF_PROBLEM(T), (T *)x->extra, TGBLAS_QR_WORKSPACE(T))
#define TGBLAS_ORMQR_QUERY(letter, T, prefix)                                                      \
    cusolverDn##prefix##mqr_bufferSize(TGBLAS_ORMQR_PROBLEM(T), &for_ormqr)
#define TGBLAS_ORMQR(letter, T, prefix)                                                            \
    cusolverDn##prefix##mqr(TGBLAS_ORMQR_PROBLEM(T), TGBLAS_QR_WORKSPACE(T))
#define TGBLAS_ORGQR_QUERY(letter, T, prefix)                                                      \
    cusolverDn##prefix##gqr_bufferSize(TGBLAS_ORGQR_PROBLEM(T), &x->lwork)
#define TGBLAS_ORGQR(letter, T, prefix)                                                            \
    cusolverDn##prefix##gqr(TGBLAS_ORGQR_PROBLEM(T), TGBLAS_QR_WORKSPACE(T))

/* A negative size means that cuSOLVER's int has overflowed, and is passed on. */
static inline cusolverStatus_t tgblas_geqrf_ormqr_query(tgblas_cusolver_args *x) {
    int for_geqrf = 0, for_ormqr = 0;
    cusolverStatus_t status = TGBLAS_CUSOLVER_SWITCH(x->type, TGBLAS_GEQRF_QUERY);
    if (!status && x->nrhs) status = TGBLAS_CUSOLVER_SWITCH(x->type, TGBLAS_ORMQR_QUERY);
    x->lwork = for_geqrf < 0 || for_ormqr < 0 ? -1 : (int)tgblas_max(for_geqrf, for_ormqr);
    return status;
}

static inline cusolverStatus_t tgblas_geqrf_ormqr(const tgblas_cusolver_args *x) {
    const cusolverStatus_t status = TGBLAS_CUSOLVER_SWITCH(x->type, TGBLAS_GEQRF);
    return status || !x->nrhs ? status : TGBLAS_CUSOLVER_SWITCH(x->type, TGBLAS_ORMQR);
}

static inline cusolverStatus_t tgblas_orgqr_query(tgblas_cusolver_args *x) {
    return TGBLAS_CUSOLVER_SWITCH(x->type, TGBLAS_ORGQR_QUERY);
}

static inline cusolverStatus_t tgblas_orgqr(const tgblas_cusolver_args *x) {
    return TGBLAS_CUSOLVER_SWITCH(x->type, TGBLAS_ORGQR);
}

/* The step before geqrf, or the one after it. Column 0 of `a` is column `first_col` of A. */
TGBLAS_COLD void tgblas_run_geqrf_guard(tgblas_call *call, const tgblas_view *a, int64_t first_col,
                                        const tgblas_view *scales, bool is_after) {
    tgblas_column_pass pass = tgblas_column_pass_on(a, a->count);
    pass.values = *scales;
    pass.args.first_col = (int32_t)first_col;
    pass.args.is_after = is_after;
    if (a->cols) tgblas_run_column_pass(call, "geqrf guard", tgblas_geqrf_guard_source(), &pass);
}

static inline tgblas_solver_desc tgblas_geqrf_desc(const tgblas_system *s, const tgblas_view *tau) {
    tgblas_solver_desc desc = tgblas_solver_desc_of(s);
    desc.extra = tgblas_operand_of(tau);
    return desc;
}

/* Factors s->A in place, and overwrites s->B with Q^H B. Both are column-major, and A is not wide.
 * Returns false if cuSOLVER is unavailable. A is then undefined, and B is as good as before. */
TGBLAS_COLD bool tgblas_geqrf_by_cusolver(tgblas_call *call, const tgblas_system *s,
                                          const tgblas_view *tau) {
    const tgblas_cusolver_method method = {tgblas_geqrf_ormqr_query, tgblas_geqrf_ormqr, NULL};
    const tgblas_solver_desc desc = tgblas_geqrf_desc(s, tau);
    const tgblas_type real = tgblas_real_of(s->A.type);
    const tgblas_view undo_a = tgblas_temporary(call, real, desc.n, 1, desc.count),
                      undo_b = tgblas_temporary(call, real, desc.nrhs, 1, desc.count);
    tgblas_run_geqrf_guard(call, &s->A, 0, &undo_a, /*is_after=*/false);
    tgblas_run_geqrf_guard(call, &s->B, desc.m, &undo_b, /*is_after=*/false);
    const bool is_handled = tgblas_factor_by_cusolver(call, &desc, &method);
    tgblas_run_geqrf_guard(call, &s->A, 0, &undo_a, /*is_after=*/true);
    tgblas_run_geqrf_guard(call, &s->B, desc.m, &undo_b, /*is_after=*/true);
    return is_handled;
}

/* Q and R. The columns of a wide matrix past the k-th are B above. Returns false if cuSOLVER is
 * unavailable. */
TGBLAS_COLD bool tgblas_qr_by_cusolver(tgblas_call *call, const tgblas_decomposition *d) {
    const int64_t m = d->A.rows, n = d->A.cols, k = tgblas_min(m, n);
    const tgblas_view work = tgblas_temporary_like(call, &d->A, d->count),
                      tau = tgblas_temporary(call, work.type, k, 1, d->count),
                      signs = tgblas_temporary(call, d->values.type, k, 1, d->count);
    int64_t *const largest = tgblas_amax_workspace(call, d->count);
    if (!tgblas_ok(call)) return true;
    tgblas_system s = TGBLAS_ZEROED;
    s.A = tgblas_submatrix(work, 0, 0, m, k);
    s.B = tgblas_submatrix(work, 0, k, m, n - k);
    tgblas_copy_view(call, &d->A, &work);
    if (!tgblas_geqrf_by_cusolver(call, &s, &tau)) return false;
    tgblas_extract_r(call, &work, &d->right, &signs, largest);
    if (!tgblas_is_wanted(&d->left)) return true;

    const tgblas_cusolver_method method = {tgblas_orgqr_query, tgblas_orgqr, NULL};
    const tgblas_solver_desc desc = tgblas_geqrf_desc(&s, &tau);
    if (!tgblas_factor_by_cusolver(call, &desc, &method)) return false;
    tgblas_run_geqrf_guard(call, &s.A, m, &signs, /*is_after=*/true);
    tgblas_copy_view(call, &s.A, &d->left);
    return true;
}
#endif

#endif
