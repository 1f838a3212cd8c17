/* The kernels for determinants; desc.h gives the algorithm. One thread group works on one matrix.
 *
 * For small matrices, all the steps are a method of the solver kernel; see ops/solver/kernel.h. For
 * the others, a thread block takes one step in global memory, before or after the LU.
 *
 * The names used here come from ops/solver/kernel_group.h and kernel_info.h, and from
 * ops/lu/kernel.h. */
#ifndef TGBLAS_OPS_DET_KERNEL_H
#define TGBLAS_OPS_DET_KERNEL_H

#include "../../types/source.h"

TGBLAS_SOURCE(tgblas_equilibrate_source, {
    constexpr int TARGET = SINGLE ? TGBLAS_DET_TARGET_S : TGBLAS_DET_TARGET_D;

    constexpr R power_of_two(int exponent) {
        R power = 1;
        for (int i = 0; i < exponent; i++) power *= 2;
        return power;
    }
    constexpr R ORDINARY = power_of_two(SINGLE ? TGBLAS_DET_ORDINARY_S : TGBLAS_DET_ORDINARY_D);

    template <class V> V larger(V a, V b) { return a > b ? a : b; }
    R larger_part(T a) { return is_complex<T> ? larger(fabs(re(a)), fabs(im(a))) : fabs(re(a)); }

    int exponent_of(R size) {
        int exponent = 0;
        frexp(size, &exponent);
        return exponent;
    }

    T times_power_of_two(T a, int exponent) {
        return convert<T>(Complex<R>{ldexp(re(a), exponent), ldexp(im(a), exponent)});
    }

    /* Each column goes to COLUMN_LANES lanes, which divide its rows among them. */
    template <class Body> void for_each_column(int n, Body body) {
        for (int j = lane() / COLUMN_LANES; j < n; j += LANES / COLUMN_LANES) body(j);
    }
    template <int UNROLL_BY = IN_SMEM ? 1 : 8, class Body> void for_each_row(int n, Body body) {
        _Pragma("unroll UNROLL_BY")
        for (int i = lane() % COLUMN_LANES; i < n; i += COLUMN_LANES) body(i);
    }

    /* Ends with a barrier. */
    bool needs_equilibration(Matrix a, int n) {
        const Matrix stored = a.row_stride <= a.col_stride ? a : a.transposed();
        bool are_ordinary = true;
        for_each_column(n, [&](int j) {
            for_each_row<8>(n, [&](int i) {
                const R size = abs1(stored(i, j));
                are_ordinary &= (size < ORDINARY) & ((size > 1 / ORDINARY) | (size == 0));
            });
        });
        return all_reduce(int(!are_ordinary), [](int p, int q) { return p | q; });
    }

    /* Returns the sum of the exponents of this lane's rows, or TGBLAS_NO_EXPONENT. */
    int find_row_exponents(Matrix a, int n, int *of_row) {
        int sum = 0;
        R zero = 0; /* x * 0 is 0 for a finite x, and otherwise NaN */
        parallel_for(0, n, [&](int i) {
            R largest = 0;
            _Pragma("unroll (IN_SMEM ? 1 : 8)")
            for (int j = 0; j < n; j++) {
                largest = larger(larger_part(a(i, j)), largest);
                zero += re(a(i, j)) * 0 + im(a(i, j)) * 0;
            }
            sum += of_row[i] = exponent_of(largest);
        });
        return zero == 0 ? sum : TGBLAS_NO_EXPONENT;
    }

    /* Applies the rows' scaling and column j's own in one step, since the rows' alone could
     * underflow. Returns the column's exponent. */
    int scale_column(Matrix a, int n, int j, const int *of_row) {
        int largest = TGBLAS_NO_EXPONENT;
        for_each_row(n, [&](int i) {
            const R size = larger_part(a(i, j));
            if (size > 0) largest = larger(largest, exponent_of(size) - of_row[i]);
        });
        for (int by = COLUMN_LANES / 2; by > 0; by /= 2)
            largest = larger(largest, shuffle_xor(largest, by));
        const int exponent = largest == TGBLAS_NO_EXPONENT ? 0 : largest - TARGET;
        for_each_row(n,
                     [&](int i) { a(i, j) = times_power_of_two(a(i, j), -of_row[i] - exponent); });
        return exponent;
    }

    int add_exponents(int p, int q) {
        return min(p, q) == TGBLAS_NO_EXPONENT ? TGBLAS_NO_EXPONENT : p + q;
    }

    /* Step 1. `of_row` is workspace for n ints. Ends with a barrier. */
    int equilibrate(Matrix a, int n, int *of_row) {
        const bool is_needed = needs_equilibration(a, n);
        /* The groups of a warp go on together, and those that need nothing have empty loops. */
        if (!(LANES > 1 && LANES < 32 ? __any_sync(ALL_LANES, is_needed) : is_needed)) return 0;
        if (!is_needed) n = 0;
        int sum = find_row_exponents(a, n, of_row);
        sync();
        for_each_column(n, [&](int j) {
            const int exponent = scale_column(a, n, j, of_row);
            if (lane() % COLUMN_LANES == 0) sum = add_exponents(sum, exponent);
        });
        return all_reduce(sum, [](int p, int q) { return add_exponents(p, q); });
    }
})

TGBLAS_SOURCE(tgblas_pivot_product_source, {
    enum { VALUE = B, LOGABS = EXTRA };
    constexpr R HUGE_SUM = power_of_two(SINGLE ? TGBLAS_DET_HUGE_S : TGBLAS_DET_HUGE_D);

    /* value 2^exponent. The value stays ordinary, so the product of two is far from the ends of
     * the range. */
    struct ScaledNumber {
        T value;
        int exponent;
    };
    __noinline__ ScaledNumber normalised(T value, int exponent) {
        const int own = exponent_of(larger_part(value));
        return {times_power_of_two(value, -own), exponent + own};
    }
    bool is_ordinary(T a) { return abs1(a) < ORDINARY && abs1(a) > 1 / ORDINARY; }
    ScaledNumber scaled(T value, int exponent) {
        return is_ordinary(value) ? ScaledNumber{value, exponent} : normalised(value, exponent);
    }
    ScaledNumber operator*(ScaledNumber p, ScaledNumber q) {
        return scaled(p.value * q.value, p.exponent + q.exponent);
    }
    ScaledNumber shuffle_xor(ScaledNumber p, int mask) {
        return {shuffle_xor(p.value, mask), shuffle_xor(p.exponent, mask)};
    }

    bool has_overflowed(Matrix a, int j) {
        if (is_negligible(a(j, j))) return false;
        R sum = 0;
        _Pragma("unroll 1")
        for (int i = 0; i < j; i++) sum += abs1(a(i, j));
        return !(sum < HUGE_SUM);
    }

    /* A mantissa near 1 keeps the two terms from cancelling. */
    R log_of(R size, int exponent) {
        int own = 0;
        R mantissa = frexp(size, &own);
        if (mantissa < R(0.75)) mantissa *= 2, own--;
        return R(log(mantissa)) + R(exponent + own) * R(0.6931471805599453);
    }

    void store_results(const Operands &operands, int64_t item, ScaledNumber det) {
        if (!operands.of[LOGABS].data) {
            *operands.at<VALUE>(0, 0, item) =
                det.exponent ? times_power_of_two(det.value, det.exponent) : det.value;
            return;
        }
        const R size = is_complex<T> ? sqrt(abs_squared(det.value)) : abs1(det.value);
        *operands.at<LOGABS>(0, 0, item) = log_of(size, det.exponent);
        if (operands.of[VALUE].data)
            *operands.at<VALUE>(0, 0, item) = size == 0 ? T() : det.value / size;
    }

    /* Step 3, given step 1's exponent. It stores the results if the group `owns` the item. */
    void multiply_pivots(const Operands &operands, int64_t item, bool owns, Matrix a, int n,
                         const int *pivots, int exponent) {
        ScaledNumber det = {convert<T>(1.0F), 0};
        int first_bad = n;
        parallel_for(0, n, [&](int j) {
            const T pivot = pivots[j] == j + 1 ? a(j, j) : a(j, j) * R(-1),
                    product = det.value * pivot;
            if (is_ordinary(product)) /* then the pivot is a normal number */
                det.value = product;
            else if (is_bad_pivot(pivot))
                first_bad = min(first_bad, j);
            else
                det = det * normalised(pivot, 0);
        });
        det = all_reduce(det, [](ScaledNumber p, ScaledNumber q) { return p * q; });
        first_bad = all_reduce(first_bad, [](int p, int q) { return min(p, q); });
        if (!owns || lane() != 0) return;
        if (exponent == TGBLAS_NO_EXPONENT || (first_bad < n && has_overflowed(a, first_bad)))
            det = {not_a_number(), 0};
        else if (first_bad < n)
            det = {T(), 0};
        else
            det.exponent += exponent;
        store_results(operands, item, det);
    }
})

TGBLAS_SOURCE(tgblas_det_method_source, {
    __shared__ int
        block_pivots[MATRICES_PER_BLOCK * (N | 1)]; /* an odd pitch avoids bank conflicts */

    struct Method : BasicMethod {
        static int run(const Operands &operands, int64_t item, int g, Matrix a, Matrix b, Sizes s) {
            const int offset = g * (N | 1);
            int *pivots = block_pivots + offset;
            sync();
            const int exponent = equilibrate(a, s.n, pivots);
            factor(a, b, pivots, s);
            const bool owns = int64_t(blockIdx.x) * MATRICES_PER_BLOCK + g == item;
            multiply_pivots(operands, item, owns, a, s.n, pivots, exponent);
            return 0;
        }
    };
})

TGBLAS_SOURCE(tgblas_det_step_source, {
    enum { EXPONENTS = INFO, PIVOTS = EXTRA + 1 };

    extern "C" __global__ void __launch_bounds__(LANES)
        kernel(const Operands operands, int n, bool is_factored) {
        const int64_t item = blockIdx.x;
        const Matrix a = global_matrix<A>(operands, item);
        int *pivots = operands.at<PIVOTS>(0, 0, item),
            *exponent = operands.at<EXPONENTS>(0, 0, item);
        if (is_factored) {
            multiply_pivots(operands, item, true, a, n, pivots, *exponent);
            return;
        }
        const int found = equilibrate(a, n, pivots);
        if (lane() == 0) *exponent = found;
    }
})

#endif
