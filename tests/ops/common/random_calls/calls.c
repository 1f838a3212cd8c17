/* Every checked call against its model, on random views. trial.h says how to pick the seed, the
 * number of cases and their sizes. A new routine takes a line here and a model in models.h. */
#include "arguments.h"
#include "models.h"
#include "support/launches.h"

#ifdef TGBLAS_ROUTE_EAGERLY
#define COMPILES_EACH_SHAPE(kernel) (strcmp(kernel, "small gemm") == 0)

/* A kernel that is declined leaves the work to cuBLAS, whose answers would pass. */
static void run_routed_trials(const char *kernel, const routine *r) {
    const int64_t before = launches_of(gpu, kernel);
    run_trials(r);
    if (launches_of(gpu, kernel) == before && !getenv("TGBLAS_CASES"))
        fail_at(HERE, "no trial ran the kernel \"%s\"", kernel);
}
#else
#define COMPILES_EACH_SHAPE(kernel) false
#define run_routed_trials(kernel, ...) run_trials(__VA_ARGS__)
#endif

#define PROPERTY(name, ...) ROUTED(name, NULL, __VA_ARGS__)
#define ROUTED(name, kernel, model, variant, ...)                                                  \
    static bool call_##name(const trial *t) {                                                      \
        cublasStatus_t status;                                                                     \
        __VA_ARGS__;                                                                               \
        return status == CUBLAS_STATUS_SUCCESS;                                                    \
    }                                                                                              \
    TEST(name##_matches_plain_loops) {                                                             \
        run_routed_trials(kernel, &(const routine){#name, ELEMENT, model, variant, call_##name,    \
                                                   COMPILES_EACH_SHAPE(kernel)});                  \
    }

/* Calls that choose a route by size, with the kernel that an eager build must reach. */
ROUTED(vec_scal, "map", model_scal, false,
       WITH_EITHER(alpha, status = blas_vec_scal(gpu, alpha, VIEW(x))))
ROUTED(vec_fill, "map", model_fill, false,
       WITH_SCALAR(value, status = blas_vec_fill(gpu, value, VIEW(x))))
ROUTED(vec_mul, "map", model_mul, false,
       REAL_OR_NOT(LET_VIEW, y, status = blas_vec_mul(gpu, VIEW(x), y, VIEW(out))))
ROUTED(vec_div, "map", model_div, false,
       REAL_OR_NOT(LET_VIEW, y, status = blas_vec_div(gpu, VIEW(x), y, VIEW(out))))
ROUTED(vec_copy, "map", model_copy, false, status = blas_vec_copy(gpu, VIEW(from), VIEW(to)))
ROUTED(mat_copy, "map", model_copy, true, status = blas_mat_copy(gpu, VIEW(from), VIEW(to)))
ROUTED(put, "map", model_transfer, false, status = blas_put(gpu, VIEW(to), VIEW(from)))
ROUTED(get, "map", model_transfer, true, status = blas_get(gpu, VIEW(from), VIEW(to)))
ROUTED(vec_sum, "reduce", model_sum, false,
       WITH_RESULT(element, status = blas_vec_sum(gpu, VIEW(x), result)))
ROUTED(vec_nrm2, "reduce", model_norm, false,
       WITH_RESULT(real, status = blas_vec_nrm2(gpu, VIEW(x), result)))
ROUTED(vec_asum, "reduce", model_norm, true,
       WITH_RESULT(real, status = blas_vec_asum(gpu, VIEW(x), result)))
ROUTED(vec_iamax, "reduce", model_iamax, false,
       WITH_RESULT(int64_t, status = blas_vec_iamax(gpu, VIEW(x), result)))
ROUTED(vec_iamin, "reduce", model_iamax, true,
       WITH_RESULT(int64_t, status = blas_vec_iamin(gpu, VIEW(x), result)))
ROUTED(mat_gemv, "small gemm", model_gemv, false,
       WITH_SCALARS(status = blas_mat_gemv(gpu, alpha, VIEW(A), VIEW(B), beta, VIEW(C))))
ROUTED(mat_gemm, "small gemm", model_gemm, false,
       WITH_SCALARS(status = blas_mat_gemm(gpu, alpha, VIEW(A), VIEW(B), beta, VIEW(C))))
ROUTED(mat_syrk, "small gemm", model_syrk, false,
       WITH_SCALARS(status = blas_mat_syrk(gpu, alpha, VIEW(A), beta, VIEW(C))))
ROUTED(mat_herk, "small gemm", model_syrk, true,
       WITH_REAL(alpha,
                 WITH_REAL(beta, status = blas_mat_herk(gpu, alpha, VIEW(A), beta, VIEW(C)))))
ROUTED(mat_trmv, "small gemm", model_trmv, false, status = blas_mat_trmv(gpu, VIEW(A), VIEW(B)))
ROUTED(mat_symv, "small gemm", model_symv, false,
       WITH_SCALARS(status = blas_mat_symv(gpu, alpha, VIEW(A), VIEW(B), beta, VIEW(C))))
ROUTED(mat_hemv, "small gemm", model_symv, true,
       WITH_SCALARS(status = blas_mat_hemv(gpu, alpha, VIEW(A), VIEW(B), beta, VIEW(C))))
ROUTED(mat_symm, "small gemm", model_symm, false,
       WITH_SCALARS(status = blas_mat_symm(gpu, SIDE, alpha, VIEW(A), VIEW(B), beta, VIEW(C))))
ROUTED(mat_hemm, "small gemm", model_symm, true,
       WITH_SCALARS(status = blas_mat_hemm(gpu, SIDE, alpha, VIEW(A), VIEW(B), beta, VIEW(C))))
ROUTED(mat_ger, "small gemm", model_ger, false,
       WITH_SCALAR(alpha, status = blas_mat_ger(gpu, alpha, VIEW(A), VIEW(B), VIEW(C))))
ROUTED(mat_gerc, "small gemm", model_ger, true,
       WITH_SCALAR(alpha, status = blas_mat_gerc(gpu, alpha, VIEW(A), VIEW(B), VIEW(C))))
ROUTED(mat_syr, "small gemm", model_syr, false,
       WITH_SCALAR(alpha, status = blas_mat_syr(gpu, alpha, VIEW(A), VIEW(C))))
ROUTED(mat_her, "small gemm", model_syr, true,
       WITH_REAL(alpha, status = blas_mat_her(gpu, alpha, VIEW(A), VIEW(C))))
ROUTED(mat_syr2, "small gemm", model_syr2, false,
       WITH_SCALAR(alpha, status = blas_mat_syr2(gpu, alpha, VIEW(A), VIEW(B), VIEW(C))))
ROUTED(mat_her2, "small gemm", model_syr2, true,
       WITH_SCALAR(alpha, status = blas_mat_her2(gpu, alpha, VIEW(A), VIEW(B), VIEW(C))))
ROUTED(mat_syr2k, "small gemm", model_syr2k, false,
       WITH_SCALARS(status = blas_mat_syr2k(gpu, alpha, VIEW(A), VIEW(B), beta, VIEW(C))))
ROUTED(mat_her2k, "small gemm", model_syr2k, true,
       WITH_SCALAR(alpha, WITH_REAL(beta, status = blas_mat_her2k(gpu, alpha, VIEW(A), VIEW(B),
                                                                  beta, VIEW(C)))))
ROUTED(mat_trmm, "small gemm", model_trmm, false,
       WITH_SCALAR(alpha, status = blas_mat_trmm(gpu, SIDE, alpha, VIEW(A), VIEW(B))))

/* The rest, which an eager build would only repeat. */
#ifndef TGBLAS_ROUTE_EAGERLY
PROPERTY(vec_axpy, model_axpy, false,
         WITH_SCALAR(alpha, status = blas_vec_axpy(gpu, alpha, VIEW(x), VIEW(y))))
PROPERTY(vec_swap, model_swap, false, status = blas_vec_swap(gpu, VIEW(x), VIEW(y)))
PROPERTY(vec_rot, model_rot, false,
         WITH_REAL(c, WITH_EITHER(s, status = blas_vec_rot(gpu, VIEW(x), VIEW(y), c, s))))
PROPERTY(mat_geam, model_geam, false,
         WITH_SCALARS(status = blas_mat_geam(gpu, alpha, VIEW(A), beta, VIEW(B), VIEW(C))))
PROPERTY(mat_dgmm, model_dgmm, false, status = blas_mat_dgmm(gpu, SIDE, VIEW(A), VIEW(x), VIEW(C)))

PROPERTY(vec_dot, model_dot, false,
         WITH_RESULT(element, status = blas_vec_dot(gpu, VIEW(x), VIEW(y), result)))
PROPERTY(vec_dotc, model_dot, true,
         WITH_RESULT(element, status = blas_vec_dotc(gpu, VIEW(x), VIEW(y), result)))

PROPERTY(band_gemv, model_gbmv, false,
         WITH_SCALARS(status = blas_mat_gemv(gpu, alpha, BAND, VIEW(B), beta, VIEW(C))))
PROPERTY(band_symv, model_sbmv, false,
         WITH_SCALARS(status = blas_mat_symv(gpu, alpha, BAND, VIEW(B), beta, VIEW(C))))
PROPERTY(band_hemv, model_sbmv, true,
         WITH_SCALARS(status = blas_mat_hemv(gpu, alpha, BAND, VIEW(B), beta, VIEW(C))))
PROPERTY(band_trmv, model_tbmv, false, status = blas_mat_trmv(gpu, BAND, VIEW(B)))
PROPERTY(band_trsv, model_tbmv, true, status = blas_mat_trsv(gpu, BAND, VIEW(B)))

PROPERTY(mat_trsv, model_trmv, true, status = blas_mat_trsv(gpu, VIEW(A), VIEW(B)))
PROPERTY(mat_trsm, model_trmm, true,
         WITH_SCALAR(alpha, status = blas_mat_trsm(gpu, SIDE, alpha, VIEW(A), VIEW(B))))
PROPERTY(mat_lu, model_lu, false,
         status = blas_mat_lu(gpu, VIEW(A), INTEGERS(pivots), INTEGERS(info)))
PROPERTY(mat_lu_solve, model_lu_solve, false,
         status = blas_mat_lu_solve(gpu, VIEW(A), INTEGERS(pivots), VIEW(B)))
PROPERTY(mat_solve, model_solve, false,
         status = blas_mat_solve(gpu, VIEW(A), VIEW(B), INTEGERS(info)))
PROPERTY(mat_cholesky, model_cholesky, false,
         status = blas_mat_cholesky(gpu, VIEW(A), INTEGERS(info)))
PROPERTY(mat_cholesky_solve, model_cholesky_solve, false,
         status = blas_mat_cholesky_solve(gpu, VIEW(A), VIEW(B)))
PROPERTY(mat_inverse, model_inverse, false,
         status = blas_mat_inverse(gpu, VIEW(A), VIEW(out), INTEGERS(info)))
PROPERTY(mat_lstsq, model_lstsq, false,
         status = blas_mat_lstsq(gpu, VIEW(A), VIEW(B), INTEGERS(info)))
#endif
