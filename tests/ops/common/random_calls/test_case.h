/* A test case is one random call. A routine's model (see models.h) declares the operands, runs the
 * call, and says what the outputs must hold.
 *
 * Every element that is not a stored entry of an operand is a signalling NaN with a unique payload.
 * Reading one makes the result NaN, and copying one or computing on it in place changes its bits.
 *
 *   TGBLAS_SEED     the seed of the first case, 1 by default; the next has the next number
 *   TGBLAS_CASES    cases for each routine, 150 by default
 *   TGBLAS_SIZES    a size_class for every case, in lower case; by default most are tiny
 *   TGBLAS_NUMBERS  a number_class, likewise; by default half are ordinary
 */
#ifndef TESTS_OPS_COMMON_RANDOM_CALLS_TEST_CASE_H
#define TESTS_OPS_COMMON_RANDOM_CALLS_TEST_CASE_H

#include "support/number.h"
#include "view_chain.h"

/* An operand's traits, beside the VIEW_ rules of view_chain.h. */
enum {
    IS_VECTOR = 1 << 5, /* made as a row or a column, and indexed here as a column */
    IS_HERMITIAN = 1 << 6,
    IS_DOMINANT = 1 << 7, /* well conditioned, as is each triangle, also with a unit diagonal */
    IS_INTEGRAL = 1 << 8, /* small integers, whose sums and products do not round */
    IS_UNREAD = 1 << 9,   /* left as NaN */
    IS_REAL = 1 << 10,
    IS_INT = 1 << 11,
    IS_INT64 = 1 << 12,
    IS_ON_HOST = 1 << 13,  /* a scalar by value, a result by pointer, or a view of host memory */
    IS_UNSHARED = 1 << 14, /* an input that has as many matrices as the batch */
    IS_SCALAR = 1 << 15
};

typedef struct {
    const char *name;
    int32_t traits;
    number_type type;
    int64_t rows, cols, count;
    view_chain view, spread_view; /* the call gets `spread_view` if that is not empty */

    /* The operand has `size` elements of memory to itself. The view is made from a pointer to
     * element `start`, and entry (0, 0, 0) is element `origin`. */
    int64_t size, start, origin, down, across, along;
    bool conjugated, lower, upper, unit;
    unsigned char *before, *after;
    void *pointer;
} operand;

/* SMALL is a batch of matrices up to 32x32, and MEDIUM a batch of larger ones. LONG has one
 * dimension much greater than the others. EDGE sizes lie on either side of a dispatch threshold.
 * HUGE_STRIDES is drawn only on request; see huge_strides.c. */
typedef enum {
    SIZES_TINY,
    SIZES_LARGE,
    SIZES_MANY,
    SIZES_SMALL,
    SIZES_MEDIUM,
    SIZES_LONG,
    SIZES_EDGE,
    SIZES_HUGE_STRIDES
} size_class;

/* Special: a few are NaN, ±Inf or ±0. Tiny: some operands are subnormal. Huge: near overflow. */
typedef enum { NUMBERS_ORDINARY, NUMBERS_SPECIAL, NUMBERS_TINY, NUMBERS_HUGE } number_class;

/* In the order of blas_precision. */
typedef enum { IN_FULL, IN_TF32, IN_SPLIT } precision;

enum { MAX_OPERANDS = 6 };

typedef struct test_case test_case;

typedef struct {
    const char *name;
    number_type type;
    void (*model)(test_case *);
    bool variant; /* the second routine of a pair: Hermitian, conjugating, solving, ... */
    bool (*call)(const test_case *); /* whether it succeeded */
    bool compiles_each_shape;        /* then it gets few cases, all SMALL or LONG */
} routine;

/* How the band view is made from the storage A: blas_banded, then blas_lower, blas_upper or
 * blas_unit, then the step `flip`. */
typedef struct {
    int64_t rows, kl, ku;
    bool lower, upper, unit;
    step_kind flip;
} band;

struct test_case {
    const routine *routine;
    uint64_t seed;
    size_class sizes;
    number_class numbers;
    precision precision;
    bool refused; /* a stride was too large for the host back end, so nothing changed */
    int64_t m, n, k, count;
    bool left; /* the side, for a routine that takes one */
    band band;
    int64_t singular; /* the matrix of the batch whose outputs mean nothing, or -1 */
    int32_t operands, names;
    operand operand[MAX_OPERANDS];
    struct {
        const char *name;
        const operand *operand;
    } named[MAX_OPERANDS];
};

void run_cases(const routine *r);

/* Sets m, n, k and count. `loops` names the routine's nested loops, such as "mmn", so that the
 * work can be bounded. */
void draw_sizes(test_case *t, const char *loops);

/* Makes the call between one upload and one download, and checks that it changed nothing but the
 * stored entries of its outputs. */
void run_call(test_case *t);

const operand *operand_named(const test_case *t, const char *name);

/* Zeroed memory that lasts until the case ends. */
void *case_memory(int64_t count, size_t size);

/* Fails the test, after printing all that is needed to repeat the case. */
__attribute__((format(printf, 2, 3))) _Noreturn void fail_case(const test_case *t,
                                                               const char *format, ...);

#endif
