/* Products of FP8 or int8_t matrices, for any layout, size and scalars. Each back end supplies a
 * restricted gemm, tgblas_run_8bit_gemm(call, p):
 *
 *   - p has one alpha and one beta, which are 1 and 0 for int8_t.
 *   - C is column-major. Each of its columns starts at a multiple of TGBLAS_8BIT_ALIGNMENT bytes,
 *     and may be written up to the next such multiple.
 *   - It returns false, with C unchanged, if it has no FP8 gemm for these operands. */
#ifndef TGBLAS_OPS_GEMM_EIGHT_BIT_H
#define TGBLAS_OPS_GEMM_EIGHT_BIT_H

#include "blas.h"
#if TGBLAS_HAS_KERNELS
#include "cuda_8bit.h"
#else
#include "host_8bit.h"
#endif

/* The largest k whose sums cannot overflow an int, rounded down to a multiple of 128. cuBLAS does
 * not say what an overflow gives, so a longer k is cut into chunks, whose products the epilogue
 * adds. */
enum { TGBLAS_INT8_MAX_TERMS = (1 << 17) - 128 };

/* A copy of v in half, which holds every FP8 number exactly. It keeps v's order. */
static inline tgblas_view tgblas_copy_as_half(tgblas_call *call, const tgblas_view *v) {
    const tgblas_view copy =
        tgblas_should_transpose(v, v)
            ? tgblas_transposed(tgblas_temporary(call, TGBLAS_H, v->cols, v->rows, v->count))
            : tgblas_temporary(call, TGBLAS_H, v->rows, v->cols, v->count);
    tgblas_copy_view(call, v, &copy);
    return copy;
}

/* Whether C must be computed from a temporary product, however C is laid out. cuBLAS does not
 * document how it scales integers, has one alpha and beta for a batch, and has no bfloat16 product
 * of halves. */
static inline bool tgblas_needs_epilogue(const tgblas_product *p) {
    if (p->C.type == TGBLAS_INT)
        return !tgblas_is_on_host(&p->alpha.view) || p->alpha.value.re != 1 ||
               !tgblas_is_known_zero(&p->beta);
    return tgblas_has_per_matrix_scalars(p) || (p->A.type == TGBLAS_H && p->C.type == TGBLAS_B);
}

/* One gemm on 8-bit or half inputs. It writes C if it can. Otherwise it writes a temporary, which
 * is copied to C, or from which an epilogue computes C. Returns false if there is no FP8 gemm. */
TGBLAS_NOINLINE bool tgblas_gemm_with_epilogue(tgblas_call *call, const tgblas_product *p) {
    const tgblas_view *C = &p->C;
    const bool needs_epilogue = tgblas_needs_epilogue(p),
               in_place = !needs_epilogue && (p->A.type == TGBLAS_H ||
                                              tgblas_has_aligned_columns(C, TGBLAS_8BIT_ALIGNMENT)),
               has_epilogue = needs_epilogue || (!in_place && !tgblas_is_known_zero(&p->beta));
    tgblas_product gemm = *p;
    if (has_epilogue) gemm.alpha = tgblas_by_value(1), gemm.beta = tgblas_by_value(0);
    if (!in_place) {
        const tgblas_type type = has_epilogue ? tgblas_compute_type(C->type) : C->type;
        gemm.C =
            tgblas_temporary(call, type, tgblas_aligned_rows(type, C->rows, TGBLAS_8BIT_ALIGNMENT),
                             C->cols, C->count);
        gemm.C.rows = C->rows;
    }
    const tgblas_view product = gemm.C;
    if (p->A.type == TGBLAS_H)
        tgblas_gemm_by_blas(call, &gemm.alpha, &gemm.A, &gemm.B, &gemm.beta, &gemm.C);
    else if (!tgblas_run_8bit_gemm(call, &gemm))
        return false;

    if (has_epilogue)
        tgblas_require_kernel(call, tgblas_map_combine(call, &p->alpha, &product, &p->beta, C, C));
    else if (!in_place)
        tgblas_copy_view(call, &product, C);
    return true;
}

/* C = alpha A B + beta C */
TGBLAS_NOINLINE void tgblas_8bit_product(tgblas_call *call, tgblas_product p) {
    if (tgblas_is_quick_return(&p.alpha, p.A.cols, &p.beta)) return;
    tgblas_normalise_zero_product(&p.alpha, &p.A.cols);
    const int64_t k = p.A.cols;
    if (!k) {
        tgblas_require_kernel(call, tgblas_map_combine(call, &p.alpha, &p.C, &p.beta, &p.C, &p.C));
        return;
    }
    /* A 1 x n C is both row- and column-major. Transpose it if that gives an aligned column. */
    const tgblas_view transposed = tgblas_transposed(p.C);
    if (tgblas_should_transpose(&p.C, &p.C) ||
        tgblas_has_aligned_columns(&transposed, TGBLAS_8BIT_ALIGNMENT))
        tgblas_transpose_product(&p.A, &p.B, &p.C);

    const tgblas_workspace_mark mark = tgblas_mark_workspace(call);
    if (tgblas_is_fp8(p.A.type)) {
        if (tgblas_gemm_with_epilogue(call, &p)) return;
        tgblas_release_workspace(call, mark);
        p.A = tgblas_copy_as_half(call, &p.A);
        p.B = tgblas_copy_as_half(call, &p.B);
        tgblas_gemm_with_epilogue(call, &p);
        return;
    }
    tgblas_product chunk = p;
    for (int64_t first = 0; first < k && tgblas_ok(call); first += TGBLAS_INT8_MAX_TERMS) {
        const int64_t terms = tgblas_min(k - first, TGBLAS_INT8_MAX_TERMS);
        chunk.A = tgblas_submatrix(p.A, 0, first, p.A.rows, terms);
        chunk.B = tgblas_submatrix(p.B, first, 0, terms, p.B.cols);
        tgblas_gemm_with_epilogue(call, &chunk);
        tgblas_release_workspace(call, mark);
        chunk.beta = tgblas_by_value(1);
    }
}

#endif
