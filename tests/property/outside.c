#include "outside.h"

#include "support/harness.h"

static blas_array(int64_t) arena;

void *upload_arena(const int64_t *words, int64_t count) {
    return blas_upload(gpu, &arena, words, count) == CUBLAS_STATUS_SUCCESS ? arena.data : NULL;
}

bool download_arena(int64_t *words) {
    return blas_download(gpu, &arena, words) == CUBLAS_STATUS_SUCCESS;
}

const char *last_message(void) { return blas_message(gpu); }

void print_line(const char *text) { print_error("%s\n", text); }

void fail_test(const char *text) { fail_at(HERE, "%s", text); }
