/* The model of a view: the chain of public macros that make it, one for each step. The model holds
 * no strides, so it is independent of the library's. To find an entry it maps the indices back
 * through the steps, as the manual defines each macro. */
#ifndef TESTS_OPS_COMMON_RANDOM_CALLS_VIEW_CHAIN_H
#define TESTS_OPS_COMMON_RANDOM_CALLS_VIEW_CHAIN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum {
    STEP_VECTOR,
    STEP_COL_MAJOR,
    STEP_ROW_MAJOR, /* one of these three comes first */
    STEP_BLOCK,
    STEP_ROW,
    STEP_COL,
    STEP_DIAG,
    STEP_SLICE,
    STEP_REVERSED,
    STEP_FLAT,
    STEP_TRANSPOSED,
    STEP_ADJOINT,
    STEP_BATCH,
    STEP_ITEM,
    STEP_LOWER,
    STEP_UPPER,
    STEP_UNIT,
    STEP_READONLY
} step_kind;

typedef struct {
    step_kind kind;
    int64_t arg[4];     /* the macro's arguments after the pointer or the view */
    int64_t rows, cols; /* of the view that it gives */
    bool along_row;     /* it slices or reverses a row */
} step;

enum { MAX_STEPS = 20 };

typedef struct {
    step steps[MAX_STEPS];
    int32_t length;
    int64_t rows, cols, count;
} view_chain;

typedef struct {
    int64_t position; /* in elements from the pointer */
    bool conjugated;
    bool outside; /* of the marked triangle */
    bool unit;
} location;

/* Indices past the shape continue its pattern. */
location locate(const view_chain *r, int64_t row, int64_t col, int64_t item);

/* The lowest and highest position in the view, and 0 for an empty one. */
typedef struct {
    int64_t lowest, highest;
} reach;
reach reach_of(const view_chain *r);

/* As "col_major(4, 3, 0).block(1, 0, 2, 2).adjoint()". */
void format_view_chain(const view_chain *r, char *text, size_t room);

/* What a routine allows of a view. */
enum {
    VIEW_OUTPUT = 1,     /* writable, not conjugated, and no element twice */
    VIEW_DISTINCT = 2,   /* no element twice, though the batch may repeat whole matrices */
    VIEW_SYMMETRIC = 4,  /* may be marked as a triangle */
    VIEW_TRIANGULAR = 8, /* is marked as a triangle, and perhaps as unit */
    VIEW_TIGHT = 16      /* column after column and matrix after matrix, with no gaps */
};

view_chain random_view(int64_t rows, int64_t cols, int64_t count, int32_t rules);

#endif
