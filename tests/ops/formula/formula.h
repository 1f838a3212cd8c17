/* A formula as a tree that the tests build themselves. They print it for the library, and evaluate
 * it by plain loops, so that no parser stands between the two.
 *
 *     formula *f = new_formula(1, rows, cols);
 *     operand *x = new_view(f, FLOAT, f->shape, layout);
 *     assign(f, x, apply(EXP, value_of(f, x), NULL, NULL));
 *     check_formula(f);
 */
#ifndef TESTS_OPS_FORMULA_FORMULA_H
#define TESTS_OPS_FORMULA_FORMULA_H

#include "operations.h"

enum { MOST_OPERANDS = 16, MOST_STATEMENTS = 8, MOST_CHARACTERS = 4096 };

/* A set of axes has bit 1 << axis for each. */
enum { ITEM, ROW, COL, AXES };
enum { ITEMS = 1 << ITEM, ROWS = 1 << ROW, COLS = 1 << COL };

/* A shape, a position or steps. */
typedef struct {
    int64_t on[AXES];
} triple;

/* Padding follows each line and each matrix; `reversed` and `repeated` are sets of axes. All but
 * `spacing` may be 0. */
typedef struct {
    bool by_rows, items_inside;
    int64_t spacing, padding, offset;
    int32_t reversed, repeated;
} arrangement;

typedef enum { WHOLE_MATRIX, LOWER, UPPER } triangle;

typedef struct operand {
    char name[16];
    enum { VIEW, NUMBER, POINTER } form;
    element_type type;
    triple shape, step;
    triangle triangle;
    bool conjugated;
    bool is_1d;            /* a column that is all of a 1-D array */
    bool turned;           /* the library gets the transpose: a vector that lies the other way */
    struct operand *owner; /* of the memory: itself, unless it is a second name for a view */

    unsigned char *image; /* its memory before the call, guards included */
    int64_t bytes, origin;
    estimate *values[MOST_STATEMENTS + 1]; /* before each statement; NULL while it is unwritten */
} operand;

typedef enum { SUM, MEAN, LARGEST, SMALLEST, ARGMAX, ARGMIN, REDUCTIONS } reduction;

/* What a value is made of. An operation is done in the formula's precision if the last of these
 * among its arguments is FLOATS, or is SHORT_VALUES without a wide output; otherwise in double. */
typedef enum { SCALARS, SHORT_VALUES, LONG_INTEGERS, FLOATS } ingredients;

typedef struct node {
    enum { LITERAL, READ, ELEMENT, POSITION, LET, OPERATION, REDUCTION } form;
    int32_t which; /* operation or reduction; axis of a position; statement of a read or a let */
    int32_t axes;  /* that a reduction runs along */
    const char *text;
    operand *operand;
    struct node *argument[3];

    family family, works;
    ingredients made_of; /* evaluate sets this and the next two */
    bool works_narrow;   /* its work is done in the formula's precision and not in double */
    bool is_narrow;      /* its value is real or complex, and of that precision */
    triple shape;        /* of its operands; positions have none */
    triangle triangle;   /* of one that it reads, other than through a reduction */
    estimate *memo;      /* a reduction's values, negative in error until they are known */
} node;

typedef struct {
    operand *output; /* NULL for a let */
    node *value;
    bool compound; /* the value is the output, an operator and the rest */
} statement;

typedef struct {
    triple shape; /* every size but a table's is one of these, or 1 */
    int32_t operands, statements;
    operand operand[MOST_OPERANDS];
    statement statement[MOST_STATEMENTS];
    element_type precision;
    certainty fails;
} formula;

/* formula.c. A new formula frees the last one, with all its zeroed memory. */
formula *new_formula(int64_t count, int64_t rows, int64_t cols);
void *formula_memory(int64_t count, size_t size);
triple shape_on(const formula *f, int32_t axes);

/* These hold random numbers in ±[1/4, 1], or small integers. */
operand *new_view(formula *f, element_type type, triple shape, arrangement layout);
operand *new_scalar(formula *f, element_type type, bool is_pointer);
operand *new_alias(formula *f, operand *x);

node *literal(const char *text);
node *value_of(const formula *f, operand *x);
node *element_of(operand *x, node *i, node *j); /* j may be NULL */
node *position(int32_t axis);
node *apply(operation op, node *a, node *b, node *c);
node *reduce(reduction how, int32_t axes, node *a);
node *let(formula *f, node *value);
void assign(formula *f, operand *x, node *value);
void update(formula *f, operand *x, operation op, node *value);

static inline int64_t volume_of(triple shape) {
    return shape.on[ITEM] * shape.on[ROW] * shape.on[COL];
}

/* Counting row by row, and the inverse, in which a size of 1 stretches. */
triple position_at(triple shape, int64_t index);
int64_t index_at(triple shape, triple where);

/* In elements from the start of its image. */
int64_t offset_of(const operand *x, triple where);
exact element_in(const operand *x, const void *image, triple where);
bool is_inside(triangle part, triple where);

/* text.c */
const char *text_of(const formula *f);

/* evaluate.c: sets the operands' values, and the formula's precision and whether it fails. */
void evaluate(formula *f);

/* ambiguous.c: a part of the message if the formula must be refused, or else NULL. */
const char *refusal_of(const formula *f);

/* Whether an 8- or 16-bit output gets a value like argmax(x) + 1. Whether that fits depends on
 * which terms are constant, which refusal_of does not model; ambiguity.c tests such formulas. */
bool stores_shifted_position(const formula *f);

/* generate.c. A large one has tens of thousands of elements in a matrix. */
formula *random_formula(bool is_large);

#endif
