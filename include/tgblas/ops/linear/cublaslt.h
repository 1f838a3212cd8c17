/* A product, a bias and an activation in one cuBLASLt call. Choosing an algorithm takes longer than
 * a small product, so the context caches the latest plans: Lt's descriptors with their algorithm.
 * The descriptors are stored by value and need no destructor, so blas_destroy needs no libcublasLt.
 */
#ifndef TGBLAS_OPS_LINEAR_CUBLASLT_H
#define TGBLAS_OPS_LINEAR_CUBLASLT_H

#include <cublasLt.h>

#include "../../backend/cuda/pool.h"
#include "../../backend/cuda/tuning.h"
#include "../../backend/gemm_args.h"
#include "../elementwise/desc.h"

/* C = activation(op(A) op(B) + bias + C), without the bias if it is NULL, and without C unless
 * adds_c. The bias is a contiguous column of C's type, aligned to 16 bytes. */
typedef struct {
    tgblas_gemm_args product;
    tgblas_type type; /* of A and B */
    const void *bias;
    tgblas_map_op activation;
    bool adds_c, tf32;
} tgblas_lt_desc;

/* All that the choice of algorithm depends on: the descriptor, with alignments for its addresses.
 */
typedef struct {
    int64_t m, n, k, count, type, c_type, transa, transb, epilogue, adds_c, tf32, bias_alignment;
    int64_t ld[3], stride[3], alignment[3];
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
    key.type = desc->type;
    key.c_type = args->c_type;
    key.transa = args->transa;
    key.transb = args->transb;
    key.epilogue = epilogue ? epilogue : (int64_t)CUBLASLT_EPILOGUE_DEFAULT;
    key.adds_c = desc->adds_c;
    key.tf32 = desc->tf32;
    key.bias_alignment = tgblas_alignment_of((int64_t)(uintptr_t)desc->bias);
    const tgblas_strided_matrices *const operands[] = {&args->a, &args->b, &args->c};
    for (int32_t i = 0; i < 3; i++) {
        key.ld[i] = operands[i]->ld;
        key.stride[i] = operands[i]->stride;
        key.alignment[i] = tgblas_alignment_of(
            (int64_t)(uintptr_t)operands[i]->data |
            (key.ld[i] | key.stride[i]) * tgblas_size_of(i < 2 ? desc->type : args->c_type));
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
        status = cublasLtMatrixLayoutInit(
            &plan->layout[i], tgblas_data_type((tgblas_type)(i < 2 ? key->type : key->c_type)),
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
    const float one = 1, beta = desc->adds_c ? 1 : 0;
    void *C = tgblas_at(args->c_type, args->c.data, 0);
    TGBLAS_LT_SET(status, MatmulDesc, &plan->operation, CUBLASLT_MATMUL_DESC_BIAS_POINTER,
                  uintptr_t, desc->bias);
    if (!status)
        status =
            cublasLtMatmul((cublasLtHandle_t)device->handle, &plan->operation, &one, args->a.data,
                           &plan->layout[0], args->b.data, &plan->layout[1], &beta, C,
                           &plan->layout[2], C, &plan->layout[2], &plan->heuristic.algo,
                           device->cublas_workspace, workspace, tgblas_device_stream(device));
    return tgblas_from_cublas(device, status);
}

#endif
