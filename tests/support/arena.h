/* Host allocations that are all freed at once. A zeroed arena is empty. */
#ifndef TESTS_SUPPORT_ARENA_H
#define TESTS_SUPPORT_ARENA_H

#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct arena_block {
    struct arena_block *next;
    max_align_t bytes[];
} arena_block;

typedef struct {
    arena_block *blocks;
} arena;

/* Zeroed memory. Ends the program if there is none. */
static inline void *arena_allocate(arena *a, size_t bytes) {
    arena_block *const block = calloc(1, sizeof *block + bytes);
    if (!block) {
        (void)fprintf(stderr, "no host memory for %zu bytes\n", bytes);
        abort();
    }
    block->next = a->blocks;
    a->blocks = block;
    return block->bytes;
}

static inline void arena_free(arena *a) {
    while (a->blocks) {
        arena_block *const next = a->blocks->next;
        free(a->blocks);
        a->blocks = next;
    }
}

#endif
