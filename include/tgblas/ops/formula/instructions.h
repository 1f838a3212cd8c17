/* One pass of a formula, as work for a back end, which offers
 *
 *     tgblas_run_formula_pass(device, &work), tgblas_device_unload(device, &code.kernels->list)
 *
 * A pass goes over a shape line by line. A line is what one of its reductions adds up, or with
 * none, the whole shape. Its code is a list of steps on real numbers and integers, each of which
 * may use earlier ones. Those between LOOP and END are done for each element, and the rest once a
 * line:
 *
 *     LOOP, LOAD x, MAX, END, RESULT, LOOP, LOAD x, SPREAD, SUBTRACT, STORE y, END
 */
#ifndef TGBLAS_OPS_FORMULA_INSTRUCTIONS_H
#define TGBLAS_OPS_FORMULA_INSTRUCTIONS_H

#include "../../backend/work.h"

/* An operator on reals, and on integers, which wrap. Kernels get these as text, with an operand for
 * each letter a and b. */
#define TGBLAS_OPERATORS(X)                                                                        \
    X(TGBLAS_IR_NEGATE, -a, 0 - (uint64_t)a)                                                       \
    X(TGBLAS_IR_ADD, a + b, (uint64_t)a + (uint64_t)b)                                             \
    X(TGBLAS_IR_SUBTRACT, a - b, (uint64_t)a - (uint64_t)b)                                        \
    X(TGBLAS_IR_MULTIPLY, (a) * (b), (uint64_t)(a) * (uint64_t)(b))                                \
    X(TGBLAS_IR_DIVIDE, a / b, b == 0 ? 0 : b == -1 ? 0 - (uint64_t)a : (uint64_t)(a / b))         \
    X(TGBLAS_IR_MAXIMUM, ((a > b) | (a != a)) ? a : b, a > b ? a : b)                              \
    X(TGBLAS_IR_MINIMUM, ((a < b) | (a != a)) ? a : b, a < b ? a : b)

/* These give the integer 0 or 1. */
#define TGBLAS_COMPARISONS(X)                                                                      \
    X(TGBLAS_IR_LESS, a < b, a < b)                                                                \
    X(TGBLAS_IR_LESS_EQUAL, a <= b, a <= b) X(TGBLAS_IR_EQUAL, a == b, a == b)

/* The functions of <math.h> that a step may call: the name, how many arguments, and whether its
 * code is short (0), long in double (1) or always long (2). */
/* clang-format off */
#define TGBLAS_FUNCTIONS(X)                                                                        \
    X(fabs, 1, 0) X(floor, 1, 0) X(ceil, 1, 0) X(round, 1, 0) X(sqrt, 1, 0) X(exp, 1, 1)           \
    X(expm1, 1, 2) X(log, 1, 1) X(log1p, 1, 2) X(log10, 1, 2) X(sin, 1, 2) X(cos, 1, 2)            \
    X(tan, 1, 2) X(sinh, 1, 2) X(cosh, 1, 2) X(tanh, 1, 1) X(erf, 1, 1)                            \
    X(copysign, 2, 0) X(pow, 2, 2) X(atan2, 2, 2) X(hypot, 2, 2) X(fmod, 2, 2)
/* clang-format on */

#define TGBLAS_NAME_OPERATOR(op, ...) op,
#define TGBLAS_NAME_FUNCTION(name, ...) TGBLAS_IR_##name,
enum {
    TGBLAS_IR_NOP,
    TGBLAS_IR_CONSTANT,      /* `bits`: an integer, or those of a double */
    TGBLAS_IR_PARAMETER,     /* a part of the slot's value; an integer is its first step instead */
    TGBLAS_IR_POSITION,      /* how many elements from the slot's start we are */
    TGBLAS_IR_LOAD,          /* a part of the slot's element here */
    TGBLAS_IR_GATHER,        /* a part of its element (in[0], in[1], in[2]) if in[3], or else 0 */
    TGBLAS_IR_STORE,         /* in[0], with in[1] if it is complex, where in[2] is absent or true */
    TGBLAS_IR_RAISE,         /* alarm in[0], counted from 1, if that is positive */
    TGBLAS_IR_SELECT,        /* in[0] ? in[1] : in[2] */
    TGBLAS_IR_ROUND,         /* in[0], rounded once to the real type `detail` */
    TGBLAS_IR_TRUNCATE,      /* in[0] as an integer: saturated, and 0 for NaN */
    TGBLAS_IR_COMPLEX_POWER, /* a part of (in[0] + i in[1]) to the whole power in[2] */
    TGBLAS_IR_LOOP,
    TGBLAS_IR_END_LOOP,
    TGBLAS_IR_BROADCAST, /* a line's in[0], for each of its elements */
    TGBLAS_IR_RESULT,    /* of the reduction in[0] */
    TGBLAS_OPERATORS(TGBLAS_NAME_OPERATOR) TGBLAS_COMPARISONS(TGBLAS_NAME_OPERATOR)
        TGBLAS_FUNCTIONS(TGBLAS_NAME_FUNCTION)

    /* Reductions of in[0], where in[2] is absent or true. A search gives the least in[1] of the
     * best, and NaN is best. Sums of reals are kept in double, and rounded to the step's type. */
    TGBLAS_IR_REDUCE_SUM,
    TGBLAS_IR_REDUCE_MAX,
    TGBLAS_IR_REDUCE_MIN,
    TGBLAS_IR_REDUCE_ARGMAX,
    TGBLAS_IR_REDUCE_ARGMIN
};

static inline bool tgblas_is_reduction(int32_t op) { return op >= TGBLAS_IR_REDUCE_SUM; }
static inline bool tgblas_is_arg_reduction(int32_t op) { return op >= TGBLAS_IR_REDUCE_ARGMAX; }
static inline bool tgblas_is_math_function(int32_t op) {
    return op > TGBLAS_IR_EQUAL && op < TGBLAS_IR_REDUCE_SUM;
}

typedef struct {
    int32_t op;
    tgblas_type type; /* of its value: TGBLAS_S, TGBLAS_D or TGBLAS_INT64 */
    int32_t in[4];    /* earlier steps; step 0 does nothing, and stands for none */
    int32_t slot;     /* which of the work's operands */
    /* By op: 1 for the imaginary part, 1 for the DIVIDE of a mean of floats, a ROUND's type, or a
     * reduction's number in the pass. */
    int32_t detail;
    int64_t bits;
} tgblas_instr;

/* So many operands fit in a kernel's arguments. */
enum { TGBLAS_MAX_SLOTS = 60 };
enum { TGBLAS_BAD_INDEX = 1, TGBLAS_BAD_DIVISOR, TGBLAS_BAD_QUOTIENT, TGBLAS_FAULT_KINDS = 3 };

typedef struct {
    tgblas_instr *instrs;
    int32_t instr_count, loops, reductions;
    tgblas_type precision;
    uint64_t read, written, guarded; /* sets of slots, of the loops' LOADs and STOREs */
    int32_t main_slot;               /* the one whose layout matters most */
    bool has_epilogue;               /* something is stored or raised after the last loop */
    bool has_double_prologue;    /* a float pass calls exp, pow, etc. in double outside its loops */
    bool has_repeated_reduction; /* several lines do the same reduction, and must get the same bits
                                  */
    struct tgblas_compiled **compiled; /* the list of kernels compiled from these instructions */
} tgblas_pass_code;

/* The first `reduced` axes run along a line. `scratch` gives device memory for the length of the
 * call, or NULL when it has failed the call. */
typedef struct {
    const tgblas_pass_code *code;
    tgblas_iteration_space space;
    int32_t reduced_rank;
    bool dry_run; /* only get all that the pass needs, so that it cannot fail halfway through a
                       formula */
    tgblas_error_flag error_flags[TGBLAS_FAULT_KINDS];
    void *(*workspace)(void *call, size_t bytes);
    void *call;
} tgblas_formula_desc;

/* Whether neighbouring lines are nearer in memory than neighbours on a line. */
static inline bool tgblas_lines_are_interleaved(const tgblas_formula_desc *desc) {
    const int64_t *stride = desc->space.of[desc->code->main_slot].stride;
    const int32_t next = desc->reduced_rank == 1 && desc->space.size[1] > 1 ? 1 : 2;
    return desc->reduced_rank && stride[next] && tgblas_abs(stride[next]) < tgblas_abs(stride[0]);
}

#endif
