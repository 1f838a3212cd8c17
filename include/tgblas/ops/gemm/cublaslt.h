/* A product, a bias and an activation in one cuBLASLt call. Choosing an algorithm takes longer than
 * a small product, so the context caches the latest plans: Lt's descriptors with their algorithm.
 * The descriptors are stored by value and need no destructor, so blas_destroy needs no libcublasLt.
 */
#ifndef TGBLAS_OPS_GEMM_CUBLASLT_H
#define TGBLAS_OPS_GEMM_CUBLASLT_H

#include <cublasLt.h>

#include "../../backend/cuda/pool.h"
#include "../../backend/cuda/tuning.h"
#include "../../backend/gemm_args.h"
#include "../common/scalars.h"

/* C = activation(alpha op(A) op(B) + bias + beta C), without the bias if it is NULL. The bias is a
 * contiguous column of C's type, aligned to 16 bytes. */
typedef struct {
    tgblas_gemm_args product;
    tgblas_scalars scalars;
    const void *bias;
    tgblas_map_op activation;
    bool tf32;
} tgblas_lt_desc;

/* All that the choice of algorithm depends on: the descriptor, with alignments for its addresses.
 */
typedef struct {
    int64_t m, n, k, count, transa, transb, epilogue, pointer_mode, tf32, bias_alignment;
    int64_t type[3], ld[3], stride[3], alignment[3];
} tgblas_plan_key;

typedef struct tgblas_plan {
    tgblas_plan_key key;
    uint64_t last_use;     /* 0: an empty slot */
    cublasStatus_t status; /* of the heuristic; any failure but NOT_SUPPORTED is retried */
    cublasLtMatmulDescOpaque_t operation;
    cublasLtMatrixLayoutOpaque_t layout[3];
    cublasLtMatmulHeuristicResult_t heuristic;
} tgblas_plan;

/* The largest power of two, up to 256, that divides `bits`. */
static inline int64_t tgblas_alignment_of(int64_t bits) { return (bits | 256) & -(bits | 256); }

static inline tgblas_plan_key tgblas_key_for(const tgblas_lt_desc *desc) {
    const tgblas_gemm_args *args = &desc->product;
    const int64_t activation = desc->activation == TGBLAS_MAP_RELU   ? CUBLASLT_EPILOGUE_RELU
                               : desc->activation == TGBLAS_MAP_GELU ? CUBLASLT_EPILOGUE_GELU
                                                                     : 0;
    const int64_t epilogue = activation | (desc->bias ? CUBLASLT_EPILOGUE_BIAS : 0);
    tgblas_plan_key key;
    key.m = args->m;
    key.n = args->n;
    key.k = args->k;
    key.count = args->count;
    key.transa = args->transa;
    key.transb = args->transb;
    key.epilogue = epilogue ? epilogue : (int64_t)CUBLASLT_EPILOGUE_DEFAULT;
    key.pointer_mode = desc->scalars.alpha.passing == TGBLAS_BY_VALUE
                           ? CUBLASLT_POINTER_MODE_HOST
                           : CUBLASLT_POINTER_MODE_DEVICE;
    key.tf32 = desc->tf32;
    key.bias_alignment = tgblas_alignment_of((int64_t)(uintptr_t)desc->bias);
    const tgblas_strided_matrices *const operands[] = {&args->a, &args->b, &args->c};
    for (int32_t i = 0; i < 3; i++) {
        key.type[i] = operands[i]->type;
        key.ld[i] = operands[i]->ld;
        key.stride[i] = operands[i]->stride;
        key.alignment[i] =
            tgblas_alignment_of((int64_t)(uintptr_t)operands[i]->data |
                                (key.ld[i] | key.stride[i]) * tgblas_size_of(operands[i]->type));
    }
    return key;
}

/* Sets an attribute of one of Lt's objects, unless an earlier step has failed. */
#define TGBLAS_LT_SET(status, kind, object, attribute, T, value)                                   \
    do {                                                                                           \
        const T setting = (T)(value);                                                              \
        if (!(status))                                                                             \
            (status) = cublasLt##kind##SetAttribute(object, attribute, &setting, sizeof setting);  \
    } while (0)

static inline cublasStatus_t tgblas_describe_plan(tgblas_plan *plan, const void *bias) {
    const tgblas_plan_key *key = &plan->key;
    cublasStatus_t status = cublasLtMatmulDescInit(
        &plan->operation, key->tf32 ? CUBLAS_COMPUTE_32F_FAST_TF32 : CUBLAS_COMPUTE_32F,
        CUDA_R_32F);
    TGBLAS_LT_SET(status, MatmulDesc, &plan->operation, CUBLASLT_MATMUL_DESC_POINTER_MODE, int32_t,
                  key->pointer_mode);
    TGBLAS_LT_SET(status, MatmulDesc, &plan->operation, CUBLASLT_MATMUL_DESC_TRANSA, int32_t,
                  key->transa);
    TGBLAS_LT_SET(status, MatmulDesc, &plan->operation, CUBLASLT_MATMUL_DESC_TRANSB, int32_t,
                  key->transb);
    TGBLAS_LT_SET(status, MatmulDesc, &plan->operation, CUBLASLT_MATMUL_DESC_EPILOGUE, uint32_t,
                  key->epilogue);
    TGBLAS_LT_SET(status, MatmulDesc, &plan->operation, CUBLASLT_MATMUL_DESC_BIAS_POINTER,
                  uintptr_t, bias);
    const int64_t rows[] = {key->m, key->k, key->m}, cols[] = {key->k, key->n, key->n};
    const bool untransposed[] = {key->transa == CUBLAS_OP_N, key->transb == CUBLAS_OP_N, true};
    for (int32_t i = 0; i < 3 && !status; i++) {
        status =
            cublasLtMatrixLayoutInit(&plan->layout[i], tgblas_data_type((tgblas_type)key->type[i]),
                                     (uint64_t)(untransposed[i] ? rows[i] : cols[i]),
                                     (uint64_t)(untransposed[i] ? cols[i] : rows[i]), key->ld[i]);
        TGBLAS_LT_SET(status, MatrixLayout, &plan->layout[i], CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT,
                      int32_t, key->count);
        TGBLAS_LT_SET(status, MatrixLayout, &plan->layout[i],
                      CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET, int64_t, key->stride[i]);
    }
    return status;
}

/* Unless it is told, Lt assumes that every operand is aligned to 256 bytes. */
static inline cublasStatus_t tgblas_choose_algorithm(cublasLtHandle_t lt, tgblas_plan *plan) {
    const int64_t *alignment = plan->key.alignment;
    cublasLtMatmulPreferenceOpaque_t preference;
    cublasStatus_t status = cublasLtMatmulPreferenceInit(&preference);
    TGBLAS_LT_SET(status, MatmulPreference, &preference, CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES,
                  uint64_t, TGBLAS_CUBLAS_WORKSPACE_BYTES);
    TGBLAS_LT_SET(status, MatmulPreference, &preference, CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK,
                  uint32_t, CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE);
    TGBLAS_LT_SET(status, MatmulPreference, &preference, CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES,
                  uint32_t, alignment[0]);
    TGBLAS_LT_SET(status, MatmulPreference, &preference, CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_B_BYTES,
                  uint32_t, alignment[1]);
    TGBLAS_LT_SET(status, MatmulPreference, &preference, CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_C_BYTES,
                  uint32_t, alignment[2]);
    TGBLAS_LT_SET(status, MatmulPreference, &preference, CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES,
                  uint32_t, alignment[2]);
    int found = 0;
    if (!status)
        status = cublasLtMatmulAlgoGetHeuristic(
            lt, &plan->operation, &plan->layout[0], &plan->layout[1], &plan->layout[2],
            &plan->layout[2], &preference, 1, &plan->heuristic, &found);
    return status || found ? status : CUBLAS_STATUS_NOT_SUPPORTED;
}

/* The cached plan, or else a new one in place of the least recently used. */
static inline tgblas_plan *tgblas_plan_for(tgblas_device *device, const tgblas_lt_desc *desc) {
    const tgblas_plan_key key = tgblas_key_for(desc);
    tgblas_plan *oldest = device->plans, *plan = NULL;
    for (tgblas_plan *p = device->plans; p < device->plans + TGBLAS_LT_CACHED_PLANS && !plan; p++) {
        if (p->last_use && !memcmp(&p->key, &key, sizeof key)) plan = p;
        if (p->last_use < oldest->last_use) oldest = p;
    }
    if (!plan || (plan->status && plan->status != CUBLAS_STATUS_NOT_SUPPORTED)) {
        if (!plan) plan = oldest;
        plan->key = key;
        plan->status = tgblas_describe_plan(plan, desc->bias);
        if (!plan->status)
            plan->status = tgblas_choose_algorithm((cublasLtHandle_t)device->handle, plan);
    }
    plan->last_use = ++device->plan_uses;
    return plan;
}

/* Some of Lt's kernels index a tile, of up to 512 columns, with 32 bits. */
static inline bool tgblas_overflows_lt(const tgblas_gemm_args *args) {
    const int64_t columns[] = {args->transa ? args->m : args->k, args->transb ? args->k : args->n,
                               args->n},
                  ld[] = {args->a.ld, args->b.ld, args->c.ld};
    for (int32_t i = 0; i < 3; i++)
        if (tgblas_min(columns[i], 512) * ld[i] > INT32_MAX / (int64_t)sizeof(float)) return true;
    return false;
}

/* cuBLAS's manual lets its handle serve as Lt's. */
static inline cublasStatus_t tgblas_run_lt_matmul(tgblas_device *device,
                                                  const tgblas_lt_desc *desc) {
    const tgblas_gemm_args *args = &desc->product;
    if (!device->plans)
        device->plans = (tgblas_plan *)calloc(TGBLAS_LT_CACHED_PLANS, sizeof(tgblas_plan));
    tgblas_plan *plan = device->plans && args->count <= INT32_MAX && !tgblas_overflows_lt(args)
                            ? tgblas_plan_for(device, desc)
                            : NULL;
    const size_t workspace = plan && !plan->status ? plan->heuristic.workspaceSize : 0;
    if (!plan || plan->status || (workspace && tgblas_need_cublas_workspace(device)))
        return tgblas_device_error(device, CUBLAS_STATUS_NOT_SUPPORTED,
                                   "cuBLASLt has no algorithm or no workspace for this");

    cublasStatus_t status = CUBLAS_STATUS_SUCCESS;
    tgblas_scalars scalars = desc->scalars;
    tgblas_prepare_host_scalar(&scalars.alpha, args->c.type);
    tgblas_prepare_host_scalar(&scalars.beta, args->c.type);
    void *C = tgblas_at(args->c.type, args->c.data, 0);
    TGBLAS_LT_SET(status, MatmulDesc, &plan->operation, CUBLASLT_MATMUL_DESC_BIAS_POINTER,
                  uintptr_t, desc->bias);
    if (!status)
        status = cublasLtMatmul((cublasLtHandle_t)device->handle, &plan->operation,
                                scalars.alpha.at, args->a.data, &plan->layout[0], args->b.data,
                                &plan->layout[1], scalars.beta.at, C, &plan->layout[2], C,
                                &plan->layout[2], &plan->heuristic.algo, device->cublas_workspace,
                                workspace, tgblas_device_stream(device));
    return tgblas_from_cublas(device, status);
}

#endif
