/* Arguments that suit every call in families.h, typed as cuBLAS's own entry points want them. */
#ifndef TESTS_POINTER_ARGUMENTS_H
#define TESTS_POINTER_ARGUMENTS_H

#include "batch.h"

enum { ITEM_ROOM = 1024, VECTOR_ROOM = 128, PIVOT_ROOM = 32 };

/* All that a call can write, on each side. */
typedef struct {
    cuda_element matrices[4][BATCH][ITEM_ROOM], vectors[2][VECTOR_ROOM];
    int pivots[BATCH * PIVOT_ROOM], infos[BATCH];
} device_data;

typedef struct {
    cuda_element alpha, beta, result;
    real real_alpha, real_beta, real_result, param[5];
    int index, info;
} host_data;

typedef struct {
    device_data *device;
    host_data *host;

    cublasOperation_t op, plain;
    cublasFillMode_t uplo;
    cublasSideMode_t side;
    cublasDiagType_t diag;
    int m, n, k, kl, ku, lda, ldb, ldc, incx, incy, stride, count;

    cuda_element *A, *B, *C, *x, *y;
    const cuda_element *const *As, *const *Bs;
    cuda_element *const *Cs, *const *Ds;
    int *pivots, *infos;

    cuda_element *alpha, *beta, *result;
    real *real_alpha, *real_beta, *real_result, *param;
    int *index, *host_info;

    int groups;
    cublasOperation_t ops[1];
    int ms[1], ns[1], ks[1], lds[1], group_sizes[1];
} arguments;

/* The same values every time, in new memory. */
arguments fresh_arguments(void);

/* Calls `routine` with `first`, then with the named members of the struct that `source` gives,
 * evaluating `source` once for each. */
#define CALL_WITH(routine, first, source, ...)                                                     \
    CALL_EXPANDED(routine, first, JOIN(MEMBERS_, COUNT_ARGUMENTS(__VA_ARGS__))(source, __VA_ARGS__))
#define CALL_EXPANDED(routine, ...) routine(__VA_ARGS__)

#define JOIN(a, b) JOIN_EXPANDED(a, b)
#define JOIN_EXPANDED(a, b) a##b

#define COUNT_ARGUMENTS(...)                                                                       \
    EIGHTEENTH(__VA_ARGS__, 17, 16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0)
#define EIGHTEENTH(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, ...) r

#define MEMBERS_1(s, name) (s).name
#define MEMBERS_2(s, name, ...) (s).name, MEMBERS_1(s, __VA_ARGS__)
#define MEMBERS_3(s, name, ...) (s).name, MEMBERS_2(s, __VA_ARGS__)
#define MEMBERS_4(s, name, ...) (s).name, MEMBERS_3(s, __VA_ARGS__)
#define MEMBERS_5(s, name, ...) (s).name, MEMBERS_4(s, __VA_ARGS__)
#define MEMBERS_6(s, name, ...) (s).name, MEMBERS_5(s, __VA_ARGS__)
#define MEMBERS_7(s, name, ...) (s).name, MEMBERS_6(s, __VA_ARGS__)
#define MEMBERS_8(s, name, ...) (s).name, MEMBERS_7(s, __VA_ARGS__)
#define MEMBERS_9(s, name, ...) (s).name, MEMBERS_8(s, __VA_ARGS__)
#define MEMBERS_10(s, name, ...) (s).name, MEMBERS_9(s, __VA_ARGS__)
#define MEMBERS_11(s, name, ...) (s).name, MEMBERS_10(s, __VA_ARGS__)
#define MEMBERS_12(s, name, ...) (s).name, MEMBERS_11(s, __VA_ARGS__)
#define MEMBERS_13(s, name, ...) (s).name, MEMBERS_12(s, __VA_ARGS__)
#define MEMBERS_14(s, name, ...) (s).name, MEMBERS_13(s, __VA_ARGS__)
#define MEMBERS_15(s, name, ...) (s).name, MEMBERS_14(s, __VA_ARGS__)
#define MEMBERS_16(s, name, ...) (s).name, MEMBERS_15(s, __VA_ARGS__)
#define MEMBERS_17(s, name, ...) (s).name, MEMBERS_16(s, __VA_ARGS__)

#endif
