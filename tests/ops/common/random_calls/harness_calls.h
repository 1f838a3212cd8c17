/* All that the driver of the random tests needs from the device and the harness. These wrappers
 * keep <tgblas.h> out of the driver, so one optimised build of it serves every type and back end.
 */
#ifndef TESTS_OPS_COMMON_RANDOM_CALLS_HARNESS_CALLS_H
#define TESTS_OPS_COMMON_RANDOM_CALLS_HARNESS_CALLS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* One device allocation holds all of a case's operands. These give NULL and
 * false on failure. */
void *upload_operands(const int64_t *words, int64_t count);
bool download_operands(int64_t *words);
const char *last_message(void);
void set_precision(int32_t precision);

/* Returns the same device allocation at each call, or skips the test if there is too little memory.
 */
unsigned char *huge_memory(size_t bytes);
void move_bytes(void *to, const void *from, size_t bytes);

void print_line(const char *text);
_Noreturn void fail_test(const char *text);

#endif
