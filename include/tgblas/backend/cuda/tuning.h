/* Every dispatch threshold, block size and shared-memory budget of the CUDA back end, with its
 * reason. Only unroll factors and limits of accuracy stay beside the code that needs them. The
 * figures were measured on an H100; docs/performance.md says how, and the benchmark groups
 * size-sweep and eager place the thresholds. A dispatch threshold affects only speed. A block size
 * or a budget must also stay within what its comment and its kernel allow. */
#ifndef TGBLAS_BACKEND_CUDA_TUNING_H
#define TGBLAS_BACKEND_CUDA_TUNING_H

#include "../../types/element.h"

/* With TGBLAS_ROUTE_EAGERLY, a threshold in this macro takes its second value, so that small
 * operands reach the paths meant for large ones. The tests and bench/ build that way too. */
#ifdef TGBLAS_ROUTE_EAGERLY
#define TGBLAS_OR_EAGER(tuned, eager) ((int64_t)(eager))
#else
#define TGBLAS_OR_EAGER(tuned, eager) ((int64_t)(tuned))
#endif

/* ---- All operations ---- */

/* A smaller batch of small matrices takes as long as its launch, whichever kernel runs. So it is
 * not worth compiling a kernel for its exact shape. */
#define TGBLAS_LARGE_BATCH INT64_C(256)
static inline bool tgblas_is_large_batch(int64_t count) {
    return count >= TGBLAS_OR_EAGER(TGBLAS_LARGE_BATCH, 2);
}

/* Whether FP64 runs at half the FP32 rate and has tensor-core instructions, as on the A100, H100
 * and B200. Other GPUs have 1/32 or 1/64 of that rate. */
static inline bool tgblas_has_fast_double(int32_t arch) {
    return arch == 80 || arch == 90 || arch == 100;
}

/* Whether floats are summed in double, and not as jit/float_sum.h describes. */
static inline bool tgblas_sums_in_double(int32_t arch) {
    return TGBLAS_OR_EAGER(tgblas_has_fast_double(arch), 0 * arch);
}

/* The most kernels that one call compiles at the same time. */
enum { TGBLAS_MAX_COMPILING_THREADS = 16 };

/* The largest matrix size for which kernels are compiled for the exact shape, and the leaf size of
 * the recursive solvers. */
#define TGBLAS_SMALL_SIZE INT64_C(32)

/* The largest size at which the operands of a product fit a thread block's shared memory. */
static inline int64_t tgblas_max_tile_size(tgblas_type type) {
    return tgblas_size_of(type) == 16 ? 32 : tgblas_size_of(type) == 8 ? 48 : 64;
}

/* ---- Transfers of pageable memory ---- */

/* 12 staging threads and 2 MiB chunks come close to the bus's bandwidth; smaller chunks do not.
 * Below 16 MiB for an upload, or 32 MiB for a download, starting threads costs more than it gains.
 */
enum {
    TGBLAS_MAX_STAGERS = 12,
    TGBLAS_CHUNK = 2 << 20,
    TGBLAS_MIN_STAGED_UPLOAD = 16 << 20,
    TGBLAS_MIN_STAGED_DOWNLOAD = 32 << 20
};

/* Half of the pinned ring buffer, through which small uploads go without waiting. */
enum { TGBLAS_HALF_RING = 512 << 10 };

/* ---- Elementwise operations: which path ---- */

/* scal and copy of a vector. cuBLAS moves one element in each thread. That is as fast as a launch
 * up to 1 MiB, and then 1.2 to 1.4 times slower than the kernel, except on 16-byte elements. */
#define TGBLAS_MAP_MIN_BYTES TGBLAS_OR_EAGER(4 << 20, 0)
#define TGBLAS_MAP_MIN_BYTES_Z TGBLAS_OR_EAGER(INT64_MAX, 0)

/* A batch of axpy, swap, rot, geam, dgmm or ger. On larger matrices, cuBLAS's launch for each one
 * costs nothing, and it transposes faster than the kernel. */
#define TGBLAS_BATCHED_MAP_MAX_ELEMENTS (1 << 20)

/* ---- Elementwise kernel ---- */

/* Threads in a block. The kernel's source repeats this number for the flattened mapping. */
#define TGBLAS_MAP_THREADS 256
/* Columns with fewer rows are too short for a warp to access coalesced, so they are flattened. The
 * second limit applies when an operand is transposed. */
#define TGBLAS_MAP_FLATTEN_BELOW_ROWS 64
#define TGBLAS_MAP_FLATTEN_TRANSPOSE_BELOW_ROWS 32
/* Packs that a thread has in flight: of 16 bytes each; when flattened, of elements of at most 4
 * bytes; and otherwise. */
#define TGBLAS_MAP_ILP_VECTORISED 2
#define TGBLAS_MAP_ILP_FLAT_NARROW 8
#define TGBLAS_MAP_ILP 4
/* The same for elements of one or two bytes, in columns of at least so many rows. With 4, 8 and 16,
 * a strided copy of 8191 x 8191 halves takes 138, 128 and 117 us. */
#define TGBLAS_MAP_LONG_NARROW_MIN_ROWS 2048
#define TGBLAS_MAP_ILP_LONG_NARROW 16
/* In a transposition of at least this many columns, a block has at most this many threads down each
 * column. It then covers several columns, and so uses whole memory sectors of both the column-major
 * and the row-major operands. */
#define TGBLAS_MAP_TRANSPOSE_TILE 8

/* ---- Reduction kernel ---- */

/* Threads in a block, unless it is one warp or TGBLAS_REDUCE_WIDE_BLOCK_THREADS applies. */
#define TGBLAS_REDUCE_THREADS 256
/* A vector of up to this many bytes gets at most one warp. */
#define TGBLAS_REDUCE_WARP_MAX_BYTES 2048
/* In a large batch, such a vector gets one lane for every so many packs. */
#define TGBLAS_REDUCE_PACKS_PER_LANE 4
/* For a vector between these sizes, one wide block finishes sooner than several blocks that have to
 * combine their results. */
#define TGBLAS_REDUCE_WIDE_BLOCK_THREADS 1024
#define TGBLAS_REDUCE_WIDE_BLOCK_ABOVE_BYTES 16384
#define TGBLAS_REDUCE_WIDE_BLOCK_MAX_BYTES 65536
/* From this count on, vectors that are interleaved with one another get one thread each. */
#define TGBLAS_REDUCE_INTERLEAVED_MIN_COUNT 32768
/* Long vectors get as many blocks as stay resident together, provided that each thread still has a
 * full iteration's bytes to load. */
#define TGBLAS_REDUCE_BLOCKS_PER_MULTIPROCESSOR 4
#define TGBLAS_REDUCE_MIN_BYTES_PER_THREAD 64
/* Packs that a lane has in flight: of 16 bytes each, and otherwise. */
#define TGBLAS_REDUCE_ILP_VECTORISED 4
#define TGBLAS_REDUCE_ILP 8

/* ---- Top-k ---- */

/* The insertion kernel holds k keys and k columns in each thread's registers. Its tile has room for
 * no more than 32. */
#define TGBLAS_TOPK_INSERTION_MAX_K 32
/* The bitonic kernel makes at least two merges for each row, which outweigh the loads of a shorter
 * one. */
#define TGBLAS_TOPK_INSERTION_MAX_COLS 2048
/* One thread reads a row more slowly than a block does, so a longer row needs more rows beside it.
 */
#define TGBLAS_TOPK_INSERTION_MIN_ROWS_PER_COLUMN TGBLAS_OR_EAGER(16, 0)
/* Only the insertion kernel's loads are coalesced on a column-major A. From this many rows on, it
 * has enough of them in flight to be the faster one for any length of row. */
#define TGBLAS_TOPK_INSERTION_MIN_COLUMN_MAJOR_ROWS TGBLAS_OR_EAGER(8192, 32)
/* Warps in a block. Each has a tile of up to 8.25 KB, and 48 KB is the limit. */
#define TGBLAS_TOPK_INSERTION_WARPS 2
/* Elements that a thread of the bitonic kernel has in flight. It scans them all for each one that
 * it appends. With 16 it has half the speed. */
#define TGBLAS_TOPK_ILP 8
/* Rows are split among blocks until each multiprocessor has this many threads, provided that each
 * part keeps this many tiles. */
#define TGBLAS_TOPK_SPLIT_THREADS_PER_SM 2048
#define TGBLAS_TOPK_SPLIT_MIN_TILES TGBLAS_OR_EAGER(2, 1)

/* ---- Index-add ---- */

/* A column-major A is first copied to row-major workspace, unless it is small enough to stay in the
 * L2 cache, or has so few columns that the copy saves little. */
#define TGBLAS_INDEX_ADD_COPY_MIN_BYTES TGBLAS_OR_EAGER(8 << 20, 0)
#define TGBLAS_INDEX_ADD_COPY_MIN_COLS 4
/* Up to this many elements of A, the sort can move entries of 8 bytes and not 16. It must be
 * at most 2^30. */
#define TGBLAS_INDEX_ADD_MAX_32_BIT_SIZE TGBLAS_OR_EAGER(1 << 30, 0)
/* Entries that a thread of the sort has in flight. A tile has 256 times as many. */
#define TGBLAS_RADIX_SORT_ILP 8
/* One block sorts this many tiles in less time than the launches of several blocks would take. */
#define TGBLAS_RADIX_SORT_ONE_BLOCK_MAX_TILES TGBLAS_OR_EAGER(2, 1)
/* Every block of the sort reads the histograms of all, so that cost grows as the square of this. */
#define TGBLAS_RADIX_SORT_BLOCKS(multiprocessors) TGBLAS_OR_EAGER(multiprocessors, 3)
/* Threads in a block of the segmented sum. */
#define TGBLAS_INDEX_ADD_THREADS 128
/* Rows that a thread of the sum has in flight: in packs of 16 bytes, and otherwise. */
#define TGBLAS_INDEX_ADD_ILP_VECTORISED 4
#define TGBLAS_INDEX_ADD_ILP 8
/* A longer chunk leaves fewer partial sums, and a shorter one gives more threads. A chunk is the
 * longest multiple of the minimum that still gives each multiprocessor this many threads. The
 * minimum must be at least 8. */
#define TGBLAS_INDEX_ADD_THREADS_PER_SM 2048
#define TGBLAS_INDEX_ADD_MIN_CHUNK TGBLAS_OR_EAGER(16, 8)
#define TGBLAS_INDEX_ADD_MAX_CHUNK 128

/* ---- Products: which path ---- */

/* Up to this size the generic kernel is at least 1.7 times faster than cuBLAS's batched gemm, at
 * any count. A structured batch has no batched routine, and takes the kernel up to
 * TGBLAS_SMALL_SIZE. But past this size, a batch of just two is up to 1.6 times faster as two calls
 * of cuBLAS. */
#define TGBLAS_GENERIC_GEMM_MAX_SIZE 16

/* A large batch also takes the generic kernel, and compiles none for its shape, if it has no more
 * elements of C than this: 512 products of 16x16. All its threads are then
 * resident together, and its time is about the launch's. That holds only up to
 * TGBLAS_GENERIC_GEMM_MAX_SIZE: 256 hemvs of 32x32 would take 11 us, against the small kernel's 4.
 */
#define TGBLAS_GENERIC_GEMM_MAX_ELEMENTS TGBLAS_OR_EAGER(1 << 17, 0)

/* From this length, one product whose other two sizes are small takes the tall-skinny or the
 * split-K path. A batch takes split-K if k is at least BATCH_MIN_K, and k times its count, up to
 * BATCH_MAX_COUNT, is that long. */
#define TGBLAS_GEMM_LONG_SIZE TGBLAS_OR_EAGER(65536, 0)
#define TGBLAS_SPLIT_K_BATCH_MIN_K 1024
#define TGBLAS_SPLIT_K_BATCH_MAX_COUNT 64

/* In single precision, cuBLAS's tiles waste most of their arithmetic on a C of up to this size. So
 * a large batch of such products takes split-K from a much shorter k. */
#define TGBLAS_SPLIT_K_TINY_SIZE 16
#define TGBLAS_SPLIT_K_TINY_MIN_K 256

/* The split-K grid: this many thread blocks are resident on a multiprocessor, each should have at
 * least MIN_TERMS of k, and for accuracy a block in single precision has at most MAX_FLOAT_TERMS.
 */
#define TGBLAS_SPLIT_K_BLOCKS_PER_MULTIPROCESSOR INT64_C(4)
#define TGBLAS_SPLIT_K_MIN_TERMS 128
#define TGBLAS_SPLIT_K_MAX_FLOAT_TERMS 65536

/* From this size of C, zgemm on tensor cores is 1.2 times faster than the split-K kernel. If only a
 * triangle is wanted, the kernel has half the work. */
#define TGBLAS_ZGEMM_MIN_SIZE 25
#define TGBLAS_ZGEMM_TRIANGLE_MIN_SIZE 32

/* cuBLAS's syrk does not split k among thread blocks, so a small C leaves most of the GPU idle.
 * gemm does, at the cost of twice the arithmetic and an epilogue. At these limits it gains 1.1
 * to 1.4 times. At twice the n or a quarter of the k, it is level or loses. */
#define TGBLAS_SYRK_VIA_GEMM_MAX_N TGBLAS_OR_EAGER(512, INT64_MAX)
#define TGBLAS_SYRK_VIA_GEMM_MAX_N_DOUBLE TGBLAS_OR_EAGER(256, INT64_MAX)
#define TGBLAS_SYRK_VIA_GEMM_MIN_K TGBLAS_OR_EAGER(1024, 0)
#define TGBLAS_SYRK_VIA_GEMM_MIN_K_DOUBLE TGBLAS_OR_EAGER(4096, 0)

/* A batch of symm, syrk or trmm: one batched gemm and a kernel, or a launch for each matrix. Where
 * the operands fit shared memory, the small kernel is 1.1 to 3 times faster than the gemm. */
#define TGBLAS_VIA_GEMM_MIN_COUNT 4
#define TGBLAS_VIA_GEMM_MAX_ROWS 1024

/* A batch of symv. A thread of the band kernel sums a whole row, so cuBLAS's launch for each matrix
 * is faster once there are this many rows for each launch. */
#define TGBLAS_BAND_GEMV_ROWS_PER_LAUNCH 32
#define TGBLAS_BAND_GEMV_MAX_ROWS 2048

/* The largest unmarked symmetric output whose second triangle the product kernel writes. Up to this
 * size, the small kernel coalesces those stores through shared memory. */
#define TGBLAS_BOTH_TRIANGLES_MAX_N 64

/* BLAS_PRECISION_SPLIT gains 1.3 times or more over sgemm from these sizes: the least of m, n and
 * k, and enough elements of C to fill the GPU. */
#define TGBLAS_BF16_SPLIT_MIN_SIZE TGBLAS_OR_EAGER(1024, 0)
#define TGBLAS_BF16_SPLIT_MIN_ELEMENTS TGBLAS_OR_EAGER(1 << 22, 0)

/* Its tiles, which need 640 MiB of workspace. */
#define TGBLAS_BF16_SPLIT_TILE_SIZE 8192
#define TGBLAS_BF16_SPLIT_TILE_K 2048

/* Its chunks of k, which are twice as long from LONG_K. On uniform data, the worst case, the error
 * is 3e-7 with chunks of 256 and 7e-7 with 512. sgemm's is 4e-7 at k = 1024 and 8e-7 at 4096. */
#define TGBLAS_BF16_SPLIT_CHUNK 256
#define TGBLAS_BF16_SPLIT_LONG_K 4096

/* Blocks on each multiprocessor, for the kernel that packs 8-bit inputs. With 4, 6 and 8, a matrix
 * of 8191 x 8191 takes 67, 56 and 59 us. */
#define TGBLAS_PACK_MIN_BLOCKS 6

/* How many of cuBLASLt's plans a context keeps for blas_mat_linear and FP8 products. */
#define TGBLAS_LT_CACHED_PLANS 32

/* ---- Generic gemm kernel ---- */

/* With k <= 1 and at least so many elements of c in all, a thread computes several columns. */
#define TGBLAS_GENERIC_GEMM_WIDE_MIN_ELEMENTS (1 << 16)
#define TGBLAS_GENERIC_GEMM_WIDE_COLS 4
/* Threads in a block: in that case, and otherwise. */
#define TGBLAS_GENERIC_GEMM_WIDE_THREADS 256
#define TGBLAS_GENERIC_GEMM_THREADS 128

/* ---- Generic tiled gemm kernel ---- */

/* Up to this count a batch of tiny products takes some microseconds, so a kernel for its shape
 * would need thousands of calls to repay its compilation. */
#define TGBLAS_GENERIC_TILED_GEMM_MAX_COUNT TGBLAS_OR_EAGER(1 << 17, 0)
/* The side of a register tile. The sizes may be twice this. */
#define TGBLAS_GENERIC_TILED_GEMM_TILE 4
/* The most that a matrix, or a batch stride, may span. A block then needs up to 24 KB. */
#define TGBLAS_GENERIC_TILED_GEMM_MAX_SPAN_BYTES 256

/* ---- Small gemm kernel ---- */

/* These are the values that ran fastest on an H100, of some twenty settings for each size. `bytes`
 * is the size of an element. */
/* If both sides of c are above this, adjacent threads share a product, so that one read of shared
 * memory serves several. Otherwise they have adjacent products. */
#define TGBLAS_SMALL_GEMM_QUADS_ABOVE 8
/* A product with any size above this is large. Tiles are padded for a large one, or with quads. */
#define TGBLAS_SMALL_GEMM_LARGE_ABOVE 16
/* Threads in a block; at most TGBLAS_TILED_GEMM_MAX_THREADS. */
#define TGBLAS_SMALL_GEMM_THREADS(bytes, padded) ((bytes) == 4 && !(padded) ? 64 : 128)
/* Without quads, the register tile's rows, for a large product and for another, and its columns. */
#define TGBLAS_SMALL_GEMM_LARGE_TILE_ROWS(n) ((n) == 1 ? 1 : 4)
#define TGBLAS_SMALL_GEMM_TILE_ROWS(bytes, m) ((bytes) == 4 && (m) % 4 == 0 ? 4 : 2)
#define TGBLAS_SMALL_GEMM_TILE_COLS(bytes) ((bytes) == 16 ? 2 : 4)
/* With quads, the fewest lanes along each side of c, and the most elements in a register tile. */
#define TGBLAS_SMALL_GEMM_MIN_LANES 4
#define TGBLAS_SMALL_GEMM_MAX_TILE_ELEMENTS(bytes) ((bytes) == 16 ? 15 : (bytes) == 8 ? 25 : 28)
/* Lanes write c straight to global memory if they fill its sectors and have enough else to do. That
 * takes elements of 8 bytes or more, and both sides of c above this. */
#define TGBLAS_SMALL_GEMM_DIRECT_STORE_ABOVE(bytes) ((bytes) == 16 ? 12 : 23)
/* They also do so if the tiles of one product, with that of c, would take more bytes than this. */
#define TGBLAS_SMALL_GEMM_MAX_PRODUCT_BYTES (36 << 10)
/* A block's shared memory: in all with quads, and otherwise for each thread. Several blocks must
 * fit a multiprocessor, so that they hide one another's latency. */
#define TGBLAS_SMALL_GEMM_QUADS_SHARED_BYTES (40 << 10)
#define TGBLAS_SMALL_GEMM_SHARED_BYTES_PER_THREAD 192
/* Without quads, the most products in a block. */
#define TGBLAS_SMALL_GEMM_MAX_MATRICES_PER_BLOCK 512

/* ---- Medium gemm kernel ---- */

/* The kernel takes products with up to this many rows and columns, if the batch has enough elements
 * of C to fill the GPU. */
#define TGBLAS_MEDIUM_GEMM_MAX_SIZE 256
#define TGBLAS_MEDIUM_GEMM_MIN_ELEMENTS TGBLAS_OR_EAGER(1 << 21, 0)
/* With full tiles of about this side, cuBLAS's gemm is faster than the kernel. So a product that
 * gemm does without wasted terms takes the kernel only if C fills less than this percentage of
 * those tiles. For gemm, a symmetric A must first be expanded, so its limit is higher. A rank-2k
 * update of complex floats is always faster by gemm. */
#define TGBLAS_CUBLAS_TILE_SIDE 64
static inline int64_t tgblas_medium_gemm_max_fill(bool is_symmetric,
                                                  bool is_complex_float_rank_2k) {
    const int64_t percent = is_symmetric ? 75 : is_complex_float_rank_2k ? 0 : 56;
    return TGBLAS_OR_EAGER(percent, 101 + 0 * percent);
}
/* A multiple of 16. */
#define TGBLAS_MEDIUM_GEMM_K_TILE 16

/* The largest warp tile that fits the registers. */
static inline int32_t tgblas_medium_gemm_max_subtiles(tgblas_type type) {
    return type == TGBLAS_Z ? 3 : type == TGBLAS_S ? 7 : 5;
}

/* The work of a product, in the time to multiply one real subtile. Each of its thread blocks also
 * spends time on copies, in proportion to the side of its tile. */
static inline int64_t tgblas_medium_gemm_work(tgblas_type type, int64_t per_side, int64_t subtiles,
                                              int64_t blocks) {
    return subtiles * (tgblas_is_complex(type) ? 4 : 1) +
           blocks * (per_side + 1) * tgblas_size_of(type) / 2;
}

/* The blocks per multiprocessor to ask for in __launch_bounds__. A thread needs registers for its
 * sums, for its part of b, and about 36 more. */
static inline int32_t tgblas_medium_gemm_min_blocks(tgblas_type type, int64_t per_side) {
    const int64_t registers = per_side * per_side * tgblas_size_of(type) / 2 + 8 * per_side + 36;
    return (int32_t)(512 / registers);
}

/* ---- Split-K gemm kernel ---- */

/* Threads in a block; at most TGBLAS_TILED_GEMM_MAX_THREADS. */
#define TGBLAS_SPLIT_K_THREADS 128
/* A c of more than so many elements is first spread over up to so many lanes. */
#define TGBLAS_SPLIT_K_MAX_ELEMENTS_FOR_ONE_LANE 16
#define TGBLAS_SPLIT_K_FIRST_LANES 4
/* The bandwidth of shared memory limits the kernel, so a register tile is large: up to 72
 * registers. That of a triangular c may be twice as large, because about half of it is dropped. */
#define TGBLAS_SPLIT_K_REGISTER_TILE_BYTES 288
/* The longest k-tile, and the most shared memory for each of the two buffers. */
#define TGBLAS_SPLIT_K_MAX_K_TILE 4096
#define TGBLAS_SPLIT_K_BUFFER_BYTES (20 << 10)
/* The partial sums that a lane adds in the second launch, until an element has a whole warp. */
#define TGBLAS_SPLIT_K_SUM_TERMS_PER_LANE 4

/* ---- Band gemv kernel ---- */

/* Threads in a block, and in a thread group that has more than one. */
#define TGBLAS_BAND_GEMV_THREADS 256
#define TGBLAS_BAND_GEMV_LANES 8
/* Up to so many stored diagonals, each thread walks along its row alone. A symmetric band allows
 * more: the transposed elements are still in the cache, as long as the block's rows fit there. */
#define TGBLAS_BAND_GEMV_ONE_LANE_MAX_DIAGONALS 8
#define TGBLAS_BAND_GEMV_ONE_LANE_MAX_SYMMETRIC_DIAGONALS(bytes) ((bytes) == 16 ? 13 : 17)
/* Elements of a row that a thread has in flight: for one lane on a symmetric band, and otherwise. A
 * band of one or two diagonals has 2. */
#define TGBLAS_BAND_GEMV_ONE_LANE_SYMMETRIC_ILP 3
#define TGBLAS_BAND_GEMV_ILP(bytes, diagonals) ((diagonals) <= 4 || (bytes) > 4 ? 4 : 8)

/* ---- Kernels of BLAS_PRECISION_SPLIT ---- */

/* Threads in a block, and elements for each thread. */
#define TGBLAS_BF16_SPLIT_THREADS 256
#define TGBLAS_BF16_SPLIT_ILP 4
/* The sides of the square thread block, and of each thread's register tile. */
#define TGBLAS_BF16_EPILOGUE_BLOCK_SIDE 16
#define TGBLAS_BF16_EPILOGUE_REGISTER_TILE_SIDE 4

/* ---- Triangular products and solves: which path ---- */

/* trmv in place runs in one thread block. From here it pays to copy x, so that many blocks can run.
 */
#define TGBLAS_TRMV_COPY_MIN_N TGBLAS_OR_EAGER(129, 33)

/* The trmv kernel gives each matrix a whole block, so up to this size a large batch is faster in
 * the product kernels. */
#define TGBLAS_TRMV_AS_PRODUCT_MAX_N 256

/* Around cuBLAS's trmm or trsm, saving B and the fix-up cost two more launches. So the kernel alone
 * does triangles up to MAX_N, or up to MAX_N_WIDE if all the B have more than WIDE columns
 * together. */
#define TGBLAS_TRIANGLE_KERNEL_MAX_N TGBLAS_OR_EAGER(64, 4)
#define TGBLAS_TRIANGLE_KERNEL_MAX_N_WIDE TGBLAS_OR_EAGER(32, 4)
#define TGBLAS_TRIANGLE_KERNEL_WIDE 1024

/* A batch of trsv. The kernel gives each system one warp, and cuBLAS gives it a launch, which is
 * faster once there are more than this many rows for each launch. */
#define TGBLAS_TRSV_ROWS_PER_LAUNCH 32

/* From this size, kernel_trsv.h makes up for the launch that clears its workspace. */
#define TGBLAS_LARGE_TRSV_MIN_N TGBLAS_OR_EAGER(512, 65)

/* From this count, a batch of trsm is solved recursively, so that batched gemm does most of it. */
#define TGBLAS_RECURSIVE_TRSM_MIN_COUNT TGBLAS_OR_EAGER(16, 2)

/* ---- trmm and trsm kernel ---- */

/* Threads in a block. */
#define TGBLAS_TRIANGLE_THREADS 64
/* This many threads on each multiprocessor fill the GPU. Beyond that, a thread group takes several
 * columns, and reuses its rows of the diagonal block for them. */
#define TGBLAS_TRIANGLE_THREADS_PER_MULTIPROCESSOR 1024
/* The most columns that a thread group takes: when the kernel works alone, and in a fix-up of a
 * triangle of order n. */
#define TGBLAS_TRIANGLE_MAX_WIDTH 16
#define TGBLAS_TRIANGLE_FIX_UP_MAX_WIDTH(n) ((n) <= 256 ? 8 : 1)

/* ---- trmv kernel ---- */

/* The side of the square thread block, so that a warp reads one row or column of a tile. */
#define TGBLAS_TRMV_TILE 32

/* ---- Solvers: which path ---- */

/* The most columns that the fused path takes, and the most rows in shared memory. */
#define TGBLAS_FUSED_SOLVER_MAX_COLS 64
#define TGBLAS_SOLVER_MAX_TILE_ROWS 4096

/* cuSOLVER factors one matrix at a time. The recursive path takes as long for a few matrices as for
 * one, which is as long as cuSOLVER takes for 2 LUs or 4 Choleskys of 512 rows. */
static inline int64_t tgblas_cusolver_lu_max_count(int64_t n) {
    return TGBLAS_OR_EAGER(1 + (n >= 512) + n / 2048, 0 * n);
}
static inline int64_t tgblas_cusolver_cholesky_max_count(int64_t n) {
    return TGBLAS_OR_EAGER(3 + n / 512, 0 * n);
}

/* The recursive LU. A panel has as many columns as fit PANEL_BYTES of shared memory, with its rows
 * rounded up to a power of two, and at most TGBLAS_SMALL_SIZE. If fewer than MIN_PANEL_COLS do, it
 * has GLOBAL_PANEL_COLS and stays in global memory. Up to ROW_MAJOR_MAX_N the matrix is copied to
 * row-major order, which makes its row exchanges coalesced. */
#define TGBLAS_LU_PANEL_BYTES 32768
#define TGBLAS_LU_MIN_PANEL_COLS 8
#define TGBLAS_LU_GLOBAL_PANEL_COLS 16
#define TGBLAS_LU_ROW_MAJOR_MAX_N 256

/* ---- Solver kernels ---- */

/* Shared memory for the tiles of one system, and for all the systems of a block that has several.
 */
#define TGBLAS_SOLVER_TILE_BYTES (44 << 10)
#define TGBLAS_SOLVER_BLOCK_BYTES (24 << 10)
#define TGBLAS_SOLVER_BLOCK_THREADS 128

/* Smaller thread groups leave fewer lanes idle, but then fewer threads fit a multiprocessor to hide
 * latency. It is best for each lane to have this many bytes of the tiles. */
static inline int64_t tgblas_solver_bytes_per_lane(tgblas_type type) {
    return tgblas_size_of(type) == 4 ? 320 : tgblas_size_of(type) == 8 ? 384 : 600;
}
static inline int64_t tgblas_solver_max_lanes(tgblas_type type) {
    return tgblas_size_of(type) == 4 ? 16 : 32;
}

/* The lanes of a kernel that is compiled for a range of sizes, up to m rows and nrhs columns of B.
 */
static inline int32_t tgblas_solver_lanes_for_range(int64_t m, int64_t nrhs) {
    return m > 64 ? (int32_t)tgblas_min(m / 2, 256) : nrhs > 48 ? 64 : 32;
}

/* The threads for a panel in global memory. */
static inline int32_t tgblas_global_panel_threads(int64_t rows) { return rows > 512 ? 1024 : 256; }

/* The info kernel: its block size, and how a failed result is divided among blocks to be filled. */
#define TGBLAS_INFO_THREADS 256
#define TGBLAS_INFO_ELEMENTS_PER_BLOCK 32768
#define TGBLAS_INFO_MAX_BLOCKS 256

/* The block sizes of the row-swap kernel, and of the kernel that scans a column for cuSOLVER. */
#define TGBLAS_ROW_SWAP_THREADS 64
static inline uint32_t tgblas_column_guard_threads(int64_t rows) {
    return rows > 8192 ? 1024 : 256;
}

/* ---- Medium solver kernels ---- */

/* The columns of a panel: a power of two, of at least 32 bytes. The code grows as its square. */
static inline int64_t tgblas_medium_panel(tgblas_type type) { return type == TGBLAS_Z ? 4 : 8; }
/* The most rows, and so threads. */
#define TGBLAS_MEDIUM_SOLVER_MAX_ROWS TGBLAS_OR_EAGER(256, 64)
/* The kernels' static shared memory, for pivots and reductions. */
#define TGBLAS_MEDIUM_SOLVER_STATIC_BYTES 5120
/* More right-hand sides are solved faster by gemm. */
#define TGBLAS_MEDIUM_LU_MAX_NRHS 64
/* With one right-hand side, the small kernel is faster below this size. */
static inline int64_t tgblas_medium_solve_min_n(tgblas_type type) {
    return type == TGBLAS_Z ? 33 : type == TGBLAS_C ? 49 : 38;
}
/* The widest panel of a matrix that does not fit shared memory whole. */
#define TGBLAS_MEDIUM_LU_PANEL_COLS 64
/* The recursive Cholesky's leaves, which fit the shared memory of any GPU. */
#define TGBLAS_CHOLESKY_LEAF 64

/* A warp that is past the last row only waits. So a matrix gets no more warps than it takes to have
 * about 16 on a multiprocessor. */
static inline int32_t tgblas_medium_cholesky_lanes(int64_t n, int64_t bytes) {
    const int64_t bytes_per_warp = 14000; /* a sixteenth of a multiprocessor's shared memory */
    return 32 * (int32_t)tgblas_min(tgblas_ceil_div(n, 32), tgblas_ceil_div(bytes, bytes_per_warp));
}

/* From this size, a warp for each matrix is faster than the small kernel's thread group. */
#define TGBLAS_MEDIUM_CHOLESKY_MIN_N 30

/* The blocks per multiprocessor to ask for in __launch_bounds__. With up to two warps, registers
 * and not shared memory limit the occupancy: a thread gets 80 in float, and otherwise 96 or 128. */
static inline int32_t tgblas_medium_solver_min_blocks(tgblas_type type, int32_t lanes) {
    const int64_t bytes = tgblas_size_of(type);
    return lanes > 64 ? 1 : (bytes == 4 ? 768 : bytes == 8 ? 640 : 512) / lanes;
}

/* ---- Determinants ---- */

/* The block that scans one matrix before an unfused LU. A large matrix is usually alone, and needs
 * the largest block to keep enough loads in flight. */
static inline int32_t tgblas_det_step_threads(int64_t n) { return n > 256 ? 1024 : 256; }

/* ---- Decompositions ---- */

/* One kernel decomposes matrices up to this size. It has a 64-bit mask with a bit for each column.
 * A matrix with more rows, up to MAX_ROWS, must fit TGBLAS_SOLVER_TILE_BYTES. */
#define TGBLAS_SMALL_DECOMPOSITION 64
#define TGBLAS_SMALL_DECOMPOSITION_MAX_ROWS 512

/* The shared memory that it needs besides the matrix's storage, for reductions and padding. */
#define TGBLAS_DECOMPOSITION_STATIC_BYTES 1024

/* The lanes for a matrix of m rows, whose storage has that many bytes. A small batch has a lane for
 * each row, for the least latency. In a large one, enough lanes must fit a multiprocessor to hide
 * latency. A method that `iterates` does best with fewer, since they idle while one lane chases the
 * bulge. A lane keeps up to 12 rows in registers. */
static inline int32_t tgblas_decomposition_lanes(bool iterates, int64_t m, int64_t bytes,
                                                 int64_t count) {
    const int64_t bytes_per_lane = iterates ? 680 : 320;
    const int64_t wanted =
        tgblas_is_large_batch(count)
            ? tgblas_max(tgblas_ceil_div(bytes, bytes_per_lane), tgblas_ceil_div(m, 12))
            : m;
    return (int32_t)tgblas_min(tgblas_next_power_of_two(tgblas_min(wanted, m)), 128);
}

/* The threads for one column, in the passes over large matrices. */
static inline int32_t tgblas_column_pass_threads(int64_t rows) {
    return rows > 8192 ? 1024 : rows > 256 ? 256 : 32;
}

/* The most elements that one call of cuSOLVER's batched syev gets. That bounds its workspace. */
#define TGBLAS_SYEV_BATCH_ELEMENTS TGBLAS_OR_EAGER(1 << 26, 1 << 14)

/* The tiled QR. A tile of 256x32 makes the tree shrink eightfold at each level. A lane holds up to
 * 256 bytes of it, or 512 in double complex, and at least 8 lanes share a column, so that loads use
 * whole sectors. */
static inline int64_t tgblas_qr_tile_rows(int64_t m) { return m <= 64 ? 64 : m <= 128 ? 128 : 256; }
static inline int64_t tgblas_qr_root_rows(int64_t m) { return tgblas_round_up(m, 64); }
static inline int64_t tgblas_qr_panel_cols(int64_t n) { return n <= 8 ? 8 : n <= 16 ? 16 : 32; }
static inline int64_t tgblas_qr_bytes_per_lane(tgblas_type type) {
    return type == TGBLAS_Z ? 512 : 256;
}
static inline int32_t tgblas_qr_column_lanes(tgblas_type type, int64_t tile_rows) {
    const int64_t for_two_columns =
        2 * tile_rows * tgblas_size_of(type) / tgblas_qr_bytes_per_lane(type);
    return (int32_t)tgblas_next_power_of_two(tgblas_max(for_two_columns, 8));
}
/* The factorisation's code grows as the square of the columns in a lane. With eight, it takes a
 * second to compile. A root with a quarter of the tile's rows has little of the work, and with four
 * its kernel would be the last of the call's to finish compiling. */
static inline int32_t tgblas_qr_max_factored_columns_per_lane(int64_t rows, int64_t tile_rows) {
    return 4 * rows <= tile_rows ? 2 : 4;
}
static inline int32_t tgblas_qr_columns_per_lane(tgblas_type type, int64_t tile_rows,
                                                 int64_t panel) {
    const int64_t lanes = tgblas_qr_column_lanes(type, tile_rows);
    return (int32_t)tgblas_min(tgblas_qr_bytes_per_lane(type) * lanes /
                                   (tile_rows * tgblas_size_of(type)),
                               panel * lanes / 32);
}

/* cuSOLVER's QR is faster from a square of this side, or as many elements in a quarter as many
 * columns. It takes one matrix at a time, so a batch needs four times the elements. */
static inline int64_t tgblas_cusolver_qr_min_side(tgblas_type type) {
    const int64_t side = type == TGBLAS_S   ? 6144
                         : type == TGBLAS_C ? 3072
                         : type == TGBLAS_D ? 2048
                                            : 1024;
    return TGBLAS_OR_EAGER(side, 96 + 0 * side);
}

/* Least squares keeps a column of up to this many bytes in one lane's registers, and two columns of
 * up to half as many. Sizes are rounded up to a multiple of SIZE_STEP. */
#define TGBLAS_LSTSQ_BYTES_PER_LANE 512
#define TGBLAS_LSTSQ_SIZE_STEP 16

/* The shared memory for the reflectors that a tile applies. */
#define TGBLAS_QR_REFLECTOR_BYTES (32 << 10)

/* ---- Formula kernel ---- */

/* Values with no other reason given ran fastest on an H100 in the formula benchmark. A
 * line is "reread" if its pass has several loops over it, as a softmax has. */

/* A pass of up to this many elements takes the general kernel. With one element for each thread,
 * that is under half of the threads that are resident together, so its time is the launch's. */
#define TGBLAS_FORMULA_GENERAL_MAX_ELEMENTS TGBLAS_OR_EAGER(1 << 16, 0)
/* The limit for a pass with random numbers or a prologue in double. A specialised kernel amortises
 * that arithmetic over several elements, and the general one repeats it for each. */
#define TGBLAS_FORMULA_GENERAL_MAX_ELEMENTS_WITH_SETUP TGBLAS_OR_EAGER(1 << 13, 0)
/* The elements of a thread when the general kernel reduces. The largest block then holds a line of
 * 4096. More would take longer to compile. */
#define TGBLAS_FORMULA_GENERAL_REDUCTION_ELEMENTS 4

/* The usual block, and the largest. The shared arrays of Tile::store_via_smem and of shared_buffer
 * in the kernel's source are sized for these two. */
#define TGBLAS_FORMULA_BLOCK_THREADS 256
#define TGBLAS_FORMULA_MAX_BLOCK_THREADS 1024
/* The floats in a 32-byte memory sector. */
#define TGBLAS_FORMULA_SECTOR_ELEMENTS 8
/* A pack is the widest load that the GPU has, or else this many elements. */
#define TGBLAS_FORMULA_PACK_BYTES 16
#define TGBLAS_FORMULA_MAX_WIDTH 8
/* Registers for a thread's input tiles: half of the 64 that it may have in the largest block. */
#define TGBLAS_FORMULA_TILE_REGISTERS 32
/* Limits instructions times unrolled elements, so that a long formula compiles quickly. */
#define TGBLAS_FORMULA_MAX_UNROLLED 2048
/* A line that fits in registers is rounded up to one of this many numbers of packs per thread, so
 * that few kernels serve all lengths. */
#define TGBLAS_FORMULA_LENGTH_CLASSES 8

/* Peeling does not pay on a line of fewer packs than this times the vector width, nor on a reread
 * line that could stay in registers as single elements. */
#define TGBLAS_FORMULA_MIN_PEELED_PACKS 3
#define TGBLAS_FORMULA_MIN_PEELED_REREAD_LENGTH 8193

/* Elementwise passes. A thread has this many packs in flight, or this many single elements. */
#define TGBLAS_FORMULA_MAP_PACKS 2
#define TGBLAS_FORMULA_MAP_ELEMENTS 8
/* A first axis of this size is a line by itself. A shorter one is flattened with the second. */
#define TGBLAS_FORMULA_LONG_AXIS 16384
/* The same if an operand has padding between its rows, where flattening costs a division for each
 * element. */
#define TGBLAS_FORMULA_LONG_AXIS_WITH_GAPS 200
/* A transposing pass has short thread groups, so that a block covers a 2-D tile and uses all of
 * each sector that it reads or writes. */
#define TGBLAS_FORMULA_TRANSPOSE_LANES 8
#define TGBLAS_FORMULA_TRANSPOSE_ELEMENTS 4
/* With at most this many line blocks, adjacent blocks take the same columns of different lines, and
 * so find a broadcast input in the cache. */
#define TGBLAS_FORMULA_MAX_SPLIT_MAJOR_BLOCKS 64

/* Threads share the tiles of random numbers along a first axis of at least this size, in a pass
 * with up to this many random calls; more would take long to compile. From MIN_PAIRED_LINES on, two
 * lines share a warp, and the tiles too. */
#define TGBLAS_FORMULA_SHARED_RANDOM_MIN_LENGTH 8
#define TGBLAS_FORMULA_SHARED_RANDOM_MAX_CALLS 4
#define TGBLAS_FORMULA_MIN_PAIRED_LINES 16
/* A thread's index arithmetic costs as much as ten random numbers. So each thread generates this
 * many bytes, and twice as many on a long line. */
#define TGBLAS_FORMULA_RANDOM_BYTES 64
#define TGBLAS_FORMULA_RANDOM_LONG_LINE 129

/* Reductions along memory, such as row sums of a row-major matrix. A thread has this many packs in
 * flight, or this many single elements; a reread line that misses the registers has more. */
#define TGBLAS_FORMULA_ALONG_PACKS 4
#define TGBLAS_FORMULA_ALONG_ELEMENTS 16
#define TGBLAS_FORMULA_ALONG_REREAD_FACTOR 2
/* A line that is read once gains little from fitting in registers. If that takes more lanes than
 * this, a usual block iterates over it. */
#define TGBLAS_FORMULA_ALONG_MAX_LANES 128

/* Reductions of interleaved lines, such as column sums of a row-major matrix: the usual block, and
 * the elements per thread. A reread line from the given length on has more, to fit in registers. */
#define TGBLAS_FORMULA_INTERLEAVED_THREADS 512
#define TGBLAS_FORMULA_INTERLEAVED_ELEMENTS 16
#define TGBLAS_FORMULA_INTERLEAVED_LONG_LINE 129
#define TGBLAS_FORMULA_INTERLEAVED_LONG_ELEMENTS 32
/* With more lanes than this, unaligned lines take the largest block, to have more lines in it: a
 * sector that two blocks write is slow. */
#define TGBLAS_FORMULA_INTERLEAVED_FEW_LANES 8
/* The most lines in a block: of those that fit in registers, and of others that are read once. */
#define TGBLAS_FORMULA_INTERLEAVED_MAX_LINES 256
#define TGBLAS_FORMULA_INTERLEAVED_STREAMED_LINES 128
/* Lines that fill fewer blocks than this are divided evenly among the blocks. */
#define TGBLAS_FORMULA_INTERLEAVED_FEW_BLOCKS 4
/* Lines this short and this many get one thread each, which needs no reduction between threads. */
#define TGBLAS_FORMULA_SERIAL_MAX_LENGTH 256
#define TGBLAS_FORMULA_SERIAL_MIN_LINES (1 << 17)
#define TGBLAS_FORMULA_SERIAL_ELEMENTS 8

/* Lines are split among blocks until each multiprocessor has this many threads, provided that each
 * block keeps this many iterations. */
#define TGBLAS_FORMULA_SPLIT_THREADS_PER_SM 1024
#define TGBLAS_FORMULA_SPLIT_MIN_ITERATIONS 2
/* Splitting a reread line costs a launch for each loop. That pays only with this many
 * multiprocessors for each line block, and for more 4-byte words than stay in the cache. */
#define TGBLAS_FORMULA_SPLIT_MIN_SMS 2
#define TGBLAS_FORMULA_CACHED_WORDS 65536

/* An output is stored through shared memory if a group's store covers less than this cache line. */
#define TGBLAS_FORMULA_COALESCED_BYTES 128
/* The budget for that: 2 outputs of 64 bytes for each of 256 threads is 32 KB. */
#define TGBLAS_FORMULA_MAX_SMEM_STORES 2
#define TGBLAS_FORMULA_MAX_SMEM_STORE_BYTES 64

/* Threads per multiprocessor to ask for in __launch_bounds__, which leave a thread 64, 40 or 32
 * registers. The higher two need a short reduction with at most that many registers of input. */
#define TGBLAS_FORMULA_LOW_OCCUPANCY 1024
#define TGBLAS_FORMULA_MID_OCCUPANCY 1536
#define TGBLAS_FORMULA_HIGH_OCCUPANCY 2048
#define TGBLAS_FORMULA_SHORT_PASS_INSTRS 64
#define TGBLAS_FORMULA_MID_OCCUPANCY_REGISTERS 13
#define TGBLAS_FORMULA_HIGH_OCCUPANCY_REGISTERS 6

/* ---- Scan kernel ---- */

/* A block waits for its neighbours between its loads and its stores. So the speed depends on the
 * bytes that a multiprocessor has in flight, and the resident tiles fill its shared memory. */
#define TGBLAS_SCAN_THREADS 256
#define TGBLAS_SCAN_THREADS_PER_SM 1536
#define TGBLAS_SCAN_BYTES_PER_THREAD 128

/* Interleaved lines get this many lanes, so that a block has 32 lines and coalesced accesses. It
 * can have up to MAX_LINES within 48 KB. */
#define TGBLAS_SCAN_INTERLEAVED_LANES 8
#define TGBLAS_SCAN_MAX_LINES 40

#endif
