/* LAPACK's divide-and-conquer eigensolver and SVD. Their real and complex versions take different
 * workspaces, so each is wrapped in one function for all four types. */
#ifndef TGBLAS_BACKEND_HOST_BLAS_SPECTRAL_H
#define TGBLAS_BACKEND_HOST_BLAS_SPECTRAL_H

#include "fortran.h"

/* LAPACK's work, rwork and iwork. The lengths are in elements. */
typedef struct {
    void *work, *rwork;
    int32_t *iwork;
    int64_t lwork, lrwork, liwork;
} tgblas_lapack_work;

static inline size_t tgblas_lapack_work_bytes(tgblas_type t, const tgblas_lapack_work *w) {
    return (size_t)(w->lwork * tgblas_size_of(t) + w->lrwork * tgblas_size_of(tgblas_real_of(t)) +
                    w->liwork * (int64_t)sizeof(int32_t));
}

/* Divides that many bytes among the three arrays. */
static inline void tgblas_place_lapack_work(tgblas_type t, tgblas_lapack_work *w, void *memory) {
    w->work = memory;
    w->rwork = tgblas_at(t, w->work, w->lwork);
    w->iwork = (int32_t *)tgblas_at(tgblas_real_of(t), w->rwork, w->lrwork);
}

/* The lengths below come from LAPACK's manual, plus room for blocks of this many columns. Its
 * queries return lengths as floats, which can round down, and overflow silently. */
enum { TGBLAS_LAPACK_BLOCK = 64 };

TGBLAS_FORTRAN(syevd, ssyevd, dsyevd, ssyevd, dsyevd, tgblas_f_flag, tgblas_f_flag, tgblas_f_int,
               tgblas_f_out, tgblas_f_int, tgblas_f_out, tgblas_f_out, tgblas_f_int, int32_t *,
               tgblas_f_int, int32_t *, size_t, size_t)
TGBLAS_FORTRAN(heevd, cheevd, zheevd, cheevd, zheevd, tgblas_f_flag, tgblas_f_flag, tgblas_f_int,
               tgblas_f_out, tgblas_f_int, tgblas_f_out, tgblas_f_out, tgblas_f_int, tgblas_f_out,
               tgblas_f_int, int32_t *, tgblas_f_int, int32_t *, size_t, size_t)

static inline tgblas_lapack_work tgblas_heevd_work(tgblas_type t, int64_t n, bool vectors) {
    const int64_t square = vectors ? n * n : 0, blocks = TGBLAS_LAPACK_BLOCK * (n + 66),
                  reals = 1 + 6 * n + 2 * square;
    tgblas_lapack_work w = TGBLAS_ZEROED;
    w.lwork = blocks + (tgblas_is_complex(t) ? 2 * n + square : reals);
    w.lrwork = tgblas_is_complex(t) ? reals : 0;
    w.liwork = 3 + 5 * n;
    return w;
}

/* syevd or heevd on the lower triangle. Returns its info. */
static inline int32_t tgblas_host_heevd(tgblas_type t, bool vectors, int64_t n, void *a,
                                        int64_t lda, void *values, const tgblas_lapack_work *w) {
    const char *job = vectors ? "V" : "N";
    int32_t info = 0;
    if (tgblas_is_complex(t))
        tgblas_f_heevd(t)(job, "L", TGBLAS_F(n), a, TGBLAS_F(lda), values, w->work,
                          TGBLAS_F(w->lwork), w->rwork, TGBLAS_F(w->lrwork), w->iwork,
                          TGBLAS_F(w->liwork), &info, 1, 1);
    else
        tgblas_f_syevd(t)(job, "L", TGBLAS_F(n), a, TGBLAS_F(lda), values, w->work,
                          TGBLAS_F(w->lwork), w->iwork, TGBLAS_F(w->liwork), &info, 1, 1);
    return info;
}

#define TGBLAS_GESDD_PARAMETERS                                                                    \
    tgblas_f_flag, tgblas_f_int, tgblas_f_int, tgblas_f_out, tgblas_f_int, tgblas_f_out,           \
        tgblas_f_out, tgblas_f_int, tgblas_f_out, tgblas_f_int, tgblas_f_out, tgblas_f_int
TGBLAS_FORTRAN(real_gesdd, sgesdd, dgesdd, sgesdd, dgesdd, TGBLAS_GESDD_PARAMETERS, int32_t *,
               int32_t *, size_t)
TGBLAS_FORTRAN(complex_gesdd, cgesdd, zgesdd, cgesdd, zgesdd, TGBLAS_GESDD_PARAMETERS, tgblas_f_out,
               int32_t *, int32_t *, size_t)

/* For m >= n. gesdd starts with a QR if m is about twice n or more, and then needs no workspace
 * that grows with m. */
static inline tgblas_lapack_work tgblas_gesdd_work(tgblas_type t, int64_t m, int64_t n,
                                                   bool vectors) {
    const int64_t square = vectors ? n * n : 0,
                  blocks = TGBLAS_LAPACK_BLOCK * (tgblas_min(m, 2 * n) + n + 66);
    tgblas_lapack_work w = TGBLAS_ZEROED;
    w.lwork = blocks + 10 * n + (tgblas_is_complex(t) ? square : 4 * square) + n * n - square;
    w.lrwork = tgblas_is_complex(t) ? 7 * n + 6 * square : 0;
    w.liwork = 8 * n;
    return w;
}

/* gesdd of a contiguous m x n matrix, for m >= n. u is m x n and vh is n x n, or both are NULL.
 * Returns its info. */
static inline int32_t tgblas_host_gesdd(tgblas_type t, int64_t m, int64_t n, void *a, void *values,
                                        void *u, void *vh, const tgblas_lapack_work *w) {
    const char *job = u ? "S" : "N";
    int32_t info = 0;
    if (tgblas_is_complex(t))
        tgblas_f_complex_gesdd(t)(job, TGBLAS_F(m), TGBLAS_F(n), a, TGBLAS_F(m), values, u,
                                  TGBLAS_F(m), vh, TGBLAS_F(n), w->work, TGBLAS_F(w->lwork),
                                  w->rwork, w->iwork, &info, 1);
    else
        tgblas_f_real_gesdd(t)(job, TGBLAS_F(m), TGBLAS_F(n), a, TGBLAS_F(m), values, u,
                               TGBLAS_F(m), vh, TGBLAS_F(n), w->work, TGBLAS_F(w->lwork), w->iwork,
                               &info, 1);
    return info;
}

#endif
