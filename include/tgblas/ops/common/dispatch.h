/* Choosing between a BLAS routine and a kernel of ours, and what happens if the kernel is
 * unavailable. On the host back end, "kernel" means the plain loops that take its place.
 *
 * Each operation has a cuda.h and a host.h that define the same functions. They are listed at the
 * top of its desc.h, or of its impl.h if it has no descriptor of its own. Mostly they are:
 *
 *     tgblas_select_NAME   returns a path from the operands alone, and has no side effects
 *     tgblas_run_NAME      runs that path
 *
 * A run that may have a fallback returns a status, and the others fail the call themselves. The
 * status is TGBLAS_UNAVAILABLE if the kernel did not compile, its grid is too large, or there is no
 * memory for its workspace. Once a run has written some output, it fails the call instead, so that
 * no fallback starts from changed data. */
#ifndef TGBLAS_OPS_COMMON_DISPATCH_H
#define TGBLAS_OPS_COMMON_DISPATCH_H

#include "../../view/coefficient.h"
#include "../../view/iteration.h"
#include "../../view/workspace.h"

#define TGBLAS_UNAVAILABLE CUBLAS_STATUS_NOT_SUPPORTED

typedef enum {
    TGBLAS_USE_BLAS,
    TGBLAS_PREFER_KERNEL, /* the kernel is faster, and BLAS gives as good an answer */
    TGBLAS_REQUIRE_KERNEL /* BLAS has no such routine, or gives a worse answer */
} tgblas_path;

static inline tgblas_path tgblas_prefer_kernel_if(bool is_faster) {
    return is_faster ? TGBLAS_PREFER_KERNEL : TGBLAS_USE_BLAS;
}

/* The status of run(device, desc). If the call has already failed, nothing runs. */
#define TGBLAS_RUN(call, run, desc)                                                                \
    ((call)->status ? (call)->status : run(&(call)->ctx->device, desc))

/* What a run returns if it cannot reserve its workspace. */
static inline cublasStatus_t tgblas_no_workspace(tgblas_call *call) {
    return tgblas_device_error(&call->ctx->device, TGBLAS_UNAVAILABLE,
                               "out of memory for its workspace");
}

/* `status` is the result of a run that has no fallback: any failure fails the call. */
TGBLAS_NOINLINE void tgblas_require_kernel(tgblas_call *call, cublasStatus_t status) {
    if (status)
        TGBLAS_FAIL(call, status, "%s%s",
                    status == TGBLAS_UNAVAILABLE ? "this needs a kernel, which is unavailable: "
                                                 : "",
                    call->ctx->device.reason);
}

/* `status` is the result of a run on `path`. Returns true if the work is done or the call has
 * failed, and false if the caller should fall back to BLAS. */
static inline bool tgblas_is_handled(tgblas_call *call, tgblas_path path, cublasStatus_t status) {
    if (!status) return true;
    if (status == TGBLAS_UNAVAILABLE && path == TGBLAS_PREFER_KERNEL && tgblas_ok(call))
        return false;
    tgblas_require_kernel(call, status);
    return true;
}

/* A coefficient as a kernel's operand of the given type: one value for each matrix. */
static inline tgblas_operand tgblas_scalar_operand(const tgblas_coefficient *c, tgblas_type type) {
    tgblas_operand operand = tgblas_strided_operand(
        type, c->view.data, 0, 0, tgblas_is_per_matrix(c) ? c->view.batch_stride : 0);
    operand.value = c->value;
    operand.conjugated = (c->view.flags & TGBLAS_CONJUGATED) != 0;
    return operand;
}

/* The same, in the precision in which `operands` are computed. A real coefficient stays real. */
static inline tgblas_operand tgblas_scalar_operand_among(const tgblas_coefficient *c,
                                                         tgblas_type operands) {
    return tgblas_scalar_operand(
        c,
        tgblas_compute_type(tgblas_is_complex(c->view.type) ? operands : tgblas_real_of(operands)));
}

#endif
