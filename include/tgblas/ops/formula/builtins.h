/* The operators and functions of the language. Each overload is one instruction, or is defined in
 * the language itself and inlined. So complex arithmetic is written once, here, and the back ends
 * have none apart from complex_power.h. To add a function, add a row to the table. */
#ifndef TGBLAS_OPS_FORMULA_BUILTINS_H
#define TGBLAS_OPS_FORMULA_BUILTINS_H

#include "lower.h"

/* Pseudo-opcodes, which tgblas_lower_primitive handles with no instruction of their own. */
enum { TGBLAS_REAL_PART = -4, TGBLAS_IMAGINARY_PART, TGBLAS_FROM_PARTS, TGBLAS_FAIL_IF_NAN };

/* One overload; the first that matches is used. `parameters` has a character for each: i for an
 * integer, r for an integer or a real, and c for any number. The definition is `op`, or else
 * `text`.
 *
 * In `text`, the arguments are a = x + iy and b = u + iv. Each expression before a semicolon
 * defines the next variable of c, d, e and so on. Names that start with an underscore are hidden
 * from users. */
typedef struct {
    const char *name, *parameters;
    int32_t op;
    const char *text;
} tgblas_builtin;

static inline const tgblas_builtin *tgblas_builtins(void) {
    /* clang-format off */
    static const tgblas_builtin builtins[] = {
        {"+", "rr", TGBLAS_IR_ADD, NULL},
        {"+", "cr", 0, "complex(x + b, y)"},
        {"+", "rc", 0, "complex(a + u, v)"},
        {"+", "cc", 0, "complex(x + u, y + v)"},
        {"+", "c", 0, "a"},
        {"-", "rr", TGBLAS_IR_SUBTRACT, NULL},
        {"-", "cr", 0, "complex(x - b, y)"},
        {"-", "rc", 0, "complex(a - u, -v)"},
        {"-", "cc", 0, "complex(x - u, y - v)"},
        {"-", "r", TGBLAS_IR_NEGATE, NULL},
        {"-", "c", 0, "complex(-x, -y)"},
        {"*", "rr", TGBLAS_IR_MULTIPLY, NULL},
        {"*", "cr", 0, "complex(x * b, y * b)"},
        {"*", "rc", 0, "b * a"},
        {"*", "cc", 0, "complex(x * u - y * v, x * v + y * u)"},
        {"/", "rr", 0, "_divide(_real(a), b)"},
        {"/", "cr", 0, "complex(x / b, y / b)"},
        {"/", "cc", 0, "abs(u) < abs(v); _scale(a); _scale(b);"
                       "v == 0 ? a / u : abs(u) == INFINITY || abs(v) == INFINITY ? a * 0 :"
                       "_smith((c ? complex(y, -x) : a) * d, (c ? complex(v, -u) : b) * e) * (e / d)"},
        /* Smith's division, for |u| >= |v|. */
        {"_smith", "cc", 0, "v / u; complex(x + y * c, y - x * c) / (u + v * c)"},
        /* A power of four that scales a number away from overflow and underflow. */
        {"_scale", "c", 0, "max(abs(x), abs(y)); c > 1e30 ? 0.25 : c < 1e-30 ? 1152921504606846976.0 : 1"},
        {"_divide", "rr", TGBLAS_IR_DIVIDE, NULL},
        {"div", "ii", TGBLAS_IR_DIVIDE, NULL},
        {"div", "rr", 0, "_truncate(_not_nan(a / b))"},
        {"%", "ii", 0, "(a - div(a, b) * b) * (b != 0)"},
        {"%", "rr", TGBLAS_IR_fmod, NULL},

        {"<", "rr", TGBLAS_IR_LESS, NULL},
        {"<=", "rr", TGBLAS_IR_LESS_EQUAL, NULL},
        {">", "rr", 0, "b < a"},
        {">=", "rr", 0, "b <= a"},
        {"==", "rr", TGBLAS_IR_EQUAL, NULL},
        {"==", "cc", 0, "min(x == u, y == v)"},
        {"!=", "cc", 0, "!(a == b)"},
        {"!", "c", 0, "a == 0"},
        {"isnan", "c", 0, "a != a"},
        {"min", "rr", TGBLAS_IR_MINIMUM, NULL},
        {"max", "rr", TGBLAS_IR_MAXIMUM, NULL},

        {"real", "c", TGBLAS_REAL_PART, NULL},
        {"imag", "c", TGBLAS_IMAGINARY_PART, NULL},
        {"complex", "rr", TGBLAS_FROM_PARTS, NULL},
        {"conj", "r", 0, "a"},
        {"conj", "c", 0, "complex(x, -y)"},
        {"arg", "c", 0, "atan2(y, x)"},
        {"abs", "i", 0, "max(a, -a)"},
        {"abs", "r", TGBLAS_IR_fabs, NULL},
        {"abs", "c", 0, "hypot(x, y)"},

        {"floor", "i", 0, "a"}, {"floor", "r", TGBLAS_IR_floor, NULL},
        {"ceil", "i", 0, "a"},  {"ceil", "r", TGBLAS_IR_ceil, NULL},
        {"round", "i", 0, "a"}, {"round", "r", TGBLAS_IR_round, NULL},
        {"_real", "i", TGBLAS_IR_ROUND, NULL}, {"_real", "c", 0, "a"},
        {"_truncate", "r", TGBLAS_IR_TRUNCATE, NULL},
        {"_not_nan", "r", TGBLAS_FAIL_IF_NAN, NULL},
        /* Round to odd: an integer that is exact in a double, and rounds to fewer bits as `a`
         * does. */
        {"_odd", "i", 0, "div(a, 4096) * 4096; div(a, 9007199254740992) == 0 || c == a ? a : c + (a < 0 ? -2048 : 2048)"},

        {"sqrt", "r", TGBLAS_IR_sqrt, NULL},
        {"sqrt", "c", 0, "_scale(a); sqrt((abs(x * c) + abs(a * c)) / 2) / sqrt(c); d == 0 ? y : y / (2 * d);"
                         "abs(y) == INFINITY ? complex(INFINITY, y) :"
                         "x < 0 ? complex(abs(e), copysign(d, y)) : complex(d, e)"},
        {"rsqrt", "c", 0, "1 / sqrt(a)"},
        {"exp", "r", TGBLAS_IR_exp, NULL},
        {"exp", "c", 0, "x > 80; exp(c ? x / 2 : x); c ? d : 1;"
                        "abs(x) == INFINITY && isnan(y - y) ? complex(d, d - d) :"
                        "complex(d * cos(y) * e, y == 0 ? y : d * sin(y) * e)"},
        {"log", "r", TGBLAS_IR_log, NULL},
        {"log", "c", 0, "_scale(a); max(abs(x), abs(y)); min(abs(x), abs(y)); d > 0.5 && d < 2;"
                        "complex(f ? log1p((d - 1) * (d + 1) + e * e) / 2 : log(abs(a * c)) - log(c), arg(a))"},
        {"pow", "rr", TGBLAS_IR_pow, NULL},
        {"pow", "ci", TGBLAS_IR_COMPLEX_POWER, NULL},
        {"pow", "cc", 0, "complex(x, y); v == 0 && u - floor(u) == 0 ? _whole_pow(c, u) :"
                         "a == 0 && u > 0 ? 0 : exp(b * log(c))"},
        {"_whole_pow", "cr", TGBLAS_IR_COMPLEX_POWER, NULL},
        /* pow of integers as an int64_t. From 2^53 on the double has lost digits, so an integer
         * product replaces it, unless that product has overflowed. */
        {"_integer_pow", "ii", 0, "pow(a, b); _wrapping_pow(a, b);"
                                  "abs(c) > 1e15 && abs(c) < 1e19 && (c < 0) == (d < 0) ? d : _truncate(c)"},
        /* Whether an int64_t surely holds the integer that this double approximates. */
        {"_fits_int64", "r", 0, "abs(a) < 9.223372036854e18"},
        {"_wrapping_pow", "ii", 0, "a * a; c * c; d * d; _short_pow(a, b) * _short_pow(e, div(b, 8))"},
        {"_short_pow", "ii", 0, "a * a; (b % 2 ? a : 1) * (b % 4 > 1 ? c : 1) * (b % 8 > 3 ? c * c : 1)"},
        {"sin", "r", TGBLAS_IR_sin, NULL},
        {"sin", "c", 0, "complex(_by_cosh(sin(x), y), _by_sinh(cos(x), y))"},
        {"cos", "r", TGBLAS_IR_cos, NULL},
        {"cos", "c", 0, "complex(_by_cosh(cos(x), y), _by_sinh(-sin(x), y))"},
        /* a cosh(b) and a sinh(b), which overflow only if they must. A zero stays zero. */
        {"_by_cosh", "rr", 0, "exp(abs(b) / 2); a == 0 ? a : abs(b) > 80 ? a * c / 2 * c : a * cosh(b)"},
        {"_by_sinh", "rr", 0, "b == 0 ? b * _finite(a) :"
                              "a == 0 || abs(b) > 80 ? _by_cosh(a, b) * copysign(1, b) : a * sinh(b)"},
        {"_finite", "r", 0, "isnan(a - a) ? 0 : a"},
        {"tanh", "r", TGBLAS_IR_tanh, NULL},
        {"tanh", "c", 0, "sinh(x); cos(y); sin(y) * d;"
                         "abs(x) > 20 ? complex(copysign(1, x), 4 * _finite(e) * exp(-2 * abs(x))) :"
                         "x == 0 ? complex(x, tan(y)) : complex(c * cosh(x), e) / (c * c + d * d)"},
        {"tan", "r", TGBLAS_IR_tan, NULL},
        {"tan", "c", 0, "tanh(complex(y, x)); complex(imag(c), real(c))"},
        {"expm1", "r", TGBLAS_IR_expm1, NULL},  {"log1p", "r", TGBLAS_IR_log1p, NULL},
        {"log10", "r", TGBLAS_IR_log10, NULL},  {"erf", "r", TGBLAS_IR_erf, NULL},
        {"atan2", "rr", TGBLAS_IR_atan2, NULL}, {"hypot", "rr", TGBLAS_IR_hypot, NULL},
        {"cbrt", "r", TGBLAS_IR_cbrt, NULL},    {"exp2", "r", TGBLAS_IR_exp2, NULL},
        {"log2", "r", TGBLAS_IR_log2, NULL},    {"_asinh", "r", TGBLAS_IR_asinh, NULL},
        {"sinh", "r", TGBLAS_IR_sinh, NULL},
        {"sinh", "c", 0, "complex(_by_sinh(cos(y), x), _by_cosh(sin(y), x))"},
        {"cosh", "r", TGBLAS_IR_cosh, NULL},
        {"cosh", "c", 0, "complex(_by_cosh(cos(y), x), _by_sinh(sin(y), x))"},
        /* Kahan's formulas, from "Branch cuts for complex elementary functions" (1987). Past 1e30,
         * where their products could overflow, the leading term is exact enough. */
        {"asin", "r", TGBLAS_IR_asin, NULL},
        {"asin", "c", 0, "sqrt(1 - a); sqrt(1 + a); _is_huge(a) ? complex(atan2(x, abs(y)), copysign(_log_twice(a), y)) :"
                         "complex(atan2(x, real(c * d)), _asinh(imag(conj(c) * d)))"},
        {"acos", "r", TGBLAS_IR_acos, NULL},
        {"acos", "c", 0, "sqrt(1 - a); sqrt(1 + a); _is_huge(a) ? complex(atan2(abs(y), x), copysign(_log_twice(a), -y)) :"
                         "complex(2 * atan2(real(c), real(d)), _asinh(imag(conj(d) * c)))"},
        {"_is_huge", "c", 0, "max(abs(x), abs(y)) > 1e30"},
        {"_log_twice", "c", 0, "log(abs(a / 2)) + 1.3862943611198906"},
        {"atan", "r", TGBLAS_IR_atan, NULL},
        {"atan", "c", 0, "abs(y); hypot(1 - c, x); max(abs(x), c) > 1e9;"
                         "complex(e ? copysign(1.5707963267948966, x) - _finite(x / d) / d : atan2(2 * x, (1 - c) * (1 + c) - x * x) / 2,"
                         "copysign(d < 1e-17 ? (log(2.0) - log(d)) / 2 : log1p(_finite(c / d) / d * 4) / 4, y))"},
        {"sign", "r", 0, "a > 0 ? 1 : a < 0 ? -1 : a"},
        {"copysign", "rr", TGBLAS_IR_copysign, NULL},
        {NULL, NULL, 0, NULL}};
    /* clang-format on */
    return builtins;
}

/* Overload resolution. Records a parse error and returns NULL if no overload matches. */
TGBLAS_COLD const tgblas_builtin *tgblas_find_builtin(tgblas_dag *dag, tgblas_token name,
                                                      const tgblas_expr *arguments, int32_t count) {
    bool is_known = false, has_arity = false;
    for (const tgblas_builtin *builtin = tgblas_builtins(); builtin->name; builtin++) {
        if (*builtin->name != *name.start || !tgblas_token_is(name, builtin->name)) continue;
        is_known = true;
        bool fits = strlen(builtin->parameters) == (size_t)count;
        has_arity |= fits;
        for (int32_t i = 0; i < count && fits; i++)
            fits = builtin->parameters[i] == 'c' ||
                   (!arguments[i].im && (builtin->parameters[i] == 'r' ||
                                         tgblas_is_integer_node(dag, arguments[i].re)));
        if (fits) return builtin;
    }
    const bool has_an_f = *name.start == 'f' || name.start[name.length - 1] == 'f';
    if (!is_known)
        TGBLAS_PARSE_ERROR_WITH_HINT(
            dag, has_an_f ? "one name, such as exp or abs, serves all types" : NULL,
            "no function '%.*s'", name.length, name.start);
    if (!has_arity)
        TGBLAS_PARSE_ERROR(dag, "'%.*s' does not take %d argument%s", name.length, name.start,
                           count, count == 1 ? "" : "s");
    TGBLAS_PARSE_ERROR(dag, "'%.*s' does not take complex numbers", name.length, name.start);
    return NULL;
}

/* Lowers a builtin that is defined by an opcode. Sets only the result's value and fault. b.re is 0
 * if there is one argument. */
TGBLAS_COLD tgblas_expr tgblas_lower_primitive(tgblas_dag *dag, int32_t op, tgblas_expr a,
                                               tgblas_expr b) {
    tgblas_expr result = tgblas_expr_of(a.re);
    if (op == TGBLAS_IMAGINARY_PART)
        result.re = a.im ? a.im : tgblas_constant_node(dag, dag->nodes[a.re].instr.type, 0);
    if (op == TGBLAS_FROM_PARTS) tgblas_set_complex_parts(dag, &result, a.re, b.re);
    if (op == TGBLAS_IR_ROUND) result.re = tgblas_round_to(dag, a.re, dag->compute_type);
    if (op == TGBLAS_FAIL_IF_NAN)
        result.fault = tgblas_fault_unless(
            dag, tgblas_intern_op(dag, TGBLAS_IR_EQUAL, TGBLAS_INT64, a.re, a.re, 0),
            TGBLAS_BAD_QUOTIENT);
    if (op == TGBLAS_IR_COMPLEX_POWER) {
        tgblas_node part = tgblas_make_node(op, dag->compute_type, a.re, a.im,
                                            tgblas_round_to(dag, b.re, dag->compute_type));
        result.re = tgblas_intern(dag, part);
        part.instr.detail = 1;
        result.im = tgblas_intern(dag, part);
    }
    if (op < 0 || op == TGBLAS_IR_ROUND || op == TGBLAS_IR_COMPLEX_POWER) return result;

    const bool on_integers = !tgblas_is_math_function(op) && tgblas_is_integer_node(dag, a.re) &&
                             (!b.re || tgblas_is_integer_node(dag, b.re));
    if (!on_integers) a.re = tgblas_round_to(dag, a.re, dag->compute_type);
    if (!on_integers && b.re) b.re = tgblas_round_to(dag, b.re, dag->compute_type);
    const bool gives_integer =
        on_integers || op == TGBLAS_IR_TRUNCATE || (op >= TGBLAS_IR_LESS && op <= TGBLAS_IR_EQUAL);
    result.re =
        tgblas_intern_op(dag, op, gives_integer ? +TGBLAS_INT64 : dag->compute_type, a.re, b.re, 0);
    const tgblas_instr *divisor = &dag->nodes[b.re].instr;
    if (op == TGBLAS_IR_DIVIDE && on_integers &&
        !(divisor->op == TGBLAS_IR_CONSTANT && divisor->bits))
        result.fault = tgblas_fault_unless(dag, b.re, TGBLAS_BAD_DIVISOR);
    return result;
}

#endif
