#include "pattern.h"

#include <complex.h>
#include <math.h>
#include <stdlib.h>

enum { MARGIN = 256, GUARD = 0x5a };

static struct {
    blas_array(int) memory;
    size_t start, bytes;
} slots[SLOTS];

/* One buffer serves every slot, because fresh pages cost more than the checks do. */
static char *host_image(size_t bytes) {
    static char *image;
    static size_t capacity;
    if (bytes <= capacity) return image;
    free(image);
    image = malloc(bytes);
    capacity = image ? bytes : 0;
    if (!image) fail_at(HERE, "no host memory for %zu bytes", bytes);
    return image;
}

pattern *constant_pattern(number_type type, int64_t n, exact value) {
    pattern *const p = test_memory(sizeof *p);
    p->type = type;
    p->n = n;
    for (int32_t i = 0; i < PERIOD; i++) p->period[i] = round_to(type, value);
    return p;
}

pattern *random_pattern(number_type type, int64_t n) {
    static const long double parts[] = {1, 2, -1, -2};
    pattern *const p = constant_pattern(type, n, 0);
    for (int32_t i = 0; i < PERIOD; i++) {
        const uint64_t bits = random_bits();
        p->period[i] = round_to(type, parts[bits % 4] + parts[bits / 4 % 4] * I);
    }
    return p;
}

exact slice_dot(pattern_slice x, pattern_slice y, int64_t n, bool conjugate_y) {
    exact sum = 0;
    for (int64_t i = 0; i < n && i < PERIOD; i++) {
        const int64_t repeats = (n - i + PERIOD - 1) / PERIOD;
        const exact a = element_of(x.of, x.first + i * x.step),
                    b = element_of(y.of, y.first + i * y.step);
        sum += (long double)repeats * a * (conjugate_y ? conjl(b) : b);
    }
    return sum;
}

static void store_period(const pattern *p, void *to) {
    for (int64_t i = 0; i < PERIOD && i < p->n; i++) store_number(p->type, to, i, p->period[i]);
}

void *place_pattern(int32_t slot, const pattern *p, int64_t offset) {
    const size_t size = size_of(p->type), start = MARGIN + (size_t)offset * size,
                 bytes = (size_t)p->n * size, total = start + bytes + MARGIN;
    char *const image = host_image(total), *const elements = image + start;
    memset(image, GUARD, start);
    store_period(p, elements);
    for (size_t done = PERIOD * size; done < bytes; done *= 2)
        memcpy(elements + done, elements, done < bytes - done ? done : bytes - done);
    memset(elements + bytes, GUARD, MARGIN);

    expect_success(blas_upload(gpu, &slots[slot].memory, (const int *)(void *)image,
                               (int64_t)(total / sizeof(int))));
    slots[slot].start = start;
    slots[slot].bytes = bytes;
    return (char *)slots[slot].memory.data + start;
}

void set_element(number_type type, void *device, int64_t i, exact value) {
    const int64_t words = (int64_t)(size_of(type) / sizeof(int));
    int *const host = test_memory(size_of(type));
    store_number(type, host, 0, value);
    expect_success(blas_put(gpu, blas_vector((int *)device + i * words, words, 1),
                            blas_vector(host, words, 1)));
}

const void *fetch_slot_at(source_line where, int32_t slot) {
    const size_t start = slots[slot].start, end = start + slots[slot].bytes;
    char *const image = memset(host_image(end + MARGIN), 0, end + MARGIN);
    expect_status_at(where, blas_download(gpu, &slots[slot].memory, (int *)(void *)image),
                     CUBLAS_STATUS_SUCCESS);
    for (size_t byte = 0; byte < end + MARGIN; byte = byte + 1 == start ? end : byte + 1)
        if (image[byte] != GUARD)
            fail_at(where, "a guard changed, %td bytes from the start of an operand of %zu bytes",
                    (ptrdiff_t)byte - (ptrdiff_t)start, end - start);
    return image + start;
}

static bool has_nan(exact value) { return isnan(creall(value)) || isnan(cimagl(value)); }

void expect_element_at(source_line where, number_type type, const void *host, int64_t i,
                       exact wanted) {
    const exact got = load_number(type, host, i);
    if (got == wanted || (has_nan(got) && has_nan(wanted))) return;
    fail_at(where, "element %" PRId64 " is %.17Lg%+.17Lgi, wanted %.17Lg%+.17Lgi", i, creall(got),
            cimagl(got), creall(wanted), cimagl(wanted));
}

void expect_pattern_at(source_line where, int32_t slot, const pattern *wanted) {
    const char *const got = fetch_slot_at(where, slot);
    const size_t size = size_of(wanted->type);
    for (int64_t first = 0; first < wanted->n; first += PERIOD) {
        const int64_t run = wanted->n - first < PERIOD ? wanted->n - first : PERIOD;
        if (first && memcmp(got + (size_t)first * size, got, (size_t)run * size) == 0) continue;
        for (int64_t i = 0; i < run; i++)
            expect_element_at(where, wanted->type, got, first + i, wanted->period[i]);
    }
}
