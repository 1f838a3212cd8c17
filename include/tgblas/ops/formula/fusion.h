/* Kernel fusion: assigns each reduction and each root (a STORE or a RAISE) of the DAG to a pass.
 * They share a pass if they have the same shape and the same lines. Elementwise nodes are not
 * assigned: each pass recomputes those that it needs, and reads earlier passes' reductions from
 * temporaries. Start at tgblas_fuse_into_passes, at the end.
 *
 * A scan has a pass to itself. Its input goes through a temporary unless it is an operand, and so
 * does its result unless that is only stored.
 *
 * For a long chain of dependent reductions, recomputing would make the code quadratic in the
 * formula's length. So the chain is cut into segments, and a value that two segments need is
 * checkpointed in a temporary. */
#ifndef TGBLAS_OPS_FORMULA_FUSION_H
#define TGBLAS_OPS_FORMULA_FUSION_H

#include "../../context/formulas.h"
#include "parse_statement.h"

/* What a slot is bound to when its pass runs. Each comment says what `index` is then. */
typedef enum {
    TGBLAS_FROM_INPUT,     /* an operand */
    TGBLAS_FROM_OUTPUT,    /* an operand, which may be replaced by a staging buffer */
    TGBLAS_FROM_TEMPORARY, /* a temporary */
    TGBLAS_FROM_POSITION,  /* an axis */
    TGBLAS_FROM_GATHERED,  /* an operand that is indexed */
    TGBLAS_FROM_NUMBER,    /* an operand */
    TGBLAS_FROM_SIZE       /* two size classes, a byte each, whose sizes are multiplied */
} tgblas_slot_origin;

typedef struct {
    int32_t origin, index, transposed;
} tgblas_slot_source;

typedef struct {
    tgblas_pass_entry entry; /* first, so that the two pointers convert */
    tgblas_pass_code code;
    tgblas_sym_shape shape; /* of the iteration space */
    uint8_t reduced_axes;   /* the set of axes that a line runs over */
    bool has_roots, is_costly;
    int32_t source_count;
    tgblas_slot_source sources[TGBLAS_MAX_SLOTS];
} tgblas_pass;

typedef struct {
    tgblas_sym_shape shape;
    tgblas_type type;
    int32_t layout;   /* an operand whose layout to copy; TGBLAS_NO_OPERAND: column-major */
    int32_t producer; /* the first pass that writes it, of those planned so far */
} tgblas_temporary_spec;

typedef struct {
    tgblas_list passes, temporaries; /* of tgblas_pass and of tgblas_temporary_spec */
    uint32_t written, indexed;
    uint32_t staged; /* outputs written to a staging buffer, as their old values are still needed */
    uint32_t faults; /* bit k: the formula can raise fault k */
    bool has_empty_operand;
    tgblas_list argmaxes; /* of tgblas_stored_argmax */
} tgblas_formula_plan;

static inline tgblas_pass *tgblas_passes_of(const tgblas_formula_plan *plan) {
    return (tgblas_pass *)plan->passes.items;
}

/* What the planner knows of a node. */
typedef struct {
    int32_t pass;      /* a reduction's or root's own; otherwise the last that it depends on */
    int32_t temporary; /* the temporary that holds it, counted from 1; or 0 */
    int32_t cost;      /* roughly, in additions */
    int32_t depth;     /* the longest chain of reductions up to and including it */
    int32_t first_segment, last_segment; /* that use it; for a reduction or root, its own */
    int32_t store;                       /* the STORE that can put it in a temporary, or 0 */
    int32_t users, last_user;            /* how many nodes use it, and one of them */
    bool is_assigned;                    /* it has its own pass */
    bool is_reached;                     /* some root uses it */
    /* For the pass that emit.h is working on: */
    bool is_needed, is_in_loop;
    int32_t level; /* how many of the pass's loops must finish before it is known */
    int32_t invariant_instr, loop_instr; /* its instruction outside, and inside, a loop */
} tgblas_node_info;

typedef struct {
    tgblas_call *call;
    const tgblas_bindings *bindings;
    tgblas_dag *dag;
    const tgblas_node *nodes;
    int32_t count;
    tgblas_node_info *info; /* for each node, and for a STORE that may be added for each */
    tgblas_formula_plan *plan;
    int32_t current; /* the pass being emitted */
    tgblas_list instrs;
    int64_t total_instrs;
} tgblas_planner;

static inline bool tgblas_is_root(const tgblas_node *node) {
    return node->instr.op == TGBLAS_IR_STORE || node->instr.op == TGBLAS_IR_RAISE;
}

/* COSTLY is the cost of a math function, at which costs saturate. A segment is SEGMENT_DEPTH
 * dependent reductions deep, and leaves at most MAX_CHECKPOINTS temporaries. */
enum { TGBLAS_COSTLY = 8, TGBLAS_SEGMENT_DEPTH = 8, TGBLAS_MAX_CHECKPOINTS = 16 };
enum { TGBLAS_MAX_PASS_REDUCTIONS = 32 };

/* Returns whether a reduction or root can join the pass, and if so updates the pass.
 *
 * A reduction with fewer lines than the pass, such as sum(w) beside row_sum(x), is repeated by each
 * line, so it must be cheap. Likewise a pass of cheap reductions can grow to more lines, as long as
 * it has no root. */
TGBLAS_COLD bool tgblas_try_fuse(tgblas_pass *pass, const tgblas_node *node, bool is_costly) {
    if (pass->code.is_scan || node->instr.op == TGBLAS_IR_SCAN) return false;
    const bool has_same_lines =
        pass->reduced_axes &&
        tgblas_shapes_equal(tgblas_without_axes(node->shape, pass->reduced_axes ^ 7),
                            tgblas_without_axes(pass->shape, pass->reduced_axes ^ 7));
    if (!tgblas_is_root(node) && (node->reduced_axes != pass->reduced_axes ||
                                  pass->code.reductions == TGBLAS_MAX_PASS_REDUCTIONS))
        return false;
    if (tgblas_shapes_equal(node->shape, pass->shape)) return true;
    const bool grows = has_same_lines && !pass->has_roots && !pass->is_costly &&
                       tgblas_broadcasts_to(pass->shape, node->shape);
    if (grows || (has_same_lines && !tgblas_is_root(node) && !is_costly &&
                  tgblas_broadcasts_to(node->shape, pass->shape))) {
        if (grows) pass->shape = node->shape;
        return pass->code.has_repeated_reduction = true;
    }
    return tgblas_is_root(node) &&
           tgblas_shapes_equal(node->shape, tgblas_without_axes(pass->shape, pass->reduced_axes));
}

/* Assigns node n to a pass from `earliest` on, or to a new one. A reduction takes the first that
 * fits. A root takes the last, where its operand's old values are least likely to be still
 * needed. */
TGBLAS_COLD void tgblas_assign_pass(tgblas_planner *p, int32_t n, int32_t earliest) {
    const tgblas_node *node = &p->nodes[n];
    const int32_t first = (int32_t)tgblas_max(p->info[n].pass, earliest),
                  count = (int32_t)p->plan->passes.count;
    const bool is_costly = p->info[n].cost >= TGBLAS_COSTLY;
    int32_t chosen = count;
    for (int32_t i = first; i < count && chosen == count; i++) {
        const int32_t tried = tgblas_is_root(node) ? count - 1 - (i - first) : i;
        if (tgblas_try_fuse(&tgblas_passes_of(p->plan)[tried], node, is_costly)) chosen = tried;
    }
    if (chosen == count) {
        tgblas_pass *added = (tgblas_pass *)tgblas_push(p->call, &p->plan->passes, sizeof *added);
        if (!added) return;
        memset(added, 0, sizeof *added);
        added->shape = node->shape;
        added->reduced_axes = node->reduced_axes;
    }
    tgblas_pass *pass = &tgblas_passes_of(p->plan)[chosen];
    pass->is_costly |= is_costly;
    pass->has_roots |= tgblas_is_root(node);
    pass->code.reductions += !tgblas_is_root(node);
    p->info[n].pass = chosen;
    p->info[n].is_assigned = true;
}

/* Adds a STORE of node n to a temporary, and returns it; or 0 if the DAG is full. */
TGBLAS_COLD int32_t tgblas_add_store(tgblas_planner *p, int32_t n) {
    tgblas_node node = tgblas_make_node(TGBLAS_IR_STORE, 0, n, 0, 0);
    node.instr.slot = TGBLAS_NO_OPERAND;
    const int32_t store = tgblas_intern(p->dag, node);
    if (!store) return 0;
    p->count = p->dag->count;
    p->info[store] = p->info[n];
    return p->info[n].store = store;
}

/* Computes each node's cost and depth, finds the nodes that the roots use and in which segments,
 * and adds the checkpoints. Returns the last segment. */
TGBLAS_COLD int32_t tgblas_find_segments(tgblas_planner *p) {
    for (int32_t n = 1; n < p->count; n++) {
        const tgblas_instr *instr = &p->nodes[n].instr;
        const bool is_costly = instr->op == TGBLAS_IR_COMPLEX_POWER ||
                               instr->op == TGBLAS_IR_RANDOM ||
                               (tgblas_is_math_function(instr->op) && instr->op != TGBLAS_IR_fabs);
        int64_t depth = 0, cost = is_costly ? +TGBLAS_COSTLY : 1;
        for (int32_t i = 0; i < 4; i++) {
            depth = tgblas_max(depth, p->info[instr->in[i]].depth);
            cost += p->info[instr->in[i]].cost;
        }
        p->info[n].depth = (int32_t)depth + tgblas_is_collective(instr->op);
        p->info[n].cost = (int32_t)tgblas_min(cost, TGBLAS_COSTLY);
        p->info[n].first_segment = INT32_MAX;
    }
    uint8_t checkpoints[(int32_t)TGBLAS_MAX_NODES / TGBLAS_SEGMENT_DEPTH] = {0};
    int64_t last = 0;
    for (int32_t n = p->count - 1; n > 0; n--) {
        tgblas_node_info *info = &p->info[n];
        if (!info->is_reached) continue;
        if (tgblas_is_root(&p->nodes[n]) || tgblas_is_collective(p->nodes[n].instr.op)) {
            info->first_segment = info->last_segment = (info->depth - 1) / TGBLAS_SEGMENT_DEPTH;
        } else if (info->depth && info->first_segment < info->last_segment &&
                   checkpoints[info->first_segment] < TGBLAS_MAX_CHECKPOINTS &&
                   tgblas_add_store(p, n)) {
            checkpoints[info->first_segment]++;
            info->last_segment = info->first_segment;
        }
        last = tgblas_max(last, info->last_segment);
        for (int32_t i = 0; i < 4; i++) {
            tgblas_node_info *input = &p->info[p->nodes[n].instr.in[i]];
            input->is_reached = true;
            input->users++;
            input->last_user = n;
            input->first_segment = (int32_t)tgblas_min(input->first_segment, info->first_segment);
            input->last_segment = (int32_t)tgblas_max(input->last_segment, info->last_segment);
        }
    }
    return (int32_t)last;
}

/* The root that the pass of scan n can run itself, or 0: it is the only user, and stores the result
 * as it is. */
static inline int32_t tgblas_store_of_scan(const tgblas_planner *p, int32_t n) {
    const tgblas_node *scan = &p->nodes[n], *user = &p->nodes[p->info[n].last_user];
    const bool is_plain =
        p->info[n].users == 1 && user->instr.op == TGBLAS_IR_STORE && user->instr.in[0] == n &&
        tgblas_shapes_equal(user->shape, scan->shape) &&
        (p->bindings->signatures[user->instr.slot].kind & TGBLAS_TYPES) == scan->instr.type;
    return is_plain && !user->instr.in[2] ? p->info[n].last_user : 0;
}

/* Adds the pass of scan n, after one that stores its input if need be. */
TGBLAS_COLD void tgblas_assign_scan(tgblas_planner *p, int32_t n, int32_t earliest) {
    const tgblas_node *node = &p->nodes[n];
    const int32_t input = node->instr.in[0];
    const tgblas_instr *from = &p->nodes[input].instr;
    const bool is_operand =
        from->op == TGBLAS_IR_LOAD && !tgblas_is_complex(p->bindings->signatures[from->slot].kind);
    if (!is_operand && !tgblas_is_collective(from->op)) {
        const int32_t store =
            p->info[input].store ? p->info[input].store : tgblas_add_store(p, input);
        if (!store) TGBLAS_REFUSE(p->call, "the formula has too many operations; split it");
        if (store && !p->info[store].is_assigned) {
            p->info[store].pass = p->info[input].pass;
            tgblas_assign_pass(p, store, earliest);
        }
    }
    tgblas_assign_pass(p, n, earliest);
    if (!tgblas_ok(p->call)) return;
    tgblas_pass *pass = &tgblas_passes_of(p->plan)[p->info[n].pass];
    pass->code.is_scan = true;
    pass->reduced_axes = (uint8_t)(node->instr.bits < 3                    ? node->instr.bits
                                   : node->shape.dim[0] == TGBLAS_SIZE_ONE ? 2
                                                                           : 1);
    const int32_t root = tgblas_store_of_scan(p, n);
    if (root) p->info[root].pass = p->info[n].pass;
    if (root) p->info[root].is_assigned = true;
}

/* Assigns a segment's reductions, scans and checkpoints, to passes after those of all earlier
 * segments. */
TGBLAS_COLD void tgblas_fuse_segment(tgblas_planner *p, int32_t segment) {
    const int32_t earliest = (int32_t)p->plan->passes.count;
    for (int32_t n = 1; n < p->count; n++) {
        const tgblas_instr *instr = &p->nodes[n].instr;
        for (int32_t i = 0; i < 4; i++)
            p->info[n].pass = (int32_t)tgblas_max(p->info[n].pass, p->info[instr->in[i]].pass);
        if (!p->info[n].is_reached || p->info[n].first_segment != segment || p->info[n].is_assigned)
            continue;
        if (instr->op == TGBLAS_IR_SCAN)
            tgblas_assign_scan(p, n, earliest);
        else if (tgblas_is_reduction(instr->op) || p->info[instr->in[0]].store == n)
            tgblas_assign_pass(p, n, earliest);
    }
}

/* Gives a temporary to each float that is rounded from a per-line double, as a mean is. Otherwise a
 * later pass would repeat the double arithmetic for each element. */
TGBLAS_COLD void tgblas_store_rounded_results(tgblas_planner *p) {
    for (int32_t n = 1; n < p->count && tgblas_ok(p->call); n++) {
        const tgblas_node *node = &p->nodes[n];
        if (!p->info[n].is_reached || !p->info[n].depth || p->info[n].store ||
            node->instr.op != TGBLAS_IR_ROUND || node->instr.type != TGBLAS_S ||
            p->nodes[node->instr.in[0]].instr.type != TGBLAS_D)
            continue;
        const tgblas_pass *pass = &tgblas_passes_of(p->plan)[p->info[n].pass];
        if (!pass->code.is_scan &&
            tgblas_broadcasts_to(node->shape, tgblas_without_axes(pass->shape, pass->reduced_axes)))
            (void)tgblas_add_store(p, n);
    }
}

/* Assigns all reductions, and then the roots. Outputs with more axes go first, since they tend to
 * need the old values of smaller ones. */
TGBLAS_COLD void tgblas_fuse_into_passes(tgblas_planner *p) {
    const int32_t parsed_count = p->count, last = tgblas_find_segments(p);
    for (int32_t segment = 0; segment <= last; segment++) tgblas_fuse_segment(p, segment);
    for (int32_t axes = 3; axes >= 0; axes--)
        for (int32_t n = 1; n < parsed_count; n++)
            if (p->info[n].is_reached && !p->info[n].is_assigned && tgblas_is_root(&p->nodes[n]) &&
                TGBLAS_POPCOUNT(tgblas_varying_axes(p->nodes[n].shape)) == axes)
                tgblas_assign_pass(p, n, 0);
    tgblas_store_rounded_results(p);
}

#endif
