/* The definition of tgblas_eval: binds the operands, finds or compiles the formula, and runs it. */
#ifndef TGBLAS_OPS_FORMULA_IMPL_H
#define TGBLAS_OPS_FORMULA_IMPL_H

#include "execute.h"

/* Records the text, the operands' names and the numbers, which a graph fixes, so that a replay can
 * detect a change. The operand checks record the arrays and views. */
TGBLAS_COLD void tgblas_record_formula(tgblas_call *call, const tgblas_formula *formula,
                                       const tgblas_bindings *b) {
    tgblas_record_argument(call, "the formula", formula->text, strlen(formula->text));
    for (int32_t i = 0; i < b->count; i++) {
        const char *name = formula->names[i];
        tgblas_record_argument(call, name, name, strlen(name));
        if (!(b->arguments[i].kind & TGBLAS_NUMBER)) continue;
        TGBLAS_RECORD_INTEGERS(call, name, b->arguments[i].kind, (int64_t)b->arguments[i].bits);
        tgblas_record_argument(call, name, &b->arguments[i].number, sizeof b->arguments[i].number);
    }
}

TGBLAS_API cublasStatus_t tgblas_eval(tgblas_caller caller, const char *text,
                                      const char *argument_text, int32_t count, ...) {
    tgblas_formula_run run;
    tgblas_bindings *b = &run.bindings;
    b->text = text;
    b->argument_text = argument_text;
    b->count = count;
    va_list arguments;
    va_start(arguments, count);
    for (int32_t i = 0; i < count; i++) b->arguments[i] = va_arg(arguments, tgblas_argument);
    va_end(arguments);
    tgblas_bind_operands(b);
    tgblas_start(&run.call, caller, "blas_eval", 0);
    if (!text) TGBLAS_REFUSE(&run.call, "the formula is NULL");
    /* Constants, and on the host all values, are computed with rounding to nearest and no traps. */
    tgblas_fp_environment callers;
    tgblas_use_default_fp_environment(&callers);
    run.formula = tgblas_formula_for(&run.call, b);
    if (TGBLAS_REPLAY_RERUNS_CALLBACK && run.formula && tgblas_is_in_graph_callback(&run.call))
        tgblas_record_formula(&run.call, run.formula, b);
    if (run.formula) tgblas_run_formula(&run);
    tgblas_restore_fp_environment(&callers);
    return tgblas_end(&run.call);
}

#endif
