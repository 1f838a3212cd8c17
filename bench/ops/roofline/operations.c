/* Each operation of the roofline sweep: its checked call, its cuBLAS calls and its operands. */
#include "operations.h"

#include <stddef.h>

#include "../../common/typed_call.h"

/* clang-format off */

#define LEFT CUBLAS_SIDE_LEFT
#define LOWER CUBLAS_FILL_MODE_LOWER
#define NO_TRANS CUBLAS_OP_N
#define NON_UNIT CUBLAS_DIAG_NON_UNIT
#define PIVOTS_VIEW j->views[PIVOTS].integers
#define INFO_VIEW j->views[INFO].integers

TYPED_CALL(gemm_tgblas,  blas_mat_gemm(gpu, alpha, VIEW(A), VIEW(B), j->beta, VIEW(C)))
TYPED_CALL(gemv_tgblas,  blas_mat_gemv(gpu, alpha, VIEW(A), VIEW(B), j->beta, VIEW(C)))
TYPED_CALL(hemv_tgblas,  blas_mat_hemv(gpu, alpha, VIEW(A), VIEW(B), j->beta, VIEW(C)))
TYPED_CALL(gerc_tgblas,  blas_mat_gerc(gpu, alpha, VIEW(A), VIEW(B), VIEW(C)))
TYPED_CALL(her_tgblas,   blas_mat_her(gpu, REAL_ALPHA, VIEW(A), VIEW(C)))
TYPED_CALL(her2_tgblas,  blas_mat_her2(gpu, alpha, VIEW(A), VIEW(B), VIEW(C)))
TYPED_CALL(hemm_tgblas,  blas_mat_hemm(gpu, LEFT, alpha, VIEW(A), VIEW(B), j->beta, VIEW(C)))
TYPED_CALL(herk_tgblas,  blas_mat_herk(gpu, REAL_ALPHA, VIEW(A), j->beta, VIEW(C)))
TYPED_CALL(her2k_tgblas, blas_mat_her2k(gpu, alpha, VIEW(A), VIEW(B), j->beta, VIEW(C)))
TYPED_CALL(trmv_tgblas,  blas_mat_trmv(gpu, VIEW(A), VIEW(C)))
TYPED_CALL(trmm_tgblas,  blas_mat_trmm(gpu, LEFT, alpha, VIEW(A), VIEW(C)))
TYPED_CALL(geam_tgblas,  blas_mat_geam(gpu, alpha, VIEW(A), j->beta, VIEW(B), VIEW(C)))
TYPED_CALL(dgmm_tgblas,  blas_mat_dgmm(gpu, LEFT, VIEW(A), VIEW(B), VIEW(C)))
TYPED_CALL(dotc_tgblas,  blas_vec_dotc(gpu, VIEW(A), VIEW(B), VIEW(C)))
TYPED_CALL(axpy_tgblas,  blas_vec_axpy(gpu, alpha, VIEW(A), VIEW(C)))
TYPED_CALL(swap_tgblas,  blas_vec_swap(gpu, VIEW(A), VIEW(C)))
TYPED_CALL(rot_tgblas,   const number sine = NUMBER(SINE(j));
                         blas_vec_rot(gpu, VIEW(A), VIEW(C), COSINE, sine))
TYPED_CALL(scal_tgblas,  blas_vec_scal(gpu, alpha, VIEW(C)))
TYPED_CALL(nrm2_tgblas,  blas_vec_nrm2(gpu, VIEW(A), blas_vector((real *)c, count, 1)))

TYPED_CALL(gemm_scalars, blas_mat_gemm(gpu, VIEW(ALPHA), VIEW(A), VIEW(B), j->beta, VIEW(C)))
TYPED_CALL(axpy_scalars, blas_vec_axpy(gpu, VIEW(ALPHA), VIEW(A), VIEW(C)))

TYPED_CALL(trsv_tgblas,     blas_mat_trsv(gpu, VIEW(A), VIEW(C)))
TYPED_CALL(trsm_tgblas,     blas_mat_trsm(gpu, LEFT, 1, VIEW(A), VIEW(C)))
TYPED_CALL(lu_tgblas,       blas_mat_lu(gpu, VIEW(C), PIVOTS_VIEW, INFO_VIEW))
TYPED_CALL(cholesky_tgblas, blas_mat_cholesky(gpu, VIEW(C), INFO_VIEW))
TYPED_CALL(solve_tgblas,    blas_mat_solve(gpu, VIEW(A), VIEW(C), INFO_VIEW))
TYPED_CALL(inverse_tgblas,  blas_mat_inverse(gpu, VIEW(A), VIEW(C), INFO_VIEW))
TYPED_CALL(lstsq_tgblas,    blas_mat_lstsq(gpu, VIEW(A), VIEW(C), INFO_VIEW))

/* The baseline is as few cuBLAS calls as possible: a strided batch, or one call on all the elements,
 * or else a loop over the batch. */

#define STRIDE(name) j->of[name].batch_stride
#define EACH_MATRIX \
    for (int64_t i = 0; i < count; i++, a += STRIDE(A), b += STRIDE(B), c += STRIDE(C))
#define WITH_RESULT_ON_DEVICE(...) \
    (void)cublasSetPointerMode(j->handle, CUBLAS_POINTER_MODE_DEVICE); \
    __VA_ARGS__; \
    (void)cublasSetPointerMode(j->handle, CUBLAS_POINTER_MODE_HOST)

TYPED_CALL(gemm_cublas,
    if (count == 1)
        CUBLAS(gemm, NO_TRANS, NO_TRANS, n, n, n, &alpha, a, n, b, n, &zero, c, n);
    else
        CUBLAS(gemmStridedBatched, NO_TRANS, NO_TRANS, n, n, n, &alpha, a, n, STRIDE(A),
               b, n, STRIDE(B), &zero, c, n, STRIDE(C), count))
TYPED_CALL(gemv_cublas,
    if (count == 1)
        CUBLAS(gemv, NO_TRANS, n, n, &alpha, a, n, b, 1, &zero, c, 1);
    else
        CUBLAS(gemvStridedBatched, NO_TRANS, n, n, &alpha, a, n, STRIDE(A), b, 1, STRIDE(B),
               &zero, c, 1, STRIDE(C), count))

TYPED_CALL(geam_cublas, const number beta = NUMBER(j->beta);
    CUBLAS(geam, NO_TRANS, NO_TRANS, n, n * count, &alpha, a, n, &beta, b, n, c, n))
TYPED_CALL(axpy_cublas, CUBLAS(axpy, n * count, &alpha, a, 1, c, 1))
TYPED_CALL(swap_cublas, CUBLAS(swap, n * count, a, 1, c, 1))
TYPED_CALL(rot_cublas,  const number sine = NUMBER(SINE(j));
                        CUBLAS(rot, n * count, a, 1, c, 1, &(real){COSINE}, &sine))
TYPED_CALL(scal_cublas, CUBLAS(scal, n * count, &alpha, c, 1))

TYPED_CALL(hemv_cublas,  EACH_MATRIX
    CUBLAS_REAL_OR_COMPLEX(symv, hemv, LOWER, n, &alpha, a, n, b, 1, &zero, c, 1))
TYPED_CALL(gerc_cublas,  EACH_MATRIX
    CUBLAS_REAL_OR_COMPLEX(ger, gerc, n, n, &alpha, a, 1, b, 1, c, n))
TYPED_CALL(her_cublas,   EACH_MATRIX
    CUBLAS_REAL_OR_COMPLEX(syr, her, LOWER, n, &(real){REAL_ALPHA}, a, 1, c, n))
TYPED_CALL(her2_cublas,  EACH_MATRIX
    CUBLAS_REAL_OR_COMPLEX(syr2, her2, LOWER, n, &alpha, a, 1, b, 1, c, n))
TYPED_CALL(hemm_cublas,  EACH_MATRIX
    CUBLAS_REAL_OR_COMPLEX(symm, hemm, LEFT, LOWER, n, n, &alpha, a, n, b, n, &zero, c, n))
TYPED_CALL(herk_cublas,  EACH_MATRIX
    CUBLAS_REAL_OR_COMPLEX(syrk, herk, LOWER, NO_TRANS, n, n, &(real){REAL_ALPHA}, a, n,
                           &(real){0}, c, n))
TYPED_CALL(her2k_cublas, EACH_MATRIX
    CUBLAS_REAL_OR_COMPLEX(syr2k, her2k, LOWER, NO_TRANS, n, n, &alpha, a, n, b, n,
                           &(real){0}, c, n))
TYPED_CALL(trmv_cublas,  EACH_MATRIX CUBLAS(trmv, LOWER, NO_TRANS, NON_UNIT, n, a, n, c, 1))
TYPED_CALL(trmm_cublas,  EACH_MATRIX
    CUBLAS(trmm, LEFT, LOWER, NO_TRANS, NON_UNIT, n, n, &alpha, a, n, c, n, c, n))
TYPED_CALL(dgmm_cublas,  EACH_MATRIX CUBLAS(dgmm, LEFT, n, n, a, n, b, 1, c, n))
TYPED_CALL(dotc_cublas,  WITH_RESULT_ON_DEVICE(EACH_MATRIX
    CUBLAS_REAL_OR_COMPLEX(dot, dotc, n, a, 1, b, 1, c)))
TYPED_CALL(nrm2_cublas,  WITH_RESULT_ON_DEVICE(EACH_MATRIX
    CUBLAS_NORM(nrm2, n, a, 1, (real *)j->data[C] + i)))

/* geam's beta multiplies B, so it is not zero although C is not read. */
static void set_beta(job *j) { j->beta = 0.5; }

/* For time_solver, which restores C from the scratch. */
static void save_c(job *j) { copy_async(j->gpu, j->fixture->scratch, j->data[C], j->of[C].bytes); }

#define HERM HERMITIAN
#define ONLY(name) .tgblas = name##_tgblas
#define SOLVES(name) .tgblas = name##_tgblas, .prepare = save_c
#define WITH_INFO [INFO] = {ONE, ONE, OUT | INTEGER}

const roofline_operation roofline_operations[] = {
    /*                         A                  B             C */
    {BATCH, GEMM,  {"gemm",  {{N, N, IN},        {N, N, IN},   {N, N, OUT}},           CALLS(gemm)}},
    {BATCH, GEMV,  {"gemv",  {{N, N, IN},        {N, ONE, IN}, {N, ONE, OUT}},         CALLS(gemv)}},
    {BATCH, HEMV,  {"hemv",  {{N, N, IN | HERM}, {N, ONE, IN}, {N, ONE, OUT}},         CALLS(hemv)}},
    {BATCH, GERC,  {"gerc",  {{N, ONE, IN},      {N, ONE, IN}, {N, N, IN_OUT}},        CALLS(gerc)}},
    {BATCH, HER,   {"her",   {{N, ONE, IN},      {0},          {N, N, IN_OUT | HERM}}, CALLS(her)}},
    {BATCH, HER2,  {"her2",  {{N, ONE, IN},      {N, ONE, IN}, {N, N, IN_OUT | HERM}}, CALLS(her2)}},
    {BATCH, HEMM,  {"hemm",  {{N, N, IN | HERM}, {N, N, IN},   {N, N, OUT}},           CALLS(hemm)}},
    {BATCH, HERK,  {"herk",  {{N, N, IN},        {0},          {N, N, OUT | HERM}},    CALLS(herk)}},
    {BATCH, HER2K, {"her2k", {{N, N, IN},        {N, N, IN},   {N, N, OUT | HERM}},    CALLS(her2k)}},
    {BATCH, TRMV,  {"trmv",  {{N, N, IN | TRIANGULAR}, {0},    {N, ONE, IN_OUT}},      CALLS(trmv)}},
    {BATCH, TRMM,  {"trmm",  {{N, N, IN | TRIANGULAR}, {0},    {N, N, IN_OUT}},        CALLS(trmm)}},
    {BATCH, GEAM,  {"geam",  {{N, N, IN},        {N, N, IN},   {N, N, OUT}}, CALLS(geam), set_beta}},
    {BATCH, DGMM,  {"dgmm",  {{N, N, IN},        {N, ONE, IN}, {N, N, OUT}},           CALLS(dgmm)}},
    {BATCH, DOTC,  {"dotc",  {{N, ONE, IN},      {N, ONE, IN}, {ONE, ONE, OUT}},       CALLS(dotc)}},
    {BATCH, AXPY,  {"axpy",  {{N, ONE, IN},      {0},          {N, ONE, IN_OUT}},      CALLS(axpy)}},
    {BATCH, SWAP,  {"swap",  {{N, ONE, IN_OUT},  {0},          {N, ONE, IN_OUT}},      CALLS(swap)}},
    {BATCH, ROT,   {"rot",   {{N, ONE, IN_OUT},  {0},          {N, ONE, IN_OUT}},      CALLS(rot)}},
    {BATCH, SCAL,  {"scal",  {{0},               {0},          {N, ONE, IN_OUT}},      CALLS(scal)}},
    {BATCH, NRM2,  {"nrm2",  {{N, ONE, IN},      {0},          {ONE, ONE, OUT | REAL}}, CALLS(nrm2)}},

    {VARIANT, GEMM, {"gemm-oblong",
        {{N, HALF_N, IN}, {HALF_N, THREE_QUARTERS_N, IN}, {N, THREE_QUARTERS_N, OUT}}, ONLY(gemm)}},
    {VARIANT, GEMM, {"gemm-padded",
        {{N, N, IN | PADDED}, {N, N, IN | PADDED}, {N, N, IN_OUT | PADDED}}, ONLY(gemm)}},
    {VARIANT, GEAM, {"geam-padded",
        {{N, N, IN | PADDED}, {N, N, IN | PADDED}, {N, N, OUT}}, ONLY(geam), .prepare = set_beta}},
    {VARIANT, GEMM, {"gemm-shared", {{N, N, IN | SHARED}, {N, N, IN}, {N, N, OUT}}, ONLY(gemm)}},
    {VARIANT, AXPY, {"axpy-shared", {{N, ONE, IN | SHARED}, {0}, {N, ONE, IN_OUT}}, ONLY(axpy)}},
    {VARIANT, GEMM, {"gemm-scalars",
        {{N, N, IN}, {N, N, IN}, {N, N, OUT}, {ONE, ONE, IN}}, .tgblas = gemm_scalars}},
    {VARIANT, AXPY, {"axpy-scalars",
        {{N, ONE, IN}, {0}, {N, ONE, IN_OUT}, {ONE, ONE, IN}}, .tgblas = axpy_scalars}},

    {TALL, GEMV, {"tall-Ax",  {{K, N, IN},           {N, ONE, IN}, {K, ONE, OUT}},      ONLY(gemv)}},
    {TALL, GEMV, {"tall-AHx", {{K, N, IN | ADJOINT}, {K, ONE, IN}, {N, ONE, OUT}},      ONLY(gemv)}},
    {TALL, GEMM, {"tall-AW",  {{K, N, IN},           {N, N, IN},   {K, N, OUT}},        ONLY(gemm)}},
    {TALL, GEMM, {"tall-AHB", {{K, N, IN | ADJOINT}, {K, N, IN},   {N, N, OUT}},        ONLY(gemm)}},
    {TALL, HERK, {"tall-AHA", {{K, N, IN | ADJOINT}, {0},          {N, N, OUT | HERM}}, ONLY(herk)}},

    {BAND, GEMV, {"band-gemv", {{N, K, IN | BANDED}, {K, ONE, IN}, {K, ONE, OUT}}, ONLY(gemv)}},
    {BAND, HEMV, {"band-hemv",
        {{HALF_N, K, IN | BANDED | HERM}, {K, ONE, IN}, {K, ONE, OUT}}, ONLY(hemv)}},

    {SOLVER, TRSV, {"trsv", {{N, N, IN | TRIANGULAR | DOMINANT}, {0}, {N, ONE, IN_OUT}}, SOLVES(trsv)}},
    {SOLVER, TRSM, {"trsm", {{N, N, IN | TRIANGULAR | DOMINANT}, {0}, {N, N, IN_OUT}}, SOLVES(trsm)}},
    {SOLVER, LU, {"lu",
        {[C] = {N, N, IN_OUT}, [PIVOTS] = {N, ONE, OUT | INTEGER}, WITH_INFO}, SOLVES(lu)}},
    {SOLVER, CHOLESKY, {"cholesky",
        {[C] = {N, N, IN_OUT | HERM | DOMINANT}, WITH_INFO}, SOLVES(cholesky)}},
    {SOLVER, SOLVE,   {"solve",   {{N, N, IN}, {0}, {N, ONE, IN_OUT}, WITH_INFO}, SOLVES(solve)}},
    {SOLVER, INVERSE, {"inverse", {{N, N, IN}, {0}, {N, N, OUT},      WITH_INFO}, SOLVES(inverse)}},
    {SOLVER, LSTSQ,   {"lstsq",   {{N, N, IN}, {0}, {N, ONE, IN_OUT}, WITH_INFO}, SOLVES(lstsq)}},
    {SOLVER, LSTSQ,   {"lstsq-tall",
        {{TWICE_N, N, IN}, {0}, {TWICE_N, ONE, IN_OUT}, WITH_INFO}, SOLVES(lstsq)}},
};

/* clang-format on */

const int32_t roofline_operation_count = COUNT_OF(roofline_operations);

const roofline_operation *operation_named(const char *name) {
    int32_t i = 0;
    while (i < roofline_operation_count && strcmp(roofline_operations[i].op.name, name) != 0) i++;
    require(i < roofline_operation_count, name);
    return &roofline_operations[i];
}

const roofline_operation *entry_of(const problem *p) {
    return (const roofline_operation *)((const char *)p->op - offsetof(roofline_operation, op));
}
