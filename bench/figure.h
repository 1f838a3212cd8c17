/* How bench/compare gets its figures from the programs that print text and no rows of JSON.
 *   BENCH_FIGURES  a file, to which each figure adds a line of JSON
 *   BENCH_ONLY     names, each between two |. A long survey measures no other figures. */
#ifndef BENCH_FIGURE_H
#define BENCH_FIGURE_H

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FIGURE_NAME = 96 }; /* bytes */

static inline bool is_wanted(const char *name) {
    const char *only = getenv("BENCH_ONLY");
    char entry[FIGURE_NAME + 2];
    (void)snprintf(entry, sizeof entry, "|%s|", name);
    return !only || strstr(only, entry);
}

/* Times are in seconds. `cublas` is 0 where no raw call took turns with tgblas. */
static inline void keep_figure(const char *name, double tgblas, double cublas) {
    const char *path = getenv("BENCH_FIGURES");
    if (!path) return;
    FILE *file = fopen(path, "a");
    if (file)
        fprintf(file, "{\"name\": \"%s\", \"tgblas\": %.6g, \"cublas\": %.6g}\n", name, tgblas,
                cublas);
    if (file && !fclose(file)) return;
    perror(path);
    exit(1);
}

#endif
