/* All that the models need of the device and the harness. It keeps <tgblas.h> out of them, so they
 * are compiled once for every type and back end. */
#ifndef TESTS_PROPERTY_OUTSIDE_H
#define TESTS_PROPERTY_OUTSIDE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The arena is the one block of device memory that holds a trial's operands. These give NULL and
 * false on failure. */
void *upload_arena(const int64_t *words, int64_t count);
bool download_arena(int64_t *words);
const char *last_message(void);
void set_precision(int32_t precision);

/* The same device memory at each call, of which only a little is used; or it skips the test. */
unsigned char *far_memory(size_t bytes);
void move_bytes(void *to, const void *from, size_t bytes);

void print_line(const char *text);
_Noreturn void fail_test(const char *text);

#endif
