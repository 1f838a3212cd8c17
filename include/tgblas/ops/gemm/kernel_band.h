/* The band gemv kernel: y = alpha A x + beta y, for an m x k band matrix or a batch of them. A may
 * be general, triangular, symmetric or Hermitian, and a full triangle counts as a wide band.
 * cuBLAS's band routines, symv and trmv need a launch for each matrix. The operands C and B are y
 * and x.
 *
 * Each thread produces one element of y. A thread group of LANES threads has LANES adjacent rows,
 * and reads them in the way that keeps the loads coalesced:
 *
 *   LANES == 1    The diagonals are contiguous in memory, or few. Each thread walks along its row.
 *   column-major  The lanes walk along their rows in step, and so read a part of a column together.
 *   row-major     The lanes take different columns, and so read a part of each row together.
 *                 Shuffles then give each lane the total of its own row.
 *
 * A symmetric or Hermitian A is stored as its lower band, which is read twice: as it is, and then
 * transposed. Diagonal d holds the elements (i, i + d), for d from -below to above.
 *
 * Compile-time constants:
 *
 *   STRUCTURE  the tgblas_structure flags
 *   THREADS    threads in a block
 *   LANES      threads in a thread group, a power of two
 *   ROW_MAJOR  A is row-major, and LANES > 1
 *   BATCHED    there are several matrices, so finding a group's rows takes a division
 *   ILP        elements that a thread loads at a time as it walks along its row
 *   INDEX      the type of indices */
#ifndef TGBLAS_OPS_GEMM_KERNEL_BAND_H
#define TGBLAS_OPS_GEMM_KERNEL_BAND_H

#include "kernel_structure.h"

TGBLAS_SOURCE(tgblas_band_source, {
    /* Some diagonals of A, or of its transpose, within one thread group's rows. Rows and columns
     * count from the element of the main diagonal in the group's first row, so a column may be
     * negative. */
    struct Band {
        const Operand<A> *a;
        const Operand<B> *x;
        Index rs, cs, incx; /* the row and column strides of a, and the stride of x */
        int rows;
        int min_d, max_d; /* the diagonals */
        int first, last;  /* the columns in which any of the rows has an element */
        bool conj_a, conj_x;

        T value_a(Operand<A> v) const { return widen(conj_if(conj_a, v)); }
        T value_x(Operand<B> v) const { return widen(conj_if(conj_x, v)); }

        /* The dot product of a row with x, by one lane. All lanes loop over the same columns. */
        T dot_col_major(int row) const {
            const int begin = LANES == 1 || row + min_d < first ? first : row + min_d,
                      length = row < rows ? min(row + max_d, last) + 1 - begin : 0;
            const auto has = [&](int col) {
                return unsigned(col - begin) < unsigned(length < 0 ? 0 : length);
            };
            const Operand<A> *pa = opaque(a + (row * rs + first * cs));
            const Operand<B> *px = opaque(x + first * incx);
            T sum = {};
            _Pragma("unroll 1")
            for (int col = first; col <= last; col += ILP, pa += ILP * cs, px += ILP * incx) {
                Operand<A> a_reg[ILP] = {};
                Operand<B> x_reg[ILP] = {};
                UNROLL
                for (Index u = 0; u < ILP; u++)
                    if (has(col + int(u))) a_reg[u] = pa[u * cs], x_reg[u] = px[u * incx];
                UNROLL
                for (int u = 0; u < ILP; u++)
                    sum = add_product(sum, value_a(a_reg[u]), value_x(x_reg[u]));
            }
            return sum;
        }

        /* The same result for row number `lane`, by the whole group. A lane takes every LANES-th
         * column, and keeps a partial sum for each row. */
        T dot_row_major(int lane) const {
            const Operand<A> *pa = opaque(a + (first + lane) * cs);
            const Operand<B> *px = opaque(x + (first + lane) * incx);
            T sum[LANES] = {};
            _Pragma("unroll 1")
            for (int col = first + lane; col <= last;
                 col += LANES, pa += LANES * cs, px += LANES * incx) {
                const int min_row = col - max_d, max_row = min(col - min_d, rows - 1);
                const auto has = [&](int row) { return row >= min_row && row <= max_row; };
                const T x_reg = value_x(*px);
                Operand<A> a_reg[LANES] = {};
                UNROLL
                for (Index row = 0; row < LANES; row++)
                    if (has(int(row))) a_reg[row] = pa[row * rs];
                UNROLL
                for (int row = 0; row < LANES; row++)
                    if (has(row)) sum[row] = add_product(sum[row], value_a(a_reg[row]), x_reg);
            }
            /* Reduce-scatter: at each step a lane keeps half of its rows, and sends the other half
             * to its partner. */
            UNROLL
            for (int half = LANES / 2; half > 0; half /= 2) {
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
    /* A thread group: it has `rows` rows from `top` on, of a matrix with k columns. A group past
     * the end of the batch has no rows, but still takes part in its warp's shuffles. */
    struct Group {
        Index top, batch, k;
        int rows, lane;

        template <bool TRANSPOSED> Band band(const Operands &operands, int min_d, int max_d) const {
            const tgblas_operand &a = operands.of[A], &x = operands.of[B];
            const Index first = -min(Index(-min_d), top),
                        last = min(Index(max_d) + rows - 1, k - 1 - top);
            const bool empty = !rows || last < first;
            const Index origin = empty ? 0 : top;
            return {(const Operand<A> *)a.data +
                        (origin * Index(a.stride[0] + a.stride[1]) + batch * Index(a.stride[2])),
                    operands.at<B, Index>(origin, 0, batch),
                    Index(a.stride[TRANSPOSED]),
                    Index(a.stride[!TRANSPOSED]),
                    Index(x.stride[0]),
                    rows,
                    min_d,
                    max_d,
                    empty ? 0 : int(first),
                    empty ? -1 : int(last),
                    bool(a.conjugated) != (TRANSPOSED && STRUCTURE & TGBLAS_HERMITIAN),
                    bool(x.conjugated)};
        }

        /* The dot product of this lane's row with x, over the diagonals from min_d to max_d. */
        template <bool TRANSPOSED> T dot(const Operands &operands, int min_d, int max_d) const {
            if constexpr (LANES > 1 && bool(ROW_MAJOR) != TRANSPOSED)
                return band<TRANSPOSED>(operands, min_d, max_d).dot_row_major(lane);
            else
                return band<TRANSPOSED>(operands, min_d, max_d).dot_col_major(lane);
        }
    };

    /* The launch bounds leave registers for 5 resident blocks in float, and otherwise for 2. */
    extern "C" __global__ void __launch_bounds__(THREADS,
                                                 resident_blocks(THREADS, sizeof(T) == 4 ? 5 : 2))
        kernel(const Operands operands, int64_t m, int64_t k, int64_t count, int below, int above) {
        const Index id = (Index(blockIdx.x) * THREADS + Index(threadIdx.x)) / LANES,
                    groups = (Index(m) + LANES - 1) / LANES; /* for each matrix */
        const Index batch = BATCHED ? id / groups : 0, top = (id - batch * groups) * LANES;
        const bool idle = batch >= Index(count) || top >= Index(m);
        if (LANES == 1 && idle) return;
        const Group group = {top, idle ? 0 : batch, Index(k),
                             LANES == 1 ? 1
                             : idle     ? 0
                                        : int(min(Index(m) - top, Index(LANES))),
                             int(threadIdx.x % LANES)};
        const Index i = top + group.lane;
        const bool has_row = group.lane < group.rows;
        const Epilogue epi(operands, group.batch);
        const T y =
            has_row && !is_zero(epi.beta) ? widen(*operands.at<C, Index>(i, 0, group.batch)) : T();

        /* A unit or Hermitian diagonal is not used as it is stored, so it is handled separately. */
        constexpr bool PEEL_DIAG = STRUCTURE & (int(TGBLAS_A_UNIT) | TGBLAS_HERMITIAN);
        T sum = {};
        if (PEEL_DIAG && has_row && i < group.k) {
            const Band diag = group.band<false>(operands, 0, 0);
            const auto load = [&](int row, int) {
                return diag.value_a(diag.a[row * (diag.rs + diag.cs)]);
            };
            sum = element_of_a(STRUCTURE, group.lane, group.lane, load) *
                  diag.value_x(diag.x[group.lane * diag.incx]);
        }
        sum = sum + group.dot<false>(operands, PEEL_DIAG && STRUCTURE & TGBLAS_A_UPPER ? 1 : -below,
                                     PEEL_DIAG && STRUCTURE & TGBLAS_A_LOWER ? -1 : above);
        if constexpr (bool(STRUCTURE & TGBLAS_A_SYMMETRIC))
            sum = sum + group.dot<true>(operands, 1, below);
        if (has_row) *operands.at<C, Index>(i, 0, group.batch) = epi.apply(0, false, sum, T(), y);
    }
})

/* Whether 32-bit indices suffice. The kernel reaches an element of A by going along the main
 * diagonal and then a short way off it, so A is tested as a matrix with those two strides. The
 * margins cover the addresses that are computed past a row's end, but not read. */
static inline bool tgblas_band_fits_int32(const tgblas_gemm_desc *desc, int64_t lanes) {
    const int64_t *stride = desc->a.stride;
    tgblas_operand skewed = desc->a;
    skewed.stride[0] = tgblas_abs(stride[0] + stride[1]);
    skewed.stride[1] = tgblas_abs(stride[0]) + tgblas_abs(stride[1]);
    const int64_t rows = desc->m + lanes, diagonals = desc->below + desc->above + 1;
    return rows * desc->count < 1 << 30 &&
           tgblas_fits_int32(&skewed, rows, diagonals + 3 * lanes + 8, desc->count) &&
           tgblas_fits_int32(&desc->b, tgblas_max(rows, desc->k) + diagonals, 1, desc->count) &&
           tgblas_fits_int32(&desc->c, rows, 1, desc->count);
}

TGBLAS_COLD cublasStatus_t tgblas_run_band_gemv(tgblas_device *device,
                                                const tgblas_gemm_desc *desc) {
    const int64_t row_stride = tgblas_abs(desc->a.stride[0]),
                  col_stride = tgblas_abs(desc->a.stride[1]),
                  diagonal_stride = tgblas_abs(desc->a.stride[0] + desc->a.stride[1]),
                  diagonals = desc->below + desc->above + 1, bytes = tgblas_size_of(desc->a.type);
    const bool symmetric = desc->structure & TGBLAS_A_SYMMETRIC;
    const int64_t max_diagonals = symmetric
                                      ? TGBLAS_BAND_GEMV_ONE_LANE_MAX_SYMMETRIC_DIAGONALS(bytes)
                                      : TGBLAS_BAND_GEMV_ONE_LANE_MAX_DIAGONALS;
    const bool one_lane =
        diagonals <= max_diagonals || diagonal_stride <= tgblas_min(row_stride, col_stride);
    const int32_t lanes = one_lane ? 1 : TGBLAS_BAND_GEMV_LANES;
    const int32_t ilp = diagonals <= 2          ? 2
                        : symmetric && one_lane ? TGBLAS_BAND_GEMV_ONE_LANE_SYMMETRIC_ILP
                                                : TGBLAS_BAND_GEMV_ILP(bytes, diagonals);

    const char *const fragments[] = {TGBLAS_GEMM_FRAGMENTS, tgblas_band_source(),
                                     tgblas_band_gemv_source()};
    const tgblas_constant constants[] = {
        tgblas_index_type(tgblas_band_fits_int32(desc, lanes)),
        {"STRUCTURE", desc->structure},
        {"THREADS", TGBLAS_BAND_GEMV_THREADS},
        {"LANES", lanes},
        {"BATCHED", desc->count > 1},
        {"ROW_MAJOR", !one_lane && col_stride < row_stride},
        {"ILP", ilp},
    };
    const tgblas_operand operands[] = TGBLAS_GEMM_OPERANDS(desc);
    const tgblas_kernel kernel = {"band gemv", TGBLAS_LIST(fragments), TGBLAS_LIST(constants),
                                  TGBLAS_LIST(operands), NULL};
    const int64_t groups = tgblas_ceil_div(desc->m, lanes) * desc->count;
    const tgblas_grid grid = {tgblas_ceil_div(groups * lanes, TGBLAS_BAND_GEMV_THREADS),
                              TGBLAS_BAND_GEMV_THREADS, 1, 0};
    const int32_t below = (int32_t)desc->below, above = (int32_t)desc->above;
    const void *arguments[] = {operands, &desc->m, &desc->k, &desc->count, &below, &above};
    return tgblas_launch(device, &kernel, grid, arguments);
}

#endif
