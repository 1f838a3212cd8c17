/* The host's engine: ScaLAPACK's PBLAS. It has no header, and no way to report a failure. */
#ifndef TGBLAS_MP_PBLAS_H
#define TGBLAS_MP_PBLAS_H

#include "../backend/host/blas/fortran.h"
#include "../view/checks.h"
#include "backend.h"

extern int tgblas_blacs_handle(MPI_Comm) TGBLAS_SYMBOL("Csys2blacs_handle");
extern void tgblas_blacs_free_handle(int) TGBLAS_SYMBOL("Cfree_blacs_system_handle");
extern void tgblas_blacs_open(int *, const char *, int, int) TGBLAS_SYMBOL("Cblacs_gridinit");
extern void tgblas_blacs_close(int) TGBLAS_SYMBOL("Cblacs_gridexit");

/* A matrix is four arguments: its part, its first row and column, and its descriptor. PBLAS is
 * written in C, so no lengths follow the flags. */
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

typedef struct {
    int grid;
    bool is_open;
} tgblas_engine;

enum { TGBLAS_ENGINE_STEPS = 1 };

static inline void tgblas_engine_open(tgblas_call *call, tgblas_engine *engine, MPI_Comm comm,
                                      tgblas_seat seat, int32_t step) {
    (void)call, (void)step;
    const int handle = engine->grid = tgblas_blacs_handle(comm);
    tgblas_blacs_open(&engine->grid, "R", seat.rows, seat.cols);
    tgblas_blacs_free_handle(handle);
    engine->is_open = true;
}

static inline void tgblas_engine_close(blas_ctx *ctx, tgblas_engine *engine) {
    (void)ctx;
    if (engine->is_open) tgblas_blacs_close(engine->grid);
}

/* PBLAS sends panels as long as a part and up to 32 wide, and counts their bytes in an int. */
static inline void tgblas_engine_prepare(tgblas_call *call, tgblas_engine *engine,
                                         const tgblas_mp_work *w, tgblas_mp_room *room) {
    (void)engine, (void)room;
    if (w->routine == TGBLAS_MP_GEADD && w->transa == CUBLAS_OP_N) return;
    const tgblas_mp_matrix matrices[] = {w->a, w->b, w->c};
    for (int32_t i = 0; i < TGBLAS_COUNT_OF(matrices); i++) {
        const tgblas_mp_matrix m = matrices[i];
        const int64_t panel =
            tgblas_max(m.ld * tgblas_min(m.cols, 32), m.own_cols * tgblas_min(m.rows, 32));
        if (panel * tgblas_size_of(call->type) > INT32_MAX)
            TGBLAS_FAIL(call, CUBLAS_STATUS_NOT_SUPPORTED,
                        "a part of the " TGBLAS_SHAPE_FORMAT " matrix is too long for PBLAS; use a "
                        "grid with more processes along that side",
                        m.rows, m.cols);
    }
}

typedef struct {
    int32_t entries[9];
} tgblas_descriptor;

static inline tgblas_descriptor tgblas_describe_to_pblas(int grid, int64_t block,
                                                         tgblas_mp_matrix m) {
    const int32_t dense = 1, side = (int32_t)block;
    const tgblas_descriptor d = {
        {dense, grid, (int32_t)m.rows, (int32_t)m.cols, side, side, 0, 0, (int32_t)m.ld}};
    return d;
}

#define TGBLAS_WHOLE(matrix) w->matrix.data, &one, &one, matrix.entries
static inline void tgblas_engine_run(tgblas_call *call, tgblas_engine *engine,
                                     const tgblas_mp_work *w, tgblas_mp_room *room) {
    (void)room;
    const tgblas_descriptor a = tgblas_describe_to_pblas(engine->grid, w->block, w->a),
                            b = tgblas_describe_to_pblas(engine->grid, w->block, w->b),
                            c = tgblas_describe_to_pblas(engine->grid, w->block, w->c);
    const int32_t one = 1, m = (int32_t)w->c.rows, n = (int32_t)w->c.cols, k = (int32_t)w->k;
    const tgblas_f_flag trans = tgblas_f_op(w->transa), uplo = tgblas_f_uplo(w->uplo);
    if (w->routine == TGBLAS_MP_GEMM)
        tgblas_f_pgemm(call->type)(trans, tgblas_f_op(w->transb), &m, &n, &k, &w->alpha,
                                   TGBLAS_WHOLE(a), TGBLAS_WHOLE(b), &w->beta, TGBLAS_WHOLE(c));
    else if (w->routine == TGBLAS_MP_TRSM)
        tgblas_f_ptrsm(call->type)(tgblas_f_side(w->side), uplo, trans, tgblas_f_diag(w->diag), &m,
                                   &n, &w->alpha, TGBLAS_WHOLE(a), TGBLAS_WHOLE(c));
    else if (w->routine == TGBLAS_MP_SYRK)
        tgblas_f_psyrk(call->type)(uplo, trans, &n, &k, &w->alpha, TGBLAS_WHOLE(a), &w->beta,
                                   TGBLAS_WHOLE(c));
    else
        tgblas_f_pgeadd(call->type)(trans, &m, &n, &w->alpha, TGBLAS_WHOLE(a), &w->beta,
                                    TGBLAS_WHOLE(c));
}
#undef TGBLAS_WHOLE

#endif
