/* Refuses formulas whose shapes match but that could mean two things, such as a 1-D array added to
 * a square matrix; docs/formulas.md lists them. Each expression carries a tgblas_usage, which
 * summarises the operands and positions that it uses, and the checks here read that. */
#ifndef TGBLAS_OPS_FORMULA_CHECK_AMBIGUITY_H
#define TGBLAS_OPS_FORMULA_CHECK_AMBIGUITY_H

#include "dag.h"
#include "lexer.h"
#include "random.h"

/* The first two flags take two bits each: shift them by 0 for row(), and by 1 for col(). */
enum {
    TGBLAS_USES_POSITION = 1,
    TGBLAS_REDUCES_POSITION = 4,    /* a row_ reduction uses row(), or a col_ one col() */
    TGBLAS_USES_SHAPED = 16,        /* a row, a column or a matrix, but not a 1-D array */
    TGBLAS_USES_1X1 = 32,           /* a 1x1 array or view, but not a 1-D array */
    TGBLAS_USES_TWO_AXES = 64,      /* a matrix, row(), col(), or a row_ or col_ reduction */
    TGBLAS_USES_RANDOM = 128,       /* a random call, outside any reduction or running sum */
    TGBLAS_USES_SCAN = 256,         /* a running sum, outside any reduction */
    TGBLAS_USES_FREE_ROW_SCAN = 512 /* such a row_cumsum whose length the output will decide */
};

/* All but `flags` are sets of operands, with bit i for operand i. */
typedef struct {
    uint16_t arrays;      /* those read element by element, outside any reduction */
    uint16_t unoriented;  /* 1-D arrays not yet combined with a row or a matrix */
    uint16_t col_reduced; /* matrices that its col_ reductions read */
    uint16_t broadcast;   /* 1-D arrays first combined with the result of such a reduction */
    uint16_t reduced;     /* the vectors that a TGBLAS_REDUCES_POSITION reduction runs along */
    uint16_t flags;
} tgblas_usage;

/* The operands in `set` that vary along exactly `axes`, ignoring the batch: 1 selects the columns,
 * 2 the rows, and 3 the matrices. */
TGBLAS_COLD uint32_t tgblas_operands_along(const tgblas_bindings *b, uint32_t set, uint8_t axes) {
    for (int32_t i = 0; i < b->count; i++)
        if ((tgblas_varying_axes(b->signatures[i].shape) & 3) != axes) set &= ~(1U << i);
    return set;
}

TGBLAS_COLD tgblas_usage tgblas_usage_of(const tgblas_signature *signature, int32_t operand) {
    const uint8_t axes = tgblas_varying_axes(signature->shape) & 3;
    const bool is_array = !(signature->kind & (+TGBLAS_POINTER | TGBLAS_NUMBER)),
               is_1d = signature->flags & TGBLAS_IS_1D,
               is_matrix = axes == 3 || signature->flags & TGBLAS_TRIANGLE;
    const int32_t shape = !is_array || is_1d ? 0 : axes ? TGBLAS_USES_SHAPED : TGBLAS_USES_1X1;
    tgblas_usage usage = TGBLAS_ZEROED;
    usage.arrays = (uint16_t)(is_array << operand);
    usage.unoriented = (uint16_t)((is_1d && axes) << operand);
    usage.flags = (uint16_t)(shape | is_matrix * TGBLAS_USES_TWO_AXES);
    return usage;
}

/* Merges an argument's usage into that of an elementwise result with that shape. */
static inline void tgblas_merge_usage(tgblas_usage *into, tgblas_usage from,
                                      tgblas_sym_shape shape) {
    const bool has_columns = shape.dim[1] != TGBLAS_SIZE_ONE && shape.dim[1] != TGBLAS_SIZE_FREE;
    into->arrays |= from.arrays;
    into->unoriented |= from.unoriented;
    into->col_reduced |= from.col_reduced;
    into->broadcast |= from.broadcast;
    if (has_columns && into->col_reduced) into->broadcast |= into->unoriented;
    if (has_columns) into->unoriented = 0;
    into->reduced |= from.reduced;
    into->flags |= from.flags;
}

/* Refuses a 1-D array that is combined with a square matrix, which it fits both as a row and as a
 * column. `other` and `other_arrays` are the shape and the arrays of the other argument. This
 * includes gain * col_mean(A) * A, whose first product only looks like an outer product. */
TGBLAS_COLD void tgblas_check_orientation(tgblas_dag *dag, const tgblas_bindings *b,
                                          tgblas_usage usage, tgblas_sym_shape other,
                                          uint32_t other_arrays) {
    const uint32_t vectors =
        usage.unoriented | (usage.col_reduced & other_arrays ? usage.broadcast : 0U);
    if (!vectors || other.dim[0] != other.dim[1] || other.dim[0] <= TGBLAS_SIZE_FREE) return;
    const int64_t n = b->size_of_class[other.dim[0]];
    TGBLAS_SHAPE_ERROR(dag, "size it as n, 1 for a value for each row, or as 1, n for each column",
                       "'%s' is a 1-D array, so it fits a %" PRId64 "x%" PRId64
                       " matrix either way",
                       dag->names[TGBLAS_TRAILING_ZEROS(vectors)], n, n);
}

/* Checks the argument of the reduction `name` along `axes`, and returns the result's usage. */
TGBLAS_COLD tgblas_usage tgblas_reduced_usage(tgblas_dag *dag, const tgblas_bindings *b,
                                              tgblas_token name, tgblas_usage usage, uint8_t axes) {
    const uint32_t columns = tgblas_operands_along(b, usage.arrays, 1),
                   rows = tgblas_operands_along(b, usage.arrays, 2);
    const int32_t first = TGBLAS_TRAILING_ZEROS((columns ? columns : usage.arrays) | 1U << 15);
    if (axes == 3 && columns && rows && !(usage.flags & TGBLAS_USES_TWO_AXES))
        TGBLAS_PARSE_ERROR_WITH_HINT(
            dag,
            "to pair their elements, pass one with blas_transposed; for a table, write "
            "as in sum(row_sum(a * b))",
            "'%.*s' has the column '%s', %" PRId64 "x1, and the row '%s', 1x%" PRId64, name.length,
            name.start, dag->names[first], b->views[first].rows,
            dag->names[TGBLAS_TRAILING_ZEROS(rows)], b->views[TGBLAS_TRAILING_ZEROS(rows)].cols);
    /* Beside a longer 1-D array, a 1x1 operand is a scalar, unless col() runs along it. */
    const bool has_short_row =
        usage.flags & TGBLAS_USES_1X1 && (!columns || usage.flags & TGBLAS_USES_POSITION << 1);
    if (axes == 2 && usage.arrays && !(usage.flags & TGBLAS_USES_SHAPED) && !has_short_row)
        TGBLAS_PARSE_ERROR_WITH_HINT(
            dag, "drop row_ to reduce all of it, or size it as 1, n",
            "'%s' is a 1-D array of %" PRId64 ", so each row of '%.*s' has one element",
            dag->names[first], b->views[first].rows, name.length, name.start);

    /* Reducing an axis clears the flags for that axis. */
    const int32_t kept = axes ^ 3, positions = usage.flags & kept * TGBLAS_USES_POSITION,
                  earlier = usage.flags & kept * TGBLAS_REDUCES_POSITION;
    tgblas_usage result = TGBLAS_ZEROED;
    if (axes == 1)
        result.col_reduced =
            (uint16_t)(usage.col_reduced | tgblas_operands_along(b, usage.arrays, 3));
    result.reduced =
        (uint16_t)((positions ? (axes == 2 ? rows : columns) : 0) | (earlier ? usage.reduced : 0));
    const int32_t shape_flags =
        kept ? (usage.flags & (TGBLAS_USES_SHAPED | TGBLAS_USES_1X1)) | TGBLAS_USES_TWO_AXES
             : usage.flags & TGBLAS_USES_TWO_AXES;
    result.flags =
        (uint16_t)(positions | earlier | positions * TGBLAS_REDUCES_POSITION | shape_flags);
    return result;
}

/* Sampling from a distribution compares its running sum with one random number. A random call there
 * would give each element of the sum another. */
TGBLAS_COLD void tgblas_check_comparison(tgblas_dag *dag, tgblas_usage a, tgblas_usage b) {
    if ((a.flags & TGBLAS_USES_SCAN && b.flags & TGBLAS_USES_RANDOM) ||
        (b.flags & TGBLAS_USES_SCAN && a.flags & TGBLAS_USES_RANDOM))
        TGBLAS_PARSE_ERROR_WITH_HINT(
            dag, "first assign the random numbers to an operand of the shape that you mean",
            "each element of the running sum would be compared with another random number");
}

/* A let can carry one random call into places of different shapes. Refuses a call that is a single
 * number along some axis in one place and varies along it in another. `locations` has each call's.
 */
TGBLAS_COLD void tgblas_check_random_shapes(tgblas_dag *dag, const int32_t *roots,
                                            int32_t root_count, const char *const *locations) {
    uint8_t varying_of_call[TGBLAS_MAX_RANDOM_CALLS] = {0}; /* its axes, and 8; or 0 if not seen */
    for (int32_t i = 0; i < root_count; i++) {
        tgblas_mark_used(dag, roots[i], false);
        for (int32_t n = 1; n <= roots[i]; n++) {
            const tgblas_instr *instr = &dag->nodes[n].instr;
            if (!dag->node_map[n] || instr->op != TGBLAS_IR_RANDOM) continue;
            uint8_t varying = 8;
            for (int32_t axis = 0; axis < 3; axis++)
                if (dag->nodes[instr->in[axis]].instr.op == TGBLAS_IR_POSITION)
                    varying |= (uint8_t)(1 << axis);
            if (varying_of_call[instr->bits] && varying_of_call[instr->bits] != varying)
                tgblas_diagnose(
                    &dag->error, locations[instr->bits],
                    "first assign it to an operand of the shape that you mean",
                    "this random call is used in two shapes, and would give other numbers in each");
            varying_of_call[instr->bits] = varying;
        }
    }
}

/* Checks a value that is assigned to an operand. A row_ reduction that uses row() cannot be stored
 * in a row. The exception is a value that also reads the reduced row element by element, as does
 * the causal softmax of a matrix with one row. */
TGBLAS_COLD void tgblas_check_stored_usage(tgblas_dag *dag, const tgblas_bindings *b,
                                           tgblas_usage usage, int32_t operand) {
    const tgblas_sym_shape shape = b->signatures[operand].shape;
    tgblas_check_orientation(dag, b, usage, shape, 0);
    if (usage.flags & TGBLAS_USES_FREE_ROW_SCAN && b->signatures[operand].flags & TGBLAS_IS_1D)
        TGBLAS_PARSE_ERROR_WITH_HINT(
            dag, "drop row_ to sum along all of it, or size it as 1, n",
            "'%s' is a 1-D array, so each row of 'row_cumsum' has one element",
            dag->names[operand]);
    for (int32_t axis = 0; axis < 2; axis++)
        if (usage.flags & TGBLAS_REDUCES_POSITION << axis && shape.dim[axis] == TGBLAS_SIZE_ONE &&
            shape.dim[!axis] > TGBLAS_SIZE_FREE &&
            !tgblas_operands_along(b, usage.arrays & usage.reduced, (uint8_t)(2 >> axis)))
            TGBLAS_PARSE_ERROR_WITH_HINT(
                dag,
                axis ? "size it as 1, n, or pass it with blas_transposed"
                     : "size it as n, 1, or pass it with blas_transposed",
                "'%s' is %" PRId64 "x%" PRId64 ", so %s reduction does not run along it",
                dag->names[operand], b->views[operand].rows, b->views[operand].cols,
                axis ? "col() in a col_" : "row() in a row_");
}

#endif
