/* A formula's DAG (directed acyclic graph). Each node is one scalar instruction, with the symbolic
 * shape over which it is evaluated.
 *
 * Nodes are interned, so equal subexpressions are one node. A node is known by its index, which is
 * higher than those of its inputs, so a plain loop visits the nodes in topological order. Node 0
 * means absent. After a parse error no more nodes are added, and the functions here may return
 * 0. */
#ifndef TGBLAS_OPS_FORMULA_DAG_H
#define TGBLAS_OPS_FORMULA_DAG_H

#include "bindings.h"
#include "instructions.h"

enum { TGBLAS_MAX_NODES = 8192 };

/* In the DAG, an instruction's `slot` is the index of one of the call's operands, or this. With no
 * operand, a PARAMETER is the number of elements in the node's shape, and a STORE writes a
 * temporary. */
enum { TGBLAS_NO_OPERAND = -1 };

/* The `bits` of the reduction that gathers a running sum's faults. Unlike a user's reduction, it
 * may turn out to run along an axis of size 1. */
enum { TGBLAS_FAULTS_OF_SCAN = 1 };

/* Nodes are hashed and compared as bytes, so this struct must have no padding. */
typedef struct {
    tgblas_instr instr;
    tgblas_sym_shape shape; /* that it varies over; for a reduction or a store, that it runs over */
    uint8_t reduced_axes;   /* bit i is set if axis i of `shape` is reduced; 7 is all three */
    uint8_t transposed;     /* it accesses its operand's transpose */
    uint16_t has_free_size; /* TGBLAS_SIZE_FREE occurs in it or in a node that it uses */
} tgblas_node;

typedef struct {
    const char *location; /* in the user's text; NULL if there is no error */
    char message[128];
    const char *hint; /* or NULL */
} tgblas_diagnostic;

typedef struct {
    tgblas_node nodes[TGBLAS_MAX_NODES];
    int32_t count;
    uint16_t hash_table[2 * TGBLAS_MAX_NODES];
    uint16_t node_map[TGBLAS_MAX_NODES]; /* scratch for traversals: a mark, or a replacement */
    const char *const *names;            /* of the operands */
    tgblas_type precision;               /* of the floating arrays */
    tgblas_type compute_type;            /* the real type of the operation being lowered */
    bool has_wide_output;                /* the statement may assign to an int, int64_t or double */
    uint32_t faults;                     /* bit k: some node can raise fault k */
    bool has_infinite_integer;           /* it has a max or min of no integers, which is a real */
    const char *location;                /* of the construct being lowered, for errors */
    tgblas_diagnostic error;
    /* Kept apart, because a statement may be parsed again with its vectors as columns. It becomes
     * `error` only if that fails too; see parse_statement.h. */
    tgblas_diagnostic shape_error;
} tgblas_dag;

/* Records an error, unless there is one already. */
TGBLAS_COLD_PRINTF(4)
static inline void tgblas_diagnose(tgblas_diagnostic *error, const char *location, const char *hint,
                                   const char *format, ...) {
    if (error->location) return;
    error->location = location;
    error->hint = hint;
    va_list values;
    va_start(values, format);
    (void)vsnprintf(error->message, sizeof error->message, format, values);
    va_end(values);
}
#define TGBLAS_PARSE_ERROR_WITH_HINT(dag, ...)                                                     \
    tgblas_diagnose(&(dag)->error, (dag)->location, __VA_ARGS__)
#define TGBLAS_PARSE_ERROR(dag, ...) TGBLAS_PARSE_ERROR_WITH_HINT(dag, NULL, __VA_ARGS__)
#define TGBLAS_SHAPE_ERROR(dag, ...)                                                               \
    tgblas_diagnose(&(dag)->shape_error, (dag)->location, __VA_ARGS__)

static inline tgblas_sym_shape tgblas_value_shape(const tgblas_node *node) {
    return tgblas_without_axes(node->shape, node->reduced_axes);
}

static inline tgblas_node tgblas_make_node(int32_t op, tgblas_type type, int32_t a, int32_t b,
                                           int32_t c) {
    tgblas_node node = TGBLAS_ZEROED;
    node.instr.op = op;
    node.instr.type = type;
    node.instr.in[0] = a;
    node.instr.in[1] = b;
    node.instr.in[2] = c;
    return node;
}

/* Returns the index of an equal node, which it adds if there is none. The node's shape is first
 * broadcast with those of its inputs. */
TGBLAS_COLD int32_t tgblas_intern(tgblas_dag *dag, tgblas_node node) {
    node.has_free_size = tgblas_axes_with(node.shape, TGBLAS_SIZE_FREE) != 0;
    for (int32_t i = 0; i < 4; i++) {
        node.shape =
            tgblas_broadcast_shapes(node.shape, tgblas_value_shape(&dag->nodes[node.instr.in[i]]));
        node.has_free_size |= dag->nodes[node.instr.in[i]].has_free_size;
    }
    uint64_t words[sizeof node / 8], hash = 0;
    memcpy(words, &node, sizeof node);
    for (int32_t i = 0; i < TGBLAS_COUNT_OF(words); i++)
        hash = ((hash >> 29 ^ hash) + words[i]) * 0x9e3779b97f4a7c15U;
    for (hash >>= 40;; hash++) {
        uint16_t *known = &dag->hash_table[hash % TGBLAS_COUNT_OF(dag->hash_table)];
        if (*known && !memcmp(&dag->nodes[*known], &node, sizeof node)) return *known;
        if (*known) continue;
        if (dag->count == TGBLAS_MAX_NODES)
            TGBLAS_PARSE_ERROR(dag, "the formula passes %d operations", TGBLAS_MAX_NODES);
        if (dag->error.location) return 0;
        dag->nodes[dag->count] = node;
        return *known = (uint16_t)dag->count++;
    }
}

TGBLAS_COLD int32_t tgblas_intern_op(tgblas_dag *dag, int32_t op, tgblas_type type, int32_t a,
                                     int32_t b, int32_t c) {
    return tgblas_intern(dag, tgblas_make_node(op, type, a, b, c));
}

TGBLAS_COLD int32_t tgblas_constant_node(tgblas_dag *dag, tgblas_type type, int64_t bits) {
    tgblas_node node = tgblas_make_node(TGBLAS_IR_CONSTANT, type, 0, 0, 0);
    node.instr.bits = bits;
    return tgblas_intern(dag, node);
}

static inline int32_t tgblas_integer_node(tgblas_dag *dag, int64_t value) {
    return tgblas_constant_node(dag, TGBLAS_INT64, value);
}

static inline int32_t tgblas_real_node(tgblas_dag *dag, tgblas_type type, double value) {
    int64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return tgblas_constant_node(dag, type, bits);
}

/* The current index along an axis of that size class. */
TGBLAS_COLD int32_t tgblas_position_node(tgblas_dag *dag, int32_t axis, uint8_t size) {
    tgblas_node node = tgblas_make_node(TGBLAS_IR_POSITION, TGBLAS_INT64, 0, 0, 0);
    node.shape.dim[axis] = size;
    return size == TGBLAS_SIZE_ONE ? tgblas_integer_node(dag, 0) : tgblas_intern(dag, node);
}

/* The product of the shape's sizes on `axes`, which exclude the batch, as an integer or a
 * double. */
TGBLAS_COLD int32_t tgblas_count_node(tgblas_dag *dag, tgblas_type type, tgblas_sym_shape shape,
                                      uint8_t axes) {
    tgblas_node node = tgblas_make_node(TGBLAS_IR_PARAMETER, type, 0, 0, 0);
    node.instr.slot = TGBLAS_NO_OPERAND;
    node.shape = tgblas_without_axes(shape, axes ^ 7);
    node.reduced_axes = 7;
    if (tgblas_varying_axes(node.shape)) return tgblas_intern(dag, node);
    return type == TGBLAS_INT64 ? tgblas_integer_node(dag, 1) : tgblas_real_node(dag, type, 1);
}

static inline tgblas_type tgblas_type_of_node(const tgblas_dag *dag, int32_t n) {
    return dag->nodes[n].instr.type;
}

static inline bool tgblas_is_integer_node(const tgblas_dag *dag, int32_t n) {
    return tgblas_type_of_node(dag, n) == TGBLAS_INT64;
}

/* Whether the instruction's value can be in[i] itself, apart from its sign or a conversion to
 * double. */
static inline bool tgblas_forwards_input(const tgblas_instr *instr, int32_t i) {
    return instr->op == TGBLAS_IR_SELECT
               ? i == 1 || i == 2
               : i == 0 && (instr->op == TGBLAS_IR_NEGATE ||
                            (instr->op == TGBLAS_IR_ROUND && instr->detail == TGBLAS_D));
}

/* Sets node_map[0..root] to 1 for the root and the nodes that it uses, and to 0 for the rest. With
 * `forwarded_only`, it follows only the inputs of tgblas_forwards_input. */
TGBLAS_COLD void tgblas_mark_used(tgblas_dag *dag, int32_t root, bool forwarded_only) {
    memset(dag->node_map, 0, (size_t)root * sizeof *dag->node_map);
    dag->node_map[root] = 1;
    for (int32_t n = root; n > 0; n--)
        for (int32_t i = 0; i < 4 && dag->node_map[n]; i++)
            if (!forwarded_only || tgblas_forwards_input(&dag->nodes[n].instr, i))
                dag->node_map[dag->nodes[n].instr.in[i]] = 1;
    dag->node_map[0] = 0;
}

/* Rounds node n itself. A double constant or parameter needs no ROUND: it is read as a float. */
TGBLAS_COLD int32_t tgblas_round_one_node(tgblas_dag *dag, int32_t n, tgblas_type type) {
    tgblas_node node = dag->nodes[n];
    if (node.instr.type == type) return n;
    if (node.instr.type != TGBLAS_D || type != dag->precision ||
        node.instr.op > TGBLAS_IR_PARAMETER) {
        node = tgblas_make_node(TGBLAS_IR_ROUND, 0, n, 0, 0);
        node.instr.detail = type;
    }
    node.instr.type = type == TGBLAS_D ? type : dag->precision;
    return tgblas_intern(dag, node);
}

/* Node n rounded to a real type. The result is held as a double for TGBLAS_D, and otherwise in the
 * formula's precision. Where a float formula selects among doubles, as in x > 0 ? 1 : 0.01, the
 * rounding moves into the branches, since a conversion from double for each element is slow on most
 * GPUs. */
TGBLAS_COLD int32_t tgblas_round_to(tgblas_dag *dag, int32_t n, tgblas_type type) {
    if (dag->precision == TGBLAS_D || type == TGBLAS_D || tgblas_type_of_node(dag, n) != TGBLAS_D)
        return tgblas_round_one_node(dag, n, type);
    uint16_t *node_map = dag->node_map;
    tgblas_mark_used(dag, n, true);
    for (int32_t k = 1; k <= n; k++) {
        if (!node_map[k]) continue;
        tgblas_node node = dag->nodes[k];
        if (node.instr.type != TGBLAS_D ||
            !(tgblas_forwards_input(&node.instr, 0) || tgblas_forwards_input(&node.instr, 1))) {
            node_map[k] = (uint16_t)tgblas_round_one_node(dag, k, type);
            continue;
        }
        for (int32_t i = 0; i < 3; i++)
            if (tgblas_forwards_input(&node.instr, i))
                node.instr.in[i] = node_map[node.instr.in[i]];
        node.instr.type = TGBLAS_S;
        node_map[k] = (uint16_t)(node.instr.op == TGBLAS_IR_ROUND ? node.instr.in[0]
                                                                  : tgblas_intern(dag, node));
    }
    return node_map[n];
}

/* cumsum runs along whichever axis varies, so it is refused once both are known to. */
static inline void tgblas_check_scan(tgblas_dag *dag, const tgblas_node *node) {
    const uint8_t known =
        tgblas_varying_axes(node->shape) & ~tgblas_axes_with(node->shape, TGBLAS_SIZE_FREE);
    if (node->instr.op == TGBLAS_IR_SCAN && (known & node->instr.bits) == 3)
        TGBLAS_SHAPE_ERROR(dag, "for a matrix, write row_cumsum or col_cumsum",
                           "'cumsum' takes a vector");
}

static inline uint8_t tgblas_transposed_axes(int64_t axes) {
    return (uint8_t)((axes & 4) | (axes >> 1 & 1) | (axes << 1 & 2));
}

/* Sets node_map[n] to a copy of node n whose free sizes are those of `shape`, and which is then
 * transposed if asked. node_map already holds the copies of its inputs. */
TGBLAS_COLD void tgblas_rebuild_node(tgblas_dag *dag, int32_t n, tgblas_sym_shape shape,
                                     bool transpose) {
    uint16_t *node_map = dag->node_map;
    tgblas_node node = dag->nodes[n];
    for (int32_t axis = 0; axis < 3; axis++) {
        if (node.shape.dim[axis] != TGBLAS_SIZE_FREE) continue;
        node.shape.dim[axis] = shape.dim[axis];
        if (node.reduced_axes >> axis & 1 && shape.dim[axis] == TGBLAS_SIZE_ONE &&
            node.instr.bits != TGBLAS_FAULTS_OF_SCAN)
            TGBLAS_SHAPE_ERROR(dag, "store its argument in an array first",
                               "no operand gives %s or a random number a size in its reduction",
                               axis ? "col()" : "row()");
    }
    tgblas_check_scan(dag, &node);
    if (transpose) {
        node.shape = tgblas_transposed_shape(node.shape);
        node.reduced_axes = tgblas_transposed_axes(node.reduced_axes);
        if (node.instr.op == TGBLAS_IR_SCAN)
            node.instr.bits = tgblas_transposed_axes(node.instr.bits);
        node.transposed ^= node.instr.op == TGBLAS_IR_LOAD && tgblas_varying_axes(node.shape) & 3;
    }
    for (int32_t i = 0; i < 4; i++) node.instr.in[i] = node_map[node.instr.in[i]];
    node_map[n] = (uint16_t)(node.instr.op == TGBLAS_IR_POSITION && !tgblas_varying_axes(node.shape)
                                 ? tgblas_integer_node(dag, 0)
                                 : tgblas_intern(dag, node));
}

/* Applies tgblas_rebuild_node to the root and all that it uses, and returns the new root. */
TGBLAS_COLD int32_t tgblas_rebuild_subgraph(tgblas_dag *dag, int32_t root, tgblas_sym_shape shape,
                                            bool transpose) {
    if (dag->error.location || (!transpose && !dag->nodes[root].has_free_size)) return root;
    tgblas_mark_used(dag, root, false);
    for (int32_t n = 1; n <= root; n++)
        if (dag->node_map[n]) tgblas_rebuild_node(dag, n, shape, transpose);
    return dag->node_map[root];
}

#endif
