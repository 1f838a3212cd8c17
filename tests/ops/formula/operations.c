/* An argument's error is carried through an operation by trying it at the ends of its interval.
 * That is a bound wherever the function is monotone, convex or concave; has_interior_feature and
 * `is_jump` give up on the rest. */
#include "operations.h"

#include <complex.h>
#include <math.h>

/* The most that CUDA's manual admits for any of these real functions. */
#define LIBRARY 4

const signature signatures[OPERATIONS] = {
    [ADD] = {"+", 2, COMPLEX, INTEGER, INTEGER, COMPLEX, 6, 0, false},
    [SUBTRACT] = {"-", 2, COMPLEX, INTEGER, INTEGER, COMPLEX, 6, 0, false},
    [MULTIPLY] = {"*", 2, COMPLEX, INTEGER, INTEGER, COMPLEX, 7, 0, false},
    [DIVIDE] = {"/", 2, COMPLEX, REAL, REAL, COMPLEX, 7, 0, false},
    [REMAINDER] = {"%", 2, REAL, INTEGER, INTEGER, REAL, 7, 0, false},
    [NEGATE] = {"-", 1, COMPLEX, INTEGER, INTEGER, COMPLEX, 8, 0, false},
    [LESS] = {"<", 2, REAL, INTEGER, INTEGER, INTEGER, 5, 0, false},
    [AT_MOST] = {"<=", 2, REAL, INTEGER, INTEGER, INTEGER, 5, 0, false},
    [GREATER] = {">", 2, REAL, INTEGER, INTEGER, INTEGER, 5, 0, false},
    [AT_LEAST] = {">=", 2, REAL, INTEGER, INTEGER, INTEGER, 5, 0, false},
    [EQUAL] = {"==", 2, COMPLEX, INTEGER, INTEGER, INTEGER, 4, 0, false},
    [UNEQUAL] = {"!=", 2, COMPLEX, INTEGER, INTEGER, INTEGER, 4, 0, false},
    [NOT] = {"!", 1, COMPLEX, INTEGER, INTEGER, INTEGER, 8, 0, false},
    [AND] = {"&&", 2, COMPLEX, INTEGER, INTEGER, INTEGER, 3, 0, false},
    [OR] = {"||", 2, COMPLEX, INTEGER, INTEGER, INTEGER, 2, 0, false},
    [CHOOSE] = {"?", 3, COMPLEX, INTEGER, INTEGER, COMPLEX, 1, 0, false},
    [ABS] = {"abs", 1, COMPLEX, INTEGER, INTEGER, REAL, 0, 0, false},
    [FLOOR] = {"floor", 1, REAL, INTEGER, INTEGER, REAL, 0, 0, false},
    [CEIL] = {"ceil", 1, REAL, INTEGER, INTEGER, REAL, 0, 0, false},
    [ROUND] = {"round", 1, REAL, INTEGER, INTEGER, REAL, 0, 0, false},
    [DIV] = {"div", 2, REAL, INTEGER, INTEGER, INTEGER, 0, 0, false},
    [ISNAN] = {"isnan", 1, REAL, REAL, INTEGER, INTEGER, 0, 0, false},
    [MIN] = {"min", 2, REAL, INTEGER, INTEGER, REAL, 0, 0, false},
    [MAX] = {"max", 2, REAL, INTEGER, INTEGER, REAL, 0, 0, false},
    [REAL_PART] = {"real", 1, COMPLEX, INTEGER, INTEGER, REAL, 0, 0, false},
    [IMAG_PART] = {"imag", 1, COMPLEX, INTEGER, INTEGER, REAL, 0, 0, false},
    [CONJ] = {"conj", 1, COMPLEX, INTEGER, INTEGER, COMPLEX, 0, 0, false},
    [ARG] = {"arg", 1, COMPLEX, REAL, REAL, REAL, 0, LIBRARY, false},
    [JOIN] = {"complex", 2, REAL, REAL, COMPLEX, COMPLEX, 0, 0, false},
    [SQRT] = {"sqrt", 1, COMPLEX, REAL, REAL, COMPLEX, 0, 0, true},
    [RSQRT] = {"rsqrt", 1, REAL, REAL, REAL, REAL, 0, LIBRARY, true},
    [EXP] = {"exp", 1, COMPLEX, REAL, REAL, COMPLEX, 0, LIBRARY, false},
    [EXPM1] = {"expm1", 1, REAL, REAL, REAL, REAL, 0, LIBRARY, false},
    [LOG] = {"log", 1, COMPLEX, REAL, REAL, COMPLEX, 0, LIBRARY, true},
    [LOG1P] = {"log1p", 1, REAL, REAL, REAL, REAL, 0, LIBRARY, true},
    [LOG10] = {"log10", 1, REAL, REAL, REAL, REAL, 0, LIBRARY, true},
    [POW] = {"pow", 2, COMPLEX, REAL, REAL, COMPLEX, 0, LIBRARY, true},
    [SIN] = {"sin", 1, COMPLEX, REAL, REAL, COMPLEX, 0, LIBRARY, false},
    [COS] = {"cos", 1, COMPLEX, REAL, REAL, COMPLEX, 0, LIBRARY, false},
    [TAN] = {"tan", 1, COMPLEX, REAL, REAL, COMPLEX, 0, LIBRARY, false},
    [TANH] = {"tanh", 1, COMPLEX, REAL, REAL, COMPLEX, 0, LIBRARY, false},
    [ATAN2] = {"atan2", 2, REAL, REAL, REAL, REAL, 0, LIBRARY, false},
    [ERF] = {"erf", 1, REAL, REAL, REAL, REAL, 0, LIBRARY, false},
    [HYPOT] = {"hypot", 2, REAL, REAL, REAL, REAL, 0, LIBRARY, false},
};

static const estimate unknown = {0, INFINITY, NEVER};

bool is_unknown(estimate x) { return isinf(x.error); }
estimate exactly(exact value) { return (estimate){value, 0, NEVER}; }

static long double size(exact x) { return cimagl(x) == 0 ? fabsl(creall(x)) : cabsl(x); }
static bool may_be_zero(estimate x) { return x.error > 0 && size(x.value) <= x.error; }

estimate rounded(element_type type, estimate x) {
    const format *const to = &formats[type];
    if (is_unknown(x)) return x;
    const long double most = size(x.value) + x.error, least = size(x.value) - x.error;
    if (to->family == INTEGER && x.error > 0)
        x.error =
            nearest(type, x.value - x.error) == nearest(type, x.value + x.error) ? 0 : INFINITY;
    else if (x.error > 0 && most > to->most)
        x.error = least > 2 * to->most ? 0 : INFINITY;
    else if (x.error > 0)
        x.error += to->epsilon * most + to->tiniest;
    if (x.error == 0) x.value = nearest(type, x.value);
    /* Formulas do not promise the results of C's annex G for complex infinities. */
    if (to->family == COMPLEX && !is_finite(x.value)) x.error = INFINITY;
    return x;
}

estimate truth_of(estimate x) {
    return (estimate){x.value != 0, is_unknown(x) || may_be_zero(x) ? INFINITY : 0, x.fails};
}

static long double of_reals(operation op, long double a, long double b) {
    switch (op) {
    case ADD: return a + b;
    case SUBTRACT: return a - b;
    case MULTIPLY: return a * b;
    case DIVIDE: return a / b;
    case REMAINDER: return fmodl(a, b);
    case NEGATE: return -a;
    case LESS: return a < b;
    case AT_MOST: return a <= b;
    case GREATER: return a > b;
    case AT_LEAST: return a >= b;
    case EQUAL: return a == b;
    case UNEQUAL: return a != b;
    case ABS: return fabsl(a);
    case FLOOR: return floorl(a);
    case CEIL: return ceill(a);
    case ROUND: return roundl(a);
    case ISNAN: return isnan(a) != 0;
    case MIN: return isnan(a) || a < b ? a : b;
    case MAX: return isnan(a) || a > b ? a : b;
    case IMAG_PART: return 0;
    case ARG: return atan2l(0, a);
    case SQRT: return sqrtl(a);
    case RSQRT: return 1 / sqrtl(a);
    case EXP: return expl(a);
    case EXPM1: return expm1l(a);
    case LOG: return logl(a);
    case LOG1P: return log1pl(a);
    case LOG10: return log10l(a);
    case POW: return powl(a, b);
    case SIN: return sinl(a);
    case COS: return cosl(a);
    case TAN: return tanl(a);
    case TANH: return tanhl(a);
    case ATAN2: return atan2l(a, b);
    case ERF: return erfl(a);
    case HYPOT: return hypotl(a, b);
    default: return a;
    }
}

static exact of_complex(operation op, exact a, exact b) {
    switch (op) {
    case ADD: return a + b;
    case SUBTRACT: return a - b;
    case MULTIPLY: return a * b;
    case DIVIDE: return a / b;
    case NEGATE: return -a;
    case EQUAL: return a == b;
    case UNEQUAL: return a != b;
    case ABS: return cabsl(a);
    case REAL_PART: return creall(a);
    case IMAG_PART: return cimagl(a);
    case CONJ: return conjl(a);
    case ARG: return cargl(a);
    case SQRT: return csqrtl(a);
    case EXP: return cexpl(a);
    case LOG: return clogl(a);
    case POW: return cpowl(a, b);
    case SIN: return csinl(a);
    case COS: return ccosl(a);
    case TAN: return ctanl(a);
    default: return ctanhl(a);
    }
}

static estimate of_integers(operation op, estimate x, estimate y) {
    const bool divides = op == DIV || op == REMAINDER;
    if (is_unknown(y)) return (estimate){0, INFINITY, divides ? PERHAPS : NEVER};
    if (divides && y.value == 0) return (estimate){0, 0, SURELY};
    if (is_unknown(x)) return unknown;
    const int64_t a = (int64_t)creall(x.value), b = (int64_t)creall(y.value);
    uint64_t bits = 0;
    switch (op) {
    case ADD: bits = (uint64_t)a + (uint64_t)b; break;
    case SUBTRACT: bits = (uint64_t)a - (uint64_t)b; break;
    case MULTIPLY: bits = (uint64_t)a * (uint64_t)b; break;
    case NEGATE: bits = -(uint64_t)a; break;
    case ABS: bits = a < 0 ? -(uint64_t)a : (uint64_t)a; break;
    case DIV: bits = b == -1 ? -(uint64_t)a : (uint64_t)(a / b); break;
    case REMAINDER: bits = b == -1 ? 0 : (uint64_t)(a % b); break;
    default: return exactly(of_reals(op, creall(x.value), creall(y.value)));
    }
    return exactly((long double)(int64_t)bits);
}

static exact of_floating(operation op, family works, exact a, exact b) {
    if (op == JOIN) return from_parts(creall(a), creall(b));
    return works == COMPLEX ? of_complex(op, a, b) : of_reals(op, creall(a), creall(b));
}

/* Small enough that a function with a period of about 1 is monotone or convex within it. */
#define NARROW 0x1p-10L

/* Whether a pole, a branch cut or an extremum may lie inside the intervals, where their ends do not
 * show it. */
static bool has_interior_feature(operation op, family works, estimate a, estimate b) {
    const long double errors = a.error + b.error;
    switch (op) {
    case EQUAL:
    case UNEQUAL: return errors > 0 && size(a.value - b.value) <= errors;
    case DIVIDE: return may_be_zero(b);
    case REMAINDER: return a.error + size(a.value / b.value) * b.error > NARROW * size(b.value);
    case POW:
        if (works == COMPLEX) return size(a.value) <= a.error || errors > NARROW;
        return may_be_zero(a) || (errors > 0 && !is_finite(a.value + b.value)) ||
               (creall(a.value) < 0 && b.error > 0);
    case EXP:
    case TANH: return works == COMPLEX && a.error > NARROW;
    case SIN:
    case COS:
    case TAN: return a.error > NARROW;
    default: return false;
    }
}

static bool has_poles_or_cuts(operation op, family works) {
    return op == REMAINDER || op == ARG || op == ATAN2 || op == TAN ||
           (works == COMPLEX && op >= SQRT);
}

/* The sign of a zero counts as unknown. */
static long double end_of(long double x, long double error, bool upper) {
    const long double step = upper ? error : -error;
    return x == 0 ? step : x + step;
}

/* Where there is only one, trying it again is waste. */
static int32_t corners_of(estimate x, family works) {
    const bool has_zero = creall(x.value) == 0 || (works == COMPLEX && cimagl(x.value) == 0);
    return x.error == 0 && !has_zero ? 1 : works == COMPLEX ? 4 : 2;
}

static exact corner(estimate x, int32_t which) {
    return from_parts(end_of(creall(x.value), x.error, which % 2),
                      end_of(cimagl(x.value), x.error, which / 2));
}

static long double spread_of(operation op, family works, estimate a, estimate b, exact middle) {
    const int32_t of_a = corners_of(a, works),
                  of_b = signatures[op].arguments == 2 ? corners_of(b, works) : 1;
    long double spread = 0;
    for (int32_t k = 0; of_a * of_b > 1 && k < of_a * of_b; k++) {
        const exact there = of_floating(op, works, corner(a, k % of_a), corner(b, k / of_a));
        if (there == middle || (isnan(creall(there)) && isnan(creall(middle)))) continue;
        if (!is_finite(there - middle)) return INFINITY;
        spread = fmaxl(spread, size(there - middle));
    }
    return spread;
}

/* In units of epsilon times the result. A complex function is a few real ones, pow is
 * exp(b log a), and the modulus in log is rounded however near 1 it is. */
static long double ulps_of(operation op, family works, exact a, exact b, exact result) {
    if (works != COMPLEX) return signatures[op].ulps;
    if (op == POW) return 4 * LIBRARY * (1 + size(b) * (1 + size(clogl(a))));
    if (op == LOG) return 4 * LIBRARY * (1 + 1 / fmaxl(size(result), 0x1p-100L));
    if (op >= SQRT) return 4 * LIBRARY;
    return op == MULTIPLY || op == DIVIDE || op == ABS || op == ARG ? LIBRARY : 0;
}

/* Then even a float holds it. */
static bool is_small_whole_power(exact a, exact b, exact result) {
    return a == rintl(creall(a)) && b == rintl(creall(b)) && creall(b) >= 0 &&
           size(result) < 0x1p24L;
}

estimate operate(operation op, family works, element_type precision, estimate a, estimate b) {
    if (works == INTEGER) return of_integers(op, a, b);
    if (op == DIV) {
        estimate quotient = operate(DIVIDE, works, precision, a, b);
        quotient.fails = is_unknown(quotient)            ? PERHAPS
                         : isnan(creall(quotient.value)) ? SURELY
                                                         : NEVER;
        return rounded(INT64, quotient);
    }
    if (is_unknown(a) || is_unknown(b) || has_interior_feature(op, works, a, b)) return unknown;
    if (works == COMPLEX && !(is_finite(a.value) && is_finite(b.value))) return unknown;

    estimate x = exactly(of_floating(op, works, a.value, b.value));
    x.error = spread_of(op, works, a, b, x.value);
    const bool is_jump = has_poles_or_cuts(op, works) && x.error > NARROW * size(x.value);
    if (is_jump || (x.error > 0 && signatures[op].most == INTEGER)) return unknown;

    const bool is_complex = op == JOIN || (works == COMPLEX && signatures[op].most == COMPLEX);
    const element_type type = is_complex ? precision + (CFLOAT - FLOAT) : precision;
    const format *const in = &formats[type];
    const long double ulps =
        op == POW && works == REAL && is_small_whole_power(a.value, b.value, x.value)
            ? 0
            : ulps_of(op, works, a.value, b.value, x.value);
    if (is_finite(x.value)) {
        x.error += ulps * (in->epsilon * size(x.value) + in->tiniest);
        /* Rounding by way of long double is the same as rounding once only for a float. */
        if (precision == DOUBLE && nearest(type, x.value) != x.value) x.error += in->tiniest;
    }
    return rounded(type, x);
}
