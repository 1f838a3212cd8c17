/* Writes a pass of a formula as a kernel, in the words of kernels/lines.h. Step n becomes the
 * variable vn, and slot n's round the variable rn. None of the user's text is in it. */
#ifndef TGBLAS_OPS_FORMULA_CUDA_CODEGEN_H
#define TGBLAS_OPS_FORMULA_CUDA_CODEGEN_H

#include <inttypes.h>

#include "../../backend/cuda/jit/kernel.h"
#include "complex_power.h"
#include "instructions.h"

static inline const char *tgblas_type_in_kernel(tgblas_type type) {
    return type == TGBLAS_S ? "float" : type == TGBLAS_D ? "double" : "int64_t";
}

#define TGBLAS_OPERATOR_TEXT(op, real, integer) {#real, #integer},
#define TGBLAS_FUNCTION_TEXT(name, arguments, length) {#name, arguments, length},

typedef struct {
    const char *name;
    int32_t arguments, length;
} tgblas_kernel_function;

static inline const tgblas_kernel_function *tgblas_kernel_function_for(int32_t op) {
    static const tgblas_kernel_function all[] = {TGBLAS_FUNCTIONS(TGBLAS_FUNCTION_TEXT)};
    return &all[op - TGBLAS_IR_EQUAL - 1];
}

/* Whether a kernel has one copy of the step's arithmetic, so that it compiles sooner. */
static inline bool tgblas_is_out_of_line(const tgblas_instr *instrs, const tgblas_instr *s) {
    if (s->op == TGBLAS_IR_DIVIDE)
        return s->type == TGBLAS_INT64 &&
               instrs[instrs[s->in[1]].op == TGBLAS_IR_BROADCAST ? instrs[s->in[1]].in[0]
                                                                 : s->in[1]]
                       .op != TGBLAS_IR_CONSTANT;
    return tgblas_is_math_function(s->op) &&
           tgblas_kernel_function_for(s->op)->length + (s->type == TGBLAS_D) > 1;
}

/* On the variables with those numbers. */
static inline void tgblas_write_arithmetic(tgblas_text *text, int32_t op, tgblas_type from,
                                           const int32_t in[2]) {
    if (tgblas_is_math_function(op)) {
        const tgblas_kernel_function *f = tgblas_kernel_function_for(op);
        tgblas_append(text, f->arguments == 2 ? "%s%s(v%d, v%d)" : "%s%s(v%d)",
                      op == TGBLAS_IR_pow ? "exact_pow" : f->name,
                      from == TGBLAS_S && op != TGBLAS_IR_pow ? "f" : "", in[0], in[1]);
        return;
    }
    static const char *const all[][2] = {TGBLAS_OPERATORS(TGBLAS_OPERATOR_TEXT)
                                             TGBLAS_COMPARISONS(TGBLAS_OPERATOR_TEXT)};
    for (const char *c = all[op - TGBLAS_IR_NEGATE][from == TGBLAS_INT64]; *c; c++)
        if (*c == 'a' || *c == 'b')
            tgblas_append(text, "v%d", in[*c - 'a']);
        else
            tgblas_append(text, "%c", *c);
}

static inline void tgblas_write_value(tgblas_text *text, const tgblas_instr *instrs, int32_t n,
                                      bool in_loop) {
    const tgblas_instr *s = &instrs[n];
    const char *type = tgblas_type_in_kernel(s->type), *part = s->detail ? "im" : "re";
    const int32_t *in = s->in, slot = s->slot;
    const bool is_integer = s->type == TGBLAS_INT64;
    if (s->op == TGBLAS_IR_POSITION) tgblas_append(text, "[[maybe_unused]] "); /* by a Leader */
    tgblas_append(text, "const auto v%d = %s(", n, type);
    switch (s->op) {
    case TGBLAS_IR_CONSTANT:
        tgblas_append(text, "%s(int64_t(0x%" PRIx64 "ULL))",
                      is_integer ? "" : "__longlong_as_double", (uint64_t)s->bits);
        break;
    case TGBLAS_IR_PARAMETER:
        tgblas_append(text, "operands.of[%d].%s", slot,
                      is_integer  ? "stride[0]"
                      : s->detail ? "value.im"
                                  : "value.re");
        break;
    case TGBLAS_IR_POSITION:
        tgblas_append(text, "share.%soffset<%d>(%s)", in_loop ? "" : "line_", slot,
                      in_loop ? "n" : "");
        break;
    case TGBLAS_IR_LOAD:
        if (in_loop)
            tgblas_append(text, "%s(r%d.get(share, n))", part, slot);
        else
            tgblas_append(text, "%s(share.of_line<%d>())", part, slot);
        break;
    case TGBLAS_IR_GATHER:
        tgblas_append(text, "%sv%d ? %s(*operands.at<%d>(v%d, v%d, v%d)) : 0",
                      in_loop ? "share.has(n) && " : "", in[3], part, slot, in[0], in[1], in[2]);
        break;
    case TGBLAS_IR_SELECT: tgblas_append(text, "v%d ? v%d : v%d", in[0], in[1], in[2]); break;
    case TGBLAS_IR_ROUND:
        tgblas_append(text, "re(rounded<Coded<%d>::Type>(v%d))", s->detail, in[0]);
        break;
    case TGBLAS_IR_TRUNCATE: tgblas_append(text, "truncated(v%d)", in[0]); break;
    case TGBLAS_IR_COMPLEX_POWER:
        tgblas_append(text, "complex_power(v%d, v%d, v%d).%s", in[0], in[1], in[2], part);
        break;
    case TGBLAS_IR_BROADCAST: tgblas_append(text, "v%d", in[0]); break;
    case TGBLAS_IR_RESULT: tgblas_append(text, "v%d.value", in[0]); break;
    default:
        if (s->op == TGBLAS_IR_DIVIDE && s->type == TGBLAS_S &&
            instrs[in[1]].op == TGBLAS_IR_BROADCAST)
            tgblas_append(text, "divided(v%d, v%d)", in[0], in[1]);
        else if (s->op == TGBLAS_IR_DIVIDE && s->detail && instrs[in[1]].op == TGBLAS_IR_PARAMETER)
            tgblas_append(text, "averaged(v%d, v%d, operands.of[%d].value.im)", in[0], in[1],
                          instrs[in[1]].slot);
        else if (tgblas_is_out_of_line(instrs, s))
            tgblas_append(text, "call%d(v%d, v%d)", s->op, in[0], in[1] ? in[1] : in[0]);
        else
            tgblas_write_arithmetic(text, s->op, instrs[in[0]].type, in);
    }
    tgblas_append(text, ");\n");
}

static inline bool tgblas_is_ordered_arg_reduction(const tgblas_instr *instrs,
                                                   const tgblas_instr *s) {
    return tgblas_is_arg_reduction(s->op) && !s->in[2] && instrs[s->in[1]].op == TGBLAS_IR_POSITION;
}

/* A STORE, a RAISE or a reduction. */
static inline void tgblas_write_effect(tgblas_text *text, const tgblas_instr *instrs, int32_t n,
                                       bool in_loop) {
    const tgblas_instr *s = &instrs[n];
    if (tgblas_is_ordered_arg_reduction(instrs, s)) {
        tgblas_append(text, "v%d = leader%d.after(share, n, v%d, v%d);\n", n, n, s->in[0], n);
        return;
    }
    const int32_t *in = s->in, slot = s->slot;
    const bool in_round = s->op == TGBLAS_IR_STORE && in_loop && !in[2];
    if (tgblas_is_reduction(s->op))
        tgblas_append(text, "v%d = merged(v%d, decltype(v%d)::of(", n, n, n);
    else if (!in_round)
        tgblas_append(text, "if (");
    if (!in_round)
        tgblas_append(text, in[2] ? "share.%s && v%d" : "share.%s",
                      !in_loop                     ? "leads()"
                      : tgblas_is_reduction(s->op) ? "has(n)"
                                                   : "owns(n)",
                      in[2]);
    if (s->op == TGBLAS_IR_RAISE)
        tgblas_append(text, ") share.raise((");
    else if (tgblas_is_reduction(s->op))
        tgblas_append(text, ", ");
    else
        tgblas_append(text,
                      in_round  ? "r%d.set(share, n, rounded<Operand<%d>>("
                      : in_loop ? ") share.element<%d>(n) = (rounded<Operand<%d>>("
                                : ") share.of_line<%d>() = (rounded<Operand<%d>>(",
                      slot, slot);
    tgblas_append(text, in[1] ? "v%d, v%d));\n" : "v%d));\n", in[0], in[1]);
}

/* Declares the loop's reductions, and loads all that it reads before any of that is needed. */
static inline void tgblas_write_loop_start(tgblas_text *text, const tgblas_instr *instrs,
                                           int32_t start, int32_t loop) {
    uint64_t slots = 0;
    for (int32_t n = start; instrs[n].op != TGBLAS_IR_END_LOOP; n++) {
        const int32_t op = instrs[n].op;
        const tgblas_type from = instrs[instrs[n].in[0]].type;
        if (op == TGBLAS_IR_LOAD) slots |= UINT64_C(1) << instrs[n].slot;
        if (op == TGBLAS_IR_REDUCE_SUM)
            tgblas_append(text, "auto v%d = Sum<%s>::none();\n", n,
                          from == TGBLAS_INT64 ? "uint64_t" : "double");
        else if (tgblas_is_reduction(op))
            tgblas_append(
                text, "auto v%d = %s<%s, %s>::none();\n", n,
                tgblas_is_arg_reduction(op) ? "Search" : "Extreme", tgblas_type_in_kernel(from),
                op == TGBLAS_IR_REDUCE_MAX || op == TGBLAS_IR_REDUCE_ARGMAX ? "true" : "false");
        if (tgblas_is_ordered_arg_reduction(instrs, &instrs[n]))
            tgblas_append(text, "Leader<%d, decltype(v%d)> leader%d;\n",
                          instrs[instrs[n].in[1]].slot, n, n);
    }
    tgblas_append(text, "for (bool more = share.begins(%d);more;more = share.goes_on()) {\n", loop);
    for (; slots; slots &= slots - 1)
        tgblas_append(text, "r%d.load(share);\n", __builtin_ctzll(slots));
    tgblas_append(text, "UNROLL for (int n = 0;n < ELEMENTS;n++) {\n");
}

static inline void tgblas_write_loop_end(tgblas_text *text, const tgblas_pass_code *code,
                                         int32_t start, int32_t loop) {
    const tgblas_instr *instrs = code->instrs;
    int32_t end = start, first = -1;
    for (; instrs[end].op != TGBLAS_IR_END_LOOP; end++)
        if (first < 0 && tgblas_is_reduction(instrs[end].op)) first = instrs[end].detail;
    tgblas_append(text, "}\n}\n");

    if (first < 0 && !code->has_epilogue) return;
    tgblas_append(text, "if (!meets(share, %d, %d", loop, first);
    for (int32_t n = start; n < end; n++)
        if (tgblas_is_reduction(instrs[n].op)) tgblas_append(text, ", v%d", n);
    tgblas_append(text, ")) return;\n");
}

TGBLAS_COLD void tgblas_write_pass(tgblas_text *text, const void *subject) {
    const tgblas_pass_code *code = (const tgblas_pass_code *)subject;

    /* Sets of operations. A formula may call one on floats, doubles and integers, by overloading.
     */
    uint64_t declared[] = {0, 0, 0};
    bool has_power = false;
    for (const tgblas_instr *s = code->instrs; s < code->instrs + code->instr_count; s++) {
        if (s->op == TGBLAS_IR_COMPLEX_POWER && !has_power)
            tgblas_append(
                text,
                "%s\ntemplate <class R> __noinline__ auto complex_power(R x, R y, R n) {\n"
                "return tgblas_powers<R>::tgblas_complex_power(x, y, n);}\n",
                tgblas_powers_source());
        has_power |= s->op == TGBLAS_IR_COMPLEX_POWER;
        uint64_t *of_type = &declared[s->type & TGBLAS_SD];
        if (!tgblas_is_out_of_line(code->instrs, s) || *of_type >> s->op & 1) continue;
        *of_type |= UINT64_C(1) << s->op;
        const char *type = tgblas_type_in_kernel(s->type);
        const int32_t parameters[] = {0, 1};
        tgblas_append(text, "__noinline__ %s call%d(%s v0, [[maybe_unused]] %s v1) { return %s(",
                      type, s->op, type, type, type);
        tgblas_write_arithmetic(text, s->op, s->type, parameters);
        tgblas_append(text, ");}\n");
    }
    tgblas_append(text, "extern \"C\" __global__ void __launch_bounds__(THREADS, "
                        "resident_blocks(THREADS, BLOCKS))\n"
                        "kernel(const Operands operands, const tgblas_lines lines) {\n"
                        "Share share{operands, lines};\n");
    for (uint64_t slots = code->read | (code->written & ~code->guarded); slots; slots &= slots - 1)
        tgblas_append(text, "Round<%d> r%d;\n", __builtin_ctzll(slots), __builtin_ctzll(slots));
    for (int32_t n = 1, start = 0, loop = 0; n < code->instr_count; n++) {
        const int32_t op = code->instrs[n].op;
        if (op == TGBLAS_IR_LOOP) {
            start = n;
            tgblas_write_loop_start(text, code->instrs, start, loop);
        } else if (op == TGBLAS_IR_END_LOOP) {
            tgblas_write_loop_end(text, code, start, loop++);
            start = 0;
        } else if (op == TGBLAS_IR_STORE || op == TGBLAS_IR_RAISE || tgblas_is_reduction(op)) {
            tgblas_write_effect(text, code->instrs, n, start != 0);
        } else {
            tgblas_write_value(text, code->instrs, n, start != 0);
        }
    }
    tgblas_append(text, "}\n");
}

#endif
