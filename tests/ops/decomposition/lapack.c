/* Reference values from LAPACK, in double complex whatever the matrix's type. */
#include "problem.h"

typedef double _Complex number;

void zgeqrf_(const int *m, const int *n, number *a, const int *lda, number *tau, number *work,
             const int *lwork, int *info);
void zheev_(const char *jobz, const char *uplo, const int *n, number *a, const int *lda, double *w,
            number *work, const int *lwork, double *rwork, int *info, size_t, size_t);
void zgesvd_(const char *jobu, const char *jobvt, const int *m, const int *n, number *a,
             const int *lda, double *s, number *u, const int *ldu, number *vt, const int *ldvt,
             number *work, const int *lwork, double *rwork, int *info, size_t, size_t);

/* A power of 2 near the largest entry. Dividing by it keeps LAPACK away from the ends of the range.
 */
static long double scale_of(const strided_matrix *a) {
    long double largest = 0;
    FOR_EACH(a, i, j) largest = fmaxl(largest, abs1(get(a, i, j)));
    return largest == 0 ? 1 : ldexpl(1, ilogbl(largest));
}

long double *values_by_lapack(decomposition call, const strided_matrix *a) {
    const int64_t k = smaller(a->rows, a->cols);
    const int m = (int)a->rows, n = (int)a->cols, one = 1, lwork = m + n + 66 * (int)k;
    const long double scale = scale_of(a);
    number *const copy = zeroed(a->rows * a->cols + k + lwork, sizeof *copy),
                  *const tau = copy + a->rows * a->cols, *const work = tau + k;
    double *const found = zeroed(6 * k, sizeof *found), *const rwork = found + k;
    FOR_EACH(a, i, j) copy[i + j * m] = (number)(get(a, i, j) / scale);

    int info = 0;
    if (call == QR) {
        zgeqrf_(&m, &n, copy, &m, tau, work, &lwork, &info);
        for (int64_t i = 0; i < k; i++) found[i] = cabs(copy[i + i * m]);
    } else if (call == EIGH) {
        zheev_("N", "L", &n, copy, &n, found, work, &lwork, rwork, &info, 1, 1);
    } else {
        zgesvd_("N", "N", &m, &n, copy, &m, found, NULL, &one, NULL, &one, work, &lwork, rwork,
                &info, 1, 1);
    }

    long double *const values = zeroed(k, sizeof *values);
    for (int64_t i = 0; i < k; i++) values[i] = info ? NAN : found[i] * scale;
    free(copy);
    free(found);
    return values;
}
