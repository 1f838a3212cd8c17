/* The reduction kernel: sum, asum, nrm2, iamax, iamin and dot, of one vector or a batch.
 *
 * Sums are kept in double. The order in which anything is combined depends only on the sizes, the
 * layout and the GPU, so two runs give the same bits. */
#ifndef TGBLAS_OPS_REDUCE_KERNEL_H
#define TGBLAS_OPS_REDUCE_KERNEL_H

#include "../../backend/cuda/jit/block_reduce.h"
#include "../../backend/cuda/jit/indices.h"

/* What a thread knows of the elements that it has met. */
TGBLAS_SOURCE(tgblas_reduce_state_source, {
    enum { TO, X, Y };
    using T = Operand<X>;
    constexpr bool SEARCH = OP == TGBLAS_IAMAX || OP == TGBLAS_IAMIN;

    struct State {
        double sum[3];
        Real<T> key; /* NaN until an element is a number */
        int64_t index;
    };

    State nothing() { return {{0, 0, 0}, Real<T>(__uint_as_float(0x7fc00000)), 0}; }

    /* Squares of floats fit in a double. Those of doubles go, scaled, into one of three sums. */
    void add_square(State & s, float a) { s.sum[0] += double(a) * double(a); }
    void add_square(State & s, double a) {
        if (fabs(a) > 0x1p486)
            s.sum[1] += (a * 0x1p-538) * (a * 0x1p-538);
        else if (fabs(a) < 0x1p-511)
            s.sum[2] += (a * 0x1p537) * (a * 0x1p537);
        else
            s.sum[0] += a * a;
    }

    double root_of(const State &s) {
        const double middle = sqrt(s.sum[0]), large = sqrt(s.sum[1]) * 0x1p538,
                     small = sqrt(s.sum[2]) * 0x1p-537;
        const double extreme = large > 0 ? large : small;
        return !(middle > 0) || extreme == 0 ? middle + extreme : hypot(middle, extreme);
    }

    /* A thread meets its elements in order, so the first of equals stays. */
    void add(State & s, T a, T b, int64_t i) {
        const Real<T> size = is_complex<T> ? fabs(re(a)) + fabs(im(a)) : fabs(re(a));
        const Real<T> key = OP == TGBLAS_IAMIN ? -size : size;
        if (SEARCH && key == key && !(key <= s.key)) s.key = key, s.index = i;
        if (OP == TGBLAS_ASUM) s.sum[0] += size;
        if (OP == TGBLAS_DOT) s.sum[0] += re(widen(a) * widen(b));
        if (OP == TGBLAS_DOT && is_complex<T>) s.sum[1] += im(widen(a) * widen(b));
        if (OP == TGBLAS_SUM) s.sum[0] += re(a);
        if (OP == TGBLAS_SUM && is_complex<T>) s.sum[1] += im(a);
        if (OP == TGBLAS_NRM2) add_square(s, re(a));
        if (OP == TGBLAS_NRM2 && is_complex<T>) add_square(s, im(a));
    }

    State merged(State a, const State &b) {
        if (SEARCH)
            return b.key == b.key && (!(b.key <= a.key) || (b.key == a.key && b.index < a.index))
                       ? b
                       : a;
        UNROLL
        for (int i = 0; i < 3; i++) a.sum[i] += b.sum[i];
        return a;
    }

    State shuffle_xor(State s, int by) {
        if (SEARCH) s.key = __shfl_xor_sync(~0U, s.key, by);
        if (SEARCH) s.index = __shfl_xor_sync(~0U, s.index, by);
        UNROLL
        for (int i = 0; i < 3 && !SEARCH; i++) s.sum[i] = __shfl_xor_sync(~0U, s.sum[i], by);
        return s;
    }

    Operand<TO> outcome(const State &s, int64_t n, bool conjugated) {
        if (SEARCH) return convert<Operand<TO>>(n ? s.index : -1);
        if (OP == TGBLAS_NRM2) return convert<Operand<TO>>(root_of(s));
        return convert<Operand<TO>>(conj_if(conjugated, cuDoubleComplex{s.sum[0], s.sum[1]}));
    }
})

/* Merging the states of the blocks that share a vector. */
TGBLAS_SOURCE(tgblas_reduce_parts_source, {
    __device__ volatile State partial[MOST_PARTS];

    template <class A, class B> void assign(A & to, const B &from) {
        UNROLL
        for (int i = 0; i < 3; i++) to.sum[i] = from.sum[i];
        to.key = from.key;
        to.index = from.index;
    }

    /* Whether this block is the last. Then its thread 0 gets the state of vector k. */
    bool over_parts(State & s, unsigned k, unsigned parts) {
        if (threadIdx.x == 0) assign(partial[blockIdx.x], s);
        if (!arrives_last(k, parts)) return false;
        s = nothing();
        for (unsigned p = threadIdx.x; p < parts; p += THREADS) {
            State other;
            assign(other, partial[k * parts + p]);
            s = merged(s, other);
        }
        s = over_row(s, THREADS);
        return true;
    }
})

TGBLAS_SOURCE(tgblas_reduce_source, {
    constexpr int IN_BLOCK = THREADS * ROWS;

    /* A row of the block has a vector, or a part of one. Rows past the last vector keep step. */
    extern "C" __global__ void __launch_bounds__(IN_BLOCK,
                                                 1024 / IN_BLOCK / (IN_BLOCK < 64 ? 2 : 1))
        kernel(const Operands operands, int64_t n, int64_t count, unsigned parts) {
        const int64_t own =
                          ROWS > 1 ? int64_t(blockIdx.x) * ROWS + threadIdx.y : blockIdx.x / parts,
                      k = min(own, count - 1);
        const unsigned part = ROWS > 1 ? 0 : blockIdx.x % parts;
        const bool unlike = operands.of[X].conjugated != operands.of[Y].conjugated;
        const T *x = operands.at<X, Index>(0, 0, k), *y = operands.at<Y, Index>(0, 0, k);
        const Index packs = Index(n) / WIDTH,
                    step = WIDTH > 1 ? WIDTH : Index(operands.of[X].stride[0]),
                    y_step = WIDTH > 1 ? WIDTH : Index(operands.of[Y].stride[0]);
        State s = nothing();
        for (Index first = Index(part) * DEPTH * THREADS + Index(threadIdx.x); first < packs;
             first += Index(parts) * DEPTH * THREADS) {
            Pack<T, WIDTH> a[DEPTH], b[DEPTH] = {};
            UNROLL
            for (int u = 0; u < DEPTH; u++) {
                const Index at = first + Index(u) * THREADS;
                if (at < packs) a[u] = *(const Pack<T, WIDTH> *)(x + at * step);
                if (at < packs && OP == TGBLAS_DOT)
                    b[u] = *(const Pack<T, WIDTH> *)(y + at * y_step);
            }
            UNROLL
            for (int u = 0; u < DEPTH; u++) {
                const Index at = first + Index(u) * THREADS;
                UNROLL
                for (int e = 0; e < WIDTH; e++)
                    if (at < packs) add(s, a[u].at[e], conj_if(unlike, b[u].at[e]), at * WIDTH + e);
            }
            if (ONE_ROUND) break;
        }
        UNROLL
        for (int u = 0; u < ceil_div(WIDTH - 1, THREADS); u++) {
            const Index i = packs * WIDTH + Index(threadIdx.x) + Index(u) * THREADS;
            if (part == 0 && i < n) add(s, x[i], OP == TGBLAS_DOT ? conj_if(unlike, y[i]) : T(), i);
        }
        s = over_row(s, THREADS);
        if (ROWS == 1 && parts > 1 && !over_parts(s, unsigned(k), parts)) return;
        if (threadIdx.x == 0 && own < count)
            *operands.at<TO, Index>(0, 0, k) = outcome(s, n, operands.of[X].conjugated);
    }
})

static inline bool tgblas_comes_in_packs(const tgblas_operand *l) {
    return l->stride[0] == 1 && tgblas_is_aligned(l->data, 16) &&
           l->stride[2] * tgblas_size_of(l->type) % 16 == 0;
}

/* How many threads share a vector. In a large batch, a short one has a thread for every four packs,
 * and one that is interleaved with the others has a single thread. Otherwise, up to 64 KiB, one
 * large block is done sooner than several that must meet. */
static inline int32_t tgblas_threads_to_reduce(const tgblas_reduce_desc *desc, int64_t packs) {
    const int64_t bytes = desc->n * tgblas_size_of(desc->x.type), *step = desc->x.stride;
    if (desc->count >= 32768 && step[2] && tgblas_abs(step[2]) < tgblas_abs(step[0])) return 1;
    if (bytes > 2048) return bytes > 16384 && bytes <= 65536 ? 1024 : 256;
    return desc->count < TGBLAS_LARGE_BATCH
               ? 32
               : (int32_t)tgblas_min(tgblas_next_power_of_two(tgblas_ceil_div(packs, 4)), 32);
}

static inline cublasStatus_t tgblas_reduce_into(tgblas_device *device,
                                                const tgblas_reduce_desc *desc, void *to) {
    const int64_t size = tgblas_size_of(desc->x.type), bytes = desc->n * size;
    const bool in_packs = tgblas_comes_in_packs(&desc->x) && tgblas_comes_in_packs(&desc->y);
    const int32_t width = in_packs ? (int32_t)(16 / size) : 1;
    const int64_t packs = desc->n / width;
    const int32_t threads = tgblas_threads_to_reduce(desc, packs),
                  rows = threads <= 32 && desc->count >= TGBLAS_LARGE_BATCH ? 256 / threads : 1;
    /* As many blocks as stay resident together, if each has a round of loads to do. */
    const int64_t room = tgblas_min(4 * (int64_t)tgblas_multiprocessor_count(device),
                                    TGBLAS_MAX_BLOCKS_PER_REDUCTION) /
                         desc->count;
    const uint32_t parts =
        rows > 1 ? 1 : (uint32_t)tgblas_max(tgblas_min(room, bytes / 64 / threads), 1);

    const bool one_round = rows > 1 && packs <= 4 * (int64_t)threads;

    const char *const fragments[] = {TGBLAS_INDEX_FRAGMENTS,       tgblas_reduce_op_source(),
                                     tgblas_reduce_state_source(), tgblas_merge_source(),
                                     tgblas_reduce_parts_source(), tgblas_reduce_source()};
    const tgblas_constant constants[] = {
        {"OP", (int32_t)desc->op},
        {"WIDTH", width},                                   /* elements in a pack */
        {"DEPTH", width * size == 16 || one_round ? 4 : 8}, /* packs in flight */
        {"ONE_ROUND", one_round},
        tgblas_index_type(one_round && tgblas_fits_int32(&desc->x, desc->n, 1, desc->count) &&
                          tgblas_fits_int32(&desc->y, desc->n, 1, desc->count) &&
                          tgblas_fits_int32(&desc->to, 1, 1, desc->count)),
        {"THREADS", threads},
        {"ROWS", rows},
        {"MOST_PARTS", TGBLAS_MAX_BLOCKS_PER_REDUCTION},
    };
    tgblas_operand operands[] = {desc->to, desc->x, desc->y};
    operands[0].data = to;
    const tgblas_kernel kernel = {"reduce", TGBLAS_LIST(fragments), TGBLAS_LIST(constants),
                                  TGBLAS_LIST(operands), NULL};
    const tgblas_grid grid = {parts * tgblas_ceil_div(desc->count, rows), (uint32_t)threads,
                              (uint32_t)rows};
    const void *arguments[] = {operands, &desc->n, &desc->count, &parts};
    const cublasStatus_t status = parts > 1 ? tgblas_device_fence(device) : CUBLAS_STATUS_SUCCESS;
    return status ? status : tgblas_launch(device, &kernel, grid, arguments);
}

static inline cublasStatus_t tgblas_run_reduce(tgblas_device *device,
                                               const tgblas_reduce_desc *desc) {
    void *to = desc->to.data;
    cublasStatus_t status =
        desc->to_host ? tgblas_result_buffer(device, &to) : CUBLAS_STATUS_SUCCESS;
    if (!status) status = tgblas_reduce_into(device, desc, to);
    if (status || !desc->to_host) return status;
    status = tgblas_device_copy(device, desc->to.data, to, (size_t)tgblas_size_of(desc->to.type));
    return status ? status : tgblas_device_wait(device);
}

#endif
