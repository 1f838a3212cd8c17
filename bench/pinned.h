/* Counts the host memory that the program asks CUDA to pin. */
#ifndef BENCH_PINNED_H
#define BENCH_PINNED_H

#include <stdint.h>

/* The sum of all requests so far, and so no less than was pinned at any one time. The driver's own
 * staging buffers are not seen. */
int64_t pinned_bytes(void);

#endif
