/* Sizes by class. Tiny ones find mistakes of layout; the others reach blocked and batched kernels,
 * and are as large as the reference can check in milliseconds. */
#include "test_case.h"

#include <string.h>

#include "support/random.h"

enum {
    MAX_LENGTH = 120000,
    MAX_DIMENSION = 300,
    MAX_SMALL_DIMENSION = 17,
    MAX_COUNT = 4000,
    MAX_BATCH_ENTRIES = 20000,
    MAX_WORK = 400000
};

static int64_t *size_named(test_case *t, char letter) {
    return letter == 'm' ? &t->m : letter == 'n' ? &t->n : &t->k;
}

static int64_t work_of(test_case *t, const char *loops) {
    int64_t work = 1;
    for (const char *letter = loops; *letter; letter++) work *= *size_named(t, *letter);
    return work;
}

static int64_t tiny_size(void) { return one_in(14) ? 0 : one_in(6) ? 1 : between(2, 7); }

static void draw_large(test_case *t, const char *loops) {
    const int64_t depth = (int64_t)strlen(loops);
    t->count = 1;
    if (depth == 1) {
        t->m = between(1000, MAX_LENGTH);
        if (!one_in(4)) t->m |= 1;
        return;
    }
    for (const char *letter = loops; *letter; letter++)
        *size_named(t, *letter) = between(MAX_SMALL_DIMENSION + 1, MAX_DIMENSION);
    /* Only one dimension shrinks to fit MAX_WORK, so that the others stay large. */
    int64_t *shrinking = size_named(t, loops[between(0, depth - 1)]);
    while (work_of(t, loops) > MAX_WORK) *shrinking = *shrinking * 7 / 8;
}

static void draw_many(test_case *t, const char *loops) {
    const bool square = one_in(2);
    t->m = between(1, MAX_SMALL_DIMENSION);
    t->n = square ? t->m : between(1, MAX_SMALL_DIMENSION);
    t->k = square ? t->m : between(1, MAX_SMALL_DIMENSION);
    const int64_t side = larger(t->m, larger(t->n, t->k));
    const int64_t most = smaller(MAX_COUNT, MAX_BATCH_ENTRIES / (loops[1] ? side * side : t->m));
    t->count = between(most / 2, most);
}

static void draw_batch(test_case *t, const char *loops, int64_t least, int64_t most) {
    for (const char *letter = "mnk"; *letter; letter++)
        *size_named(t, *letter) = between(1, one_in(3) ? 6 : most);
    *size_named(t, loops[0]) = between(least, most);
    if (one_in(4)) t->m = t->n = t->k = most;
    t->count =
        between(2, larger(5, smaller(70, MAX_WORK / (one_in(4) ? 2 : 20) / work_of(t, loops))));
}

/* The long size is one that the loops do not repeat. */
static void draw_long(test_case *t, const char *loops) {
    draw_batch(t, loops, 1, 32);
    t->count = one_in(4) ? 2 : 1;
    const int64_t depth = (int64_t)strlen(loops), repeated = loops[0] == loops[1] ? 2 : 0;
    if (depth == repeated) return;
    int64_t *size = size_named(t, loops[between(repeated, depth - 1)]);
    *size = 1;
    *size = between(65, smaller(20000, MAX_WORK / work_of(t, loops)));
}

static int64_t beside(int64_t threshold) { return threshold - between(0, 1); }

/* Sizes at, or one below, the library's dispatch thresholds. */
static void draw_edge(test_case *t, const char *loops) {
    t->count = 1;
    if (!loops[1]) {
        t->m = beside(one_in(8) ? (4 << 20) / (int64_t)size_of(t->routine->type) : 4096);
    } else if (strcmp(loops, "mm") == 0) {
        t->m = beside(129);
    } else if (strcmp(loops, "mmn") == 0) {
        t->m = beside(one_in(2) ? 65 : one_in(2) ? 33 : MAX_SMALL_DIMENSION);
    } else if (strcmp(loops, "mmk") == 0) {
        t->k = beside(one_in(2) ? 1024 : 4096);
    } else {
        t->m = beside(MAX_SMALL_DIMENSION);
        t->count = beside(one_in(2) ? 256 : 2);
    }
}

void draw_sizes(test_case *t, const char *loops) {
    t->m = tiny_size();
    t->n = tiny_size();
    t->k = tiny_size();
    t->count = one_in(30) ? 0 : one_in(3) ? between(2, 4) : 1;
    if (t->sizes == SIZES_LARGE) draw_large(t, loops);
    if (t->sizes == SIZES_EDGE) draw_edge(t, loops);
    if (t->sizes == SIZES_MANY) draw_many(t, loops);
    if (t->sizes == SIZES_SMALL) draw_batch(t, loops, 1, one_in(2) ? 16 : 32);
    if (t->sizes == SIZES_MEDIUM) draw_batch(t, loops, 33, one_in(2) ? 33 : 50);
    if (t->sizes == SIZES_LONG) draw_long(t, loops);
}
