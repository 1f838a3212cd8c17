#include "device.h"

#include <string.h>

enum { BYTE_MARGIN = 64, GUARD_BYTE = 0x5a };

typedef struct buffer {
    struct buffer *next;
    blas_array(int) memory;
    guarded placed; /* place_bytes sets only the margin and the image */
    bool was_fetched;
} buffer;

static buffer *buffers;

static char *start_of(const buffer *b) { return (char *)b->memory.data + b->placed.margin; }

static buffer *find_buffer(source_line where, const void *start) {
    for (buffer *b = buffers; b; b = b->next)
        if (start_of(b) == start) return b;
    fail_at(where, "%p is not the start of a placed operand", start);
}

static char *download(source_line where, buffer *b) {
    void *const image = test_memory(b->placed.bytes);
    expect_status_at(where, blas_download(gpu, &b->memory, (int *)image), CUBLAS_STATUS_SUCCESS);
    b->was_fetched = true;
    return image;
}

void *place_guarded(guarded g) {
    buffer *const b = test_memory(sizeof *b);
    *b = (buffer){.next = buffers, .placed = g};
    buffers = b;
    expect_success(blas_upload(gpu, &b->memory, (const int *)(const void *)g.image,
                               (int64_t)(g.bytes / sizeof(int))));
    return start_of(b);
}

const char *fetch_image_at(source_line where, const void *operand) {
    buffer *const b = find_buffer(where, operand);
    const char *const after = download(where, b);
    expect_guards_at(where, &b->placed, after);
    return after;
}

void *place(matrix values, layout where) { return place_guarded(guarded_matrix(values, where)); }

matrix fetch_at(source_line where, const void *operand) {
    return guarded_contents(&find_buffer(where, operand)->placed, fetch_image_at(where, operand));
}

void expect_contents_at(source_line where, const void *operand, matrix wanted) {
    const layout stored = find_buffer(where, operand)->placed.where;
    const matrix masked = block_of(wanted, 0, 0, wanted.rows, wanted.cols);
    for (int64_t j = 0; j < masked.cols; j++)
        for (int64_t i = 0; i < masked.rows; i++)
            if (position_in(stored, masked.rows, i, j) < 0) set_at(masked, i, j, 0);
    expect_close_at(where, fetch_at(where, operand), masked);
}

void expect_rest_unchanged_at(source_line where) {
    for (buffer *b = buffers; b; b = b->next)
        if (!b->was_fetched)
            expect_same_bytes_at(where, &b->placed, download(where, b), "an input");
}

void *place_bytes(const void *host, size_t bytes) {
    const size_t margin = BYTE_MARGIN, total = bytes + 2 * margin;
    char *const image = memset(test_memory(total), GUARD_BYTE, total);
    memcpy(image + margin, host, bytes);
    return place_guarded((guarded){.margin = margin, .bytes = total, .image = image});
}

const void *fetch_bytes_at(source_line where, const void *start) {
    buffer *const b = find_buffer(where, start);
    const guarded *const g = &b->placed;
    const char *const after = download(where, b);
    char *const restored = memcpy(test_memory(g->bytes), after, g->bytes);
    memcpy(restored + g->margin, g->image + g->margin, g->bytes - 2 * g->margin);
    expect_same_bytes_at(where, g, restored, "a guard");
    return after + g->margin;
}

void *item_pointers(void *batch) {
    const guarded *const g = &find_buffer(HERE, batch)->placed;
    const size_t count = (size_t)(g->cols / g->where.item_cols);
    const size_t stride = (size_t)g->where.stride * size_of(g->type);
    void **const pointers = (void **)test_memory(count * sizeof(void *));
    for (size_t k = 0; k < count; k++) pointers[k] = (char *)batch + k * stride;
    return place_bytes((const void *)pointers, count * sizeof(void *));
}

void free_device_buffers(void) {
    for (; buffers; buffers = buffers->next) (void)blas_free(gpu, &buffers->memory);
}
