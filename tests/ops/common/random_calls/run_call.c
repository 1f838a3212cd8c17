/* Moves a case's operands to the device and back, and looks for stray writes. */
#include "test_case.h"

#include <inttypes.h>
#include <string.h>

#include "harness_calls.h"
#include "huge_strides.h"
#include "operand.h"

enum { ALIGNMENT = 256 };

static size_t bytes_of(const operand *x) { return (size_t)x->size * entry_size(x); }

static unsigned char *copy_of(const operand *x) {
    return memcpy(case_memory(x->size, entry_size(x)), x->before, bytes_of(x));
}

static void expect_no_stray_write(const test_case *t, const operand *x) {
    const size_t size = entry_size(x);
    unsigned char *allowed = x->before;
    if (x->traits & VIEW_OUTPUT && !t->refused) {
        allowed = copy_of(x);
        FOR_EACH_ENTRY(x, row, col, item) {
            const size_t at = (size_t)position_of(x, row, col, item) * size;
            if (is_stored(x, row, col) || is_unmarked(x)) memcpy(allowed + at, x->after + at, size);
        }
    }
    if (memcmp(allowed, x->after, bytes_of(x)) == 0) return;
    size_t at = 0;
    while (allowed[at] == x->after[at]) at++;
    fail_case(t,
              "the element %" PRId64
              " places from the pointer of %s changed, but is no part of an output",
              (int64_t)(at / size) - x->start, x->name);
}

void run_call(test_case *t) {
    size_t offsets[MAX_OPERANDS] = {0}, bytes = 0;
    for (int32_t i = 0; i < t->operands; i++) {
        offsets[i] = bytes;
        bytes += (bytes_of(&t->operand[i]) / ALIGNMENT + 1) * ALIGNMENT;
    }
    const int64_t words = (int64_t)(bytes / sizeof(int64_t));
    int64_t *image = case_memory(words, sizeof(int64_t));
    for (int32_t i = 0; i < t->operands; i++) {
        operand *x = &t->operand[i];
        x->after = x->traits & IS_ON_HOST
                       ? copy_of(x)
                       : memcpy((unsigned char *)image + offsets[i], x->before, bytes_of(x));
    }

    unsigned char *on_device = upload_operands(image, words);
    if (!on_device) fail_case(t, "the upload failed: %s", last_message());
    for (int32_t i = 0; i < t->operands; i++) {
        operand *x = &t->operand[i];
        x->pointer = (x->traits & IS_ON_HOST ? x->after : on_device + offsets[i]) +
                     (size_t)x->start * entry_size(x);
        if (t->sizes == SIZES_HUGE_STRIDES) spread_operand(t, x, false);
    }
    set_precision((int32_t)t->precision);
    const bool succeeded = t->routine->call(t);
    set_precision(IN_FULL);
    t->refused = !succeeded && t->sizes == SIZES_HUGE_STRIDES &&
                 strstr(last_message(), "host back end's integers");
    if (!succeeded && !t->refused) fail_case(t, "the call failed: %s", last_message());

    /* What a call returns to the host must be there before anything else waits. */
    for (int32_t i = 0; i < t->operands; i++) {
        operand *x = &t->operand[i];
        if (x->traits & IS_ON_HOST) x->after = memcpy(copy_of(x), x->after, bytes_of(x));
    }
    if (!download_operands(image))
        fail_case(t, "the download after the call failed: %s", last_message());
    for (operand *x = t->operand; x < t->operand + t->operands; x++) {
        if (x->spread_view.length) spread_operand(t, x, true);
        expect_no_stray_write(t, x);
    }
}
