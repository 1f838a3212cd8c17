/* The kernel for batches of small gemms and gemvs. cuBLAS gives each matrix a tile made for large
 * ones. Here a block moves a group of whole matrices through shared memory, so that memory is read
 * and written in long runs, and the shape is a compile-time constant. */
#ifndef TGBLAS_BACKEND_CUDA_KERNELS_SMALL_PRODUCT_H
#define TGBLAS_BACKEND_CUDA_KERNELS_SMALL_PRODUCT_H

#include "../compiler.h"

/* clang-format off */
TGBLAS_SOURCE(tgblas_small_product_source,

using T = Type<P[0]>;
constexpr int M = P[1], N = P[2], K = P[3], GROUP = P[4], THREADS = 256;

/* The group's share of one operand. FORM & 1: by rows. FORM & 2: the whole batch is one run. */
template <int ROWS, int COLS, int FORM> struct Tiles {
    /* Neighbouring threads work on neighbouring matrices: the pitch spreads them over the banks. */
    static constexpr int SIZE = ROWS * COLS, BANKS = 128 / sizeof(T), ROUNDS = ceiling(GROUP * SIZE, THREADS);
    static constexpr int PITCH = GROUP >= BANKS ? SIZE | 1 : ceiling(SIZE, BANKS) * BANKS + BANKS / GROUP;
    T at[GROUP * PITCH];

    T &operator()(int g, int i, int j) { return at[g * PITCH + (FORM & 1 ? i * COLS + j : i + j * ROWS)]; }

    /* The group's element e, counted in memory order: here, and in global memory. */
    T &operator[](unsigned e) { return at[e + e / SIZE * (PITCH - SIZE)]; }
    static T &home(const tgblas_lattice &l, int64_t first, unsigned e) {
        if (FORM & 2) return ((T *)l.data + first * SIZE)[e];
        const unsigned r = e % SIZE;
        return *element<T>(l, FORM & 1 ? r / COLS : r % ROWS, FORM & 1 ? r % COLS : r / ROWS, first + e / SIZE);
    }

    struct Loaded { T at[ROUNDS]; };
    static Loaded load(const tgblas_lattice &l, int64_t first, unsigned count) {
        Loaded loaded = {};
        UNROLL for (unsigned u = 0, e = threadIdx.x; u < ROUNDS; u++, e += THREADS)
            if (e < count * SIZE) loaded.at[u] = home(l, first, e);
        return loaded;
    }
    void keep(const Loaded &loaded, bool conjugated) {
        UNROLL for (unsigned u = 0, e = threadIdx.x; u < ROUNDS; u++, e += THREADS)
            if (e < GROUP * SIZE) (*this)[e] = conj_if(conjugated, loaded.at[u]);
    }
};

T value_of(const tgblas_coefficient &c) { return c.at ? conj_if(c.conjugated, *(const T *)c.at) : from_number<T>(c.value); }

extern "C" __global__ void __launch_bounds__(THREADS) kernel(const tgblas_product_work w, unsigned) {
    __shared__ Tiles<M, K, P[5]> a;
    __shared__ Tiles<K, N, P[6]> b;
    __shared__ Tiles<M, N, P[7]> c;
    const int64_t first = int64_t(blockIdx.x) * GROUP;
    const unsigned count = min(w.count - first, int64_t(GROUP));
    const auto from_a = a.load(w.a, first, count);
    const auto from_b = b.load(w.b, first, count);
    a.keep(from_a, w.a.conjugated);
    b.keep(from_b, w.b.conjugated);
    __syncthreads();

    /* A task is up to 2 x 4 elements of one product: rows i, i + DOWN and columns j, j + ACROSS, ... */
    constexpr int DOWN = ceiling(M, 2), ACROSS = ceiling(N, 4), TALL = ceiling(M, DOWN), WIDE = ceiling(N, ACROSS);
    for (unsigned task = threadIdx.x; task < GROUP * DOWN * ACROSS; task += THREADS) {
        const int g = task % GROUP, i = task / GROUP % DOWN, j = task / GROUP / DOWN;
        T sum[TALL][WIDE] = {};
        UNROLL for (int l = 0; l < K; l++)
            UNROLL for (int u = 0; u < TALL; u++)
                UNROLL for (int v = 0; v < WIDE; v++)
                    sum[u][v] = add_product(sum[u][v], a(g, min(i + u * DOWN, M - 1), l), b(g, l, min(j + v * ACROSS, N - 1)));
        UNROLL for (int u = 0; u < TALL; u++)
            UNROLL for (int v = 0; v < WIDE; v++)
                if (i + u * DOWN < M && j + v * ACROSS < N) c(g, i + u * DOWN, j + v * ACROSS) = sum[u][v];
    }
    __syncthreads();

    /* As in BLAS, what is multiplied by 0 does not count, even if it is NaN. */
    const T alpha = value_of(w.alpha), beta = value_of(w.beta);
    const auto from_c = c.load(w.c, first, is_zero(beta) ? 0 : count);
    UNROLL for (unsigned u = 0, e = threadIdx.x; u < c.ROUNDS; u++, e += THREADS)
        if (e < count * c.SIZE) c.home(w.c, first, e) = add_product(is_zero(alpha) ? T() : alpha * c[e], beta, from_c.at[u]);
}

)
/* clang-format on */

static inline int32_t tgblas_tile_form(const tgblas_lattice *l, int64_t rows, int64_t cols) {
    const bool by_rows = rows > 1 && cols > 1 && tgblas_abs(l->step[1]) < tgblas_abs(l->step[0]);
    const bool tight = (rows == 1 || l->step[0] == (by_rows ? cols : 1)) &&
                       (cols == 1 || l->step[1] == (by_rows ? 1 : rows));
    return (by_rows ? 1 : 0) | (tight && l->step[2] == rows * cols ? 2 : 0);
}

static inline tgblas_launch tgblas_plan_small_product(const tgblas_product_work *work) {
    const int64_t m = work->m, n = work->n, k = work->k;
    /* With 24 KiB of matrices in a block, a multiprocessor holds enough blocks to hide the waits.
     */
    const int64_t bytes = (m * k + k * n + m * n) * tgblas_size_of(work->c.type);
    int32_t group = 512;
    while (group * bytes > 24576) group /= 2;
    const tgblas_launch launch = {
        {"product",
         tgblas_small_product_source,
         {work->c.type, (int32_t)m, (int32_t)n, (int32_t)k, group, tgblas_tile_form(&work->a, m, k),
          tgblas_tile_form(&work->b, k, n), tgblas_tile_form(&work->c, m, n)}},
        tgblas_ceiling(work->count, group),
        256,
        1,
        0};
    return launch;
}

static inline cublasStatus_t tgblas_device_small_product(tgblas_device *device,
                                                         const tgblas_product_work *work) {
    const tgblas_launch launch = tgblas_plan_small_product(work);
    return tgblas_run_kernel(device, &launch, work);
}

#endif
