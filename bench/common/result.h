/* A measured figure, and the line of JSON that every benchmark prints for it. */
#ifndef BENCH_RESULT_H
#define BENCH_RESULT_H

#include <stdbool.h>
#include <stdint.h>

enum { MAX_DETAILS = 8, MAX_NAME = 128 };

/* A field that is zero or NULL is left out of the row. */
typedef struct {
    /* Together these make the figure's name, such as "syrk D row-major n=256 k=1024", which
     * must be unique in its group. */
    const char *operation;
    const char *type; /* S, D, C, Z, half, bfloat16, fp8 or int8 */
    const char *variant;
    int64_t n, k, count;

    bool correct;
    double seconds;       /* for one call through tgblas */
    const char *baseline; /* what else does the same work, such as "cuBLAS" */
    double baseline_seconds;
    double roofline_seconds; /* the least that the call's memory traffic or arithmetic allows */

    const char *family; /* the section of the heat map */
    struct {
        const char *key;
        double value;
    } details[MAX_DETAILS];
} result;

void add_detail(result *r, const char *key, double value);

/* Prints the row. If BENCH_PROGRESS is set, it also prints a short line to stderr. A wrong answer
 * makes the program fail when its group ends. */
void report(const result *r);

/* Whether to measure the figure with this name. A group of many figures asks before it does any
 * work for one. The arguments after the group's name narrow the choice: operations, types and
 * layouts, of which a kind that is left out means all. So do two variables, for bench/compare:
 *   BENCH_SAMPLE  N, to take one figure in N. A hash of the name decides, so every run agrees.
 *   BENCH_ONLY    a file of the names to take, one to a line */
bool is_selected(const result *r);

/* The numbers among the arguments, or `defaults` if there are none. Both lists end with 0. */
const int64_t *sizes_or(const int64_t *defaults);

/* The first and last calls of main. end_group returns the exit status: a failure if an answer was
 * wrong, an argument meant nothing to the group, or the arguments left nothing to measure. */
void begin_group(const char *name, char *const *arguments);
int end_group(void);

#endif
