/* Formulas: mathematics that BLAS lacks, run as few fused kernels as it allows.
 *
 *     blas_eval(ctx, "let e = exp(s - row_max(s)); s = e / row_sum(e)", s);
 *
 * In ../formula/, arguments.h names the operands, expression.h and statement.h read the text into a
 * tree, plan.h and code.h make passes of that, cache.h keeps them, and run.h runs them.
 * ambiguity.h, argmax.h and ranges.h refuse what would give a plausible wrong answer. */
#ifndef TGBLAS_OPS_FORMULA_API_H
#define TGBLAS_OPS_FORMULA_API_H

#include "../../view/arguments.h"
#include "arguments.h"

/* `count` of tgblas_argument follow. */
TGBLAS_API cublasStatus_t tgblas_eval(tgblas_caller caller, const char *text,
                                      const char *argument_text, int32_t count, ...)
    TGBLAS_EXPORT(tgblas_eval);

/* Only blas_eval can take this apart: it looks for four things in parentheses. That way a nested
 * view is not copied into each of its questions twice over. */
#define blas_as(name, operand) (0, 0, name, operand)

#define TGBLAS_NAMED_ARGUMENT(unused_1, unused_2, name, v)                                         \
    (TGBLAS_REQUIRE(TGBLAS_COEFFICIENT_KIND(v) ||                                                  \
                        (TGBLAS_KIND(v) && TGBLAS_KIND(v) <= TGBLAS_TYPES),                        \
                    "blas_eval: an operand must be an array, a view, a number, or a host pointer " \
                    "to an element type such as double or int64_t, not const" TGBLAS_NO_ADDRESS),  \
     TGBLAS_TO_ARGUMENT(name, v))
#define TGBLAS_WITH_NAME(v) TGBLAS_NAMED_ARGUMENT v
#define TGBLAS_WITHOUT_NAME(v) TGBLAS_NAMED_ARGUMENT(0, 0, NULL, v)
#define TGBLAS_UNPARENTHESISE(...) __VA_ARGS__
#define TGBLAS_FIFTH_OF(...) TGBLAS_FIFTH(__VA_ARGS__)
#define TGBLAS_ARGUMENT(v)                                                                         \
    TGBLAS_FIFTH_OF(TGBLAS_UNPARENTHESISE v, TGBLAS_WITH_NAME, TGBLAS_WITHOUT_NAME,                \
                    TGBLAS_WITHOUT_NAME, TGBLAS_WITHOUT_NAME, ~)                                   \
    (v)

#define TGBLAS_EACH_1(v) TGBLAS_ARGUMENT(v)
#define TGBLAS_EACH_2(v, ...) TGBLAS_ARGUMENT(v), TGBLAS_EACH_1(__VA_ARGS__)
#define TGBLAS_EACH_3(v, ...) TGBLAS_ARGUMENT(v), TGBLAS_EACH_2(__VA_ARGS__)
#define TGBLAS_EACH_4(v, ...) TGBLAS_ARGUMENT(v), TGBLAS_EACH_3(__VA_ARGS__)
#define TGBLAS_EACH_5(v, ...) TGBLAS_ARGUMENT(v), TGBLAS_EACH_4(__VA_ARGS__)
#define TGBLAS_EACH_6(v, ...) TGBLAS_ARGUMENT(v), TGBLAS_EACH_5(__VA_ARGS__)
#define TGBLAS_EACH_7(v, ...) TGBLAS_ARGUMENT(v), TGBLAS_EACH_6(__VA_ARGS__)
#define TGBLAS_EACH_8(v, ...) TGBLAS_ARGUMENT(v), TGBLAS_EACH_7(__VA_ARGS__)
#define TGBLAS_EACH_9(v, ...) TGBLAS_ARGUMENT(v), TGBLAS_EACH_8(__VA_ARGS__)
#define TGBLAS_EACH_10(v, ...) TGBLAS_ARGUMENT(v), TGBLAS_EACH_9(__VA_ARGS__)
#define TGBLAS_EACH_11(v, ...) TGBLAS_ARGUMENT(v), TGBLAS_EACH_10(__VA_ARGS__)
#define TGBLAS_EACH_12(v, ...) TGBLAS_ARGUMENT(v), TGBLAS_EACH_11(__VA_ARGS__)
#define TGBLAS_EACH_13(v, ...) TGBLAS_ARGUMENT(v), TGBLAS_EACH_12(__VA_ARGS__)
#define TGBLAS_EACH_14(v, ...) TGBLAS_ARGUMENT(v), TGBLAS_EACH_13(__VA_ARGS__)
#define TGBLAS_EACH_15(v, ...) TGBLAS_ARGUMENT(v), TGBLAS_EACH_14(__VA_ARGS__)
#define TGBLAS_EACH_16(v, ...) TGBLAS_ARGUMENT(v), TGBLAS_EACH_15(__VA_ARGS__)
#define TGBLAS_EACH_17(...) (TGBLAS_REQUIRE(0, "blas_eval: a formula has at most 16 operands"), 0)

/* clang-format off */
#define TGBLAS_PICK_COUNT(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w, x, count, ...) count
#define TGBLAS_COUNT_OPERANDS(...)                                                                       \
    TGBLAS_PICK_COUNT(__VA_ARGS__, 17, 17, 17, 17, 17, 17, 17, 17, 16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, ~)
/* clang-format on */
#define TGBLAS_PASTE_EACH(count, ...) count, TGBLAS_EACH_##count(__VA_ARGS__)
#define TGBLAS_EACH(count, ...) TGBLAS_PASTE_EACH(count, __VA_ARGS__)

#define blas_eval(ctx, formula, ...)                                                               \
    tgblas_eval(TGBLAS_CTX("blas_eval", ctx), formula, #__VA_ARGS__,                               \
                TGBLAS_EACH(TGBLAS_COUNT_OPERANDS(__VA_ARGS__), __VA_ARGS__))

#if TGBLAS_DEFINES_API
#include "impl.h"
#endif

#endif
