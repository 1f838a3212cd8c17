/* Copying between two views of host memory. */
#ifndef TGBLAS_OPS_TRANSFER_PACK_H
#define TGBLAS_OPS_TRANSFER_PACK_H

#include "../../view/iteration.h"

/* Copies bit for bit, ignoring flags. The two have one shape and type. */
static inline void tgblas_copy_on_host(const tgblas_view *from, const tgblas_view *to) {
    tgblas_operand pair[2];
    tgblas_iteration_space s;
    tgblas_iterate_over(&s, pair, to, from);
    const int64_t to_stride = s.of[TGBLAS_DST].stride[0], from_stride = s.of[TGBLAS_SRC].stride[0];
    const int64_t chunk = to_stride == 1 && from_stride == 1 ? s.size[0] : 1;
    for (int64_t line = 0; line < s.size[1] * s.size[2]; line++) {
        const void *target = tgblas_vector_start(&s, TGBLAS_DST, line),
                   *source = tgblas_vector_start(&s, TGBLAS_SRC, line);
        for (int64_t i = 0; i < s.size[0]; i += chunk)
            memcpy(tgblas_at(to->type, target, i * to_stride),
                   tgblas_at(to->type, source, i * from_stride),
                   (size_t)(chunk * tgblas_size_of(to->type)));
    }
}

#endif
