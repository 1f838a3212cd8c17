/* The pieces of a formula's kernel that reduce: what a thread knows of its line, and how a group
 * and the blocks of a PARTED line merge that. They follow those of lines.h and merge.h. */
#ifndef TGBLAS_OPS_FORMULA_KERNEL_REDUCTIONS_H
#define TGBLAS_OPS_FORMULA_KERNEL_REDUCTIONS_H

#include "../../types/source.h"

TGBLAS_SOURCE(tgblas_tallies_source, {
    /* The states of reductions. What does not count is computed all the same: a branch would keep
     * the compiler from using the value again in a later loop. A sum is a double or a uint64_t. */
    template <class V> struct Sum {
        V value;
        static Sum none() { return {0}; }
        template <class T> static Sum of(bool counts, T a) { return {V(counts ? a : 0)}; }
    };
    template <class V> Sum<V> merged(Sum<V> a, Sum<V> b) { return {a.value + b.value}; }

    template <class V, bool RISES> struct Extreme {
        V value;
        static Extreme none() {
            if constexpr (is_same<V, int64_t>)
                return {RISES ? -0x7fffffffffffffff - 1 : 0x7fffffffffffffff};
            else
                return {__uint_as_float(RISES ? 0xff800000 : 0x7f800000)};
        }
        static Extreme of(bool counts, V a) { return {counts ? a : none().value}; }
    };
    template <class V, bool RISES>
    Extreme<V, RISES> merged(Extreme<V, RISES> a, Extreme<V, RISES> b) {
        if constexpr (is_same<V, float>) return {extreme<RISES>(a.value, b.value)};
        return (RISES ? a.value > b.value : a.value < b.value) || a.value != a.value ? a : b;
    }

    template <class V, bool RISES> struct Search {
        V key;
        int64_t value;
        static Search none() { return {Extreme<V, RISES>::none().value, -1}; }
        static Search of(bool counts, V a, int64_t place) {
            return counts ? Search{a, place} : none();
        }
    };
    template <class V, bool RISES> Search<V, RISES> merged(Search<V, RISES> a, Search<V, RISES> b) {
        const bool sooner = uint64_t(b.value) < uint64_t(a.value), a_is_nan = a.key != a.key;
        const bool by_key = (RISES ? b.key > a.key : b.key < a.key) | ((b.key == a.key) & sooner);
        const bool as_nan = (b.key != b.key) & (!a_is_nan | sooner);
        return (by_key | as_nan) ? b : a;
    }

    /* A search whose index is position I. A member meets the elements of its packs in order, so
     * within a round it need not compare their places. */
    template <int I, class S> struct Leader;
    template <int I, class V, bool RISES> struct Leader<I, Search<V, RISES>> {
        V key;
        int at;

        __forceinline__ Search<V, RISES> after(const Share &share, int n, V a, Search<V, RISES> s) {
            if (n == IN_PACKS) return merged(s, s.of(share.has(n), a, share.offset<I>(n)));
            if (n == 0 || (share.has(n) & !(RISES ? a <= key : a >= key) & (key == key)))
                key = a, at = n / WIDTH * share.gap + n % WIDTH;
            return n + 1 < IN_PACKS ? s
                                    : merged(s, s.of(share.has(0), key, share.offset<I>(0) + at));
        }
    };

    template <class S> __forceinline__ S shuffle_xor(S s, int by) {
        return {__shfl_xor_sync(~0U, s.value, by)};
    }
    template <class V, bool RISES>
    __forceinline__ Search<V, RISES> shuffle_xor(Search<V, RISES> s, int by) {
        return {__shfl_xor_sync(~0U, s.key, by), __shfl_xor_sync(~0U, s.value, by)};
    }
})

TGBLAS_SOURCE(tgblas_meeting_source, {
    using Room = Pack<int64_t, 2>; /* for any state */

    __forceinline__ Room *shared_room() {
        __shared__ Room room[ACROSS ? 1024 : 1];
        return room;
    }

    /* Each member gets its group's state. */
    template <class S> __forceinline__ S over_group(const Share &share, S s) {
        if constexpr (ACROSS) {
            if (share.members == 1) return s;
            S *column = (S *)shared_room() + threadIdx.x;
            const int step = int(blockDim.x);
            __syncthreads();
            for (int states = share.members;;) {
                if (share.member < states) column[share.member * int64_t(step)] = s;
                __syncthreads();
                if (states == 1) return *column;
                const int fewer = (states + 7) / 8;
                UNROLL
                for (int u = 1; u < 8; u++)
                    if (const int other = (share.member + u * fewer) * step;
                        share.member < fewer && other < states * step)
                        s = merged(s, column[other]);
                states = fewer;
            }
        } else {
            __syncwarp();
            return over_row(s, share.members);
        }
    }

    /* Where a part of the line leaves reduction r. After all the parts comes their outcome. */
    template <class S> __forceinline__ S &left_by(const Share &share, int r, int64_t part) {
        const tgblas_lines &lines = share.lines;
        return *(S *)((Room *)lines.states + (r * int64_t(lines.parts + 1) + part) * lines.count +
                      share.line);
    }

    template <class S> __forceinline__ void gather_parts(const Share &share, int r, S &s) {
        s = S::none();
        for (int first = share.member; first < int(share.lines.parts); first += 8 * share.members) {
            S others[8];
            UNROLL
            for (int u = 0, part = first; u < 8; u++, part += share.members)
                others[u] = part < int(share.lines.parts) ? left_by<S>(share, r, part) : S::none();
            UNROLL
            for (const S &other : others) s = merged(s, other);
        }
        s = over_group(share, s);
        if (share.leads()) left_by<S>(share, r, share.lines.parts) = s;
    }

    /* Ends a loop, whose reductions are numbered from `first`. Says whether this block goes on, and
     * then it has their outcomes. */
    template <class... S>
    __forceinline__ bool meets(const Share &share, int loop, [[maybe_unused]] int first,
                               S &...states) {
        [[maybe_unused]] int r = first;
        if (PARTED && loop < share.lines.loop) {
            ((states = left_by<S>(share, r++, share.lines.parts)), ...);
            return true;
        }
        ((states = over_group(share, states)), ...);
        if (!PARTED) return true;
        if (share.leads()) ((left_by<S>(share, r++, share.part) = states), ...);
        if (!arrives_last(share.group, share.lines.parts)) return false;
        r = first;
        (gather_parts(share, r++, states), ...);
        return loop == LOOPS - 1;
    }
})

#endif
