/* The calls on distributed matrices. Declare one as blas_mp_array(T) A = {0}, optionally with a
 * .block size; A.local is then a view of this process's elements.
 *
 * Every process of the grid makes each call, with the same arguments, and all get the same status.
 * The operands of a routine must have one element type and one block size, and the output must not
 * also be an input. A scalar is a number, or a device view of one element. Routines are queued on
 * the context's stream. */
#ifndef TGBLAS_MP_API_H
#define TGBLAS_MP_API_H

#include "operands.h"
#include "routines.h"
#include "transfer.h"

/* blas_mp_resize(grid, &A, rows, cols) gives A the shape, with the block size A.block, or 1024 if
 * that is 0. Elements keep their row and column, and added ones are 0. If the block size or the
 * grid has changed, all elements are 0. On failure A is unchanged. */
#define blas_mp_resize(grid, A, rows, cols)                                                        \
    tgblas_mp_resize(TGBLAS_GRID("blas_mp_resize", grid), TGBLAS_MP_MUTABLE("blas_mp_resize", A),  \
                     "blas_mp_resize", rows, cols)

/* blas_mp_free(grid, &A) frees A's memory. A keeps its block size, and can be used again. */
#define blas_mp_free(grid, A)                                                                      \
    tgblas_mp_resize(TGBLAS_GRID("blas_mp_free", grid), TGBLAS_MP_MUTABLE("blas_mp_free", A),      \
                     "blas_mp_free", 0, 0)

#define TGBLAS_MP_INDEX(name, grid, A, of_row, i)                                                  \
    tgblas_mp_index(TGBLAS_GRID(name, grid), TGBLAS_MP_TRAITS(A) & TGBLAS_TYPES,                   \
                    TGBLAS_MP_VALUE(A, TGBLAS_MP_TRAITS(A) != 0, name ": needs a blas_mp_array"),  \
                    of_row, i)

/* The global index of row i, or column j, of A.local; -1 on failure. These are not collective. */
#define blas_mp_row(grid, A, i) TGBLAS_MP_INDEX("blas_mp_row", grid, A, true, i)
#define blas_mp_col(grid, A, j) TGBLAS_MP_INDEX("blas_mp_col", grid, A, false, j)

/* blas_mp_upload(grid, &A, root, host) sets A = host, and blas_mp_download sets host = A. `host` is
 * a view of host memory with A's shape, and is used only on the rank `root`. Both calls wait. */
#define blas_mp_upload(grid, A, root, host)                                                        \
    tgblas_mp_transfer(TGBLAS_GRID("blas_mp_upload", grid),                                        \
                       TGBLAS_MP_MUTABLE("blas_mp_upload", A), true, root,                         \
                       TGBLAS_MP_HOST("blas_mp_upload", A, host))
#define blas_mp_download(grid, A, root, host)                                                      \
    tgblas_mp_transfer(TGBLAS_GRID("blas_mp_download", grid),                                      \
                       (TGBLAS_REQUIRE(TGBLAS_MP_POINTEE(A) != 0,                                  \
                                       "blas_mp_download: needs the address of a blas_mp_array"),  \
                        TGBLAS_MP_POINTEE(A) & TGBLAS_TYPES),                                      \
                       A, false, root, TGBLAS_MP_HOST("blas_mp_download", A, host))
#define TGBLAS_MP_HOST(name, A, host)                                                              \
    (TGBLAS_REQUIRE(!TGBLAS_MP_POINTEE(A) || TGBLAS_ELEMENT_TYPE(host) & TGBLAS_MP_POINTEE(A),     \
                    name ": host must be a view of A's element type, as from blas_col_major"),     \
     TGBLAS_TO_REF(host))

/* C = alpha op(A) op(B) + beta C. C must already have the shape of the product. */
#define blas_mp_gemm(grid, transa, transb, alpha, A, B, beta, C)                                   \
    tgblas_mp_gemm(TGBLAS_GRID("blas_mp_gemm", grid), TGBLAS_MP_OUT("blas_mp_gemm", C),            \
                   TGBLAS_MP_IN("blas_mp_gemm", C, A), TGBLAS_MP_IN("blas_mp_gemm", C, B), transa, \
                   transb, TGBLAS_COEFFICIENT("blas_mp_gemm", (C).local, alpha),                   \
                   TGBLAS_COEFFICIENT("blas_mp_gemm", (C).local, beta))

/* Solves op(A) X = alpha B, or on the right side X op(A) = alpha B, and overwrites B with X. A is
 * square, and only its triangle `uplo` is read. */
#define blas_mp_trsm(grid, side, uplo, trans, diag, alpha, A, B)                                   \
    tgblas_mp_trsm(TGBLAS_GRID("blas_mp_trsm", grid), TGBLAS_MP_OUT("blas_mp_trsm", B),            \
                   TGBLAS_MP_IN("blas_mp_trsm", B, A), side, uplo, trans, diag,                    \
                   TGBLAS_COEFFICIENT("blas_mp_trsm", (B).local, alpha))

/* C = alpha op(A) op(A)^T + beta C, in the triangle `uplo` of C only. For complex types, `trans`
 * cannot be CUBLAS_OP_C. */
#define blas_mp_syrk(grid, uplo, trans, alpha, A, beta, C)                                         \
    tgblas_mp_syrk(TGBLAS_GRID("blas_mp_syrk", grid), TGBLAS_MP_OUT("blas_mp_syrk", C),            \
                   TGBLAS_MP_IN("blas_mp_syrk", C, A), uplo, trans,                                \
                   TGBLAS_COEFFICIENT("blas_mp_syrk", (C).local, alpha),                           \
                   TGBLAS_COEFFICIENT("blas_mp_syrk", (C).local, beta))

/* C = alpha op(A) + beta C. C must already have the shape of op(A). */
#define blas_mp_geadd(grid, trans, alpha, A, beta, C)                                              \
    tgblas_mp_geadd(TGBLAS_GRID("blas_mp_geadd", grid), TGBLAS_MP_OUT("blas_mp_geadd", C),         \
                    TGBLAS_MP_IN("blas_mp_geadd", C, A), trans,                                    \
                    TGBLAS_COEFFICIENT("blas_mp_geadd", (C).local, alpha),                         \
                    TGBLAS_COEFFICIENT("blas_mp_geadd", (C).local, beta))

#endif
