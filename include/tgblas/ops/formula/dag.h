/* A formula's tree, whose nodes are steps on real numbers and integers. Equal nodes are made once,
 * and a node comes after those that it uses. After a mistake, nothing more is made. */
#ifndef TGBLAS_OPS_FORMULA_DAG_H
#define TGBLAS_OPS_FORMULA_DAG_H

#include "arguments.h"
#include "instructions.h"

enum { TGBLAS_MOST_NODES = 8192 };

/* A step's slot is the number of an operand here; a GIVEN with no operand is the node's size, and
 * a STORE with none writes a temporary. */
enum { TGBLAS_NO_OPERAND = -1 };

typedef struct {
    tgblas_step step;
    tgblas_sizes sizes; /* in which it varies, or that it reduces or stores */
    uint8_t reduced;    /* the set of axes in which its value does not vary after all */
    uint8_t turned;     /* it sees its operand transposed */
    uint16_t is_open;   /* a free size is in it, or below it */
} tgblas_node;

typedef struct {
    const char *place; /* NULL: there is none */
    char sentence[128];
    const char *advice; /* or NULL */
} tgblas_mistake;

typedef struct {
    tgblas_node nodes[TGBLAS_MOST_NODES];
    int32_t count;
    uint16_t by_hash[2 * TGBLAS_MOST_NODES];
    uint16_t made[TGBLAS_MOST_NODES]; /* workspace of a walk, which therefore needs no recursion */
    const char *const *names;         /* of the operands */
    tgblas_type precision;            /* of the floating arrays */
    tgblas_type working;              /* the real type of the operation that is being made */
    bool has_wide_output;      /* the statement's value may go to an int, an int64_t or a double */
    uint32_t faults;           /* bit k: some node can give fault k */
    bool has_infinite_integer; /* the extreme of no integers, which has to be a real */
    const char *place;         /* in the user's text, of what is being made */
    tgblas_mistake mistake;
    tgblas_mistake misfit; /* of shapes, which is a mistake once no other reading is left */
} tgblas_tree;

/* Keeps the first. */
__attribute__((format(printf, 4, 5), cold)) static inline void
tgblas_object(tgblas_mistake *mistake, const char *place, const char *advice, const char *format,
              ...) {
    if (mistake->place) return;
    mistake->place = place;
    mistake->advice = advice;
    va_list values;
    va_start(values, format);
    (void)vsnprintf(mistake->sentence, sizeof mistake->sentence, format, values);
    va_end(values);
}
#define TGBLAS_ADVISE(tree, ...) tgblas_object(&(tree)->mistake, (tree)->place, __VA_ARGS__)
#define TGBLAS_OBJECT(tree, ...) TGBLAS_ADVISE(tree, NULL, __VA_ARGS__)
#define TGBLAS_MISFIT(tree, ...) tgblas_object(&(tree)->misfit, (tree)->place, __VA_ARGS__)

static inline tgblas_sizes tgblas_sizes_of(uint8_t rows, uint8_t cols, uint8_t count) {
    const tgblas_sizes sizes = {{rows, cols, count, 0}};
    return sizes;
}

static inline tgblas_sizes tgblas_turned_sizes(tgblas_sizes s) {
    return tgblas_sizes_of(s.of[1], s.of[0], s.of[2]);
}

static inline bool tgblas_same_sizes(tgblas_sizes a, tgblas_sizes b) {
    return !memcmp(&a, &b, sizeof a);
}

/* The set of axes whose size is of that class. */
static inline uint8_t tgblas_axes_with(tgblas_sizes s, uint8_t size) {
    return (uint8_t)((s.of[0] == size) | (s.of[1] == size) << 1 | (s.of[2] == size) << 2);
}

static inline uint8_t tgblas_axes_of(tgblas_sizes s) { return tgblas_axes_with(s, TGBLAS_ONE) ^ 7; }

static inline tgblas_sizes tgblas_without(tgblas_sizes s, uint8_t axes) {
    for (int32_t axis = 0; axis < 3; axis++)
        if (axes >> axis & 1) s.of[axis] = TGBLAS_ONE;
    return s;
}

/* Where they conflict, a's stands. */
TGBLAS_COLD tgblas_sizes tgblas_broadcast(tgblas_sizes a, tgblas_sizes b) {
    for (int32_t axis = 0; axis < 3; axis++)
        if (a.of[axis] == TGBLAS_ONE || (a.of[axis] == TGBLAS_FREE && b.of[axis] != TGBLAS_ONE))
            a.of[axis] = b.of[axis];
    return a;
}

static inline bool tgblas_stretches_to(tgblas_sizes value, tgblas_sizes shape) {
    for (int32_t axis = 0; axis < 3; axis++)
        if (value.of[axis] != TGBLAS_ONE && value.of[axis] != TGBLAS_FREE &&
            value.of[axis] != shape.of[axis])
            return false;
    return true;
}

static inline tgblas_sizes tgblas_sizes_of_value(const tgblas_node *node) {
    return tgblas_without(node->sizes, node->reduced);
}

static inline tgblas_node tgblas_node_for(int32_t op, tgblas_type type, int32_t a, int32_t b,
                                          int32_t c) {
    const tgblas_node node = {{op, type, {a, b, c, 0}, 0, 0, 0}, {{0, 0, 0, 0}}, 0, 0, 0};
    return node;
}

/* Its number in the tree. It varies in what its inputs do, too. */
TGBLAS_COLD int32_t tgblas_plant(tgblas_tree *tree, tgblas_node node) {
    node.is_open = tgblas_axes_with(node.sizes, TGBLAS_FREE) != 0;
    for (int32_t i = 0; i < 4; i++) {
        node.sizes =
            tgblas_broadcast(node.sizes, tgblas_sizes_of_value(&tree->nodes[node.step.in[i]]));
        node.is_open |= tree->nodes[node.step.in[i]].is_open;
    }
    uint64_t words[sizeof node / 8], hash = 0;
    memcpy(words, &node, sizeof node);
    for (int32_t i = 0; i < TGBLAS_COUNT_OF(words); i++)
        hash = ((hash >> 29 ^ hash) + words[i]) * 0x9e3779b97f4a7c15U;
    for (hash >>= 40;; hash++) {
        uint16_t *known = &tree->by_hash[hash % TGBLAS_COUNT_OF(tree->by_hash)];
        if (*known && !memcmp(&tree->nodes[*known], &node, sizeof node)) return *known;
        if (*known) continue;
        if (tree->count == TGBLAS_MOST_NODES)
            TGBLAS_OBJECT(tree, "the formula passes %d operations", TGBLAS_MOST_NODES);
        if (tree->mistake.place) return 0;
        tree->nodes[tree->count] = node;
        return *known = (uint16_t)tree->count++;
    }
}

TGBLAS_COLD int32_t tgblas_make(tgblas_tree *tree, int32_t op, tgblas_type type, int32_t a,
                                int32_t b, int32_t c) {
    return tgblas_plant(tree, tgblas_node_for(op, type, a, b, c));
}

TGBLAS_COLD int32_t tgblas_constant_node(tgblas_tree *tree, tgblas_type type, int64_t bits) {
    tgblas_node node = tgblas_node_for(TGBLAS_DO_CONSTANT, type, 0, 0, 0);
    node.step.bits = bits;
    return tgblas_plant(tree, node);
}

static inline int32_t tgblas_integer_node(tgblas_tree *tree, int64_t value) {
    return tgblas_constant_node(tree, TGBLAS_INT64, value);
}

static inline int32_t tgblas_real_node(tgblas_tree *tree, tgblas_type type, double value) {
    int64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return tgblas_constant_node(tree, type, bits);
}

/* Where we are along an axis of that size. */
TGBLAS_COLD int32_t tgblas_position_node(tgblas_tree *tree, int32_t axis, uint8_t size) {
    tgblas_node node = tgblas_node_for(TGBLAS_DO_POSITION, TGBLAS_INT64, 0, 0, 0);
    node.sizes.of[axis] = size;
    return size == TGBLAS_ONE ? tgblas_integer_node(tree, 0) : tgblas_plant(tree, node);
}

/* How many elements lie along those of the first two axes, as an integer or a double. */
TGBLAS_COLD int32_t tgblas_count_node(tgblas_tree *tree, tgblas_type type, tgblas_sizes sizes,
                                      uint8_t axes) {
    tgblas_node node = tgblas_node_for(TGBLAS_DO_GIVEN, type, 0, 0, 0);
    node.step.slot = TGBLAS_NO_OPERAND;
    node.sizes = tgblas_without(sizes, axes ^ 7);
    node.reduced = 7;
    if (tgblas_axes_of(node.sizes)) return tgblas_plant(tree, node);
    return type == TGBLAS_INT64 ? tgblas_integer_node(tree, 1) : tgblas_real_node(tree, type, 1);
}

static inline tgblas_type tgblas_type_of_node(const tgblas_tree *tree, int32_t n) {
    return tree->nodes[n].step.type;
}

static inline bool tgblas_is_integer_node(const tgblas_tree *tree, int32_t n) {
    return tgblas_type_of_node(tree, n) == TGBLAS_INT64;
}

/* Whether the step's value is in[i], but for its sign and for being held as a double. */
static inline bool tgblas_passes_on(const tgblas_step *step, int32_t i) {
    return step->op == TGBLAS_DO_SELECT
               ? i == 1 || i == 2
               : i == 0 && (step->op == TGBLAS_DO_NEGATE ||
                            (step->op == TGBLAS_DO_ROUND && step->detail == TGBLAS_D));
}

/* Sets tree->made to 1 for the root and for the nodes that it uses; with `passed_on`, only for
 * those whose values it can take, as a ?: takes its branches'. The other entries up to the root are
 * 0. */
TGBLAS_COLD void tgblas_mark_used(tgblas_tree *tree, int32_t root, bool passed_on) {
    memset(tree->made, 0, (size_t)root * sizeof *tree->made);
    tree->made[root] = 1;
    for (int32_t n = root; n > 0; n--)
        for (int32_t i = 0; i < 4 && tree->made[n]; i++)
            if (!passed_on || tgblas_passes_on(&tree->nodes[n].step, i))
                tree->made[tree->nodes[n].step.in[i]] = 1;
    tree->made[0] = 0;
}

/* One step of tgblas_rounded. A double constant or number is simply read as a float. */
TGBLAS_COLD int32_t tgblas_rounded_node(tgblas_tree *tree, int32_t n, tgblas_type type) {
    tgblas_node node = tree->nodes[n];
    if (node.step.type == type) return n;
    if (node.step.type != TGBLAS_D || type != tree->precision || node.step.op > TGBLAS_DO_GIVEN) {
        node = tgblas_node_for(TGBLAS_DO_ROUND, 0, n, 0, 0);
        node.step.detail = type;
    }
    node.step.type = type == TGBLAS_D ? type : tree->precision;
    return tgblas_plant(tree, node);
}

/* The number nearest to node n in a real type: a double for TGBLAS_D, and otherwise of the
 * formula's precision. Where a float formula has chosen among doubles, as in x > 0 ? 1 : 0.01, the
 * branches are rounded instead, since a conversion from double for each element is slow on most
 * GPUs. */
TGBLAS_COLD int32_t tgblas_rounded(tgblas_tree *tree, int32_t n, tgblas_type type) {
    if (tree->precision == TGBLAS_D || type == TGBLAS_D || tgblas_type_of_node(tree, n) != TGBLAS_D)
        return tgblas_rounded_node(tree, n, type);
    uint16_t *made = tree->made;
    tgblas_mark_used(tree, n, true);
    for (int32_t k = 1; k <= n; k++) {
        if (!made[k]) continue;
        tgblas_node node = tree->nodes[k];
        if (node.step.type != TGBLAS_D ||
            !(tgblas_passes_on(&node.step, 0) || tgblas_passes_on(&node.step, 1))) {
            made[k] = (uint16_t)tgblas_rounded_node(tree, k, type);
            continue;
        }
        for (int32_t i = 0; i < 3; i++)
            if (tgblas_passes_on(&node.step, i)) node.step.in[i] = made[node.step.in[i]];
        node.step.type = TGBLAS_S;
        made[k] = (uint16_t)(node.step.op == TGBLAS_DO_ROUND ? node.step.in[0]
                                                             : tgblas_plant(tree, node));
    }
    return made[n];
}

/* Node n anew, where all that has a free size has one of `sizes` in its place; and then, with
 * `turn`, transposed. tree->made maps each earlier node to its new self. */
TGBLAS_COLD void tgblas_remake_one(tgblas_tree *tree, int32_t n, tgblas_sizes sizes, bool turn) {
    uint16_t *made = tree->made;
    tgblas_node node = tree->nodes[n];
    for (int32_t axis = 0; axis < 3; axis++) {
        if (node.sizes.of[axis] != TGBLAS_FREE) continue;
        node.sizes.of[axis] = sizes.of[axis];
        if (node.reduced >> axis & 1 && sizes.of[axis] == TGBLAS_ONE)
            TGBLAS_MISFIT(tree, NULL, "no operand gives %s a size in its reduction",
                          axis ? "col()" : "row()");
    }
    if (turn) {
        node.sizes = tgblas_turned_sizes(node.sizes);
        node.reduced =
            (uint8_t)((node.reduced & 4) | (node.reduced >> 1 & 1) | (node.reduced << 1 & 2));
        node.turned ^= node.step.op == TGBLAS_DO_LOAD && tgblas_axes_of(node.sizes) & 3;
    }
    for (int32_t i = 0; i < 4; i++) node.step.in[i] = made[node.step.in[i]];
    made[n] = (uint16_t)(node.step.op == TGBLAS_DO_POSITION && !tgblas_axes_of(node.sizes)
                             ? tgblas_integer_node(tree, 0)
                             : tgblas_plant(tree, node));
}

TGBLAS_COLD int32_t tgblas_remade(tgblas_tree *tree, int32_t root, tgblas_sizes sizes, bool turn) {
    if (tree->mistake.place || (!turn && !tree->nodes[root].is_open)) return root;
    tgblas_mark_used(tree, root, false);
    for (int32_t n = 1; n <= root; n++)
        if (tree->made[n]) tgblas_remake_one(tree, n, sizes, turn);
    return tree->made[root];
}

#endif
