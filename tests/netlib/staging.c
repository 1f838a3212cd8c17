#include "staging.h"

#include <string.h>

/* The testers' largest matrix is 66 x 65. */
enum { GUARD = 4, CAPACITY = 1 << 14 };

static blas_array(element) device;
static element sent[CAPACITY], received[CAPACITY];
static operand staged[MAX_OPERANDS];
static int64_t offsets[MAX_OPERANDS], used;

static size_t bytes(int64_t elements) { return (size_t)elements * sizeof(element); }

static void append_guard(void) {
    for (int32_t i = 0; i < GUARD; i++) sent[used++] = -1e10F;
}

element *const *stage(const char *function, storage layout, const operand operands[MAX_OPERANDS]) {
    static element *addresses[MAX_OPERANDS];
    count_call(function, layout);
    used = 0;
    append_guard();
    for (int32_t i = 0; i < MAX_OPERANDS; i++) {
        staged[i] = operands[i];
        offsets[i] = used;
        if (!staged[i].source) continue;
        if (used + staged[i].size + GUARD > CAPACITY) {
            fault("the operands are larger than the staging buffer");
            _Exit(EXIT_FAILURE);
        }
        memcpy(sent + used, staged[i].source, bytes(staged[i].size));
        used += staged[i].size;
        append_guard();
    }
    expect_success(blas_upload(context(), &device, sent, used));
    for (int32_t i = 0; i < MAX_OPERANDS; i++) addresses[i] = (element *)device.data + offsets[i];
    return addresses;
}

void unstage(cublasStatus_t status) {
    expect_success(status);
    expect_success(blas_download(context(), &device, received));
    for (int32_t i = 0; i < MAX_OPERANDS; i++) {
        const operand x = staged[i];
        if (!x.target || x.size == 0) continue;
        memcpy(x.target, received + offsets[i], bytes(x.size));
        memcpy(sent + offsets[i], x.target, bytes(x.size)); /* an output may differ */
        if (sabotage()) x.target[0] += sabotage();
    }
    if (memcmp(sent, received, bytes(used)) != 0) fault("wrote outside its outputs");
}
