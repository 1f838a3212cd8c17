#ifndef TESTS_PROPERTY_FAR_H
#define TESTS_PROPERTY_FAR_H

#include "trial.h"

#define FAR ((INT64_C(1) << 29) + 64)

/* Moves x->after to far memory and sets x->far_view and x->pointer, if its view allows; or back. */
void move_far(trial *t, operand *x, bool back);

#endif
