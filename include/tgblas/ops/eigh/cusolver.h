/* Large eigenproblems by cuSOLVER's divide-and-conquer syevd, which waits for the device. It needs
 * TGBLAS_CUSOLVER. cuSOLVER can hang on an infinity, lose a NaN, and overflow, so it gets a copy of
 * A that is finite and scaled.
 *
 * Its reflectors also lose orthogonality, or become NaN, when a column's sum of squares underflows.
 * Two changes to the copy prevent that. Noise far below rounding error is added to each element, so
 * that no column is tiny to start with. And the diagonal is shifted, so that the trailing part of a
 * matrix of low rank cannot shrink by a factor of eps at every step. The shift is subtracted from
 * the eigenvalues. */
#ifndef TGBLAS_OPS_EIGH_CUSOLVER_H
#define TGBLAS_OPS_EIGH_CUSOLVER_H

#include "../../backend/cuda/cusolver.h"
#include "../decomposition/kernel_columns.h"
#include "../elementwise/copy.h"

/* A column pass with two steps, one before syevd and one after it. */
TGBLAS_SOURCE(tgblas_syevd_guard_source, {
    struct Guard {
        const Column &c;
        const bool failed = !is_finite(c.largest());
        const Scaling scaling = scale_to_exponent(c.largest(), 0);
        const R largest = c.largest() * scaling.apply,
                shift = largest * R(SINGLE ? 0x1.6a1p-12 : 0x1.6a1p-26);

        /* A hash of the position, of up to 2^-36 or 2^-80 times the largest element. */
        R noise(unsigned i, unsigned j) const {
            unsigned hash = i * 0x9e3779b1U + j * 0x85ebca77U;
            hash = (hash ^ hash >> 15) * 0x2c1b3c6dU;
            hash = (hash ^ hash >> 13) * 0x297a2d39U;
            return R(int(hash)) * R(SINGLE ? 0x1p-67 : 0x1p-111) * largest;
        }

        /* B gets the copy of A's lower triangle, or the identity if that is not finite. */
        void before() const {
            const Matrix a = c.matrix<A>(), b = c.matrix<B>();
            parallel_for(c.j, c.args.m, [&](int i) {
                const T x = c.operands.maybe_conj<A>(a(i, c.j)) * scaling.apply;
                b(i, c.j) = failed     ? convert<T>(float(i == c.j))
                            : i == c.j ? convert<T>(re(x) + shift)
                                       : x + convert<T>(noise(i, c.j));
            });
        }

        /* EXTRA has cuSOLVER's eigenvalues. Those of a cluster can be out of order by rounding
         * error, and are then raised to the one before. */
        void after() const {
            const auto w = [&](int i) -> R & { return c.element<EXTRA>(i); };
            bool is_unsorted = false;
            parallel_for(1, c.args.m, [&](int i) { is_unsorted |= w(i) < w(i - 1); });
            if (any_lane(is_unsorted) && lane() == 0) {
                for (int i = 1; i < c.args.m; i++)
                    if (w(i) < w(i - 1)) w(i) = w(i - 1);
            }
            sync();
            const bool converged = c.args.status[c.item] == 0;
            c.store_values_and_info(c.args.m, failed || !converged,
                                    [&](int i) { return (w(i) - shift) * scaling.undo; });
        }
    };

    void run_pass(const Column &c) {
        const Guard guard = {c};
        c.args.is_after ? guard.after() : guard.before();
    }
})

#ifdef TGBLAS_CUSOLVER

/* The arguments of syevd, for `count` contiguous n x n matrices. */
typedef struct {
    cusolverDnHandle_t handle;
    cusolverEigMode_t job;
    tgblas_type type;
    int64_t n, count;
    void *a, *w, *on_device, *on_host;
    size_t device_bytes, host_bytes;
    int32_t *status;
} tgblas_syevd_args;

#define TGBLAS_SYEVD_PROBLEM(x)                                                                    \
    (x)->handle, NULL, (x)->job, CUBLAS_FILL_MODE_LOWER, (x)->n, tgblas_data_type((x)->type),      \
        (x)->a, (x)->n, tgblas_data_type(tgblas_real_of((x)->type)), (x)->w,                       \
        tgblas_data_type((x)->type)
#define TGBLAS_SYEVD_WORKSPACE(x)                                                                  \
    (x)->on_device, (x)->device_bytes, (x)->on_host, (x)->host_bytes, (x)->status

/* The batched routine came with CUDA 12.6.2. */
#define TGBLAS_HAS_SYEV_BATCHED (CUSOLVER_VERSION >= 11701)

static inline cusolverStatus_t tgblas_syevd_query(tgblas_syevd_args *x) {
#if TGBLAS_HAS_SYEV_BATCHED
    if (x->count > 1)
        return cusolverDnXsyevBatched_bufferSize(TGBLAS_SYEVD_PROBLEM(x), &x->device_bytes,
                                                 &x->host_bytes, x->count);
#endif
    return cusolverDnXsyevd_bufferSize(TGBLAS_SYEVD_PROBLEM(x), &x->device_bytes, &x->host_bytes);
}

static inline cusolverStatus_t tgblas_syevd(const tgblas_syevd_args *x) {
#if TGBLAS_HAS_SYEV_BATCHED
    if (x->count > 1)
        return cusolverDnXsyevBatched(TGBLAS_SYEVD_PROBLEM(x), TGBLAS_SYEVD_WORKSPACE(x), x->count);
#endif
    return cusolverDnXsyevd(TGBLAS_SYEVD_PROBLEM(x), TGBLAS_SYEVD_WORKSPACE(x));
}

/* Sets the sizes of the workspace, or fails the call if cuSOLVER cannot take the problem. */
TGBLAS_COLD void tgblas_plan_syevd(tgblas_call *call, tgblas_syevd_args *x) {
    if (!tgblas_ok(call)) return;
    if (tgblas_cusolver_handle(&call->ctx->device, &x->handle))
        TGBLAS_FAIL(call, CUBLAS_STATUS_NOT_INITIALIZED, "cuSOLVER cannot start");
    else if (tgblas_syevd_query(x))
        TGBLAS_FAIL(call, CUBLAS_STATUS_NOT_SUPPORTED,
                    "cuSOLVER cannot plan an eigenproblem of order %" PRId64 "%s", x->n,
                    x->n > 23000
                        ? "; its limit is between 23,000 and 33,000, depending on its version"
                        : "");
}

/* One call of syevd or its batched form, with its workspace. */
TGBLAS_COLD void tgblas_run_syevd(tgblas_call *call, tgblas_syevd_args x) {
    if (!tgblas_ok(call) || tgblas_is_dry_run(&call->ctx->device)) return;
    const tgblas_workspace_mark mark = tgblas_mark_workspace(call);
    tgblas_plan_syevd(call, &x);
    x.on_device = tgblas_workspace(call, x.device_bytes);
    /* The first release of the batched routine loses orthogonality unless its workspace is zero. */
    if (x.count > 1) tgblas_zero_bytes(call, x.on_device, x.device_bytes);
    x.on_host = malloc(x.host_bytes + 1);
    if (!x.on_host)
        TGBLAS_FAIL(call, CUBLAS_STATUS_ALLOC_FAILED, "out of host memory for cuSOLVER");
    if (tgblas_ok(call) && tgblas_syevd(&x))
        TGBLAS_FAIL(call, CUBLAS_STATUS_EXECUTION_FAILED, "cuSOLVER failed");
    tgblas_wait(call);
    free(x.on_host);
    tgblas_release_workspace(call, mark);
}

/* A tgblas_sequence on a tgblas_decomposition. */
TGBLAS_COLD void tgblas_eigh_by_cusolver(tgblas_call *call, const void *args) {
    const tgblas_decomposition *d = (const tgblas_decomposition *)args;
    const tgblas_view *v = &d->left;
    const int64_t n = d->A.rows;
    const int64_t chunk =
        TGBLAS_HAS_SYEV_BATCHED ? tgblas_max(TGBLAS_SYEV_BATCH_ELEMENTS / (n * n), 1) : 1;
    tgblas_syevd_args x = TGBLAS_ZEROED;
    x.job = tgblas_is_wanted(v) ? CUSOLVER_EIG_MODE_VECTOR : CUSOLVER_EIG_MODE_NOVECTOR;
    x.type = d->A.type;
    x.n = n;
    x.count = 1;
    tgblas_plan_syevd(call, &x); /* to refuse a size before taking memory for it */

    const tgblas_workspace_mark mark = tgblas_mark_workspace(call);
    tgblas_column_pass pass = tgblas_column_pass_on(&d->A, d->count);
    pass.b = tgblas_temporary(call, x.type, n, n, d->count);
    pass.extra = tgblas_temporary(call, d->values.type, n, 1, d->count);
    pass.args.largest = tgblas_amax_workspace(call, d->count);
    pass.args.status = (int32_t *)tgblas_temporary(call, TGBLAS_INT, 1, 1, d->count).data;
    tgblas_find_largest(call, &pass);
    tgblas_run_column_pass(call, "syevd guard", tgblas_syevd_guard_source(), &pass);
    for (int64_t k = 0; k < d->count && tgblas_ok(call); k += chunk) {
        x.count = tgblas_min(chunk, d->count - k);
        x.a = tgblas_item(pass.b, k).data;
        x.w = tgblas_item(pass.extra, k).data;
        x.status = pass.args.status + k;
        tgblas_run_syevd(call, x);
    }

    pass.a.cols = 1; /* one thread block for each matrix */
    pass.values = d->values;
    pass.info = d->info;
    pass.args.error_flag = d->error_flag;
    pass.args.is_after = true;
    tgblas_run_column_pass(call, "syevd guard", tgblas_syevd_guard_source(), &pass);
    if (tgblas_is_wanted(v)) {
        tgblas_choose_signs(call, &pass.b, NULL, &d->values);
        tgblas_copy_view(call, &pass.b, v);
    }
    tgblas_release_workspace(call, mark);
}

#endif

#endif
