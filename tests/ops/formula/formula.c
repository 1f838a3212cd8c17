/* Builds operands and trees. */
#include "formula.h"

#include <complex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/arena.h"
#include "support/random.h"

/* In every type the guards are large numbers, so that reading one shows. */
enum { MARGIN = 64, GUARD_BYTE = 0x7b };

static arena allocations;

void *formula_memory(int64_t count, size_t size) {
    return arena_allocate(&allocations, (size_t)count * size);
}

formula *new_formula(int64_t count, int64_t rows, int64_t cols) {
    arena_free(&allocations);
    formula *const f = formula_memory(1, sizeof *f);
    f->shape = (triple){{count, rows, cols}};
    return f;
}

triple shape_on(const formula *f, int32_t axes) {
    triple shape = f->shape;
    for (int32_t axis = 0; axis < AXES; axis++)
        if (!(axes >> axis & 1)) shape.on[axis] = 1;
    return shape;
}

triple position_at(triple shape, int64_t index) {
    const int64_t line = index / shape.on[COL];
    return (triple){{line / shape.on[ROW], line % shape.on[ROW], index % shape.on[COL]}};
}

int64_t index_at(triple shape, triple where) {
    int64_t index = 0;
    for (int32_t axis = 0; axis < AXES; axis++)
        if (shape.on[axis] > 1) index = index * shape.on[axis] + where.on[axis];
    return index;
}

int64_t offset_of(const operand *x, triple where) {
    int64_t offset = x->origin;
    for (int32_t axis = 0; axis < AXES; axis++)
        if (x->shape.on[axis] > 1) offset += where.on[axis] * x->step.on[axis];
    return offset;
}

exact element_in(const operand *x, const void *image, triple where) {
    const exact value = load_element(x->type, image, offset_of(x, where));
    return x->conjugated ? conjl(value) : value;
}

bool is_inside(triangle part, triple where) {
    return part == LOWER   ? where.on[ROW] >= where.on[COL]
           : part == UPPER ? where.on[ROW] <= where.on[COL]
                           : true;
}

static operand *new_operand(formula *f, const operand *like) {
    if (f->operands == MOST_OPERANDS) abort();
    operand *const x = &f->operand[f->operands];
    *x = *like;
    if (!x->owner) x->owner = x;
    (void)snprintf(x->name, sizeof x->name, "%c", 'a' + f->operands++);
    return x;
}

/* Sets the steps and the origin, and returns how many elements they span. */
static int64_t lay_out(operand *x, arrangement layout) {
    const int32_t inner = layout.by_rows ? COL : ROW, outer = ROW + COL - inner;
    const int32_t order[2][AXES] = {{inner, outer, ITEM}, {ITEM, inner, outer}};
    int64_t span = layout.spacing;
    for (int32_t k = 0; k < AXES; k++) {
        const int32_t axis = order[layout.items_inside][k];
        const int64_t size = larger(x->shape.on[axis], 1);
        if (layout.repeated >> axis & 1) continue;
        x->step.on[axis] = layout.reversed >> axis & 1 ? -span : span;
        if (x->step.on[axis] < 0) x->origin += (size - 1) * span;
        span = span * size + (size > 1 ? layout.padding : 0);
    }
    return span;
}

operand *new_view(formula *f, element_type type, triple shape, arrangement layout) {
    const format *const of = &formats[type];
    operand *const x = new_operand(
        f, &(operand){.type = type, .shape = shape, .origin = MARGIN / of->size + layout.offset});
    x->bytes = ((lay_out(x, layout) + layout.offset) * of->size / MARGIN + 3) * MARGIN;
    x->image = memset(formula_memory(x->bytes, 1), GUARD_BYTE, (size_t)x->bytes);
    for (int64_t k = 0; k < volume_of(shape); k++)
        store_element(type, x->image, offset_of(x, position_at(shape, k)),
                      of->family == INTEGER ? (exact)between(of->least < 0 ? -9 : 0, 9)
                                            : random_number(TYPE_Z));
    return x;
}

operand *new_scalar(formula *f, element_type type, bool is_pointer) {
    operand *const x = new_view(f, type, shape_on(f, 0), (arrangement){.spacing = 1});
    x->form = is_pointer ? POINTER : NUMBER;
    return x;
}

operand *new_alias(formula *f, operand *x) { return new_operand(f, x); }

/* It takes its shape and triangle from its arguments. */
static node *new_node(node like) {
    node *const n = formula_memory(1, sizeof *n);
    *n = like;
    if (n->form != READ) n->shape = (triple){{1, 1, 1}};
    for (int32_t k = 0; k < 3 && n->argument[k]; k++) {
        const node *const a = n->argument[k];
        if (a->triangle && n->form != REDUCTION) n->triangle = a->triangle;
        for (int32_t axis = 0; axis < AXES; axis++)
            if (a->shape.on[axis] != 1 && !(n->axes >> axis & 1))
                n->shape.on[axis] = a->shape.on[axis];
    }
    return n;
}

node *literal(const char *text) {
    const bool is_whole = !text[strspn(text, "0123456789")];
    return new_node((node){.form = LITERAL, .text = text, .family = is_whole ? INTEGER : REAL});
}

static node *reading(node like) {
    like.family = formats[like.operand->type].family;
    return new_node(like);
}

node *value_of(const formula *f, operand *x) {
    return reading((node){.form = READ,
                          .which = f->statements,
                          .operand = x,
                          .shape = x->shape,
                          .triangle = x->triangle});
}

node *element_of(operand *x, node *i, node *j) {
    return reading((node){.form = ELEMENT, .operand = x, .argument = {i, j}});
}

node *position(int32_t axis) { return new_node((node){.form = POSITION, .which = axis}); }

node *apply(operation op, node *a, node *b, node *c) {
    const signature *const s = &signatures[op];
    node *const n = new_node((node){.form = OPERATION, .which = op, .argument = {a, b, c}});
    n->works = s->works;
    for (int32_t k = op == CHOOSE; k < s->arguments; k++)
        n->works = (family)larger(n->works, n->argument[k]->family);
    n->family = (family)smaller(larger(n->works, s->least), s->most);
    return n;
}

node *reduce(reduction how, int32_t axes, node *a) {
    const family result = how >= ARGMAX ? INTEGER
                          : how == MEAN ? (family)larger(a->family, REAL)
                                        : a->family;
    return new_node(
        (node){.form = REDUCTION, .which = how, .axes = axes, .argument = {a}, .family = result});
}

void assign(formula *f, operand *x, node *value) {
    if (f->statements == MOST_STATEMENTS) abort();
    f->statement[f->statements++] = (statement){x, value, false};
}

void update(formula *f, operand *x, operation op, node *value) {
    assign(f, x, apply(op, value_of(f, x), value, NULL));
    f->statement[f->statements - 1].compound = true;
}

node *let(formula *f, node *value) {
    assign(f, NULL, value);
    return new_node((node){
        .form = LET, .which = f->statements - 1, .argument = {value}, .family = value->family});
}
