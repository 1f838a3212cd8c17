#include "device.h"

#include <complex.h>
#include <inttypes.h>
#include <string.h>

enum { BATCH_MARGIN = 32, ODD_MARGIN = 35, BYTE_MARGIN = 64, GUARD_BYTE = 0x5a };

typedef struct buffer {
    struct buffer *next;
    blas_array(int) memory;
    char *first_image;    /* all of the memory, as it was placed */
    size_t bytes, margin; /* of the whole, and of the guards at each end */
    bool looked_at;
    matrix values; /* these two only where a matrix was placed */
    layout where;
} buffer;

static buffer *buffers;

static char *start_of(const buffer *b) { return (char *)b->memory.data + b->margin; }

static buffer *find_buffer(source_line where, const void *start) {
    for (buffer *b = buffers; b; b = b->next)
        if (start_of(b) == start) return b;
    fail_at(where, "%p is not the start of a placed operand", start);
}

static buffer *upload(void *image, size_t bytes, size_t margin) {
    buffer *const b = test_memory(sizeof *b);
    *b = (buffer){.next = buffers, .first_image = image, .bytes = bytes, .margin = margin};
    buffers = b;
    expect_success(
        blas_upload(gpu, &b->memory, (const int *)image, (int64_t)(bytes / sizeof(int))));
    return b;
}

static char *download(source_line where, buffer *b) {
    void *const image = test_memory(b->bytes);
    expect_status_at(where, blas_download(gpu, &b->memory, (int *)image), CUBLAS_STATUS_SUCCESS);
    b->looked_at = true;
    return image;
}

static void expect_first_bits(source_line where, const buffer *b, const char *image,
                              const char *what) {
    if (memcmp(image, b->first_image, b->bytes) == 0) return;
    size_t byte = 0;
    while (image[byte] == b->first_image[byte]) byte++;
    fail_at(where, "%s changed, %td bytes from the start of a %" PRId64 "x%" PRId64 " operand",
            what, (ptrdiff_t)byte - (ptrdiff_t)b->margin, b->values.rows, b->values.cols);
}

static int64_t extent_of(matrix values, layout where) {
    /* A kernel may load all of a band's array, or a triangle's square, and mask afterwards. */
    int64_t extent =
        where.item_cols ? values.cols / where.item_cols * where.stride : values.cols * where.ld;
    for (int64_t j = 0; j < values.cols; j++)
        for (int64_t i = 0; i < values.rows; i++) {
            const int64_t position = position_in(where, values.rows, i, j);
            if (position >= extent) extent = position + 1;
        }
    return extent;
}

void *place(matrix values, layout where) {
    const size_t size = size_of(values.type);
    const int64_t margin = where.item_cols ? BATCH_MARGIN : ODD_MARGIN;
    const int64_t length = extent_of(values, where) + 2 * margin;
    void *const image = test_memory((size_t)length * size);

    /* Finite, because scaling or adding to a NaN can leave its bits as they were. */
    for (int64_t k = 0; k < length; k++)
        store_number(values.type, image, k, (long double)(1000 + k) * (1e4L - 2e4L * I));
    for (int64_t j = 0; j < values.cols; j++)
        for (int64_t i = 0; i < values.rows; i++) {
            const int64_t position = position_in(where, values.rows, i, j);
            if (position >= 0)
                store_number(values.type, image, margin + position, at(values, i, j));
        }

    buffer *const b = upload(image, (size_t)length * size, (size_t)margin * size);
    b->values = values;
    b->where = where;
    return start_of(b);
}

matrix fetch_at(source_line where, const void *operand) {
    buffer *const b = find_buffer(where, operand);
    const matrix got = zero_matrix(b->values.type, b->values.rows, b->values.cols);
    const size_t size = size_of(got.type);
    const char *const image = download(where, b);
    char *const guards = memcpy(test_memory(b->bytes), image, b->bytes);

    for (int64_t j = 0; j < got.cols; j++)
        for (int64_t i = 0; i < got.rows; i++) {
            const int64_t position = position_in(b->where, got.rows, i, j);
            if (position < 0) continue;
            const size_t byte = b->margin + (size_t)position * size;
            set_at(got, i, j, load_number(got.type, image + byte, 0));
            memcpy(guards + byte, b->first_image + byte, size);
        }
    expect_first_bits(where, b, guards, "a guard");
    return got;
}

void expect_contents_at(source_line where, const void *operand, matrix wanted) {
    const layout stored = find_buffer(where, operand)->where;
    const matrix masked = block_of(wanted, 0, 0, wanted.rows, wanted.cols);
    for (int64_t j = 0; j < masked.cols; j++)
        for (int64_t i = 0; i < masked.rows; i++)
            if (position_in(stored, masked.rows, i, j) < 0) set_at(masked, i, j, 0);
    expect_close_at(where, fetch_at(where, operand), masked);
}

void expect_rest_unchanged_at(source_line where) {
    for (buffer *b = buffers; b; b = b->next)
        if (!b->looked_at) expect_first_bits(where, b, download(where, b), "an input");
}

void *place_bytes(const void *host, size_t bytes) {
    const size_t margin = BYTE_MARGIN, total = bytes + 2 * margin;
    char *const image = memset(test_memory(total), GUARD_BYTE, total);
    memcpy(image + margin, host, bytes);
    return start_of(upload(image, total, margin));
}

const void *fetch_bytes_at(source_line where, const void *start) {
    buffer *const b = find_buffer(where, start);
    const char *const image = download(where, b);
    char *const guards = memcpy(test_memory(b->bytes), image, b->bytes);
    memcpy(guards + b->margin, b->first_image + b->margin, b->bytes - 2 * b->margin);
    expect_first_bits(where, b, guards, "a guard");
    return image + b->margin;
}

void *item_pointers(void *batch) {
    const buffer *const b = find_buffer(HERE, batch);
    const size_t count = (size_t)(b->values.cols / b->where.item_cols);
    const size_t stride = (size_t)b->where.stride * size_of(b->values.type);
    void **const pointers = (void **)test_memory(count * sizeof(void *));
    for (size_t k = 0; k < count; k++) pointers[k] = (char *)batch + k * stride;
    return place_bytes((const void *)pointers, count * sizeof(void *));
}

void free_device_buffers(void) {
    for (; buffers; buffers = buffers->next) (void)blas_free(gpu, &buffers->memory);
}
