/* Carries a call's operands to the device and back, all in one array: one upload, one download.
 *
 *     element *const *d = STAGE(in(x, vector(n, incx)), out(y, vector(n, incy)));
 *     unstage(blas_copy(context(), n, d[0], incx, d[1], incy));
 */
#ifndef NETLIB_STAGING_H
#define NETLIB_STAGING_H

#include <stdint.h>
#include <stdlib.h>

#include "element.h"
#include "tally.h"

enum { MAX_OPERANDS = 3 };

typedef struct {
    const element *source;
    element *target; /* NULL for an input */
    int64_t size;
} operand;

static inline operand in(const element *p, int64_t size) { return (operand){p, NULL, size}; }
static inline operand out(element *p, int64_t size) { return (operand){p, p, size}; }

/* How many elements an operand spans. */
static inline int64_t vector(int64_t n, int64_t inc) {
    return n > 0 ? 1 + (n - 1) * llabs(inc) : 0;
}
static inline int64_t matrix(int64_t ld, int64_t cols) { return ld * cols; }
static inline int64_t packed(int64_t n) { return n * (n + 1) / 2; }

/* Counts the call, uploads the operands and returns their device addresses. */
element *const *stage(const char *function, storage layout, const operand operands[MAX_OPERANDS]);
#define STAGE(...) stage(__func__, BY_COLUMNS, (const operand[MAX_OPERANDS]){__VA_ARGS__})

/* Takes the call's status and downloads the outputs. A failure, a changed input and a write
 * between two operands are faults. */
void unstage(cublasStatus_t status);

#endif
