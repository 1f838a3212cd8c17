/* What all the gemm kernels share: their operands, their epilogue, and the meaning of the
 * tgblas_structure flags for one element. The flags turn c = alpha a b + beta c into trmm, symm,
 * syrk, her2k and the like. Where they are compile-time constants, the tests here cost nothing. */
#ifndef TGBLAS_OPS_GEMM_KERNEL_STRUCTURE_H
#define TGBLAS_OPS_GEMM_KERNEL_STRUCTURE_H

#include "../../backend/cuda/jit/indices.h"
#include "desc.h"

TGBLAS_SOURCE(tgblas_gemm_common_source, {
    enum { C, A, B, ALPHA, BETA };
    using T = decltype(widen(Operand<C>())); /* the compute type */

    /* Whether a(i, j) is in memory, whether it takes part in the product, and whether c(i, j) is
     * computed. The index type I is an integer, or the Coord of kernel_register_tile.h. */
    template <class I> bool is_stored_in_a(int flags, I i, I j) {
        return !(flags & TGBLAS_A_LOWER && i < j) && !(flags & TGBLAS_A_UPPER && i > j);
    }
    template <class I> bool is_in_a(int flags, I i, I j) {
        return flags & TGBLAS_A_SYMMETRIC || is_stored_in_a(flags, i, j);
    }
    template <class I> bool is_in_c(int flags, I i, I j) {
        return !(flags & TGBLAS_C_LOWER && i < j) && !(flags & TGBLAS_C_UPPER && i > j);
    }

    T real_if(bool yes, T a) { return yes ? convert<T>(re(a)) : a; }

    /* The value of a(i, j), where load(row, col) reads a stored element. A symmetric or Hermitian a
     * is stored as its lower triangle. */
    template <class I, class Load> T element_of_a(int flags, I i, I j, Load load) {
        if (flags & TGBLAS_A_UNIT && i == j) return convert<T>(1.0F);
        if (!(flags & TGBLAS_A_SYMMETRIC)) return load(i, j);
        const bool hermitian = flags & TGBLAS_HERMITIAN;
        return real_if(hermitian && i == j,
                       conj_if(hermitian && i < j, load(i < j ? j : i, i < j ? i : j)));
    }

    /* Element (i, j) of operand I, at that index in the batch, from global memory, in the compute
     * type. */
    template <int I> T read(const Operands &operands, int64_t i, int64_t j, int64_t batch) {
        return widen(operands.maybe_conj<I>(*operands.at<I, Index>(i, j, batch)));
    }

    /* The scalars of one matrix of the batch, and the update of c with them. */
    struct Epilogue {
        T alpha, beta;

        Epilogue(const Operands &operands, int64_t batch)
            : alpha(convert<T>(operands.value<ALPHA>(batch))),
              beta(convert<T>(operands.value<BETA>(batch))) {}

        /* Whether the diagonal of c must not be written. With alpha = 0 and beta = 1, BLAS returns
         * early, and so does not zero the imaginary part of a Hermitian diagonal. */
        bool skips_diagonal(int flags) const {
            return flags & TGBLAS_HERMITIAN && flags & TGBLAS_C_TRIANGLE && is_zero(alpha) &&
                   re(beta) == 1;
        }

        /* The new c(i, j), from the old one. sum is (a b)(i, j), and sum_t is (a b)(j, i), which
         * only a rank-2k update uses. */
        Operand<C> apply(int flags, bool on_diagonal, T sum, T sum_t, T c) const {
            const bool hermitian = flags & TGBLAS_HERMITIAN,
                       is_real = hermitian && flags & TGBLAS_C_TRIANGLE && on_diagonal;
            c = real_if(is_real, c);
            update(c, alpha, sum, beta);
            if (flags & TGBLAS_RANK_2K && !is_zero(alpha))
                c = c + conj_if(hermitian, alpha * sum_t);
            return convert<Operand<C>>(real_if(is_real, c));
        }
    };
})

/* The source fragments that a gemm kernel starts with, and its operands in the enum's order. */
#define TGBLAS_GEMM_FRAGMENTS                                                                      \
    TGBLAS_INDEX_FRAGMENTS, tgblas_shuffle_source(), tgblas_structure_source(),                    \
        tgblas_gemm_common_source()
#define TGBLAS_GEMM_OPERANDS(desc)                                                                 \
    { (desc)->c, (desc)->a, (desc)->b, (desc)->alpha, (desc)->beta }

#endif
