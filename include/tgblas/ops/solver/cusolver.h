/* Factoring a batch with cuSOLVER, one matrix at a time. It needs TGBLAS_CUSOLVER.
 *
 * cuSOLVER's own info is not trusted: its potrf can leave 0 there when the last pivot fails, and
 * its getrf can lose a NaN. So LU and Cholesky run a guard kernel around it, which leaves a NaN on
 * the diagonal where a column has failed. QR guards the whole batch itself. */
#ifndef TGBLAS_OPS_SOLVER_CUSOLVER_H
#define TGBLAS_OPS_SOLVER_CUSOLVER_H

#include "../../backend/cuda/cusolver.h"
#include "../common/compile_together.h"
#include "desc.h"

#ifdef TGBLAS_CUSOLVER
#define TGBLAS_HAS_CUSOLVER 1

/* The arguments of cuSOLVER's routines, for one column-major matrix. */
typedef struct {
    cusolverDnHandle_t handle;
    tgblas_type type;
    int m, n, nrhs, lda, ldb;
    void *a, *b;
    void *extra;     /* LU's pivots, or QR's tau */
    int *info;       /* followed by the guard kernel's n ints */
    void *workspace; /* of lwork elements */
    int lwork;
} tgblas_cusolver_args;

typedef struct {
    cusolverStatus_t (*query)(tgblas_cusolver_args *args); /* sets lwork */
    cusolverStatus_t (*factor)(const tgblas_cusolver_args *args);
    cublasStatus_t (*guard)(tgblas_device *device, const tgblas_solver_desc *one, int *info,
                            bool after); /* or NULL */
} tgblas_cusolver_method;

/* CALL(letter, T, the start of the names of QR's routines for Q), for a type known at run time. */
#define TGBLAS_CUSOLVER_SWITCH(type, CALL)                                                         \
    ((type) == TGBLAS_S   ? CALL(S, float, Sor)                                                    \
     : (type) == TGBLAS_D ? CALL(D, double, Dor)                                                   \
     : (type) == TGBLAS_C ? CALL(C, cuComplex, Cun)                                                \
                          : CALL(Z, cuDoubleComplex, Zun))

static inline cublasStatus_t tgblas_cusolver_factor_one(tgblas_device *device,
                                                        tgblas_solver_desc one, int64_t k,
                                                        const tgblas_cusolver_method *method,
                                                        tgblas_cusolver_args *args) {
    args->a = one.a.data = tgblas_element(&one.a, 0, 0, k);
    args->b = one.b.data = tgblas_element(&one.b, 0, 0, k);
    args->extra = tgblas_element(&one.extra, 0, 0, k);
    const cublasStatus_t status =
        method->guard ? method->guard(device, &one, args->info, false) : CUBLAS_STATUS_SUCCESS;
    if (status) return status;
    if (!tgblas_is_dry_run(device) && method->factor(args))
        return tgblas_device_error(device, CUBLAS_STATUS_EXECUTION_FAILED, "cuSOLVER failed");
    return method->guard ? method->guard(device, &one, args->info, true) : CUBLAS_STATUS_SUCCESS;
}

static inline cublasStatus_t tgblas_cusolver_factor_all(tgblas_call *call,
                                                        const tgblas_solver_desc *desc,
                                                        const tgblas_cusolver_method *method) {
    tgblas_device *device = &call->ctx->device;
    tgblas_cusolver_args args = TGBLAS_ZEROED;
    args.type = desc->a.type;
    args.m = (int)desc->m;
    args.n = (int)desc->n;
    args.nrhs = (int)desc->nrhs;
    args.lda = desc->n > 1 ? (int)desc->a.stride[1] : args.m;
    args.ldb = desc->nrhs > 1 ? (int)desc->b.stride[1] : args.m;
    args.a = desc->a.data;
    args.b = desc->b.data;
    args.extra = desc->extra.data;
    if (tgblas_cusolver_handle(device, &args.handle) || method->query(&args) || args.lwork < 0)
        return tgblas_device_error(device, TGBLAS_UNAVAILABLE, "cuSOLVER failed");

    /* One allocation holds info and the guard's ints, and then, aligned, cuSOLVER's workspace. */
    const int64_t header = tgblas_round_up(1 + desc->n, 64);
    const size_t bytes = (size_t)((header + args.lwork) * tgblas_size_of(args.type));
    if (!tgblas_reserve_workspace(call->ctx, &bytes, 1)) return tgblas_no_workspace(call);
    args.info = (int *)tgblas_workspace(call, bytes);
    args.workspace = tgblas_at(args.type, args.info, header);
    for (int64_t k = 0; k < desc->count && tgblas_ok(call); k++)
        tgblas_require_kernel(call, tgblas_cusolver_factor_one(device, *desc, k, method, &args));
    return call->status;
}

/* Returns false, having written nothing, if cuSOLVER is unavailable: it cannot start, there is no
 * memory for its workspace, or an offset is too large for its ints. */
TGBLAS_COLD bool tgblas_factor_by_cusolver(tgblas_call *call, const tgblas_solver_desc *desc,
                                           const tgblas_cusolver_method *method) {
    if (!tgblas_ok(call)) return true;
    if (tgblas_max(desc->a.stride[1] * desc->n, desc->b.stride[1] * desc->nrhs) > INT32_MAX)
        return false;
    const tgblas_workspace_mark mark = tgblas_mark_workspace(call);
    /* cuSOLVER allocates, which a stream capture allows only in the relaxed mode. */
    const enum cudaStreamCaptureMode mode = tgblas_swap_capture_mode(cudaStreamCaptureModeRelaxed);
    const cublasStatus_t status = tgblas_cusolver_factor_all(call, desc, method);
    (void)tgblas_swap_capture_mode(mode);
    tgblas_release_workspace(call, mark);
    /* Here cuSOLVER is the preferred path, and the caller's fallback is our own kernels. */
    return tgblas_is_handled(call, TGBLAS_PREFER_KERNEL, status);
}

#else
#define TGBLAS_HAS_CUSOLVER 0
#endif

#endif
