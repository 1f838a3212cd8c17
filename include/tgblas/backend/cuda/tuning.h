/* Every threshold and budget of the CUDA back end, with its reason. The figures were measured on an
 * H100; docs/performance.md says how. Changing one changes speed, and never the kind of answer. */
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

/* The largest matrix size for which kernels are compiled for the exact shape, and the leaf size of
 * the recursive solvers. */
#define TGBLAS_SMALL_SIZE INT64_C(32)

/* The largest size at which the factors of a product fit a thread block's shared memory. */
static inline int64_t tgblas_max_tile_size(tgblas_type type) {
    return tgblas_size_of(type) == 16 ? 32 : tgblas_size_of(type) == 8 ? 48 : 64;
}

/* ---- Elementwise operations ---- */

/* scal and copy of a vector. cuBLAS moves one element in each thread. That is as fast as a launch
 * up to 1 MiB, and then 1.2 to 1.4 times slower than the kernel, except on 16-byte elements. */
#define TGBLAS_MAP_MIN_BYTES TGBLAS_OR_EAGER(4 << 20, 0)
#define TGBLAS_MAP_MIN_BYTES_Z TGBLAS_OR_EAGER(INT64_MAX, 0)

/* A batch of axpy, swap, rot, geam, dgmm or ger. On larger matrices, cuBLAS's launch for each one
 * costs nothing, and it transposes faster than the kernel. */
#define TGBLAS_BATCHED_MAP_MAX_ELEMENTS (1 << 20)

/* ---- Products: which path ---- */

/* Up to this size the generic kernel is at least 1.7 times faster than cuBLAS's batched gemm, at
 * any count. Past it, two launches of cuBLAS are up to 1.6 times faster. */
#define TGBLAS_GENERIC_GEMM_MAX_SIZE 16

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
#define TGBLAS_SPLIT_K_BLOCKS_PER_SM INT64_C(4)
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
 * the factors fit shared memory, the small kernel is 1.1 to 3 times faster than the gemm. */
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

/* Its slices of k, which are twice as long from LONG_K. On uniform data, the worst case, the error
 * is 3e-7 with slices of 256 and 7e-7 with 512. sgemm's is 4e-7 at k = 1024 and 8e-7 at 4096. */
#define TGBLAS_BF16_SPLIT_SLICE 256
#define TGBLAS_BF16_SPLIT_LONG_K 4096

/* How many of cuBLASLt's plans a context keeps for blas_mat_linear. */
#define TGBLAS_LT_CACHED_PLANS 32

/* ---- Triangular products and solves: which path ---- */

/* trmv in place runs in one thread block. From here it pays to copy x, so that many blocks can run.
 */
#define TGBLAS_TRMV_COPY_MIN_N TGBLAS_OR_EAGER(129, 33)

/* The trmv kernel gives each matrix a whole block, so up to this size a large batch is faster in
 * the product kernels. */
#define TGBLAS_TRMV_AS_PRODUCT_MAX_N 128

/* Around cuBLAS's trmm or trsm, saving B and the fix-up cost two more launches. So the kernel alone
 * does triangles up to MAX_N, or up to MAX_N_WIDE if all the B have more than WIDE columns
 * together. */
#define TGBLAS_TRIANGLE_KERNEL_MAX_N TGBLAS_OR_EAGER(64, 4)
#define TGBLAS_TRIANGLE_KERNEL_MAX_N_WIDE TGBLAS_OR_EAGER(32, 4)
#define TGBLAS_TRIANGLE_KERNEL_WIDE 1024

/* A batch of trsv. The kernel gives each system one warp, and cuBLAS gives it a launch, which is
 * faster once there are more than this many rows for each launch. */
#define TGBLAS_TRSV_ROWS_PER_LAUNCH 32

/* From this count, a batch of trsm is solved recursively, so that batched gemm does most of it. */
#define TGBLAS_RECURSIVE_TRSM_MIN_COUNT TGBLAS_OR_EAGER(16, 2)

/* ---- Solvers: which path ---- */

/* The most columns that the fused kernel takes, and the most rows in shared memory. */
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

/* Our QR gives each matrix one thread block. cuSOLVER takes some 10 us for each column, as long as
 * that block takes for this many elements. */
#define TGBLAS_CUSOLVER_QR_MIN_ELEMENTS TGBLAS_OR_EAGER(32768, INT64_MAX)

/* The recursive LU. A panel has as many columns as fit PANEL_BYTES of shared memory. If fewer than
 * MIN_PANEL_COLS do, it has GLOBAL_PANEL_COLS and stays in global memory. Up to ROW_MAJOR_MAX_N the
 * matrix is copied to row-major order, which makes its row exchanges coalesced. */
#define TGBLAS_LU_PANEL_BYTES 32768
#define TGBLAS_LU_MIN_PANEL_COLS 8
#define TGBLAS_LU_GLOBAL_PANEL_COLS 16
#define TGBLAS_LU_ROW_MAJOR_MAX_N 256

/* ---- Solvers: launch configuration ---- */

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

/* The threads for a QR in global memory. Smaller blocks let a multiprocessor work on several
 * matrices, which pays while there are many, and they fit its L1 cache together. */
static inline int32_t tgblas_global_qr_threads(int64_t bytes, int64_t count) {
    return count < 2 * TGBLAS_LARGE_BATCH || bytes > 192 << 10 ? 1024
           : bytes > 96 << 10                                  ? 512
                                                               : 256;
}

/* The info kernel: its block size, and how a failed result is divided among blocks to be filled. */
#define TGBLAS_INFO_THREADS 256
#define TGBLAS_INFO_ELEMENTS_PER_BLOCK 32768
#define TGBLAS_INFO_MAX_BLOCKS 256

/* The block sizes of the row-swap kernel, and of the kernel that scans a column for cuSOLVER. */
#define TGBLAS_ROW_SWAP_THREADS 64
static inline uint32_t tgblas_column_guard_threads(int64_t rows) {
    return rows > 8192 ? 1024 : 256;
}

#endif
