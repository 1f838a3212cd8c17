/* Operands on the device, on the shared context. They last until the test ends.
 *
 *     element *y = place(Y, as_vector(2));
 *     expect_success(blas_scal(gpu, Y.rows, 3, y, 2));
 *     expect_contents(y, scaled(3, Y));
 *     expect_rest_unchanged();
 *
 * Each lies among guard values; see guarded.h. */
#ifndef TESTS_SUPPORT_DEVICE_H
#define TESTS_SUPPORT_DEVICE_H

#include "guarded.h"

/* These return the device pointer that BLAS is given. */
void *place(matrix values, layout where);
void *place_guarded(guarded g);

/* Checks the guards, and gives a copy of the whole image as it is now. */
const char *fetch_image_at(source_line where, const void *operand);

/* Checks the guards, and gives what the operand holds now, with 0 where nothing is stored. */
#define fetch(operand) fetch_at(HERE, operand)
matrix fetch_at(source_line where, const void *operand);

/* Checks the guards, and the stored entries as expect_close does. */
#define expect_contents(operand, wanted) expect_contents_at(HERE, operand, wanted)
void expect_contents_at(source_line where, const void *operand, matrix wanted);

/* Every buffer that has not been fetched since it was placed still has its first bits. */
#define expect_rest_unchanged() expect_rest_unchanged_at(HERE)
void expect_rest_unchanged_at(source_line where);

/* Guarded copies of anything else, such as pivots. Sizes are multiples of four bytes. */
void *place_bytes(const void *host, size_t bytes);
#define fetch_bytes(start) fetch_bytes_at(HERE, start)
const void *fetch_bytes_at(source_line where, const void *start);

/* A device array of pointers to the matrices of a placed batch. */
void *item_pointers(void *batch);

void free_device_buffers(void);

#endif
