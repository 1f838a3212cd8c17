/* The elementwise kernel: copy, conjugate, fill, scal, mul and div, with any strides. */
#ifndef TGBLAS_BACKEND_CUDA_KERNELS_MAP_H
#define TGBLAS_BACKEND_CUDA_KERNELS_MAP_H

#include "../compiler.h"

/* clang-format off */
TGBLAS_SOURCE(tgblas_map_source,

using To = Type<P[0]>;
using X = Type<P[1]>;
using Y = Type<P[2]>;
constexpr int OP = P[3];
constexpr bool DENSE = P[4];                      /* every operand is one run, or uniform */
constexpr bool UNIFORM_X = P[5], UNIFORM_Y = P[6]; /* one value throughout */
constexpr int WIDTH = P[7];                       /* elements in a pack */
constexpr int DEPTH = P[8];                       /* packs that a thread has in flight */

template <class T, int N> Pack<T, N> *pack(const tgblas_lattice &l, int64_t i, int64_t j, int64_t k) {
    return (Pack<T, N> *)(DENSE ? (T *)l.data + i : element<T>(l, i, j, k));
}

template <class T> T uniform(const tgblas_lattice &l, tgblas_number value) {
    return l.data ? *(const T *)l.data : from_number<T>(value);
}

template <class A, class B> To combine(A x, B y) {
    if constexpr (OP == TGBLAS_MAP_MUL) return convert<To>(widen(x) * widen(y));
    else if constexpr (OP == TGBLAS_MAP_DIV) return convert<To>(widen(x) / widen(y));
    else if constexpr (OP == TGBLAS_MAP_RELU) return convert<To>(x < 0 ? 0 : x);
    else if constexpr (OP == TGBLAS_MAP_GELU) return convert<To>(x / (1 + expf(-1.5957691216f * (x + 0.044715f * x * x * x))));
    else return convert<To>(x);
}

/* Packs at first, first + gap, ... of line (j, k), where they lie within [begin, end). All loads
 * come before all stores, so that they overlap in time. */
template <int N, int COUNT>
void apply(const tgblas_map_work &w, int64_t first, int gap, int64_t begin, int64_t end, int64_t j, int64_t k) {
    const tgblas_lattice &to = w.sweep.of[TGBLAS_TO], &xs = w.sweep.of[TGBLAS_X], &ys = w.sweep.of[TGBLAS_Y];
    const X every_x = UNIFORM_X && OP != TGBLAS_MAP_ADDRESS ? uniform<X>(xs, w.value) : X();
    const Y every_y = UNIFORM_Y ? uniform<Y>(ys, w.value) : Y();
    Pack<X, N> x[COUNT];
    Pack<Y, N> y[COUNT];
    UNROLL for (int u = 0; u < COUNT; u++) {
        const int64_t i = first + u * gap;
        if (i < begin || i + N > end || OP == TGBLAS_MAP_ADDRESS) continue;
        if (!UNIFORM_X) x[u] = *pack<X, N>(xs, i, j, k);
        if (!UNIFORM_Y) y[u] = *pack<Y, N>(ys, i, j, k);
    }
    UNROLL for (int u = 0; u < COUNT; u++) {
        const int64_t i = first + u * gap;
        if (i < begin || i + N > end) continue;
        Pack<To, N> result;
        UNROLL for (int e = 0; e < N; e++) {
            if (OP == TGBLAS_MAP_ADDRESS) result.at[e] = convert<To>((int64_t)element<X>(xs, i + e, j, k));
            else result.at[e] = combine(conj_if(xs.conjugated, UNIFORM_X ? every_x : x[u].at[e]),
                                        conj_if(ys.conjugated, UNIFORM_Y ? every_y : y[u].at[e]));
        }
        *pack<To, N>(to, i, j, k) = result;
    }
}

/* A block covers a piece of blockDim.y lines, and `pieces` blocks cover their length. */
extern "C" __global__ void kernel(const tgblas_map_work w, const unsigned pieces) {
    const int64_t *size = w.sweep.size;
    const int64_t piece = DENSE ? blockIdx.x : blockIdx.x % pieces;
    const int64_t first = (piece * DEPTH * blockDim.x + threadIdx.x) * WIDTH;
    if (DENSE) {
        apply<WIDTH, DEPTH>(w, first, blockDim.x * WIDTH, 0, size[0], 0, 0);
        if (WIDTH > 1 && piece == 0) apply<1, 1>(w, size[0] / WIDTH * WIDTH + threadIdx.x, 0, 0, size[0], 0, 0);
        return;
    }
    const int64_t line = int64_t(blockIdx.x / pieces) * blockDim.y + threadIdx.y;
    const int64_t j = line % size[1], k = line / size[1];
    const int64_t begin = w.part == TGBLAS_ON_AND_BELOW ? j : 0;
    const int64_t end = w.part == TGBLAS_ON_AND_ABOVE ? j + 1 : size[0];
    if (k < size[2]) apply<1, DEPTH>(w, first, blockDim.x, begin, end, j, k);
}

)
/* clang-format on */

static inline bool tgblas_is_uniform(const tgblas_sweep *s, const tgblas_lattice *l) {
    return !l->data || !((s->size[0] > 1 && l->step[0]) || (s->size[1] > 1 && l->step[1]) ||
                         (s->size[2] > 1 && l->step[2]));
}

static inline tgblas_launch tgblas_plan_map(const tgblas_map_work *work) {
    const tgblas_sweep *s = &work->sweep;
    const tgblas_lattice *to = &s->of[TGBLAS_TO], *x = &s->of[TGBLAS_X], *y = &s->of[TGBLAS_Y];
    const bool uniform[] = {false, tgblas_is_uniform(s, x), tgblas_is_uniform(s, y)};
    const int64_t lines = s->size[1] * s->size[2];
    const int32_t widest = (int32_t)tgblas_max(tgblas_size_of(to->type), tgblas_size_of(x->type));
    bool dense = lines == 1, crosswise = false;
    int32_t width = 16 / widest;
    for (int32_t i = 0; i < TGBLAS_SWEPT; i++) {
        if (uniform[i]) continue;
        dense &= s->of[i].step[0] == 1;
        crosswise |= tgblas_abs(s->of[i].step[1]) == 1 && tgblas_abs(s->of[i].step[0]) > 1;
        if (!tgblas_is_aligned(s->of[i].data, width * tgblas_size_of(s->of[i].type))) width = 1;
    }
    if (!dense) width = 1;
    const int32_t depth = dense && width * widest == 16 ? 2 : 4;

    /* Short lines share a block. So do long ones in a transposition, so that a block uses up the
     * memory sectors that it touches on both sides. */
    const int64_t longest = crosswise && s->size[1] >= 8 ? 8 : 256;
    int64_t across = dense ? 256 : 1;
    while (across < longest && across * depth < s->size[0]) across *= 2;
    const int64_t down = 256 / across, pieces = tgblas_ceiling(s->size[0], across * depth * width);
    const tgblas_launch launch = {{"map",
                                   tgblas_map_source,
                                   {to->type, x->type, y->type, work->op, dense, uniform[TGBLAS_X],
                                    uniform[TGBLAS_Y], width, depth}},
                                  pieces * tgblas_ceiling(lines, down),
                                  (uint32_t)across,
                                  (uint32_t)down,
                                  (uint32_t)pieces};
    return launch;
}

static inline cublasStatus_t tgblas_device_map(tgblas_device *device, const tgblas_map_work *work) {
    const tgblas_launch launch = tgblas_plan_map(work);
    return tgblas_run_kernel(device, &launch, work);
}

#endif
