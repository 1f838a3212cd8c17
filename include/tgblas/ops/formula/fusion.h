/* From a tree to passes. Reductions and stores share a pass if they have its shape and its lines. A
 * later pass computes anew all that it needs, except reductions, which it reads from temporaries.
 *
 * In a long chain of reductions, that would make the code quadratic in the formula's length. So the
 * chain is cut into segments, and a value that two segments need is checkpointed in a temporary. */
#ifndef TGBLAS_OPS_FORMULA_FUSION_H
#define TGBLAS_OPS_FORMULA_FUSION_H

#include "parse_statement.h"

/* What fills a slot, and what `index` then is. */
typedef enum {
    TGBLAS_FROM_INPUT,     /* an operand */
    TGBLAS_FROM_OUTPUT,    /* an operand, or what stands in for it */
    TGBLAS_FROM_TEMPORARY, /* its number */
    TGBLAS_FROM_POSITION,  /* the axis */
    TGBLAS_FROM_TABLE,     /* an operand that is indexed */
    TGBLAS_FROM_NUMBER,    /* an operand */
    TGBLAS_FROM_SIZE       /* a product of two sizes, with a byte for the class of each */
} tgblas_origin;

typedef struct {
    int32_t origin, index, turned;
} tgblas_source;

typedef struct {
    tgblas_code_of_pass code;
    tgblas_sizes sizes;
    uint8_t reduced; /* the set of axes along a line */
    bool has_roots, is_costly;
    int32_t source_count;
    tgblas_source sources[TGBLAS_MOST_SLOTS];
} tgblas_pass;

typedef struct {
    tgblas_sizes sizes;
    tgblas_type type;
    int32_t layout;   /* the operand whose order it has, or TGBLAS_NO_OPERAND for column-major */
    int32_t producer; /* the first pass that writes it, of those planned so far */
} tgblas_kept;

typedef struct {
    tgblas_list passes, temporaries; /* of tgblas_pass and of tgblas_kept */
    uint32_t written, indexed;
    uint32_t deferred; /* outputs that get a stand-in, because their old values are still needed */
    uint32_t faults;   /* bit k: it can raise fault k */
    bool has_empty_operand;
    tgblas_list argmaxes; /* of tgblas_stored_argmax */
} tgblas_plan_of_formula;

static inline tgblas_pass *tgblas_passes_of(const tgblas_plan_of_formula *plan) {
    return (tgblas_pass *)plan->passes.items;
}

/* What the planner knows of a node. */
typedef struct {
    int32_t pass;      /* of a reduction or a root; for others, the last that they depend on */
    int32_t temporary; /* its number from 1, or 0 */
    int32_t cost;      /* roughly, in additions */
    int32_t depth;     /* the most reductions in a row that it depends on, itself included */
    int32_t first_segment, last_segment; /* that need it; a reduction's or a root's own */
    int32_t store;                       /* the root that can put it in a temporary, or 0 */
    bool is_reached;
    /* For the pass that is being written: */
    bool is_needed, is_looped;
    int32_t level; /* how many of its loops must be over */
    int32_t line_step, loop_step;
} tgblas_placing;

typedef struct {
    tgblas_call *call;
    const tgblas_bindings *bindings;
    tgblas_tree *tree;
    const tgblas_node *nodes;
    int32_t count;
    tgblas_placing *of; /* with room for a store of each node */
    tgblas_plan_of_formula *plan;
    int32_t current; /* the pass that is being written */
    tgblas_list steps;
    int64_t all_steps;
} tgblas_planner;

static inline bool tgblas_is_root(const tgblas_node *node) {
    return node->step.op == TGBLAS_DO_STORE || node->step.op == TGBLAS_DO_RAISE;
}

/* A segment is so many reductions deep, and leaves at most so many checkpoints. */
enum { TGBLAS_COSTLY = 8, TGBLAS_SEGMENT_DEPTH = 8, TGBLAS_MOST_CHECKPOINTS = 16 };

/* A reduction with fewer lines than its pass is repeated by each of them, so it must be cheap. A
 * pass can grow to more lines until a root depends on its shape. */
TGBLAS_COLD bool tgblas_joins(tgblas_pass *pass, const tgblas_node *task, bool is_costly) {
    const bool has_same_lines =
        pass->reduced && tgblas_same_sizes(tgblas_without(task->sizes, pass->reduced ^ 7),
                                           tgblas_without(pass->sizes, pass->reduced ^ 7));
    if (!tgblas_is_root(task) && (task->reduced != pass->reduced || pass->code.reductions == 32))
        return false;
    if (tgblas_same_sizes(task->sizes, pass->sizes)) return true;
    const bool grows = has_same_lines && !pass->has_roots && !pass->is_costly &&
                       tgblas_stretches_to(pass->sizes, task->sizes);
    if (grows || (has_same_lines && !tgblas_is_root(task) && !is_costly &&
                  tgblas_stretches_to(task->sizes, pass->sizes))) {
        if (grows) pass->sizes = task->sizes;
        return pass->code.repeats = true;
    }
    return tgblas_is_root(task) &&
           tgblas_same_sizes(task->sizes, tgblas_without(pass->sizes, pass->reduced));
}

/* A reduction goes in the first pass that can take it, and a root in the last: by then the old
 * values of its operand are most likely done with. */
TGBLAS_COLD void tgblas_place(tgblas_planner *p, int32_t n, int32_t earliest) {
    const tgblas_node *task = &p->nodes[n];
    const int32_t first = (int32_t)tgblas_max(p->of[n].pass, earliest),
                  count = (int32_t)p->plan->passes.count;
    const bool is_costly = p->of[n].cost >= TGBLAS_COSTLY;
    int32_t chosen = count;
    for (int32_t i = first; i < count && chosen == count; i++) {
        const int32_t tried = tgblas_is_root(task) ? count - 1 - (i - first) : i;
        if (tgblas_joins(&tgblas_passes_of(p->plan)[tried], task, is_costly)) chosen = tried;
    }
    if (chosen == count) {
        tgblas_pass *added = (tgblas_pass *)tgblas_push(p->call, &p->plan->passes, sizeof *added);
        if (!added) return;
        memset(added, 0, sizeof *added);
        added->sizes = task->sizes;
        added->reduced = task->reduced;
    }
    tgblas_pass *pass = &tgblas_passes_of(p->plan)[chosen];
    pass->is_costly |= is_costly;
    pass->has_roots |= tgblas_is_root(task);
    pass->code.reductions += !tgblas_is_root(task);
    p->of[n].pass = chosen;
}

/* Adds a root that stores node n in a temporary, unless the tree is full. */
TGBLAS_COLD int32_t tgblas_add_store(tgblas_planner *p, int32_t n) {
    tgblas_node node = tgblas_node_for(TGBLAS_DO_STORE, 0, n, 0, 0);
    node.step.slot = TGBLAS_NO_OPERAND;
    const int32_t store = tgblas_plant(p->tree, node);
    if (!store) return 0;
    p->count = p->tree->count;
    p->of[store] = p->of[n];
    return p->of[n].store = store;
}

/* Finds the nodes that the roots need, and in which segments. Returns the last segment. */
TGBLAS_COLD int32_t tgblas_find_segments(tgblas_planner *p) {
    for (int32_t n = 1; n < p->count; n++) {
        const tgblas_step *step = &p->nodes[n].step;
        const bool is_costly = step->op == TGBLAS_DO_POWER ||
                               (tgblas_is_function(step->op) && step->op != TGBLAS_DO_fabs);
        int64_t depth = 0, cost = is_costly ? +TGBLAS_COSTLY : 1;
        for (int32_t i = 0; i < 4; i++) {
            depth = tgblas_max(depth, p->of[step->in[i]].depth);
            cost += p->of[step->in[i]].cost;
        }
        p->of[n].depth = (int32_t)depth + tgblas_is_reduction(step->op);
        p->of[n].cost = (int32_t)tgblas_min(cost, TGBLAS_COSTLY);
        p->of[n].first_segment = INT32_MAX;
    }
    uint8_t checkpoints[(int32_t)TGBLAS_MOST_NODES / TGBLAS_SEGMENT_DEPTH] = {0};
    int64_t last = 0;
    for (int32_t n = p->count - 1; n > 0; n--) {
        tgblas_placing *of = &p->of[n];
        if (!of->is_reached) continue;
        if (tgblas_is_root(&p->nodes[n]) || tgblas_is_reduction(p->nodes[n].step.op)) {
            of->first_segment = of->last_segment = (of->depth - 1) / TGBLAS_SEGMENT_DEPTH;
        } else if (of->depth && of->first_segment < of->last_segment &&
                   checkpoints[of->first_segment] < TGBLAS_MOST_CHECKPOINTS &&
                   tgblas_add_store(p, n)) {
            checkpoints[of->first_segment]++;
            of->last_segment = of->first_segment;
        }
        last = tgblas_max(last, of->last_segment);
        for (int32_t i = 0; i < 4; i++) {
            tgblas_placing *input = &p->of[p->nodes[n].step.in[i]];
            input->is_reached = true;
            input->first_segment = (int32_t)tgblas_min(input->first_segment, of->first_segment);
            input->last_segment = (int32_t)tgblas_max(input->last_segment, of->last_segment);
        }
    }
    return (int32_t)last;
}

/* A segment's reductions and checkpoints come after all the passes of earlier segments. */
TGBLAS_COLD void tgblas_place_segment(tgblas_planner *p, int32_t segment) {
    const int32_t earliest = (int32_t)p->plan->passes.count;
    for (int32_t n = 1; n < p->count; n++) {
        const tgblas_step *step = &p->nodes[n].step;
        for (int32_t i = 0; i < 4; i++)
            p->of[n].pass = (int32_t)tgblas_max(p->of[n].pass, p->of[step->in[i]].pass);
        if (p->of[n].is_reached && p->of[n].first_segment == segment &&
            (tgblas_is_reduction(step->op) || p->of[step->in[0]].store == n))
            tgblas_place(p, n, earliest);
    }
}

/* A float that is rounded from a line's double, as a mean is, goes in a temporary itself. Otherwise
 * a later pass would repeat the double arithmetic for each of its elements. */
TGBLAS_COLD void tgblas_store_rounded_results(tgblas_planner *p) {
    for (int32_t n = 1; n < p->count && tgblas_ok(p->call); n++) {
        const tgblas_node *node = &p->nodes[n];
        if (!p->of[n].is_reached || !p->of[n].depth || p->of[n].store ||
            node->step.op != TGBLAS_DO_ROUND || node->step.type != TGBLAS_S ||
            p->nodes[node->step.in[0]].step.type != TGBLAS_D)
            continue;
        const tgblas_pass *pass = &tgblas_passes_of(p->plan)[p->of[n].pass];
        if (tgblas_stretches_to(node->sizes, tgblas_without(pass->sizes, pass->reduced)))
            (void)tgblas_add_store(p, n);
    }
}

/* Larger outputs go first, since they tend to need the old values of smaller ones. */
TGBLAS_COLD void tgblas_place_all(tgblas_planner *p) {
    const int32_t users_nodes = p->count, last = tgblas_find_segments(p);
    for (int32_t segment = 0; segment <= last; segment++) tgblas_place_segment(p, segment);
    for (int32_t axes = 3; axes >= 0; axes--)
        for (int32_t n = 1; n < users_nodes; n++)
            if (p->of[n].is_reached && tgblas_is_root(&p->nodes[n]) &&
                __builtin_popcount(tgblas_axes_of(p->nodes[n].sizes)) == axes)
                tgblas_place(p, n, 0);
    tgblas_store_rounded_results(p);
}

#endif
