/* What the product kernels share: the meaning of a tgblas_structure, element by element. A kernel
 * that knows the structure while it is compiled loses nothing by these tests. */
#ifndef TGBLAS_OPS_GEMM_KERNEL_STRUCTURE_H
#define TGBLAS_OPS_GEMM_KERNEL_STRUCTURE_H

#include "../../backend/cuda/jit/indices.h"

TGBLAS_SOURCE(tgblas_product_source, {
    enum { C, A, B, ALPHA, BETA };
    using T = decltype(widen(Operand<C>()));

    template <class I> bool is_stored_in_a(int structure, I i, I j) {
        return !(structure & TGBLAS_A_LOWER && i < j) && !(structure & TGBLAS_A_UPPER && i > j);
    }
    template <class I> bool is_in_a(int structure, I i, I j) {
        return structure & TGBLAS_A_SYMMETRIC || is_stored_in_a(structure, i, j);
    }
    template <class I> bool is_in_c(int structure, I i, I j) {
        return !(structure & TGBLAS_C_LOWER && i < j) && !(structure & TGBLAS_C_UPPER && i > j);
    }

    T real_if(bool yes, T a) { return yes ? convert<T>(re(a)) : a; }

    /* stored(i, j) reads one. */
    template <class I, class Stored> T element_of_a(int structure, I i, I j, Stored stored) {
        if (structure & TGBLAS_A_UNIT && i == j) return convert<T>(1.0F);
        if (!(structure & TGBLAS_A_SYMMETRIC)) return stored(i, j);
        const bool hermitian = structure & TGBLAS_HERMITIAN;
        return real_if(hermitian && i == j,
                       conj_if(hermitian && i < j, stored(i < j ? j : i, i < j ? i : j)));
    }

    template <int I> T read(const Operands &operands, int64_t i, int64_t j, int64_t k) {
        return widen(operands.maybe_conj<I>(*operands.at<I, Index>(i, j, k)));
    }

    struct Scalars {
        T alpha, beta;

        Scalars(const Operands &operands, int64_t k)
            : alpha(convert<T>(operands.value<ALPHA>(k))),
              beta(convert<T>(operands.value<BETA>(k))) {}

        /* BLAS's quick return: alpha 0 and beta 1 leave a Hermitian diagonal's imaginary part. */
        bool keep_diagonal(int structure) const {
            return structure & TGBLAS_HERMITIAN && structure & TGBLAS_C_TRIANGLE &&
                   is_zero(alpha) && re(beta) == 1;
        }

        /* The new element of c. `mirror` is the sum at the other side of the diagonal. */
        Operand<C> outcome(int structure, bool on_diagonal, T sum, T mirror, T c) const {
            const bool hermitian = structure & TGBLAS_HERMITIAN,
                       is_real = hermitian && structure & TGBLAS_C_TRIANGLE && on_diagonal;
            c = real_if(is_real, c);
            update(c, alpha, sum, beta);
            if (structure & TGBLAS_RANK_2K && !is_zero(alpha))
                c = c + conj_if(hermitian, alpha * mirror);
            return convert<Operand<C>>(real_if(is_real, c));
        }
    };
})

/* The first pieces of a product kernel, and its operands. */
#define TGBLAS_GEMM_FRAGMENTS                                                                      \
    TGBLAS_INDEX_FRAGMENTS, tgblas_shuffle_source(), tgblas_structure_source(),                    \
        tgblas_product_source()
#define TGBLAS_GEMM_OPERANDS(desc)                                                                 \
    { (desc)->c, (desc)->a, (desc)->b, (desc)->alpha, (desc)->beta }

static inline tgblas_constant tgblas_index_for(const tgblas_gemm_desc *w) {
    return tgblas_index_type(
        tgblas_fits_int32(&w->c, w->m, w->n, w->count) &&
        tgblas_fits_int32(&w->a, w->m, w->k, w->count) &&
        (w->structure & TGBLAS_NO_B || tgblas_fits_int32(&w->b, w->k, w->n, w->count)));
}

#endif
