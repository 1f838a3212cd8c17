/* Writes a timed call once for all four element types:
 *
 *     TYPED_CALL(scal_tgblas, blas_vec_scal(gpu, alpha, VIEW(C)))
 *     TYPED_CALL(scal_cublas, CUBLAS(scal, n, &alpha, c, 1))
 *
 * Each line defines an array of four functions, indexed by element_type, that take a job. The
 * statements may use the types and variables that TYPED_FUNCTION declares. */
#ifndef BENCH_TYPED_CALL_H
#define BENCH_TYPED_CALL_H

#include "job.h"

#define TYPED_CALL(name, ...)                                                                      \
    TYPED_FUNCTION(name##_S, float, float, __VA_ARGS__)                                            \
    TYPED_FUNCTION(name##_D, double, double, __VA_ARGS__)                                          \
    TYPED_FUNCTION(name##_C, cuComplex, float, __VA_ARGS__)                                        \
    TYPED_FUNCTION(name##_Z, cuDoubleComplex, double, __VA_ARGS__)                                 \
    static call_function *const name[TYPES] = {name##_S, name##_D, name##_C, name##_Z};

/* Both sides, in an operation's initialiser. */
#define CALLS(name) .tgblas = name##_tgblas, .cublas = name##_cublas

#define TYPED_FUNCTION(function, T, R, ...)                                                        \
    static void function(void *user) {                                                             \
        typedef T number;                                                                          \
        typedef R real;                                                                            \
        job *const j = user;                                                                       \
        blas_ctx *const gpu = j->gpu;                                                              \
        const int64_t n = j->p.n, k = j->p.k, count = j->p.count;                                  \
        number *a = (number *)j->data[A], *b = (number *)j->data[B], *c = (number *)j->data[C];    \
        const number alpha = NUMBER(j->alpha), one = NUMBER(1.0), zero = NUMBER(0.0);              \
        (void)gpu, (void)n, (void)k, (void)count, (void)a, (void)b, (void)c;                       \
        (void)alpha, (void)one, (void)zero;                                                        \
        __VA_ARGS__;                                                                               \
    }

/* clang-format off */

/* A double or a double complex as the call's type. A real type takes the real part. */
#define NUMBER(z) \
    ((union { real parts[2]; number value; }){{(real)creal(z), (real)cimag(z)}}).value

#define BY_TYPE(s, d, c, z) \
    _Generic((number *)0, float *: s, double *: d, cuComplex *: c, cuDoubleComplex *: z)

/* clang-format on */

#define VIEW(name) BY_TYPE(j->views[name].S, j->views[name].D, j->views[name].C, j->views[name].Z)
#define REAL_VIEW(name)                                                                            \
    BY_TYPE(j->views[name].S, j->views[name].D, j->views[name].S, j->views[name].D)

/* Calls the 64-bit cuBLAS routine for the call's type on the job's handle: cublas<s>_64 for floats,
 * and so on. The host back end has no cuBLAS, so there the pointer layer's blas_<generic> runs. */
#ifdef TGBLAS_HOST
#define CUBLAS_NAMED(generic, s, d, c, z, ...) note_cublas(blas_##generic(j->handle, __VA_ARGS__))
#define blas_gemmStridedBatched blas_gemm_strided_batched
#define blas_gemvStridedBatched blas_gemv_strided_batched
#else
#define CUBLAS_NAMED(generic, s, d, c, z, ...)                                                     \
    note_cublas(BY_TYPE(cublas##s##_64, cublas##d##_64, cublas##c##_64,                            \
                        cublas##z##_64)(j->handle, __VA_ARGS__))
#endif

#define CUBLAS(name, ...) CUBLAS_NAMED(name, S##name, D##name, C##name, Z##name, __VA_ARGS__)

/* For a routine that has another name for real types, such as symv and hemv. */
#define CUBLAS_REAL_OR_COMPLEX(for_real, name, ...)                                                \
    CUBLAS_NAMED(name, S##for_real, D##for_real, C##name, Z##name, __VA_ARGS__)

/* For nrm2 and asum. */
#define CUBLAS_NORM(name, ...) CUBLAS_NAMED(name, S##name, D##name, Sc##name, Dz##name, __VA_ARGS__)

#endif
