/* Gives any text to blas_eval on the host back end, with those of a fixed set of operands that it
 * names, and aborts if a promise is broken. */
#ifndef TESTS_OPS_FORMULA_FUZZ_TARGET_H
#define TESTS_OPS_FORMULA_FUZZ_TARGET_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Whether the text was accepted. */
bool try_text(const char *text);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#endif
