#include "tally.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_ROUTINES = 64, FAULTS_SHOWN = 3, EXIT_SKIPPED = 77 };

typedef struct {
    const char *symbol;
    storage layout;
    int64_t calls, faults;
} tally;

static tally tallies[MAX_ROUTINES];
static tally *current;
static blas_ctx *shared_context;

static const char *const layout_names[] = {[BY_COLUMNS] = "column-major", [BY_ROWS] = "row-major"};

static void write_tallies(void) {
    FILE *file = fopen("calls.txt", "w");
    if (!file) _Exit(EXIT_FAILURE);
    for (const tally *t = tallies; t->symbol; t++)
        fprintf(file, "%s %s %" PRId64 " %" PRId64 "\n", t->symbol, layout_names[t->layout],
                t->calls, t->faults);
    fclose(file);
}

static void close_down(void) {
    expect_success(blas_check(shared_context));
    blas_destroy(shared_context);
    write_tallies();
}

static bool gpu_is_missing(void) {
#ifdef TGBLAS_HOST
    return false;
#else
    int devices = 0;
    return cudaGetDeviceCount(&devices) != cudaSuccess || devices == 0;
#endif
}

blas_ctx *context(void) {
    if (shared_context) return shared_context;
    if (gpu_is_missing()) _Exit(EXIT_SKIPPED);
    shared_context = blas_create(NULL);
    if (blas_check(shared_context) != CUBLAS_STATUS_SUCCESS || atexit(close_down) != 0) {
        fprintf(stderr, "adapter: cannot start: %s\n", blas_message(shared_context));
        _Exit(EXIT_FAILURE);
    }
    return shared_context;
}

void count_call(const char *function, storage layout) {
    const char *symbol = function + strlen("adapter_");
    current = tallies;
    while (current->symbol && (current->symbol != symbol || current->layout != layout)) current++;
    if (current == &tallies[MAX_ROUTINES - 1]) abort(); /* the last entry ends the list */
    current->symbol = symbol;
    current->layout = layout;
    current->calls++;
}

void fault(const char *what) {
    if (current->faults++ < FAULTS_SHOWN)
        fprintf(stderr, "adapter: %s %s call %" PRId64 ": %s\n", current->symbol,
                layout_names[current->layout], current->calls, what);
}

void expect_success(cublasStatus_t status) {
    if (status != CUBLAS_STATUS_SUCCESS) fault(blas_message(shared_context));
}

int8_t sabotage(void) {
    static int8_t offset = -1;
    if (offset < 0) offset = getenv("ADAPTER_BROKEN") ? 1 : 0;
    return offset;
}
