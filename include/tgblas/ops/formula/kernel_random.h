/* The instruction RANDOM in a formula's kernel; random.h defines its values by 2x2 tiles.
 *
 * In general each element computes its whole tile. With SHARES_RANDOM, a thread takes four elements
 * at a time. Threads that need the same tiles each compute some of them, and exchange the values.
 * The partners are the same lane of the adjacent line if the lines are PAIRED, and the adjacent
 * lane if WIDTH is 1. Each exchange is a 2x2 transposition. */
#ifndef TGBLAS_OPS_FORMULA_KERNEL_RANDOM_H
#define TGBLAS_OPS_FORMULA_KERNEL_RANDOM_H

#include "random.h"

/* This comes before random.h's code, which calls it. */
TGBLAS_SOURCE(tgblas_random_math_source, {
    constexpr double TWO_PI = 6.283185307179586;

    /* A 64-bit product would add about 10% to the kernel's instructions. */
    __forceinline__ uint32_t tgblas_multiply_wide(uint32_t a, uint32_t b, uint32_t * high) {
        *high = __umulhi(a, b);
        return a * b;
    }

    /* The Box-Muller transform, in place, of a pair of uniform numbers in (0, 1].
     *
     * __log2f, and __sinf and __cosf on [-pi, pi], have absolute errors of about 2^-21. That is too
     * much for the radius, the root of -2 ln u, if u is near 1. There a series serves instead. */
    __forceinline__ void box_muller(float *pair) {
        const float t = 1 - pair[0], series = t * fmaf(t, fmaf(t, fmaf(t, 0.5F, 2.0F / 3), 1), 2),
                    square = t < 1.0F / 32 ? series : __log2f(pair[0]) * -1.386294361F,
                    radius = square * rsqrt(square + 1e-30F),
                    angle = (pair[1] - 0.5F) * float(TWO_PI);
        pair[0] = radius * __cosf(angle);
        pair[1] = radius * __sinf(angle);
    }
    __noinline__ Complex<double> from_polar(double uniform, double turns) {
        const double radius = sqrt(-2 * log(uniform));
        return {radius * cospi(2 * turns), radius * sinpi(2 * turns)};
    }
    __forceinline__ void box_muller(double *pair) {
        const Complex<double> z = from_polar(pair[0], pair[1] - 0.5);
        pair[0] = z.re;
        pair[1] = z.im;
    }
})

TGBLAS_SOURCE(tgblas_random_instruction_source, {
    struct RandomPosition {
        int64_t row, col, item, seed;
        uint32_t call;
    };

    __forceinline__ auto philox(tgblas_philox_words x, uint64_t key) {
        for (uint32_t round = 0; round < TGBLAS_PHILOX_ROUNDS; round++)
            x = tgblas_philox_round(x, key, round);
        return x;
    }

    template <class R, bool IS_NORMAL> __forceinline__ auto random_tile(RandomPosition at) {
        constexpr bool IS_SINGLE = sizeof(R) == 4;
        auto counter = tgblas_counter_at(at.row, at.col, at.item, at.call, IS_NORMAL, IS_SINGLE);
        const auto words = philox(counter, at.seed);
        counter.at[3] |= TGBLAS_SECOND_DRAW_BIT;
        const auto low = IS_SINGLE ? words : philox(counter, at.seed);
        Pack<R, 4> tile;
        for (int i = 0; i < 4; i++)
            tile.at[i] = IS_SINGLE ? R(tgblas_uniform_float(words.at[i], IS_NORMAL))
                                   : R(tgblas_uniform_double(words.at[i], low.at[i], IS_NORMAL));
        for (int i = 0; i < 4 && IS_NORMAL; i += 2) box_muller(tile.at + i);
        return tile;
    }

    template <class R, bool IS_NORMAL> __noinline__ R random_element(RandomPosition at) {
        const auto t = random_tile<R, IS_NORMAL>(at);
        return at.row & 1 ? at.col & 1 ? t.at[3] : t.at[2] : at.col & 1 ? t.at[1] : t.at[0];
    }

    /* A 2x2 transposition with the lane at XOR distance `lane_mask`. `is_second` marks the higher
     * lane. */
    template <class R> __forceinline__ void transpose(R & x, R & y, bool is_second, int lane_mask) {
        const R received = __shfl_xor_sync(~0U, is_second ? x : y, lane_mask);
        x = is_second ? received : x;
        y = is_second ? y : received;
    }

    constexpr bool has_layout(int slot, int flag) { return slot >= 0 && LAYOUTS[slot] & flag; }

    /* ROW and COL are the slots of the positions, or -1 for one that is always 0. */
    template <class R, bool IS_NORMAL, int ROW, int COL> struct Random {
        static constexpr bool DOWN = has_layout(ROW, TGBLAS_LINE_CONTIGUOUS),
                              ACROSS = has_layout(COL, TGBLAS_LINE_CONTIGUOUS),
                              PAIRED = has_layout(DOWN ? COL : ROW, TGBLAS_LINE_PAIRED);
        R values[4] = {};

        /* The tile of this thread's k-th element after `at`. Its values are ordered by line, and
         * then along the line. */
        static __forceinline__ auto tile_after(const Indexer &ix, RandomPosition at, int k) {
            (DOWN ? at.row : at.col) += WIDTH > 1 ? k : k * ix.pitch;
            const auto t = random_tile<R, IS_NORMAL>(at);
            return Pack<R, 4>{t.at[0], t.at[DOWN ? 2 : 1], t.at[DOWN ? 1 : 2], t.at[3]};
        }

        /* Fills `values` with the element at `at` and the next three. */
        __forceinline__ void generate(const Indexer &ix, RandomPosition at) {
            const bool odd_lane = WIDTH == 1 && ix.lane & 1, odd_line = (PAIRED ? threadIdx.y
                                                                         : DOWN ? at.col
                                                                                : at.row) &
                                                                        1;
            auto t = tile_after(ix, at, odd_lane + (PAIRED && odd_line ? 2 : 0));
            if constexpr (PAIRED) {
                transpose(t.at[0], t.at[2], odd_line, ix.lanes);
                transpose(t.at[1], t.at[3], odd_line, ix.lanes);
            } else {
                const auto u = tile_after(ix, at, odd_lane + 2);
                t = odd_line ? Pack<R, 4>{t.at[2], t.at[3], u.at[2], u.at[3]}
                             : Pack<R, 4>{t.at[0], t.at[1], u.at[0], u.at[1]};
            }
            if constexpr (WIDTH == 1) {
                transpose(t.at[0], t.at[1], odd_lane, 1);
                transpose(t.at[2], t.at[3], odd_lane, 1);
            }
            memcpy(values, &t, sizeof values);
        }

        /* The value of this thread's element n. */
        __forceinline__ R get(const Indexer &ix, int n, RandomPosition at) {
            if constexpr (!SHARES_RANDOM || !(DOWN || ACROSS)) {
                return random_element<R, IS_NORMAL>(at);
            } else {
                if (n % 4 == 0 && __any_sync(~0U, ix.valid(n))) generate(ix, at);
                return values[n % 4];
            }
        }
    };
})

#endif
