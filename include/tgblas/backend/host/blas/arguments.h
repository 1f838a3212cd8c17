/* cuBLAS's argument checks, for the host. They run before OpenBLAS is called, because OpenBLAS
 * would print its own message about a bad argument. */
#ifndef TGBLAS_BACKEND_HOST_BLAS_ARGUMENTS_H
#define TGBLAS_BACKEND_HOST_BLAS_ARGUMENTS_H

#include "../../../types/element.h"
#include "../handle.h"

/* A mask of the errors below. An entry point ORs together the checks of its arguments, calls
 * OpenBLAS if tgblas_may_run, and returns tgblas_status_from_errors. */
typedef int32_t tgblas_arg_errors;
enum {
    TGBLAS_BAD_FLAG = 1,
    TGBLAS_BAD_SIZE = 2,
    TGBLAS_BAD_LD = 4,
    TGBLAS_BAD_INC = 8,
    TGBLAS_BAD_POINTER = 16,
    TGBLAS_BAD_PIVOT = 32,
    TGBLAS_BAD_IN_PLACE = 64,
    TGBLAS_BAD_MATINV = 128,
    TGBLAS_TOO_WIDE = 256,
    TGBLAS_NO_SUCH_CASE = 512,
    TGBLAS_UNALIGNED_INT8 = 1024,
    TGBLAS_NO_MEMORY = 2048
};

/* False for a bad call, and during the dry run that records a graph. */
static inline bool tgblas_may_run(cublasHandle_t h, tgblas_arg_errors errors) {
    return h && !errors && !h->recording;
}

/* The status for the lowest bit of `errors`. Its reason is stored in the handle. */
static inline cublasStatus_t tgblas_status_from_errors(cublasHandle_t h, tgblas_arg_errors errors) {
    static const struct {
        cublasStatus_t status;
        const char *reason;
    } by_bit[] = {
        {CUBLAS_STATUS_INVALID_VALUE, "a flag has a value that this routine does not take"},
        {CUBLAS_STATUS_INVALID_VALUE, "a size is out of range"},
        {CUBLAS_STATUS_INVALID_VALUE, "a leading dimension is too small"},
        {CUBLAS_STATUS_INVALID_VALUE, "an increment is 0"},
        {CUBLAS_STATUS_INVALID_VALUE, "a pointer is NULL"},
        {CUBLAS_STATUS_INVALID_VALUE, "a pivot index is out of range"},
        {CUBLAS_STATUS_INVALID_VALUE, "in place needs the same leading dimension and no transpose"},
        {CUBLAS_STATUS_INVALID_VALUE, "matinv takes n up to 32"},
        {CUBLAS_STATUS_NOT_SUPPORTED, "the host back end's integers end at 2147483647"},
        {CUBLAS_STATUS_NOT_SUPPORTED, "cuBLAS does not have this case"},
        {CUBLAS_STATUS_NOT_SUPPORTED, "the columns of int8_t inputs must be aligned to 4 bytes"},
        {CUBLAS_STATUS_ALLOC_FAILED, "out of memory"}};
    if (!h || !errors) return tgblas_host_check_handle(h);
    const int first = TGBLAS_TRAILING_ZEROS((uint32_t)errors);
    h->reason = by_bit[first].reason;
    return by_bit[first].status;
}

static inline tgblas_arg_errors tgblas_error_if(bool wrong, tgblas_arg_errors error) {
    return wrong ? error : 0;
}

static inline tgblas_arg_errors tgblas_check_int(int64_t n) {
    return tgblas_error_if(n > INT32_MAX || n < -INT32_MAX, TGBLAS_TOO_WIDE);
}

static inline tgblas_arg_errors tgblas_check_size(int64_t n) {
    return n < 0 ? (tgblas_arg_errors)TGBLAS_BAD_SIZE : tgblas_check_int(n);
}

static inline tgblas_arg_errors tgblas_check_inc(int64_t inc) {
    return tgblas_error_if(inc == 0, TGBLAS_BAD_INC) | tgblas_check_int(inc);
}

/* For a negative increment, OpenBLAS computes the offset of the vector's far end in 32 bits, in
 * units of real numbers. */
static inline tgblas_arg_errors tgblas_check_span(tgblas_type t, int64_t n, int64_t inc) {
    const int64_t most = tgblas_is_complex(t) ? INT32_MAX / 2 : INT32_MAX;
    return tgblas_error_if(n > 1 && inc < -(most / (n - 1)), TGBLAS_TOO_WIDE);
}

static inline tgblas_arg_errors tgblas_check_not_null(const void *pointer) {
    return tgblas_error_if(!pointer, TGBLAS_BAD_POINTER);
}

static inline tgblas_arg_errors tgblas_check_flag(int32_t flag, int32_t last) {
    return tgblas_error_if(flag < 0 || flag > last, TGBLAS_BAD_FLAG);
}

static inline tgblas_arg_errors tgblas_check_uplo(cublasFillMode_t uplo) {
    return tgblas_check_flag((int32_t)uplo, CUBLAS_FILL_MODE_UPPER);
}

static inline tgblas_arg_errors tgblas_check_side(cublasSideMode_t side) {
    return tgblas_check_flag((int32_t)side, CUBLAS_SIDE_RIGHT);
}

static inline tgblas_arg_errors tgblas_check_op(cublasOperation_t op) {
    return tgblas_check_flag((int32_t)op, CUBLAS_OP_C);
}

static inline tgblas_arg_errors tgblas_check_triangle(cublasFillMode_t uplo, cublasOperation_t op,
                                                      cublasDiagType_t diag) {
    return tgblas_check_uplo(uplo) | tgblas_check_op(op) |
           tgblas_check_flag((int32_t)diag, CUBLAS_DIAG_UNIT);
}

static inline tgblas_arg_errors tgblas_check_matrix(int64_t rows, int64_t cols, int64_t ld) {
    return tgblas_check_size(rows) | tgblas_check_size(cols) | tgblas_check_int(ld) |
           tgblas_error_if(ld < tgblas_max(rows, 1), TGBLAS_BAD_LD);
}

/* A matrix that is rows x cols once op is applied. */
static inline tgblas_arg_errors tgblas_check_operand(cublasOperation_t op, int64_t rows,
                                                     int64_t cols, int64_t ld) {
    const bool plain = op == CUBLAS_OP_N;
    return tgblas_check_op(op) | tgblas_check_matrix(plain ? rows : cols, plain ? cols : rows, ld);
}

static inline tgblas_arg_errors tgblas_check_band(int64_t below, int64_t above, int64_t cols,
                                                  int64_t ld) {
    const tgblas_arg_errors errors = tgblas_check_size(below) | tgblas_check_size(above);
    return errors ? errors : tgblas_check_matrix(below + above + 1, cols, ld);
}

#endif
