/* Gives the operands of a random case huge strides; see huge_strides.c. */
#ifndef TESTS_OPS_COMMON_RANDOM_CALLS_HUGE_STRIDES_H
#define TESTS_OPS_COMMON_RANDOM_CALLS_HUGE_STRIDES_H

#include "test_case.h"

#define HUGE_STRIDE ((INT64_C(1) << 29) + 64)

/* If the view allows it, spreads x->after over huge_memory and sets x->spread_view and x->pointer.
 * With `back`, gathers it into x->after again. */
void spread_operand(test_case *t, operand *x, bool back);

#endif
