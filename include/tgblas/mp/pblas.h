/* The distributed back end (backend.h) on the host: ScaLAPACK's PBLAS. PBLAS has no header, and no
 * way to report a failure. */
#ifndef TGBLAS_MP_PBLAS_H
#define TGBLAS_MP_PBLAS_H

#include "../backend/host/blas/fortran.h"
#include "../view/checks.h"
#include "desc.h"

extern int tgblas_blacs_handle(MPI_Comm) TGBLAS_SYMBOL("Csys2blacs_handle");
extern void tgblas_blacs_free_handle(int) TGBLAS_SYMBOL("Cfree_blacs_system_handle");
extern void tgblas_blacs_open(int *, const char *, int, int) TGBLAS_SYMBOL("Cblacs_gridinit");
extern void tgblas_blacs_close(int) TGBLAS_SYMBOL("Cblacs_gridexit");

/* A matrix is four arguments: its local data, its first row and column, and its descriptor. PBLAS
 * is written in C, so no hidden string lengths follow the flags. */
#define TGBLAS_PBLAS_MATRIX tgblas_f_out, tgblas_f_int, tgblas_f_int, tgblas_f_int
#define TGBLAS_PBLAS(name, ...)                                                                    \
    TGBLAS_FORTRAN(p##name, ps##name, pd##name, pc##name, pz##name, __VA_ARGS__)
TGBLAS_PBLAS(gemm, tgblas_f_flag, tgblas_f_flag, tgblas_f_int, tgblas_f_int, tgblas_f_int,
             tgblas_f_in, TGBLAS_PBLAS_MATRIX, TGBLAS_PBLAS_MATRIX, tgblas_f_in,
             TGBLAS_PBLAS_MATRIX)
TGBLAS_PBLAS(trsm, tgblas_f_flag, tgblas_f_flag, tgblas_f_flag, tgblas_f_flag, tgblas_f_int,
             tgblas_f_int, tgblas_f_in, TGBLAS_PBLAS_MATRIX, TGBLAS_PBLAS_MATRIX)
TGBLAS_PBLAS(syrk, tgblas_f_flag, tgblas_f_flag, tgblas_f_int, tgblas_f_int, tgblas_f_in,
             TGBLAS_PBLAS_MATRIX, tgblas_f_in, TGBLAS_PBLAS_MATRIX)
TGBLAS_PBLAS(geadd, tgblas_f_flag, tgblas_f_int, tgblas_f_int, tgblas_f_in, TGBLAS_PBLAS_MATRIX,
             tgblas_f_in, TGBLAS_PBLAS_MATRIX)

struct tgblas_mp_backend {
    int grid;
    bool is_open;
};

enum { TGBLAS_MP_OPEN_PHASES = 1 };

static inline void tgblas_mp_backend_open(tgblas_call *call, tgblas_mp_backend *backend,
                                          MPI_Comm comm, tgblas_grid_coords coords, int32_t phase) {
    (void)call, (void)phase;
    const int handle = backend->grid = tgblas_blacs_handle(comm);
    tgblas_blacs_open(&backend->grid, "R", coords.rows, coords.cols);
    tgblas_blacs_free_handle(handle);
    backend->is_open = true;
}

static inline void tgblas_mp_backend_close(blas_ctx *ctx, tgblas_mp_backend *backend) {
    (void)ctx;
    if (backend->is_open) tgblas_blacs_close(backend->grid);
}

/* PBLAS sends panels as long as a local matrix and up to 32 wide, and counts their bytes in an
 * int. */
static inline void tgblas_mp_backend_prepare(tgblas_call *call, tgblas_mp_backend *backend,
                                             const tgblas_mp_desc *desc,
                                             tgblas_mp_workspace *workspace) {
    (void)backend, (void)workspace;
    if (desc->routine == TGBLAS_MP_GEADD && desc->transa == CUBLAS_OP_N) return;
    const tgblas_mp_matrix matrices[] = {desc->a, desc->b, desc->c};
    for (int32_t i = 0; i < TGBLAS_COUNT_OF(matrices); i++) {
        const tgblas_mp_matrix m = matrices[i];
        const int64_t panel =
            tgblas_max(m.ld * tgblas_min(m.cols, 32), m.local_cols * tgblas_min(m.rows, 32));
        if (panel * tgblas_size_of(call->type) > INT32_MAX)
            TGBLAS_FAIL(call, CUBLAS_STATUS_NOT_SUPPORTED,
                        "a part of the " TGBLAS_SHAPE_FORMAT " matrix is too long for PBLAS; use a "
                        "grid with more processes along that side",
                        m.rows, m.cols);
    }
}

typedef struct {
    int32_t entries[9];
} tgblas_pblas_descriptor;

static inline tgblas_pblas_descriptor tgblas_describe_to_pblas(int grid, int64_t block,
                                                               tgblas_mp_matrix m) {
    const int32_t dense = 1, nb = (int32_t)block;
    const tgblas_pblas_descriptor d = {
        {dense, grid, (int32_t)m.rows, (int32_t)m.cols, nb, nb, 0, 0, (int32_t)m.ld}};
    return d;
}

#define TGBLAS_WHOLE(matrix) desc->matrix.data, &one, &one, matrix.entries
static inline void tgblas_mp_backend_run(tgblas_call *call, tgblas_mp_backend *backend,
                                         const tgblas_mp_desc *desc,
                                         tgblas_mp_workspace *workspace) {
    (void)workspace;
    const tgblas_pblas_descriptor a = tgblas_describe_to_pblas(backend->grid, desc->block, desc->a),
                                  b = tgblas_describe_to_pblas(backend->grid, desc->block, desc->b),
                                  c = tgblas_describe_to_pblas(backend->grid, desc->block, desc->c);
    const int32_t one = 1, m = (int32_t)desc->c.rows, n = (int32_t)desc->c.cols,
                  k = (int32_t)desc->k;
    const tgblas_f_flag trans = tgblas_f_op(desc->transa), uplo = tgblas_f_uplo(desc->uplo);
    if (desc->routine == TGBLAS_MP_GEMM)
        tgblas_f_pgemm(call->type)(trans, tgblas_f_op(desc->transb), &m, &n, &k, &desc->alpha,
                                   TGBLAS_WHOLE(a), TGBLAS_WHOLE(b), &desc->beta, TGBLAS_WHOLE(c));
    else if (desc->routine == TGBLAS_MP_TRSM)
        tgblas_f_ptrsm(call->type)(tgblas_f_side(desc->side), uplo, trans,
                                   tgblas_f_diag(desc->diag), &m, &n, &desc->alpha, TGBLAS_WHOLE(a),
                                   TGBLAS_WHOLE(c));
    else if (desc->routine == TGBLAS_MP_SYRK)
        tgblas_f_psyrk(call->type)(uplo, trans, &n, &k, &desc->alpha, TGBLAS_WHOLE(a), &desc->beta,
                                   TGBLAS_WHOLE(c));
    else
        tgblas_f_pgeadd(call->type)(trans, &m, &n, &desc->alpha, TGBLAS_WHOLE(a), &desc->beta,
                                    TGBLAS_WHOLE(c));
}
#undef TGBLAS_WHOLE

#endif
