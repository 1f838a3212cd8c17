/* What the adapter keeps while a tester runs: one context, and a tally per routine and layout.
 * At exit the tally goes to calls.txt, a line "symbol layout calls faults" for each. */
#ifndef NETLIB_TALLY_H
#define NETLIB_TALLY_H

#include <stdbool.h>
#include <tgblas.h>

typedef enum { BY_COLUMNS, BY_ROWS } storage;

/* Made at first use. Exits with 77 if there is no GPU. */
blas_ctx *context(void);

/* Counts a call of the function whose __func__ this is. */
void count_call(const char *function, storage layout);

/* Records a fault in the call last counted. The run goes on, so that it shows every failure. */
void fault(const char *what);

/* A fault, unless the status is success. */
void expect_success(cublasStatus_t status);

/* What to add to every result: 0, or 1 when ADAPTER_BROKEN is set. */
int8_t sabotage(void);

#endif
