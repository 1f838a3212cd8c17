/* The kernel that finds the failures among factors in global memory, reports them, and fills the
 * results with NaN. Each matrix has `blocks` blocks. The rank tests read all of U or R, so they are
 * a first launch, which spreads the columns over the blocks. It leaves NaN on the diagonal of each
 * column that fails, and the second launch reads only the diagonal. */
#ifndef TGBLAS_BACKEND_CUDA_KERNELS_CHECK_FACTORS_H
#define TGBLAS_BACKEND_CUDA_KERNELS_CHECK_FACTORS_H

#include "factors.h"

TGBLAS_SOURCE(tgblas_check_factors_source, {
    constexpr int64_t WARPS = LANES / 32;

    /* No other column's test reads this diagonal element. */
    void mark_if_deficient(Matrix a, int j, R tolerance) {
        const T pivot = a(j, j);
        if (clearly_passes<8>(a, j, j, tolerance) || is_bad_pivot(pivot)) return;
        if (fails_rank_test(a, j, pivot, tolerance) && lane() % PER_COLUMN == 0)
            a(j, j) = not_a_number();
    }

    /* Writes NaN everywhere in the result, or else zeros above its diagonal. A warp takes a line
     * along the shorter stride. A Cholesky factor's diagonal is left to the block that reports,
     * which has read it by now. */
    void fill(Matrix out, int64_t rows, int64_t cols, bool failed, int block, int blocks) {
        const bool by_rows = cols > 1 && fabs(double(out.across)) < fabs(double(out.down));
        const int64_t lines = by_rows ? rows : cols, length = by_rows ? cols : rows;
        for (int64_t line = block * WARPS + lane() / 32; line < lines; line += blocks * WARPS) {
            for (int64_t place = lane() % 32; place < length; place += 32) {
                const int64_t i = by_rows ? line : place, j = by_rows ? place : line;
                if (SOLVES || (i < j ? ZEROS_UPPER : i > j && failed))
                    out.data[i * out.down + j * out.across] = failed ? not_a_number() : T();
            }
        }
        if (KEEPS && failed && block == 0)
            share(0, int(cols), [&](int j) { out(j, j) = not_a_number(); });
    }

    extern "C" __global__ void __launch_bounds__(LANES)
        kernel(const Operands operands, int64_t m, int n, int64_t sides, int blocks,
               bool is_rank_test, tgblas_error_flag error_flag) {
        const int64_t item = blockIdx.x / unsigned(blocks);
        const int block = int(blockIdx.x % unsigned(blocks));
        const Matrix a = matrix_at<A>(operands, item);
        if (TESTS_RANK && is_rank_test) {
            const int j = block * (LANES / PER_COLUMN) + lane() / PER_COLUMN;
            if (j < n) mark_if_deficient(a, j, tolerance_for(m));
            return;
        }
        const int info = first_column(n, [&](int j) { return is_bad_pivot(a(j, j)); });
        if (FACTORS) report(operands, error_flag, item, block == 0, info);
        if (SOLVES ? info : !IS_LU && (info || ZEROS_UPPER))
            fill(SOLVES ? matrix_at<B>(operands, item) : a, m, SOLVES ? sides : n, info, block,
                 blocks);
    }
})

/* For coalesced loads, the rank test gives a column one lane if the factors are row-major, and
 * otherwise a warp. Factors that the batch shares are tested once. */
TGBLAS_COLD cublasStatus_t tgblas_device_check_factors(tgblas_device *device,
                                                       const tgblas_solver_desc *desc) {
    enum { TGBLAS_LANES = 256, TGBLAS_FILLED_BY_A_BLOCK = 32768, TGBLAS_MOST_BLOCKS = 256 };
    const bool tests_rank = tgblas_tests_rank(desc), solves = desc->stages & TGBLAS_SOLVES;
    const int32_t per_column = desc->a.stride[1] == 1 && tests_rank ? 1 : 32;
    const char *const fragments[] = {TGBLAS_SOLVER_FRAGMENTS, tgblas_check_factors_source()};
    const tgblas_constant constants[] = {
        tgblas_index_type(false),
        {"METHOD", (int32_t)desc->method},
        {"STAGES", desc->stages & ~TGBLAS_INVERTS},
        {"TILED", false},
        {"LANES", TGBLAS_LANES},
        {"PER_COLUMN", per_column},
    };
    const tgblas_operand operands[] = {desc->a, desc->b, desc->pivots, desc->info};
    const tgblas_kernel kernel = {"check_factors", TGBLAS_LIST(fragments), TGBLAS_LIST(constants),
                                  TGBLAS_LIST(operands), NULL};
    const int32_t n = (int32_t)desc->n;
    int32_t blocks = (int32_t)tgblas_ceil_div(desc->n * per_column, TGBLAS_LANES);
    bool is_rank_test = true;
    const void *arguments[] = {operands,      &desc->m,         &n, &desc->sides, &blocks,
                               &is_rank_test, &desc->error_flag};
    tgblas_grid grid = {blocks * (desc->a.stride[2] ? desc->count : desc->count > 0), TGBLAS_LANES,
                        1};
    const cublasStatus_t status =
        tests_rank ? tgblas_launch(device, &kernel, grid, arguments) : CUBLAS_STATUS_SUCCESS;
    if (status) return status;

    const int64_t filled = desc->m * (solves ? desc->sides : desc->method == TGBLAS_BY_LU ? 0 : n);
    blocks = (int32_t)tgblas_min(filled / TGBLAS_FILLED_BY_A_BLOCK + 1, TGBLAS_MOST_BLOCKS);
    is_rank_test = false;
    grid.blocks = blocks * desc->count;
    return tgblas_launch(device, &kernel, grid, arguments);
}

#endif
