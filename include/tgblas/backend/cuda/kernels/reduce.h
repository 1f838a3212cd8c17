/* The reduction kernel: sum, asum, nrm2, iamax, iamin and a real dot, of one vector or a batch.
 *
 * Sums are kept in double. The order in which anything is combined depends only on the length, the
 * alignment and the GPU, so two runs give the same bits. */
#ifndef TGBLAS_BACKEND_CUDA_KERNELS_REDUCE_H
#define TGBLAS_BACKEND_CUDA_KERNELS_REDUCE_H

#include "../compiler.h"

enum { TGBLAS_REDUCE_PARTS = 1024 };

/* clang-format off */
TGBLAS_SOURCE(tgblas_reduce_source,

using To = Type<P[0]>;
using X = Type<P[1]>;
constexpr int OP = P[2], WIDTH = P[3], THREADS = P[4], MOST_PARTS = P[5], DEPTH = WIDTH * sizeof(X) == 16 ? 4 : 8;
constexpr bool SEARCH = OP == TGBLAS_IAMAX || OP == TGBLAS_IAMIN;

struct State {
    double sum[3];
    Real<X> key; /* NaN until an element is a number */
    int64_t index;
};

State nothing() { return {{0, 0, 0}, Real<X>(__int_as_float(0x7fc00000)), 0}; }

/* A thread meets its elements in order, so the first of equals stays. */
void add(State &s, X a, X b, int64_t i) {
    const Real<X> size = is_complex<X> ? fabs(re(a)) + fabs(im(a)) : fabs(re(a));
    const Real<X> key = OP == TGBLAS_IAMIN ? -size : size;
    if (SEARCH && key == key && !(key <= s.key)) s.key = key, s.index = i;
    if (OP == TGBLAS_ASUM) s.sum[0] += size;
    if (OP == TGBLAS_DOT) s.sum[0] += re(a) * re(b);
    if (OP == TGBLAS_SUM) s.sum[0] += re(a);
    if (OP == TGBLAS_SUM && is_complex<X>) s.sum[1] += im(a);
    if (OP == TGBLAS_NRM2) add_square(s.sum,  re(a));
    if (OP == TGBLAS_NRM2 && is_complex<X>) add_square(s.sum,  im(a));
}

State merged(State a, const State &b) {
    if (SEARCH) return b.key == b.key && (!(b.key <= a.key) || (b.key == a.key && b.index < a.index)) ? b : a;
    UNROLL for (int i = 0; i < 3; i++) a.sum[i] += b.sum[i];
    return a;
}

To outcome(const State &s, const tgblas_reduce_work &w) {
    if (SEARCH) return convert<To>(w.n ? s.index : -1);
    if (OP != TGBLAS_NRM2) return convert<To>(conj_if(w.x.conjugated, Complex<double>{s.sum[0], s.sum[1]}));
    return convert<To>(root_of(s.sum));
}

State over_warp(State s) {
    UNROLL for (int by = 16; by > 0; by /= 2) {
        State other = s;
        if (SEARCH) other.key = __shfl_down_sync(~0u, s.key, by), other.index = __shfl_down_sync(~0u, s.index, by);
        else UNROLL for (int i = 0; i < 3; i++) other.sum[i] = __shfl_down_sync(~0u, s.sum[i], by);
        s = merged(s, other);
    }
    return s;
}

/* Thread 0 gets the block's state. */
State over_block(State s) {
    __shared__ State of_warp[THREADS / 32];
    s = over_warp(s);
    if (THREADS == 32) return s;
    if (threadIdx.x % 32 == 0) of_warp[threadIdx.x / 32] = s;
    __syncthreads();
    return threadIdx.x < 32 ? over_warp(threadIdx.x < THREADS / 32 ? of_warp[threadIdx.x] : nothing()) : s;
}

/* The blocks that share a vector leave their states here, and the last to arrive merges them. The
 * counter wraps back to 0. A context's launches are on one stream, so they can share this. */
__device__ volatile State partial[MOST_PARTS];
__device__ unsigned arrived[MOST_PARTS];

template <class A, class B> void assign(A &to, const B &from) {
    UNROLL for (int i = 0; i < 3; i++) to.sum[i] = from.sum[i];
    to.key = from.key;
    to.index = from.index;
}

extern "C" __global__ void __launch_bounds__(THREADS, 1024 / THREADS / (THREADS < 64 ? 2 : 1))
kernel(const tgblas_reduce_work w, const unsigned parts) {
    const unsigned k = blockIdx.x / parts, part = blockIdx.x % parts;
    const X *x = element<X>(w.x, 0, 0, k), *y = element<X>(w.y, 0, 0, k);
    const int64_t packs = w.n / WIDTH, step = WIDTH > 1 ? WIDTH : w.x.step[0], y_step = WIDTH > 1 ? WIDTH : w.y.step[0];
    State s = nothing();
    for (int64_t first = int64_t(part) * DEPTH * THREADS + threadIdx.x; first < packs; first += int64_t(parts) * DEPTH * THREADS) {
        Pack<X, WIDTH> a[DEPTH], b[DEPTH] = {};
        UNROLL for (int u = 0; u < DEPTH; u++) {
            const int64_t at = first + u * THREADS;
            if (at < packs) a[u] = *(const Pack<X, WIDTH> *)(x + at * step);
            if (at < packs && OP == TGBLAS_DOT) b[u] = *(const Pack<X, WIDTH> *)(y + at * y_step);
        }
        UNROLL for (int u = 0; u < DEPTH; u++)
            UNROLL for (int e = 0; e < WIDTH; e++)
                if (first + u * THREADS < packs) add(s, a[u].at[e], b[u].at[e],  (first + u * THREADS) * WIDTH + e);
    }
    const int64_t left_over = packs * WIDTH + threadIdx.x;
    if (part == 0 && left_over < w.n) add(s, x[left_over], OP == TGBLAS_DOT ? y[left_over] : X(), left_over);
    s = over_block(s);

    if (parts > 1) {
        bool last = false;
        if (threadIdx.x == 0) {
            assign(partial[blockIdx.x], s);
            __threadfence();
            last = atomicInc(&arrived[k], parts - 1) == parts - 1;
            __threadfence();
        }
        if (!__syncthreads_or(last)) return;
        s = nothing();
        for (unsigned p = threadIdx.x; p < parts; p += THREADS) {
            State other;
            assign(other, partial[k * parts + p]);
            s = merged(s, other);
        }
        s = over_block(s);
    }
    if (threadIdx.x == 0) *element<To>(w.to, 0, 0, k) = outcome(s, w);
}

)
/* clang-format on */

static inline bool tgblas_comes_in_packs(const tgblas_lattice *l) {
    return l->step[0] == 1 && tgblas_is_aligned(l->data, 16) &&
           l->step[2] * tgblas_size_of(l->type) % 16 == 0;
}

static inline tgblas_launch tgblas_plan_reduce(const tgblas_reduce_work *work, int32_t processors) {
    const tgblas_lattice *x = &work->x;
    const int64_t size = tgblas_size_of(x->type);
    const bool packed =
        tgblas_comes_in_packs(x) && (work->op != TGBLAS_DOT || tgblas_comes_in_packs(&work->y));
    /* Up to 64 KiB, one large block is done sooner than several that must meet. */
    const int64_t bytes = work->n * size;
    const int32_t threads = bytes <= 2048 ? 32 : bytes > 16384 && bytes <= 65536 ? 1024 : 256;
    /* As many blocks as stay resident together, if each has a round of loads to do. */
    const int64_t room = tgblas_min(4 * (int64_t)processors, TGBLAS_REDUCE_PARTS) / work->count;
    const int64_t parts = tgblas_max(tgblas_min(room, bytes / 64 / threads), 1);
    const tgblas_launch launch = {
        {"reduce",
         tgblas_reduce_source,
         {work->to.type, x->type, work->op, packed ? (int32_t)(16 / size) : 1, threads,
          TGBLAS_REDUCE_PARTS}},
        parts * work->count,
        (uint32_t)threads,
        1,
        (uint32_t)parts};
    return launch;
}

static inline cublasStatus_t tgblas_device_reduce(tgblas_device *device,
                                                  const tgblas_reduce_work *work) {
    const tgblas_launch launch = tgblas_plan_reduce(work, device->processors);
    if (!work->to_host) return tgblas_run_kernel(device, &launch, work);

    cublasStatus_t status =
        device->mailbox
            ? CUBLAS_STATUS_SUCCESS
            : tgblas_from_cuda(device, cudaMalloc(&device->mailbox, sizeof(cuDoubleComplex)));
    tgblas_reduce_work on_device = *work;
    on_device.to.data = device->mailbox;
    if (!status) status = tgblas_run_kernel(device, &launch, &on_device);
    if (!status)
        status = tgblas_device_copy(device, work->to.data, device->mailbox,
                                    (size_t)tgblas_size_of(work->to.type));
    return status ? status : tgblas_device_wait(device);
}

#endif
