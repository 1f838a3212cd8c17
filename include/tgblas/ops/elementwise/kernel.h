/* The elementwise kernel: dst(i, j, k) = op(the inputs at (i, j, k)), over an iteration space of
 * rows x cols x count with any strides. It serves copy, conversion, fill, scal, mul, div, swap,
 * rot, activations and sums of scaled terms. cuBLAS lacks some of these, needs a launch for each
 * matrix or column of others, and moves only one element per thread.
 *
 * A pack is WIDTH adjacent elements, which one vectorised load or store moves. Each thread handles
 * ILP packs, for instruction-level parallelism. Its packs lie blockDim.x packs apart, so that a
 * warp's accesses are coalesced. There is no grid-stride loop. The launcher picks one of three
 * mappings:
 *
 *   contiguous  Every operand is one unit-stride vector, or a broadcast scalar. Blocks are 1-D,
 *               and loads and stores are vectorised if alignment allows. Block 0 also handles
 *               the remainder that does not fill a vectorised load.
 *   flattened   The columns are too short for coalesced access, so (i, j, k) is flattened into one
 *               index. Blocks are 1-D, and a thread recovers (i, j, k) by two divisions.
 *   strided     All else. threadIdx.x runs down a column, threadIdx.y over the columns of all
 *               matrices, and blocks_x blocks cover a column's length. Only this mapping can
 *               restrict the work to a triangle.
 *
 * Compile-time constants:
 *
 *   OP          the tgblas_map_op
 *   CONTIGUOUS  the contiguous mapping
 *   FLAT        the flattened mapping
 *   WIDTH       elements in a pack; more than 1 only if CONTIGUOUS
 *   ILP         packs of each input that a thread loads before it computes
 *   INDEX       the type of indices; 32-bit only if FLAT
 *   LAYOUTS[i]  whether input i is a scalar: the same value over the whole iteration space */
#ifndef TGBLAS_OPS_ELEMENTWISE_KERNEL_H
#define TGBLAS_OPS_ELEMENTWISE_KERNEL_H

#include "../../backend/cuda/jit/indices.h"
#include "desc.h"

/* The operation, on one element of each input. Operand 0 is the output. */
TGBLAS_SOURCE(tgblas_map_arithmetic_source, {
    using Dst = Operand<0>;

    /* Arithmetic on int is done in unsigned, where it wraps. */
    unsigned widen(int a) { return a; }

    /* a x + b y + ... As in BLAS, a term whose scalar is 0 is dropped, even if it holds a NaN. */
    template <class A, class X, class... Rest> auto sum_terms(A a, X x, Rest... rest) {
        const auto term = is_zero(a) ? widen(X()) : widen(x) * a;
        if constexpr (sizeof...(rest) > 0)
            return term + sum_terms(rest...);
        else
            return term;
    }

    /* swap and rot also write their input y, which is operand 2. pair_op gives the new y if Y is
     * set, and otherwise the new x. */
    constexpr bool WRITES_Y = OP == TGBLAS_MAP_SWAP || OP == TGBLAS_MAP_ROT;
    template <bool Y> Dst pair_op(Dst x, Dst y) { return Y ? x : y; }
    template <bool Y, class C, class S> Dst pair_op(Dst x, Dst y, C c, S s) {
        return Y ? y * c + x * (conj_if(true, s) * C(-1)) : x * c + y * s;
    }

    /* GELU is the tanh approximation, written as x sigmoid(...). */
    template <class R> R activation(R x) {
        if (OP == TGBLAS_MAP_RELU) return x < 0 ? 0 : x;
        return x / (1 + exp(R(-1.5957691216057308) * (x + R(0.044715) * x * x * x)));
    }

    template <class X, class... Rest> Dst compute(X x, Rest... rest) {
        if constexpr (WRITES_Y)
            return pair_op<false>(x, rest...);
        else if constexpr (OP == TGBLAS_MAP_COMBINE)
            return convert<Dst>(sum_terms(x, rest...));
        else if constexpr (OP == TGBLAS_MAP_MUL)
            return convert<Dst>((widen(x) * ... * widen(rest)));
        else if constexpr (OP == TGBLAS_MAP_DIV)
            return convert<Dst>((widen(x) / ... / widen(rest)));
        else if constexpr (OP == TGBLAS_MAP_RELU || OP == TGBLAS_MAP_GELU)
            return convert<Dst>(activation((x + ... + widen(rest))));
        else
            return convert<Dst>(x);
    }
})

TGBLAS_SOURCE(tgblas_map_source, {
    /* The coordinates of a thread's COUNT packs of N elements. Pack u starts at index
     * first + u * stride of column j of matrix k, and exists only within [begin, end). */
    template <int N, int COUNT> struct Coords {
        Index first, stride, begin, end;
        int64_t j = 0, k = 0;
        tgblas_divisor rows = {}, cols = {}; /* FLAT only, where the index covers j and k too */

        bool has(int u) const {
            return first + u * stride >= begin && first + u * stride + N <= end;
        }

        template <int I> Operand<I> *address(const Operands &operands, int u) const {
            const Index i = first + u * stride;
            if (CONTIGUOUS) return (Operand<I> *)operands.of[I].data + i;
            if (!FLAT) return operands.at<I>(i, j, k);
            unsigned flat = unsigned(min(i, end - 1));
            const unsigned row = divide(flat, rows), col = divide(flat, cols);
            return operands.at<I, Index>(row, col, flat);
        }
        template <int I> Pack<Operand<I>, N> *pack(const Operands &operands, int u) const {
            return (Pack<Operand<I>, N> *)address<I>(operands, u);
        }
    };

    /* A thread's elements of input I, in registers. With FLAT the loads are not guarded, and an
     * index past the end is clamped instead: behind a branch, the compiler would repeat the
     * divisions for each operand. */
    template <int I, int N, int COUNT> struct Input {
        static constexpr bool SCALAR = LAYOUTS[I], ADDRESS = OP == TGBLAS_MAP_ADDRESS;
        Operand<I> scalar;
        Pack<Operand<I>, N> packs[COUNT];

        void load(const Operands &operands, const Coords<N, COUNT> &pos) {
            if (SCALAR && !ADDRESS) scalar = operands.value<I>();
            UNROLL
            for (int u = 0; u < COUNT; u++)
                if (!SCALAR && !ADDRESS && (FLAT || pos.has(u)))
                    packs[u] = *pos.template pack<I>(operands, u);
        }

        /* Element e of pack u. TGBLAS_MAP_ADDRESS takes the element's address, not its value. */
        auto at(const Operands &operands, const Coords<N, COUNT> &pos, int u, int e) const {
            if constexpr (ADDRESS)
                return (int64_t)operands.at<I>(pos.first + u * pos.stride + e, pos.j, pos.k);
            else
                return SCALAR ? scalar : operands.maybe_conj<I>(packs[u].at[e]);
        }
    };

    /* Each level of the recursion loads one more input, and the last computes and stores. So all
     * loads are issued before the first store, and their latencies overlap. */
    template <int N, int COUNT, class... Loaded>
    void apply(const Operands &operands, const Coords<N, COUNT> &pos, const Loaded &...inputs) {
        if constexpr (constexpr int NEXT = 1 + sizeof...(inputs); NEXT < OPERANDS) {
            Input<NEXT, N, COUNT> next;
            next.load(operands, pos);
            apply(operands, pos, inputs..., next);
        } else {
            UNROLL
            for (int u = 0; u < COUNT; u++) {
                if (!pos.has(u)) continue;
                Pack<Dst, N> dst, y;
                UNROLL
                for (int e = 0; e < N; e++) {
                    dst.at[e] = compute(inputs.at(operands, pos, u, e)...);
                    if constexpr (WRITES_Y)
                        y.at[e] = pair_op<true>(inputs.at(operands, pos, u, e)...);
                }
                *pos.template pack<0>(operands, u) = dst;
                if constexpr (WRITES_Y) *pos.template pack<2>(operands, u) = y;
            }
        }
    }

    extern "C" __global__ void kernel(const Operands operands, int64_t rows, int64_t cols,
                                      int64_t count, unsigned blocks_x, tgblas_region region,
                                      tgblas_divisor div_rows, tgblas_divisor div_cols) {
        const Index block_x = Index(CONTIGUOUS || FLAT ? blockIdx.x : blockIdx.x % blocks_x),
                    threads = Index(FLAT ? 256 : blockDim.x); /* 256 is TGBLAS_MAP_THREADS */
        const Index first = (block_x * ILP * threads + Index(threadIdx.x)) * WIDTH,
                    stride = threads * WIDTH, n = Index(rows);
        if (CONTIGUOUS) {
            apply(operands, Coords<WIDTH, ILP>{first, stride, 0, n});
            if (WIDTH > 1 && block_x == 0) /* the tail that does not fill a pack */
                apply(operands, Coords<1, 1>{n / WIDTH * WIDTH + Index(threadIdx.x), 0, 0, n});
            return;
        }
        if (FLAT) {
            apply(operands, Coords<1, ILP>{first, stride, 0, Index(rows * cols * count), 0, 0,
                                           div_rows, div_cols});
            return;
        }
        const int64_t col = int64_t(blockIdx.x / blocks_x) * blockDim.y + threadIdx.y;
        const int64_t j = col % cols, k = col / cols;
        const Index begin = region == TGBLAS_ON_AND_BELOW ? Index(j) : 0;
        const Index end = region == TGBLAS_ON_AND_ABOVE ? Index(min(j + 1, rows)) : n;
        if (k < count) apply(operands, Coords<1, ILP>{first, stride, begin, end, j, k});
    }
})

typedef struct {
    bool contiguous, flat, fits_int32;
    int32_t width, ilp;
    int64_t threads_x, blocks_x; /* down a column, or along the flattened index */
} tgblas_map_config;

/* Chooses the mapping and the grid. It also sets the layout flag of each operand. */
static inline tgblas_map_config tgblas_configure_map(const tgblas_map_desc *desc) {
    const tgblas_iteration_space *space = &desc->space;
    tgblas_operand *const operands = space->of;
    const int64_t rows = space->size[0], all_cols = space->size[1] * space->size[2];
    int64_t element_bytes = 1; /* of the widest operand that is not a scalar */
    for (int32_t i = 0; i < space->operands; i++) {
        const bool is_broadcast = i != TGBLAS_DST && tgblas_is_uniform(space, &operands[i]);
        operands[i].layout = is_broadcast;
        if (!is_broadcast)
            element_bytes = tgblas_max(element_bytes, tgblas_size_of(operands[i].type));
    }

    bool contiguous = all_cols == 1 && desc->region == TGBLAS_EVERYWHERE, transposes = false;
    int32_t width = 16 / (int32_t)element_bytes;
    for (const tgblas_operand *x = operands; x < operands + space->operands; x++) {
        if (x->layout) continue; /* a broadcast scalar */
        contiguous &= x->stride[0] == 1;
        transposes |= tgblas_abs(x->stride[1]) == 1 && tgblas_abs(x->stride[0]) > 1;
        if (!tgblas_is_aligned(x->data, width * tgblas_size_of(x->type))) width = 1;
    }
    if (!contiguous) width = 1;

    const int64_t flatten_below =
        transposes ? TGBLAS_MAP_FLATTEN_TRANSPOSE_BELOW_ROWS : TGBLAS_MAP_FLATTEN_BELOW_ROWS;
    const bool flat = all_cols > 1 && rows < flatten_below && desc->region == TGBLAS_EVERYWHERE &&
                      rows * all_cols <= INT32_MAX / 2;
    bool fits_int32 = flat;
    for (int32_t i = 0; i < space->operands && fits_int32; i++)
        fits_int32 = tgblas_fits_int32(&operands[i], rows, space->size[1], space->size[2]);
    const bool is_long_and_narrow =
        !contiguous && !transposes && element_bytes <= 2 && rows >= TGBLAS_MAP_LONG_NARROW_MIN_ROWS;
    const int32_t ilp = contiguous && width * element_bytes == 16 ? TGBLAS_MAP_ILP_VECTORISED
                        : flat && element_bytes <= 4              ? TGBLAS_MAP_ILP_FLAT_NARROW
                        : is_long_and_narrow                      ? TGBLAS_MAP_ILP_LONG_NARROW
                                                                  : TGBLAS_MAP_ILP;

    /* In the strided mapping a column gets only the threads that it needs, a power of two, and the
     * rest of the block takes further columns. */
    const int64_t length = flat ? rows * all_cols : rows,
                  max_threads_x = transposes && space->size[1] >= TGBLAS_MAP_TRANSPOSE_TILE
                                      ? TGBLAS_MAP_TRANSPOSE_TILE
                                      : TGBLAS_MAP_THREADS;
    int64_t threads_x = contiguous || flat ? TGBLAS_MAP_THREADS : 1;
    while (threads_x < max_threads_x && threads_x * ilp < length) threads_x *= 2;
    const int64_t blocks_x = tgblas_ceil_div(length, threads_x * ilp * width);
    const tgblas_map_config config = {contiguous, flat,      fits_int32, width,
                                      ilp,        threads_x, blocks_x};
    return config;
}

static inline cublasStatus_t tgblas_run_map(tgblas_device *device, const tgblas_map_desc *desc) {
    const tgblas_map_config config = tgblas_configure_map(desc);
    const tgblas_iteration_space *space = &desc->space;
    const int64_t *size = space->size;

    const char *const fragments[] = {TGBLAS_INDEX_FRAGMENTS, tgblas_region_source(),
                                     tgblas_map_op_source(), tgblas_map_arithmetic_source(),
                                     tgblas_map_source()};
    const tgblas_constant constants[] = {
        tgblas_index_type(config.fits_int32),
        {"OP", (int32_t)desc->op},
        {"CONTIGUOUS", config.contiguous},
        {"FLAT", config.flat},
        {"WIDTH", config.width},
        {"ILP", config.ilp},
    };
    const tgblas_kernel kernel = {"map",     TGBLAS_LIST(fragments), TGBLAS_LIST(constants),
                                  space->of, space->operands,        NULL};

    const int64_t threads_y = TGBLAS_MAP_THREADS / config.threads_x,
                  blocks_y = config.flat ? 1 : tgblas_ceil_div(size[1] * size[2], threads_y);
    const tgblas_grid grid = {config.blocks_x * blocks_y, (uint32_t)config.threads_x,
                              (uint32_t)threads_y, 0};
    const uint32_t blocks_x = (uint32_t)config.blocks_x;
    const tgblas_divisor div_rows = tgblas_divisor_of(config.flat ? size[0] : 1),
                         div_cols = tgblas_divisor_of(config.flat ? size[1] : 1);
    const void *arguments[] = {space->of, &size[0],      &size[1],  &size[2],
                               &blocks_x, &desc->region, &div_rows, &div_cols};
    return tgblas_launch(device, &kernel, grid, arguments);
}

static inline cublasStatus_t tgblas_run_copy(tgblas_device *device, const tgblas_map_desc *desc) {
    return tgblas_run_map(device, desc);
}

#endif
