/* Guarded device operands as views, in either order and with padding, and expectations about the
 * checked calls that take them. */
#ifndef TESTS_SUPPORT_VIEWS_H
#define TESTS_SUPPORT_VIEWS_H

#include "device.h"

/* Loops over every combination of row- and column-major operands. Bit n of `mix` is the order of
 * operand n. A failure says which combination it was. */
#define FOR_EACH_MIX(mix, operands) for (uint32_t mix = 0; describe_mix(mix, operands); mix++)

static inline blas_order order_in(uint32_t mix, uint32_t operand) {
    return mix >> operand & 1U ? BLAS_ROW_MAJOR : BLAS_COL_MAJOR;
}

static inline bool describe_mix(uint32_t mix, uint32_t operands) {
    char letters[8] = "";
    for (uint32_t i = 0; i < operands; i++)
        letters[i] = order_in(mix, i) == BLAS_ROW_MAJOR ? 'R' : 'C';
    const bool more = mix < 1U << operands;
    describe_case("%s%s", more ? "row- or column-major: " : "", more ? letters : "");
    return more;
}

/* The column-major matrix that has the same memory. */
static inline matrix as_stored(blas_order order, matrix a) {
    return order == BLAS_ROW_MAJOR ? transposed(a) : a;
}

#define DEFINE_PLACED(prefix, T, code)                                                             \
    static inline blas_view(T) prefix##_matrix(blas_order order, matrix a) {                       \
        expect_integer(a.type, code);                                                              \
        const matrix stored = as_stored(order, a);                                                 \
        const int64_t ld = stored.rows + 3;                                                        \
        T *const p = place(stored, as_matrix(ld));                                                 \
        return order == BLAS_ROW_MAJOR ? blas_row_major(p, a.rows, a.cols, ld)                     \
                                       : blas_col_major(p, a.rows, a.cols, ld);                    \
    }                                                                                              \
    static inline blas_view(T) prefix##_vector(matrix x) {                                         \
        expect_integer(x.type, code);                                                              \
        T *const p = place(x, as_vector(2));                                                       \
        return blas_vector(p, x.rows, 2);                                                          \
    }
DEFINE_PLACED(real, double, TYPE_D)
DEFINE_PLACED(complex, cuDoubleComplex, TYPE_Z)

/* For a view from real_matrix or complex_matrix. */
#define expect_matrix(view, order, wanted) expect_contents((view).data, as_stored(order, wanted))

/* Integers that start as -1, which is no pivot and no info. */
static inline blas_view_int unset_integers(int64_t n) {
    const size_t bytes = (size_t)n * sizeof(int);
    int *const p = place_bytes(memset(test_memory(bytes), 0xff, bytes), bytes);
    return blas_vector(p, n, 1);
}

static inline const int *fetch_integers(blas_view_int view) { return fetch_bytes(view.data); }

/* Every integer of the view, such as an info or pivots, equals `wanted`. */
#define expect_all(integers, wanted) expect_all_at(HERE, #integers, integers, wanted)
static inline void expect_all_at(source_line where, const char *name, blas_view_int integers,
                                 int wanted) {
    const int *const got = fetch_integers(integers);
    for (int64_t i = 0; i < integers.rows; i++)
        if (got[i] != wanted)
            fail_at(where, "%s[%" PRId64 "] is %d, wanted %d", name, i, got[i], wanted);
}

/* A context whose work is ordered with that of the shared one, and so with place and fetch. */
static inline blas_ctx *context_with_limit(size_t bytes) {
    return blas_create(&(blas_options){.stream = blas_stream(gpu), .memory_limit = bytes});
}

/* `call` gives `status`, and the message starts with the call's name and has each of the parts. */
#define EXPECT_FAILURE(ctx, status, call, text, ...)                                               \
    expect_failure_at(HERE, ctx, call, status, text, (const char *const[]){__VA_ARGS__, NULL})
#define expect_failure(ctx, status, call, ...) EXPECT_FAILURE(ctx, status, call, #call, __VA_ARGS__)
#define expect_refused(call, ...)                                                                  \
    EXPECT_FAILURE(gpu, CUBLAS_STATUS_INVALID_VALUE, call, #call, __VA_ARGS__)

static inline void expect_failure_at(source_line where, const blas_ctx *ctx, cublasStatus_t status,
                                     cublasStatus_t wanted, const char *call,
                                     const char *const *parts) {
    const char *const message = blas_message(ctx);
    if (status != wanted)
        fail_at(where, "%s gave %s, wanted %s (last message: \"%s\")", call,
                cublasGetStatusName(status), cublasGetStatusName(wanted), message);
    const size_t name = strcspn(call, "(");
    if (ctx && (strncmp(message, call, name) != 0 || message[name] != ':'))
        fail_at(where, "\"%s\" does not start with the name of %s", message, call);
    for (; *parts; parts++) expect_substring_at(where, message, *parts);
}

/* The same as expect_success, with the message of `ctx`. */
#define expect_success_on(ctx, call) expect_success_on_at(HERE, ctx, call)
static inline void expect_success_on_at(source_line where, const blas_ctx *ctx,
                                        cublasStatus_t status) {
    if (status) fail_at(where, "got %s: %s", cublasGetStatusName(status), blas_message(ctx));
}

#endif
