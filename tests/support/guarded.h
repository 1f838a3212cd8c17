/* A matrix in host memory, in one of BLAS's layouts, with guard values wherever the layout stores
 * nothing: before and after it, between its rows and columns, in the other triangle. The guards are
 * huge, so reading one ruins the result, and are compared bit for bit, so writing one fails the
 * test. device.h puts such an image on the device. */
#ifndef TESTS_SUPPORT_GUARDED_H
#define TESTS_SUPPORT_GUARDED_H

#include "layout.h"
#include "reference.h"

typedef struct {
    number_type type;
    layout where;
    int64_t rows, cols;
    size_t margin; /* bytes of the image before the pointer that BLAS is given */
    size_t bytes;  /* of the image; a multiple of 4 */
    char *image;   /* lasts until the test ends */
} guarded;

/* All guards so far, with `margin` elements at each end. */
guarded new_guarded(number_type type, layout where, int64_t rows, int64_t cols, int64_t margin);

/* Does nothing for an entry that is not stored. */
void set_guarded(const guarded *g, int64_t row, int64_t col, exact value);

/* The pointer is an odd number of elements into the image, or for a batch a multiple of four. */
guarded guarded_matrix(matrix values, layout where);

/* The functions below read `after`: a copy of the image that a call has worked on. An entry that is
 * not stored reads as 0. */
exact guarded_entry(const guarded *g, const char *after, int64_t row, int64_t col);
matrix guarded_contents(const guarded *g, const char *after);
void expect_guards_at(source_line where, const guarded *g, const char *after);

/* No byte differs from the image. `what` is the subject of the failure's message. */
void expect_same_bytes_at(source_line where, const guarded *g, const char *after, const char *what);

#endif
