/* The baseline on the host: LAPACK called by hand on each matrix, for QR, eigh and SVD, with its
 * workspace ready. See baseline.h. */
#include "baseline.h"

/* Fortran takes every argument by address, and then the length of each string. The complex forms of
 * heevd and gesdd also take a real workspace. */
typedef const int32_t *size;
typedef const char *flag;
/* clang-format off */
typedef void geqrf(size m, size n, void *a, size lda, void *tau, void *work, size lwork, int32_t *info);
typedef void orgqr(size m, size n, size k, void *a, size lda, void *tau, void *work, size lwork,
                   int32_t *info);
typedef void syevd(flag jobz, flag uplo, size n, void *a, size lda, void *w, void *work, size lwork,
                   void *iwork, size liwork, int32_t *info, size_t, size_t);
typedef void heevd(flag jobz, flag uplo, size n, void *a, size lda, void *w, void *work, size lwork,
                   void *rwork, size lrwork, void *iwork, size liwork, int32_t *info, size_t, size_t);
typedef void real_gesdd(flag jobz, size m, size n, void *a, size lda, void *s, void *u, size ldu,
                        void *vt, size ldvt, void *work, size lwork, void *iwork, int32_t *info, size_t);
typedef void complex_gesdd(flag jobz, size m, size n, void *a, size lda, void *s, void *u, size ldu,
                           void *vt, size ldvt, void *work, size lwork, void *rwork, void *iwork,
                           int32_t *info, size_t);
/* clang-format on */
extern geqrf sgeqrf_, dgeqrf_, cgeqrf_, zgeqrf_;
extern orgqr sorgqr_, dorgqr_, cungqr_, zungqr_;
extern syevd ssyevd_, dsyevd_;
extern heevd cheevd_, zheevd_;
extern real_gesdd sgesdd_, dgesdd_;
extern complex_gesdd cgesdd_, zgesdd_;

/* Each array has `length` elements, which is more than any of these routines asks for. */
typedef struct {
    int32_t length;
    void *work, *rwork, *iwork;
} workspace;

/* It works on a copy of A, since tgblas leaves A unchanged. R is copied out without its zeros. */
static void decompose(const job *j, int64_t k) {
    const workspace *w = j->user;
    const element_type type = j->p.type;
    const bool single = is_single(type), real = parts_of(type) == 1;
    const int32_t m = (int32_t)j->of[A].rows, n = (int32_t)j->p.n;
    const int64_t bytes = element_bytes(type);
    char *b = j->data[B] + offset_of(j, B, k), *c = j->data[C] + offset_of(j, C, k),
         *values = j->data[ALPHA] + offset_of(j, ALPHA, k), *copy = j->fixture->scratch;
    int32_t info = 0;
    switch (entry_of(&j->p)->routine) {
    case QR: /* tau goes in `values` */
        fetch(j, A, k, c);
        (geqrf *[]){sgeqrf_, dgeqrf_, cgeqrf_, zgeqrf_}[type](&m, &n, c, &m, values, w->work,
                                                              &w->length, &info);
        for (int64_t col = 0; col < n; col++)
            memcpy(b + col * n * bytes, c + col * m * bytes, (size_t)((col + 1) * bytes));
        (orgqr *[]){sorgqr_, dorgqr_, cungqr_, zungqr_}[type](&m, &n, &n, c, &m, values, w->work,
                                                              &w->length, &info);
        break;
    case EIGH:
        fetch(j, A, k, c);
        if (real)
            (single ? ssyevd_ : dsyevd_)("V", "L", &n, c, &n, values, w->work, &w->length, w->iwork,
                                         &w->length, &info, 1, 1);
        else
            (single ? cheevd_ : zheevd_)("V", "L", &n, c, &n, values, w->work, &w->length, w->rwork,
                                         &w->length, w->iwork, &w->length, &info, 1, 1);
        break;
    default:
        fetch(j, A, k, copy);
        if (real)
            (single ? sgesdd_ : dgesdd_)("S", &m, &n, copy, &m, values, c, &m, b, &n, w->work,
                                         &w->length, w->iwork, &info, 1);
        else
            (single ? cgesdd_ : zgesdd_)("S", &m, &n, copy, &m, values, c, &m, b, &n, w->work,
                                         &w->length, w->rwork, w->iwork, &info, 1);
    }
}

static void run_lapack(void *user) {
    const job *j = user;
    for (int64_t k = 0; k < j->p.count; k++) decompose(j, k);
}

void add_decomposition_baseline(fixture *f, const problem *p, result *r) {
    const routine which = entry_of(p)->routine;
    if (which != QR && which != EIGH && which != SVD) return;
    job j = set_up_column_major(f, *p);
    const int64_t length = (2 * j.of[A].rows + 5 * p->n + 256) * p->n;
    const size_t bytes = (size_t)(length * element_bytes(p->type));
    workspace w = {(int32_t)length, host_memory(bytes), host_memory(bytes), host_memory(bytes)};
    j.user = &w;
    time_baseline("LAPACK", run_lapack, &j, r);
    free(w.work), free(w.rwork), free(w.iwork);
}
