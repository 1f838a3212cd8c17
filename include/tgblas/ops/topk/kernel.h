/* What the two top-k kernels share. They compare unsigned integer keys in place of the elements,
 * and find only the columns of the best. The values are then read from A again, so that they keep
 * the sign of a zero and the bits of a NaN. */
#ifndef TGBLAS_OPS_TOPK_KERNEL_H
#define TGBLAS_OPS_TOPK_KERNEL_H

#include "../../backend/cuda/jit/indices.h"
#include "desc.h"

TGBLAS_SOURCE(tgblas_topk_keys_source, {
    enum { A, VALUES, INDICES };
    using T = Operand<A>;

    /* The bits of a number, with one pattern for all NaNs and one for both zeros. */
    uint32_t canonical_bits(float a) { return a != a ? 0x7fc00000 : __float_as_uint(a + 0.0F); }
    uint64_t canonical_bits(double a) {
        return a != a ? 0x7ff8000000000000 : __double_as_longlong(a + 0.0);
    }
    using Key = decltype(canonical_bits(Real<T>()));

    /* A better element has a larger key. No element has the key 0, which marks an empty place. */
    Key key_of(T a, bool smallest) {
        constexpr int SIGN = 8 * sizeof(Key) - 1;
        const Key bits = canonical_bits(re(a));
        return bits ^ (-(bits >> SIGN) | Key(1) << SIGN) ^ -Key(smallest);
    }

    /* Loads the first `wanted` of from[0], from[stride] and so on, all in flight together. */
    template <int N>
    __forceinline__ void load_strided(T(&to)[N], const T *from, int64_t stride, int wanted) {
        from = opaque(from);
        UNROLL
        for (int u = 0; u < N; u++, from += stride) to[u] = u < wanted ? *from : T();
    }

    /* Stores result j of row i of matrix `item`: A's element in that column, and `index`. */
    void store_result(const Operands &operands, int64_t i, int64_t j, int64_t item, int64_t column,
                      int64_t index) {
        if (operands.of[VALUES].data)
            *operands.at<VALUES, Index>(i, j, item) =
                read_only(*operands.at<A, Index>(i, column, item));
        if (operands.of[INDICES].data)
            *operands.at<INDICES, Index>(i, j, item) = Operand<INDICES>(index);
    }
})
#define TGBLAS_TOPK_FRAGMENTS                                                                      \
    TGBLAS_INDEX_FRAGMENTS, tgblas_intrinsics_source(), tgblas_topk_keys_source()

#endif
