/* The elementwise kernel: copy, conjugate, fill, scal, mul, div, swap, rot and sums of terms, with
 * any strides. */
#ifndef TGBLAS_OPS_ELEMENTWISE_KERNEL_H
#define TGBLAS_OPS_ELEMENTWISE_KERNEL_H

#include "../../backend/cuda/jit/indices.h"

TGBLAS_SOURCE(tgblas_map_arithmetic_source, {
    using To = Operand<0>;

    /* As in BLAS, what is multiplied by 0 does not count, even if it is NaN. */
    template <class A, class X, class... Rest> auto sum_of_terms(A a, X x, Rest... rest) {
        const auto term = is_zero(a) ? widen(X()) : widen(x) * a;
        if constexpr (sizeof...(rest) > 0)
            return term + sum_of_terms(rest...);
        else
            return term;
    }

    /* The new x, or the new y. */
    template <bool OF_Y> To paired(To x, To y) { return OF_Y ? x : y; }
    template <bool OF_Y, class C, class S> To paired(To x, To y, C c, S s) {
        return OF_Y ? y * c + x * (conj_if(true, s) * C(-1)) : x * c + y * s;
    }
    constexpr bool PAIRED = OP == TGBLAS_MAP_SWAP || OP == TGBLAS_MAP_ROT;

    template <class X, class... Rest> To combine(X x, Rest... rest) {
        if constexpr (PAIRED)
            return paired<false>(x, rest...);
        else if constexpr (OP == TGBLAS_MAP_COMBINE)
            return convert<To>(sum_of_terms(x, rest...));
        else if constexpr (OP == TGBLAS_MAP_MUL)
            return convert<To>((widen(x) * ... * widen(rest)));
        else if constexpr (OP == TGBLAS_MAP_DIV)
            return convert<To>((widen(x) / ... / widen(rest)));
        else if constexpr (OP == TGBLAS_MAP_RELU)
            return convert<To>(x < 0 ? 0 : x);
        else if constexpr (OP == TGBLAS_MAP_GELU)
            return convert<To>(x / (1 + expf(-1.5957691216f * (x + 0.044715f * x * x * x))));
        else
            return convert<To>(x);
    }
})

/* An input's form says whether it is uniform. */
TGBLAS_SOURCE(tgblas_map_source, {
    /* A thread's share of line (j, k): COUNT packs of N elements, `gap` apart, where they lie
     * within [begin, end). */
    template <int N, int COUNT> struct Share {
        Index first, gap, begin, end;
        int64_t j = 0, k = 0;
        tgblas_divisor length = {}, lines = {}; /* if the whole sweep is folded into one line */

        bool has(int u) const { return first + u * gap >= begin && first + u * gap + N <= end; }

        template <int I> Operand<I> *element(const Operands &operands, int u) const {
            const Index i = first + u * gap;
            if (DENSE) return (Operand<I> *)operands.of[I].data + i;
            if (!FOLDED) return operands.at<I>(i, j, k);
            unsigned rest = unsigned(min(i, end - 1));
            const unsigned place = divide(rest, length), line = divide(rest, lines);
            return operands.at<I, Index>(place, line, rest);
        }
        template <int I> Pack<Operand<I>, N> *pack(const Operands &operands, int u) const {
            return (Pack<Operand<I>, N> *)element<I>(operands, u);
        }
    };

    /* That share of an input, in registers. Past its end a folded one repeats its last element,
     * because behind a test each operand would divide anew. */
    template <int I, int N, int COUNT> struct Input {
        static constexpr bool UNIFORM = LAYOUTS[I], ADDRESS = OP == TGBLAS_MAP_ADDRESS;
        Operand<I> every;
        Pack<Operand<I>, N> packs[COUNT];

        void load(const Operands &operands, const Share<N, COUNT> &share) {
            if (UNIFORM && !ADDRESS) every = operands.value<I>();
            UNROLL
            for (int u = 0; u < COUNT; u++)
                if (!UNIFORM && !ADDRESS && (FOLDED || share.has(u)))
                    packs[u] = *share.template pack<I>(operands, u);
        }

        auto at(const Operands &operands, const Share<N, COUNT> &share, int u, int e) const {
            if constexpr (ADDRESS)
                return (int64_t)operands.at<I>(share.first + u * share.gap + e, share.j, share.k);
            else
                return UNIFORM ? every : operands.maybe_conj<I>(packs[u].at[e]);
        }
    };

    /* All loads come before all stores, so that they overlap in time. */
    template <int N, int COUNT, class... Loaded>
    void apply(const Operands &operands, const Share<N, COUNT> &share, const Loaded &...inputs) {
        if constexpr (constexpr int NEXT = 1 + sizeof...(inputs); NEXT < OPERANDS) {
            Input<NEXT, N, COUNT> next;
            next.load(operands, share);
            apply(operands, share, inputs..., next);
        } else {
            UNROLL
            for (int u = 0; u < COUNT; u++) {
                if (!share.has(u)) continue;
                Pack<To, N> result, other;
                UNROLL
                for (int e = 0; e < N; e++) {
                    result.at[e] = combine(inputs.at(operands, share, u, e)...);
                    if constexpr (PAIRED)
                        other.at[e] = paired<true>(inputs.at(operands, share, u, e)...);
                }
                *share.template pack<0>(operands, u) = result;
                if constexpr (PAIRED) *share.template pack<2>(operands, u) = other;
            }
        }
    }

    /* A block covers a stretch of blockDim.y lines, and `stretches` blocks cover their length. */
    extern "C" __global__ void kernel(const Operands operands, int64_t length, int64_t lines,
                                      int64_t count, unsigned stretches, tgblas_region region,
                                      tgblas_divisor by_length, tgblas_divisor by_lines) {
        const Index stretch = Index(DENSE || FOLDED ? blockIdx.x : blockIdx.x % stretches),
                    threads = Index(FOLDED ? 256 : blockDim.x);
        const Index first = (stretch * DEPTH * threads + Index(threadIdx.x)) * WIDTH,
                    gap = threads * WIDTH, whole = Index(length);
        if (DENSE) {
            apply(operands, Share<WIDTH, DEPTH>{first, gap, 0, whole});
            if (WIDTH > 1 && stretch == 0)
                apply(operands,
                      Share<1, 1>{whole / WIDTH * WIDTH + Index(threadIdx.x), 0, 0, whole});
            return;
        }
        if (FOLDED) {
            apply(operands, Share<1, DEPTH>{first, gap, 0, Index(length * lines * count), 0, 0,
                                            by_length, by_lines});
            return;
        }
        const int64_t line = int64_t(blockIdx.x / stretches) * blockDim.y + threadIdx.y;
        const int64_t j = line % lines, k = line / lines;
        const Index begin = region == TGBLAS_ON_AND_BELOW ? Index(j) : 0;
        const Index end = region == TGBLAS_ON_AND_ABOVE ? Index(min(j + 1, length)) : whole;
        if (k < count) apply(operands, Share<1, DEPTH>{first, gap, begin, end, j, k});
    }
})

static inline cublasStatus_t tgblas_run_map(tgblas_device *device, const tgblas_map_desc *desc) {
    const tgblas_iteration_space *s = &desc->space;
    const int64_t lines = s->size[1] * s->size[2];
    int64_t widest = 1;
    for (int32_t i = 0; i < s->operands; i++) {
        s->of[i].layout = i != TGBLAS_DST && tgblas_is_uniform(s, &s->of[i]);
        if (!s->of[i].layout) widest = tgblas_max(widest, tgblas_size_of(s->of[i].type));
    }
    bool dense = lines == 1, crosswise = false;
    int32_t width = 16 / (int32_t)widest;
    for (const tgblas_operand *l = s->of; l < s->of + s->operands; l++) {
        if (l->layout) continue;
        dense &= l->stride[0] == 1;
        crosswise |= tgblas_abs(l->stride[1]) == 1 && tgblas_abs(l->stride[0]) > 1;
        if (!tgblas_is_aligned(l->data, width * tgblas_size_of(l->type))) width = 1;
    }
    if (!dense) width = 1;
    /* Lines that are too short for a warp to move in runs are numbered through. */
    const bool folded = lines > 1 && s->size[0] < (crosswise ? 32 : 64) &&
                        desc->region == TGBLAS_EVERYWHERE && s->size[0] * lines <= INT32_MAX / 2;
    bool fits_int32 = folded;
    for (int32_t i = 0; i < s->operands && fits_int32; i++)
        fits_int32 = tgblas_fits_int32(&s->of[i], s->size[0], s->size[1], s->size[2]);
    const tgblas_divisor by_length = tgblas_divisor_of(folded ? s->size[0] : 1),
                         by_lines = tgblas_divisor_of(folded ? s->size[1] : 1);
    const int64_t length = folded ? s->size[0] * lines : s->size[0];
    const int32_t depth = dense && width * widest == 16 ? 2 : folded && widest <= 4 ? 8 : 4;

    /* Other short lines share a block. So do long ones in a transposition, so that a block uses up
     * the memory sectors that it touches on both sides. */
    const int64_t longest = crosswise && s->size[1] >= 8 ? 8 : 256;
    int64_t across = dense || folded ? 256 : 1;
    while (across < longest && across * depth < length) across *= 2;
    const int64_t down = 256 / across,
                  blocks_along = tgblas_ceil_div(length, across * depth * width);
    const uint32_t stretches = (uint32_t)blocks_along;

    const char *const fragments[] = {TGBLAS_INDEX_FRAGMENTS, tgblas_region_source(),
                                     tgblas_map_op_source(), tgblas_map_arithmetic_source(),
                                     tgblas_map_source()};
    const tgblas_constant constants[] = {
        tgblas_index_type(fits_int32),
        {"OP", (int32_t)desc->op},
        {"DENSE", dense},   /* every operand is one run, or uniform */
        {"FOLDED", folded}, /* a block has 256 threads in a row */
        {"WIDTH", width},   /* elements in a pack */
        {"DEPTH", depth},   /* packs that a thread has in flight */
    };
    const tgblas_kernel kernel = {
        "map", TGBLAS_LIST(fragments), TGBLAS_LIST(constants), s->of, s->operands, NULL};
    const tgblas_grid grid = {blocks_along * (folded ? 1 : tgblas_ceil_div(lines, down)),
                              (uint32_t)across, (uint32_t)down};
    const void *arguments[] = {s->of,      &s->size[0],   &s->size[1], &s->size[2],
                               &stretches, &desc->region, &by_length,  &by_lines};
    return tgblas_launch(device, &kernel, grid, arguments);
}

#endif
