/* The solver kernel, which factors and solves a batch of small systems, or factors the panels of
 * large ones. cuBLAS's batched routines need column-major copies and arrays of pointers, are slow
 * on small matrices, and fail near the ends of the range.
 *
 * A thread block copies MATRICES_PER_BLOCK systems into shared memory, with coalesced loads in any
 * layout. Then each thread group runs the method on one of them, and the block stores the results.
 * If B has more than NRHS columns, several blocks take NRHS each, and each factors A for itself.
 *
 * The method, which is LU, Cholesky, QR or trsm, is a source fragment that defines:
 *
 *     struct Method : BasicMethod {
 *         static int run(operands, item, g, a, b, sizes);
 *     };
 *
 * Thread group g calls run, which does all the steps on matrix `item` and returns its info.
 */
#ifndef TGBLAS_OPS_SOLVER_KERNEL_H
#define TGBLAS_OPS_SOLVER_KERNEL_H

#include "../../backend/cuda/jit/tiles.h"
#include "kernel_group.h"

/* The run-time sizes. rhs_blocks thread blocks divide the columns of one B among them. ipiv_base is
 * the 1-based row at which a panel starts in its whole matrix. `unit` says that trsm's triangle has
 * a unit diagonal.
 */
TGBLAS_HOST_DEVICE_TYPE(struct, tgblas_solver_sizes, {
    int64_t count;
    int32_t m, n, nrhs, rhs_blocks, ipiv_base, unit;
})

TGBLAS_SOURCE(tgblas_basic_method_source, {
    using Sizes = tgblas_solver_sizes;

    /* The defaults for what else a method may define. */
    struct BasicMethod {
        static constexpr bool LOWER_ONLY = false; /* only A's lower triangle is loaded and stored */
        /* The method conjugates A as it reads the tile, if A is a conjugated view. */
        static constexpr bool CONJUGATES = false;
        /* The whole block calls these, to move the operand EXTRA for `count` systems from `first`.
         */
        static void load_extra(const Operands &, int64_t, int, int, tgblas_error_flag) {}
        static void store_extra(const Operands &, int64_t, int, int) {}
    };
})

TGBLAS_SOURCE(tgblas_smem_solver_source, {
    /* The matrices start SKEW banks apart, so that the groups of a warp have no bank conflicts. */
    constexpr int SKEW = LANES < 128 / sizeof(T) ? LANES : 1;
    /* A large solve compiles several kernels, so only those for an exact shape unroll their copies
     * fully. */
    constexpr int COPY_UNROLL = EXACT ? 1024 : 4;

    template <class Tile> Matrix shared_matrix(Tile & tiles, int g) {
        return {&tiles(g, 0, 0), tiles.ROW_MAJOR ? tiles.LD : 1, tiles.ROW_MAJOR ? 1 : tiles.LD};
    }

    extern "C" __global__ void __launch_bounds__(THREADS)
        kernel(const Operands operands, Sizes s, tgblas_error_flag error_flag) {
        __shared__ Tiles<A, M, N, SKEW, COPY_UNROLL> a_tiles;
        __shared__ Tiles<B, M, NRHS, SKEW, COPY_UNROLL> b_tiles;

        /* This block has `count` systems from `first`, and their right-hand sides from first_rhs.
         */
        if (EXACT) s.m = M, s.n = N;
        const unsigned rhs_blocks = EXACT_NRHS ? 1 : s.rhs_blocks;
        const int first_rhs = int(blockIdx.x % rhs_blocks) * NRHS, g = int(threadIdx.x / LANES);
        const int64_t first = int64_t(blockIdx.x / rhs_blocks) * MATRICES_PER_BLOCK;
        const int count =
            MATRICES_PER_BLOCK == 1 ? 1 : int(min(s.count - first, int64_t(MATRICES_PER_BLOCK)));
        s.nrhs = !SOLVE ? 0 : EXACT_NRHS ? NRHS : min(s.nrhs - first_rhs, NRHS);

        /* Load. */
        const auto in_a = [](int i, int j) { return !Method::LOWER_ONLY || i >= j; };
        const auto in_b = [](int, int) { return true; };
        T *global_a = a_tiles.start_of(operands, first),
          *global_b = SOLVE
                          ? b_tiles.start_of(operands, first) + first_rhs * operands.of[B].stride[1]
                          : nullptr;
        a_tiles.move<LOAD>(operands, global_a, s.m, s.n, count, in_a);
        if (!IDENTITY_RHS) b_tiles.move<LOAD>(operands, global_b, s.m, s.nrhs, count, in_b);
        Method::load_extra(operands, first, count, s.n, error_flag);
        finish_copies();
        __syncthreads();

        /* Compute. A group past the end of the batch works on whatever its tiles hold, so that it
         * takes part in the warp's shuffles. Its results are not stored. */
        const Matrix a = shared_matrix(a_tiles, g), b = SOLVE ? shared_matrix(b_tiles, g) : a;
        if (a_tiles.CONJUGATED && !Method::CONJUGATES)
            for_each_element(s.m, s.n, [&](int i, int j) { a(i, j) = conj_if(true, a(i, j)); });
        if (IDENTITY_RHS)
            for_each_element(s.m, s.nrhs, [&](int i, int j) {
                b(i, j) = convert<T>(float(i == first_rhs + j));
            });
        const int info = Method::run(operands, first + min(g, count - 1), g, a, b, s);
        __syncthreads();

        /* Store. */
        if (COMPUTE_INFO && FACTOR)
            report(operands, error_flag, first + g, g < count && first_rhs == 0, info);
        Method::store_extra(operands, first, count, s.n);
        /* At these sizes the compiler would keep the load's bounds tests in registers until the
         * store, which costs up to a third of the occupancy. Adding a zero that it cannot see makes
         * it recompute them. Panels are never EXACT, so here ipiv_base is 1. */
        constexpr bool RECOMPUTES =
            EXACT && sizeof(T) < 16 && (M == 16 || M == 32 || (M == 8 && Method::LOWER_ONLY));
        const int zero = RECOMPUTES ? s.ipiv_base - 1 : 0;
        if (STORE_FACTORS)
            a_tiles.move<STORE>(operands, global_a, s.m, s.n, count + zero,
                                [&](int i, int j) { return ZERO_UPPER || in_a(i + zero, j); });
        b_tiles.move<STORE>(operands, global_b, s.m, s.nrhs, count, in_b);
    }
})

/* The solver kernel for a matrix or a panel that does not fit shared memory: one thread block
 * factors each matrix where it is, in global memory. */
TGBLAS_SOURCE(tgblas_global_solver_source, {
    static_assert(FACTOR && STORE_FACTORS && !COMPUTE_INFO);
    extern "C" __global__ void __launch_bounds__(THREADS)
        kernel(const Operands operands, Sizes s, tgblas_error_flag) {
        Method::run(operands, blockIdx.x, 0, global_matrix<A>(operands, blockIdx.x),
                    global_matrix<B>(operands, blockIdx.x), s);
    }
})

#endif
