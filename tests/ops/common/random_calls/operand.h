/* Declaring a case's operands, and reading and writing their entries. */
#ifndef TESTS_OPS_COMMON_RANDOM_CALLS_OPERAND_H
#define TESTS_OPS_COMMON_RANDOM_CALLS_OPERAND_H

#include "test_case.h"

/* Random values behind a random view. */
operand *add_operand(test_case *t, const char *name, int64_t rows, int64_t cols, int64_t count,
                     int32_t traits);

/* A batch of the case's count, or sometimes for an input one matrix that is shared. */
operand *add_matrix(test_case *t, const char *name, int64_t rows, int64_t cols, int32_t traits);
operand *add_vector(test_case *t, const char *name, int64_t n, int32_t traits);

/* Passes the identical view as a second argument. */
const operand *add_alias(test_case *t, const char *name, const operand *same);

/* random_values.c */
void draw_entries(const test_case *t, const operand *x);

size_t entry_size(const operand *x);
bool is_stored(const operand *x, int64_t row, int64_t col);
/* A symmetric operand with no mark, of which an output has both triangles written. */
bool is_unmarked(const operand *x);
int64_t position_of(const operand *x, int64_t row, int64_t col, int64_t item);

/* As seen through the view. `memory` is x->before or x->after. */
exact get_entry(const operand *x, const unsigned char *memory, int64_t row, int64_t col,
                int64_t item);
void set_entry(const operand *x, int64_t row, int64_t col, int64_t item, exact value);

#define FOR_EACH_ENTRY(x, row, col, item)                                                          \
    for (int64_t item = 0; item < (x)->count; item++)                                              \
        for (int64_t col = 0; col < (x)->cols; col++)                                              \
            for (int64_t row = 0; row < (x)->rows; row++)

#endif
