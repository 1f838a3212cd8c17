#include "guarded.h"

#include <inttypes.h>
#include <string.h>

enum { BATCH_MARGIN = 32, ODD_MARGIN = 35 };

static int64_t extent_of(layout where, int64_t rows, int64_t cols) {
    /* A kernel may load all of a band's array, or a triangle's square, and mask afterwards. */
    int64_t extent = where.item_cols ? cols / where.item_cols * where.stride : cols * where.ld;
    for (int64_t j = 0; j < cols; j++)
        for (int64_t i = 0; i < rows; i++) {
            const int64_t position = position_in(where, rows, i, j);
            if (position >= extent) extent = position + 1;
        }
    return extent;
}

/* Finite, because scaling or adding to a NaN or an infinity can leave its bits as they were. */
static exact guard_value(number_type type, int64_t index) {
    return type == TYPE_HALF ? 30000 : (long double)(1000 + index) * (1e4L - 2e4L * I);
}

guarded new_guarded(number_type type, layout where, int64_t rows, int64_t cols, int64_t margin) {
    const int64_t length = (extent_of(where, rows, cols) + 2 * margin + 1) / 2 * 2;
    const size_t size = size_of(type), bytes = (size_t)length * size;
    const guarded g = {type, where, rows, cols, (size_t)margin * size, bytes, test_memory(bytes)};
    for (int64_t k = 0; k < length; k++) store_number(type, g.image, k, guard_value(type, k));
    return g;
}

void set_guarded(const guarded *g, int64_t row, int64_t col, exact value) {
    const int64_t position = position_in(g->where, g->rows, row, col);
    if (position >= 0) store_number(g->type, g->image + g->margin, position, value);
}

guarded guarded_matrix(matrix values, layout where) {
    const guarded g = new_guarded(values.type, where, values.rows, values.cols,
                                  where.item_cols ? BATCH_MARGIN : ODD_MARGIN);
    for (int64_t j = 0; j < g.cols; j++)
        for (int64_t i = 0; i < g.rows; i++) set_guarded(&g, i, j, at(values, i, j));
    return g;
}

exact guarded_entry(const guarded *g, const char *after, int64_t row, int64_t col) {
    const int64_t position = position_in(g->where, g->rows, row, col);
    return position < 0 ? 0 : load_number(g->type, after + g->margin, position);
}

matrix guarded_contents(const guarded *g, const char *after) {
    const matrix got = zero_matrix(g->type, g->rows, g->cols);
    for (int64_t j = 0; j < g->cols; j++)
        for (int64_t i = 0; i < g->rows; i++) set_at(got, i, j, guarded_entry(g, after, i, j));
    return got;
}

void expect_guards_at(source_line where, const guarded *g, const char *after) {
    const size_t size = size_of(g->type);
    char *const restored = memcpy(test_memory(g->bytes), after, g->bytes);
    for (int64_t j = 0; j < g->cols; j++)
        for (int64_t i = 0; i < g->rows; i++) {
            const int64_t position = position_in(g->where, g->rows, i, j);
            if (position < 0) continue;
            const size_t byte = g->margin + (size_t)position * size;
            memcpy(restored + byte, g->image + byte, size);
        }
    expect_same_bytes_at(where, g, restored, "a guard");
}

void expect_same_bytes_at(source_line where, const guarded *g, const char *after,
                          const char *what) {
    if (memcmp(after, g->image, g->bytes) == 0) return;
    size_t byte = 0;
    while (after[byte] == g->image[byte]) byte++;
    fail_at(where, "%s changed, %td bytes from the start of a %" PRId64 "x%" PRId64 " operand",
            what, (ptrdiff_t)byte - (ptrdiff_t)g->margin, g->rows, g->cols);
}
