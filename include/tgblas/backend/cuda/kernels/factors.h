/* The solver kernel's mathematics. A team of LANES threads has one matrix, which may be in shared
 * or in global memory. A team is a part of a warp, or a whole block. All the teams of a warp take
 * the same steps, whatever their numbers. */
#ifndef TGBLAS_BACKEND_CUDA_KERNELS_FACTORS_H
#define TGBLAS_BACKEND_CUDA_KERNELS_FACTORS_H

#include "../../solver_work.h"
#include "../jit/indices.h"

TGBLAS_SOURCE(tgblas_team_source, {
    enum { A, B, PIVOTS, INFO, ALPHA };
    using T = Operand<A>;
    using R = Real<T>;
    constexpr bool SINGLE = sizeof(R) == 4;
    constexpr R LEAST_NORMAL = R(SINGLE ? 0x1p-126 : 0x1p-1022);

    constexpr bool INVERTS = STAGES & TGBLAS_INVERTS, FACTORS = STAGES & TGBLAS_FACTORS,
                   JUDGES = STAGES & TGBLAS_JUDGES, KEEPS = STAGES & TGBLAS_KEEPS,
                   SOLVES = STAGES & TGBLAS_SOLVES, ZEROS_UPPER = STAGES & TGBLAS_ZEROS_UPPER,
                   IS_LU = METHOD == TGBLAS_BY_LU, IS_QR = METHOD == TGBLAS_BY_QR;

    struct Matrix {
        T *data;
        Index down, across;

        T &operator()(int i, int j) const { return data[i * down + j * across]; }
        Matrix turned() const { return {data, across, down}; }
    };

    template <int I> Matrix matrix_at(const Operands &operands, int64_t item) {
        return {operands.at<I>(0, 0, item), Index(operands.of[I].stride[0]),
                Index(operands.of[I].stride[1])};
    }

    int lane() { return int(threadIdx.x % LANES); }

    void meet() {
        if (LANES > 32)
            __syncthreads();
        else if (LANES > 1)
            __syncwarp();
    }

    /* The lanes take turns at the numbers from `first` up to `end`. */
    template <class Step> void share(int first, int end, Step step) {
        if constexpr (LANES == 1) {
            for (int i = first; i < end; i++) step(i);
        } else {
            _Pragma("unroll (TILED ? 1 : 2)")
            for (int i = first + lane(); i < end; i += LANES) step(i);
        }
    }

    /* Every lane gets the merged values of all. They meet, too. */
    template <class V, class Merge> V over_team(V value, Merge merged) {
        UNROLL
        for (int by = const_min(LANES, 32) / 2; by > 0; by /= 2)
            value = merged(value, shuffle_xor(value, by));
        if constexpr (LANES > 32) {
            __shared__ V of_warps[ceil_div(LANES, 32)];
            if (lane() % 32 == 0) of_warps[lane() / 32] = value;
            meet();
            value = of_warps[0];
            for (int warp = 1; warp < LANES / 32; warp++) value = merged(value, of_warps[warp]);
        }
        meet();
        return value;
    }

    /* All-reduce over the PER_COLUMN lanes that share a column: one lane, or a warp. */
    template <class V> V sum_over_column(V value) {
        UNROLL
        for (int by = PER_COLUMN / 2; by > 0; by /= 2) value = value + shuffle_xor(value, by);
        return value;
    }

    R size_of(T a) { return is_complex<T> ? fabs(re(a)) + fabs(im(a)) : fabs(re(a)); }
    R square_of(T a) { return is_complex<T> ? re(a) * re(a) + im(a) * im(a) : re(a) * re(a); }
    T less_product(T sum, T a, T b) { return add_product(sum, a, b * R(-1)); }

    /* cuSOLVER cannot divide by a subnormal pivot, so one counts as zero everywhere. */
    bool is_negligible(T a) { return size_of(a) < LEAST_NORMAL; }

    __noinline__ T divided_with_care(T a, T b) { return a / b; }

    /* a / b. Most complex numbers have a reciprocal that is safe, and several times cheaper. */
    T over(T a, T b) {
        if (!is_complex<T>) return a / b;
        const R square = square_of(b);
        const T quick = a * (conj_if(true, b) * (1 / square));
        const bool is_safe = square > 1 / EDGE<R> && square < EDGE<R> && size_of(quick) < EDGE<R>;
        return is_safe && (METHOD != TGBLAS_BY_SUBSTITUTION || im(b) != 0)
                   ? quick
                   : divided_with_care(a, b);
    }

    T reciprocal(T a) { return over(convert<T>(1.0F), a); }
})

TGBLAS_SOURCE(tgblas_substitution_source, {
    constexpr int STRIP = 4;

    /* Factors have their diagonal inverted first. A triangle that is given is divided by. */
    T by_diagonal(T x, T diagonal) {
        return METHOD == TGBLAS_BY_SUBSTITUTION ? over(x, diagonal) : x * diagonal;
    }

    /* Takes from a strip of x's column j, which starts at row `first` of n, the products of a with
     * the rows above the strip. With FINISHES it then solves for the strip. */
    template <bool FINISHES>
    void reduce_strip(Matrix a, bool conjugated, bool unit, Matrix x, int j, int first, int n) {
        const auto of_a = [&](int w, int l) {
            return conj_if(conjugated, a(min(first + w, n - 1), l));
        };
        T part[STRIP];
        UNROLL
        for (int w = 0; w < STRIP; w++) part[w] = x(min(first + w, n - 1), j);
        _Pragma("unroll 1")
        for (int from = 0; from < first; from += STRIP) {
            UNROLL
            for (int l = from; l < from + STRIP; l++) {
                const T known = x(l, j);
                UNROLL
                for (int w = 0; w < STRIP; w++) part[w] = less_product(part[w], of_a(w, l), known);
            }
        }
        UNROLL
        for (int w = 0; w < STRIP && FINISHES; w++) {
            if (first + w >= n) break;
            UNROLL
            for (int v = 0; v < w; v++)
                part[w] = less_product(part[w], of_a(w, first + v), part[v]);
            if (!unit) part[w] = by_diagonal(part[w], of_a(w, first + w));
        }
        UNROLL
        for (int w = 0; w < STRIP; w++)
            if (first + w < n) x(first + w, j) = part[w];
    }

    /* x = a^-1 x, for the lower triangle of a. Each lane has columns of x, unless they are few. */
    void substitute(Matrix a, bool conjugated, bool unit, Matrix x, int n, int sides) {
        if constexpr (SIDES > const_min(LANES / 4, 4)) {
            _Pragma("unroll 1")
            for (int j = lane(); j < sides; j += LANES) {
                _Pragma("unroll (N <= 8 ? 2 : 1)")
                for (int first = 0; first < n; first += STRIP)
                    reduce_strip<true>(a, conjugated, unit, x, j, first, n);
            }
            meet();
            return;
        }
        for (int j = 0; j < sides; j++) {
            const auto solved = [&](int k) {
                return unit ? x(k, j) : by_diagonal(x(k, j), conj_if(conjugated, a(k, k)));
            };
            _Pragma("unroll 1")
            for (int k = 0; k < n - 1; k++) {
                const T known = solved(k);
                share(k + 1, n, [&](int i) {
                    x(i, j) = less_product(x(i, j), conj_if(conjugated, a(i, k)), known);
                });
                meet();
            }
            share(0, unit ? 0 : n, [&](int k) { x(k, j) = solved(k); });
        }
        meet();
    }

    /* An upper triangle, read backwards, is a lower one. */
    void substitute_back(Matrix a, bool conjugated, Matrix x, int n, int sides) {
        substitute({&a(n - 1, n - 1), -a.down, -a.across}, conjugated, false,
                   {&x(n - 1, 0), -x.down, x.across}, n, sides);
    }
})

/* LU and Cholesky go a strip of columns at a time. Nothing to its right changes before its turn, so
 * most sums stay in registers. */
TGBLAS_SOURCE(tgblas_elimination_source, {
    constexpr bool IS_TINY = TILED && M <= 8;

    /* The first of the largest from row k down. NaN wins, so that it spreads. */
    int pivot_row(Matrix a, int m, int k) {
        using Candidate = Complex<R>; /* a size and a row */
        Candidate best = {-1, 0};
        share(k, m, [&](int i) {
            const R size = size_of(a(i, k)),
                    rank = size == size ? size : __uint_as_float(0x7f800000);
            if (rank > best.re) best = {rank, R(i)};
        });
        const auto better = [](Candidate p, Candidate q) {
            return q.re > p.re || (q.re == p.re && q.im < p.im) ? q : p;
        };
        return int(over_team(best, better).im);
    }

    void exchange_rows(Matrix a, int columns, int i, int other) {
        share(0, columns, [&](int j) { swap_values(a(i, j), a(other, j)); });
    }

    /* One right-hand side goes through L as one more column. */
    constexpr bool RIDES_ALONG = IS_LU && SIDES == 1 && FACTORS && SOLVES;

    /* Divides column k under the diagonal, and takes it from the columns up to `end`. Cholesky
     * spoils the upper triangle. */
    void eliminate(Matrix a, int m, int k, int end, Matrix b) {
        const T pivot = a(k, k), in_b = RIDES_ALONG ? b(k, 0) : T(),
                inverse = IS_LU ? reciprocal(is_negligible(pivot) ? convert<T>(1.0F) : pivot) : T();
        const R root = IS_LU ? 1 : sqrt(re(pivot)), scale = 1 / root;
        T across[STRIP] = {};
        UNROLL
        for (int w = 1; w < STRIP; w++)
            if (k + w < end) across[w] = IS_LU ? a(k, k + w) : conj_if(true, a(k + w, k)) * scale;
        if (!IS_LU) meet();
        if (!IS_LU && lane() == 0) a(k, k) = convert<T>(root);
        share(k + 1, m, [&](int i) {
            T row[STRIP] = {};
            UNROLL
            for (int w = 0; w < STRIP; w++)
                if (k + w < end) row[w] = a(i, k + w);
            const T factor = IS_LU ? row[0] * inverse : row[0] * scale;
            if (RIDES_ALONG) b(i, 0) = less_product(b(i, 0), factor, in_b);
            a(i, k) = factor;
            UNROLL
            for (int w = 1; w < STRIP; w++)
                if (k + w < end) a(i, k + w) = less_product(row[w], factor, across[w]);
        });
        meet();
    }

    /* LU exchanges b's rows too. Its pivots count from `base`. */
    void factor(Matrix a, int m, int n, Matrix b, int sides, int *pivots, int base) {
        _Pragma("unroll (IS_TINY ? 2 : 1)")
        for (int first = 0; first < n; first += STRIP) {
            const int end = min(first + STRIP, n);
            share(first, first ? m : 0, [&](int i) {
                reduce_strip<false>(IS_LU ? a.turned() : a, !IS_LU, true, a.turned(), i, first, n);
            });
            meet();
            _Pragma("unroll (IS_TINY ? STRIP : 1)")
            for (int k = first; k < first + STRIP; k++) {
                if (k >= n) break;
                if (IS_LU) {
                    const int row = pivot_row(a, m, k);
                    if (pivots && lane() == 0) pivots[k] = base + row;
                    exchange_rows(a, n, k, row);
                    exchange_rows(b, sides, k, row);
                    meet();
                }
                eliminate(a, m, k, end, b);
            }
            share(end, IS_LU ? n : 0,
                  [&](int j) { reduce_strip<true>(a, false, true, a, j, first, n); });
            meet();
        }
    }
})

/* Householder's QR, which leaves R in a and Q^H b in b. */
TGBLAS_SOURCE(tgblas_reflection_source, {
    /* A sum of squares outside LOW to HIGH is computed again, on elements times UP or DOWN. */
    constexpr R LOW = R(SINGLE ? 0x1p-70 : 0x1p-560), HIGH = R(SINGLE ? 0x1p100 : 0x1p800),
                UP = R(SINGLE ? 0x1p90 : 0x1p720), DOWN = R(SINGLE ? 0x1p-80 : 0x1p-640);

    /* The norm of column k from the diagonal down, times `scale`. If the squares are near an end
     * of the range, that is not 1, and those elements have been multiplied by it. In global memory
     * a lane's sum can be long, so it is compensated. */
    R norm_from(Matrix a, int m, int k, R &scale) {
        for (scale = 1;;) {
            R sum = 0, lost = 0;
            share(k, m, [&](int i) {
                const R term = TILED ? square_of(a(i, k)) : square_of(a(i, k)) + lost, before = sum;
                sum += term;
                lost = term - (sum - before);
            });
            sum = over_team(sum, [](R p, R q) { return p + q; });
            const bool again = scale == 1 && !(sum >= LOW && sum <= HIGH);
            if (!(LANES == 1 ? again : __any_sync(~0U, again))) return sqrt(sum);
            if (!again) continue;
            scale = sum < LOW ? UP : DOWN;
            _Pragma("unroll 1")
            for (int i = k + lane(); i < m; i += LANES) a(i, k) = a(i, k) * scale;
        }
    }

    /* A lane's share of v^H c. The error of one long sum would grow with m, and hide a dependent
     * column. So this is Kahan summation over runs of 64 terms. */
    T partial_dot(Matrix a, int m, int k, Matrix c, int top) {
        constexpr int RUN = 64 * PER_COLUMN;
        T sum = {}, lost = {};
        for (int from = top; from < m; from += RUN) {
            T run = lost;
            _Pragma("unroll 4")
            for (int i = from; i < (TILED && M <= 64 ? m : min(from + RUN, m)); i += PER_COLUMN)
                run = add_product(run, conj_if(true, a(i, k)), c(i, 0));
            if (TILED && M <= 64) return run;
            const T before = sum;
            sum = sum + run;
            lost = run + (before + sum * R(-1));
        }
        return sum;
    }

    /* The end of `reflect` where tau times sum could overflow, though the result does not. Inlined,
     * it slows the usual case by up to a seventh. */
    __noinline__ void reflect_scaled(Matrix a, int m, int k, T tau, Matrix c, int top, T sum) {
        sum = sum * (tau * R(0.0625));
        _Pragma("unroll 1")
        for (int i = top; i < m; i += PER_COLUMN)
            c(i, 0) = less_product(c(i, 0) * R(0.0625), a(i, k), sum) * R(16);
    }

    /* c -= tau v v^H c, where v is column k of a from the diagonal down. */
    void reflect(Matrix a, int m, int k, T tau, Matrix c) {
        const int top = k + lane() % PER_COLUMN;
        T sum = sum_over_column(partial_dot(a, m, k, c, top));
        if (size_of(sum) > EDGE<R>) return reflect_scaled(a, m, k, tau, c, top, sum);
        sum = sum * tau;
        for (int from = top; from < m; from += STRIP * PER_COLUMN) {
            T part[STRIP] = {};
            UNROLL
            for (int w = 0, i = from; w < STRIP; w++, i += PER_COLUMN)
                if (i < m) part[w] = less_product(c(i, 0), a(i, k), sum);
            UNROLL
            for (int w = 0, i = from; w < STRIP; w++, i += PER_COLUMN)
                if (i < m) c(i, 0) = part[w];
        }
    }

    /* v starts with 1/2 where LAPACK's has 1, so that v^H c is no larger than c's norm. */
    void triangulate(Matrix a, int m, int n, Matrix b, int sides) {
        _Pragma("unroll (LANES == 1 && M <= 8 ? N : 1)")
        for (int k = 0; k < n; k++) {
            const T head = a(k, k);
            R scale;
            const R norm = norm_from(a, m, k, scale), scaled = re(head) < 0 ? norm : -norm,
                    diagonal = scaled / scale;
            const bool is_skipped = is_negligible(convert<T>(diagonal));
            const T gap = head * scale + convert<T>(-scaled),
                    tau = is_skipped ? T() : conj_if(true, gap) / (scaled * R(-0.25)),
                    to_v = reciprocal(is_skipped ? convert<T>(1.0F) : gap * R(2));
            share(k, m, [&](int i) { a(i, k) = i == k ? convert<T>(0.5F) : a(i, k) * to_v; });
            meet();
            _Pragma("unroll 1")
            for (int j = k + 1 + lane() / PER_COLUMN; j < n + sides; j += LANES / PER_COLUMN)
                reflect(a, m, k, tau,
                        j < n ? Matrix{&a(0, j), a.down, 0} : Matrix{&b(0, j - n), b.down, 0});
            meet();
            if (lane() == 0) a(k, k) = convert<T>(diagonal);
        }
        meet();
    }
})

/* Which columns of the factors fail. A NaN or an infinity anywhere in a column reaches its diagonal
 * element, because no step skips a product with zero. */
TGBLAS_SOURCE(tgblas_verdict_source, {
    constexpr bool TESTS_RANK = FACTORS && SOLVES;

    R tolerance_for(int64_t m) {
        return R(SINGLE ? 0x1p-21 : 0x1p-50) * (IS_QR ? sqrt(R(int(min(m, int64_t(1024))))) : 1);
    }

    T not_a_number() {
        const R nan = __uint_as_float(0x7fc00000);
        return convert<T>(Complex<R>{nan, nan});
    }

    R modulus(T a) { return is_complex<T> ? R(hypot(re(a), im(a))) : fabs(re(a)); }

    /* Cholesky's is positive if it succeeds. Factors that are given may have any sign. */
    R size_of_pivot(T a) { return METHOD == TGBLAS_BY_CHOLESKY && FACTORS ? re(a) : size_of(a); }

    bool is_bad_pivot(T a) {
        return !(size_of_pivot(a) >= LEAST_NORMAL && re(a) * 0 + im(a) * 0 == 0);
    }

    /* The sum of term(i) over the rows above `end`. */
    template <int UNROLLED, class Term> R sum_above(int end, Term term) {
        R sum = 0;
        _Pragma("unroll UNROLLED")
        for (int i = lane() % PER_COLUMN; i < end; i += PER_COLUMN) sum += term(i);
        return sum_over_column(sum);
    }

    /* A filter that costs a load and an addition for each element of U or R. No multiplier is above
     * 2 in size, so a column that passes also passes the exact tests. NaN and infinity do not.
     * `end` is at least j. If it is the same for a whole warp, the loop does not diverge. */
    template <int UNROLLED> bool clearly_passes(Matrix a, int j, int end, R tolerance) {
        const R size = size_of_pivot(a(j, j));
        if constexpr (!TESTS_RANK) return size > size * 0 + LEAST_NORMAL;
        const R above =
            sum_above<UNROLLED>(end, [&](int i) { return i < j ? size_of(a(i, j)) : 0; });
        return size > (size + above) * (4 * tolerance) + LEAST_NORMAL;
    }

    /* The rank test of solver_work.h, for a pivot that is not bad. */
    bool fails_rank_test(Matrix a, int j, T pivot, R tolerance) {
        if constexpr (IS_LU)
            return !(modulus(pivot) > sum_above<1>(j, [&](int k) {
                         return modulus(a(j, k) * (a(k, j) * tolerance));
                     }));
        const R scale = tolerance / size_of(pivot); /* R's diagonal is real */
        return !(sum_above<1>(j + 1, [&](int i) { return square_of(a(i, j) * scale); }) < 1);
    }

    /* info: the first column, from 1, for which fails(j) holds, or 0. Ends with a barrier. */
    template <class Test> int first_column(int n, Test fails) {
        int first = n;
        _Pragma("unroll 1")
        for (int j = lane(); j < first; j += LANES)
            if (fails(j)) first = j;
        first = over_team(first, [](int p, int q) { return min(p, q); });
        return first < n ? first + 1 : 0;
    }

    /* Called by whole warps. The team has matrix `item`, unless `wanted` is false. Without an info,
     * only the first failure of a warp raises the alarm, because that is in host memory. */
    void report(const Operands &operands, tgblas_error_flag error_flag, int64_t item, bool wanted,
                int info) {
        wanted = wanted && lane() == 0;
        if (operands.of[INFO].data) {
            if (wanted) *operands.at<INFO>(0, 0, item) = info;
        } else if (__any_sync(ALL_LANES, wanted && info)) {
            int first = wanted && info ? int(threadIdx.x) : 1024;
            for (int by = 16; by > 0; by /= 2) first = min(first, shuffle_xor(first, by));
            if (first == int(threadIdx.x)) raise_error_at(error_flag, item, info);
        }
    }
})

/* All that tgblas_team_source and tgblas_verdict_source need, and those. */
#define TGBLAS_SOLVER_FRAGMENTS                                                                    \
    TGBLAS_INDEX_FRAGMENTS, tgblas_shuffle_source(), tgblas_error_flag_source(),                   \
        tgblas_raise_error_source(), tgblas_method_source(), tgblas_solver_stage_source(),         \
        tgblas_team_source(), tgblas_verdict_source()

#endif
