/* What each operator and function gives, and how far rounding may take the library from that. */
#ifndef TESTS_OPS_FORMULA_OPERATIONS_H
#define TESTS_OPS_FORMULA_OPERATIONS_H

#include "elements.h"

/* Whether computing a value raises a failure at blas_check. */
typedef enum { NEVER, PERHAPS, SURELY } certainty;

/* The library's value is within `error` of this one. An infinite error allows anything, NaN too:
 * rounding may have turned a comparison, or crossed a pole or a branch cut. */
typedef struct {
    exact value;
    long double error;
    certainty fails;
} estimate;

/* clang-format off */
typedef enum {
    ADD, SUBTRACT, MULTIPLY, DIVIDE, REMAINDER, NEGATE,
    LESS, AT_MOST, GREATER, AT_LEAST, EQUAL, UNEQUAL, NOT, AND, OR, CHOOSE,
    ABS, FLOOR, CEIL, ROUND, DIV, ISNAN, MIN, MAX, REAL_PART, IMAG_PART, CONJ, ARG, JOIN,
    SQRT, RSQRT, EXP, EXPM1, LOG, LOG1P, LOG10, POW, SIN, COS, TAN, TANH, ATAN2, ERF, HYPOT,
    OPERATIONS
} operation;
/* clang-format on */

typedef struct {
    const char *name;
    int32_t arguments;
    family takes;           /* at most */
    family works;           /* at least: narrower arguments are converted to it */
    family least, most;     /* its result is the family that it works in, held between these */
    int32_t precedence;     /* C's order; 0 for a function */
    long double ulps;       /* beyond rounding to nearest */
    bool prefers_positives; /* it is NaN for a negative first argument */
} signature;

extern const signature signatures[OPERATIONS];

bool is_unknown(estimate x);
estimate exactly(exact value);

/* As stored in that type. */
estimate rounded(element_type type, estimate x);

/* 0 or 1, by whether it is zero. */
estimate truth_of(estimate x);

/* Any but NOT, AND, OR and CHOOSE. The arguments are already of `works`, and `precision` is FLOAT
 * or DOUBLE. It leaves out the failures of the arguments. */
estimate operate(operation op, family works, element_type precision, estimate a, estimate b);

#endif
