/* The kernel for batches of small gemms and gemvs. cuBLAS gives each matrix a tile made for large
 * ones. Here a block moves a group of whole matrices through shared memory, so that memory is read
 * and written in long runs, and the shape is a compile-time constant. */
#ifndef TGBLAS_BACKEND_CUDA_KERNELS_SMALL_PRODUCT_H
#define TGBLAS_BACKEND_CUDA_KERNELS_SMALL_PRODUCT_H

#include "../compiler.h"

/* clang-format off */
TGBLAS_SOURCE(tgblas_small_product_source,

using T = Type<P[0]>;
constexpr int M = P[1], N = P[2], K = P[3], GROUP = P[4], THREADS = P[8];
constexpr int TASK_ROWS = P[9] / 8, TASK_COLS = P[9] % 8;

/* From Ampere on a copy needs no register and no wait, so all of a block's are in flight at once. */
void start_copy(T &shared, const T &global) {
    if constexpr (ARCH < 80) shared = global;
    else asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" :: "r"(unsigned(__cvta_generic_to_shared(&shared))), "l"(&global), "n"(sizeof(T)) : "memory");
}

void finish_copies() {
    if constexpr (ARCH >= 80) asm volatile("cp.async.wait_all;" ::: "memory");
    __syncthreads();
}

/* The group's share of one operand. FORM & 1: by rows; & 2: the batch is one run; & 4: conjugated. */
template <int ROWS, int COLS, int FORM> struct Tiles {
    /* Neighbouring threads work on neighbouring matrices: the pitch spreads them over the banks. */
    static constexpr int SIZE = ROWS * COLS, BANKS = 128 / sizeof(T), SKEW = BANKS / GROUP;
    static constexpr int PITCH = SKEW <= 1 ? SIZE | 1 : (ceiling(SIZE, SKEW) | 1) * SKEW;
    T at[GROUP * PITCH];

    T &operator()(int g, int i, int j) { return at[g * PITCH + (FORM & 1 ? i * COLS + j : i + j * ROWS)]; }
    T seen(int g, int i, int j) { return conj_if(FORM & 4, (*this)(g, min(i, ROWS - 1), min(j, COLS - 1))); }

    /* Calls move(here, in global memory) for each element of `count` matrices, in memory order. */
    template <class Move> void each(const tgblas_lattice &l, int64_t first, unsigned count, Move move) {
        UNROLL for (unsigned u = 0, e = threadIdx.x; u < ceiling(GROUP * SIZE, THREADS); u++, e += THREADS) {
            const unsigned g = e / SIZE, r = e % SIZE;
            T *home = FORM & 2 ? (T *)l.data + first * SIZE + e
                               : element<T>(l, FORM & 1 ? r / COLS : r % ROWS, FORM & 1 ? r % COLS : r / ROWS, first + g);
            if (e < count * SIZE) move(at[e + g * (PITCH - SIZE)], *home);
        }
    }
};

extern "C" __global__ void __launch_bounds__(THREADS) kernel(const tgblas_product_work w, unsigned) {
    __shared__ Tiles<M, K, P[5]> a;
    __shared__ Tiles<K, N, P[6]> b;
    __shared__ Tiles<M, N, P[7]> c;
    const int64_t first = int64_t(blockIdx.x) * GROUP;
    const unsigned count = min(w.count - first, int64_t(GROUP));
    a.each(w.a, first, count, start_copy);
    b.each(w.b, first, count, start_copy);
    const T alpha = value_of<T>(w.alpha), beta = value_of<T>(w.beta);
    if (!is_zero(beta)) c.each(w.c, first, count, start_copy);
    finish_copies();

    /* A task is a few elements of one product: rows i, i + DOWN, ... and columns j, j + ACROSS, ... */
    constexpr int DOWN = ceiling(M, TASK_ROWS), ACROSS = ceiling(N, TASK_COLS), TALL = ceiling(M, DOWN), WIDE = ceiling(N, ACROSS);
    _Pragma("unroll 1") for (unsigned task = threadIdx.x; task < GROUP * DOWN * ACROSS; task += THREADS) {
        const int g = task % GROUP, i = task / GROUP % DOWN, j = task / GROUP / DOWN;
        T sum[TALL][WIDE] = {};
        _Pragma("unroll 4") for (int l = 0; l < K; l++)
            UNROLL for (int u = 0; u < TALL; u++)
                UNROLL for (int v = 0; v < WIDE; v++)
                    sum[u][v] = add_product(sum[u][v], a.seen(g, i + u * DOWN, l), b.seen(g, l, j + v * ACROSS));

        UNROLL for (int u = 0; u < TALL; u++)
            UNROLL for (int v = 0; v < WIDE; v++)
                if (i + u * DOWN < M && j + v * ACROSS < N) update(c(g, i + u * DOWN, j + v * ACROSS), alpha, sum[u][v], beta);
    }
    __syncthreads();
    c.each(w.c, first, count, [](const T &here, T &home) { home = here; });
}

)

/* A few products take as long as their launch, however they are done. So one kernel, with a thread
 * for each element, serves every shape, and nothing more need be compiled. */
TGBLAS_SOURCE(tgblas_few_products_source,

using T = Type<P[0]>;

extern "C" __global__ void kernel(const tgblas_product_work w, unsigned) {
    const unsigned e = blockIdx.x * blockDim.x + threadIdx.x, m = w.m, n = w.n;
    const unsigned i = e % m, j = e / m % n, item = e / m / n;
    if (item >= w.count) return;
    T sum = T();
    _Pragma("unroll 8") for (int l = 0; l < w.k; l++)
        sum = add_product(sum, conj_if(w.a.conjugated, *element<T>(w.a, i, l, item)), conj_if(w.b.conjugated, *element<T>(w.b, l, j, item)));
    update(*element<T>(w.c, i, j, item), value_of<T>(w.alpha), sum, value_of<T>(w.beta));
}

)
/* clang-format on */

static inline int32_t tgblas_tile_form(const tgblas_lattice *l, int64_t rows, int64_t cols) {
    const bool by_rows = rows > 1 && cols > 1 && tgblas_abs(l->step[1]) < tgblas_abs(l->step[0]);
    const bool tight = (rows == 1 || l->step[0] == (by_rows ? cols : 1)) &&
                       (cols == 1 || l->step[1] == (by_rows ? 1 : rows));
    return (by_rows ? 1 : 0) | (tight && l->step[2] == rows * cols ? 2 : 0) |
           (l->conjugated ? 4 : 0);
}

static inline tgblas_launch tgblas_plan_small_product(const tgblas_product_work *work) {
    const int64_t m = work->m, n = work->n, k = work->k;
    if (work->few) {
        const tgblas_launch launch = {{"few", tgblas_few_products_source, {work->c.type}},
                                      tgblas_ceiling(m * n * work->count, 128),
                                      128,
                                      1,
                                      0};
        return launch;
    }
    /* The best of 18 settings on an H100. A block holds up to 24 KiB of matrices, so that several
     * share a multiprocessor and hide each other's waits. Narrow elements come with more arithmetic
     * for each byte, and do best with smaller blocks and larger tasks. */
    const int64_t size = tgblas_size_of(work->c.type), bytes = (m * k + k * n + m * n) * size;
    const int32_t threads = size == 4 ? 64 : 128;
    const int32_t task_rows = size == 4 && m % 4 == 0 ? 4 : 2, task_cols = size == 16 ? 2 : 4;
    int32_t group = 512;
    while (group * bytes > 192 * (int64_t)threads) group /= 2;
    const tgblas_launch launch = {
        {"product",
         tgblas_small_product_source,
         {work->c.type, (int32_t)m, (int32_t)n, (int32_t)k, group, tgblas_tile_form(&work->a, m, k),
          tgblas_tile_form(&work->b, k, n), tgblas_tile_form(&work->c, m, n), threads,
          8 * task_rows + task_cols}},
        tgblas_ceiling(work->count, group),
        (uint32_t)threads,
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
