/* The CUDA code generator: writes the __global__ function of a pass, with one C++ statement for
 * each instruction. Instruction n defines the variable vn, and the register tile of slot n is tn.
 * No text of the user's reaches the source. `y = x - row_max(x)` becomes, in outline:
 *
 *     Indexer ix{operands, lines};
 *     Tile<0> t0; Tile<1> t1;
 *     auto v3 = MinMax<float, true>::identity();
 *     for (bool more = ix.begin_loop(0); more; more = ix.advance()) {
 *         t0.load(ix);
 *         for (n < ELEMENTS) { v2 = t0.get(ix, n); v3 = merged(v3, of(ix.valid(n), v2)); }
 *     }
 *     if (!end_loop(ix, 0, 0, v3)) return;
 *     v5 = v3.value;
 *     for (bool more = ix.begin_loop(1); more; more = ix.advance()) {
 *         t0.load(ix);
 *         for (n < ELEMENTS) { v7 = t0.get(ix, n); v8 = v5; v9 = v7 - v8; t1.set(ix, n, v9); }
 *     } */
#ifndef TGBLAS_OPS_FORMULA_CUDA_CODEGEN_H
#define TGBLAS_OPS_FORMULA_CUDA_CODEGEN_H

#include <inttypes.h>

#include "../../backend/cuda/jit/kernel.h"
#include "complex_power.h"
#include "instructions.h"
#include "kernel_random.h"

static inline const char *tgblas_type_in_kernel(tgblas_type type) {
    return type == TGBLAS_S ? "float" : type == TGBLAS_D ? "double" : "int64_t";
}

#define TGBLAS_OPERATOR_TEXT(op, real, integer) {#real, #integer},
#define TGBLAS_FUNCTION_TEXT(name, arguments, code_size) {#name, arguments, code_size},

typedef struct {
    const char *name;
    int32_t arguments, code_size;
} tgblas_kernel_function;

static inline const tgblas_kernel_function *tgblas_kernel_function_for(int32_t op) {
    static const tgblas_kernel_function all[] = {TGBLAS_FUNCTIONS(TGBLAS_FUNCTION_TEXT)};
    return &all[op - TGBLAS_IR_EQUAL - 1];
}

/* Whether the instruction becomes a call of a __noinline__ function. One copy of a long routine
 * compiles sooner than one for each unrolled element. */
static inline bool tgblas_is_out_of_line(const tgblas_instr *instrs, const tgblas_instr *instr) {
    if (instr->op == TGBLAS_IR_DIVIDE)
        return instr->type == TGBLAS_INT64 &&
               instrs[instrs[instr->in[1]].op == TGBLAS_IR_BROADCAST ? instrs[instr->in[1]].in[0]
                                                                     : instr->in[1]]
                       .op != TGBLAS_IR_CONSTANT;
    return tgblas_is_math_function(instr->op) &&
           tgblas_kernel_function_for(instr->op)->code_size + (instr->type == TGBLAS_D) > 1;
}

/* Writes an operator or a math function, applied to the variables in[0] and in[1] of type
 * `from`. */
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

/* Writes the definition of vn, for an instruction that has a value and no side effect. */
static inline void tgblas_write_value(tgblas_text *text, const tgblas_instr *instrs, int32_t n,
                                      bool in_loop) {
    const tgblas_instr *instr = &instrs[n];
    const char *type = tgblas_type_in_kernel(instr->type), *part = instr->detail ? "im" : "re";
    const int32_t *in = instr->in, slot = instr->slot;
    const bool is_integer = instr->type == TGBLAS_INT64;
    if (instr->op == TGBLAS_IR_POSITION)
        tgblas_append(text, "[[maybe_unused]] "); /* TileBest computes its own */
    tgblas_append(text, "const auto v%d = %s(", n, type);
    switch (instr->op) {
    case TGBLAS_IR_CONSTANT:
        tgblas_append(text, "%s(int64_t(0x%" PRIx64 "ULL))",
                      is_integer ? "" : "__longlong_as_double", (uint64_t)instr->bits);
        break;
    case TGBLAS_IR_PARAMETER:
        tgblas_append(text, "operands.of[%d].%s", slot,
                      is_integer      ? "stride[0]"
                      : instr->detail ? "value.im"
                                      : "value.re");
        break;
    case TGBLAS_IR_POSITION:
        tgblas_append(text, "ix.%soffset<%d>(%s)", in_loop ? "" : "line_", slot,
                      in_loop ? "n" : "");
        break;
    case TGBLAS_IR_LOAD:
        if (in_loop)
            tgblas_append(text, "%s(t%d.get(ix, n))", part, slot);
        else
            tgblas_append(text, "%s(ix.line_element<%d>())", part, slot);
        break;
    case TGBLAS_IR_GATHER:
        tgblas_append(text, "%sv%d ? %s(*operands.at<%d>(v%d, v%d, v%d)) : 0",
                      in_loop ? "ix.valid(n) && " : "", in[3], part, slot, in[0], in[1], in[2]);
        break;
    case TGBLAS_IR_SELECT: tgblas_append(text, "v%d ? v%d : v%d", in[0], in[1], in[2]); break;
    case TGBLAS_IR_ROUND:
        tgblas_append(text, "re(round_to<Coded<%d>::Type>(v%d))", instr->detail, in[0]);
        break;
    case TGBLAS_IR_TRUNCATE: tgblas_append(text, "to_int64(v%d)", in[0]); break;
    case TGBLAS_IR_COMPLEX_POWER:
        tgblas_append(text, "complex_power(v%d, v%d, v%d).%s", in[0], in[1], in[2], part);
        break;
    case TGBLAS_IR_BROADCAST: tgblas_append(text, "v%d", in[0]); break;
    case TGBLAS_IR_RANDOM:
        if (in_loop)
            tgblas_append(text, "random%d.get(ix, n, ", n);
        else
            tgblas_append(text, "random_element<%s, %d>(", type, instr->detail);
        tgblas_append(text, "{v%d, v%d, v%d, v%d, %d})", in[0], in[1], in[2], in[3],
                      (int)instr->bits);
        break;
    case TGBLAS_IR_RESULT:
        tgblas_append(text,
                      is_integer                                     ? "v%d.value"
                      : instrs[in[0]].op == TGBLAS_IR_REDUCE_PRODUCT ? "v%d.result()"
                      : instrs[in[0]].op == TGBLAS_IR_REDUCE_SUM     ? "double(v%d.value)"
                                                                     : "v%d.value",
                      in[0]);
        break;
    default:
        if (instr->op == TGBLAS_IR_DIVIDE && instr->type == TGBLAS_S &&
            instrs[in[1]].op == TGBLAS_IR_BROADCAST)
            tgblas_append(text, "divide_by_invariant(v%d, v%d)", in[0], in[1]);
        else if (instr->op == TGBLAS_IR_DIVIDE && instr->detail &&
                 instrs[in[1]].op == TGBLAS_IR_PARAMETER)
            tgblas_append(text, "fast_mean(v%d, v%d, operands.of[%d].value.im)", in[0], in[1],
                          instrs[in[1]].slot);
        else if (tgblas_is_out_of_line(instrs, instr))
            tgblas_append(text, "call%d(v%d, v%d)", instr->op, in[0], in[1] ? in[1] : in[0]);
        else
            tgblas_write_arithmetic(text, instr->op, instrs[in[0]].type, in);
    }
    tgblas_append(text, ");\n");
}

/* Whether an argmax or argmin can use TileBest: it has no mask, and its index is one position. */
static inline bool tgblas_is_ordered_arg_reduction(const tgblas_instr *instrs,
                                                   const tgblas_instr *instr) {
    return tgblas_is_arg_reduction(instr->op) && !instr->in[2] &&
           instrs[instr->in[1]].op == TGBLAS_IR_POSITION;
}

/* Writes an instruction with a side effect: a STORE, a RAISE, or the update of an accumulator. */
static inline void tgblas_write_effect(tgblas_text *text, const tgblas_instr *instrs, int32_t n,
                                       bool in_loop) {
    const tgblas_instr *instr = &instrs[n];
    if (tgblas_is_ordered_arg_reduction(instrs, instr)) {
        tgblas_append(text, "v%d = best%d.update(ix, n, v%d, v%d);\n", n, n, instr->in[0], n);
        return;
    }
    const int32_t *in = instr->in, slot = instr->slot;
    const bool is_tile_store = instr->op == TGBLAS_IR_STORE && in_loop && !in[2];
    if (tgblas_is_reduction(instr->op))
        tgblas_append(text, "v%d = merged(v%d, decltype(v%d)::of(", n, n, n);
    else if (!is_tile_store)
        tgblas_append(text, "if (");
    if (!is_tile_store)
        tgblas_append(text, in[2] ? "ix.%s && v%d" : "ix.%s",
                      !in_loop                         ? "is_leader()"
                      : tgblas_is_reduction(instr->op) ? "valid(n)"
                                                       : "writes(n)",
                      in[2]);
    if (instr->op == TGBLAS_IR_RAISE)
        tgblas_append(text, ") ix.raise((");
    else if (tgblas_is_reduction(instr->op))
        tgblas_append(text, ", ");
    else
        tgblas_append(text,
                      is_tile_store ? "t%d.set(ix, n, round_to<Operand<%d>>("
                      : in_loop     ? ") ix.element<%d>(n) = (round_to<Operand<%d>>("
                                    : ") ix.line_element<%d>() = (round_to<Operand<%d>>(",
                      slot, slot);
    tgblas_append(text, in[1] ? "v%d, v%d));\n" : "v%d));\n", in[0], in[1]);
}

static inline int32_t tgblas_slot_of_position(const tgblas_instr *instr) {
    return instr->op == TGBLAS_IR_POSITION ? instr->slot : -1;
}

/* Opens loop number `loop`, whose LOOP instruction is at `start`: declares its accumulators, and
 * loads its tiles at the top of each iteration. */
static inline void tgblas_write_loop_start(tgblas_text *text, const tgblas_instr *instrs,
                                           int32_t start, int32_t loop) {
    uint64_t slots = 0;
    for (int32_t n = start; instrs[n].op != TGBLAS_IR_END_LOOP; n++) {
        const int32_t op = instrs[n].op;
        const tgblas_type from = instrs[instrs[n].in[0]].type;
        if (op == TGBLAS_IR_LOAD) slots |= UINT64_C(1) << instrs[n].slot;
        if (op == TGBLAS_IR_RANDOM)
            tgblas_append(text, "Random<%s, %d, %d, %d> random%d;\n",
                          tgblas_type_in_kernel(instrs[n].type), instrs[n].detail,
                          tgblas_slot_of_position(&instrs[instrs[n].in[0]]),
                          tgblas_slot_of_position(&instrs[instrs[n].in[1]]), n);
        else if (op == TGBLAS_IR_REDUCE_PRODUCT)
            tgblas_append(text, "auto v%d = %sProduct::identity();\n", n,
                          from == TGBLAS_INT64 ? "Integer" : "");
        else if (op == TGBLAS_IR_REDUCE_SUM)
            tgblas_append(text, "auto v%d = Sum<%s>::identity();\n", n,
                          from == TGBLAS_INT64 ? "uint64_t"
                          : from == TGBLAS_S   ? "SumOf<float>"
                                               : "double");
        else if (tgblas_is_reduction(op))
            tgblas_append(
                text, "auto v%d = %s<%s, %s>::identity();\n", n,
                tgblas_is_arg_reduction(op) ? "ArgMinMax" : "MinMax", tgblas_type_in_kernel(from),
                op == TGBLAS_IR_REDUCE_MAX || op == TGBLAS_IR_REDUCE_ARGMAX ? "true" : "false");
        if (tgblas_is_ordered_arg_reduction(instrs, &instrs[n]))
            tgblas_append(text, "TileBest<%d, decltype(v%d)> best%d;\n",
                          instrs[instrs[n].in[1]].slot, n, n);
    }
    tgblas_append(text, "for (bool more = ix.begin_loop(%d);more;more = ix.advance()) {\n", loop);
    for (; slots; slots &= slots - 1)
        tgblas_append(text, "t%d.load(ix);\n", TGBLAS_TRAILING_ZEROS(slots));
    tgblas_append(text, "UNROLL for (int n = 0;n < ELEMENTS;n++) {\n");
}

/* Closes the loop. end_loop() is needed if the loop reduces, or if the pass has per-line stores,
 * which only one block of a split line may run. */
static inline void tgblas_write_loop_end(tgblas_text *text, const tgblas_pass_code *code,
                                         int32_t start, int32_t loop) {
    const tgblas_instr *instrs = code->instrs;
    int32_t end = start, first = -1;
    for (; instrs[end].op != TGBLAS_IR_END_LOOP; end++)
        if (first < 0 && tgblas_is_reduction(instrs[end].op)) first = instrs[end].detail;
    tgblas_append(text, "}\n}\n");

    if (first < 0 && !code->has_per_line_stores) return;
    tgblas_append(text, "if (!end_loop(ix, %d, %d", loop, first);
    for (int32_t n = start; n < end; n++)
        if (tgblas_is_reduction(instrs[n].op)) tgblas_append(text, ", v%d", n);
    tgblas_append(text, ")) return;\n");
}

/* Writes the __noinline__ functions that the pass calls, once each. */
static inline void tgblas_write_callees(tgblas_text *text, const tgblas_pass_code *code) {
    /* For each of int64_t, float and double, the set of opcodes whose function has been written.
     * One opcode may have all three, as overloads. */
    uint64_t declared[] = {0, 0, 0};
    bool has_power = false;
    for (const tgblas_instr *instr = code->instrs; instr < code->instrs + code->instr_count;
         instr++) {
        if (instr->op == TGBLAS_IR_COMPLEX_POWER && !has_power)
            tgblas_append(
                text,
                "%s\ntemplate <class R> __noinline__ auto complex_power(R x, R y, R n) {\n"
                "return tgblas_powers<R>::tgblas_complex_power(x, y, n);}\n",
                tgblas_powers_source());
        has_power |= instr->op == TGBLAS_IR_COMPLEX_POWER;
        uint64_t *of_type = &declared[instr->type & TGBLAS_SD];
        if (!tgblas_is_out_of_line(code->instrs, instr) || *of_type >> instr->op & 1) continue;
        *of_type |= UINT64_C(1) << instr->op;
        const char *type = tgblas_type_in_kernel(instr->type);
        const int32_t parameters[] = {0, 1};
        tgblas_append(text, "__noinline__ %s call%d(%s v0, [[maybe_unused]] %s v1) { return %s(",
                      type, instr->op, type, type, type);
        tgblas_write_arithmetic(text, instr->op, instr->type, parameters);
        tgblas_append(text, ");}\n");
    }
}

/* The callback of a tgblas_generator, whose subject is a tgblas_pass_code. */
TGBLAS_COLD void tgblas_write_pass(tgblas_text *text, const void *subject) {
    const tgblas_pass_code *code = (const tgblas_pass_code *)subject;
    tgblas_write_callees(text, code);
    if (code->random_calls)
        tgblas_append(text, "%s\n%s\n%s\n", tgblas_random_math_source(), tgblas_random_source(),
                      tgblas_random_instruction_source());
    tgblas_append(text, "extern \"C\" __global__ void __launch_bounds__(THREADS, "
                        "resident_blocks(THREADS, MIN_BLOCKS))\n"
                        "kernel(const Operands operands, const tgblas_lines lines) {\n"
                        "Indexer ix{operands, lines};\n");
    for (uint64_t slots = code->read | (code->written & ~code->masked); slots; slots &= slots - 1)
        tgblas_append(text, "Tile<%d> t%d;\n", TGBLAS_TRAILING_ZEROS(slots),
                      TGBLAS_TRAILING_ZEROS(slots));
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
