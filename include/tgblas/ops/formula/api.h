/* blas_eval(ctx, formula, operands...) evaluates mathematics that BLAS lacks, in as few fused
 * kernels as the formula allows. docs/formulas.md defines the language.
 *
 *     blas_eval(ctx, "let e = exp(s - row_max(s)); s = e / row_sum(e)", s);
 *
 *   ctx       The context, on whose stream the work is queued.
 *   formula   A string of statements. It is not used after the call returns.
 *   operands  1 to 16, in any order. The formula must use each, by the name that it has in the call
 *             or that blas_as gives it. Each is one of:
 *               an array or view  Read, and written if the formula assigns to it. An output may be
 *                                 the same view as an input, but may not otherwise overlap one.
 *               a number          Read.
 *               a host address    Receives one value.
 *
 * The call waits for its result only if an operand is a host address. It also waits for the stream
 * when it evicts another formula's kernels from the cache. An error in the text, names or shapes is
 * refused before anything is written. A bad index or divisor sets the device error flag, which a
 * later wait reports.
 *
 * This folder is a small compiler and its runtime. A call goes through it in this order:
 *
 *   entry      impl.h collects the operands (arguments.h, bindings.h, shape.h). cache.h looks the
 *              formula up, and on a miss runs the next three stages.
 *   parsing    parse_statement.h and parse_expression.h, with lexer.h and operand_names.h.
 *   lowering   As the parser goes, builtins.h and lower*.h build a DAG of scalar operations
 *              (dag.h). check_*.h refuse what would give a plausible but wrong answer.
 *   planning   fusion.h groups the nodes into passes. emit.h writes each as a list of
 *              instructions (instructions.h, which also defines "pass" and "line").
 *   execution  execute.h binds each pass to the operands, and hands it to one back end:
 *     CUDA     cuda.h launches, as cuda_geometry.h decides. cuda_codegen.h writes the kernel,
 *              which uses the fragments in kernel*.h. Running sums have their own, kernel_scan.h.
 *     host     host.h interprets the instructions, with host_arithmetic.h and host_random.h.
 *              Running sums have their own loops, in host_scan.h.
 *     both     random.h and complex_power.h are compiled for each; see shared_code.h. */
#ifndef TGBLAS_OPS_FORMULA_API_H
#define TGBLAS_OPS_FORMULA_API_H

#include "../../view/arguments.h"
#include "arguments.h"

/* `argument_text` is the operands as they are spelt in the call, from which their names come.
 * `count` values of type tgblas_argument follow. */
TGBLAS_API cublasStatus_t tgblas_eval(tgblas_caller caller, const char *text,
                                      const char *argument_text, int32_t count, ...)
    TGBLAS_EXPORT(tgblas_eval);

/* Names an operand of blas_eval. It expands to a parenthesised list of four, which only
 * TGBLAS_ARGUMENT understands. A function call here would be expanded again in each test of the
 * operand's type, and so would any view macro inside it. */
#define blas_as(name, operand) (0, 0, name, operand)

/* TGBLAS_ARGUMENT(v) checks the type of one operand and converts it to a tgblas_argument. The fifth
 * macro argument is TGBLAS_WITH_NAME only if v unpacks to the four items of a blas_as. */
#define TGBLAS_NAMED_ARGUMENT(unused_1, unused_2, name, v)                                         \
    (TGBLAS_REQUIRE(TGBLAS_COEFFICIENT_TRAITS(v) ||                                                \
                        (TGBLAS_POINTEE(v) && TGBLAS_POINTEE(v) <= TGBLAS_TYPES),                  \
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

/* TGBLAS_EACH(n, ...) expands to n, followed by TGBLAS_ARGUMENT of each of the n operands. */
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
