/* How a kernel reports a failure to the host; see context/error_flag.h for the host's side. */
#ifndef TGBLAS_BACKEND_ERROR_FLAG_H
#define TGBLAS_BACKEND_ERROR_FLAG_H

#include "../types/element.h"

/* `word` points to two integers in pinned memory. A failing kernel sets word[0] to `source`, which
 * identifies its call, unless an earlier call has set it. A solver also reports where it failed,
 * by an atomic minimum of word[1] with (matrix << TGBLAS_COLUMN_BITS) + column. Columns count from
 * 1, and 0 names none. */
TGBLAS_HOST_DEVICE_TYPE(struct, tgblas_error_flag, {
    int64_t *word;
    int64_t source;
})
enum { TGBLAS_COLUMN_BITS = 24 };

#endif
