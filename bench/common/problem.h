/* Describes a BLAS or solver call to measure: its operands' shapes and strides, and its least
 * memory traffic. Nothing here needs a device. */
#ifndef BENCH_PROBLEM_H
#define BENCH_PROBLEM_H

#include "random_matrix.h"
#include "timing.h"

typedef enum { FLOAT, DOUBLE, CFLOAT, CDOUBLE, TYPES } element_type;

static inline bool is_single(element_type type) { return type == FLOAT || type == CFLOAT; }
static inline format format_of(element_type type) { return is_single(type) ? AS_FLOAT : AS_DOUBLE; }
static inline int64_t real_bytes(element_type type) { return is_single(type) ? 4 : 8; }
static inline int64_t parts_of(element_type type) { return type >= CFLOAT ? 2 : 1; }
static inline int64_t element_bytes(element_type type) { return parts_of(type) * real_bytes(type); }

/* C is the output, and A and B are the other operands in the call's order. ALPHA, in an operation
 * that has it, holds a scalar for each matrix. */
typedef enum { A, B, C, ALPHA, PIVOTS, INFO, OPERANDS } operand_name;

/* The number of an operand's rows or columns, in terms of the problem's n and k. */
typedef enum { ABSENT, ONE, TWO, N, HALF_N, THREE_QUARTERS_N, TWICE_N, K } extent;

enum {
    IN = 1 << 0,
    OUT = 1 << 1,
    IN_OUT = IN | OUT,
    HERMITIAN = 1 << 2, /* or symmetric; only one triangle is used */
    TRIANGULAR = 1 << 3,
    ADJOINT = 1 << 4,  /* the call gets the adjoint of what is stored */
    BANDED = 1 << 5,   /* what is stored is the band of a square matrix, with one row a diagonal */
    PADDED = 1 << 6,   /* by one element after each row or column */
    SHARED = 1 << 7,   /* by the whole batch */
    REAL = 1 << 8,     /* even in a complex problem */
    INTEGER = 1 << 9,  /* int, as pivots and info are */
    INDEX = 1 << 10,   /* int64_t */
    DOMINANT = 1 << 11 /* its diagonal is dominant_diagonal() */
};

typedef struct {
    extent rows, cols;
    int32_t flags;
} shape;

typedef struct job job;

typedef struct {
    const char *name;
    shape shapes[OPERANDS];
    call_function *const *tgblas, *const *cublas; /* indexed by element_type; both take a job */
    void (*prepare)(job *j);                      /* optional: runs after set_up */
} operation;

/* In an operation on vectors alone, the batch is the columns of a matrix in the problem's layout,
 * so row-major vectors are interleaved. */
typedef struct {
    const operation *op;
    element_type type;
    int64_t n, k;
    int64_t count; /* of matrices in the batch; 0 means that there is no batch */
    bool row_major;
    bool upper;   /* which triangle is used */
    bool to_host; /* where a reduction leaves its result */
} problem;

/* A result with the problem's name, and no times. */
result result_for(const problem *p);

/* Stored element (i, j) of matrix k is at i * row_stride + j * col_stride + k * batch_stride. */
typedef struct {
    int64_t rows, cols, count;
    int64_t row_stride, col_stride, batch_stride;
    int64_t kl, ku; /* of a band */
    int64_t parts;  /* real numbers in an element */
    int64_t bytes;  /* from the first element to the last, with padding; 0 if it is absent */
    int32_t flags;
} operand;

operand operand_of(const problem *p, operand_name name);

/* The fraction of its rectangle that an operand fills: about a half for a triangle. */
double filled_fraction(const operand *o);

/* The bytes that the call must move, if it reads each input and writes each output once. */
double least_traffic(const problem *p);

/* Among standard normal elements, a diagonal of this value makes a triangle well conditioned, and a
 * Hermitian matrix positive definite. */
double dominant_diagonal(const problem *p);

#endif
