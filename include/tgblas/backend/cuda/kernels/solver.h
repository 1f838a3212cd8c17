/* The kernel that factors and solves. cuBLAS's batched routines want column-major copies and tables
 * of pointers, are slow on small matrices, and fail near the ends of the range. */
#ifndef TGBLAS_BACKEND_CUDA_KERNELS_SOLVER_H
#define TGBLAS_BACKEND_CUDA_KERNELS_SOLVER_H

#include "../../../ops/gemm/kernel_register_tile.h"
#include "factors.h"

TGBLAS_SHARED(struct, tgblas_solver_sizes, {
    int64_t count;
    int32_t m, n, sides, chunks, base, unit;
})

TGBLAS_SOURCE(tgblas_stages_source, {
    constexpr int FILTER_UNROLLED = EXACT ? N : 4;
    constexpr bool HAS_TRIANGLE = !IS_LU && !IS_QR, HAS_PIVOTS = IS_LU && (KEEPS || !FACTORS);

    template <class Step> void each_element(int rows, int cols, Step step) {
        share(0, cols, [&](int j) {
            for (int i = 0; i < rows; i++) step(i, j);
        });
    }

    /* The JUDGES stage; returns info. All after the filter is rare, so its loops stay rolled. */
    int judge(Matrix a, Matrix b, tgblas_solver_sizes s) {
        const R tolerance = tolerance_for(s.m);
        bool suspect = false;
        _Pragma("unroll (EXACT ? N : 1)")
        for (int first = 0; first < s.n; first += LANES) {
            const int last = min(first + LANES, s.n) - 1, j = min(first + lane(), last);
            suspect |= !clearly_passes<FILTER_UNROLLED>(a, j, last, tolerance);
        }
        if (LANES <= 32) meet();
        if (LANES > 1)
            suspect = LANES > 32 ? __syncthreads_or(suspect) : __any_sync(ALL_LANES, suspect);
        if (!suspect) return 0;
        const int info = first_column(s.n, [&](int j) {
            return is_bad_pivot(a(j, j)) ||
                   (TESTS_RANK && fails_rank_test(a, j, a(j, j), tolerance));
        });
        const Matrix result = SOLVES ? b : a;
        const int columns = !info ? 0 : SOLVES ? s.sides : IS_LU ? 0 : s.n;
        _Pragma("unroll 1")
        for (int j = 0; j < columns; j++) {
            _Pragma("unroll 1")
            for (int i = lane(); i < s.m; i += LANES) result(i, j) = not_a_number();
        }
        meet();
        return info;
    }

    /* Returns info. A b that is NaN stays so through the substitutions. */
    int run_stages(Matrix a, Matrix b, int *pivots, tgblas_solver_sizes s) {
        if constexpr (FACTORS && IS_QR)
            triangulate(a, s.m, s.n, b, s.sides);
        else if constexpr (FACTORS)
            factor(a, s.m, s.n, b, s.sides, pivots, s.base);
        for (int k = 0; k < s.n && IS_LU && SOLVES && !FACTORS; k++)
            exchange_rows(b, s.sides, k, pivots[k] - 1);
        meet();
        const int info = JUDGES ? judge(a, b, s) : 0;
        if (ZEROS_UPPER && !info)
            each_element(s.m, s.n, [&](int i, int j) {
                if (i < j) a(i, j) = T();
            });
        if constexpr (SOLVES && METHOD != TGBLAS_BY_SUBSTITUTION) {
            share(0, s.n, [&](int k) { a(k, k) = reciprocal(a(k, k)); });
            meet();
        }
        if constexpr (SOLVES && !IS_QR && !RIDES_ALONG)
            substitute(a, false, METHOD == TGBLAS_BY_SUBSTITUTION ? s.unit : IS_LU, b, s.n,
                       s.sides);
        if constexpr (SOLVES && METHOD != TGBLAS_BY_SUBSTITUTION)
            substitute_back(HAS_TRIANGLE ? a.turned() : a, HAS_TRIANGLE, b, s.n, s.sides);
        return info;
    }
})

/* A block has one matrix, where it lies. */
TGBLAS_SOURCE(tgblas_solver_in_place_source, {
    static_assert(FACTORS && KEEPS && !JUDGES);

    extern "C" __global__ void __launch_bounds__(THREADS)
        kernel(const Operands operands, tgblas_solver_sizes s, tgblas_error_flag) {
        run_stages(matrix_at<A>(operands, blockIdx.x), matrix_at<B>(operands, blockIdx.x),
                   IS_LU ? operands.at<PIVOTS>(0, 0, blockIdx.x) : nullptr, s);
    }
})

/* A block has a MATRICES_PER_BLOCK of matrices, and a chunk of SIDES columns of their b. Each chunk
 * factors for itself. A team past the last matrix works on whatever its tiles hold. */
TGBLAS_SOURCE(tgblas_solver_on_tiles_source, {
    constexpr int SKEW = LANES < 128 / sizeof(T) ? LANES : 1;
    constexpr int UNROLLED = EXACT ? 1024 : 4; /* a large solve compiles several kernels */

    template <class Group> Matrix matrix_of(Group & tiles, int g) {
        return {&tiles(g, 0, 0), tiles.ROW_MAJOR ? tiles.LINE_PITCH : 1,
                tiles.ROW_MAJOR ? 1 : tiles.LINE_PITCH};
    }

    extern "C" __global__ void __launch_bounds__(THREADS)
        kernel(const Operands operands, tgblas_solver_sizes s, tgblas_error_flag error_flag) {
        __shared__ Tiles<A, M, N, SKEW, UNROLLED> all_a;
        __shared__ Tiles<B, M, SIDES, SKEW, UNROLLED> all_b;
        __shared__ int pivots[HAS_PIVOTS ? MATRICES_PER_BLOCK * N : 1];
        if (EXACT) s.m = M, s.n = N;
        const unsigned chunks = ALL_SIDES ? 1 : s.chunks;
        const int left = int(blockIdx.x % chunks) * SIDES, g = int(threadIdx.x / LANES);
        const int64_t first = int64_t(blockIdx.x / chunks) * MATRICES_PER_BLOCK;
        const int count =
            MATRICES_PER_BLOCK == 1 ? 1 : int(min(s.count - first, int64_t(MATRICES_PER_BLOCK)));
        s.sides = !SOLVES ? 0 : ALL_SIDES ? SIDES : min(s.sides - left, SIDES);

        const auto in_a = [](int i, int j) { return !HAS_TRIANGLE || i >= j; };
        const auto in_b = [](int, int) { return true; };
        T *home_a = all_a.start_of(operands, first),
          *home_b =
              SOLVES ? all_b.start_of(operands, first) + left * operands.of[B].stride[1] : nullptr;
        all_a.move<true>(operands, home_a, s.m, s.n, count, in_a);
        if (!INVERTS) all_b.move<true>(operands, home_b, s.m, s.sides, count, in_b);
        for (int e = int(threadIdx.x); e < MATRICES_PER_BLOCK * N && IS_LU && !FACTORS;
             e += THREADS) {
            const int pivot =
                e / N < count && e % N < s.n ? *operands.at<PIVOTS>(e % N, 0, first + e / N) : 1;
            const bool names_a_row = pivot >= 1 && pivot <= s.n;
            if (!names_a_row) raise_error(error_flag);
            pivots[e] = names_a_row ? pivot : e % N + 1;
        }
        finish_copies();
        __syncthreads();

        const Matrix a = matrix_of(all_a, g), b = SOLVES ? matrix_of(all_b, g) : a;
        const T alpha = operands.value<ALPHA>(first + min(g, count - 1));
        const bool scales = METHOD == TGBLAS_BY_SUBSTITUTION && (re(alpha) != 1 || im(alpha) != 0);
        if (all_a.CONJUGATED)
            each_element(s.m, s.n, [&](int i, int j) { a(i, j) = conj_if(true, a(i, j)); });
        if (INVERTS || scales)
            each_element(s.m, s.sides, [&](int i, int j) {
                b(i, j) = INVERTS ? convert<T>(float(i == left + j)) : b(i, j) * alpha;
            });
        meet();
        const int own = g * N, info = run_stages(a, b, HAS_PIVOTS ? pivots + own : nullptr, s);
        if (scales && is_zero(alpha))
            each_element(s.m, s.sides, [&](int i, int j) { b(i, j) = T(); });
        __syncthreads();

        if (JUDGES && FACTORS)
            report(operands, error_flag, first + g, g < count && left == 0, info);
        for (int e = int(threadIdx.x); e < count * N && IS_LU && KEEPS; e += THREADS)
            if (e % N < s.n) *operands.at<PIVOTS>(e % N, 0, first + e / N) = pivots[e];
        /* A 0 that the compiler cannot see. For these sizes it would otherwise keep the load's
         * tests in registers for the store, which costs up to a third of the occupancy. */
        constexpr bool RETESTS =
            EXACT && sizeof(T) < 16 && (M == 16 || M == 32 || (M == 8 && HAS_TRIANGLE));
        const int zero = RETESTS ? s.base - 1 : 0;
        if (KEEPS)
            all_a.move<false>(operands, home_a, s.m, s.n, count + zero,
                              [&](int i, int j) { return ZEROS_UPPER || in_a(i + zero, j); });
        all_b.move<false>(operands, home_b, s.m, s.sides, count, in_b);
    }
})

/* The sizes that are compiled in. Nothing is tiled if m is 0. */
typedef struct {
    int64_t m, n, sides;
    bool exact;
} tgblas_solver_shape;

/* The next of 32, 48, 64, 128, 256 and so on. */
static inline int64_t tgblas_class_of_rows(int64_t rows) {
    return rows > 32 && rows <= 48 ? 48 : tgblas_next_power_of_two(tgblas_max(rows, 32));
}

static inline int64_t tgblas_bytes_of_tiles(tgblas_solver_shape s, tgblas_type type) {
    return (s.m | 1) * ((s.n | 1) + (s.sides ? s.sides | 1 : 0)) * tgblas_size_of(type);
}

static inline tgblas_solver_shape tgblas_shape_for(const tgblas_solver_desc *w) {
    const int64_t room = 44 << 10, m = w->tallest ? w->tallest : w->m,
                  n = w->tallest ? w->widest : w->n;
    tgblas_solver_shape s = {m, n, w->stages & TGBLAS_SOLVES ? w->sides : 0, false};
    s.exact = !w->tallest && n <= TGBLAS_SMALL_SIZE && m <= 2 * (int64_t)TGBLAS_SMALL_SIZE &&
              tgblas_is_large_batch(w->count);
    if (!s.exact) {
        s.m = tgblas_class_of_rows(m);
        s.n = m <= 64 || n > 16 ? tgblas_class_of_rows(n) : tgblas_size_class(tgblas_max(n, 4));
    }
    if (s.sides > 1 && (!s.exact || s.sides > TGBLAS_SMALL_SIZE))
        s.sides = w->stages & TGBLAS_INVERTS ? s.n : (int64_t)TGBLAS_SMALL_SIZE;
    while (s.sides > 8 && !(w->stages & TGBLAS_INVERTS) && m <= 4096 &&
           tgblas_bytes_of_tiles(s, w->a.type) > room)
        s.sides = tgblas_ceil_div(s.sides, 2);
    if ((w->tallest && w->method == TGBLAS_BY_QR) || m > 4096 ||
        tgblas_bytes_of_tiles(s, w->a.type) > room) {
        const tgblas_solver_shape untiled = {0, 0, 0, false};
        return untiled;
    }
    return s;
}

/* For QR in global memory. Smaller blocks let a multiprocessor work on several matrices, which pays
 * while there are many, and they fit its L1 cache together. */
static inline int32_t tgblas_lanes_for_qr(const tgblas_solver_desc *w) {
    const int64_t bytes = w->m * w->n * tgblas_size_of(w->a.type);
    return w->count < 2 * (int64_t)TGBLAS_LARGE_BATCH || bytes > 192 << 10 ? 1024
           : bytes > 96 << 10                                              ? 512
                                                                           : 256;
}

/* Small teams leave fewer lanes idle, but then fewer threads fit a multiprocessor to hide the
 * waits. On an H100 it is best for each lane to have a few hundred bytes of the tiles. */
static inline int32_t tgblas_lanes_for(const tgblas_solver_desc *w, tgblas_solver_shape s) {
    const int64_t size = tgblas_size_of(w->a.type), each = size == 4 ? 320 : size == 8 ? 384 : 600;
    if (!s.m)
        return w->method == TGBLAS_BY_QR ? tgblas_lanes_for_qr(w) : w->tallest > 512 ? 1024 : 256;
    if (!s.exact) return s.m > 64 ? (int32_t)tgblas_min(s.m / 2, 256) : s.sides > 48 ? 64 : 32;
    const int64_t lanes = tgblas_ceil_div(s.m * (s.n + s.sides) * size, each);
    return (int32_t)tgblas_min(tgblas_next_power_of_two(lanes), size == 4 ? 16 : 32);
}

TGBLAS_NOINLINE cublasStatus_t tgblas_run_solver(tgblas_device *device,
                                                 const tgblas_solver_desc *desc) {
    const tgblas_solver_shape s = tgblas_shape_for(desc);
    if ((!s.m && !desc->tallest) || (desc->m | desc->sides) > INT32_MAX / 2)
        return tgblas_device_error(device, CUBLAS_STATUS_NOT_SUPPORTED, "the matrix is too large");
    const int32_t lanes = tgblas_lanes_for(desc, s);
    int32_t group = lanes <= 32 ? 128 / lanes : 1;
    while (group * lanes > 32 && group > 1 &&
           group * tgblas_bytes_of_tiles(s, desc->a.type) > 24 << 10)
        group /= 2;

    tgblas_operand operands[] = {desc->a, desc->b, desc->pivots, desc->info, desc->alpha};
    const int64_t rows = s.m ? s.m : desc->m,
                  cols[] = {s.m ? s.n : desc->n, s.m ? s.sides : desc->sides};
    bool fits_int32 = true;
    for (int32_t i = 0; i < 2; i++) {
        if (s.m && cols[i]) tgblas_choose_tile_layout(&operands[i], rows, cols[i]);
        operands[i].layout =
            s.m && !cols[i] ? TGBLAS_TILE_UNUSED : operands[i].layout & ~TGBLAS_TILE_BROADCAST;
        fits_int32 &= tgblas_fits_int32(&operands[i], rows, cols[i], s.m ? group : 0);
    }
    const tgblas_solver_sizes sizes = {
        desc->count,
        (int32_t)desc->m,
        (int32_t)desc->n,
        (int32_t)desc->sides,
        (int32_t)(s.sides ? tgblas_ceil_div(desc->sides, s.sides) : 1),
        (int32_t)desc->above + 1,
        desc->unit};

    const char *const fragments[] = {TGBLAS_SOLVER_FRAGMENTS,
                                     tgblas_solver_sizes_source(),
                                     tgblas_substitution_source(),
                                     tgblas_elimination_source(),
                                     tgblas_reflection_source(),
                                     tgblas_stages_source(),
                                     tgblas_tile_layout_source(),
                                     tgblas_tiles_source(),
                                     s.m ? tgblas_solver_on_tiles_source()
                                         : tgblas_solver_in_place_source()};
    const tgblas_constant constants[] = {
        tgblas_index_type(fits_int32),
        {"METHOD", (int32_t)desc->method},
        {"STAGES", desc->stages},
        {"TILED", s.m != 0},
        {"M", (int32_t)s.m},
        {"N", (int32_t)s.n},
        {"SIDES", (int32_t)tgblas_max(s.sides, 1)},
        {"EXACT", s.exact},
        {"ALL_SIDES", s.sides == desc->sides && (s.exact || s.sides <= 1)},
        {"LANES", lanes},
        {"PER_COLUMN", s.m ? 1 : 32}, /* the lanes that share a column of a QR */
        {"MATRICES_PER_BLOCK", group},
        {"THREADS", group * lanes},
        {"PADDED", lanes > 1},
        {"COPY_TILES", s.m > 8},
    };
    const tgblas_kernel kernel = {"solver", TGBLAS_LIST(fragments), TGBLAS_LIST(constants),
                                  TGBLAS_LIST(operands), NULL};
    const tgblas_grid grid = {tgblas_ceil_div(desc->count, group) * sizes.chunks,
                              (uint32_t)(group * lanes), 1};
    const void *arguments[] = {operands, &sizes, &desc->error_flag};
    return tgblas_launch(device, &kernel, grid, arguments);
}

#endif
