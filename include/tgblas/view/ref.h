/* tgblas_ref: how a public macro passes an array or a view of any element type to a plain function,
 * which turns it into a tgblas_view with tgblas_view_of. */
#ifndef TGBLAS_VIEW_REF_H
#define TGBLAS_VIEW_REF_H

#include "view.h"

/* An array or a view as a macro passes it, by address. Passing the structs by value takes several
 * times as long to compile, and & cannot be applied to a function's result. But an array member
 * decays to a pointer even there, and is valid until the end of the statement. So arrays and views
 * have a one-element member, the anchor, from whose address the struct is found. */
typedef struct {
    const void *anchor;
    int32_t traits; /* a type, with TGBLAS_ARRAY and TGBLAS_CONST */
} tgblas_ref;

static inline tgblas_ref tgblas_ref_to(int32_t traits, const void *anchor) {
    const tgblas_ref ref = {anchor, traits};
    return ref;
}

/* All of an array, as a view.
 *
 * This and the other views on a call's path use one positional initialiser, for speed. Copying a
 * struct whose fields were just written defeats store forwarding, which costs more than all the
 * checks of a call. */
static inline tgblas_view tgblas_view_of_array(int32_t traits, const char *array) {
    void *data = NULL;
    int64_t rows = 0, cols = 0, count = 0;
    int32_t order = 0; /* the user assigns it, so it may be anything */
    int8_t ndim = 0;
    tgblas_allocation_handle memory;
    memcpy(&ndim, array + offsetof(tgblas_array, tgblas_ndim), sizeof ndim);
    memcpy(&data, array + offsetof(tgblas_array, data), sizeof data);
    memcpy(&rows, array + offsetof(tgblas_array, rows), sizeof rows);
    memcpy(&cols, array + offsetof(tgblas_array, cols), sizeof cols);
    memcpy(&count, array + offsetof(tgblas_array, count), sizeof count);
    memcpy(&order, array + offsetof(tgblas_array, order), sizeof order);
    memcpy(&memory, array + offsetof(tgblas_array, tgblas_memory), sizeof memory);
    const tgblas_type type = traits & TGBLAS_TYPES;
    if (order != BLAS_COL_MAJOR && order != BLAS_ROW_MAJOR)
        return tgblas_bad_view(type, "its .order is #, which is no order", order, 0, 0);
    if (!data && rows && cols && count)
        return tgblas_bad_view(type, "its shape was assigned; only .order may be", 0, 0, 0);
    const bool by_rows = order == BLAS_ROW_MAJOR;
    const tgblas_view view = {data,
                              rows,
                              cols,
                              rows || cols || count ? count : 1,
                              by_rows ? cols : 1,
                              by_rows ? 1 : rows,
                              rows * cols,
                              memory,
                              NULL,
                              type,
                              !!(traits & TGBLAS_CONST) * TGBLAS_READ_ONLY |
                                  (ndim == 1) * TGBLAS_IS_1D | (ndim == 0) * TGBLAS_NO_SIZE,
                              0,
                              0};
    return view;
}

/* Sets the type of a view that the user initialised with {0}. This is a separate function because
 * writing one field would slow down the usual copy of the whole struct. */
TGBLAS_COLD tgblas_view tgblas_retyped(const void *given, tgblas_type type) {
    tgblas_view view;
    memcpy(&view, given, sizeof view);
    view.type = type;
    return view;
}

TGBLAS_NOINLINE tgblas_view tgblas_view_of(tgblas_ref ref) {
    const uintptr_t anchor = (uintptr_t)ref.anchor;
    if (ref.traits & TGBLAS_ARRAY)
        return tgblas_view_of_array(ref.traits,
                                    (const char *)(anchor - offsetof(tgblas_array, tgblas_anchor)));
    const char *given = (const char *)(anchor - offsetof(tgblas_anchored_view, tgblas_anchor));
    tgblas_view view;
    memcpy(&view, given, sizeof view);
    return view.type == (ref.traits & TGBLAS_TYPES)
               ? view
               : tgblas_retyped(given, ref.traits & TGBLAS_TYPES);
}

#endif
