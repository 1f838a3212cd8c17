/* The two kernels of the tiled QR; cuda_tiled.h describes the algorithm.
 *
 * In both, a thread block holds a tile of ROWS x PANEL elements in registers. COLUMN_LANES adjacent
 * lanes divide the rows of WIDTH columns among them, so a dot product needs only shuffles. The
 * reflectors pass through shared memory, in the order in which the lanes want their elements. */
#ifndef TGBLAS_OPS_QR_KERNEL_TILED_H
#define TGBLAS_OPS_QR_KERNEL_TILED_H

#include "../solver/kernel_group.h"
#include "kernel_reflector.h"

/* One level of one panel's reduction tree. The operands A and B start at the panel's first row, and
 * have `rows` rows and `cols` columns from there. A tile is read from A and written to B.
 *
 * Each PANEL rows of a tile are adjacent in the matrix, and the next PANEL start `block_stride`
 * rows later. So level 0 has adjacent rows, and a higher one has the tops of the tiles below it.
 *
 * For each tile, `reflectors` has PANEL taus, and then the vectors of the panel's `width` columns.
 */
TGBLAS_HOST_DEVICE_TYPE(struct, tgblas_tree_level, {
    void *reflectors;
    uint32_t tiles, column_tiles;
    int32_t rows, block_stride, last_tile_rows, cols, width, forms_q;
})

TGBLAS_SOURCE(tgblas_qr_tile_source, {
    constexpr int OWN_ROWS = ROWS / COLUMN_LANES, COLUMN_SETS = PANEL / WIDTH,
                  PACK = 16 / sizeof(T);
    using Packed = Pack<T, PACK>;
    static_assert(LANES == COLUMN_SETS * COLUMN_LANES && OWN_ROWS % PACK == 0);

    /* Which set of columns this thread works on, and which of their rows is its r-th. */
    int column_set() { return lane() / COLUMN_LANES; }
    int row_lane() { return lane() % COLUMN_LANES; }
    int own_row(int r) { return r * COLUMN_LANES + row_lane(); }

    /* Whether that row is among the first `count`, which is at most PANEL. Mostly r alone decides.
     */
    bool is_in_top(int r, int count) { return r * COLUMN_LANES < PANEL && own_row(r) < count; }

    /* own_row(r) < count, with nothing left to compute for each r. */
    bool row_in_bounds(int r, int count) { return r * COLUMN_LANES < count - row_lane(); }

    /* A lane's rows of one column. */
    struct Slice {
        T at[OWN_ROWS];

        template <class Body> static void for_each_row(Body body) {
            UNROLL
            for (int r = 0; r < OWN_ROWS; r++) body(r);
        }

        /* To and from a reflector's storage, 16 bytes at a time. */
        void load(const Packed *v) {
            for_each_row([&](int r) {
                if (r % PACK == 0) memcpy(at + r, &v[own_row(r / PACK)], sizeof(Packed));
            });
        }
        void store(Packed *v) const {
            for_each_row([&](int r) {
                if (r % PACK == 0) memcpy(&v[own_row(r / PACK)], at + r, sizeof(Packed));
            });
        }

        /* v^H times the whole column. The whole warp must call it. */
        T dot(const Slice &v) const {
            T even = {}, odd = {};
            for_each_row([&](int r) {
                T &sum = r % 2 ? odd : even;
                sum = add_product(sum, conj_if(true, v.at[r]), at[r]);
            });
            return shuffle_sum<COLUMN_LANES>(even + odd);
        }
        void subtract(const Slice &v, T factor) {
            for_each_row([&](int r) { at[r] = sub_product(at[r], v.at[r], factor); });
        }

        /* For a column just loaded from A: conjugates it if need be, and scales it; see
         * safe_scaling. Returns the factor that undoes that. The whole warp must call it. */
        R prepare(const Operands &operands) {
            R largest = 0;
            for_each_row([&](int r) { largest = max_abs(largest, at[r]); });
            UNROLL
            for (int by = COLUMN_LANES / 2; by > 0; by /= 2)
                largest = fmax(largest, shuffle_xor(largest, by));
            const Scaling scaling = safe_scaling(largest);
            for_each_row([&](int r) { at[r] = operands.maybe_conj<A>(at[r]) * scaling.apply; });
            return scaling.undo;
        }
    };
})

TGBLAS_SOURCE(tgblas_tile_position_source, {
    /* Where this thread block's tile is. */
    struct TilePosition {
        const Operands &operands;
        const tgblas_tree_level &level;
        int64_t item, first_row;
        int rows, first_col; /* the rows that exist: the last tile has fewer than ROWS */
        T *tau;

        int64_t offset(int row) const {
            return row / PANEL * int64_t(level.block_stride) + row % PANEL;
        }

        TilePosition(const Operands &given, const tgblas_tree_level &of)
            : operands(given), level(of) {
            const unsigned tile = blockIdx.x / level.column_tiles;
            item = tile / level.tiles;
            first_row = offset(ROWS) * (tile % level.tiles);
            rows = tile % level.tiles == level.tiles - 1 ? level.last_tile_rows : ROWS;
            first_col = int(blockIdx.x % level.column_tiles) * PANEL;
            tau = (T *)level.reflectors + tile * int64_t(PANEL + level.width * ROWS);
        }
        Packed *vector(int k) const {
            const int offset = k * ROWS;
            return (Packed *)(tau + PANEL + offset);
        }

        /* The rows that exist in the tile's column j. */
        int rows_of(int j) const { return first_col + j < level.cols ? rows : 0; }

        /* body(r, address) for this lane's rows of the tile's column j, in operand I. */
        template <int I, class Body> void for_each(int j, Body body) const {
            T *address = operands.at<I>(first_row + offset(row_lane()), first_col + j, item);
            /* A lane's next row is in the same PANEL rows, or else in a later block. */
            constexpr int IN_BLOCK = ceil_div(PANEL, COLUMN_LANES);
            const int64_t stride = operands.of[I].stride[0], within = COLUMN_LANES * stride,
                          between =
                              offset(IN_BLOCK * COLUMN_LANES) * stride - (IN_BLOCK - 1) * within;
            Slice::for_each_row([&](int r) {
                body(r, address);
                address += (r + 1) % IN_BLOCK ? within : between;
            });
        }
    };
})

/* Factors a tile of the panel. It writes R to the upper triangle of the tile's top, and saves the
 * reflectors. A thread's columns are COLUMN_SETS apart, so that all threads finish their w-th
 * column before any starts on the next. */
TGBLAS_SOURCE(tgblas_factor_tile_source, {
    struct SharedReflector {
        Packed v[ROWS / PACK];
        T tau;
    };

    /* The reflector of x, from row k down. The whole warp must call it, but only the lanes that
     * `own` column k keep the result. */
    void generate_reflector(Slice & x, int k, bool own, SharedReflector &out) {
        Slice v;
        T alpha = {};
        Slice::for_each_row([&](int r) {
            v.at[r] = is_in_top(r, k + 1) ? T() : x.at[r];
            if (is_in_top(r, PANEL) && own_row(r) == k) alpha = x.at[r];
        });
        const Reflector h = make_reflector(shuffle_sum<COLUMN_LANES>(alpha), re(v.dot(v)));
        if (!own) return;
        Slice::for_each_row([&](int r) {
            const bool is_diagonal = is_in_top(r, PANEL) && own_row(r) == k;
            v.at[r] = is_diagonal ? convert<T>(1.0F) : v.at[r] * h.scale;
            if (is_diagonal) x.at[r] = convert<T>(h.beta);
        });
        v.store(out.v);
        if (row_lane() == 0) out.tau = h.tau;
    }

    extern "C" __global__ void __launch_bounds__(LANES)
        kernel(const Operands operands, const tgblas_tree_level level) {
        /* It is double-buffered, so one barrier for each column is enough. */
        __shared__ SharedReflector shared[2];
        const TilePosition tile(operands, level);
        const bool is_stack_of_triangles = level.block_stride > PANEL;
        Slice x[WIDTH] = {};
        R undo[WIDTH];
        UNROLL
        for (int w = 0, j = column_set(); w < WIDTH; w++, j += COLUMN_SETS) {
            const int rows = tile.rows_of(j), last_in_block = is_stack_of_triangles ? j : PANEL;
            tile.for_each<A>(j, [&](int r, const T *from) {
                if (row_in_bounds(r, rows) &&
                    (r * COLUMN_LANES % PANEL + row_lane() % PANEL) <= last_in_block)
                    x[w].at[r] = *from;
            });
        }
        UNROLL
        for (int w = 0; w < WIDTH; w++) undo[w] = x[w].prepare(operands);

        UNROLL
        for (int current = 0; current < WIDTH; current++) {
            const int first = current * COLUMN_SETS, sets = min(COLUMN_SETS, level.width - first);
            _Pragma("unroll 1")
            for (int owner = 0; owner < sets; owner++) {
                const int k = first + owner;
                SharedReflector &h = shared[k % 2];
                if (lane() / 32 == owner * COLUMN_LANES / 32)
                    generate_reflector(x[current], k, column_set() == owner, h);
                sync();
                Slice v;
                v.load(h.v);
                UNROLL
                for (int w = current; w < WIDTH; w++) {
                    const T factor = x[w].dot(v) * conj_if(true, h.tau);
                    if (w > current || column_set() > owner) x[w].subtract(v, factor);
                }
                parallel_for(0, ROWS / PACK, [&](int i) { tile.vector(k)[i] = h.v[i]; });
                if (lane() == 0) tile.tau[k] = h.tau;
            }
        }

        UNROLL
        for (int w = 0, j = column_set(); w < WIDTH; w++, j += COLUMN_SETS)
            tile.for_each<B>(j, [&](int r, T *to) {
                if (is_in_top(r, min(j + 1, tile.rows_of(j)))) *to = x[w].at[r] * undo[w];
            });
    }
})

/* Applies a tile's saved reflectors to PANEL other columns: their adjoints in order, or to form Q,
 * themselves in reverse order. CHUNK of them are in shared memory at a time. */
TGBLAS_SOURCE(tgblas_apply_tile_source, {
    constexpr int SIGNS = EXTRA, CHUNK = const_min(PANEL, SHARED_BYTES / (ROWS * sizeof(T)));

    /* Q starts as diag(SIGNS), which is never stored. So an element of Q is loaded only if an
     * earlier launch has written it. The first column tile has the panel's own columns. */
    void load(const TilePosition &tile, int j, Slice &x) {
        const bool is_panel_tile = tile.level.forms_q && tile.first_col == 0,
                   is_root = tile.level.forms_q && tile.level.tiles == 1;
        const int rows = tile.rows_of(j), in_top = is_root ? 0 : rows,
                  below_top = is_panel_tile ? 0 : rows;
        const R sign =
            is_panel_tile && is_root && rows ? *tile.operands.at<SIGNS>(j, 0, tile.item) : 0;
        tile.for_each<A>(j, [&](int r, const T *from) {
            x.at[r] = is_in_top(r, PANEL) && own_row(r) == j ? convert<T>(sign) : T();
            if (row_in_bounds(r, is_in_top(r, PANEL) ? in_top : below_top)) x.at[r] = *from;
        });
    }

    extern "C" __global__ void __launch_bounds__(LANES)
        kernel(const Operands operands, const tgblas_tree_level level) {
        __shared__ Packed vectors[CHUNK * ROWS / PACK];
        __shared__ T taus[CHUNK];
        const TilePosition tile(operands, level);
        const int own_col = column_set() * WIDTH,
                  warp_col = lane() / 32 * (32 / COLUMN_LANES) * WIDTH;
        const bool has_columns = tile.first_col + warp_col < level.cols;
        Slice x[WIDTH] = {};
        R undo[WIDTH];
        UNROLL
        for (int w = 0; w < WIDTH; w++) load(tile, own_col + w, x[w]);

        const auto start_loading_chunk = [&](int done) {
            const int count = min(CHUNK, level.width - done),
                      first = level.forms_q ? level.width - done - count : done;
            parallel_for(0, count * (ROWS / PACK),
                         [&](int i) { start_copy_if(true, vectors, i, tile.vector(first) + i); });
            parallel_for(0, count,
                         [&](int k) { taus[k] = conj_if(!level.forms_q, tile.tau[first + k]); });
        };
        start_loading_chunk(0);
        UNROLL
        for (int w = 0; w < WIDTH; w++) undo[w] = x[w].prepare(operands);

        _Pragma("unroll 1")
        for (int done = 0; done < (CHUNK == PANEL ? 1 : level.width); done += CHUNK) {
            const int count = min(CHUNK, level.width - done);
            if (done) sync(), start_loading_chunk(done);
            finish_copies();
            sync();
            _Pragma("unroll 1")
            for (int step = 0; step < count && has_columns; step++) {
                const int k = level.forms_q ? count - 1 - step : step;
                const int offset = k * (ROWS / PACK);
                Slice v;
                v.load(vectors + offset);
                T factor[WIDTH];
                UNROLL
                for (int w = 0; w < WIDTH; w++) factor[w] = x[w].dot(v) * taus[k];
                UNROLL
                for (int w = 0; w < WIDTH; w++) x[w].subtract(v, factor[w]);
            }
        }

        UNROLL
        for (int w = 0; w < WIDTH; w++) {
            const int rows = tile.rows_of(own_col + w);
            tile.for_each<B>(own_col + w, [&](int r, T *to) {
                const T result = x[w].at[r] * undo[w];
                if (row_in_bounds(r, rows)) *to = result;
            });
        }
    }
})

#endif
