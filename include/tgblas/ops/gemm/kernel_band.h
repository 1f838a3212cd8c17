/* The matrix-vector kernel for a band, and so for a triangle, which is a wide one. Each thread has
 * a row. Where the diagonals are contiguous or few, it walks along that alone. Otherwise a TEAM of
 * neighbours reads a run of each column together, or of each of its rows. */
#ifndef TGBLAS_OPS_GEMM_KERNEL_BAND_H
#define TGBLAS_OPS_GEMM_KERNEL_BAND_H

#include "kernel_structure.h"

/* The diagonals `from` to `to` of a, or of its mirror image, in a team's rows. Rows and columns
 * count from the team's first row. */
TGBLAS_SOURCE(tgblas_band_source, {
    struct Band {
        const Operand<A> *a;
        const Operand<B> *x;
        Index down, across, step;
        int rows, from, to, first, last;
        bool conjugates_a, conjugates_x;

        T seen_a(Operand<A> stored) const { return widen(conj_if(conjugates_a, stored)); }
        T seen_x(Operand<B> stored) const { return widen(conj_if(conjugates_x, stored)); }

        T by_columns(int row) const {
            const int begin = TEAM == 1 || row + from < first ? first : row + from,
                      length = row < rows ? min(row + to, last) + 1 - begin : 0;
            const auto has = [&](int col) {
                return unsigned(col - begin) < unsigned(length < 0 ? 0 : length);
            };
            const Operand<A> *in_a = opaque(a + (row * down + first * across));
            const Operand<B> *in_x = opaque(x + first * step);
            T sum = {};
            _Pragma("unroll 1")
            for (int col = first; col <= last;
                 col += DEPTH, in_a += DEPTH * across, in_x += DEPTH * step) {
                Operand<A> left[DEPTH] = {};
                Operand<B> right[DEPTH] = {};
                UNROLL
                for (Index u = 0; u < DEPTH; u++)
                    if (has(col + int(u))) left[u] = in_a[u * across], right[u] = in_x[u * step];
                UNROLL
                for (int u = 0; u < DEPTH; u++)
                    sum = add_product(sum, seen_a(left[u]), seen_x(right[u]));
            }
            return sum;
        }

        /* Each lane has a share of every row's sum. They trade halves until each has one row. */
        T by_rows(int lane) const {
            const Operand<A> *in_a = opaque(a + (first + lane) * across);
            const Operand<B> *in_x = opaque(x + (first + lane) * step);
            T sum[TEAM] = {};
            _Pragma("unroll 1")
            for (int col = first + lane; col <= last;
                 col += TEAM, in_a += TEAM * across, in_x += TEAM * step) {
                const int highest = col - to, lowest = min(col - from, rows - 1);
                const auto has = [&](int row) { return row >= highest && row <= lowest; };
                const T right = seen_x(*in_x);
                Operand<A> left[TEAM] = {};
                UNROLL
                for (Index row = 0; row < TEAM; row++)
                    if (has(int(row))) left[row] = in_a[row * down];
                UNROLL
                for (int row = 0; row < TEAM; row++)
                    if (has(row)) sum[row] = add_product(sum[row], seen_a(left[row]), right);
            }
            UNROLL
            for (int half = TEAM / 2; half > 0; half /= 2) {
                UNROLL
                for (int u = 0; u < half; u++) {
                    const T low = sum[u], high = sum[u + half];
                    sum[u] =
                        (lane & half ? high : low) + shuffle_xor(lane & half ? low : high, half);
                }
            }
            return sum[0];
        }
    };
})

TGBLAS_SOURCE(tgblas_band_gemv_source, {
    /* A team past the last has no rows, but keeps step. */
    struct Team {
        Index top, item, k;
        int rows, lane;

        template <bool MIRRORED> Band band(const Operands &operands, int from, int to) const {
            const tgblas_operand &a = operands.of[A], &x = operands.of[B];
            const Index first = -min(Index(-from), top),
                        last = min(Index(to) + rows - 1, k - 1 - top);
            const bool is_empty = !rows || last < first;
            const Index corner = is_empty ? 0 : top;
            return {(const Operand<A> *)a.data +
                        (corner * Index(a.stride[0] + a.stride[1]) + item * Index(a.stride[2])),
                    operands.at<B, Index>(corner, 0, item),
                    Index(a.stride[MIRRORED]),
                    Index(a.stride[!MIRRORED]),
                    Index(x.stride[0]),
                    rows,
                    from,
                    to,
                    is_empty ? 0 : int(first),
                    is_empty ? -1 : int(last),
                    bool(a.conjugated) != (MIRRORED && STRUCTURE & TGBLAS_HERMITIAN),
                    bool(x.conjugated)};
        }

        template <bool MIRRORED> T sum(const Operands &operands, int from, int to) const {
            if constexpr (TEAM > 1 && bool(BY_ROWS) != MIRRORED)
                return band<MIRRORED>(operands, from, to).by_rows(lane);
            else
                return band<MIRRORED>(operands, from, to).by_columns(lane);
        }
    };

    extern "C" __global__ void __launch_bounds__(THREADS,
                                                 resident_blocks(THREADS, sizeof(T) == 4 ? 5 : 2))
        kernel(const Operands operands, int64_t m, int64_t k, int64_t count, int below, int above) {
        const Index number = (Index(blockIdx.x) * THREADS + Index(threadIdx.x)) / TEAM,
                    teams = (Index(m) + TEAM - 1) / TEAM;
        const Index own = BATCHED ? number / teams : 0, top = (number - own * teams) * TEAM;
        const bool is_past = own >= Index(count) || top >= Index(m);
        if (TEAM == 1 && is_past) return;
        const Team team = {top, is_past ? 0 : own, Index(k),
                           TEAM == 1 ? 1
                           : is_past ? 0
                                     : int(min(Index(m) - top, Index(TEAM))),
                           int(threadIdx.x % TEAM)};
        const Index i = top + team.lane;
        const bool has_row = team.lane < team.rows;
        const Scalars by(operands, team.item);
        const T y =
            has_row && !is_zero(by.beta) ? widen(*operands.at<C, Index>(i, 0, team.item)) : T();

        /* A diagonal that is not as it is stored is taken apart. */
        constexpr bool APART = STRUCTURE & (int(TGBLAS_A_UNIT) | TGBLAS_HERMITIAN);
        T sum = {};
        if (APART && has_row && i < team.k) {
            const Band diagonal = team.band<false>(operands, 0, 0);
            const auto stored = [&](int row, int) {
                return diagonal.seen_a(diagonal.a[row * (diagonal.down + diagonal.across)]);
            };
            sum = element_of_a(STRUCTURE, team.lane, team.lane, stored) *
                  diagonal.seen_x(diagonal.x[team.lane * diagonal.step]);
        }
        sum = sum + team.sum<false>(operands, APART && STRUCTURE & TGBLAS_A_UPPER ? 1 : -below,
                                    APART && STRUCTURE & TGBLAS_A_LOWER ? -1 : above);
        if constexpr (bool(STRUCTURE & TGBLAS_A_SYMMETRIC))
            sum = sum + team.sum<true>(operands, 1, below);
        if (has_row) *operands.at<C, Index>(i, 0, team.item) = by.outcome(0, false, sum, T(), y);
    }
})

TGBLAS_COLD cublasStatus_t tgblas_run_band_gemv(tgblas_device *device,
                                                const tgblas_gemm_desc *desc) {
    const int64_t down = tgblas_abs(desc->a.stride[0]), across = tgblas_abs(desc->a.stride[1]),
                  aslant = tgblas_abs(desc->a.stride[0] + desc->a.stride[1]),
                  diagonals = desc->below + desc->above + 1;
    const int32_t below = (int32_t)desc->below, above = (int32_t)desc->above;
    /* A thread that is alone finds the mirror image in the cache, while its block's rows fit. */
    const bool mirrored = desc->structure & TGBLAS_A_SYMMETRIC;
    const int64_t size = tgblas_size_of(desc->a.type), few = !mirrored ? 8 : size == 16 ? 13 : 17;
    const int32_t threads = 256,
                  team = diagonals <= few || aslant <= tgblas_min(down, across) ? 1 : 8;

    /* Offsets run along the main diagonal, and a little way from it. */
    tgblas_operand skewed = desc->a;
    skewed.stride[0] = aslant;
    skewed.stride[1] = down + across;
    const int64_t rows = desc->m + team;
    const bool fits_int32 =
        rows * desc->count < 1 << 30 &&
        tgblas_fits_int32(&skewed, rows, diagonals + 3 * (int64_t)team + 8, desc->count) &&
        tgblas_fits_int32(&desc->b, tgblas_max(rows, desc->k) + diagonals, 1, desc->count) &&
        tgblas_fits_int32(&desc->c, rows, 1, desc->count);

    const char *const fragments[] = {TGBLAS_GEMM_FRAGMENTS, tgblas_band_source(),
                                     tgblas_band_gemv_source()};
    const tgblas_constant constants[] = {
        tgblas_index_type(fits_int32),
        {"STRUCTURE", desc->structure},
        {"THREADS", threads},
        {"TEAM", team},
        {"BATCHED", desc->count > 1},
        {"BY_ROWS", team > 1 && across < down},
        {"DEPTH", diagonals <= 2               ? 2
                  : mirrored && team == 1      ? 3
                  : diagonals <= 4 || size > 4 ? 4
                                               : 8}, /* terms in flight */
    };
    const tgblas_operand operands[] = TGBLAS_GEMM_OPERANDS(desc);
    const tgblas_kernel kernel = {"band gemv", TGBLAS_LIST(fragments), TGBLAS_LIST(constants),
                                  TGBLAS_LIST(operands), NULL};
    const tgblas_grid grid = {
        tgblas_ceil_div(tgblas_ceil_div(desc->m, team) * team * desc->count, threads),
        (uint32_t)threads, 1};
    const void *arguments[] = {operands, &desc->m, &desc->k, &desc->count, &below, &above};
    return tgblas_launch(device, &kernel, grid, arguments);
}

#endif
