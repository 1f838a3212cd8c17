/* The groups of QR, eigh, SVD, pinv and determinants, with all their outputs: batches, single
 * matrices, and tall or large ones. Each runs through the roofline sweep. */
#include "../../common/groups.h"

#include <math.h>

#include "../../common/typed_call.h"
#include "../roofline/sweep.h"
#include "baseline.h"

/* clang-format off */

#define INFO_VIEW j->views[INFO].integers
#define VALUES REAL_VIEW(ALPHA)

TYPED_CALL(qr_tgblas,      blas_mat_qr(gpu, VIEW(A), VIEW(C), VIEW(B)))
TYPED_CALL(eigh_tgblas,    blas_mat_eigh(gpu, VIEW(A), VALUES, VIEW(C), INFO_VIEW))
TYPED_CALL(svd_tgblas,     blas_mat_svd(gpu, VIEW(A), VIEW(C), VALUES, VIEW(B), INFO_VIEW))
TYPED_CALL(pinv_tgblas,    blas_mat_pinv(gpu, VIEW(A), 0, VIEW(C), INFO_VIEW))
TYPED_CALL(det_tgblas,     blas_mat_det(gpu, VIEW(A), VIEW(C)))
TYPED_CALL(slogdet_tgblas, blas_mat_slogdet(gpu, VIEW(A), VIEW(C), VALUES))

/* A standard normal matrix has a determinant near the root of n!, which soon overflows. This scale
 * brings it near 1. */
TYPED_CALL(scale_down, const double scale = sqrt(exp(1) / (double)(n * j->of[A].parts));
                       blas_scal(gpu, n * n * count, (real)scale, a, 1))
static void avoid_overflow(job *j) { scale_down[j->p.type](j); }

#define WITH_VALUES [ALPHA] = {N, ONE, OUT | REAL}
#define WITH_INFO [INFO] = {ONE, ONE, OUT | INTEGER}
#define OPERATION(routine, name, call, ...) \
    {DECOMPOSITION, routine, {name, {__VA_ARGS__}, .tgblas = call##_tgblas}}

/* A square and a tall form of each operation that has both. */
static const roofline_operation
    /*                                             A           B            C */
    qr        = OPERATION(QR,   "qr",        qr,   {N, N, IN}, {N, N, OUT}, {N, N, OUT}),
    qr_tall   = OPERATION(QR,   "qr-tall",   qr,   {K, N, IN}, {N, N, OUT}, {K, N, OUT}),
    svd       = OPERATION(SVD,  "svd",       svd,  {N, N, IN}, {N, N, OUT}, {N, N, OUT}, WITH_VALUES, WITH_INFO),
    svd_tall  = OPERATION(SVD,  "svd-tall",  svd,  {K, N, IN}, {N, N, OUT}, {K, N, OUT}, WITH_VALUES, WITH_INFO),
    pinv      = OPERATION(PINV, "pinv",      pinv, {N, N, IN}, {0},         {N, N, OUT}, WITH_INFO),
    pinv_tall = OPERATION(PINV, "pinv-tall", pinv, {K, N, IN}, {0},         {N, K, OUT}, WITH_INFO),
    eigh      = OPERATION(EIGH, "eigh", eigh, {N, N, IN | HERMITIAN}, {0},  {N, N, OUT}, WITH_VALUES, WITH_INFO),
    slogdet   = OPERATION(SLOGDET, "slogdet", slogdet, {N, N, IN}, {0}, {ONE, ONE, OUT}, {ONE, ONE, OUT | REAL}),
    det       = {DECOMPOSITION, DET,
                 {"det", {{N, N, IN}, {0}, {ONE, ONE, OUT}}, .tgblas = det_tgblas, .prepare = avoid_overflow}};

/* clang-format on */

static const roofline_operation *const square[] = {&svd, &eigh, &qr, &pinv, &det, &slogdet};

/* On a GPU, eigh, SVD and pinv of a larger matrix call cuSOLVER, and a full batch takes too long.
 */
enum { LARGEST_SMALL = 64, CUSOLVER_BATCH = 256 };

static bool needs_cusolver(const problem *p) {
    const routine which = entry_of(p)->routine;
    return p->n > LARGEST_SMALL && (which == EIGH || which == SVD || which == PINV);
}

static void add_both_layouts(problem p) {
#if defined(TGBLAS_HOST)
    if (largest_operand_bytes(&p) > 64 * MIB) return; /* it would take minutes */
#elif !defined(TGBLAS_CUSOLVER)
    if (needs_cusolver(&p)) return;
#endif
    if (needs_cusolver(&p)) p.count = min64(p.count, CUSOLVER_BATCH);
    add_point(p);
    p.row_major = true;
    add_point(p);
}

void bench_decompositions(void) {
    /* Each size is a kernel to compile, so only QR, eigh and SVD of floats get the long list. */
    static const int64_t many[] = {2,  3,  4,  5,  6,  8,  11, 13,  16, 17,
                                   22, 27, 32, 33, 48, 57, 64, 128, 0},
                         few[] = {3, 8, 32, 64, 0};
    for (int32_t i = 0; i < COUNT_OF(square); i++)
        for (element_type type = FLOAT; type < TYPES; type++) {
            const routine which = square[i]->routine;
            const bool in_full = type == FLOAT && (which == QR || which == EIGH || which == SVD);
            for (const int64_t *n = sizes_or(in_full ? many : few); *n; n++)
                add_both_layouts(largest_problem(square[i], type, false, *n, operand_bytes()));
        }
    run_sweep(add_decomposition_baseline);
}

void bench_single_decompositions(void) {
    static const int64_t sizes[] = {8, 32, 64, 200, 1000, 0};
    for (int32_t i = 0; i < COUNT_OF(square); i++)
        for (element_type type = FLOAT; type < TYPES; type++)
            for (const int64_t *n = sizes_or(sizes); *n; n++)
                add_both_layouts((problem){&square[i]->op, type, *n, .count = 1});
    run_sweep(add_decomposition_baseline);
}

/* Whether the arguments name this number of columns, or name none. */
static bool is_wanted_size(int64_t n) {
    const int64_t itself[] = {n, 0}, *size = sizes_or(itself);
    while (*size && *size != n) size++;
    return *size != 0;
}

void bench_large_decompositions(void) {
    static const struct {
        const roofline_operation *entry;
        int64_t cols, tall_rows;
    } shapes[] = {
        {&qr_tall, 16, 1 << 20},  {&qr_tall, 64, 32768}, {&qr_tall, 256, 200000},
        {&qr, 2048, 0},           {&qr, 8192, 0},        {&svd_tall, 2000, 5000},
        {&pinv_tall, 2000, 5000}, {&eigh, 2000, 0},
    };
    for (int32_t i = 0; i < COUNT_OF(shapes); i++)
        for (element_type type = FLOAT; type < TYPES; type++)
            if (is_wanted_size(shapes[i].cols))
                add_both_layouts((problem){&shapes[i].entry->op, type, shapes[i].cols,
                                           shapes[i].tall_rows, .count = 1});
    run_sweep(add_decomposition_baseline);
}
