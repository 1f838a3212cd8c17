/* Householder reflectors on a small matrix, by one thread group; see ops/solver/kernel_group.h. The
 * matrix is at most M x N.
 *
 * To generate a reflector, the lanes divide the rows of one column among them. To apply it, they
 * divide the other columns, and each keeps the dot products of a few columns in registers. */
#ifndef TGBLAS_OPS_QR_KERNEL_HOUSEHOLDER_H
#define TGBLAS_OPS_QR_KERNEL_HOUSEHOLDER_H

#include "../solver/kernel_group.h"
#include "kernel_reflector.h"

/* Columns<ROWS, COLS> spreads the work on a matrix of up to that size over the group. */
TGBLAS_SOURCE(tgblas_columns_source, {
    constexpr int power_of_two_up_to(int n) { return n < 2 ? 1 : 2 * power_of_two_up_to(n / 2); }
    constexpr int const_max(int a, int b) { return a > b ? a : b; }

    /* All the loops over a tiny matrix, which has one thread, are unrolled. */
    constexpr bool IS_TINY = EXACT && LANES == 1 && M <= 4 && N <= 4;

    template <int ROWS, int COLS> struct Columns {
        /* COLUMN_LANES lanes divide the rows of a column. There are several if columns are few, or
         * so long that one sum would lose accuracy. A lane works on WIDTH columns at once,
         * COLUMN_STEP columns apart, and updates them ROW_UNROLL rows at a time. */
        static constexpr int COLUMN_LANES =
                                 const_min(const_min(LANES, 32),
                                           power_of_two_up_to(const_max(LANES / COLS, ROWS / 64))),
                             COLUMN_STEP = LANES / COLUMN_LANES,
                             WIDTH =
                                 const_min(ceil_div(COLS, COLUMN_STEP), sizeof(T) == 16 ? 2 : 4),
                             ROW_UNROLL = IS_TINY ? 1 : 4 / WIDTH;
        int first_row, end_row, first_col, end_col; /* of this lane */

        int col(int w) const { return first_col + w * COLUMN_STEP; }
        bool has(int w) const { return col(w) < end_col; }

        /* Calls body(columns) until rows top to m - 1 of columns left to n - 1 are covered. */
        template <class Body> static void for_each(int top, int m, int left, int n, Body body) {
            _Pragma("unroll (IS_TINY ? COLS : 1)")
            for (int j = left; j < n; j += COLUMN_STEP * WIDTH)
                body(Columns{top + lane() % COLUMN_LANES, m, j + lane() / COLUMN_LANES, n});
        }

        /* body(w, element) for this lane's columns, in one row whose first element is at `row`. */
        template <class Body> void for_own(T *row, Index col_stride, Body body) const {
            UNROLL
            for (int w = 0; w < WIDTH; w++) {
                const int j = w * COLUMN_STEP;
                if (has(w)) body(w, row[j * col_stride]);
            }
        }

        /* dot[w] = v^H c(:, col(w)), where v is column 0 of its matrix. */
        void dots(Matrix v, Matrix c, T *dot) const {
            UNROLL
            for (int w = 0; w < WIDTH; w++) dot[w] = T();
            T *row = &c(first_row, first_col);
            _Pragma("unroll (IS_TINY ? ROWS : ROW_UNROLL)")
            for (int i = first_row; i < end_row;
                 i += COLUMN_LANES, row += COLUMN_LANES * c.row_stride) {
                const T conjugate = conj_if(true, v(i, 0));
                for_own(row, c.col_stride,
                        [&](int w, T x) { dot[w] = add_product(dot[w], conjugate, x); });
            }
            UNROLL
            for (int w = 0; w < WIDTH; w++) dot[w] = shuffle_sum<COLUMN_LANES>(dot[w]);
        }

        /* c(i, col(w)) = updated(of_row(i), w, its old value). All the loads of COUNT rows come
         * before their stores, as the compiler cannot know that it may reorder them. */
        template <int COUNT, class OfRow, class Updated>
        void update_rows(int &i, T *&row, Matrix c, OfRow of_row, Updated updated) const {
            const Index step = COLUMN_LANES * c.row_stride;
            _Pragma("unroll (IS_TINY ? ROWS : 1)")
            for (; i + (COUNT - 1) * COLUMN_LANES < end_row;
                 i += COUNT * COLUMN_LANES, row += COUNT * step) {
                T result[COUNT][WIDTH];
                UNROLL
                for (int r = 0; r < COUNT; r++) {
                    const auto shared_by_row = of_row(i + r * COLUMN_LANES);
                    for_own(row + r * step, c.col_stride,
                            [&](int w, T x) { result[r][w] = updated(shared_by_row, w, x); });
                }
                UNROLL
                for (int r = 0; r < COUNT; r++)
                    for_own(row + r * step, c.col_stride, [&](int w, T &x) { x = result[r][w]; });
            }
        }
        template <class OfRow, class Updated>
        void update(Matrix c, OfRow of_row, Updated updated) const {
            int i = first_row;
            T *row = &c(i, first_col);
            if constexpr (ROW_UNROLL > 1) update_rows<ROW_UNROLL>(i, row, c, of_row, updated);
            update_rows<1>(i, row, c, of_row, updated);
        }
    };
})

TGBLAS_SOURCE(tgblas_householder_source, {
    constexpr int REFLECTOR_UNROLL = IS_TINY ? N : 1;

    /* body(i) for i < end, by one lane. Only the largest batches repay the time that it takes to
     * compile an unrolled loop. */
    template <class Body> void serial_for(int end, Body body) {
        _Pragma("unroll (!EXACT ? 1 : M <= 12 ? M : 4)")
        for (int i = 0; i < end; i++) body(i);
    }

    Matrix column(Matrix a, int j) { return {&a(0, j), a.row_stride, 0}; }

    /* Scales one column, by one lane; see safe_scaling. Returns the factor that undoes that. */
    R scale_column(Matrix a, int m, int j) {
        R largest = 0;
        serial_for(m, [&](int i) { largest = max_abs(largest, a(i, j)); });
        const Scaling scaling = safe_scaling(largest);
        _Pragma("unroll 1")
        for (int i = 0; i < m && scaling.apply != 1; i++) a(i, j) = a(i, j) * scaling.apply;
        return scaling.undo;
    }

    /* The reflector of rows top to m - 1 of the column x. Its vector goes to the same rows of the
     * column v, which may be x. Ends with a barrier. */
    Reflector generate_reflector(Matrix x, Matrix v, int top, int m) {
        const T alpha = x(top, 0);
        R squares = 0;
        parallel_for(top + 1, m, [&](int i) { squares += abs_squared(x(i, 0)); });
        const Reflector h =
            make_reflector(alpha, all_reduce(squares, [](R p, R q) { return p + q; }));
        parallel_for(top, m,
                     [&](int i) { v(i, 0) = i == top ? convert<T>(1.0F) : x(i, 0) * h.scale; });
        sync();
        return h;
    }

    /* c = (I - tau v v^H) c, in rows top to m - 1 and columns left to n - 1. Pass the conjugate of
     * a reflector's tau to apply its adjoint. Ends with a barrier. */
    template <int ROWS, int COLS>
    void reflect(Matrix v, T tau, Matrix c, int top, int m, int left, int n) {
        using Lane = Columns<ROWS, COLS>;
        Lane::for_each(top, m, left, n, [&](Lane columns) {
            T dot[Lane::WIDTH];
            columns.dots(v, c, dot);
            UNROLL
            for (int w = 0; w < Lane::WIDTH; w++) dot[w] = dot[w] * tau;
            columns.update(
                c, [&](int i) { return v(i, 0); },
                [&](T v_of_row, int w, T x) { return sub_product(x, v_of_row, dot[w]); });
        });
        sync();
    }

    /* One step of a QR: generates the reflector of column k, leaves its vector there, and applies
     * its adjoint to the later columns. Ends with a barrier. */
    Reflector eliminate_column(Matrix a, int m, int n, int k) {
        const Reflector h = generate_reflector(column(a, k), column(a, k), k, m);
        reflect<M, N>(column(a, k), conj_if(true, h.tau), a, k, m, k + 1, n);
        return h;
    }

    /* LAPACK's org2r: replaces n reflectors' vectors, on and below the diagonal of q, by the first
     * n columns of their product. With first = 1, reflector 0 is the identity, and is not read.
     * Ends with a barrier. */
    template <int ROWS> void form_q(Matrix q, const T *tau, int m, int n, int first) {
        _Pragma("unroll REFLECTOR_UNROLL")
        for (int k = n - 1; k >= first; k--) {
            const T own_tau = tau[k];
            reflect<ROWS, N>(column(q, k), own_tau, q, k, m, k + 1, n);
            parallel_for(0, m, [&](int i) {
                q(i, k) = i < k ? T() : sub_product(convert<T>(float(i == k)), own_tau, q(i, k));
            });
            sync();
        }
        if (first) parallel_for(0, m, [&](int i) { q(i, 0) = convert<T>(float(i == 0)); });
        sync();
    }
})

#define TGBLAS_HOUSEHOLDER_FRAGMENTS                                                               \
    tgblas_reflector_source(), tgblas_columns_source(), tgblas_householder_source()

#endif
