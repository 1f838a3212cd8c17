/* Least squares on a large batch of medium systems, as a method of the solver kernel; see
 * ops/solver/kernel.h. It is Householder QR, with whole columns of A and B in each lane's
 * registers, so a dot product needs no shuffle and an update no store.
 *
 * Registers cannot be indexed at run time. So each update also moves its column up by one row, and
 * the finished top element goes to shared memory. Every step then works on rows 0 to ROWS - 1, and
 * a shorter version of it takes over after each ROW_STEP rows. Only the pivot column passes through
 * shared memory, from which all the lanes read the same elements. */
#ifndef TGBLAS_OPS_QR_KERNEL_REGISTERS_H
#define TGBLAS_OPS_QR_KERNEL_REGISTERS_H

#include "kernel_reflector.h"

TGBLAS_SOURCE(tgblas_register_columns_source, {
    constexpr int ROW_STEP = 16, PACK = 16 / sizeof(T);
    static_assert(LANES % 32 == 0 && NRHS <= LANES && M % ROW_STEP == 0);

    /* The unfinished rows of a scaled column, followed by zeros. `undo` undoes the scaling. */
    struct alignas(16) PivotColumn {
        T at[M];
        R undo;

        /* By the whole group. Ends with a barrier. */
        void load_first_column(Matrix a, int m) {
            R largest = 0;
            parallel_for(0, m, [&](int i) { largest = max_abs(largest, a(i, 0)); });
            const Scaling scaling =
                safe_scaling(all_reduce(largest, [](R p, R q) { return fmax(p, q); }));
            parallel_for(0, M, [&](int i) { at[i] = i < m ? a(i, 0) * scaling.apply : T(); });
            if (lane() == 0) undo = scaling.undo;
            sync();
        }

        /* body(i, element) for the first ROWS, which are read 16 bytes at a time. */
        template <int ROWS, class Body> void for_each(Body body) const {
            UNROLL
            for (int first = 0; first < ROWS; first += PACK) {
                const Pack<T, PACK> pack = *(const Pack<T, PACK> *)(at + first);
                UNROLL
                for (int i = 0; i < PACK; i++) body(first + i, pack.at[i]);
            }
        }

        /* Each warp computes it for itself. */
        template <int ROWS> Reflector reflector() const {
            R squares = 0;
            UNROLL
            for (int first = 0; first < ROWS; first += 32) {
                const int i = first + lane() % 32;
                if (i > 0 && i < ROWS) squares += abs_squared(at[i]);
            }
            return make_reflector(at[0], shuffle_sum<32>(squares));
        }
    };

    /* Column j of [A B], scaled; see safe_scaling. With j < 1 it is unused, and holds zeros. */
    struct RegisterColumn {
        T at[M];
        Matrix in_smem; /* its place in shared memory */
        R undo;
        int j;

        void load(Matrix a, Matrix b, Sizes s, int column) {
            j = column;
            in_smem = j < s.n ? Matrix{&a(0, j < 0 ? 0 : j), a.row_stride, 0}
                              : Matrix{&b(0, j - s.n), b.row_stride, 0};
            R largest = 0;
            UNROLL
            for (int i = 0; i < M; i++) {
                at[i] = j > 0 && i < s.m ? in_smem(i, 0) : T();
                largest = max_abs(largest, at[i]);
            }
            const Scaling scaling = safe_scaling(largest);
            undo = scaling.undo;
            UNROLL
            for (int i = 0; i < M; i++) at[i] = at[i] * scaling.apply;
        }

        template <int ROWS> void store_as_pivot(PivotColumn &to) const {
            to.undo = undo;
            UNROLL
            for (int first = 0; first < ROWS; first += PACK) {
                Pack<T, PACK> pack;
                memcpy(&pack, at + first, sizeof pack);
                *(Pack<T, PACK> *)(to.at + first) = pack;
            }
        }
    };
})

/* The columns are dealt out from the right, so that a lane's last one is finished first. Column 0
 * is only ever the pivot column, and needs no registers. */
TGBLAS_SOURCE(tgblas_lstsq_in_registers_source, {
    /* A lane's columns that can be unfinished, when that many rows are. */
    constexpr int width_for(int rows) { return ceil_div(const_min(rows, N) - 1 + NRHS, LANES); }

    /* Step k applies H^H = I - conj(tau) v v^H, where v = (1, h.scale pivot[1:]). */
    template <int ROWS>
    void eliminate(RegisterColumn * columns, int k, const PivotColumn &pivot, PivotColumn &next,
                   T &diagonal) {
        constexpr int WIDTH = width_for(ROWS);
        T dot[WIDTH][2] = {}, factor[WIDTH];
        pivot.for_each<ROWS>([&](int i, T x) {
            UNROLL
            for (int w = 0; w < WIDTH && i > 0; w++)
                dot[w][i % 2] = add_product(dot[w][i % 2], conj_if(true, x), columns[w].at[i]);
        });
        const Reflector h = pivot.reflector<ROWS>();
        if (lane() == 0) diagonal = convert<T>(h.beta * pivot.undo);
        UNROLL
        for (int w = 0; w < WIDTH; w++) {
            const RegisterColumn &c = columns[w];
            const T along_v = conj_if(true, h.tau) *
                              add_product(c.at[0], conj_if(true, h.scale), dot[w][0] + dot[w][1]);
            if (c.j > k) c.in_smem(k, 0) = (c.at[0] + along_v * R(-1)) * c.undo;
            factor[w] = along_v * h.scale;
        }
        /* Where the pivot column does not fit registers too, a barrier has it loaded again. */
        constexpr int REGISTER_BYTES = 192 * 4;
        if (sizeof(T) * (WIDTH + 1) * ROWS > REGISTER_BYTES) __syncwarp();
        pivot.for_each<ROWS>([&](int i, T x) {
            UNROLL
            for (int w = 0; w < WIDTH && i > 0; w++)
                columns[w].at[i - 1] = sub_product(columns[w].at[i], x, factor[w]);
        });
        UNROLL
        for (int w = 0; w < WIDTH; w++) {
            columns[w].at[ROWS - 1] = T();
            if (columns[w].j == k + 1) columns[w].store_as_pivot<ROWS>(next);
        }
    }

    /* The steps from k on, when up to ROWS rows are unfinished. As the pivot column is
     * double-buffered, one barrier for each step is enough. A warp whose columns are all finished
     * only waits. */
    template <int ROWS>
    void eliminate_from(int k, RegisterColumn *columns, PivotColumn *pivots, Matrix a, Sizes s) {
        /* A tall matrix never gets down to few rows, so the shortest versions are not compiled. */
        constexpr bool IS_LAST = ROWS == ROW_STEP || ROWS <= M - N;
        _Pragma("unroll 1")
        for (; k < s.n && (IS_LAST || s.m - k > ROWS - ROW_STEP); k++) {
            if (LANES == 32 || columns[0].j + lane() % 32 > k)
                eliminate<ROWS>(columns, k, pivots[k % 2], pivots[1 - k % 2], a(k, k));
            sync();
        }
        if constexpr (!IS_LAST) eliminate_from<ROWS - ROW_STEP>(k, columns, pivots, a, s);
    }

    struct Method : BasicMethod {
        static int run(const Operands &, int64_t, int g, Matrix a, Matrix b, Sizes s) {
            __shared__ PivotColumn pivots[MATRICES_PER_BLOCK][2];
            sync();
            RegisterColumn columns[width_for(M)];
            UNROLL
            for (int w = 0; w < width_for(M); w++)
                columns[w].load(a, b, s, s.n + s.nrhs - 1 - w * LANES - lane());
            pivots[g][0].load_first_column(a, s.m);
            eliminate_from<M>(0, columns, pivots[g], a, s);

            /* B's rows from n on, whose norm is that of the residual. */
            const RegisterColumn &c = columns[0];
            UNROLL
            for (int i = 0; i < M; i++)
                if (c.j >= s.n && s.n + i < s.m) c.in_smem(s.n + i, 0) = c.at[i] * c.undo;
            sync();

            const int info = compute_info(a, b, s);
            invert_diagonal(a, s.n);
            back_substitute(a, false, b, s.n, s.nrhs);
            return info;
        }
    };
})

#endif
